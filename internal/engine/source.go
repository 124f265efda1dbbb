package engine

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
)

// source tracks which columns of an input a program relies on, and decides
// which of them are worth keeping.
type source struct {
	column.Source
	columns []*Expr
	relied  []bool
	likely  []int
	// passes counts the complete scans so far.
	passes int
	// watched says that the session holds it, for Prove.
	watched bool
}

// Source returns the rows of an input and its columns. Likely lists the columns
// that the program seems to name: those are kept along with the ones in use,
// to spare it a further pass.
func (s *Session) Source(input column.Source, columns int, likely []int) (*Rows, []*Expr) {
	src := &source{Source: input, relied: make([]bool, columns), likely: likely}
	rows := s.newRows(Rows{source: src, count: unknownCount})
	if counted, ok := input.(column.Counted); ok {
		rows.count = counted.Count()
	}
	for i := range columns {
		src.columns = append(src.columns, &Expr{session: s, id: s.nextID(), kind: producedExpr, home: rows, index: i})
	}
	s.watch(rows)
	return rows, slices.Clone(src.columns)
}

// watch holds a source for Prove, and lets go of those that are settled, since a loop over chunks makes any number.
func (s *Session) watch(rows *Rows) {
	if len(s.sources) >= s.sweepSourcesAt {
		var open []*Rows
		for _, other := range s.sources {
			if other.source.watched = !other.source.settled(); other.source.watched {
				open = append(open, other)
			}
		}
		s.sources, s.sweepSourcesAt = open, 2*len(open)+16
	}
	s.sources, rows.source.watched = append(s.sources, rows), true
}

// settled reports whether nothing rests on a guess so far.
func (src *source) settled() bool { return len(src.unproven()) == 0 && src.Proven(nil) }

func (src *source) rely(index int) column.Type {
	if src.relied[index] = true; !src.watched {
		rows := src.columns[index].home
		rows.session.watch(rows)
	}
	return src.Type(index)
}

// unproven returns the columns whose types were relied on and are still guesses.
func (src *source) unproven() []int {
	var indexes []int
	for i, relied := range src.relied {
		if relied && !src.Proven([]int{i}) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// worthKeeping returns the columns to store during a complete pass. Most programs make one
// pass, so the first stores nothing, unless the program names a column that it has yet to use.
func (src *source) worthKeeping(rows *Rows) []*Expr {
	if src.passes == 0 && !slices.ContainsFunc(src.likely, func(i int) bool { return !src.relied[i] }) {
		return nil
	}
	// A loop over many columns must not read the input once for each of them.
	speculative := 0
	if src.passes >= 3 {
		speculative = 1 << min(src.passes-2, 16)
	}
	var columns []*Expr
	for i, e := range src.columns {
		switch {
		case rows.kept[e] != nil:
			continue
		case src.relied[i] || slices.Contains(src.likely, i):
		case speculative > 0:
			speculative--
		default:
			continue
		}
		if columns = append(columns, e); len(columns) == rows.session.maxKeptAtOnce() {
			break
		}
	}
	return columns
}

// Prove scans whatever is needed to be sure that every source is well formed and
// that every type asked for was right. Until then, results rest on guesses.
func (s *Session) Prove() error {
	for _, rows := range s.sources {
		if !rows.source.settled() {
			p := &pipeline{session: s, stages: []*stage{{rows: rows}}, fromSource: true, proving: true}
			if err := p.run(nil, func(*column.Batch) error { return nil }); err != nil {
				return err
			}
		}
	}
	return nil
}
