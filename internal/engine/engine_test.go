package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/mem"
)

func compareValues(a, b column.Scalar, key SortKey) int {
	if a.Null || b.Null {
		order := cmp.Compare(asByte(a.Null), asByte(b.Null))
		if key.MissingFirst {
			return -order
		}
		return order
	}
	order := cmp.Or(cmp.Compare(a.Int, b.Int), cmp.Compare(a.Float, b.Float), cmp.Compare(a.Text, b.Text), cmp.Compare(asByte(a.Bool), asByte(b.Bool)))
	if key.Descending {
		return -order
	}
	return order
}

func positions(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

func (w *world) someColumns() []int { return w.rng.Perm(len(modelTypes))[:1+w.rng.IntN(2)] }

func pickExprs(columns []*Expr, indexes []int) (picked []*Expr) {
	for _, i := range indexes {
		picked = append(picked, columns[i])
	}
	return picked
}

func (m model) compareRows(a int, other model, b int, by []int) int {
	for _, c := range by {
		if order := compareValues(m[c][a], other[c][b], SortKey{}); order != 0 {
			return order
		}
	}
	return 0
}

func TestChainsOfFiltersSlicesAndSorts(t *testing.T) {
	anyConfiguration(t, func(w *world) {
		m, source, columns := w.table()
		rows, want := source, positions(len(m[0]))
		for _, action := range rapid.SliceOfN(rapid.SampledFrom([]string{"filter", "slice", "sort", "keep", "count", "read"}), 1, 6).Draw(w.T, "actions") {
			before, size := rows, len(want)
			switch action {
			case "filter":
				c, op := w.rng.IntN(len(m)), Comparison(w.rng.IntN(6))
				pivot := generate(w.rng, 1, 3)[c][0]
				rows = rows.Filter(Compare(op, columns[c], w.session.Literal(pivot)))
				want = slices.DeleteFunc(want, func(i int) bool {
					if m[c][i].Null || pivot.Null {
						return op != NotEqual
					}
					order := compareValues(m[c][i], pivot, SortKey{})
					return ![]bool{order == 0, order != 0, order < 0, order <= 0, order > 0, order >= 0}[op]
				})
			case "slice":
				start, stop := w.rng.IntN(3)*w.rng.IntN(size/4+2), w.rng.IntN(size+5)
				rows, want = rows.Slice(int64(start), int64(stop)), want[min(start, size):min(max(start, stop), size)]
				if w.rng.IntN(2) == 0 {
					w.expect("position before a slice", rows, before.Position(), len(want), func(i int) column.Scalar { return column.OfInt(int64(start + i)) })
				}
			case "sort":
				by := w.someColumns()
				keys := ascending(pickExprs(columns, by)...)
				for i := range keys {
					keys[i].Descending, keys[i].MissingFirst = w.rng.IntN(2) == 0, w.rng.IntN(2) == 0
				}
				rows = rows.Sort(keys...)
				slices.SortStableFunc(want, func(a, b int) (order int) {
					for i, c := range by {
						order = cmp.Or(order, compareValues(m[c][a], m[c][b], keys[i]))
					}
					return order
				})
			case "count":
				if n, err := rows.Count(); err != nil || n != int64(size) {
					w.Fatalf("counted %d rows of %d: %v", n, size, err)
				}
			case "keep":
				w.must(rows.Keep(append(pickExprs(columns, w.someColumns()), IsMissing(columns[textColumn]))...))
			default:
				w.expect("source position", rows, source.Position(), size, func(i int) column.Scalar { return column.OfInt(int64(want[i])) })
			}
		}
		w.expect("a kernel", rows, IsMissing(columns[textColumn]), len(want), func(i int) column.Scalar { return column.OfBool(m[textColumn][want[i]].Null) })
		cursor, err := rows.Open(columns...)
		w.must(err)
		for _, i := range want {
			if !cursor.Next() {
				w.Fatalf("the cursor ended early: %v", cursor.Err())
			}
			for c := range m {
				if !same(cursor.At(c), m[c][i]) {
					w.Fatalf("source row %d, column %d: got %+v, want %+v", i, c, cursor.At(c), m[c][i])
				}
			}
		}
		if cursor.Next() {
			w.Fatal("the cursor has too many rows")
		}
		for _, f := range w.session.Witness().Filters {
			if f.Read != f.Kept+f.Dropped {
				w.Fatalf("witness %+v", f)
			}
		}
	})
}

func (m model) groups(by []int) (groups [][]int) {
	order := positions(len(m[0]))
	slices.SortStableFunc(order, func(a, b int) int { return m.compareRows(a, m, b, by) })
	for i, row := range order {
		if i == 0 || m.compareRows(order[i-1], m, row, by) != 0 {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], row)
	}
	return groups
}

