package fleet

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/redis/go-redis/v9"
	"github.com/spf13/pflag"

	"github.com/skilleffect/skilleffect/internal/discovery"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/sandbox"
	"github.com/skilleffect/skilleffect/internal/telemetry"
)

// Serve is Run for a whole process: it sets up logs, traces and metrics, drains on
// SIGTERM or an interrupt, and dies at once on a second one.
func Serve(ctx context.Context, name string, settings Settings, roles Roles) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	keepDescriptorsFromChildren()
	redis.SetLogger(redisLog{})
	flush, err := telemetry.Setup(ctx, name, os.Stderr)
	if err != nil {
		return err
	}
	defer flush()
	defer context.AfterFunc(ctx, func() {
		stop()
		slog.Info("finishing the jobs in hand; signal again to stop at once")
	})()
	return Run(ctx, settings, roles, func(endpoint discovery.Endpoint) {
		if endpoint.Server == "" {
			slog.Info("ready")
		} else {
			slog.Info("ready", "server", endpoint.Server)
		}
	})
}

// Main is the whole of a command that runs one stage. It does not return.
func Main(name, summary string, role Roles) {
	settings := Defaults()
	settings.Sandbox = sandbox.Require
	flags := pflag.NewFlagSet(name, pflag.ContinueOnError)
	settings.AddFlags(flags, role)
	version := flags.Bool("version", false, "print the version")
	flags.Usage = func() { fmt.Printf("%s\n\nUsage: %s [flags]\n%s", summary, name, flags.FlagUsages()) }
	err := flags.Parse(os.Args[1:])
	switch {
	case errors.Is(err, pflag.ErrHelp):
		os.Exit(0)
	case err == nil && *version:
		fmt.Println(name, "version", job.Build())
		os.Exit(0)
	case err == nil && flags.NArg() > 0:
		err = fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case err == nil:
		err = settings.Complete(role)
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\nSee %s --help.\n", name, HidePasswords(err), name)
		os.Exit(job.ExitUsage)
	}
	if err := Serve(context.Background(), "skilleffect-"+name, settings, role); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", name, err)
		os.Exit(job.Failed.ExitCode())
	}
	os.Exit(0)
}
