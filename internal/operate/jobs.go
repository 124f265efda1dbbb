// Package operate is the commands that look at a server's jobs and state. What
// submitters wrote is printed with its control characters escaped, so it cannot drive a terminal.
package operate

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/skilleffect/skilleffect/client"
	"github.com/skilleffect/skilleffect/internal/cli"
	"github.com/skilleffect/skilleffect/internal/history"
)

// cancelWait is long enough for a verdict from any publisher that is alive.
const cancelWait = 10 * time.Second

// Commands print to Out what Client tells them, as text or as the API's JSON.
type Commands struct {
	Client *client.Client
	Out    io.Writer
	JSON   bool
}

func (c Commands) print(value any, text func(io.Writer)) error {
	if !c.JSON {
		text(c.Out)
		return nil
	}
	_, err := c.Out.Write(cli.JSON(value))
	return err
}

// List prints up to query.Limit jobs, through as many pages as that takes.
func (c Commands) List(ctx context.Context, query client.Query) error {
	all := client.Page{Jobs: []client.Summary{}}
	for wanted := query.Limit; len(all.Jobs) < wanted; {
		query.Limit = min(wanted-len(all.Jobs), history.MaxScan)
		page, err := c.Client.List(ctx, query)
		if err != nil {
			return err
		}
		all.Jobs, all.Next, query.Before = append(all.Jobs, page.Jobs...), page.Next, page.Next
		if page.Next == "" {
			break
		}
	}
	return c.print(all, func(out io.Writer) {
		rows := make([][]any, len(all.Jobs))
		for i, s := range all.Jobs {
			about := cmp.Or(s.Name, s.Excerpt)
			if s.Diagnostic != nil {
				about = s.Diagnostic.Format(cmp.Or(s.Name, "program"))
			}
			rows[i] = []any{s.ID, state(s), moment(s.SubmittedAt), took(s), size(s.Peak), size(s.Bound), fmt.Sprintf("%.70s", about)}
		}
		table(out, "ID STATE SUBMITTED TOOK PEAK BOUND PROGRAM", rows)
		if all.Next != "" {
			fmt.Fprintf(out, "There are older jobs: add --before %s\n", all.Next)
		}
	})
}

// Cancel cancels a job that the server knows. It is an error if the job has ended otherwise.
func (c Commands) Cancel(ctx context.Context, id string) error {
	if _, err := c.Client.Show(ctx, id); err != nil { // the API would spend a mistyped id
		return err
	}
	verdict, err := c.Client.Cancel(ctx, id, cancelWait)
	switch {
	case err != nil:
		return err
	case verdict == nil:
		return fmt.Errorf("the cancellation of %s is queued, and no publisher has taken it yet", id)
	case verdict.Report.Outcome != client.Cancelled:
		return fmt.Errorf("the job %s had already ended: %s", id, verdict.Report.Outcome)
	}
	return c.print(verdict, func(out io.Writer) { fmt.Fprintln(out, id, client.Cancelled) })
}

// Resubmit submits a job's proposal again and prints the new job's id.
func (c Commands) Resubmit(ctx context.Context, earlier string) error {
	id := client.NewID()
	if _, err := c.Client.Resubmit(ctx, earlier, id, 0); err != nil {
		return err
	}
	return c.print(map[string]string{"id": id}, func(out io.Writer) { fmt.Fprintln(out, id) })
}

func state(s client.Summary) string { return cmp.Or(string(s.Outcome), string(s.State)) }

func took(s client.Summary) string {
	if s.DecidedAt.IsZero() || s.SubmittedAt.IsZero() {
		return none
	}
	return elapsed(s.SubmittedAt, s.DecidedAt)
}
