package engine

import (
	"bytes"
	"slices"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// groupPlace is the position of a group among sorted groups. For a few groups it
// is found by counting those that come before each, and the groups need no sort.
type groupPlace struct {
	position *Expr
	// groups are the rows that position numbers, in any order. No two have the same key.
	groups *Rows
	key    *Expr
}

// maxPlaces is the most groups whose places are counted.
const maxPlaces = 256

func placeAmongGroups(e *Expr) (groupPlace, bool) {
	if e.kind != positionExpr {
		return groupPlace{}, false
	}
	groups, order := e.home.unsorted(nil)
	if len(order) == 0 || groups.foldedBy() == nil {
		return groupPlace{}, false
	}
	return groupPlace{e, groups, encodeKeys(order)}, true
}

// fill keeps the position in r, which keeps the key.
func (p groupPlace) fill(r *Rows) (err error) {
	s := r.session
	region := s.arena.Region()
	defer region.Release()
	defer arena.Recover(&err)
	keys := r.kept[p.key].read(region, 0, int(r.count))
	sorted := make([][]byte, keys.Len())
	for i := range sorted {
		sorted[i] = keys.Text(i)
	}
	slices.SortFunc(sorted, bytes.Compare)
	digits := make([]uint64, len(sorted))
	for i, key := range sorted {
		digits[i] = keyDigits(key, 0)
	}
	// For each thread, between[i] counts the groups that are not before the first i keys, and are before the others.
	between := make([][]int64, s.config.Threads)
	for i := range between {
		between[i] = arena.Zeroed[int64](region, len(sorted)+16) // a cache line apart
	}
	err = p.groups.scanInAnyOrder([]*Expr{p.key}, func(thread int, batch *column.Batch) {
		for row := range batch.Len {
			between[thread][countNotAbove(sorted, digits, batch.Columns[0].Text(row))]++
		}
	})
	if err != nil {
		return err
	}
	b := s.NewBuilder(column.Int64)
	for i := range sorted {
		var before int64
		for _, counts := range between {
			for _, n := range counts[:countNotAbove(sorted, digits, keys.Text(i))] {
				before += n
			}
		}
		b.Append(column.OfInt(before))
	}
	return r.attachAs(p.position, b)
}

// countNotAbove is how many of some sorted keys, whose first digits are given, do not exceed key.
func countNotAbove(sorted [][]byte, digits []uint64, key []byte) int {
	if len(sorted) == 0 {
		return 0
	}
	// No branch here depends on the data.
	first, low := keyDigits(key, 0), 0
	for n := len(digits); n > 1; n -= n / 2 {
		low += n / 2 & -int(asByte(digits[low+n/2-1] < first))
	}
	if low += int(asByte(digits[low] < first)); low == len(digits) || digits[low] != first {
		return low
	}
	ties, found := slices.BinarySearchFunc(sorted[low:], key, bytes.Compare)
	// Rows that were repeated may have given one key twice.
	for found && low+ties < len(sorted) && bytes.Equal(sorted[low+ties], key) {
		ties++
	}
	return low + ties
}
