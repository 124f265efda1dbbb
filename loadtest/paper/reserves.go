package paper

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/skilleffect/skilleffect/client"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/loadtest/workload"
)

const (
	// idleProbe loads the large vocabularies and keeps nothing.
	idleProbe = "import json\nimport re\nimport numpy\nimport pandas\nimport polars\nimport scipy.stats\nimport openpyxl\n" +
		"import zarr\nimport anndata\nfrom Bio import SeqIO\nprint(1)\n"
	// hoardProbe makes garbage while it fills the heap, until the VM stops it.
	hoardProbe = "kept = {}\nfor i in range(10 ** 9):\n    kept[i % 1000 * 1000 + i // 1000] = [[str(j) * 9 for j in range(i, i + 4)][0]]\n"
)

// A reserve is one term of the platform manifest.
type reserve struct {
	Name     string  `json:"name"`
	Unit     string  `json:"unit"`
	Measured float64 `json:"measured"`
	Reserved float64 `json:"reserved"`
}

// measureReserves varies one capacity at a time, and sets the change in the peak beside that in the bound.
func (l *lab) measureReserves(ctx context.Context) ([]reserve, error) {
	tasks, err := workload.Make(filepath.Join(l.Dir, "workload"), l.Seed, l.Scale/4, workload.CSV)
	if err != nil {
		return nil, err
	}
	server, err := l.Serve(ctx, "serve", nil, "--budget", "2GiB")
	if err != nil {
		return nil, err
	}
	defer server.Kill()
	s, err := upload(ctx, server.Client(""), tasks)
	scan := client.Program{Source: tasks[len(tasks)-1].Source, Files: s.files[workload.CSV.Name]}
	measure := func(program client.Program, threads int, heap mem.Bytes) (used job.Usage) {
		if err == nil {
			used, err = s.probe(ctx, program, threads, heap)
		}
		return used
	}
	idle, hoard := client.Program{Source: idleProbe}, client.Program{Source: hoardProbe}
	fixed := measure(idle, 1, mem.MiB)
	fewer, more := measure(scan, 1, 2*mem.MiB), measure(scan, 5, 2*mem.MiB)
	small, large := measure(hoard, 1, 8*mem.MiB), measure(hoard, 1, 72*mem.MiB)
	return []reserve{
		{"The runtime and vocabularies", " MiB", mebibytes(fixed.Peak), mebibytes(newChecker().RuntimeReserve(idleProbe))},
		{"Each thread of a scan, with its windows", " MiB", mebibytes(more.Peak-fewer.Peak) / 4, mebibytes(more.Bound-fewer.Bound) / 4},
		{"α, memory for each byte of heap", "", mebibytes(large.Peak-small.Peak) / 64, mebibytes(large.Bound-small.Bound) / 64},
	}, err
}

// probe runs a program under a configuration of our choosing, and returns what its first attempt used.
func (s submitter) probe(ctx context.Context, program client.Program, threads int, heap mem.Bytes) (job.Usage, error) {
	checked, err := s.Check(ctx, program)
	if err != nil {
		return job.Usage{}, err
	}
	plan := checked.Plan
	plan.Config.Threads, plan.Config.Heap = threads, heap
	derived := &job.Record{IR: ir.Program{Version: ir.Version, Source: program.Source, Inputs: plan.Inputs, Scans: plan.Scans}}
	record := newChecker().Reconfigure(derived, plan.Config, mem.GiB)
	record.Platform = plan.Platform
	verdict, err := s.Run(ctx, client.Proposal{Source: program.Source, Inputs: plan.Inputs, Cap: record.Bound, Record: record}, nil)
	if err != nil {
		return job.Usage{}, err
	} else if len(verdict.Report.Attempts) == 0 {
		return job.Usage{}, fmt.Errorf("a probe did not run: %v", verdict.Report.Diagnostics)
	}
	return verdict.Report.Attempts[0], nil
}
