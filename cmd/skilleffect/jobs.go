package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skilleffect/skilleffect/client"
	"github.com/skilleffect/skilleffect/internal/cli"
	"github.com/skilleffect/skilleffect/internal/discovery"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/operate"
)

// onServer makes cmd do something with the server that `submit` would use.
func onServer(cmd *cobra.Command, do func(context.Context, operate.Commands, []string) error) *cobra.Command {
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	tenant := cmd.Flags().String("tenant", "", "act for the tenant `NAME`, with an operator's token")
	cmd.RunE = func(cmd *cobra.Command, words []string) error {
		endpoint, err := discovery.Find()
		if err == nil {
			server := &client.Client{Server: endpoint.Server, Token: endpoint.Token, Tenant: *tenant}
			err = do(cmd.Context(), operate.Commands{Client: server, Out: cmd.OutOrStdout(), JSON: *asJSON}, words)
		}
		if refusal, ok := errors.AsType[*client.Error](err); err == nil || ok && refusal.Reason == job.ReasonInvalid {
			return err
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "skilleffect: %v\n", err)
		return cli.ExitOf(job.Failed)
	}
	return cmd
}

func jobCommand(use, short string, do func(operate.Commands, context.Context, string) error) *cobra.Command {
	oneID := func(_ *cobra.Command, words []string) error {
		if len(words) != 1 {
			return errors.New("name one job by its id")
		}
		return job.ValidateName("job id", words[0])
	}
	return onServer(&cobra.Command{Use: use, Short: short, Args: oneID}, func(ctx context.Context, c operate.Commands, words []string) error {
		return do(c, ctx, words[0])
	})
}

func listCommand(cmd *cobra.Command) *cobra.Command {
	var query client.Query
	cmd.Flags().StringVar(&query.State, "state", "", "only jobs with this outcome or state, or `unfinished` ones")
	cmd.Flags().IntVar(&query.Limit, "limit", 20, "how many jobs to list")
	cmd.Flags().StringVar(&query.Before, "before", "", "continue an earlier list from its `CURSOR`")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if query.Limit < 1 {
			return errors.New("--limit must be at least 1")
		}
		return nil
	}
	return onServer(cmd, func(ctx context.Context, c operate.Commands, words []string) error {
		query.Search = strings.Join(words, " ")
		return c.List(ctx, query)
	})
}

func jobsCommand() *cobra.Command {
	cmd := listCommand(&cobra.Command{Use: "jobs", Short: "List, show, cancel and resubmit a server's jobs", Args: cobra.NoArgs})
	cmd.AddCommand(
		listCommand(&cobra.Command{Use: "list [WORD...]", Short: "List jobs, newest first, or those that mention all the words"}),
		jobCommand("show ID", "Show a job's source, plan, timeline, memory and outputs", operate.Commands.Show),
		jobCommand("cancel ID", "Cancel a job that has not ended", operate.Commands.Cancel),
		jobCommand("resubmit ID", "Run a job's program on the same inputs again, and print the new id", operate.Commands.Resubmit),
	)
	return cmd
}

func statusCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "status", Short: "Show a server's budget, workers, queues and leases", Args: cobra.NoArgs}
	return onServer(cmd, func(ctx context.Context, c operate.Commands, _ []string) error { return c.Status(ctx) })
}
