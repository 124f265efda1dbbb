package faults

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/skilleffect/skilleffect/loadtest/rig"
)

// A guarantee is something that must hold.
type guarantee string

const (
	oneVerdict     guarantee = "every acknowledged job gets exactly one verdict"
	rightOutput    guarantee = "every verdict and output is right"
	neverReplaced  guarantee = "nothing is overwritten"
	leasesInBudget guarantee = "leases stay within the budget and the quota"
	memoryInBudget guarantee = "the memory of running jobs stays within the budget"
	deadInTime     guarantee = "no job outlives its lease"
	nothingLeft    guarantee = "no lease, message, cgroup or staged file is left"
	servicesLast   guarantee = "services outlast outages, and drain on SIGTERM"
	runIsSound     guarantee = "the run itself works"
)

// shown is how many breaches of one guarantee are printed.
const shown = 10

// stall is how long a fleet may go without deciding a job.
const stall = 3 * time.Minute

// findings collect what a run sees, and print it as it happens.
type findings struct {
	out   io.Writer
	start time.Time

	acknowledged, unfinished atomic.Int64

	mu       sync.Mutex
	breaches map[guarantee]int
	outcomes map[string]int
	progress time.Time
}

func newFindings(out io.Writer) *findings {
	return &findings{out: out, start: time.Now(), breaches: map[guarantee]int{}, outcomes: map[string]int{}}
}

func (f *findings) logf(format string, args ...any) {
	f.mu.Lock()
	defer f.mu.Unlock()
	fmt.Fprintf(f.out, "%6.1fs  %s\n", time.Since(f.start).Seconds(), fmt.Sprintf(format, args...))
}

func (f *findings) breach(g guarantee, format string, args ...any) {
	f.mu.Lock()
	f.breaches[g]++
	count := f.breaches[g]
	f.mu.Unlock()
	if count <= shown {
		f.logf("BREACH of %q: %s", g, fmt.Sprintf(format, args...))
	}
}

func (f *findings) count(outcome string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.outcomes[outcome]++
	f.progress = time.Now()
}

// untilStalled calls giveUp once no job has ended for too long.
func (f *findings) untilStalled(ctx context.Context, giveUp func()) {
	for start := time.Now(); rig.Sleep(ctx, time.Second); {
		f.mu.Lock()
		stalled := min(time.Since(start), time.Since(f.progress)) > stall
		f.mu.Unlock()
		if stalled && ctx.Err() == nil {
			f.breach(oneVerdict, "no job has ended for %v", stall)
			giveUp()
		}
	}
}

// conclude prints the totals, and fails if anything was breached.
func (f *findings) conclude() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, outcome := range slices.Sorted(maps.Keys(f.outcomes)) {
		fmt.Fprintf(f.out, "%8d  %s\n", f.outcomes[outcome], outcome)
	}
	for _, g := range slices.Sorted(maps.Keys(f.breaches)) {
		fmt.Fprintf(f.out, "FAILED (%d times): %s\n", f.breaches[g], g)
	}
	if len(f.breaches) > 0 {
		return fmt.Errorf("%d of the guarantees did not hold", len(f.breaches))
	}
	fmt.Fprintln(f.out, "PASSED")
	return nil
}
