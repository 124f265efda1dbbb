package engine

import (
	"testing"

	"github.com/skilleffect/skilleffect/internal/column"
)

func TestRank(t *testing.T) {
	anyConfiguration(t, func(w *world) {
		m, rows, columns := w.table()
		n := min(len(m[0]), 300)
		picks, ties, descending := w.rng.Perm(len(m)), Ties(w.rng.IntN(5)), w.rng.IntN(3) == 0
		by, within := picks[:1], picks[1:1+w.rng.IntN(2)]
		head := rows.Slice(0, int64(n))
		ranks := head.Rank(pickExprs(columns, within), SortKey{Expr: columns[by[0]], Descending: descending, MissingFirst: descending}, ties)
		w.expect("rank", head, ranks, n, func(i int) column.Scalar {
			var before, equal, earlier float64
			distinct := map[column.Scalar]bool{}
			for j := range n {
				switch order := m.compareRows(j, m, i, by); {
				case m.compareRows(j, m, i, within) != 0:
				case order == 0:
					if equal++; j < i {
						earlier++
					}
				case (order < 0) != descending:
					value := m[by[0]][j]
					if value.Float += 0; value.Null {
						value = column.Scalar{Null: true}
					}
					before, distinct[value] = before+1, true
				}
			}
			return column.OfFloat(before*float64(asByte(ties != DenseRank)) + [...]float64{(equal + 1) / 2, 1, equal, earlier + 1, float64(len(distinct) + 1)}[ties])
		})
	})
}

func TestScatterUndoesAFilterAndASort(t *testing.T) {
	anyConfiguration(t, func(w *world) {
		m, rows, columns := w.table()
		picks := w.rng.Perm(len(m))
		part := rows.Filter(Not(IsMissing(columns[picks[0]]))).Sort(SortKey{Expr: columns[picks[1]]})
		c := picks[2]
		back := rows.Scatter(part.Sort(SortKey{Expr: rows.Position()}), columns[c], rows.Position(), column.Null(modelTypes[c]))
		w.expect("scatter", rows, back, len(m[0]), func(i int) column.Scalar {
			if m[picks[0]][i].Null {
				return column.Null(modelTypes[c])
			}
			return m[c][i]
		})
	})
}

func TestLookupsOfSortedRows(t *testing.T) {
	anyConfiguration(t, func(w *world) {
		m, rows, columns := w.table()
		key := columns[w.rng.IntN(len(m))]
		g, sorted := rows.GroupBy(key), rows.Sort(SortKey{Expr: key})
		want, err := sorted.Collect(key)
		w.must(err)
		found := sorted.Gather(g.Rows(), g.Key(0), sorted.Find(g, key))
		w.expect("key", sorted, found, len(m[0]), func(i int) column.Scalar { return want[0][i] })
	})
}

func TestGatherFromASideOfAnySize(t *testing.T) {
	anyConfiguration(t, func(w *world) {
		side := generate(w.rng, []int{0, 100, 400, 2000, 4000}[w.rng.IntN(5)], 3000)
		from, values, err := w.session.Values(modelTypes, side...)
		w.must(err)
		at := make([]column.Scalar, 1500)
		for i := range at {
			if at[i] = column.OfInt(int64(w.rng.IntN(len(side[0])+6) - 3)); w.rng.IntN(20) == 0 {
				at[i] = column.Null(column.Int64)
			}
		}
		rows, position, err := w.session.Values([]column.Type{column.Int64}, at)
		w.must(err)
		c := w.rng.IntN(len(side))
		w.expect("gathered", rows, rows.Gather(from, values[c], position[0]), len(at), func(i int) column.Scalar {
			if at[i].Null {
				return column.Null(modelTypes[c])
			}
			return nth(side[c], int(at[i].Int), modelTypes[c])
		})
	})
}
