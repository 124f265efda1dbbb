package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skilleffect/skilleffect/internal/cli"
	"github.com/skilleffect/skilleffect/internal/inspect"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/local"
	"github.com/skilleffect/skilleffect/internal/mcpserver"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/relations/registry"
	"github.com/skilleffect/skilleffect/internal/worker"
)

func mcpCommand() *cobra.Command {
	var settings local.Settings
	var dirs []string
	cmd := &cobra.Command{
		Use:   "mcp --inputs DIR [flags]",
		Short: "Offer run_python, check_python and inspect_file to an agent, over MCP on stdio",
		Long: `Mcp serves one agent host on standard input and output, with nothing else running.
Programs start in the first --inputs directory, and the files they write appear there.`,
		RunE: func(cmd *cobra.Command, words []string) error {
			if len(dirs) == 0 || len(words) > 0 { // a host starts its servers in any directory, often the user's home
				return errors.New("name the directory of the data, as in --inputs DIR")
			}
			settings.Inputs = dirs[1:]
			service, err := local.Open(dirs[0], settings)
			if err != nil {
				return err
			}
			if err := errors.Join(mcpserver.Serve(cmd.Context(), service), service.Close()); err != nil {
				fmt.Fprintf(cmd.ErrOrStderr(), "skilleffect: %v\n", err)
				return cli.ExitOf(job.Failed)
			}
			return nil
		},
	}
	cmd.Flags().StringArrayVar(&dirs, "inputs", nil, "the working `DIR` of programs; repeat it to let them read below others too")
	cmd.Flags().Var(mem.Flag{Bytes: &settings.Cap}, "cap", "the most memory that all running calls may have together (default 128MiB)")
	cmd.Flags().DurationVar(&settings.Timeout, "timeout", worker.DefaultTimeout, "stop a cell after `DURATION`")
	return cmd
}

func inspectCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "inspect [flags] FILE",
		Short: "Give a file's format, size, columns or layout and first rows, in bounded memory",
		RunE: func(cmd *cobra.Command, words []string) error {
			if len(words) != 1 || words[0] == "" {
				return errors.New("name one file or directory")
			}
			name := words[0]
			if resolved, err := filepath.EvalSymlinks(name); err == nil && strings.Contains(name, "/..") { // no program may step back
				name = resolved
			}
			// The user has named the file, so it may be anywhere.
			service, err := local.Open(".", local.Settings{Inputs: []string{"/"}, Timeout: worker.DefaultTimeout})
			if err != nil {
				return err
			}
			report, err := inspect.File(cmd.Context(), service.Run, registry.Relations(), name)
			if err = errors.Join(err, service.Close()); err != nil {
				decline := job.AsDecline(err)
				fmt.Fprintln(cmd.ErrOrStderr(), cli.Printable(decline.Diagnostics[0].Format(name)))
				return cli.ExitOf(decline.Outcome)
			}
			if asJSON {
				_, err = cmd.OutOrStdout().Write(cli.JSON(report))
			} else {
				_, err = fmt.Fprint(cmd.OutOrStdout(), report)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the description as JSON")
	return cmd
}
