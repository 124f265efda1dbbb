// Package engine runs lazy columnar plans in bounded memory. It knows no Python.
//
// A Rows is an ordered set of rows and an Expr is a column over it. Building
// either does no work, and building the same one twice gives the same pointer.
// An Expr stays valid on all rows derived from its own by Filter, Slice, Sort
// or Join. Only methods that return an error read data.
//
// Batches are decoded and computed in parallel and folded in input order, so no
// result depends on the window, the threads or the capacity. What outgrows the
// state capacity spills to scratch.
//
// A session belongs to one goroutine. Kernels and aggregates may run on others.
package engine

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// Scratch is where state spills. It must be safe for concurrent use.
type Scratch interface {
	Append(p []byte) (offset int64, err error)
	io.ReaderAt
	io.Closer
}

// Session holds the memory, scratch and witness of one run of a program.
type Session struct {
	// ExtraThreads, if set, is told how many goroutines besides the configured threads are about to wait for the disk, and then 0.
	ExtraThreads func(n int)
	overlap      overlap

	ctx    context.Context
	config ir.Config
	arena  *arena.Arena

	openScratch func() (Scratch, error)
	scratchOnce sync.Once
	scratch     Scratch
	scratchErr  error
	fetchOnce   sync.Once
	fetches     chan *fetch
	fetching    sync.WaitGroup

	// resident counts the arena bytes of kept columns, and what is borrowed of their budget.
	resident       atomic.Int64
	lastID         uint64
	exprs          interned[Expr]
	rows           interned[Rows]
	sources        []*Rows
	sweepSourcesAt int
	witness        job.Witness
	// counted is the first count of the column last searched, with which its other ranks begin.
	counted countedColumn
}

// NewSession returns a session with an arena of config.Arena bytes. It calls
// openScratch at the first spill; if that is nil, spilling is an error. Work
// stops with ctx's error once ctx is done.
func NewSession(ctx context.Context, config ir.Config, openScratch func() (Scratch, error)) *Session {
	return &Session{ctx: ctx, config: config, arena: arena.New(config.Arena), openScratch: openScratch}
}

// Arena is the session's memory.
func (s *Session) Arena() *arena.Arena { return s.arena }

// Close frees the arena and the scratch. Nothing of the session may be used afterwards.
func (s *Session) Close() error {
	s.stopFetching()
	s.arena.Close()
	if s.scratch == nil {
		return nil
	}
	return s.scratch.Close()
}

var errNoScratch = errors.New("state outgrew its capacity and there is no scratch space")

func (s *Session) spill(p []byte) (offset int64, err error) {
	s.scratchOnce.Do(func() {
		if s.scratchErr = errNoScratch; s.openScratch != nil {
			var scratch Scratch
			if scratch, s.scratchErr = s.openScratch(); s.scratchErr == nil {
				s.scratch = scratch
			}
		}
	})
	if s.scratchErr != nil {
		return 0, s.scratchErr
	}
	s.noteTraffic(len(p))
	return s.scratch.Append(p)
}

func (s *Session) unspill(p []byte, offset int64) error {
	if n, err := s.scratch.ReadAt(p, offset); n < len(p) {
		return errors.Join(errors.New("read scratch"), err)
	}
	return nil
}

func (s *Session) nextID() uint64 {
	s.lastID++
	return s.lastID
}

// Windows is the arena memory that the engine's threads need for the vectors of
// their batches. An arena must hold this, the state and the windows of one scan.
func Windows(config ir.Config) mem.Bytes {
	// A region rounds up to whole blocks, and text can exceed its estimate.
	return mem.Sum(batchBudget(config), 256*mem.KiB).Times(int64(config.Threads))
}

func batchBudget(config ir.Config) mem.Bytes { return config.Window.Times(2) }

// The state capacity is shared out as follows. Only one operator runs at a time.
func (s *Session) operatorBudget() int { return int(s.config.State / 8 * 4) } // a hash table or a sort buffer
func (s *Session) bufferBudget() int   { return int(s.config.State / 8) }     // twice: an operator's writers, a source's
func (s *Session) residentBudget() int { return int(s.config.State / 8 * 2) } // kept columns

// borrowResident takes up to most bytes of what kept columns leave of their budget, until restore is called.
func (s *Session) borrowResident(most int) (bytes int, restore func()) {
	bytes = min(max(s.residentBudget()-int(s.resident.Load()), 0), most)
	s.resident.Add(int64(bytes))
	return bytes, func() { s.resident.Add(-int64(bytes)) }
}

// idleBudget is for an operator that has read its input and released its memory. No scan is
// running, so it may have most of the arena, less the buffers of its result. It calls restore at its end.
func (s *Session) idleBudget() (bytes int, restore func()) {
	_, giveBack := s.borrowResident(s.residentBudget())
	end := s.allowOverlap()
	restore = func() { giveBack(); end() }
	available := int(s.arena.Available()) - s.bufferBudget()
	return max(min(available/16*15, 2*int(s.config.State)), s.operatorBudget()), restore
}
