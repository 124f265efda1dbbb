package operate

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/skilleffect/skilleffect/client"
	"github.com/skilleffect/skilleffect/internal/cli"
)

// Show prints a job's source, diagnostics, plan, memory, timeline and outputs.
func (c Commands) Show(ctx context.Context, id string) error {
	d, err := c.Client.Show(ctx, id)
	if err != nil {
		return err
	}
	return c.print(d, func(out io.Writer) {
		fmt.Fprintf(out, "%s: %s, submitted %s\n", d.Ref, state(d.Summary), moment(d.SubmittedAt))
		if p := d.Proposal; p != nil {
			for i, cell := range p.Cells {
				section(out, fmt.Sprint("Cell ", i+1), numbered(cell))
			}
			section(out, strings.TrimSpace("Source "+cli.Printable(d.Name)), numbered(p.Source))
		}
		if d.Plan != nil {
			section(out, "Plan", d.Plan.Describe())
		}
		var steps []string
		for _, step := range d.Timeline {
			steps = append(steps, fmt.Sprintf("%-10s  +%s", step.State, elapsed(d.Timeline[0].At, step.At)))
		}
		section(out, "Timeline", steps)
		if d.Verdict != nil {
			showVerdict(out, cmp.Or(d.Name, "program"), d.Verdict)
		}
	})
}

func showVerdict(out io.Writer, name string, verdict *client.Verdict) {
	report := verdict.Report
	var attempts, diagnostics, outputs []string
	for _, a := range report.Attempts {
		attempts = append(attempts, fmt.Sprintf("peak %v of a bound of %v, by %s", a.Peak, a.Bound, a.Enforcement))
	}
	for _, diagnostic := range report.Diagnostics {
		diagnostics = append(diagnostics, diagnostic.Format(name))
	}
	if stdout := report.Stdout; stdout != nil && stdout.Size != int64(len(verdict.Stdout)) {
		outputs = append(outputs, fmt.Sprintf("standard output (%v) %s", client.Bytes(stdout.Size), stdout.Digest))
	}
	for _, file := range report.Files {
		outputs = append(outputs, fmt.Sprintf("%s (%v) %s", file.Path, client.Bytes(file.Size), file.Digest))
	}
	section(out, "Memory", attempts)
	section(out, "Diagnostics", diagnostics)
	section(out, "Standard output", lines(string(verdict.Stdout)))
	section(out, "Standard error", lines(report.Stderr+report.Traceback))
	section(out, "Outputs", outputs)
	section(out, "Trace", lines(verdict.TraceID))
}

func numbered(source string) []string {
	all := lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(source, "\uFEFF")))
	for i, line := range all {
		all[i] = fmt.Sprintf("%3d  %s", i+1, line)
	}
	return all
}
