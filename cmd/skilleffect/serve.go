package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/skilleffect/skilleffect/internal/cli"
	"github.com/skilleffect/skilleffect/internal/command"
	"github.com/skilleffect/skilleffect/internal/fleet"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/submit"
)

func serveCommand() *cobra.Command {
	settings := fleet.Defaults()
	var gatewayOnly bool
	cmd := &cobra.Command{
		Use:   "serve [flags]",
		Short: "Run programs for others, within one memory budget",
		Long: `Serve runs the admitter, a worker and the publisher behind an HTTP API. It embeds
the queue, the ledger and the store unless it is given their addresses.

Requests need the token in SKILLEFFECT_TOKEN. Without one, serve makes a token
that your own 'skilleffect submit' finds by itself.`,
		Args: func(cmd *cobra.Command, args []string) error { return fleet.HidePasswords(cobra.NoArgs(cmd, args)) },
		RunE: func(cmd *cobra.Command, _ []string) error {
			roles := fleet.All
			if gatewayOnly {
				roles = fleet.Gateway
			}
			if err := settings.Complete(roles); err != nil {
				return err
			}
			if err := fleet.Serve(cmd.Context(), "skilleffect", settings, roles); err != nil {
				fmt.Fprintf(cmd.ErrOrStderr(), "skilleffect: %v\n", err)
				return cli.ExitOf(job.Failed)
			}
			return nil
		},
	}
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return fleet.HidePasswords(err) })
	settings.AddFlags(cmd.Flags(), fleet.All)
	cmd.Flags().BoolVar(&gatewayOnly, "gateway-only", false, "run only the HTTP API, in front of separate stages")
	return cmd
}

func submitCommand() *cobra.Command {
	var settings submit.Settings
	cmd := command.TakesProgram(&cobra.Command{
		Use:   "submit [flags] PROGRAM.py [ARG...]",
		Short: "Run a program on a server, as `run` does here",
		Long: `Submit uploads the inputs that the server lacks, waits for the verdict and delivers
it as run does, with the same exit statuses.

It uses the server in SKILLEFFECT_SERVER with the token in SKILLEFFECT_TOKEN, or
else the one that you last started here with 'skilleffect serve'.`,
		RunE: func(cmd *cobra.Command, words []string) error {
			return submit.Run(cmd.Context(), settings, words)
		},
	})
	settings.Stdout, settings.Stderr = cmd.OutOrStdout(), cmd.ErrOrStderr()
	cmd.Flags().Var(mem.Flag{Bytes: &settings.Cap}, "cap", "the most memory the job may have (default 128MiB)")
	cmd.Flags().DurationVar(&settings.Timeout, "timeout", 0, "stop the program after `DURATION`, if that is sooner than the server would")
	cmd.Flags().DurationVar(&settings.QueueTimeout, "queue-timeout", 0, "give up if the job has not started after `DURATION`, if that is sooner than the server would")
	cmd.Flags().StringArrayVar(&settings.Inputs, "inputs", nil, "also let the program read below `DIR`; may be repeated")
	cmd.Flags().StringVar(&settings.ReportPath, "report", "", "write the report to `FILE` as JSON")
	return cmd
}
