package worker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/skilleffect/skilleffect/internal/fileio"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/sandbox"
	"github.com/skilleffect/skilleffect/internal/vmproc/wire"
)

// grace is how long a VM past its time limit has to stop by itself, and name the line.
const grace = time.Second

var (
	errDeadline = errors.New("the time limit has passed")
	errHungUp   = errors.New("the VM process hung up")
)

// attempt is one task in one process.
type attempt struct {
	Task
	staging   *Staging
	quota     mem.Bytes
	execution job.Execution
	// abort ends the run from any goroutine.
	abort context.CancelCauseFunc
}

func (a *attempt) overrule(result job.Result) {
	a.execution.DecidedBy, a.execution.Result = job.StageWorker, result
}

// supervise sees the process through its job, and always finishes it.
func (a *attempt) supervise(ctx context.Context, process *sandbox.Process, encodedIR []byte) error {
	ctx, cancel := context.WithTimeoutCause(ctx, max(a.Timeout, a.Timeout+grace), errDeadline)
	defer cancel()
	ctx, a.abort = context.WithCancelCause(ctx)
	defer context.AfterFunc(ctx, process.Kill)()

	err := process.Limit(a.Record.Bound)
	if err == nil {
		err = a.converse(ctx, wire.Conn{File: process.Conn}, encodedIR)
	}
	exit, finishErr := process.Finish()
	a.execution.Usage = exit.Usage
	switch {
	case err != nil && errors.Is(context.Cause(ctx), errDeadline):
		return job.Declinef(job.Failed, job.CodeTimeout, "the program ran for more than %v", a.Timeout).WithHint("do less, or raise the time limit")
	case err != nil && errors.As(context.Cause(ctx), new(unreadError)):
		return context.Cause(ctx)
	case err != nil && ctx.Err() != nil:
		return job.Declinef(job.Cancelled, job.CodeCancelled, "the job was stopped: %v", context.Cause(ctx))
	case finishErr != nil:
		return finishErr
	case exit.Usage.LimitEvents > 0 && (err == nil || errors.Is(err, errHungUp)):
		a.overruleForLimit()
		return nil
	case errors.Is(err, errHungUp):
		cause, _, _ := strings.Cut(exit.Stderr, "\n\n")
		return job.Declinef(job.Failed, job.CodeInternal, "the VM process ended without a result (%s) %s", exit.Status, strings.TrimSpace(cause))
	}
	return err
}

// overruleForLimit turns a run that met its limit into a request for more, unless the VM had already stopped.
func (a *attempt) overruleForLimit() {
	result := a.execution.Result
	if result.Outcome != "" && result.Outcome != job.Published && result.Outcome != job.Raised {
		return
	}
	diagnostic := job.Diagnostic{
		Code:  job.CodeCapacity,
		Cause: fmt.Sprintf("the job reached its memory bound of %v", a.Record.Bound),
		Hint:  "keep less in memory at a time, or raise the cap",
	}
	a.overrule(job.Result{Outcome: job.Failed, Diagnostics: []job.Diagnostic{diagnostic}, Shortage: &job.Shortage{Diagnostic: diagnostic}})
}

// converse sends the job, then answers the process until it has a result.
func (a *attempt) converse(ctx context.Context, conn wire.Conn, encodedIR []byte) error {
	err := conn.Send(wire.Job{
		Timeout: a.Timeout, ScratchQuota: a.quota,
		StagingInMemory: fileio.InMemory(a.staging.dir), WantsProgress: a.Progress != nil, HasLifeline: a.Lifeline != nil,
	})
	if err == nil {
		err = conn.SendFrame(encodedIR)
	}
	if err == nil && a.Lifeline != nil {
		err = conn.SendLifeline(a.Lifeline)
	}
	wire.Prepare() // while the process reads its job
	for err == nil {
		var message wire.Message
		if err = conn.Receive(&message); err != nil {
			break
		}
		switch {
		case message.Kind == wire.Done && message.Result != nil:
			a.execution.IRDigest, a.execution.Result = message.IRDigest, *message.Result
			for i, file := range message.Result.Files {
				a.execution.Result.Files[i].Path = a.Record.IR.Place(file.Path)
			}
			return nil
		case message.Kind == wire.Progress && message.Progress != nil && a.Progress != nil:
			a.Progress(*message.Progress)
		default:
			groups, refusal := a.provideAll(ctx, message)
			if refusal == nil {
				err = conn.SendFiles(groups...)
			}
			if message.Kind != wire.CreateOutput {
				closeAll(slices.Concat(groups...))
			}
			if refusal != nil {
				return refusal
			}
		}
	}
	return fmt.Errorf("%w: %w", errHungUp, err)
}

// provideAll returns the files for each path of a request, up to the first that is refused.
func (a *attempt) provideAll(ctx context.Context, request wire.Message) (groups [][]*os.File, err error) {
	if n := len(request.Paths); n == 0 || n > wire.MaxPaths {
		return nil, job.Declinef(job.Failed, job.CodeInternal, "the VM asked for %s with %d paths", request.Kind, n)
	}
	for _, path := range request.Paths {
		files, err := a.provide(ctx, request.Kind, path)
		if err != nil {
			return groups, err
		}
		groups = append(groups, files)
	}
	return groups, nil
}

// provide opens a file that the process asks for, if the IR allows it.
func (a *attempt) provide(ctx context.Context, kind wire.Kind, path string) ([]*os.File, error) {
	program := &a.Record.IR
	switch kind {
	case wire.OpenInput:
		i, found := slices.BinarySearchFunc(program.Inputs, path, ir.ComparePath)
		if found && program.Inputs[i].Kind == ir.File {
			return a.openInput(ctx, program.Inputs[i])
		}
	case wire.CreateOutput:
		if path == "" || slices.Contains(program.Outputs, path) {
			return alone(a.staging.create(program.Place(path)))
		}
	case wire.CreateScratch:
		return alone(fileio.CreateScratch(a.staging.dir))
	}
	return nil, job.Declinef(job.Failed, job.CodeInternal, "the VM asked for %s %q, which is not in its plan", kind, path)
}

func (a *attempt) openInput(ctx context.Context, input ir.Input) ([]*os.File, error) {
	files, err := a.openWithSupply(ctx, input)
	if err != nil {
		if changed := a.Inputs.Verify(input); changed != nil {
			return nil, errInputChanged(input, changed)
		}
		return nil, fmt.Errorf("open the input %s: %w", input.Path, err)
	}
	info, err := files[0].Stat()
	if err == nil && (!info.Mode().IsRegular() || info.Size() != input.Size) {
		err = errInputChanged(input, fmt.Errorf("it is no longer a file of %d bytes", input.Size))
	}
	if err != nil {
		closeAll(files)
		return nil, err
	}
	return files, nil
}
