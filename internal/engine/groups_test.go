package engine

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/mem"
)

func TestKeysAreThoseOfTheFirstRow(t *testing.T) {
	anyConfiguration(t, func(w *world) {
		m, rows, columns := w.table()
		by := w.someColumns()
		if w.rng.IntN(2) == 0 {
			w.must(rows.Keep(columns...)) // which counts a column of few strings
		}
		groups, g := m.groups(by), rows.GroupBy(pickExprs(columns, by)...)
		slices.SortFunc(groups, func(a, b []int) int { return a[0] - b[0] })
		for i, c := range by {
			got, err := g.ByAppearance().Collect(g.Key(i))
			w.must(err)
			if !slices.EqualFunc(got[0], groups, func(key column.Scalar, group []int) bool { return identical(key, m[c][group[0]]) }) {
				w.Fatalf("key %d differs", i)
			}
		}
		for _, g := range []*Grouping{g, rows.Occurrences(pickExprs(columns, by)...)} {
			w.expect("size", g.ByAppearance(), g.Size(), len(groups), func(i int) column.Scalar { return column.OfInt(int64(len(groups[i]))) })
			w.expect("first", g.ByAppearance(), g.FirstPosition(), len(groups), func(i int) column.Scalar { return column.OfInt(int64(groups[i][0])) })
		}
	})
}

func TestTheLargestGroupsKnowTheirPlaces(t *testing.T) {
	anyConfiguration(t, func(w *world) {
		m, rows, columns := w.table()
		by := w.someColumns()
		all, g := m.groups(by), rows.GroupBy(pickExprs(columns, by)...)
		// Each of want is a place among all groups, and one among those with a first key.
		var want [][2]int
		for i, group := range all {
			if !m[by[0]][group[0]].Null {
				want = append(want, [2]int{i, len(want)})
			}
		}
		keyed := g.Rows().Filter(Not(IsMissing(g.Key(0))))
		slices.SortStableFunc(want, func(a, b [2]int) int { return cmp.Compare(len(all[b[0]]), len(all[a[0]])) })
		start := w.rng.IntN(3)
		stop := start + w.rng.IntN(30)
		top := keyed.Sort(SortKey{Expr: g.Size(), Descending: true}).Slice(int64(start), int64(stop))
		want = want[min(start, len(want)):min(stop, len(want))]
		if n, err := top.Count(); err != nil || n != int64(len(want)) {
			w.Fatalf("counted %d rows of %d: %v", n, len(want), err)
		}
		for i, position := range []*Expr{g.Rows().Position(), keyed.Position()} {
			w.expect("place", top, position, len(want), func(row int) column.Scalar { return column.OfInt(int64(want[row][i])) })
		}
		if len(g.Rows().kept) > 0 {
			w.Fatal("all groups were sorted")
		}
	})
}

// The property tests have too few rows to fill a page of a run's index, or to be read ahead by several threads.
func TestManyGroupsOfManyRows(t *testing.T) {
	const n, distinct = 150_000, 50_021
	for _, state := range []mem.Bytes{256 * mem.KiB, 3 * mem.MiB} {
		session := testSession(t.Context(), ir.Config{Window: 64 * mem.KiB, Threads: 3, State: state})
		defer session.Close()
		rows := session.Range(n)
		number := Map("scrambled", rows.Position(), func(i int64) int64 { return i * 7919 % distinct })
		key := MapRows("name", column.String, func(w *column.Writer, args []column.Vector, row int) {
			w.Text(fmt.Appendf(nil, "%0*d", 4+args[0].Ints[row]%8*16, args[0].Ints[row]))
		}, number)
		value := Map("root", rows.Position(), func(i int64) float64 { return math.Sqrt(float64(i)) })
		if err := rows.Keep(key, value); err != nil {
			t.Fatal(err)
		}
		g := rows.GroupBy(key)
		err := rows.Scan([]*Expr{rows.Position(), g.Broadcast(g.Aggregate(Last(value)))}, func(batch *column.Batch) error {
			for row, i := range batch.Columns[0].Ints {
				if got, last := batch.Columns[1].Floats[row], i+(n-1-i)/distinct*distinct; got != math.Sqrt(float64(last)) {
					return fmt.Errorf("row %d has %v, want the root of %d", i, got, last)
				}
			}
			return nil
		})
		if groups, _ := g.Rows().Count(); err != nil || groups != distinct {
			t.Errorf("with %v: %d groups, error %v", state, groups, err)
		}
		for _, rank := range []int64{0, n / 2, n/2 + 1, n - 1} {
			if got, err := rows.Ranked(value, rank); err != nil || got[0].Float != math.Sqrt(float64(rank)) {
				t.Errorf("with %v: rank %d is %v, error %v", state, rank, got, err)
			}
		}
	}
}

// A table that took only a few keys at a time would write each row again and again.
func TestGroupsThatHoldTextSpillFewTimes(t *testing.T) {
	const n = 20_000
	session := testSession(t.Context(), ir.Config{Window: 64 * mem.KiB, Threads: 2, State: 256 * mem.KiB})
	defer session.Close()
	rows := session.Range(n)
	g := rows.GroupBy(rows.Position())
	g.Aggregate(First(MapRows("word", column.String, func(w *column.Writer, _ []column.Vector, _ int) { w.Text([]byte("word")) }, rows.Position())))
	if groups, err := g.Rows().Count(); err != nil || groups != n {
		t.Fatalf("%d groups, error %v", groups, err)
	}
	if spilled := len(session.scratch.(*memoryScratch).data); spilled > 60*n {
		t.Errorf("%d bytes spilled for each row", spilled/n)
	}
}
