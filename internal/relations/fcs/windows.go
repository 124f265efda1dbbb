package fcs

import (
	"cmp"
	"slices"
	"sync"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/formats/fcs"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// windowSize holds the events of a batch, and one more.
func windowSize(config ir.Config) mem.Bytes { return mem.Sum(config.Window, 2*engine.MaxSpacing) }

// windows keep the events that each thread read last, since a batch asks for its channels one after another.
type windows struct {
	arena *arena.Arena
	size  int64
	mu    sync.Mutex
	// idle is in the order of use. Those that were never used are nil.
	idle []*window
}

type window struct {
	// user is the memory of the batch that used it last, which tells the threads apart.
	user *arena.Region
	// raw holds the bytes of data from an offset on, unless data is nil.
	data *fcs.Data
	from int64
	raw  []byte
}

func windowsOf(t *vm.Thread) *windows {
	return vm.Local(t, (*windows)(nil), func() *windows {
		config := t.Program().Config
		return &windows{arena: t.Engine().Arena(), size: int64(windowSize(config)), idle: make([]*window, config.Threads)}
	})
}

// take returns nil if all are in use.
func (ws *windows) take(user *arena.Region) *window {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	if len(ws.idle) == 0 {
		return nil
	}
	i := max(slices.IndexFunc(ws.idle, func(w *window) bool { return w != nil && w.user == user }), 0)
	w := cmp.Or(ws.idle[i], new(window))
	w.user, ws.idle = user, slices.Delete(ws.idle, i, i+1)
	return w
}

func (ws *windows) giveBack(w *window) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	ws.idle = append(ws.idle, w)
}

// readBatch fills out with all the values of part.
func readBatch[T int64 | float64](ws *windows, r *arena.Region, part *events, out []T) (err error) {
	d, apart, last := part.data, max(part.step, -part.step), part.first+(part.count-1)*part.step
	low, high := min(part.first, last), max(part.first, last)+1
	// The other channels of the same events lie less than a step before or after.
	from, to := d.Offset(max(low-apart+1, 0)), d.Offset(min(high+apart-1, d.Count))
	var w *window
	if apart > 1 && to-from <= ws.size {
		w = ws.take(r)
	}
	if w == nil {
		return read(part, out, 0, r.Bytes(int(min(8*part.count*apart, readBuffer))))
	}
	defer ws.giveBack(w)
	if w.data != d || d.Offset(low) < w.from || d.Offset(high) > w.from+int64(len(w.raw)) {
		if w.data = nil; w.raw == nil {
			if w.raw, err = ws.arena.Alloc(int(ws.size)); err != nil {
				return err
			}
		}
		w.raw = w.raw[:to-from]
		if err := d.Fetch(w.raw, from); err != nil {
			return err
		}
		w.data, w.from = d, from
	} else {
		part.file.reused(d.Offset(high) - d.Offset(low))
	}
	fcs.Decode(d, out, part.first, part.step, w.raw, w.from)
	part.file.decoded(len(out))
	return nil
}
