package pandas

import (
	"math"
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// rank ranks a column of rows, separately for each value of the keys within.
func (c call) rank(rows *engine.Rows, within []*engine.Expr, values *Column) *engine.Expr {
	t := c.t
	if d := values.Dtype(); d != Str && !isNumeric(d) && !isTemporal(d) {
		t.Abstain("rank is not supported on dtype %s", d)
	}
	methods := []string{engine.AverageRank: "average", engine.LowestRank: "min", engine.HighestRank: "max", engine.OrdinalRank: "first", engine.DenseRank: "dense"}
	ties, missing := engine.Ties(slices.Index(methods, c.choice("method", methods...))), c.choice("na_option", "keep", "top", "bottom")
	ranks := rows.Rank(within, engine.SortKey{Expr: values.key(t, rows), Descending: !c.flag("ascending", true), MissingFirst: missing == "top"}, ties)
	if missing == "keep" {
		ranks = engine.IfElse(values.missing(), nullLike(t, ranks), ranks)
	}
	if !c.flag("pct", false) {
		return ranks
	}
	most := engine.Count(ranks)
	if ties == engine.DenseRank {
		most = engine.Max(ranks)
	}
	if len(within) == 0 {
		return engine.Divide(ranks, literal(t, fold(t, rows, most)))
	}
	g := rows.GroupBy(within...)
	return engine.Divide(ranks, g.Broadcast(g.Aggregate(most)))
}

func averageRanks(rows *engine.Rows, c *Column) *Column {
	return floats(rows.Rank(nil, engine.SortKey{Expr: c.Expr}, engine.AverageRank))
}

// rankProducts is the running sums of Spearman's correlation, over ranks less their mean.
type rankProducts struct{ xx, yy, xy float64 }

// spearman correlates each pair of columns, in the order of a lower triangle. A pair is ranked over the rows that have both.
func spearman(t *vm.Thread, rows *engine.Rows, values []*engine.Expr) (triangle []column.Scalar) {
	t.Check(rows.Keep(values...))
	// The engine forgets what is not held, and the ranks of complete columns serve every pair.
	var held []*engine.Expr
	for i, x := range values {
		if anyTrue(t, rows, infinite(x)) {
			t.Abstain("Spearman's correlation is not supported on infinite values")
		}
		for _, y := range values[:i+1] {
			both := rows
			for _, e := range slices.Compact([]*engine.Expr{y, x}) {
				if anyTrue(t, rows, engine.IsMissing(e)) {
					both = both.Filter(engine.Not(engine.IsMissing(e)))
				}
			}
			mean := floatLiteral(t, float64(count(t, both)+1)/2)
			centred := func(e *engine.Expr) *engine.Expr { return engine.Subtract(averageRanks(both, floats(e)).Expr, mean) }
			held = append(held, centred(x), centred(y))
			triangle = append(triangle, fold(t, both, engine.NewAggregate("spearman", column.Float64, updateRankProducts, writeSpearman, held[len(held)-2:]...)))
		}
	}
	return triangle
}

func updateRankProducts(states engine.States[rankProducts], args []column.Vector) {
	for row, x := range args[0].Floats {
		s, y := states.At(row), args[1].Floats[row]
		s.xx, s.yy, s.xy = s.xx+float64(x*x), s.yy+float64(y*y), s.xy+float64(x*y)
	}
}

func writeSpearman(s *rankProducts, w *column.Writer) { w.Float(s.xy / math.Sqrt(s.xx*s.yy)) }

func (m *members) ranking() {
	add(&m.series, "rank", "*, method=, na_option=, ascending=, pct=", SeriesType, rankColumns)
	add(&m.frame, "rank", "*, method=, numeric_only=, na_option=, ascending=, pct=", DataFrameType, rankColumns)
	m.onGroupBy("rank", "method=, ascending=, na_option=, pct=", func(c call, g *groupBy) vm.Value {
		x := g.values(c.t)
		rows, keys := g.keyed(c.t)
		return x.with(g.index, mapped(x.columns(), func(values *Column) *Column {
			ranks := c.rank(rows, keys, values)
			if rows != g.index.Rows {
				position := g.index.Rows.Position()
				ranks = g.index.Rows.Scatter(rows, ranks, position, column.Null(column.Float64))
			}
			return floats(ranks)
		}))
	})
}

func rankColumns(c call, x table) vm.Value {
	if f, ok := x.(*DataFrame); ok {
		if x = c.numericOnly(f); !all(x.columns(), func(values *Column) bool { return isNumeric(values.Dtype()) }) {
			c.t.AbstainHint("pass numeric_only=True", "ranking a frame is supported for numbers")
		}
	}
	d := toFrame(x).rowDtype()
	return mapColumns(x, func(values *Column) *Column {
		if isNumber(d) {
			values = values.widened(c.t, d)
		}
		return floats(c.rank(x.index().Rows, nil, values))
	})
}
