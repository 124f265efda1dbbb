// Package vmproc is the process in which one job runs. It gives up the file
// system and the network before it reads its job, and gets each file from its
// worker. Nothing it imports may be slow to initialise or use the network.
package vmproc

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/skilleffect/skilleffect/internal/fileio"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/sandbox/confine"
	"github.com/skilleffect/skilleffect/internal/vm"
	"github.com/skilleffect/skilleffect/internal/vmproc/wire"
)

const progressInterval = 250 * time.Millisecond

// Main serves one job and exits.
func Main(library func() *vm.Library) {
	// The main goroutine is tied to its thread during initialisation, which would slow every hand-over.
	done := make(chan error)
	go func() { done <- serve(&link{conn: wire.Conn{File: os.NewFile(3, "worker")}}, library) }()
	// What every job needs is built meanwhile, on another core.
	library().Preload()
	wire.Prepare()
	if err := <-done; err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func serve(worker *link, library func() *vm.Library) error {
	if err := confine.Self(); err != nil {
		return err
	}
	env := &vm.Env{Library: library(), Program: &ir.Program{}}
	var settings wire.Job
	if err := worker.conn.Receive(&settings); err != nil {
		return err
	}
	encoded, err := worker.conn.ReceiveFrame()
	if err != nil {
		return err
	}
	if settings.HasLifeline {
		lifeline, err := worker.conn.ReceiveFiles("lifeline")
		if err != nil {
			return err
		}
		go wire.Watch(lifeline[0].File, func() {
			fmt.Fprintln(os.Stderr, "its lease was not renewed")
			os.Exit(1)
		})
	}
	digest := job.DigestOf(encoded)
	if err := json.Unmarshal(encoded, env.Program); err != nil {
		return err
	}
	result := run(worker, settings, env)
	if err := worker.send(wire.Message{Kind: wire.Done, IRDigest: digest, Result: &result}); err != nil {
		return err
	}
	// The worker measures this process before it ends it.
	_, err = io.Copy(io.Discard, worker.conn)
	return err
}

func run(worker *link, settings wire.Job, env *vm.Env) job.Result {
	env.Library.Preload(env.Program.Sources()...)
	env.HeapInUse, env.ArenaGrowing = tuneRuntime(env.Program.Config)
	ctx, cancel := context.WithTimeout(context.Background(), settings.Timeout)
	defer cancel()

	outputs := newStaging(func(path string) (*os.File, error) { return worker.request(wire.CreateOutput, path) })
	outputs.inMemory = settings.StagingInMemory
	env.Staging, env.ExtraThreads = outputs, extraThreads(env.Program.Config)
	env.Scratch = fileio.NewScratch(func() (*os.File, error) { return worker.request(wire.CreateScratch, "") }, settings.ScratchQuota)
	if settings.WantsProgress {
		var latest atomic.Pointer[job.Progress]
		latest.Store(&job.Progress{})
		env.Progress = func(done, total int64) { latest.Store(&job.Progress{Done: done, Total: total}) }
		go reportProgress(ctx, worker, &latest)
	}
	recent := &recentFiles{open: func(paths ...string) ([]wire.Received, error) { return worker.ask(wire.OpenInput, paths...) }}
	env.Inputs = inputFS{env.Program.Inputs, recent, env.Progress}

	result := vm.Run(ctx, env)
	stdout, files := outputs.artifacts()
	switch result.Outcome {
	case job.Published:
		result.Stdout, result.Files = stdout, files
	case job.Raised:
		if result.Stdout = stdout; env.Program.Notebook != nil { // later cells may read them
			result.Files = files
		}
	}
	return result
}

func reportProgress(ctx context.Context, worker *link, latest *atomic.Pointer[job.Progress]) {
	for range time.Tick(progressInterval) {
		if ctx.Err() != nil || worker.send(wire.Message{Kind: wire.Progress, Progress: latest.Load()}) != nil {
			return
		}
	}
}

// link lets any goroutine talk to the worker.
type link struct {
	mu   sync.Mutex
	conn wire.Conn
}

func (l *link) send(message wire.Message) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.conn.Send(message)
}

// request asks for a file. A worker that refuses ends the process.
func (l *link) request(kind wire.Kind, path string) (*os.File, error) {
	received, err := l.ask(kind, path)
	if err != nil {
		return nil, err
	}
	return received[0].File, nil
}

func (l *link) ask(kind wire.Kind, paths ...string) ([]wire.Received, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.conn.Send(wire.Message{Kind: kind, Paths: paths}); err != nil {
		return nil, err
	}
	return l.conn.ReceiveFiles(paths...)
}