func (m model) present(c int, rows []int) (values []column.Scalar) {
	for _, row := range rows {
		if !m[c][row].Null {
			values = append(values, m[c][row])
		}
	}
	return values
}

func sortedValues(values []column.Scalar) []column.Scalar {
	return slices.SortedStableFunc(slices.Values(values), func(a, b column.Scalar) int { return compareValues(a, b, SortKey{}) })
}

func nth(values []column.Scalar, i int, typ column.Type) column.Scalar {
	if i < 0 || i >= len(values) {
		return column.Null(typ)
	}
	return values[i]
}

func TestGroups(t *testing.T) {
	anyConfiguration(t, func(w *world) {
		m, rows, columns := w.table()
		by, c := w.someColumns(), w.rng.IntN(len(m))
		groups, g, e := m.groups(by), rows.GroupBy(pickExprs(columns, by)...), columns[c]
		one := w.session.Literal(column.OfInt(1))
		checks := []struct {
			e    *Expr
			want func(group []int, values []column.Scalar) column.Scalar
		}{
			{g.Key(0), func(group []int, _ []column.Scalar) column.Scalar { return m[by[0]][group[0]] }},
			{g.Size(), func(group []int, _ []column.Scalar) column.Scalar { return column.OfInt(int64(len(group))) }},
			{g.FirstPosition(), func(group []int, _ []column.Scalar) column.Scalar { return column.OfInt(int64(group[0])) }},
			{g.Aggregate(Count(e)), func(_ []int, v []column.Scalar) column.Scalar { return column.OfInt(int64(len(v))) }},
			{g.Aggregate(First(e)), func(_ []int, v []column.Scalar) column.Scalar { return nth(v, 0, e.typ) }},
			{g.Aggregate(Last(e)), func(_ []int, v []column.Scalar) column.Scalar { return nth(v, len(v)-1, e.typ) }},
			{g.Aggregate(Min(e)), func(_ []int, v []column.Scalar) column.Scalar { return nth(sortedValues(v), 0, e.typ) }},
			{g.Aggregate(Max(e)), func(_ []int, v []column.Scalar) column.Scalar { return nth(sortedValues(v), len(v)-1, e.typ) }},
			{g.Ranked(e, one), func(_ []int, v []column.Scalar) column.Scalar { return nth(sortedValues(v), 1, e.typ) }},
			{g.CountDistinct(e, false), func(_ []int, v []column.Scalar) column.Scalar {
				return column.OfInt(int64(len(slices.CompactFunc(sortedValues(v), same))))
			}},
			{g.Aggregate(KahanSum(columns[floatColumn])), func(group []int, _ []column.Scalar) column.Scalar {
				var sum, lost float64
				for _, value := range m.present(floatColumn, group) {
					y := value.Float - lost
					if sum, lost = sum+y, sum+y-sum-y; math.IsNaN(lost) {
						lost = 0
					}
				}
				return column.OfFloat(sum)
			}},
		}
		for i, check := range checks {
			w.expect(fmt.Sprint("aggregate ", i), g.Rows(), check.e, len(groups), func(i int) column.Scalar { return check.want(groups[i], m.present(c, groups[i])) })
		}
		w.expect("an aggregate named later", g.Rows(), g.Aggregate(AtMax(rows.Position(), e)), len(groups), func(i int) column.Scalar { return m[c][slices.Max(groups[i])] })
		sizes := make([]int64, len(m[0]))
		for _, group := range groups {
			for _, row := range group {
				sizes[row] = int64(len(group))
			}
		}
		w.expect("broadcast", rows, g.Broadcast(g.Size()), len(sizes), func(i int) column.Scalar { return column.OfInt(sizes[i]) })
		slices.SortFunc(groups, func(a, b []int) int { return a[0] - b[0] })
		w.expect("by appearance", g.ByAppearance(), g.Key(0), len(groups), func(i int) column.Scalar { return m[by[0]][groups[i][0]] })
		for _, witness := range w.session.Witness().Groups {
			if witness.Rows != witness.SizeSum {
				w.Fatalf("witness %+v", witness)
			}
		}
	})
}

