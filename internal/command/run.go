package command

import (
	"github.com/spf13/cobra"

	"github.com/skilleffect/skilleffect/internal/local"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/worker"
)

func runCommand() *cobra.Command {
	var settings local.Settings
	command := TakesProgram(&cobra.Command{
		Use:   "run [flags] PROGRAM.py [ARG...]",
		Short: "Run a program in bounded memory, in place of `python PROGRAM.py`",
		Long: `Run checks a program, runs it under its memory bound and prints what Python would.

Exit status: 0 published, 1 the program raised, 2 wrong usage, 3 abstained,
4 rejected, 5 failed or cancelled.`,
		RunE: func(command *cobra.Command, words []string) error {
			return local.Run(command.Context(), settings, words)
		},
	})
	localFlags(command, &settings)
	command.Flags().StringVar(&settings.ReportPath, "report", "", "write the report to `FILE` as JSON")
	command.Flags().DurationVar(&settings.Timeout, "timeout", worker.DefaultTimeout, "stop the program after `DURATION`")
	return command
}

func checkCommand() *cobra.Command {
	var settings local.Settings
	command := TakesProgram(&cobra.Command{
		Use:   "check [flags] PROGRAM.py [ARG...]",
		Short: "Give a program's verdict, plan and memory bound without running it",
		RunE: func(command *cobra.Command, words []string) error {
			return local.Check(command.Context(), settings, words)
		},
	})
	localFlags(command, &settings)
	command.Flags().BoolVar(&settings.JSON, "json", false, "print the report and the plan as JSON")
	return command
}

func localFlags(command *cobra.Command, settings *local.Settings) {
	settings.Stdout, settings.Stderr = command.OutOrStdout(), command.ErrOrStderr()
	command.Flags().Var(mem.Flag{Bytes: &settings.Cap}, "cap", "the most memory the job may have (default 128MiB, or what an enclosing cgroup leaves)")
	command.Flags().StringArrayVar(&settings.Inputs, "inputs", nil, "also let the program read below `DIR`; may be repeated")
}
