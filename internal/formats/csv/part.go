package csv

import (
	"math"

	"github.com/skilleffect/skilleffect/internal/arena"
)

// Part returns a table, without a schema, of up to so many rows from a place on. It numbers them from 0.
func (t *Table) Part(from Place, rows int64) *Table {
	part := &Table{
		Input: t.Input, Dialect: t.Dialect, Layout: t.Layout, Numbers: t.Numbers,
		Columns: t.Columns, Window: t.Window, AppendMixed: t.AppendMixed,
	}
	layout := &part.Layout
	layout.Start, layout.Limit, layout.Continues = from, rows, from.Rows > 0
	layout.Start.Rows = 0
	return part
}

// Guess returns the kinds that the first rows suggest for any part, or nil.
func (t *Table) Guess(a *arena.Arena, interrupted func() error) *Schema {
	schema, err := t.survey(a, 1, sampleSize, interrupted)
	if err != nil || schema.Exact || !schema.guessable() {
		return nil
	}
	return schema
}

// SurveyPart is Survey for a caller that goes on to read what follows, so it does not look past the rows.
func (t *Table) SurveyPart(a *arena.Arena, threads int, interrupted func() error) (*Schema, error) {
	return t.survey(a, threads, math.MaxInt, interrupted)
}