func TestJoin(t *testing.T) {
	anyConfiguration(t, func(w *world) {
		left, rows, columns := w.table()
		right := generate(w.rng, w.rng.IntN(1+30_000/max(len(left[0]), 100)), 1+w.rng.IntN(3000))
		rightRows, rightColumns, err := w.session.Values(modelTypes, right...)
		w.must(err)
		by, keepUnmatched := w.someColumns(), w.rng.IntN(2) == 0
		var pairs [][2]int
		for i := range left[0] {
			before := len(pairs)
			for j := range right[0] {
				if left.compareRows(i, right, j, by) == 0 {
					pairs = append(pairs, [2]int{i, j})
				}
			}
			if keepUnmatched && len(pairs) == before {
				pairs = append(pairs, [2]int{i, -1})
			}
		}
		join, err := rows.Join(pickExprs(columns, by), rightRows, pickExprs(rightColumns, by), keepUnmatched)
		w.must(err)
		c := w.rng.IntN(len(left))
		w.expect("left", join.Rows, columns[c], len(pairs), func(i int) column.Scalar { return left[c][pairs[i][0]] })
		w.expect("right", join.Rows, join.Right(rightColumns[c]), len(pairs), func(i int) column.Scalar { return nth(right[c], pairs[i][1], modelTypes[c]) })
	})
}

func TestConcatAndRanks(t *testing.T) {
	anyConfiguration(t, func(w *world) {
		a, rowsA, columnsA := w.table()
		b, rowsB, columnsB := w.table()
		both, c := Concat(Table{rowsA, columnsA}, Table{rowsB, columnsB}), w.rng.IntN(2)
		values := slices.Concat(a[c], b[c])
		w.expect("concat", both.Rows, both.Columns[c], len(values), func(i int) column.Scalar { return values[i] })
		values = sortedValues(slices.DeleteFunc(values, func(v column.Scalar) bool { return v.Null }))
		var ranks []int64
		for range min(len(values), 12) {
			ranks = append(ranks, w.rng.Int64N(int64(len(values))))
		}
		got, err := both.Rows.Ranked(both.Columns[c], ranks...)
		w.must(err)
		for i, rank := range ranks {
			if got[i] != values[rank] {
				w.Fatalf("rank %d is %+v, want %+v", rank, got[i], values[rank])
			}
		}
	})
}

// recursiveSum is numpy's pairwise summation, as its documentation gives it.
func recursiveSum(values []float32) float32 {
	if n := len(values); n > 128 {
		return recursiveSum(values[:n/2-n/2%8]) + recursiveSum(values[n/2-n/2%8:])
	}
	var lanes [8]float32
	whole := len(values) - len(values)%8
	for i, x := range values[:whole] {
		lanes[i%8] += x
	}
	sum := ((lanes[0] + lanes[1]) + (lanes[2] + lanes[3])) + ((lanes[4] + lanes[5]) + (lanes[6] + lanes[7]))
	for _, x := range values[whole:] {
		sum += x
	}
	return sum
}

func TestPairwiseSum(t *testing.T) {
	anyConfiguration(t, func(w *world) {
		m, rows, columns := w.table()
		var values []float32
		for _, value := range m[intColumn] {
			values = append(values, float32(float64(value.Int)/7))
		}
		block, want := w.rng.IntN(2)*w.rng.IntN(700), float32(0)
		for part := range slices.Chunk(values, cmp.Or(block, 1<<30)) {
			want += recursiveSum(part)
		}
		sevenths := Divide(columns[intColumn], w.session.Literal(column.OfInt(7)))
		got, err := rows.PairwiseSum(sevenths, SumOrder{MissingAsZero: true, Float32: true, Block: int64(block)})
		w.must(err)
		if present := len(m.present(intColumn, positions(len(values)))); got != (Sum{float64(want), int64(present), int64(len(values))}) {
			w.Fatalf("got %+v, want %v of %d", got, want, present)
		}
	})
}

