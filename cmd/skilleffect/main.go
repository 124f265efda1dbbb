// Skilleffect runs Python data programs in bounded memory, or says why it cannot.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/skilleffect/skilleffect/internal/cli"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/sandbox/ahead"
)

func main() { os.Exit(execute()) }

// subcommands is added to by the file of each command.
var subcommands []func() *cobra.Command

// execute returns the exit status. An error that is not a cli.Exit is wrong usage.
func execute() int {
	defer ahead.Discard()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	root := &cobra.Command{
		Use:           "skilleffect",
		Short:         "Run Python data programs in bounded memory, or say why not",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("name a command, as in 'skilleffect run PROGRAM.py'")
		},
	}
	for _, subcommand := range subcommands {
		root.AddCommand(subcommand())
	}
	command, err := root.ExecuteContextC(ctx)
	if exit, ok := errors.AsType[cli.Exit](err); ok || err == nil {
		return int(exit)
	}
	fmt.Fprintf(os.Stderr, "skilleffect: %v\nSee '%s --help'.\n", err, command.CommandPath())
	return job.ExitUsage
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// takesProgram makes every word after PROGRAM.py the program's own.
func takesProgram(command *cobra.Command) *cobra.Command {
	command.Flags().SetInterspersed(false)
	command.DisableFlagsInUseLine = true
	command.Args = func(_ *cobra.Command, words []string) error {
		if len(words) == 0 {
			return errors.New("name the program, as in PROGRAM.py")
		}
		return nil
	}
	return command
}
