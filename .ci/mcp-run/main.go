// Mcp-run acts as "skilleffect run" does, but through the MCP server on stdio, so that
// whatever scores the one can score the other.
//
//	mcp-run PATH/TO/skilleffect PROGRAM.py
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/syntax"
)

// result is what a client needs of the answer of run_python.
type result struct {
	Outcome                   job.Outcome
	Stdout, Stderr, Traceback string
	Diagnostics               []job.Diagnostic
	Whole                     *struct {
		URI   string
		Parts int
	} `json:"whole_stdout"`
}

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: mcp-run PATH/TO/skilleffect PROGRAM.py")
		os.Exit(job.ExitUsage)
	}
	outcome, err := run(context.Background(), os.Args[1], os.Args[2])
	if err != nil {
		fmt.Fprintln(os.Stderr, "mcp-run:", err)
	}
	os.Exit(outcome.ExitCode())
}

func run(ctx context.Context, executable, program string) (job.Outcome, error) {
	raw, err := os.ReadFile(program)
	if err != nil {
		return job.Failed, err
	}
	source, err := syntax.Decode(raw)
	if err != nil {
		return job.Rejected, err
	}
	transport := &mcp.CommandTransport{Command: exec.CommandContext(ctx, executable, "mcp", "--inputs", ".")}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "mcp-run"}, nil).Connect(ctx, transport, nil)
	if err != nil {
		return job.Failed, err
	}
	defer session.Close()
	// A script does not show its last expression.
	answer, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "run_python", Arguments: map[string]any{"code": source + "\npass\n"}})
	if err != nil {
		return job.Failed, err
	}
	var r result
	structured, err := json.Marshal(answer.StructuredContent)
	if err = errors.Join(err, json.Unmarshal(structured, &r)); err == nil {
		err = printStdout(ctx, session, &r)
	}
	if err != nil {
		return job.Failed, err
	}
	fmt.Fprint(os.Stderr, r.Stderr)
	for _, d := range r.Diagnostics {
		fmt.Fprintln(os.Stderr, d.Format(program))
	}
	fmt.Fprint(os.Stderr, r.Traceback)
	return r.Outcome, nil
}

func printStdout(ctx context.Context, session *mcp.ClientSession, r *result) error {
	if r.Whole == nil {
		fmt.Print(r.Stdout)
		return nil
	}
	for part := range r.Whole.Parts {
		read, err := session.ReadResource(ctx, &mcp.ReadResourceParams{URI: fmt.Sprintf("%s?part=%d", r.Whole.URI, part+1)})
		if err != nil {
			return err
		}
		fmt.Print(read.Contents[0].Text, string(read.Contents[0].Blob))
	}
	return nil
}
