package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/skilleffect/skilleffect/internal/cli"
	"github.com/skilleffect/skilleffect/internal/fleet"
	"github.com/skilleffect/skilleffect/internal/job"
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