func fixedTable(t *testing.T, ctx context.Context, config ir.Config, failAt int) (*modelSource, *Rows, []*Expr) {
	session := testSession(ctx, config)
	t.Cleanup(func() { session.Close() })
	source := &modelSource{model: generate(rand.New(rand.NewPCG(1, 1)), 5000, 50), pieceRows: 100, failAt: failAt}
	rows, columns := session.Source(source, len(modelTypes), []int{textColumn})
	return source, rows, columns
}

var roomy = ir.Config{Window: 64 * mem.KiB, Threads: 2, State: mem.MiB}

func TestPassesReadOnlyWhatIsReliedOn(t *testing.T) {
	source, rows, columns := fixedTable(t, t.Context(), roomy, 0)
	for _, aggregate := range []func() *Aggregate{
		func() *Aggregate { return Max(columns[intColumn]) },
		func() *Aggregate { return Min(columns[intColumn]) },
		func() *Aggregate { return Count(columns[intColumn]) },
		func() *Aggregate { return Max(columns[textColumn]) },
	} {
		if _, err := rows.Reduce(aggregate()); err != nil {
			t.Fatal(err)
		}
	}
	columns[boolColumn].Type()
	for range 2 {
		if err := rows.session.Prove(); err != nil {
			t.Fatal(err)
		}
	}
	if got, want := fmt.Sprint(source.passes), "[[0 2] [3]]"; got != want {
		t.Errorf("passes read columns %s, want %s", got, want)
	}
}

func TestAFirstPassKeepsNothingIfItUsesAllThatIsNamed(t *testing.T) {
	source, rows, columns := fixedTable(t, t.Context(), roomy, 0)
	for _, aggregate := range []*Aggregate{Max(columns[textColumn]), Min(columns[textColumn]), Count(columns[textColumn])} {
		if _, err := rows.Reduce(aggregate); err != nil {
			t.Fatal(err)
		}
	}
	if got, want := fmt.Sprint(source.passes), "[[2] [2]]"; got != want {
		t.Errorf("passes read columns %s, want %s", got, want)
	}
}

func TestAPassThatCannotKeepStillAnswers(t *testing.T) {
	config := ir.Config{Window: 64 * mem.KiB, Threads: 2, State: 4 * mem.KiB, Arena: 4 * mem.MiB}
	session := NewSession(t.Context(), config, nil)
	defer session.Close()
	m := generate(rand.New(rand.NewPCG(1, 2)), 5000, 3000)
	rows, columns := session.Source(&modelSource{model: m, pieceRows: 500}, len(m), []int{textColumn})
	for _, c := range []int{intColumn, textColumn} {
		got, err := rows.Reduce(Count(columns[c]))
		if want := len(m.present(c, positions(len(m[c])))); err != nil || got[0].Int != int64(want) {
			t.Errorf("column %d: got %v and %v, want %d", c, got, err, want)
		}
	}
}

func TestErrors(t *testing.T) {
	_, rows, columns := fixedTable(t, t.Context(), roomy, 20)
	if _, err := rows.Slice(0, 5).Collect(columns...); err != nil {
		t.Errorf("the first rows do not need the bad piece, but gave %v", err)
	}
	if err := rows.session.Prove(); err == nil || err.Error() != "bad piece 20" {
		t.Errorf("Prove gave %v, want the earliest bad piece", err)
	}

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, rows, _ = fixedTable(t, cancelled, roomy, 0)
	if _, err := rows.Count(); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled count gave %v", err)
	}

	cramped := roomy
	cramped.Arena = 256 * mem.KiB
	_, rows, columns = fixedTable(t, t.Context(), cramped, 0)
	var exhausted *arena.Exhausted
	if _, err := rows.Sort(SortKey{Expr: columns[textColumn]}).Collect(columns...); !errors.As(err, &exhausted) {
		t.Errorf("a sort without room gave %v", err)
	}
	if used := rows.session.arena.Used(); used != 0 {
		t.Errorf("the failed sort left %v in use", used)
	}
}
