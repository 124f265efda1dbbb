package checker

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// sent is a record after its way through JSON.
func sent(record *job.Record) *job.Record {
	var copied job.Record
	must(0, json.Unmarshal(must(json.MarshalIndent(record, "", " ")), &copied))
	return &copied
}

func TestLegalConfigurationsAreRebuilt(t *testing.T) {
	local := must(NewLocal(workspace(t)))
	program := must(audited().Check(t.Context(), &job.Proposal{Source: groupBy}, local)).IR
	rapid.Check(t, func(t *rapid.T) {
		size := func(name string, from mem.Bytes) mem.Bytes {
			return mem.Bytes(rapid.Int64Range(int64(from), int64(mem.GiB)).Draw(t, name))
		}
		built := audited().price(program, ir.Config{
			Window: size("window", least.Window), Threads: rapid.IntRange(1, maxThreads).Draw(t, "threads"),
			Heap: size("heap", least.Heap), State: size("state", least.State), Output: size("output", least.Output),
		})
		proposal := &job.Proposal{Source: groupBy, Record: sent(built), Cap: built.Bound}
		record, err := audited().Check(t.Context(), proposal, local)
		if err != nil || must(record.IR.Digest()) != must(built.IR.Digest()) {
			t.Fatalf("got %+v, %v; want %+v", record, err, built)
		}
		if c := record.IR.Config; record.Bound < c.State+c.Window+2*c.Heap+c.Output+platform.Runtime {
			t.Fatalf("%v is less than the parts of %+v", record.Bound, c)
		}
		proposal.Cap--
		if got := summary(audited().Check(t.Context(), proposal, local)); got != "abstained 0:over-cap" {
			t.Fatalf("one byte short: got %s", got)
		}
	})
}

func TestAnyDifferenceIsRejectedByName(t *testing.T) {
	local := must(NewLocal(workspace(t)))
	honest := must(audited().Check(t.Context(), &job.Proposal{Source: groupBy}, local))
	for _, test := range []struct {
		field  string
		mutate func(*job.Record)
	}{
		{"platform", func(r *job.Record) { r.Platform += "0" }},
		{"bound_bytes", func(r *job.Record) { r.Bound-- }},
		{"bound_bytes", func(r *job.Record) { r.Bound++ }},
		{"bound_bytes", func(r *job.Record) { r.IR.Config.Heap *= 2 }},
		{"bound_bytes", func(r *job.Record) { r.IR.Config.Heap = mem.Unbounded/2 + mem.MiB }},
		{"ir.version", func(r *job.Record) { r.IR.Version++ }},
		{"ir.name", func(r *job.Record) { r.IR.Name = "other.py" }},
		{"ir.source", func(r *job.Record) { r.IR.Source += "print(1)" }},
		{"ir.args", func(r *job.Record) { r.IR.Args = []string{""} }},
		{"ir.inputs", func(r *job.Record) { r.IR.Inputs[0].Identity += "0" }},
		{"ir.inputs", func(r *job.Record) { r.IR.Inputs = append(r.IR.Inputs, ir.Input{Path: "b.csv", Kind: ir.File}) }},
		{"ir.outputs", func(r *job.Record) { r.IR.Outputs = []string{"out"} }},
		{"ir.scans", func(r *job.Record) { r.IR.Scans = nil }},
		{"ir.scans[0].relation", func(r *job.Record) { r.IR.Scans[0].Relation = "text" }},
		{"ir.scans[0].call", func(r *job.Record) { r.IR.Scans[0].Call = "pandas.read_table" }},
		{"ir.scans[0].path", func(r *job.Record) { r.IR.Scans[0].Path = "b.csv" }},
		{"ir.scans[0].options", func(r *job.Record) { r.IR.Scans[0].Options = []byte("{}") }},
		{"ir.scans[0].facts", func(r *job.Record) { r.IR.Scans[0].Facts = []byte(`{"size":1}`) }},
		{"ir.config.arena_bytes", func(r *job.Record) { r.IR.Config.Arena++ }},
		{"ir.config.threads", func(r *job.Record) { r.IR.Config.Threads = 0 }},
		{"ir.config.window_bytes", func(r *job.Record) { r.IR.Config.Window = -1 }},
	} {
		claimed := sent(honest)
		test.mutate(claimed)
		record, err := audited().Check(t.Context(), &job.Proposal{Source: groupBy, Record: claimed}, local)
		if summary(record, err) != "rejected 0:record-mismatch" || !strings.Contains(err.Error(), " "+test.field+" ") {
			t.Errorf("%s: got %v", test.field, err)
		}
	}
}

func TestBoundIsSmallAndIgnoresRows(t *testing.T) {
	dir := workspace(t)
	var bounds []mem.Bytes
	for _, size := range []mem.Bytes{100 * mem.MiB, 100 * mem.GiB} {
		must(0, os.Truncate(filepath.Join(dir, "a.csv"), int64(size)))
		bounds = append(bounds, must(audited().Check(t.Context(), &job.Proposal{Source: groupBy}, must(NewLocal(dir)))).Bound)
	}
	if bounds[0] != bounds[1] || bounds[0] > 16*mem.MiB {
		t.Errorf("got %v", bounds)
	}
}

func TestASmallCapShrinksThePlan(t *testing.T) {
	local := must(NewLocal(workspace(t)))
	if record := must(audited().Check(t.Context(), &job.Proposal{Source: groupBy, Cap: 11 * mem.MiB}, local)); record.Bound > 11*mem.MiB {
		t.Errorf("got %v", record.Bound)
	}
	if got := summary(audited().Check(t.Context(), &job.Proposal{Source: groupBy, Cap: 4 * mem.MiB}, local)); got != "abstained 0:over-cap" {
		t.Errorf("got %s", got)
	}
}

func TestEnlargeReachesTheCapInAFewSteps(t *testing.T) {
	local := must(NewLocal(workspace(t)))
	for capacity, size := range map[job.Capacity]func(ir.Config) mem.Bytes{
		job.CapacityHeap:   func(c ir.Config) mem.Bytes { return c.Heap },
		job.CapacityState:  func(c ir.Config) mem.Bytes { return c.State },
		job.CapacityWindow: func(c ir.Config) mem.Bytes { return c.Window },
		"":                 func(c ir.Config) mem.Bytes { return c.Heap },
	} {
		record := must(audited().Check(t.Context(), &job.Proposal{Source: groupBy}, local))
		shortage := job.Shortage{Capacity: capacity, Diagnostic: job.Diagnostic{Line: 3, Cause: "it grew"}}
		for steps := 0; ; steps++ {
			larger, err := audited().Enlarge(record, shortage, job.DefaultCap)
			if err != nil {
				if summary(nil, err) != "failed 3:capacity" || steps > 5 || record.Bound < job.DefaultCap*3/4 {
					t.Errorf("%s: %v after %d steps, at %v", capacity, err, steps, record.Bound)
				}
				break
			}
			_, err = audited().Check(t.Context(), &job.Proposal{Source: groupBy, Record: larger}, local)
			if err != nil || size(larger.IR.Config) <= size(record.IR.Config) {
				t.Fatalf("%s: %+v follows %+v: %v", capacity, larger.IR.Config, record.IR.Config, err)
			}
			record = larger
		}
	}
	record := must(audited().Check(t.Context(), &job.Proposal{Source: groupBy}, local))
	if _, err := audited().Enlarge(record, job.Shortage{Capacity: job.CapacityHeap, Needed: mem.GiB}, job.DefaultCap); !strings.Contains(fmt.Sprint(err), "128 MiB") {
		t.Errorf("a need past the cap: got %v", err)
	}
}
