// Package cli is what the commands that take a program share: reading it, showing
// progress, and delivering the verdict. Standard output gets the program's output
// and nothing else, and no existing file is ever given other bytes.
package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/syntax"
)

// ReadProgram makes a proposal, without inputs or a cap, from "PROGRAM.py ARG...".
// The error is a *job.Decline for a program that is too large, is not text or imports
// a file beside it, and otherwise means wrong usage.
func ReadProgram(words []string) (*job.Proposal, error) {
	raw, err := readSource(words[0])
	if err != nil {
		return nil, err
	}
	source, err := syntax.Decode(raw)
	if wrong, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, &job.Decline{Outcome: job.Rejected, Diagnostics: []job.Diagnostic{
			{Code: job.CodeSyntax, Line: int(wrong.Line), Column: int(wrong.Col), Cause: wrong.Msg},
		}}
	}
	if err == nil {
		err = refuseShadowed(words[0], source)
	}
	return &job.Proposal{Version: job.Version, Name: words[0], Source: source, Args: words[1:]}, err
}

func readSource(name string) ([]byte, error) {
	file := os.Stdin
	if name != "-" {
		var err error
		if file, err = os.Open(name); err != nil {
			return nil, fmt.Errorf("cannot read the program: %w", err)
		}
		defer file.Close()
	}
	limit := int64(syntax.DefaultLimits().SourceBytes)
	tooLarge := func(size string) error {
		return job.Declinef(job.Rejected, job.CodeLimit, "the program is %s and the limit is %v", size, mem.Bytes(limit)).
			WithHint("keep data in a file that the program reads")
	}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && info.Size() > limit {
		return nil, tooLarge(mem.Bytes(info.Size()).String())
	}
	raw, err := io.ReadAll(io.LimitReader(file, limit+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read the program: %w", err)
	}
	if int64(len(raw)) > limit {
		return nil, tooLarge("too large")
	}
	return raw, nil
}
