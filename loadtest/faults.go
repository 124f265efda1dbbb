package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/skilleffect/skilleffect/loadtest/faults"
)

func init() {
	var settings faults.Settings
	command := &cobra.Command{
		Use:   "faults",
		Short: "Break a fleet under load, and check its guarantees",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return faults.Run(cmd.Context(), settings, cmd.OutOrStdout()) },
	}
	flags := command.Flags()
	settings.Rig.AddFlags(flags)
	flags.Uint64Var(&settings.Seed, "seed", 1, "chooses the jobs, and the order, targets and lengths of the faults")
	flags.IntVar(&settings.Jobs, "jobs", 2000, "how many jobs to submit")
	flags.IntVar(&settings.Rounds, "rounds", 3, "how often each kind of fault strikes")
	flags.DurationVar(&settings.Gap, "gap", 4*time.Second, "the time from one fault to the next; a fault lasts up to twice that")
	flags.StringVar(&settings.Only, "only", "", "strike only with the faults whose name contains `TEXT`")
	flags.StringVar(&settings.Without, "without", "", "build the product without one `GUARD`, budget or create-only, to see the run fail")
	experiments = append(experiments, command)
}
