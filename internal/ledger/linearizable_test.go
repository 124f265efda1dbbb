package ledger

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/anishathalye/porcupine"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// Clients share a few jobs, in a pool where the budget, the quota, the slots and each host's memory all bind.
const modelBudget, modelQuota = 100, 70

var (
	modelJobs  = [...]mem.Bytes{10, 20, 30, 40, 50, 60} // a job's tenant is its number modulo 2
	modelHosts = [...]Host{{"small", 2, 50}, {"large", 2, 80}}
)

type operation struct {
	name      string
	job, host int
	fence     int64
}

type outcome struct {
	err    error
	number int64
}

type modelLease struct {
	fence   int64 // zero if there is no lease
	claimed bool
	worker  string
}

// A model is the pool as one sequential program, with no expiry.
type model struct {
	leases [len(modelJobs)]modelLease
	line   string // a byte for each waiting job
	fence  int64
}

// held counts and sums the leases that match.
func (m model) held(match func(job int, lease modelLease) bool) (count int, bytes mem.Bytes) {
	for job, lease := range m.leases {
		if lease.fence != 0 && match(job, lease) {
			count, bytes = count+1, bytes+modelJobs[job]
		}
	}
	return count, bytes
}

func (m model) leased() mem.Bytes {
	_, bytes := m.held(func(int, modelLease) bool { return true })
	return bytes
}

func (m model) heldOn(h Host) (int, mem.Bytes) {
	return m.held(func(_ int, lease modelLease) bool { return lease.worker == h.Worker })
}

func (m model) withinQuota(job int) bool {
	_, bytes := m.held(func(other int, _ modelLease) bool { return other%2 == job%2 })
	return bytes+modelJobs[job] <= modelQuota
}

func (m model) hasRoom(job int) bool {
	slots, bytes := m.held(func(_ int, lease modelLease) bool { return !lease.claimed || lease.worker != "" })
	fits := false
	for _, h := range modelHosts {
		count, used := m.heldOn(h)
		fits = fits || count < h.Slots && used+modelJobs[job] <= h.Bytes
		slots, bytes = slots-h.Slots, bytes-h.Bytes
	}
	return fits && slots < 0 && bytes+modelJobs[job] <= 0 && m.leased()+modelJobs[job] <= modelBudget
}

func (m *model) leaveLine(job int) {
	m.line = string(slices.DeleteFunc([]byte(m.line), func(waiting byte) bool { return int(waiting) == job }))
}

func (m *model) acquire(job int) outcome {
	if m.leases[job].fence == 0 {
		if !slices.Contains([]byte(m.line), byte(job)) {
			m.line += string(rune(job))
		}
		first := slices.IndexFunc([]byte(m.line), func(waiting byte) bool { return m.withinQuota(int(waiting)) })
		if first < 0 || int(m.line[first]) != job || !m.hasRoom(job) {
			return outcome{err: ErrWait}
		}
		m.leaveLine(job)
		m.fence++
		m.leases[job] = modelLease{fence: m.fence}
	}
	return outcome{number: m.leases[job].fence}
}

// useToken applies an operation that names a lease.
func (m *model) useToken(op operation) error {
	lease, host := &m.leases[op.job], modelHosts[op.host]
	named := lease.fence != 0 && lease.fence == op.fence
	_, used := m.heldOn(host)
	switch {
	case op.name == "forgo" && named && lease.worker != "":
		return ErrTaken
	case op.name == "forgo" || op.name == "release":
		if named {
			*lease = modelLease{}
		}
	case !named:
		return ErrLost
	case op.name == "claim" && lease.claimed:
		return ErrTaken
	case op.name == "claim" && used+modelJobs[op.job] > host.Bytes:
		return ErrNoRoom
	case op.name == "claim":
		lease.claimed, lease.worker = true, host.Worker
	case op.name == "verify" && !lease.claimed:
		return ErrConflict
	case op.name == "verify" || op.name == "vacate":
		lease.worker = ""
	}
	return nil
}

var poolModel = porcupine.Model{
	Init: func() any { return model{} },
	Step: func(state, input, output any) (bool, any) {
		m, op := state.(model), input.(operation)
		var want outcome
		switch op.name {
		case "acquire":
			want = m.acquire(op.job)
		case "withdraw":
			m.leaveLine(op.job)
		case "leased":
			want.number = int64(m.leased())
		default:
			want.err = m.useToken(op)
		}
		return want == output.(outcome), m
	},
}

func (p pool) perform(ctx context.Context, op operation) outcome {
	id := fmt.Sprint(op.job)
	lease := job.Lease{ID: id, Epoch: p.epoch.Load().(string), Fence: op.fence}
	switch op.name {
	case "acquire":
		ref := job.Ref{Tenant: fmt.Sprint(op.job % 2), ID: id}
		granted, err := p.TryAcquire(ctx, Demand{ID: id, Job: ref, Quota: modelQuota, Bytes: modelJobs[op.job], Digest: digest})
		return outcome{err, granted.Fence}
	case "leased":
		bytes, err := p.Leased(ctx)
		return outcome{err, int64(bytes)}
	case "claim":
		return outcome{err: p.Claim(ctx, lease, modelHosts[op.host], digest, modelJobs[op.job])}
	case "forgo":
		return outcome{err: p.Forgo(ctx, lease)}
	default:
		return outcome{err: p.do(ctx, op.name, request{Lease: lease})}
	}
}

// race has clients do random operations at once, with the latest fence that any of them has seen.
func (p pool) race(clients, steps int) []porcupine.Operation {
	names := []string{
		"acquire", "acquire", "acquire", "acquire", "withdraw", "withdraw", "claim", "claim", "renew", "vacate", "verify", "release", "forgo", "leased",
	}
	history := make([]porcupine.Operation, clients*steps)
	var clock atomic.Int64
	var fences [len(modelJobs)]atomic.Int64
	var racers sync.WaitGroup
	for client := range clients {
		racers.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(client)))
			for step := range steps {
				op := operation{name: names[random.IntN(len(names))], job: random.IntN(len(modelJobs)), host: random.IntN(len(modelHosts))}
				op.fence = fences[op.job].Load()
				call := clock.Add(1)
				got := p.perform(p.t.Context(), op)
				history[client*steps+step] = porcupine.Operation{ClientId: client, Input: op, Call: call, Output: got, Return: clock.Add(1)}
				if op.name == "acquire" && got.err == nil {
					fences[op.job].Store(got.number)
				}
			}
		})
	}
	racers.Wait()
	return history
}

func TestHistoriesAreLinearizable(t *testing.T) {
	onEachServer(t, modelBudget, func(t *testing.T, p pool) {
		for _, h := range modelHosts {
			p.offer(h)
		}
		history := p.race(5, 80)
		if !porcupine.CheckOperations(poolModel, history) {
			t.Fatalf("no order of these operations explains their results: %+v", history)
		}
		granted := slices.IndexFunc(history, func(op porcupine.Operation) bool {
			return op.Input.(operation).name == "acquire" && op.Output.(outcome).err == nil
		})
		history[granted].Output = outcome{number: int64(len(history))}
		if porcupine.CheckOperations(poolModel, history) {
			t.Fatal("a history with an impossible fence passed too")
		}
	})
}
