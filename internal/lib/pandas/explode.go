package pandas

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// exploded has a row for each item of the lists in one column of x, and one with NaN for an empty list.
func exploded(c call, x table, position int) vm.Value {
	t, ix, columns := c.t, x.index(), slices.Clone(x.columns())
	lists := columns[position]
	if !lists.holdsLists(t, ix.Rows) || ix.multi() {
		t.Abstain("explode is supported on the lists that .str.split and .str.findall give, under a flat index")
	}
	times := engine.Map("at least one", engine.Coalesce(listLengths(lists), intLiteral(t, 1)), func(n int64) int64 { return max(n, 1) })
	rows, ordinal := ix.Rows.Repeat(times)
	if !anyTrue(t, ix.Rows, engine.Compare(engine.Greater, listLengths(lists), intLiteral(t, 0))) {
		t.Abstain("explode is not supported on lists that are all empty")
	}
	columns[position] = NewColumn(Str, engine.Apply("list items", column.String, func(r *arena.Region, args []column.Vector) column.Vector {
		n := args[0].Len()
		w := column.NewWriter(r, column.String, n)
		// The copies of a row are neighbours, so the walk along its list carries on.
		var list, rest []byte
		var next int64
		for row := range n {
			if kindAt(&args[0], row)&kindTexts == 0 {
				w.Null()
				continue
			}
			p, wanted := args[0].Text(row), args[1].Ints[row]
			if len(p) != len(list) || &p[0] != &list[0] || wanted < next {
				list, rest, next = p, p[1:], 0
			}
			var item []byte
			for ; next <= wanted && len(rest) > 0; next++ {
				item, rest = cutText(rest)
			}
			if next > wanted {
				w.Text(item)
			} else {
				w.Null()
			}
		}
		return w.Vector()
	}, lists.Expr, ordinal))
	labels := flatIndex(rows, ix.Levels[0], ix.Names[0])
	if ix.span != nil || ix.freq != nil { // both survive if no row repeats
		if count(t, rows) == count(t, ix.Rows) {
			labels = ix.on(rows)
		}
	}
	return c.finish(x, x.with(labels, columns))
}

func (m *members) exploding() {
	m.onSeries("explode", "ignore_index=", SeriesType, func(c call, s *Series) vm.Value { return exploded(c, s, 0) })
	m.onFrame("explode", "column, ignore_index=", DataFrameType, func(c call, f *DataFrame) vm.Value {
		return exploded(c, f, f.Labels.position(c.t, c.raw("column")))
	})
}
