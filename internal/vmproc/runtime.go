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

// tuneRuntime makes the collector keep the process within what it holds now plus twice the
// heap capacity: the live objects, and as much garbage again. It adds what the arena lends.
// It returns the heap that initialisation has used, and what the arena must call as it grows.
func tuneRuntime(config ir.Config) (inUse mem.Bytes, arenaGrowing func(mem.Bytes)) {
	runtime.GOMAXPROCS(max(config.Threads, 1))
	held, inUse := runtimeMemory()
	debug.SetGCPercent(400) // so that the limit decides, and not the little that is live
	own, lent := mem.Sum(held, config.Heap.Times(2), collectorRoom, engine.OverlapReserve(config)), config.Loan
	debug.SetMemoryLimit(int64(mem.Sum(own, lent)))
	return inUse, func(arenaHeld mem.Bytes) {
		spare := config.Arena - arenaHeld
		if spare >= lent {
			return
		}
		lent = spare - spare%repayment
		debug.SetMemoryLimit(int64(mem.Sum(own, lent)))
		if held, _ := runtimeMemory(); held > mem.Sum(own, lent) {
			debug.FreeOSMemory()
		}
	}
}

// repayment is the unit in which the arena takes back its loan, since each time may cost a collection.
const repayment = 512 * mem.KiB

// runtimeMemory is what the Go runtime holds, and the part of it that is objects.
func runtimeMemory() (held, objects mem.Bytes) {
	samples := []metrics.Sample{
		{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}, {Name: "/memory/classes/heap/objects:bytes"},
	}
	metrics.Read(samples)
	return mem.Bytes(samples[0].Value.Uint64() - samples[1].Value.Uint64()), mem.Bytes(samples[2].Value.Uint64())
}

// extraThreads returns a function that sets how many goroutines may run besides those of the configuration.
func extraThreads(config ir.Config) func(n int) {
	return func(n int) { runtime.GOMAXPROCS(max(config.Threads, 1) + n) }
}
