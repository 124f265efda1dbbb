package client

import (
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// What a submitter sends. The fields of all messages are described in schemas/v1/openapi.json.
type (
	Proposal  = job.Proposal
	Deadlines = job.Deadlines
	Seconds   = job.Seconds
	Input     = ir.Input
	InputKind = ir.InputKind
	Bytes     = mem.Bytes
)

// How a job ended.
type (
	Verdict     = job.Verdict
	Manifest    = job.Manifest
	Origin      = job.Origin
	Ref         = job.Ref
	Report      = job.Report
	Outcome     = job.Outcome
	Stage       = job.Stage
	Diagnostic  = job.Diagnostic
	Code        = job.Code
	Artifact    = job.Artifact
	Usage       = job.Usage
	Enforcement = job.Enforcement
	Trail       = ir.Trail
	Past        = ir.Past
)

// What the checker derives.
type (
	Checked  = job.Checked
	Plan     = job.Plan
	Record   = job.Record
	IR       = ir.Program
	Scan     = ir.Scan
	Notebook = ir.Notebook
	Config   = ir.Config
)

// The history of jobs, and the state of the fleet.
type (
	Page        = job.Page
	Summary     = job.Summary
	Detail      = job.Detail
	Step        = job.Step
	State       = job.State
	Abstentions = job.Abstentions
	Abstention  = job.Abstention
	Status      = job.Status
	HeldLease   = job.HeldLease
	Backlog     = job.Backlog
	Pool        = job.Pool
	Worker      = job.Worker
	Sample      = job.Sample
)

// Reason says why the server refused a request.
type Reason = job.Reason

// The reasons that come with status 429. Execute and Run wait out the first two.
const (
	ReasonRate      = job.ReasonRate
	ReasonBusy      = job.ReasonBusy
	ReasonQueueFull = job.ReasonQueueFull
)

// Units of Bytes.
const (
	MiB = mem.MiB
	GiB = mem.GiB
)

// The kinds of Input.
const (
	File      = ir.File
	Listed    = ir.Listed
	Directory = ir.Directory
	Absent    = ir.Absent
)

// The outcomes of a check or a job.
const (
	Accepted  = job.Accepted
	Published = job.Published
	Raised    = job.Raised
	Abstained = job.Abstained
	Rejected  = job.Rejected
	Failed    = job.Failed
	Cancelled = job.Cancelled
)

// The states of a job.
const (
	Queued     = job.Queued
	Waiting    = job.Waiting
	Leased     = job.Leased
	Running    = job.Running
	Publishing = job.Publishing
	Decided    = job.Decided
)
