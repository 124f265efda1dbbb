package checker

import (
	"runtime"

	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/fileio"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
)

const (
	// modest is the bound past which a first attempt gives up threads.
	modest = 16 * mem.MiB
	// modestState is the least state that a first attempt takes to stay modest.
	modestState = 2 * mem.MiB
	// growth is how much an exhausted capacity is enlarged by. A second attempt
	// repeats all the work, so it should be the last.
	growth     = 16
	maxThreads = 64
	// perSourceByte is heap for the tree and the closures, and perInput memory for one entry of the IR.
	perSourceByte = 48
	perInput      = 512
)

// least is the smallest legal configuration.
var least = ir.Config{Window: 64 * mem.KiB, Threads: 1, Heap: mem.MiB, State: mem.MiB, Output: fileio.StagingFootprint}

// price derives the arena and the bound U of a program under a configuration.
func (c *Checker) price(program ir.Program, config ir.Config) *job.Record {
	// A relation scans one input at a time, but may do so while another relation does.
	var windows, buffers mem.Bytes
	for _, relation := range c.relations {
		var widest, largest, kept, mostKept mem.Bytes
		for _, scan := range program.Scans {
			if scan.Relation == relation.Name() {
				footprint := relation.Bound(scan, config)
				widest, largest = max(widest, mem.Sum(footprint.Windows)), max(largest, mem.Sum(footprint.Heap))
				kept, mostKept = mem.Sum(kept, footprint.Kept), footprint.MostKept
			}
		}
		windows, buffers = mem.Sum(windows, widest, min(kept, mostKept)), mem.Sum(buffers, largest)
	}
	config.Arena = mem.Sum(config.State, windows, engine.Windows(config))
	config.Loan = min(max(config.Loan, 0), config.Arena)
	program.Config = config
	encoded := mem.Bytes(2*sourceBytes(&program)+perInput*len(program.Inputs)) + 4*(textBytes(program.Args...)+textBytes(program.Outputs...))
	for _, scan := range program.Scans {
		encoded += mem.Bytes(2 * (len(scan.Options) + len(scan.Facts)))
	}
	bound := mem.Sum(
		c.RuntimeReserve(program.Sources()...), platform.IO, platform.Thread.Times(int64(config.Threads)), engine.OverlapReserve(config), encoded,
		config.Arena, mem.Sum(config.Heap, buffers).Times(platform.Alpha), config.Output,
	)
	// A cgroup rounds its limit down to whole pages, of up to this size.
	const page = 64 * mem.KiB
	if bound = mem.Sum(bound, page-1); bound != mem.Unbounded {
		bound -= bound % page
	}
	return &job.Record{IR: program, Bound: bound, Platform: Platform()}
}

// textBytes is the memory of a list of strings.
func textBytes(texts ...string) (size mem.Bytes) {
	for _, text := range texts {
		size += mem.Bytes(16 + len(text))
	}
	return size
}

// Reconfigure returns a record under the configuration that an earlier check
// of the same job reached, or as it is if that would not fit the cap.
func (c *Checker) Reconfigure(record *job.Record, config ir.Config, limit mem.Bytes) *job.Record {
	if priced := c.price(record.IR, config); priced.Bound <= limit {
		return priced
	}
	return record
}

// choose picks the first configuration, giving up speed until it fits the cap.
func (c *Checker) choose(program ir.Program, limit mem.Bytes) (*job.Record, error) {
	config := ir.Config{
		Window: 256 * mem.KiB, Threads: mostThreads(), State: 3 * mem.MiB, Output: least.Output,
		Heap: 1792*mem.KiB + mem.Bytes(perSourceByte*sourceBytes(&program)),
	}
	// A program that streams borrows from the arena what would take its bound past modest.
	// A cap that is no larger has no room for what the runtime keeps of a heap that was once larger.
	objects, room, loan := c.objects(program.Scans), limit, mem.Bytes(0)
	if program.Config.Loan > 0 && limit > modest {
		room, loan = modest, program.Config.Loan
	}
	if config.Heap += objects; objects > 0 && c.price(program, config).Bound > room {
		config.Heap, config.Loan = config.Heap-objects, loan
	}
	for {
		record := c.price(program, config)
		switch {
		case config.Threads > 2 && record.Bound > modest:
			config.Threads--
		case record.Bound > modest && config.State-(record.Bound-modest) >= modestState && program.Config.State == 0:
			config.State -= record.Bound - modest
		case record.Bound <= limit:
			if program.Config.Uncached {
				return c.withoutCache(record, limit), nil
			}
			return c.withState(record, program.Config.State, min(limit, ampleBound)), nil
		case !shrink(&config, ""):
			return nil, overCap(record.Bound, limit)
		}
	}
}

