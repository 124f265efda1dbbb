package main

import (
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/skilleffect/skilleffect/loadtest/paper"
)

func init() {
	var settings paper.Settings
	add := func(name, summary string, chosen ...paper.Experiment) {
		command := &cobra.Command{
			Use: name, Short: summary, Args: cobra.NoArgs,
			RunE: func(cmd *cobra.Command, _ []string) error {
				return paper.Run(cmd.Context(), settings, cmd.OutOrStdout(), cmd.ErrOrStderr(), chosen...)
			},
		}
		flags := command.Flags()
		settings.Rig.AddFlags(flags)
		flags.StringVar(&settings.Python, "python", os.Getenv("SKILLEFFECT_PYTHON"), "the reference `PYTHON` for the direct arm; without one only ours runs")
		flags.StringVar(&settings.Out, "out", "results", "`DIR` for the JSON, the table and the plot")
		flags.Uint64Var(&settings.Seed, "seed", 1, "chooses the inputs")
		flags.Float64Var(&settings.Scale, "scale", 1, "multiplies the size of the inputs")
		if name == "soak" || name == "all" {
			flags.DurationVar(&settings.Soak, "duration", 10*time.Minute, "how long the soak lasts")
		}
		experiments = append(experiments, command)
	}
	for _, experiment := range paper.Experiments {
		add(experiment.Name, experiment.Summary, experiment)
	}
	add("all", "Run each of the paper's experiments, and the soak", paper.Experiments...)
}
