package engine

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/skilleffect/skilleffect/internal/column"
)

// turns hands out the pieces of a scan and lets them be folded in that order.
type turns struct {
	claimed atomic.Int64
	current atomic.Int64
	ended   atomic.Bool
	spinner column.Spinner

	mu      sync.Mutex
	changed sync.Cond
	// err is why the scan ended, and crash is a panic to pass on to the caller.
	err   error
	crash any
}

// await blocks until piece's turn, and reports false if the scan ends first.
func (t *turns) await(piece int64) bool {
	waiting := func() bool { return t.current.Load() != piece && !t.ended.Load() }
	if t.spinner.While(waiting) {
		t.mu.Lock()
		for waiting() {
			t.changed.Wait()
		}
		t.mu.Unlock()
	}
	return !t.ended.Load()
}

func (t *turns) pass() {
	t.mu.Lock()
	t.current.Add(1)
	t.mu.Unlock()
	t.changed.Broadcast()
}

func (t *turns) end(err error, crash any) {
	t.mu.Lock()
	if !t.ended.Swap(true) {
		t.err = err
	}
	if t.crash == nil {
		t.crash = crash
	}
	t.mu.Unlock()
	t.changed.Broadcast()
}

// readPieces runs one thread for each reader until the scan ends.
func (p *pass) readPieces(readers []column.Reader) error {
	t := &turns{}
	t.changed.L = &t.mu
	var others sync.WaitGroup
	for i, reader := range readers[1:] {
		others.Go(func() { p.work(t, reader, i+1) })
	}
	p.work(t, readers[0], 0)
	others.Wait()
	if t.crash != nil {
		panic(t.crash)
	}
	return t.err
}

// inParallel runs work on several threads, and passes on an error or a panic of any. It calls abandon after each.
func inParallel(threads int, work func() error, abandon func()) error {
	errs, crashes := make([]error, threads), make([]any, threads)
	var running sync.WaitGroup
	for i := range threads {
		running.Go(func() {
			defer func() {
				if crashes[i] = withStack(recover()); crashes[i] != nil || errs[i] != nil {
					abandon()
				}
			}()
			errs[i] = work()
		})
	}
	running.Wait()
	for _, crash := range crashes {
		if crash != nil {
			panic(crash)
		}
	}
	return cmp.Or(errs...)
}

// withStack notes where a fault of the runtime happened, which raising it again on another goroutine would lose.
func withStack(crash any) any {
	if fault, ok := crash.(interface{ RuntimeError() }); ok {
		return fmt.Errorf("%v\n%s", fault, debug.Stack())
	}
	return crash
}

func (p *pass) work(t *turns, reader column.Reader, thread int) {
	f := &frame{thread: thread, region: p.session.arena.Region(), vectors: make([]column.Vector, len(p.slots)), stages: make([]stageFrame, len(p.stages))}
	defer f.region.Release()
	defer func() {
		if crash := withStack(recover()); crash != nil {
			t.end(nil, crash)
		}
	}()
	for !t.ended.Load() {
		piece := t.claimed.Add(1) - 1
		loaded, err := reader.Load(int(piece))
		for more := true; more; {
			if loaded && err == nil {
				more, err = p.prepare(f, reader)
			}
			if !t.await(piece) {
				return
			}
			if loaded && err == nil {
				err = p.fold(f)
			}
			if !loaded || err != nil {
				t.end(err, nil)
				return
			}
		}
		t.pass()
	}
}
