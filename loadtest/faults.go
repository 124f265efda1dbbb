package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/skilleffect/skilleffect/loadtest/faults"
	"github.com/skilleffect/skilleffect/loadtest/rig"
)

func init() {
	experiments = append(experiments, faultsCommand(), takeoverCommand(), crashCommand(), floodCommand())
}

func faultsCommand() *cobra.Command {
	var settings faults.Settings
	command := &cobra.Command{
		Use:   "faults",
		Short: "Break a fleet under load, and check its guarantees",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return faults.Run(cmd.Context(), settings, cmd.OutOrStdout())
		},
	}
	flags := command.Flags()
	settings.Rig.AddFlags(flags)
	flags.Uint64Var(&settings.Seed, "seed", 1, "chooses the jobs, and the order, targets and lengths of the faults")
	flags.IntVar(&settings.Jobs, "jobs", 2000, "how many jobs to submit")
	flags.IntVar(&settings.Rounds, "rounds", 3, "how often each kind of fault strikes")
	flags.DurationVar(&settings.Gap, "gap", 4*time.Second, "the time from one fault to the next; a fault lasts up to twice that")
	flags.StringVar(&settings.Only, "only", "", "strike only with the faults whose name contains `TEXT`")
	flags.StringVar(&settings.Without, "without", "", "build the product without one `GUARD`, budget or create-only, to see the run fail")
	return command
}

func takeoverCommand() *cobra.Command {
	var options rig.Options
	command := &cobra.Command{Use: "takeover", Short: "Time the verdict of a job whose worker is killed", Args: cobra.NoArgs}
	options.AddFlags(command.Flags())
	rounds := command.Flags().Uint16("rounds", 5, "how many workers to kill")
	command.RunE = func(cmd *cobra.Command, _ []string) error {
		return faults.Takeover(cmd.Context(), options, int(*rounds), cmd.OutOrStdout())
	}
	return command
}

func crashCommand() *cobra.Command {
	var options rig.Options
	command := &cobra.Command{Use: "crash", Short: "Kill serve under load, and check that it loses no job", Args: cobra.NoArgs}
	options.AddFlags(command.Flags())
	seed := command.Flags().Uint64("seed", 1, "chooses the jobs and the moments")
	jobs := command.Flags().Uint16("jobs", 500, "how many jobs to submit")
	kills := command.Flags().Uint16("kills", 10, "how often to kill the server")
	command.RunE = func(cmd *cobra.Command, _ []string) error {
		return faults.Crash(cmd.Context(), options, *seed, int(*jobs), int(*kills), cmd.OutOrStdout())
	}
	return command
}

func floodCommand() *cobra.Command {
	var options rig.Options
	command := &cobra.Command{Use: "flood", Short: "Measure one tenant's wait behind another's backlog", Args: cobra.NoArgs}
	options.AddFlags(command.Flags())
	jobs := command.Flags().Uint16("jobs", 1000, "the size of the flood")
	command.RunE = func(cmd *cobra.Command, _ []string) error {
		return faults.Flood(cmd.Context(), options, int(*jobs), cmd.OutOrStdout())
	}
	return command
}
