package vm

import (
	"context"
	"errors"
	"fmt"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/fileio"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// Stop ends a run, and no except clause sees it. It is also an error, which Check passes on.
type Stop struct {
	Outcome    job.Outcome
	Diagnostic job.Diagnostic
	Shortage   *job.Shortage
}

func (s *Stop) Error() string { return s.Diagnostic.Format(string(s.Outcome)) }

// ErrRestart makes Check restart the program.
var ErrRestart = errors.New("the program must start again")

// Abstainf returns an error that makes Check abstain, for code that has no Thread.
func Abstainf(format string, args ...any) error {
	return job.Declinef(job.Abstained, job.CodeUnsupported, format, args...)
}

func (t *Thread) locate(d job.Diagnostic) job.Diagnostic {
	if d.Line == 0 {
		d.Cell, d.Line = t.placeOf(t.pos.Line)
		d.Column = int(t.pos.Col)
	}
	return d
}

func (t *Thread) stop(outcome job.Outcome, d job.Diagnostic) Value {
	panic(&Stop{Outcome: outcome, Diagnostic: t.locate(d)})
}

// Abstain stops because the program is outside what is audited. The text is the whole cause.
func (t *Thread) Abstain(format string, args ...any) Value {
	return t.AbstainCode(job.CodeUnsupported, "", format, args...)
}

// AbstainHint is Abstain with a way out.
func (t *Thread) AbstainHint(hint, format string, args ...any) Value {
	return t.AbstainCode(job.CodeUnsupported, hint, format, args...)
}

// AbstainCode is AbstainHint with a code of its own.
func (t *Thread) AbstainCode(code job.Code, hint, format string, args ...any) Value {
	if hint == "" {
		hint = "write it another way, or run the program with Python"
	}
	return t.stop(job.Abstained, job.Diagnostic{Code: code, Cause: fmt.Sprintf(format, args...), Hint: hint})
}

// Restart discards the output and runs the program again, keeping what Learn stored.
func (t *Thread) Restart() Value { panic(ErrRestart) }

// Short stops because a capacity is too small. Needed is 0 if it is not known.
func (t *Thread) Short(capacity job.Capacity, needed mem.Bytes, format string, args ...any) Value {
	d := t.locate(job.Diagnostic{Code: job.CodeCapacity, Cause: fmt.Sprintf(format, args...), Hint: "keep less at a time, or raise the cap"})
	panic(&Stop{job.Failed, d, &job.Shortage{Capacity: capacity, Needed: needed, Diagnostic: d}})
}

// Thrower is an error that knows what it means to a program. Check calls Throw, which must raise or stop.
type Thrower interface {
	error
	Throw(t *Thread)
}

// Check does nothing if err is nil, and otherwise raises or stops. It knows
// Thrower, *Exception, *Stop, ErrRestart, *job.Decline, the
// arena's errors and a context's. Anything else is a failure of the infrastructure.
func (t *Thread) Check(err error) {
	if err != nil {
		t.fail(err)
	}
}

func (t *Thread) fail(err error) {
	if thrower, ok := errors.AsType[Thrower](err); ok {
		thrower.Throw(t)
	}
	if e, ok := errors.AsType[*Exception](err); ok {
		t.Throw(e)
	}
	if s, ok := errors.AsType[*Stop](err); ok {
		panic(s)
	}
	if decline, ok := errors.AsType[*job.Decline](err); ok && len(decline.Diagnostics) > 0 {
		t.stop(decline.Outcome, decline.Diagnostics[0])
	}
	if exhausted, ok := errors.AsType[*arena.Exhausted](err); ok {
		config := t.env.Program.Config
		t.Short(job.CapacityState, mem.Sum(config.State, exhausted.Needed-exhausted.Capacity), "this step %v", exhausted)
	}
	switch {
	case errors.Is(err, ErrRestart):
		t.Restart()
	case errors.Is(err, context.DeadlineExceeded):
		t.stop(job.Failed, job.Diagnostic{Code: job.CodeTimeout, Cause: "the program was still running at its time limit", Hint: "look for a loop that does not end, or raise the limit"})
	case errors.Is(err, context.Canceled):
		t.stop(job.Cancelled, job.Diagnostic{Code: job.CodeInfrastructure, Cause: "the job was cancelled"})
	case errors.Is(err, fileio.ErrQuota):
		t.stop(job.Failed, job.Diagnostic{Code: job.CodeCapacity, Cause: err.Error()})
	}
	t.stop(job.Failed, job.Diagnostic{Code: job.CodeInfrastructure, Cause: err.Error()})
}

// Protect runs f and returns its exception or stop as an error that Check passes
// on. It lets Python code run inside a callback that must not panic.
func (t *Thread) Protect(f func()) error {
	thrown := t.unwindTo(f)
	if thrown == nil {
		return nil
	}
	if err, ok := thrown.(error); ok {
		return err
	}
	panic(thrown)
}
