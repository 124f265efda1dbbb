// Package report writes what an experiment measured as JSON, a table and a
// plot, each with the paper's figure beside ours.
package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Version is the format of a report's JSON.
const Version = 1

// Report is the result of one experiment.
type Report struct {
	Experiment string `json:"experiment"`
	// Method says what ran, in enough detail to read the figures.
	Method   string    `json:"method"`
	Findings []Finding `json:"findings"`
	// Table is every measurement, rounded, under a row of headings.
	Table [][]string `json:"-"`
	// Measurements are the same in full.
	Measurements any   `json:"measurements"`
	Chart        Chart `json:"-"`
}

// Finding sets one of our figures beside the paper's and our target.
type Finding struct {
	Name   string `json:"name"`
	Ours   string `json:"ours"`
	Paper  string `json:"paper,omitempty"`
	Target string `json:"target,omitempty"`
	Missed bool   `json:"missed,omitempty"`
}

// Row adds a row to the table. Floats keep three digits.
func (r *Report) Row(cells ...any) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		if number, ok := cell.(float64); ok {
			cell = Number(number)
		}
		row[i] = fmt.Sprint(cell)
	}
	r.Table = append(r.Table, row)
}

// Number rounds x to three significant digits, or to a whole number. NaN stands for what was not measured.
func Number(x float64) string {
	switch {
	case math.IsNaN(x):
		return "-"
	case math.Abs(x) >= 100:
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%.3g", x)
}

// Median is NaN if there are no values.
func Median(values []float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// Save writes EXPERIMENT.json, .md and .svg in dir, and prints the tables to w.
func (r *Report) Save(dir string, w io.Writer) error {
	machine := fmt.Sprintf("%s/%s, %d cores, %s", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	findings := [][]string{{"", "Ours", "Paper", "Target"}}
	for _, f := range r.Findings {
		if f.Missed {
			f.Target += ": **missed**"
		}
		findings = append(findings, []string{f.Name, f.Ours, f.Paper, f.Target})
	}
	page := fmt.Sprintf("# %s\n\n%s\nMeasured on %s.\n\n%s\n%s", r.Experiment, r.Method, machine, markdown(findings), markdown(r.Table))
	fmt.Fprint(w, page)
	encoded, err := json.MarshalIndent(struct {
		Version int    `json:"version"`
		Machine string `json:"machine"`
		*Report
	}{Version, machine, r}, "", " ")
	stem := filepath.Join(dir, r.Experiment)
	return errors.Join(err, os.MkdirAll(dir, 0o755),
		os.WriteFile(stem+".json", encoded, 0o644), os.WriteFile(stem+".md", []byte(page), 0o644), r.Chart.save(stem+".svg"))
}

func markdown(rows [][]string) string {
	var text strings.Builder
	for i, row := range rows {
		fmt.Fprintf(&text, "| %s |\n", strings.Join(row, " | "))
		if i == 0 {
			fmt.Fprintf(&text, "|%s\n", strings.Repeat("---|", len(row)))
		}
	}
	return text.String()
}
