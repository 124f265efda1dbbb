package engine

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
)

// Ties says what rank equal values get.
type Ties uint8

// The rules for ties.
const (
	AverageRank Ties = iota
	LowestRank
	HighestRank
	// OrdinalRank numbers equal values in the order of their rows.
	OrdinalRank
	// DenseRank counts distinct values.
	DenseRank
)

// Rank numbers the rows from 1 in the order of a key, as Float64, and starts
// again for each value of within. Missing values are ranked too, as equals.
func (r *Rows) Rank(within []*Expr, key SortKey, ties Ties) *Expr {
	if len(within) > 0 || key.Descending || key.MissingFirst || ties != AverageRank {
		return r.rankBySorting(within, key, ties)
	}
	return r.late(identify("average rank").exprs([]*Expr{key.Expr}), column.Float64, func() (*Expr, error) {
		// Where values repeat, counting them is cheaper than sorting the rows twice.
		const glance = 1 << 16
		distinct, err := r.Slice(0, glance).GroupBy(key.Expr).groups.Count()
		if err != nil || distinct > glance/2 {
			return r.rankBySorting(nil, key, ties), err
		}
		g := r.GroupBy(key.Expr)
		return g.Broadcast(Map2("middle rank", g.rows.sumBefore(g.Size()), g.Size(), func(before, size int64) float64 {
			return float64(before) + float64(size+1)/2
		})), r.Keep(key.Expr)
	})
}

func (r *Rows) rankBySorting(within []*Expr, key SortKey, ties Ties) *Expr {
	sorted := r.Sort(append(ascending(within...), key)...)
	runs, groups := sorted.Starts(append(slices.Clone(within), key.Expr)...), r.session.Literal(column.OfBool(false))
	if len(within) > 0 {
		groups = sorted.Starts(within...)
	}
	ranks := sorted.Deferred(string(identify("rank").number(uint64(ties))), column.Float64, func(out *Builder) error {
		if err := sorted.Keep(append(slices.Clone(within), key.Expr, r.Position())...); err != nil {
			return err
		}
		run := tiedRun{ties: ties, out: out}
		err := sorted.Scan([]*Expr{runs, groups}, func(batch *column.Batch) error {
			for row, fresh := range batch.Columns[0].Bools {
				if fresh {
					run.flush()
				}
				if batch.Columns[1].Bools[row] {
					run.before, run.distinct = 0, 0
				}
				run.length++
			}
			return out.err
		})
		run.flush()
		return err
	}, runs, groups)
	return r.Scatter(sorted.Sort(SortKey{Expr: r.Position()}), ranks, r.Position(), column.Null(column.Float64))
}

// tiedRun is some equal values, whose ranks are written once their number is known.
type tiedRun struct {
	ties                     Ties
	out                      *Builder
	before, distinct, length float64
}

func (run *tiedRun) flush() {
	for i := 1.0; i <= run.length; i++ {
		run.out.Append(column.OfFloat([...]float64{
			AverageRank: run.before + (run.length+1)/2, LowestRank: run.before + 1, HighestRank: run.before + run.length,
			OrdinalRank: run.before + i, DenseRank: run.distinct + 1,
		}[run.ties]))
	}
	run.before, run.distinct, run.length = run.before+run.length, run.distinct+min(run.length, 1), 0
}
