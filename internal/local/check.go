package local

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/skilleffect/skilleffect/internal/cli"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// verdict is what check --json prints.
type verdict struct {
	job.Report
	Plan *plan `json:"plan,omitempty"`
}

type plan struct {
	Inputs  []ir.Input `json:"inputs,omitempty"`
	Outputs []string   `json:"outputs,omitempty"`
	Scans   []ir.Scan  `json:"scans,omitempty"`
	Config  ir.Config  `json:"config"`
	Cap     mem.Bytes  `json:"cap_bytes"`
}

// Check prints the verdict, plan and bound of "PROGRAM.py ARG...". An error that is not a cli.Exit is wrong usage.
func Check(ctx context.Context, settings Settings, words []string) error {
	s, err := newSession(settings, words[0])
	if err != nil {
		return err
	}
	var record *job.Record
	proposal, err := cli.ReadProgram(words)
	if err == nil {
		record, err = s.check(ctx, proposal)
	} else if _, declined := errors.AsType[*job.Decline](err); !declined {
		return err
	}
	var v verdict
	if err != nil {
		v.Report = cli.DeclinedReport(job.StageChecker, err)
	} else {
		v.Report = job.NewReport(job.Accepted, job.StageChecker, record, nil)
		v.Plan = &plan{record.IR.Inputs, record.IR.Outputs, record.IR.Scans, record.IR.Config, s.Cap}
	}
	s.delivery.Explain(v.Report)
	if s.JSON {
		_, _ = s.Stdout.Write(cli.JSON(v))
	} else {
		v.describe(s.Stdout)
	}
	return cli.ExitOf(v.Outcome)
}

func (v verdict) describe(out io.Writer) {
	if v.Plan == nil {
		fmt.Fprintln(out, v.Outcome)
		return
	}
	fmt.Fprintf(out, "%s: bound %v, cap %v\n", v.Outcome, v.Bound, v.Plan.Cap)
	for _, scan := range v.Plan.Scans {
		size := "missing"
		if input, _ := ir.Tree(v.Plan.Inputs).Lookup(scan.Path); input.Kind == ir.File {
			size = mem.Bytes(input.Size).String()
		}
		fmt.Fprintf(out, "  reads   %s (%s) as %s, by %s\n", scan.Path, size, scan.Relation, scan.Call)
	}
	for _, path := range v.Plan.Outputs {
		fmt.Fprintf(out, "  writes  %s\n", path)
	}
	config := v.Plan.Config
	fmt.Fprintf(out, "  memory  heap %v, state %v, window %v, threads %d\n", config.Heap, config.State, config.Window, config.Threads)
}
