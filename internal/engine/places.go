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
	texts := make([][]byte, keys.Len())
	for i := range texts {
		texts[i] = keys.Text(i)
	}
	var sorted sortedKeys
	for _, key := range slices.SortedFunc(slices.Values(texts), bytes.Compare) {
		sorted.add(key)
	}
	// For each thread, between[i] counts the groups that are not before the first i keys, and are before the others.
	between := make([][]int64, s.config.Threads)
	for i := range between {
		between[i] = arena.Zeroed[int64](region, len(texts)+16) // a cache line apart
	}
	err = p.groups.scanInAnyOrder([]*Expr{p.key}, func(thread int, batch *column.Batch) {
		for row := range batch.Len {
			between[thread][sorted.countNotAbove(batch.Columns[0].Text(row))]++
		}
	})
	if err != nil {
		return err
	}
	b := s.NewBuilder(column.Int64)
	for _, key := range texts {
		var before int64
		for _, counts := range between {
			for _, n := range counts[:sorted.countNotAbove(key)] {
				before += n
			}
		}
		b.Append(column.OfInt(before))
	}
	return r.attachAs(p.position, b)
}
