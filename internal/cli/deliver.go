package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/skilleffect/skilleffect/internal/digest"
	"github.com/skilleffect/skilleffect/internal/job"
)

// Outputs reads the artifacts that a report names. Standard output has no path.
type Outputs interface {
	Open(job.Artifact) (io.ReadCloser, error)
}

// Delivery is where a verdict goes.
type Delivery struct {
	// Program is the name that diagnostics start with.
	Program string
	// Dir receives the program's files.
	Dir            string
	Stdout, Stderr io.Writer
	// ReportPath, if set, receives the report as JSON.
	ReportPath string
}

// Exit is the error of a command that has said all it has to, and ends with this status.
type Exit int

func (e Exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// CheckReportPath fails, before any work is done, if the report cannot be
// written or would replace the program or one of the given files of the job.
func (d Delivery) CheckReportPath(files ...string) error {
	if d.ReportPath == "" {
		return nil
	}
	target, _ := filepath.Abs(d.ReportPath)
	existing, missing := os.Stat(target)
	for _, name := range append([]string{d.Program}, files...) {
		absolute, _ := filepath.Abs(name)
		info, err := os.Stat(name)
		if absolute == target || err == nil && missing == nil && info.Mode().IsRegular() && os.SameFile(info, existing) {
			return fmt.Errorf("--report would replace %s, which the job uses", name)
		}
	}
	if missing != nil {
		target = filepath.Dir(target)
	} else if existing.IsDir() || filepath.Ext(target) == ".py" {
		return fmt.Errorf("--report takes the name of a JSON file to write, and %s is not one", d.ReportPath)
	}
	if err := unix.Access(target, unix.W_OK); err != nil {
		return fmt.Errorf("--report cannot write %s: %w", d.ReportPath, err)
	}
	return nil
}

// Decline delivers the verdict of a job that err ended before it ran.
func (d Delivery) Decline(ctx context.Context, by job.Stage, err error) error {
	return d.Deliver(ctx, DeclinedReport(by, err), nil)
}

// DeclinedReport is the report of a job that err ended before it ran.
func DeclinedReport(by job.Stage, err error) job.Report {
	decline := job.AsDecline(err)
	return job.NewReport(decline.Outcome, by, nil, decline.Diagnostics)
}

// Deliver places the files, prints the output and the diagnostics, and writes the
// report. It returns nil for success and otherwise an Exit. If a file cannot be
// placed, then none is, nothing is printed, and the job has failed.
func (d Delivery) Deliver(ctx context.Context, report job.Report, outputs Outputs) error {
	signal.Ignore(syscall.SIGPIPE) // a reader that leaves early must not cost the report
	if report = d.Place(ctx, report, outputs); report.Stdout != nil && report.Stdout.Size > 0 {
		if err := d.print(ctx, *report.Stdout, outputs); err != nil {
			report = undelivered(report, err)
		}
	}
	d.Explain(report)
	if d.ReportPath != "" {
		if err := os.WriteFile(d.ReportPath, JSON(report), 0o666); err != nil {
			fmt.Fprintf(d.Stderr, "skilleffect: cannot write the report: %v\n", err)
			return Exit(job.Failed.ExitCode())
		}
	}
	return ExitOf(report.Outcome)
}

// Place makes the report's files appear, or returns the report of a job that failed for want of that.
func (d Delivery) Place(ctx context.Context, report job.Report, outputs Outputs) job.Report {
	if err := placeFiles(ctx, d.Dir, report.Files, outputs); err != nil {
		report.Files = nil
		return undelivered(report, err)
	}
	return report
}

func undelivered(report job.Report, err error) job.Report {
	decline := job.AsDecline(err)
	report.Outcome, report.DecidedBy, report.Diagnostics = decline.Outcome, job.StagePublisher, decline.Diagnostics
	report.Stdout, report.Stderr, report.Traceback, report.Trail = nil, "", "", nil
	return report
}

// ExitOf is nil for an outcome that counts as success, and otherwise its Exit.
func ExitOf(outcome job.Outcome) error {
	if code := outcome.ExitCode(); code != 0 {
		return Exit(code)
	}
	return nil
}

// print copies standard output. A reader that has stalled cannot hold off an interrupt.
func (d Delivery) print(ctx context.Context, stdout job.Artifact, outputs Outputs) error {
	source, err := outputs.Open(stdout)
	if err != nil {
		return fmt.Errorf("fetch standard output: %w", err)
	}
	done := make(chan error, 1)
	go func() {
		defer source.Close()
		_, err := io.Copy(d.Stdout, digest.Verified(source, stdout.Digest))
		done <- err
	}()
	select {
	case err = <-done:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil && !errors.Is(err, syscall.EPIPE) {
		return fmt.Errorf("deliver standard output: %w", err)
	}
	return nil
}

// Explain writes the program's standard error and the report's diagnostics. For a
// program that raised it writes the traceback last, as Python does.
func (d Delivery) Explain(report job.Report) {
	fmt.Fprint(d.Stderr, report.Stderr)
	for _, diagnostic := range report.Diagnostics {
		if diagnostic.Code != job.CodeRaised || diagnostic.Hint != "" {
			fmt.Fprintln(d.Stderr, diagnostic.Format(d.Program))
		}
	}
	fmt.Fprint(d.Stderr, report.Traceback)
}

// JSON is a report or a plan as the commands write it.
func JSON(v any) []byte {
	encoded, _ := json.MarshalIndent(v, "", "  ") // plain data always encodes
	return append(encoded, '\n')
}