func mostThreads() int { return min(runtime.GOMAXPROCS(0), 4) }

// withoutCache trades what only an ordered read of chunks would use for threads and a smaller bound.
func (c *Checker) withoutCache(record *job.Record, limit mem.Bytes) *job.Record {
	config := record.IR.Config
	config.Uncached, config.Window, config.State = true, least.Window, least.State
	for config.Threads = mostThreads(); ; config.Threads-- {
		lean := c.price(record.IR, config)
		if config.Threads == least.Threads || lean.Bound <= limit && (config.Threads == 2 || lean.Bound <= modest) {
			return lean
		}
	}
}

// withState raises the state of a record towards what is wanted, as far as a limit on the bound allows.
func (c *Checker) withState(record *job.Record, wanted, limit mem.Bytes) *job.Record {
	config := record.IR.Config
	for config.State = wanted; config.State > record.IR.Config.State; config.State -= mem.MiB {
		if raised := c.price(record.IR, config); raised.Bound <= limit {
			return raised
		}
	}
	return record
}

// shrink takes one step towards the least configuration, sparing one capacity.
func shrink(config *ir.Config, spared job.Capacity) bool {
	switch {
	case config.Threads > least.Threads:
		config.Threads--
	case config.Window > least.Window && spared != job.CapacityWindow:
		config.Window = max(config.Window/2, least.Window)
	case config.State > least.State && spared != job.CapacityState:
		config.State = max(config.State/2, least.State)
	case config.Heap > least.Heap && spared != job.CapacityHeap:
		config.Heap = max(config.Heap/2, least.Heap)
	default:
		return false
	}
	return true
}

func overCap(bound, limit mem.Bytes) error {
	return job.Declinef(job.Abstained, job.CodeOverCap, "the plan needs %v and the cap is %v", bound, limit).WithHint("raise the cap")
}

// Enlarge returns the record for another attempt after a shortage. If no larger
// one fits the cap, its error is a *job.Decline that fails the job.
func (c *Checker) Enlarge(record *job.Record, shortage job.Shortage, limit mem.Bytes) (*job.Record, error) {
	if record.IR.Config.Uncached {
		return c.withCache(record.IR, shortage, limit)
	}
	config := record.IR.Config
	config.Loan = 0
	// A limit event has no known cause, and the heap is the one part that is not counted exactly.
	capacity := &config.Heap
	switch shortage.Capacity {
	case job.CapacityState:
		capacity = &config.State
	case job.CapacityWindow:
		capacity = &config.Window
	default:
	}
	// Less than an eighth more is not worth another attempt.
	enough := max(mem.Sum(*capacity, *capacity/8), shortage.Needed)
	generous := min(max(capacity.Times(growth), shortage.Needed.Times(2)), limit)
	fits := func(size mem.Bytes) bool {
		*capacity = size
		return c.price(record.IR, config).Bound <= limit
	}
	for !fits(enough) {
		if shortage.Capacity == "" || !shrink(&config, shortage.Capacity) {
			return nil, noLargerPlan(shortage, limit)
		}
	}
	for !fits(max(generous, enough)) {
		generous -= generous / 32
	}
	return c.price(record.IR, config), nil
}

// withCache returns the plan that a program would have had but for the guess that it needs no cache.
func (c *Checker) withCache(program ir.Program, shortage job.Shortage, limit mem.Bytes) (*job.Record, error) {
	program.Config = ir.Config{}
	record, err := c.choose(program, limit)
	switch {
	case err != nil:
		return nil, noLargerPlan(shortage, limit)
	case shortage.Capacity == job.CapacityHeap:
		return c.Enlarge(record, shortage, limit)
	}
	return record, nil
}

func noLargerPlan(shortage job.Shortage, limit mem.Bytes) error {
	d := shortage.Diagnostic
	d.Code, d.Cause = job.CodeCapacity, d.Cause+", and no larger plan fits the cap of "+limit.String()
	return (&job.Decline{Outcome: job.Failed, Diagnostics: []job.Diagnostic{d}}).WithHint("raise the cap, or keep less in memory")
}
