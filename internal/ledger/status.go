package ledger

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// Status is a pool at one instant.
type Status struct {
	Budget mem.Bytes `json:"budget_bytes"`
	Leased mem.Bytes `json:"leased_bytes"`
	// Leases are in the order of their grants.
	Leases []LeaseStatus `json:"leases"`
	// Line is in the order of service. It holds each tenant's next job, not its whole backlog.
	Line    []Waiter       `json:"line"`
	Workers []WorkerStatus `json:"workers"`
}

// LeaseStatus is a live lease.
type LeaseStatus struct {
	Job job.Ref `json:"job"`
	// State is reserved, running or verified.
	State string    `json:"state"`
	Bytes mem.Bytes `json:"bytes"`
	// Worker is set while the job has one of its slots.
	Worker string `json:"worker,omitempty"`
}

// Waiter is a job in line for a lease.
type Waiter struct {
	Job   job.Ref   `json:"job"`
	Bytes mem.Bytes `json:"bytes"`
}

// WorkerStatus is what a live worker offers, and how much of it is taken.
type WorkerStatus struct {
	Name   string    `json:"name"`
	Slots  int       `json:"slots"`
	Busy   int       `json:"busy_slots"`
	Memory mem.Bytes `json:"memory_bytes"`
	Leased mem.Bytes `json:"leased_bytes"`
}

// entry is a lease, a ticket or an offer as the scripts store it. Lua may write a whole number with an exponent.
type entry struct {
	id                         string
	Tenant, Job, State, Worker string
	Bytes, Slots, Fence, Turn  float64
}

// Status reads the pool in one atomic step.
func (l *Ledger) Status(ctx context.Context) (*Status, error) {
	answer, err := l.run(ctx, "status", request{})
	if err != nil {
		return nil, err
	}
	leases, leasesErr := decodeEntries(answer.rest[0])
	tickets, ticketsErr := decodeEntries(answer.rest[1])
	offers, offersErr := decodeEntries(answer.rest[2])
	if err := errors.Join(leasesErr, ticketsErr, offersErr); err != nil {
		return nil, err
	}
	status := &Status{Budget: mem.Bytes(answer.number), Leases: []LeaseStatus{}, Line: []Waiter{}, Workers: []WorkerStatus{}}
	busy, leased := map[string]int{}, map[string]mem.Bytes{}
	for _, e := range leases {
		status.Leases = append(status.Leases, LeaseStatus{job.Ref{Tenant: e.Tenant, ID: e.Job}, e.State, mem.Bytes(e.Bytes), e.Worker})
		status.Leased += mem.Bytes(e.Bytes)
		busy[e.Worker]++
		leased[e.Worker] += mem.Bytes(e.Bytes)
	}
	for _, e := range tickets {
		status.Line = append(status.Line, Waiter{job.Ref{Tenant: e.Tenant, ID: e.Job}, mem.Bytes(e.Bytes)})
	}
	for _, e := range offers {
		status.Workers = append(status.Workers, WorkerStatus{e.id, int(e.Slots), busy[e.id], mem.Bytes(e.Bytes), leased[e.id]})
	}
	return status, nil
}

// decodeEntries reads a list of ids and entries, oldest first.
func decodeEntries(list any) (entries []entry, err error) {
	for pair := range slices.Chunk(list.([]any), 2) {
		e := entry{id: pair[0].(string)}
		if err := json.Unmarshal([]byte(pair[1].(string)), &e); err != nil {
			return nil, err
		}
		entries = append(entries, e)
	}
	slices.SortFunc(entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.Fence, b.Fence), cmp.Compare(a.Turn, b.Turn), cmp.Compare(a.id, b.id))
	})
	return entries, nil
}
