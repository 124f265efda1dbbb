// Loadtest runs experiments on real processes. Each is a subcommand.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

// experiments is filled by the file of each subcommand.
var experiments []*cobra.Command

func main() {
	root := &cobra.Command{
		Use:               "loadtest",
		Short:             "Run experiments on SkillEffect, from inside its checkout",
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.AddCommand(experiments...)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := root.ExecuteContext(ctx)
	stop()
	if err != nil {
		os.Exit(1)
	}
}
