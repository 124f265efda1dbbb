package job

import (
	"time"

	"github.com/skilleffect/skilleffect/internal/mem"
)

// State is where a job is on its way to a verdict.
type State string

// The states, in the order of a job that runs once.
const (
	Queued     State = "queued"     // accepted, and not yet checked
	Waiting    State = "waiting"    // checked, and with no lease
	Leased     State = "leased"     // on its way to a worker
	Running    State = "running"    // in its VM
	Publishing State = "publishing" // being verified and committed
	Decided    State = "decided"
)

// Step is the moment when a job entered a state, by the clock of the process that put it there.
type Step struct {
	State State     `json:"state"`
	At    time.Time `json:"at"`
	// Bound is the lease that the job waits for or has.
	Bound mem.Bytes `json:"bound_bytes,omitempty"`
}

// Summary is one line of a list of jobs.
type Summary struct {
	Ref
	Name string `json:"name,omitempty"`
	// Excerpt is the start of the program's last line.
	Excerpt     string    `json:"excerpt,omitempty"`
	SubmittedAt time.Time `json:"submitted_at,omitzero"`
	State       State     `json:"state"`
	// Outcome and what follows it are set once the job is decided.
	Outcome   Outcome   `json:"outcome,omitempty"`
	DecidedAt time.Time `json:"decided_at,omitzero"`
	Relations []string  `json:"relations,omitempty"`
	Bound     mem.Bytes `json:"bound_bytes,omitempty"`
	Peak      mem.Bytes `json:"peak_bytes,omitempty"`
	// Diagnostic is the first of the report's.
	Diagnostic *Diagnostic `json:"diagnostic,omitempty"`
}

// Page is part of a tenant's jobs, newest first.
type Page struct {
	Jobs []Summary `json:"jobs"`
	// Next is the value of "before" that continues the list, and is absent at its
	// end. A search may give a short or empty page that has one.
	Next string `json:"next,omitempty"`
}

// Detail is all that is known of one job. The proposal, the plan and the
// timeline come from the history, which may end before the verdict does.
type Detail struct {
	Summary
	Proposal *Proposal `json:"proposal,omitempty"`
	// Plan is that of the job's latest attempt.
	Plan     *Plan    `json:"plan,omitempty"`
	Timeline []Step   `json:"timeline"`
	Verdict  *Verdict `json:"verdict,omitempty"`
}

// Abstentions ranks the reasons why a tenant's latest jobs abstained.
type Abstentions struct {
	// Jobs is how many were looked at, and Abstained how many of them abstained.
	Jobs      int `json:"jobs"`
	Abstained int `json:"abstained"`
	// Reasons has the commonest first.
	Reasons []Abstention `json:"reasons"`
}

// Abstention counts the jobs whose first diagnostic had one code and cause.
type Abstention struct {
	Code  Code   `json:"code"`
	Cause string `json:"cause"`
	Hint  string `json:"hint,omitempty"`
	Jobs  int    `json:"jobs"`
	// Latest is the id of the newest such job.
	Latest string `json:"latest"`
}
