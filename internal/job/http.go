package job

import (
	"time"

	"github.com/skilleffect/skilleffect/internal/mem"
)

// Problem is the body of an HTTP answer that refuses a request.
type Problem struct {
	Error string `json:"error"`
	// Reason is for programs, as Error is for people.
	Reason Reason `json:"reason"`
	// Missing lists the digests to upload before submitting again.
	Missing []string `json:"missing,omitempty"`
}

// Reason says why a request was refused.
type Reason string

// The reasons.
const (
	ReasonInvalid      Reason = "invalid"
	ReasonUnauthorized Reason = "unauthorized"
	ReasonForbidden    Reason = "forbidden"
	ReasonNotFound     Reason = "not-found"
	ReasonIDTaken      Reason = "id-taken"
	ReasonTooLarge     Reason = "too-large"
	ReasonMismatch     Reason = "digest-mismatch"
	ReasonMissing      Reason = "missing-inputs"
	ReasonRate         Reason = "rate"
	ReasonBusy         Reason = "busy"
	ReasonQueueFull    Reason = "queue-full"
	ReasonUnavailable  Reason = "unavailable"
)

// Digests asks which inputs the server lacks, and is also the answer.
type Digests struct {
	Digests []string `json:"digests"`
}

// Status is what one token may see of a fleet. Only an operator's has the pool and other tenants' jobs.
type Status struct {
	Tenant string      `json:"tenant"`
	Leases []HeldLease `json:"leases"`
	Queues []Backlog   `json:"queues"`
	Pool   *Pool       `json:"pool,omitempty"`
}

// HeldLease is the memory that one job holds.
type HeldLease struct {
	Job Ref `json:"job"`
	// State is reserved, running or verified.
	State  string    `json:"state"`
	Bytes  mem.Bytes `json:"bytes"`
	Worker string    `json:"worker,omitempty"`
}

// Backlog counts the jobs in one queue, those in a stage's hands included.
type Backlog struct {
	// Queue is proposals or returned for jobs that await a lease, admitted for
	// those that await a worker or run, and staged for those that await their verdict.
	Queue   string         `json:"queue"`
	Jobs    int            `json:"jobs"`
	Tenants map[string]int `json:"tenants,omitempty"`
}

// Pool is the memory and the workers that all tenants share.
type Pool struct {
	Budget  mem.Bytes `json:"budget_bytes"`
	Leased  mem.Bytes `json:"leased_bytes"`
	Workers []Worker  `json:"workers"`
	// Line has each tenant's next job, in the order of service.
	Line []Ref `json:"line"`
	// Samples are what this gateway has seen of the pool lately, oldest first.
	Samples []Sample `json:"samples"`
}

// Worker is what a live worker offers, and how much of it is taken.
type Worker struct {
	Name   string    `json:"name"`
	Slots  int       `json:"slots"`
	Busy   int       `json:"busy_slots"`
	Memory mem.Bytes `json:"memory_bytes"`
	Leased mem.Bytes `json:"leased_bytes"`
}

// Sample is the pool at one instant.
type Sample struct {
	At     time.Time `json:"at"`
	Budget mem.Bytes `json:"budget_bytes"`
	Leased mem.Bytes `json:"leased_bytes"`
}
