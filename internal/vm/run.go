package vm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
)

const (
	mainModule  = "__main__"
	maxRestarts = 32
	probeBudget = 32 * mem.MiB
)

// Run runs env.Program until it ends or ctx does. It never panics. The output is
// in env.Staging, whose owner fills in the result's Stdout and Files.
func Run(ctx context.Context, env *Env) job.Result {
	return RunFunc(ctx, env, (*Thread).runProgram)
}

// RunFunc is Run with a Go function in place of the program's source.
func RunFunc(ctx context.Context, env *Env, program func(t *Thread)) job.Result {
	heap := heapGauge{capacity: cmp.Or(env.Program.Config.Heap, defaultHeap)}
	heap.baseline = max(heap.live(), env.HeapInUse)
	learned := map[any]any{}
	for restarts := 0; ; restarts++ {
		t := newThread(ctx, env, learned)
		t.heap = heap
		var result job.Result
		thrown := catch(func() {
			if restarts > maxRestarts {
				t.AbstainHint("state the column types, as in dtype={...}", "the program was restarted %d times to learn its inputs' types", maxRestarts)
			}
			if restarts > 0 {
				t.Check(t.staging().Reset())
			}
			result = t.attempt(program)
		})
		t.release()
		if err, _ := thrown.(error); !errors.Is(err, ErrRestart) {
			if thrown != nil {
				return t.stopped(thrown)
			}
			return result
		}
	}
}

// attempt runs the program once, and everything that must follow it.
func (t *Thread) attempt(program func(t *Thread)) job.Result {
	raised := t.uncaught(func() { program(t) })
	var result job.Result
	describe := func() { result = t.ending(raised) }
	// The text of an exception may read an input, which then needs proving.
	if t.uncaught(describe) != nil {
		t.Abstain("the text of this exception is not supported")
	}
	t.pos.Line, t.pos.Col, t.publishing = 0, 0, result.Outcome == job.Published
	t.runDeferred()
	t.coroutines.mustBeFinal(t)
	if t.stdout != nil {
		t.Check(t.stdout.Flush())
	}
	for _, file := range t.outputs {
		t.Check(file.Close())
	}
	result.Stderr, result.Completed = t.stderr.String(), t.notebook.completed
	result.Witness = t.engineWitness()
	result.Witness.TopKs = append(result.Witness.TopKs, t.views.sorts...)
	for _, scan := range slices.Sorted(maps.Keys(t.scans)) {
		result.Witness.Scans = append(result.Witness.Scans, *t.scans[scan])
	}
	return result
}

// runDeferred does all the work that was put off. What it learns may restart the run.
func (t *Thread) runDeferred() {
	for proven := false; !proven || len(t.deferred) > 0; {
		step := t.prove
		if proven = len(t.deferred) == 0; !proven {
			step, t.deferred = t.deferred[0], t.deferred[1:]
		}
		if late := t.uncaught(step); late != nil {
			t.Abstain("an input turned out to raise %s after the program had gone on", late.Class.Name)
		}
	}
}

// uncaught is Try for an exception that the program cannot catch.
func (t *Thread) uncaught(f func()) *Exception {
	t.trying--
	defer func() { t.trying++ }()
	return t.Try(f)
}

// release frees what the thread holds, however it ended.
func (t *Thread) release() {
	t.coroutines.stopAll(t)
	for _, final := range t.finals {
		final()
	}
	t.closeEngine()
	for _, file := range t.outputs {
		_ = file.Close() // only a run that has already stopped leaves one open
	}
}

func (t *Thread) stopped(thrown any) job.Result {
	if s, ok := thrown.(*Stop); ok {
		return job.Result{Outcome: s.Outcome, Diagnostics: []job.Diagnostic{s.Diagnostic}, Shortage: s.Shortage}
	}
	d := job.Diagnostic{Code: job.CodeInternal, Cause: fmt.Sprint(thrown), Hint: "this is a fault in SkillEffect; please report it with the program"}
	return job.Result{Outcome: job.Failed, Diagnostics: []job.Diagnostic{t.locate(d)}}
}

// catch returns what f panicked with. A panic of Go's own becomes a fault, which says where it began.
func catch(f func()) (thrown any) {
	defer func() { thrown = classify(recover()) }()
	f()
	return nil
}

// fault is a panic that is neither an exception nor a stop.
type fault struct {
	value  any
	origin string
}

func (f fault) String() string { return fmt.Sprintf("%v, in %s", f.value, f.origin) }

func classify(thrown any) any {
	switch thrown.(type) {
	case nil, *Exception, *Stop, fault, abandoned:
		return thrown
	}
	if err, _ := thrown.(error); errors.Is(err, ErrRestart) {
		return thrown
	}
	var callers [16]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(4, callers[:])])
	for {
		frame, more := frames.Next()
		if !more || strings.Contains(frame.Function, "/skilleffect/") {
			return fault{thrown, fmt.Sprintf("%s:%d", frame.Function[strings.LastIndexByte(frame.Function, '/')+1:], frame.Line)}
		}
	}
}

// Probe lets the checker evaluate f on constants, with a thread that is then
// thrown away. It returns nil, for unknown, if f raises, stops or panics.
// Env needs a Library, and a Program and Inputs for members that look at them.
func Probe(ctx context.Context, env *Env, f func(t *Thread) Value) (result Value) {
	probed := Env{Program: cmp.Or(env.Program, &ir.Program{}), Library: env.Library, Inputs: env.Inputs}
	t := newThread(ctx, &probed, map[any]any{})
	t.heap = heapGauge{capacity: probeBudget, probing: true}
	defer t.release()
	catch(func() { result = f(t) })
	return result
}
