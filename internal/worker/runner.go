// Package worker runs checked jobs. It runs only the IR that a lease names, in a
// process that is limited to the job's bound and can reach nothing but the files
// that the worker hands it. What it returns is staged, not published.
package worker

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/fileio"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/sandbox"
	"github.com/skilleffect/skilleffect/internal/startup"
	_ "github.com/skilleffect/skilleffect/internal/vmproc/entry" // a program that starts VM processes must be one too
	"github.com/skilleffect/skilleffect/internal/vmproc/wire"
)

// Defaults of a Runner and a Task.
const (
	DefaultTimeout      = 10 * time.Minute
	DefaultScratchQuota = 64 * mem.GiB
)

// Inputs says where the bytes of a job's inputs are.
type Inputs interface {
	// Open is called each time the program opens a file, and the runner closes the result.
	Open(ctx context.Context, input ir.Input) (*os.File, error)
	// Verify fails if an input no longer has its checked identity. It is called
	// after the run, for inputs of every kind.
	Verify(input ir.Input) error
}

// Task is one attempt at a job.
type Task struct {
	Record *job.Record
	// IRDigest is the digest that the lease names.
	IRDigest string
	Inputs   Inputs
	// Timeout defaults to DefaultTimeout.
	Timeout time.Duration
	// Progress, if set, is called a few times a second while a long job runs.
	Progress func(job.Progress)
	// Lifeline, if set, ends the VM process unless the caller keeps extending it.
	Lifeline *wire.Lifeline
}

// Runner runs tasks, any number at a time.
type Runner struct {
	Host *sandbox.Host
	// Platform is the hash of this build's platform manifest.
	Platform string
	// Dir holds staged outputs and spills. It defaults to fileio.DefaultDir.
	Dir string
	// ScratchQuota is the disk space that one job may spill to. It defaults to DefaultScratchQuota.
	ScratchQuota mem.Bytes

	// process is the name to start in place of the VM's, for tests.
	process string

	mu     sync.Mutex
	spares []chan started
}

type started struct {
	process *sandbox.Process
	err     error
}

func (r *Runner) start() (*sandbox.Process, error) {
	return r.Host.Start(cmp.Or(r.process, startup.VMName))
}

// Prestart starts a VM process in the background for a later Run to use.
func (r *Runner) Prestart() {
	spare := make(chan started, 1)
	r.mu.Lock()
	r.spares = append(r.spares, spare)
	r.mu.Unlock()
	go func() {
		process, err := r.start()
		spare <- started{process, err}
	}()
}

func (r *Runner) takeProcess() (*sandbox.Process, error) {
	r.mu.Lock()
	if len(r.spares) == 0 {
		r.mu.Unlock()
		return r.start()
	}
	spare := r.spares[0]
	r.spares = r.spares[1:]
	r.mu.Unlock()
	s := <-spare
	if s.err != nil || s.process.Ended() { // which is no fault of the job's
		if s.err == nil {
			_, _ = s.process.Finish()
		}
		return r.start()
	}
	return s.process, nil
}

// Close ends the processes that Prestart started and no task used.
func (r *Runner) Close() (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, spare := range r.spares {
		if s := <-spare; s.err == nil {
			_, finishErr := s.process.Finish()
			err = errors.Join(err, finishErr)
		}
	}
	r.spares = nil
	return err
}

// Run runs a task to its end, or until ctx is done. Whatever goes wrong is in the
// execution's outcome, and a result with a Shortage asks for a larger lease. The
// caller closes the staging, which is never nil.
func (r *Runner) Run(ctx context.Context, task Task) (job.Execution, *Staging) {
	a := &attempt{
		Task:    task,
		staging: &Staging{dir: r.Dir},
		quota:   cmp.Or(r.ScratchQuota, DefaultScratchQuota),
	}
	if a.staging.dir == "" {
		a.staging.dir = fileio.DefaultDir()
	}
	a.Timeout = cmp.Or(a.Timeout, DefaultTimeout)
	a.execution = job.Execution{
		IRDigest: task.IRDigest, DecidedBy: job.StageVM,
		Usage: job.Usage{Bound: task.Record.Bound, Enforcement: r.Host.Enforcement()},
	}
	if err := r.run(ctx, a); err != nil {
		decline := job.AsDecline(err)
		a.overrule(job.Result{Outcome: decline.Outcome, Diagnostics: decline.Diagnostics})
	}
	return a.execution, a.staging
}

func (r *Runner) run(ctx context.Context, a *attempt) error {
	encoded, err := r.admit(a.Task)
	if err != nil {
		return err
	}
	process, err := r.takeProcess()
	if err != nil {
		return err
	}
	if err := a.supervise(ctx, process, encoded); err != nil {
		return err
	}
	for _, input := range a.Record.IR.Inputs {
		if err := a.Inputs.Verify(input); err != nil {
			return errInputChanged(input, err)
		}
	}
	return nil
}

// admit returns the encoded IR if it is what the lease names, checked for this platform.
func (r *Runner) admit(task Task) ([]byte, error) {
	program := &task.Record.IR
	if task.Record.Platform != r.Platform {
		return nil, job.Declinef(job.Rejected, job.CodeRecordMismatch,
			"the job was checked for platform %s and this worker is %s", task.Record.Platform, r.Platform).WithHint("check it again")
	}
	digest, err := program.Digest()
	if err != nil {
		return nil, err
	}
	if digest != task.IRDigest {
		return nil, job.Declinef(job.Rejected, job.CodeRecordMismatch, "the lease names IR %s and the job holds %s", task.IRDigest, digest)
	}
	// JSON would silently replace such bytes.
	texts := slices.Concat([]string{program.Name}, program.Args, program.Outputs)
	for _, input := range program.Inputs {
		texts = append(texts, input.Path)
	}
	for _, text := range texts {
		if !utf8.ValidString(text) {
			return nil, job.Declinef(job.Abstained, job.CodeUnsupported, "the argument or file name %q is not UTF-8", text).WithHint("rename it")
		}
	}
	return json.Marshal(program)
}

func errInputChanged(input ir.Input, cause error) error {
	return job.Declinef(job.Failed, job.CodeInputChanged, "%s changed after it was checked: %s",
		input.Path, strings.TrimSpace(cause.Error())).WithHint("run the job again when nothing is writing to it")
}
