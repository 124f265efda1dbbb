// Package command is the command line, with the commands that need no server.
// It imports no server or client, and runs its own commands while it is being
// initialised: see package startup.
package command

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/skilleffect/skilleffect/internal/cli"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/sandbox/ahead"
	"github.com/skilleffect/skilleffect/internal/startup"
)

func init() {
	if startup.IsCommand {
		TakeOver()
	}
}

// TakeOver is Execute for an init function. It does not return.
func TakeOver(more ...*cobra.Command) {
	// On another goroutine, because this one is bound to the main thread until initialisation ends.
	go func() { os.Exit(Execute(more...)) }()
	select {}
}

// Execute runs the command line, with some more commands, and returns the exit
// status. An error that is not a cli.Exit is wrong usage.
func Execute(more ...*cobra.Command) int {
	defer ahead.Discard()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	root := &cobra.Command{
		Use:           "skilleffect",
		Short:         "Run Python data programs in bounded memory, or say why not",
		Version:       job.Build(),
		SilenceUsage:  true,
		SilenceErrors: true,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("name a command, as in 'skilleffect run PROGRAM.py'")
		},
	}
	root.AddCommand(append(more, runCommand(), checkCommand())...)
	command, err := root.ExecuteContextC(ctx)
	if exit, ok := errors.AsType[cli.Exit](err); ok || err == nil {
		return int(exit)
	}
	fmt.Fprintf(os.Stderr, "skilleffect: %v\nSee '%s --help'.\n", err, command.CommandPath())
	return job.ExitUsage
}

// TakesProgram makes every word after PROGRAM.py the program's own.
func TakesProgram(command *cobra.Command) *cobra.Command {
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
