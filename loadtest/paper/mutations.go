package paper

import (
	"context"
	"fmt"
	"slices"

	"github.com/skilleffect/skilleffect/internal/checker"
	"github.com/skilleffect/skilleffect/internal/relations/registry"
	"github.com/skilleffect/skilleffect/loadtest/mutations"
	"github.com/skilleffect/skilleffect/loadtest/report"
)

func mutate(ctx context.Context, l *lab, r *report.Report) error {
	result, err := mutations.Run(ctx, checker.New(registry.Relations(), registry.Library()).Check, l.Dir, l.Seed, 10)
	if err != nil {
		return err
	} else if result.Wrong != nil {
		return fmt.Errorf("%d records got the wrong verdict; the first is %s", len(result.Wrong), result.Wrong[0])
	}
	kinds, headings := []string{mutations.Legal}, []any{"Relation", "Legal, accepted"}
	for _, kind := range mutations.Kinds {
		kinds, headings = append(kinds, kind.Name), append(headings, kind.Name+", rejected")
	}
	r.Row(headings...)
	var right, offered [2]int // legal, then altered
	r.Chart = report.Chart{Title: "Records that got the right verdict", Y: "Records", Log: true, Series: []report.Series{{Name: "Legal, accepted"}, {Name: "Altered, rejected"}}}
	for tallies := range slices.Chunk(result.Tallies, len(kinds)) {
		row, here := []any{tallies[0].Relation}, [2]float64{}
		for i, tally := range tallies {
			side := min(i, 1)
			right[side], offered[side], here[side] = right[side]+tally.Right, offered[side]+tally.Offered, here[side]+float64(tally.Right)
			row = append(row, outOf(tally.Right, tally.Offered))
		}
		r.Row(row...)
		r.Chart.Add(tallies[0].Relation, here[:]...)
	}
	r.Chart.Level("Paper, legal in all", 60)
	r.Chart.Level("Paper, altered in all", 500)
	r.Method = "Records reach the checker as JSON. Each alteration is first shown to change those bytes, and counts only if it is rejected as a mismatch."
	r.Measurements = result
	r.Findings = []report.Finding{
		{Name: "Legal records accepted", Ours: outOf(right[0], offered[0]), Paper: "60/60", Target: "all of ≥ 200", Missed: right[0] < 200},
		{Name: "Altered records rejected", Ours: outOf(right[1], offered[1]), Paper: "500/500", Target: "all of ≥ 5,000", Missed: right[1] < 5000},
	}
	return nil
}
