package checker

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// rebuild takes only the configuration from a builder's record, derives the rest, and compares.
func (c *Checker) rebuild(program ir.Program, claimed *job.Record, limit mem.Bytes) (*job.Record, error) {
	config := claimed.IR.Config
	if field := firstWrong([]finding{
		{"window_bytes", config.Window >= least.Window},
		{"threads", config.Threads >= least.Threads && config.Threads <= maxThreads},
		{"heap_bytes", config.Heap >= least.Heap},
		{"state_bytes", config.State >= least.State},
		{"output_bytes", config.Output >= least.Output},
	}); field != "" {
		return nil, mismatch("ir.config."+field, "is outside the legal range")
	}
	derived := c.price(program, config)
	if field := difference(claimed, derived); field != "" {
		return nil, mismatch(field, "is not what the checker derives")
	}
	if derived.Bound > limit || derived.Bound == mem.Unbounded {
		return nil, overCap(derived.Bound, limit)
	}
	return derived, nil
}

func mismatch(field, problem string) error {
	return job.Declinef(job.Rejected, job.CodeRecordMismatch, "the record's %s %s", field, problem).
		WithHint("leave the record out, and the checker will make one")
}

type finding struct {
	field string
	right bool
}

func firstWrong(findings []finding) string {
	for _, f := range findings {
		if !f.right {
			return f.field
		}
	}
	return ""
}

// difference names the first field in which two records differ, or returns "".
func difference(x, y *job.Record) string {
	a, b := &x.IR, &y.IR
	findings := []finding{
		{"platform", x.Platform == y.Platform},
		{"ir.version", a.Version == b.Version},
		{"ir.name", a.Name == b.Name},
		{"ir.source", a.Source == b.Source},
		{"ir.notebook", sameNotebook(a.Notebook, b.Notebook)},
		{"ir.args", slices.Equal(a.Args, b.Args)},
		{"ir.inputs", slices.Equal(a.Inputs, b.Inputs)},
		{"ir.outputs", slices.Equal(a.Outputs, b.Outputs)},
		{"ir.scans", len(a.Scans) == len(b.Scans)},
	}
	for i := range min(len(a.Scans), len(b.Scans)) {
		s, t, name := a.Scans[i], b.Scans[i], fmt.Sprintf("ir.scans[%d].", i)
		findings = append(findings,
			finding{name + "relation", s.Relation == t.Relation}, finding{name + "call", s.Call == t.Call},
			finding{name + "path", s.Path == t.Path}, finding{name + "options", sameJSON(s.Options, t.Options)},
			finding{name + "facts", sameJSON(s.Facts, t.Facts)})
	}
	return firstWrong(append(findings,
		finding{"ir.config.arena_bytes", a.Config == b.Config}, finding{"bound_bytes", x.Bound == y.Bound}))
}

func sameNotebook(x, y *ir.Notebook) bool {
	a, _ := json.Marshal(x) // plain data always encodes
	b, _ := json.Marshal(y)
	return bytes.Equal(a, b)
}

// sameJSON ignores layout, which a record loses or gains on its way through other programs.
func sameJSON(x, y json.RawMessage) bool {
	a, errA := json.Marshal(x)
	b, errB := json.Marshal(y)
	return errA == nil && errB == nil && bytes.Equal(a, b)
}
