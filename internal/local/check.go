package local

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/skilleffect/skilleffect/internal/cli"
	"github.com/skilleffect/skilleffect/internal/job"
)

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
	var v job.Checked
	if err != nil {
		v.Report = cli.DeclinedReport(job.StageChecker, err)
	} else {
		v = record.Accept(s.Cap)
	}
	s.delivery.Explain(v.Report)
	if s.JSON {
		_, _ = s.Stdout.Write(cli.JSON(v))
	} else {
		describe(s.Stdout, v)
	}
	return cli.ExitOf(v.Outcome)
}

func describe(out io.Writer, v job.Checked) {
	if v.Plan == nil {
		fmt.Fprintln(out, v.Outcome)
		return
	}
	fmt.Fprintf(out, "%s: bound %v, cap %v\n", v.Outcome, v.Bound, v.Plan.Cap)
	for _, line := range v.Plan.Describe() {
		fmt.Fprintln(out, " ", line)
	}
}
