package faults

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/loadtest/rig"
)

const sampleInterval = 40 * time.Millisecond

// watch samples the leases and the cgroups until stop is called.
func (r *run) watch(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var watchers sync.WaitGroup
	watchers.Go(func() { r.watchLeases(ctx) })
	watchers.Go(func() { r.watchMemory(ctx) })
	return func() {
		cancel()
		watchers.Wait()
	}
}

func dialRedis(server *rig.Server) *redis.Client {
	logging.Disable()
	return redis.NewClient(&redis.Options{Addr: server.Address, MaxRetries: -1, DialerRetries: 1})
}

// liveLeases sums the ledger's entries by tenant, without its scripts.
func liveLeases(ctx context.Context, server *redis.Client) (map[string]mem.Bytes, error) {
	transaction := server.TxPipeline()
	now, entries := transaction.Time(ctx), transaction.HVals(ctx, "skilleffect:{default}:leases")
	if _, err := transaction.Exec(ctx); err != nil {
		return nil, err
	}
	byTenant := map[string]mem.Bytes{}
	for _, entry := range entries.Val() {
		var lease struct {
			Tenant         string
			Bytes, Expires float64
		}
		if err := json.Unmarshal([]byte(entry), &lease); err != nil {
			return nil, err
		}
		if int64(lease.Expires) > now.Val().UnixMilli() {
			byTenant[lease.Tenant] += mem.Bytes(lease.Bytes)
		}
	}
	return byTenant, nil
}

func (r *run) watchLeases(ctx context.Context) {
	server := dialRedis(r.fleet.Redis)
	defer server.Close()
	var peak mem.Bytes
	samples := 0
	for rig.Sleep(ctx, sampleInterval) {
		byTenant, err := liveLeases(ctx, server)
		if err != nil { // a fault has it
			continue
		}
		var sum mem.Bytes
		for tenant, bytes := range byTenant {
			if sum += bytes; bytes > quota {
				r.breach(leasesInBudget, "%s has %v, and its quota is %v", tenant, bytes, quota)
			}
		}
		if sum > budget {
			r.breach(leasesInBudget, "%v are leased, and the budget is %v", sum, budget)
		}
		peak, samples = max(peak, sum), samples+1
	}
	r.logf("leases peaked at %v of %v in %d samples", peak, budget, samples)
	if peak == 0 {
		r.breach(runIsSound, "no lease was ever seen")
	}
}

// A reading is the cgroup of one running job.
type reading struct {
	usage, limit mem.Bytes
	pid          int
}

// runningJobs reads the cgroups that have a limit and a VM, by directory.
func runningJobs(workers []*rig.Service) map[string]reading {
	jobs := map[string]reading{}
	for _, worker := range workers {
		for _, group := range worker.Cgroup.Jobs() {
			if limit := group.Limit(); limit > 0 {
				if usage, pids := group.Usage(), group.Pids(); len(pids) > 0 {
					jobs[group.Dir] = reading{usage, limit, slices.Max(pids)}
				}
			}
		}
	}
	return jobs
}

// hasWorked tells a VM that runs a job from one whose worker froze just before sending it.
func hasWorked(pid int) bool {
	const userTime, enoughTicks = 11, 3
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	_, rest, _ := strings.Cut(string(stat), ") ")
	fields := strings.Fields(rest)
	if len(fields) <= userTime {
		return false
	}
	ticks, _ := strconv.Atoi(fields[userTime])
	return ticks >= enoughTicks
}

// watchMemory checks what the jobs use, and what their cgroups would let them
// use. Cgroups cannot be read at one instant, so it counts the jobs that two
// passes both find: those were all running between the passes.
func (r *run) watchMemory(ctx context.Context) {
	var peakUsage, peakLimits mem.Bytes
	for before := map[string]reading(nil); rig.Sleep(ctx, sampleInterval); {
		after := runningJobs(r.fleet.Workers)
		var usage, limits mem.Bytes
		for dir, now := range after {
			if earlier, both := before[dir]; both {
				if usage += min(earlier.usage, now.usage); hasWorked(now.pid) {
					limits += now.limit
				}
			}
		}
		if max(usage, limits) > budget {
			r.breach(memoryInBudget, "jobs use %v, their limits sum to %v, and the budget is %v", usage, limits, budget)
		}
		before, peakUsage, peakLimits = after, max(peakUsage, usage), max(peakLimits, limits)
	}
	r.logf("running jobs peaked at %v used and %v of limits", peakUsage, peakLimits)
	if peakUsage == 0 {
		r.breach(runIsSound, "no running job was ever seen")
	}
}
