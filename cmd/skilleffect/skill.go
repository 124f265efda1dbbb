package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/skilleffect/skilleffect/internal/cli"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/relations/registry"
	"github.com/skilleffect/skilleffect/internal/skill"
)

func skillCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "skill [flags] SKILL.md",
		Short: "Report what an Agent Skill calls for, and which of its examples are accepted",
		Long: `Skill reads a SKILL.md, or the one in a directory. It reports the relations and
access modes that the skill calls for, with its lines as evidence, and checks each
Python example. It runs nothing, and changes nothing about what is accepted.

Exit status: 0 the skill calls for a relation, 2 wrong usage, 3 it is unrelated,
4 it is not text or is past a limit.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, words []string) error {
			path, raw, err := readSkill(words[0])
			if err != nil {
				return fmt.Errorf("cannot read the skill: %w", err)
			}
			contract, err := skill.Read(cmd.Context(), raw, registry.Relations(), registry.Library())
			if err != nil {
				decline := job.AsDecline(err)
				contract.Outcome, contract.Diagnostics = decline.Outcome, decline.Diagnostics
			}
			if asJSON {
				_, _ = cmd.OutOrStdout().Write(cli.JSON(contract))
			} else {
				contract.Describe(cmd.OutOrStdout(), path)
			}
			for _, d := range contract.Diagnostics {
				fmt.Fprintln(cmd.ErrOrStderr(), d.Format(path))
			}
			return cli.ExitOf(contract.Outcome)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the contract as JSON, with all its evidence")
	return cmd
}

// readSkill reads no more than it takes to see that a file is past the limit.
func readSkill(path string) (string, []byte, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, "SKILL.md")
	}
	file, err := os.Open(path)
	if err != nil {
		return path, nil, err
	}
	defer file.Close()
	raw, err := io.ReadAll(io.LimitReader(file, int64(skill.MaxBytes)+1))
	return path, raw, err
}
