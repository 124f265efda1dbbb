package vm

import (
	"runtime"
	"runtime/metrics"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
)

const (
	ticksPerPoll = 1024
	// bytesPerTick makes a poll follow every 64 KiB that are reserved.
	bytesPerTick = 64
	// maxNesting is below CPython's limit on nested data, so that none of it passes here and raises there.
	maxNesting = 700
	// stackPerNode is the Go stack that one nested node may take, counting the copy made when a stack grows.
	stackPerNode = mem.Bytes(256)
	// libraryNodes stands for the stack of a library function that calls back into the program.
	libraryNodes = 16
	maxStack     = 128 * mem.MiB
	// defaultHeap applies to a program with no capacity of its own.
	defaultHeap = mem.GiB
)

// Tick counts a step of a loop, and now and then checks the time and the heap.
func (t *Thread) Tick() {
	if t.ticks--; t.ticks < 0 {
		t.poll(0)
	}
}

// Reserve comes before an allocation whose size the program controls, and stops the run if it would not fit.
func (t *Thread) Reserve(size mem.Bytes) {
	if t.ticks -= int(uint64(size) / bytesPerTick); t.ticks < 0 {
		t.poll(size)
	}
}

// Descend and Ascend bracket a step into nested data. An exception may skip Ascend.
func (t *Thread) Descend() {
	if t.nesting++; t.nesting > maxNesting {
		t.Abstain("data nested more than %d deep is not supported", maxNesting)
	}
	t.Tick()
}

// Ascend undoes Descend.
func (t *Thread) Ascend() { t.nesting-- }

// RecursionLimit is sys.getrecursionlimit().
func (t *Thread) RecursionLimit() int { return t.recursionLimit }

// SetRecursionLimit is sys.setrecursionlimit(limit).
func (t *Thread) SetRecursionLimit(limit int) {
	if limit < 1000 {
		t.Abstain("a recursion limit below 1000 is not supported")
	}
	t.recursionLimit = limit
}

// heapGauge measures the Go heap against a capacity.
type heapGauge struct {
	capacity, baseline mem.Bytes
	// A probe shares its process, so it counts what it reserves instead.
	probing  bool
	reserved mem.Bytes
	sample   [1]metrics.Sample
}

// live is the heap that survived the last collection.
func (g *heapGauge) live() mem.Bytes {
	g.sample[0].Name = "/gc/heap/live:bytes"
	metrics.Read(g.sample[:])
	return max(mem.Bytes(g.sample[0].Value.Uint64())-g.baseline, 0)
}

// poll is the one place where the limits of time and heap are checked.
func (t *Thread) poll(size mem.Bytes) {
	t.ticks = ticksPerPoll
	t.Check(t.ctx.Err())
	if t.heap.probing {
		if t.heap.reserved = mem.Sum(t.heap.reserved, size, ticksPerPoll*bytesPerTick); t.heap.reserved > t.heap.capacity {
			t.Abstain("this is too large to evaluate ahead of the run")
		}
		return
	}
	if t.smallInts == nil {
		t.tabulateInts()
	}
	stack := stackPerNode.Times(int64(t.stack))
	if stack > maxStack {
		t.Abstain("recursion this deep is not supported")
	}
	needed := func() mem.Bytes {
		t.gauge(t.heap.live())
		return mem.Sum(t.views.live, size, stack, t.coroutines.sweep(t))
	}
	if needed() <= t.heap.capacity {
		return
	}
	// A concurrent collection counts garbage made while it ran, so ask again at rest.
	t.dropCaches()
	runtime.GC()
	if total := needed(); total > t.heap.capacity {
		t.Short(job.CapacityHeap, total, "the program's own objects need at least %v, and their capacity is %v", total, t.heap.capacity)
	}
}

func (t *Thread) dropCaches() {
	t.spare, t.views.buffer, t.views.values = nil, nil, nil
	t.growing.Reset()
	clear(t.texts[:])
	clear(t.lent[:])
}
