package worker

import (
	"context"
	"errors"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/sandbox/sandboxtest"
	"github.com/skilleffect/skilleffect/internal/vmproc/wire"
)

const faultyProcess = "skilleffect-faulty-vm"

var hoard []byte

// TestMain also serves as a VM process whose fault is named by its program's source.
func TestMain(m *testing.M) {
	if os.Args[0] != faultyProcess {
		os.Exit(m.Run())
	}
	conn, program := wire.Conn{File: os.NewFile(3, "worker")}, ir.Program{}
	_ = errors.Join(conn.Receive(&wire.Job{}), conn.Receive(&program))
	switch kind, path, _ := strings.Cut(program.Source, " "); kind {
	case "crash":
		panic("a fault")
	case "hoard":
		hoard = []byte(strings.Repeat("x", 96<<20))
		_ = conn.Send(wire.Message{Kind: wire.Done, Result: &job.Result{Outcome: job.Published}})
	case "hang":
	default:
		_ = conn.Send(wire.Message{Kind: wire.Kind(kind), Paths: []string{path}})
	}
	_, _ = io.Copy(io.Discard, conn)
}

// fakeInputs opens this test's executable, whatever is asked for.
type fakeInputs struct{ changed error }

func (fakeInputs) Open(context.Context, ir.Input) (*os.File, error) {
	name, _ := os.Executable()
	return os.Open(name)
}

func (f fakeInputs) Verify(ir.Input) error { return f.changed }

func taskFor(source string) Task {
	record := &job.Record{Bound: 80 * mem.MiB, Platform: "test", IR: ir.Program{
		Version: ir.Version, Name: "job.py", Source: source, Outputs: []string{"out"},
		Inputs: []ir.Input{{Path: "data", Kind: ir.File, Size: 1}, {Path: "listed", Kind: ir.Listed}},
		Config: ir.Config{Threads: 1, Heap: 2 * mem.MiB},
	}}
	digest, _ := record.IR.Digest()
	return Task{Record: record, IRDigest: digest, Inputs: fakeInputs{}}
}

func TestRunStagesWhatIsPrinted(t *testing.T) {
	runner := &Runner{Host: sandboxtest.Host(t), Platform: "test"}
	runner.Prestart()
	runner.Prestart() // never used, so Close must remove it
	task := taskFor("for i in range(3):\n    print('é' * i)\n")
	execution, staging := runner.Run(t.Context(), task)
	defer staging.Close()
	if err := runner.Close(); err != nil {
		t.Error(err)
	}
	const want = "\né\néé\n"
	if execution.Result.Outcome != job.Published || execution.IRDigest != task.IRDigest || execution.Result.Stdout.Digest != job.DigestOf([]byte(want)) {
		t.Fatalf("%+v", execution)
	}
	for range 2 {
		staged, err := staging.Open(execution.Result.Stdout)
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := io.ReadAll(staged); string(got) != want {
			t.Errorf("staged %q", got)
		}
	}
}

// The runner kills nothing here, as when its process is frozen.
func TestAVMKeepsItsLastDeadlineByItself(t *testing.T) {
	runner := &Runner{Host: sandboxtest.Host(t), Platform: "test"}
	for cause, c := range map[string]struct{ lease, timeout time.Duration }{
		"lease was not renewed": {10 * time.Millisecond, time.Minute},
		"timeout":               {time.Hour, 100 * time.Millisecond},
	} {
		lifeline, err := wire.NewLifeline()
		if err != nil {
			t.Fatal(err)
		}
		lifeline.Extend(time.Now().Add(time.Minute))
		lifeline.Extend(time.Now().Add(c.lease))
		task := taskFor("while True: pass")
		task.Lifeline, task.Timeout = lifeline, c.timeout
		execution, staging := runner.Run(t.Context(), task)
		staging.Close()
		lifeline.Close()
		if d := execution.Result.Diagnostics; len(d) != 1 || !strings.Contains(d[0].Format(""), cause) {
			t.Errorf("want %q, got %+v", cause, execution)
		}
	}
}

func TestRunStops(t *testing.T) {
	host := sandboxtest.Host(t)
	for _, c := range []struct {
		name, process, source string
		alter                 func(task *Task, cancel func())
		code                  job.Code
		cause                 string
	}{
		{"another IR", "", "", func(task *Task, _ func()) { task.Record.IR.Source = "1" }, job.CodeRecordMismatch, "the lease names"},
		{"another platform", "", "", func(task *Task, _ func()) { task.Record.Platform = "x" }, job.CodeRecordMismatch, "platform x"},
		{"changed input", "", "print(1)", func(task *Task, _ func()) { task.Inputs = fakeInputs{errors.New("newer")} }, job.CodeInputChanged, "newer"},
		{"endless loop", "", "while True: pass", func(task *Task, _ func()) { task.Timeout = time.Millisecond }, job.CodeTimeout, ""},
		{"cancelled", "", "while True: pass", func(task *Task, cancel func()) { task.Progress = func(job.Progress) { cancel() } }, job.CodeCancelled, ""},
		{"growing heap", "", "d = {}\nwhile True: d[len(d)] = [0]", nil, job.CodeCapacity, "own objects"},
		{"deaf VM", faultyProcess, "hang", func(task *Task, _ func()) { task.Timeout = time.Millisecond }, job.CodeTimeout, "ran for more"},
		{"crash", faultyProcess, "crash", nil, job.CodeInternal, "a fault"},
		{"past the bound", faultyProcess, "hoard", nil, job.CodeCapacity, "memory bound"},
		{"resized input", faultyProcess, "input data", nil, job.CodeInputChanged, "1 bytes"},
		{"unplanned input", faultyProcess, "input other", nil, job.CodeInternal, "not in its plan"},
		{"listed input", faultyProcess, "input listed", nil, job.CodeInternal, "not in its plan"},
		{"unplanned output", faultyProcess, "output data", nil, job.CodeInternal, "not in its plan"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.source == "hoard" && runtime.GOOS != "linux" {
				t.Skip("a process is measured only on Linux")
			}
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			task := taskFor(c.source)
			if c.alter != nil {
				c.alter(&task, cancel)
			}
			execution, staging := (&Runner{Host: host, Platform: "test", process: c.process}).Run(ctx, task)
			staging.Close()
			result := execution.Result
			if len(result.Diagnostics) != 1 || result.Diagnostics[0].Code != c.code || !strings.Contains(result.Diagnostics[0].Cause, c.cause) ||
				(result.Shortage != nil) != (c.code == job.CodeCapacity) {
				t.Errorf("%+v", execution)
			}
		})
	}
}
