package job

import (
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// Capacity names one of the capacities in ir.Config.
type Capacity string

// The capacities that a run can exhaust.
const (
	CapacityHeap   Capacity = "heap"
	CapacityState  Capacity = "state"
	CapacityWindow Capacity = "window"
)

// Shortage says why a run stopped short and needs a larger lease.
type Shortage struct {
	// Capacity is empty after a limit event, which has no known cause.
	Capacity Capacity `json:"capacity,omitempty"`
	// Needed is the least size that would have sufficed so far, if known.
	Needed mem.Bytes `json:"needed_bytes,omitempty"`
	// Diagnostic says what grew and on which line.
	Diagnostic Diagnostic `json:"diagnostic"`
}

// Artifact is a staged or published output. Standard output has no path.
type Artifact struct {
	Path   string `json:"path,omitempty"`
	Size   int64  `json:"size"`
	Digest string `json:"digest"`
}

// Result is the VM's account of one run. Its outcome is only a claim until the
// publisher's postcondition passes.
type Result struct {
	Outcome     Outcome      `json:"outcome"`
	Diagnostics []Diagnostic `json:"diagnostics,omitempty"`
	// Stderr is the end of what the program wrote to standard error.
	Stderr string `json:"stderr,omitempty"`
	// Traceback is what CPython would end standard error with, if the program raised.
	Traceback string     `json:"traceback,omitempty"`
	Shortage  *Shortage  `json:"shortage,omitempty"`
	Stdout    Artifact   `json:"stdout"`
	Files     []Artifact `json:"files,omitempty"`
	Witness   Witness    `json:"witness"`
	// Completed counts, for each cell of a notebook, the top-level statements that ended without an exception.
	Completed []int `json:"completed,omitempty"`
}

// Enforcement names what held a run to its bound.
type Enforcement string

// The kinds of enforcement.
const (
	CgroupV1  Enforcement = "cgroup-v1"
	CgroupV2  Enforcement = "cgroup-v2"
	ArenaOnly Enforcement = "arena"
)

// Usage is what the worker measured of one run, from outside the VM.
type Usage struct {
	Bound       mem.Bytes   `json:"bound_bytes"`
	Peak        mem.Bytes   `json:"peak_bytes"`
	LimitEvents int64       `json:"limit_events"`
	Enforcement Enforcement `json:"enforcement"`
}

// Execution is one attempt as the worker hands it to the publisher.
type Execution struct {
	// IRDigest names the program that ran.
	IRDigest string `json:"ir_digest"`
	// DecidedBy is the worker if it stopped the run or overruled the VM.
	DecidedBy Stage  `json:"decided_by"`
	Result    Result `json:"result"`
	Usage     Usage  `json:"usage"`
}

// Report is a job's verdict, as --report writes it and a manifest keeps it.
type Report struct {
	Version     int          `json:"version"`
	Outcome     Outcome      `json:"outcome"`
	DecidedBy   Stage        `json:"decided_by"`
	Relations   []string     `json:"relations"`
	Bound       mem.Bytes    `json:"bound_bytes"`
	Diagnostics []Diagnostic `json:"diagnostics"`
	Stderr      string       `json:"stderr,omitempty"`
	Traceback   string       `json:"traceback,omitempty"`
	Peak        mem.Bytes    `json:"peak_bytes,omitempty"`
	LimitEvents int64        `json:"limit_events"`
	Enforcement Enforcement  `json:"enforcement,omitempty"`
	// Attempts lists every run. Any but the last is a miss of its bound.
	Attempts []Usage    `json:"attempts,omitempty"`
	Stdout   *Artifact  `json:"stdout,omitempty"`
	Files    []Artifact `json:"files,omitempty"`
	// Trail is set if a notebook's cell ran, so that it counts among the earlier cells of the next.
	Trail *ir.Trail `json:"trail,omitempty"`
}
