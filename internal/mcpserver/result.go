package mcpserver

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// What a result shows. The rest is behind a link.
const (
	headShown   = 12_000
	tailShown   = 4_000
	stderrShown = 4_000
	filesShown  = 100
)

// Result is the structured answer of run_python.
type Result struct {
	Outcome job.Outcome `json:"outcome" jsonschema:"published, raised, abstained, rejected, failed or cancelled"`
	Cell    int         `json:"cell,omitempty" jsonschema:"the cell's number, if it ran and so joined the session"`
	Stdout  string      `json:"stdout"`
	// Whole is also set for output that is not UTF-8, which JSON cannot carry.
	Whole       *Output          `json:"whole_stdout,omitempty" jsonschema:"where all of standard output is, if stdout is not all of it"`
	Stderr      string           `json:"stderr,omitempty"`
	Traceback   string           `json:"traceback,omitempty"`
	Diagnostics []job.Diagnostic `json:"diagnostics,omitempty"`
	Files       []Output         `json:"files,omitempty"`
	MoreFiles   int              `json:"more_files,omitempty"`
	Bound       mem.Bytes        `json:"bound_bytes,omitempty"`
	Peak        mem.Bytes        `json:"peak_bytes,omitempty"`
}

func (s *server) present(ctx context.Context, verdict *job.Verdict) (*Result, error) {
	report := &verdict.Report
	result := &Result{
		Outcome: report.Outcome, Stderr: report.Stderr, Traceback: report.Traceback, Diagnostics: report.Diagnostics,
		Bound: report.Bound, Peak: report.Peak, MoreFiles: max(len(report.Files)-filesShown, 0),
	}
	if extra := len(result.Stderr) - stderrShown; extra > 0 {
		result.Stderr = "[only the end is shown]\n" + strings.ToValidUTF8(result.Stderr[extra:], "")
	}
	for _, file := range report.Files[:len(report.Files)-result.MoreFiles] {
		result.Files = append(result.Files, outputOf(file))
	}
	if report.Stdout == nil {
		return result, nil
	}
	whole := outputOf(*report.Stdout)
	if whole.Size <= headShown+tailShown {
		if result.Stdout = strings.ToValidUTF8(string(verdict.Stdout), "\ufffd"); result.Stdout != string(verdict.Stdout) {
			result.Whole = &whole
		}
		return result, nil
	}
	head, _, err := s.stages.ReadOutput(ctx, report.Stdout.Digest, 0, headShown)
	if err != nil {
		return nil, err
	}
	tail, _, err := s.stages.ReadOutput(ctx, report.Stdout.Digest, whole.Size-tailShown, tailShown)
	result.Stdout, result.Whole = cut(string(head), string(tail), whole), &whole
	return result, err
}

// cut joins the ends of an output. A line cut short could pass for another number, so one is shown only if it is very long.
func cut(head, tail string, whole Output) string {
	if end := strings.LastIndexByte(head, '\n'); end >= len(head)/2 {
		head = head[:end+1]
	}
	if start := strings.IndexByte(tail, '\n'); start >= 0 && start < len(tail)/2 {
		tail = tail[start+1:]
	}
	head, tail = strings.ToValidUTF8(head, ""), strings.ToValidUTF8(tail, "")
	return fmt.Sprintf("%s[... %d of %d bytes left out; all are in the resource %s ...]\n%s",
		head, whole.Size-int64(len(head)+len(tail)), whole.Size, whole.URI, tail)
}

// answer is the result as text, with a link to each output.
func (r *Result) answer() *mcp.CallToolResult {
	var text strings.Builder
	add := func(lines string) {
		if text.WriteString(lines); lines != "" && !strings.HasSuffix(lines, "\n") {
			text.WriteString("\n")
		}
	}
	add(r.Stdout)
	add(r.Stderr)
	add(r.Traceback)
	for _, d := range r.Diagnostics {
		if d.Code != job.CodeRaised || d.Hint != "" {
			add(d.Format("<cell>"))
		}
	}
	for _, file := range r.Files {
		add(fmt.Sprintf("[wrote %s, %v]", file.Path, mem.Bytes(file.Size)))
	}
	if r.MoreFiles > 0 {
		add(fmt.Sprintf("[and %d more files]", r.MoreFiles))
	}
	if r.Cell == 0 {
		add(fmt.Sprintf("[%s: this cell had no effect, and the variables of earlier cells remain]", r.Outcome))
	} else if text.Len() == 0 {
		add("[no output]")
	}
	answer := textResult(text.String(), r.Outcome != job.Published)
	link := func(name string, output Output) {
		answer.Content = append(answer.Content, &mcp.ResourceLink{Name: name, URI: output.URI, Size: &output.Size})
	}
	if r.Whole != nil {
		link("stdout", *r.Whole)
	}
	for _, file := range r.Files {
		link(path.Base(file.Path), file)
	}
	return answer
}

// Checked is the structured answer of check_python.
type Checked struct {
	Outcome     job.Outcome      `json:"outcome" jsonschema:"accepted, abstained, rejected or failed"`
	Diagnostics []job.Diagnostic `json:"diagnostics,omitempty"`
	Bound       mem.Bytes        `json:"bound_bytes,omitempty"`
	Reads       []string         `json:"reads,omitempty" jsonschema:"files that this cell or an earlier one may read"`
	Writes      []string         `json:"writes,omitempty"`
}

func checkedOf(verdict *job.Checked) *Checked {
	checked := &Checked{Outcome: verdict.Outcome, Diagnostics: verdict.Diagnostics, Bound: verdict.Bound}
	if verdict.Plan != nil {
		var reads []string
		for _, scan := range verdict.Plan.Scans {
			reads = append(reads, scan.Path)
		}
		checked.Reads, checked.Writes = fewOf(reads), fewOf(verdict.Plan.Outputs)
	}
	return checked
}

func fewOf(paths []string) []string {
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	if len(paths) > filesShown {
		return append(paths[:filesShown], fmt.Sprintf("[and %d more]", len(paths)-filesShown))
	}
	return paths
}

func (c *Checked) String() string {
	lines := []string{string(c.Outcome)}
	if c.Outcome == job.Accepted {
		lines[0] += fmt.Sprintf(": bound %v", c.Bound)
	}
	for _, d := range c.Diagnostics {
		lines = append(lines, d.Format("<cell>"))
	}
	for _, name := range c.Reads {
		lines = append(lines, "reads "+name)
	}
	for _, name := range c.Writes {
		lines = append(lines, "writes "+name)
	}
	return strings.Join(lines, "\n") + "\n"
}
