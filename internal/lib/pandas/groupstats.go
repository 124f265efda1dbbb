package pandas

import (
	"math"
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/libm"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// thirdMoment is the running state of a skewness.
type thirdMoment struct{ n, mean, second, third float64 }

func updateThirdMoment(states engine.States[thirdMoment], args []column.Vector) {
	for row, x := range args[0].Floats {
		if math.IsNaN(x) {
			continue
		}
		s := states.At(row)
		s.n++
		delta := x - s.mean
		step := delta / s.n
		term := float64(delta * step * (s.n - 1))
		s.mean += step
		s.third += float64(term*step*(s.n-2)) - float64(3*step*s.second)
		s.second += term
	}
}

func writeSkew(s *thirdMoment, w *column.Writer) {
	switch {
	case s.n < 3:
		w.Null()
	case s.second == 0:
		w.Float(0)
	default:
		w.Float(s.n * math.Sqrt(s.n-1) / (s.n - 2) * (s.third / libm.Pow(s.second, 1.5)))
	}
}

func (a aggregation) skew() *Column {
	return floats(a.Aggregate(engine.NewAggregate("skew", column.Float64, updateThirdMoment, writeSkew, a.numbers())))
}

// interleaved stacks tables with the same rows and columns. Each row is followed by its like in the next table, under one more level.
func interleaved(t *vm.Thread, parts []table, labels *Index) table {
	first := parts[0].index()
	x := call{t: t}.concatRows(parts, nil, false)
	rows := x.index().Rows
	part := rows.Stacked(mapped(numberedLabels(len(parts)).Values, func(i vm.Value) *engine.Expr { return filled(t, i).Expr })...)
	inner := labels.level(t)
	ix := &Index{Names: slices.Concat(first.Names, labels.Names), unique: labels.isUnique(t), grouped: first.grouped}
	for _, level := range x.index().Levels {
		ix.Levels = append(ix.Levels, level.asLevel(rows, nil))
	}
	ix.Levels = append(ix.Levels, NewColumn(inner.Dtype(), rows.Gather(labels.Rows, inner.Expr, part)).asLevel(rows, part))
	ix.Rows = rows.Sort(ascending(tiled(t, rows, first.Rows, ints(first.Rows.Position()), len(parts)).Expr)...)
	return onRows(x, ix)
}

// severalQuantiles is quantile with a list, or nil if one was asked for.
func (g *groupBy) severalQuantiles(c call) table {
	t := c.t
	qs, several := c.fractions("q", vm.Float(0.5))
	if !several {
		return nil
	}
	if len(qs) == 0 || !g.asIndex || !g.sorted || c.raw("numeric_only") != nil {
		c.unsupported("q")
	}
	gs, x := g.divide(t), g.values(t)
	return interleaved(t, mapped(qs, func(q vm.Value) table {
		return x.with(gs.index, mapped(seriesIn(x), func(s *Series) *Column {
			a := call{t: t}.aggregation(gs, s, "quantile")
			a.q = float64(q.(vm.Float))
			return a.quantile()
		}))
	}), indexOf(t, numpy.Float64, qs...))
}

// correlateInGroups is the matrix of Pearson's correlations in each group.
func correlateInGroups(c call, g *groupBy) vm.Value {
	t, f := c.t, c.numericOnly(g.values(c.t).(*DataFrame))
	const most = 32
	if n := len(f.Columns); n == 0 || n > most || !g.asIndex || !g.sorted || g.bare || !all(f.Columns, func(c *Column) bool { return isNumeric(c.Dtype()) }) {
		t.AbstainHint("select the numeric columns first", "corr by group is supported for 1 to %d numeric columns, with the default options", most)
	}
	gs, values := g.divide(t), mapped(f.Columns, func(c *Column) *engine.Expr { return c.asFloats(t) })
	rows := make([]table, len(values))
	for i := range rows {
		columns := make([]*Column, len(values))
		for j := range columns {
			columns[j] = floats(gs.Aggregate(engine.NewAggregate("correlation", column.Float64, updateComoments, writeCorrelation, values[max(i, j)], values[min(i, j)])))
		}
		rows[i] = f.with(gs.index, columns)
	}
	x := interleaved(t, rows, f.Labels.Index(t))
	return onRows(x, x.index().withUnknownCodes())
}
