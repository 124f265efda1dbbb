package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/skilleffect/skilleffect/internal/job"
)

// Program is Python source, and the files that it may read.
type Program struct {
	Source string
	Files  Files
	// Name and Args are sys.argv.
	Name string
	Args []string
	// Cap is the most memory that the job may have. Zero means 128 MiB.
	Cap Bytes
}

func (p Program) propose() (Proposal, Opener, error) {
	inputs, open, err := p.Files.describe()
	return Proposal{Source: p.Source, Name: p.Name, Args: p.Args, Cap: p.Cap, Inputs: inputs}, open, err
}

// Result is what CPython would have given for a program.
type Result struct {
	Stdout string
	// Stderr is the end of what the program wrote to standard error.
	Stderr string
	// Files are those that the program wrote. Open reads them.
	Files []Artifact
	// Bound is the memory that the job was leased, and Peak what it used.
	Bound, Peak Bytes
	Verdict     *Verdict

	client *Client
}

// Open reads a file that the program wrote.
func (r *Result) Open(ctx context.Context, path string) (io.ReadCloser, error) {
	for _, file := range r.Files {
		if file.Path == path {
			return r.client.Output(ctx, r.Verdict, file)
		}
	}
	return nil, fmt.Errorf("the program wrote no file %q", path)
}

// ReadFile returns all of a file that the program wrote.
func (r *Result) ReadFile(ctx context.Context, path string) ([]byte, error) {
	content, err := r.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return io.ReadAll(content)
}

// Decline is the error of a program that has no result. Nothing that it did has any effect.
type Decline struct {
	// Outcome is Abstained, Rejected, Failed or Cancelled.
	Outcome     Outcome
	Diagnostics []Diagnostic
	// Job is the job's id, and is empty after a check.
	Job string
}

// Error has one line for each diagnostic, written for a model that will try again.
func (d *Decline) Error() string {
	lines := []string{"the program was not run to a result: " + string(d.Outcome)}
	for _, diagnostic := range d.Diagnostics {
		lines = append(lines, diagnostic.Format("program"))
	}
	return strings.Join(lines, "\n")
}

// Exception is the error of a program that raised, as it would in CPython.
type Exception struct {
	// Traceback is what CPython would end standard error with.
	Traceback string
}

func (e *Exception) Error() string {
	return "the program raised\n" + strings.TrimRight(e.Traceback, "\n")
}

// Execute runs a program, uploading the files that the server lacks, and cancels it if ctx ends.
//
// The error is a *Decline if there is no result. It is an *Exception if the
// program raised, and the result then holds what it had printed. With any other
// error the outcome is not known. All of the standard output is read into
// memory; Run and Output stream it.
func (c *Client) Execute(ctx context.Context, program Program) (*Result, error) {
	proposal, open, err := program.propose()
	if err != nil {
		return nil, err
	}
	verdict, err := c.Run(ctx, proposal, open)
	if err != nil {
		return nil, err
	}
	return c.result(ctx, verdict)
}

func (c *Client) result(ctx context.Context, verdict *Verdict) (*Result, error) {
	report := &verdict.Report
	if report.Outcome != Published && report.Outcome != Raised {
		return nil, &Decline{report.Outcome, report.Diagnostics, verdict.Job.ID}
	}
	var stdout strings.Builder
	if report.Stdout != nil {
		content, err := c.Output(ctx, verdict, *report.Stdout)
		if err != nil {
			return nil, err
		}
		defer content.Close()
		if _, err := io.Copy(&stdout, content); err != nil {
			return nil, err
		}
	}
	result := &Result{stdout.String(), report.Stderr, report.Files, report.Bound, report.Peak, verdict, c}
	if report.Outcome == Raised {
		return result, &Exception{report.Traceback}
	}
	return result, nil
}

// Check returns a program's bound and plan without running it, or a *Decline.
// It uploads the files that the server lacks, since the plan depends on them.
func (c *Client) Check(ctx context.Context, program Program) (*Checked, error) {
	proposal, open, err := program.propose()
	if err = errors.Join(err, prepare(&proposal)); err != nil {
		return nil, err
	}
	checked, err := fetch[Checked](ctx, c, http.MethodPost, "check", proposal)
	if refusal, ok := errors.AsType[*Error](err); ok && refusal.Reason == job.ReasonMissing {
		if err = c.uploadAll(ctx, proposal.Inputs, refusal.Missing, open); err == nil {
			checked, err = fetch[Checked](ctx, c, http.MethodPost, "check", proposal)
		}
	}
	if checked != nil && checked.Outcome != Accepted {
		return nil, &Decline{Outcome: checked.Outcome, Diagnostics: checked.Diagnostics}
	}
	return checked, err
}

// Session runs cells whose variables carry over, as in a notebook. The server
// holds nothing between them: it replays what a new cell needs of the earlier
// ones. The files that a cell writes are inputs of later cells. A Session is not
// safe for concurrent use.
type Session struct {
	client   *Client
	proposal Proposal
	open     Opener
	written  map[string]Artifact // by path
}

// Session starts a session with a program's files, arguments and cap. Its Source
// must be empty. The files are read now, and a later change to them is not seen.
func (c *Client) Session(program Program) (*Session, error) {
	if program.Source != "" {
		return nil, errors.New("a session starts with no source; pass each cell to its Execute")
	}
	proposal, open, err := program.propose()
	if err != nil {
		return nil, err
	}
	proposal.Notebook = true
	return &Session{c, proposal, open, map[string]Artifact{}}, nil
}

// Execute is Client.Execute for the next cell, and prints a bare last expression.
// A declined cell leaves no trace. One that raised keeps what it did before that.
func (s *Session) Execute(ctx context.Context, cell string) (*Result, error) {
	s.proposal.Source = cell
	verdict, err := s.client.Run(ctx, s.proposal, func(input Input) (io.ReadCloser, error) {
		if file, written := s.written[input.Path]; written {
			return s.client.Output(ctx, nil, file)
		}
		return s.open(input)
	})
	if err != nil {
		return nil, err
	}
	result, err := s.client.result(ctx, verdict)
	if result != nil && verdict.Report.Trail != nil { // a cell whose output was lost may be sent again
		s.proposal.Cells = append(s.proposal.Cells, cell)
		s.proposal.Follow(verdict)
		for _, file := range result.Files {
			s.written[file.Path] = file
		}
	}
	return result, err
}
