// Package inspect says what is in a file, knowing no format itself. One program
// samples the file, and the relations offer programs that describe it. Each is
// checked and bounded as any job is, wherever the file is.
package inspect

import (
	"bytes"
	"compress/gzip"
	"context"
	_ "embed"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/cli"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/relations"
)

// Report describes a file or a directory.
type Report struct {
	Path   string `json:"path"`
	Format string `json:"format"`
	// Size is that of a file, as it is stored.
	Size    *int64 `json:"size_bytes,omitempty"`
	Gzipped bool   `json:"gzip,omitempty"`
	Parts   []Part `json:"parts,omitempty"`
	// Notes say why a better description failed.
	Notes []string `json:"notes,omitempty"`
}

// Part is a table, a sheet, an array or a group.
type Part struct {
	Name string `json:"name,omitempty"`
	// ReadWith is a Python expression that gives the part.
	ReadWith    string   `json:"read_with,omitempty"`
	Layout      string   `json:"layout,omitempty"`
	Columns     []Column `json:"columns,omitempty"`
	MoreColumns int      `json:"more_columns,omitempty"`
	FirstRows   string   `json:"first_rows,omitempty"`
}

// Column is a column, a field or a channel.
type Column struct {
	Name string `json:"name"`
	Type string `json:"type,omitempty"`
}

// Run takes a proposal through the stages.
type Run func(ctx context.Context, proposal *job.Proposal) (*job.Verdict, error)

//go:embed prelude.py
var prelude string

// sampling prints little enough to travel inside a verdict.
const sampling = `import json, os, sys
path = sys.argv[1]
if os.path.isdir(path):
    names = sorted(os.listdir(path))
    print(json.dumps({"entries": [name[:20] for name in names[:100] + names[100:][-100:]]}))
else:
    print(json.dumps({"size": os.path.getsize(path), "head": open(path, "rb").read(24576).hex()}))
`

const listing = `import os
names = sorted(os.listdir(path))
def entry(name):
    inside = os.path.join(path, name)
    return "directory" if os.path.isdir(inside) else f"{os.path.getsize(inside)} bytes"
part(layout=f"{len(names)} entries", columns=[(name, %s) for name in names])
`

// maxInflated is how much of a gzip file's sample is looked at.
const maxInflated = 64 << 10

// File describes what is at a path. If it cannot be looked at, the error is a *job.Decline.
func File(ctx context.Context, run Run, known []relations.Relation, name string) (*Report, error) {
	if name != "" && !slices.Contains(strings.Split(name, "/"), "..") {
		name = path.Clean(name)
	}
	var sampled struct {
		Size    *int64
		Head    string
		Entries []string
	}
	stdout, err := output(ctx, run, sampling, name)
	if err == nil {
		err = json.Unmarshal(stdout, &sampled)
	}
	if err != nil {
		return nil, err
	}
	sample := sampleOf(name, sampled.Head, sampled.Size)
	sample.Entries = sampled.Entries
	report := &Report{Path: name, Format: "unknown", Size: sampled.Size, Gzipped: sample.Gzipped}
	if sampled.Size != nil && *sampled.Size == 0 {
		report.Format = "empty"
	}
	for _, description := range descriptions(known, sample, sampled.Size == nil) {
		stdout, err := output(ctx, run, prelude+description.Program, name)
		if decline := job.AsDecline(err); err != nil && decline.Diagnostics[0].Code != job.CodeInfrastructure && ctx.Err() == nil {
			report.Notes = slices.Compact(append(report.Notes, "as "+description.Format+": "+decline.Diagnostics[0].Cause))
			continue
		} else if err != nil {
			return nil, err
		}
		report.Format = description.Format
		return report, json.Unmarshal([]byte("["+strings.ReplaceAll(strings.TrimSpace(string(stdout)), "\n", ",")+"]"), &report.Parts)
	}
	if len(sample.Head) > 0 {
		report.Parts = []Part{{Layout: fmt.Sprintf("starts with %+q", sample.Head[:min(len(sample.Head), 32)])}}
	}
	return report, nil
}

func sampleOf(name, encoded string, size *int64) relations.Sample {
	head, _ := hex.DecodeString(encoded) // the sampling program wrote it
	sample := relations.Sample{Path: name, Head: head, Whole: size != nil && *size == int64(len(head))}
	if inflater, err := gzip.NewReader(bytes.NewReader(head)); err == nil {
		sample.Head, err = io.ReadAll(io.LimitReader(inflater, maxInflated))
		sample.Gzipped, sample.Whole = true, err == nil && len(sample.Head) < maxInflated
	}
	return sample
}

func descriptions(known []relations.Relation, sample relations.Sample, directory bool) (all []relations.Description) {
	for _, relation := range known {
		if describer, ok := relation.(relations.Describer); ok {
			all = append(all, describer.Describe(sample)...)
		}
	}
	if directory {
		for _, detail := range []string{"entry(name)", "''"} {
			all = append(all, relations.Description{Format: "directory", Program: fmt.Sprintf(listing, detail)})
		}
	}
	slices.SortStableFunc(all, func(a, b relations.Description) int { return int(b.Evidence - a.Evidence) })
	return all
}

// output returns what a program prints. A decline has no position, since the program is not the caller's.
func output(ctx context.Context, run Run, source, name string) ([]byte, error) {
	verdict, err := run(ctx, &job.Proposal{Version: job.Version, Name: "inspect", Source: source, Args: []string{name}})
	if err != nil {
		return nil, err
	}
	report := &verdict.Report
	if report.Outcome == job.Published {
		return verdict.Stdout, nil
	}
	decline := job.Declinef(report.Outcome, job.CodeInternal, "the job ended as %s", report.Outcome)
	for _, d := range report.Diagnostics[:min(1, len(report.Diagnostics))] {
		decline.Diagnostics[0] = job.Diagnostic{Code: d.Code, Cause: d.Cause, Hint: d.Hint}
	}
	return nil, decline
}

// String is the report for a person or a model to read. Nothing of the file can drive a terminal.
func (r *Report) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s", cli.Printable(r.Path), r.Format)
	if r.Gzipped {
		text.WriteString(", gzip")
	}
	if r.Size != nil {
		fmt.Fprintf(&text, ", %v", mem.Bytes(*r.Size))
	}
	text.WriteString("\n")
	line := func(label, value string) {
		for row := range strings.Lines(value) {
			fmt.Fprintf(&text, "%s%s\n", label, cli.Printable(strings.TrimSuffix(row, "\n")))
			label = ""
		}
	}
	for _, note := range r.Notes {
		line("could not be read ", note)
	}
	for _, part := range r.Parts {
		line("\n# ", part.Name)
		line("", part.Layout)
		line("read with: ", part.ReadWith)
		for _, column := range part.Columns {
			line("  ", strings.TrimSpace(fmt.Sprintf("%q %s", column.Name, column.Type)))
		}
		if part.MoreColumns > 0 {
			fmt.Fprintf(&text, "  and %d more\n", part.MoreColumns)
		}
		line("first rows:\n", part.FirstRows)
	}
	return text.String()
}
