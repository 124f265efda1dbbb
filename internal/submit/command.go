package submit

import (
	"github.com/spf13/cobra"

	"github.com/skilleffect/skilleffect/internal/command"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/startup"
)

func init() {
	if startup.IsSubmit {
		command.TakeOver(Command())
	}
}

// Command is `skilleffect submit`.
func Command() *cobra.Command {
	var settings Settings
	cmd := command.TakesProgram(&cobra.Command{
		Use:   "submit [flags] PROGRAM.py [ARG...]",
		Short: "Run a program on a server, as `run` does here",
		Long: `Submit uploads the inputs that the server lacks, waits for the verdict and delivers
it as run does, with the same exit statuses.

It uses the server in SKILLEFFECT_SERVER with the token in SKILLEFFECT_TOKEN, or
else the one that you last started here with 'skilleffect serve'.`,
		RunE: func(cmd *cobra.Command, words []string) error {
			return Run(cmd.Context(), settings, words)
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
