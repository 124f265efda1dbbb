package sandbox_test

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/sandbox"
	"github.com/skilleffect/skilleffect/internal/sandbox/birth"
	"github.com/skilleffect/skilleffect/internal/sandbox/confine"
	"github.com/skilleffect/skilleffect/internal/sandbox/sandboxtest"
)

const helperName = "sandbox-helper"

func TestMain(m *testing.M) {
	if os.Args[0] == "sandbox-other" {
		os.Exit(0)
	}
	if os.Args[0] != helperName {
		os.Exit(m.Run())
	}
	conn := os.NewFile(3, "parent")
	for lines := bufio.NewScanner(conn); lines.Scan(); {
		verb, argument, _ := strings.Cut(lines.Text(), " ")
		fmt.Fprintln(conn, obey(verb, argument))
	}
}

var (
	kept   []byte
	nested *sandbox.Process
)

// obey is the helper process's side of ask.
func obey(verb, argument string) any {
	switch verb {
	case "allocate":
		size, _ := mem.Parse(argument)
		kept = bytes.Repeat([]byte{1}, int(size))
		return len(kept)
	case "environment":
		return os.Environ()
	case "headroom":
		return int64(sandbox.Headroom(mem.GiB))
	case "crash":
		panic(strings.Repeat("long ", 1<<20))
	case "nest":
		host, err := sandbox.Open(sandbox.Arena)
		if err == nil {
			nested, err = host.Start(helperName)
		}
		if err != nil {
			return err
		}
		fmt.Fprintln(nested.Conn, "linger")
		_, _ = nested.Conn.Read(make([]byte, 1))
		return nested.Pid()
	case "linger":
		_, _ = unix.Write(3, []byte{0})
		for {
			_ = unix.Pause()
		}
	case "confine":
		return confine.Self()
	case "read":
		_, err := os.ReadFile(argument)
		return err
	case "remove":
		return os.Remove(argument)
	case "socket":
		_, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM, 0)
		return err
	case "signal":
		return unix.Tgkill(os.Getppid(), os.Getppid(), 0)
	case "spawn":
		_, err := os.StartProcess("/proc/self/exe", []string{helperName}, &os.ProcAttr{})
		return err
	case "threads":
		done := make(chan bool)
		for range 8 {
			go func() { runtime.LockOSThread(); done <- true }()
		}
		for range 8 {
			<-done
		}
		runtime.GC()
		return nil
	}
	return "unknown"
}

func start(t *testing.T, host *sandbox.Host, limit mem.Bytes) *sandbox.Process {
	t.Helper()
	p, err := host.Start(helperName)
	if err != nil {
		t.Fatal(err)
	}
	if err := p.Limit(limit); err != nil {
		t.Error(err)
	}
	return p
}

func ask(p *sandbox.Process, request string) string {
	fmt.Fprintln(p.Conn, request)
	reply, _ := bufio.NewReader(p.Conn).ReadString('\n')
	return strings.TrimSpace(reply)
}

func finish(t *testing.T, p *sandbox.Process) sandbox.Exit {
	t.Helper()
	exit, err := p.Finish()
	if err != nil {
		t.Fatal(err)
	}
	return exit
}

func TestPeakIsTheProcessesOwn(t *testing.T) {
	arena, err := sandbox.Open(sandbox.Arena)
	if err != nil {
		t.Fatal(err)
	}
	for _, host := range []*sandbox.Host{sandboxtest.Host(t), arena} {
		p := start(t, host, 256*mem.MiB)
		ask(p, "allocate 12MiB")
		kept = bytes.Repeat([]byte{1}, 96<<20) // the parent's, and so not counted
		usage := finish(t, p).Usage
		if usage.Peak < 12*mem.MiB || usage.Peak > 90*mem.MiB || usage.LimitEvents != 0 || usage.Enforcement != host.Enforcement() {
			t.Errorf("%s: %+v", host.Enforcement(), usage)
		}
	}
}

func TestPassingTheLimitIsAnEvent(t *testing.T) {
	host := sandboxtest.Host(t)
	p := start(t, host, 48*mem.MiB)
	reply := ask(p, "allocate 64MiB")
	usage := finish(t, p).Usage
	if usage.LimitEvents == 0 {
		t.Errorf("no event: %+v", usage)
	}
	if host.Enforcement() != job.ArenaOnly && reply != "" {
		t.Errorf("the process outlived its limit: %+v", usage)
	}
}

func TestCgroupIsRemovedAndBoundsHeadroom(t *testing.T) {
	p := start(t, sandboxtest.Cgroups(t), 96*mem.MiB)
	ask(p, "allocate 16MiB")
	if left, _ := strconv.ParseInt(ask(p, "headroom"), 10, 64); left < 16<<20 || left > 80<<20 {
		t.Errorf("with 16 MiB of 96 in use, the headroom is %v", mem.Bytes(left))
	}
	dir := p.Dir()
	finish(t, p)
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%s is left: %v", dir, err)
	}
}

func TestAChildStartedAheadIsUsedOnlyWhereItBelongs(t *testing.T) {
	for _, name := range []string{helperName, "sandbox-other"} {
		host := sandboxtest.Cgroups(t)
		birth.StartAhead(name)
		p := start(t, host, 256*mem.MiB)
		if ask(p, "allocate 12MiB") == "" || birth.TakeAhead() != nil {
			t.Errorf("%s: the wrong child was taken, or none", name)
		}
		if usage := finish(t, p).Usage; usage.Peak < 12*mem.MiB {
			t.Errorf("%s: %+v", name, usage)
		}
	}
}

func TestProcessDiesWithItsParent(t *testing.T) {
	host, err := sandbox.Open(sandbox.Arena)
	if err != nil {
		t.Fatal(err)
	}
	p := start(t, host, mem.GiB)
	pid, _ := strconv.Atoi(ask(p, "nest"))
	fd, err := unix.PidfdOpen(pid, 0)
	finish(t, p)
	if err != nil {
		t.Fatal(err)
	}
	defer unix.Close(fd)
	n := 0
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		n, err = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 20_000)
	}
	if n != 1 {
		_ = unix.PidfdSendSignal(fd, unix.SIGKILL, nil, 0)
		t.Error("the process outlived its parent")
	}
}

func TestConfinedProcessCanOnlyCompute(t *testing.T) {
	t.Setenv("SECRET", "x")
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	p := start(t, sandboxtest.Host(t), 256*mem.MiB)
	defer finish(t, p)
	if got := ask(p, "environment"); got != "[]" {
		t.Errorf("the environment is %s", got)
	}
	for _, request := range []string{"read " + file, "socket", "signal", "confine", "threads"} {
		if got := ask(p, request); got != "<nil>" {
			t.Errorf("%s: %s", request, got)
		}
	}
	for _, request := range []string{"read " + file, "remove " + file, "socket", "signal", "spawn"} {
		if got := ask(p, request); !strings.Contains(got, "not permitted") {
			t.Errorf("confined, %s: %s", request, got)
		}
	}
}

func TestALongCrashDumpIsCutShort(t *testing.T) {
	p := start(t, sandboxtest.Host(t), 256*mem.MiB)
	fmt.Fprintln(p.Conn, "crash")
	_, _ = io.Copy(io.Discard, p.Conn)
	if exit := finish(t, p); !strings.HasPrefix(exit.Stderr, "panic: long") || len(exit.Stderr) > 8<<10 {
		t.Errorf("%s, with %d bytes: %.80s", exit.Status, len(exit.Stderr), exit.Stderr)
	}
}
