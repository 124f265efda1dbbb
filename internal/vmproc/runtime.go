package vmproc

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// collectorRoom is part of the manifest's runtime reserve. The collector aims a
// MiB below its limit, and without this room it would run all the time on a heap that is half full.
const collectorRoom = 512 * mem.KiB

// tuneRuntime makes the collector keep the process within what it holds now
// plus twice the heap capacity: the live objects, and as much garbage again.
// It returns the heap that initialisation has used.
func tuneRuntime(config ir.Config) mem.Bytes {
	runtime.GOMAXPROCS(max(config.Threads, 1))
	samples := []metrics.Sample{
		{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}, {Name: "/memory/classes/heap/objects:bytes"},
	}
	metrics.Read(samples)
	held := mem.Bytes(samples[0].Value.Uint64() - samples[1].Value.Uint64())
	debug.SetGCPercent(400) // so that the limit decides, and not the little that is live
	debug.SetMemoryLimit(int64(mem.Sum(held, config.Heap.Times(2), collectorRoom, engine.OverlapReserve(config))))
	return mem.Bytes(samples[2].Value.Uint64())
}

// extraThreads returns a function that sets how many goroutines may run besides those of the configuration.
func extraThreads(config ir.Config) func(n int) {
	return func(n int) { runtime.GOMAXPROCS(max(config.Threads, 1) + n) }
}
