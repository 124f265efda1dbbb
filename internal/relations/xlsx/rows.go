package xlsx

import (
	"cmp"

	"github.com/skilleffect/skilleffect/internal/formats/xlsx"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// lines iterates over the rows or the columns of an area, whose open sides are those of the sheet.
func (ws *worksheet) lines(t *vm.Thread, r xlsx.Range, byColumn bool, line func(xlsx.Range) vm.Value) vm.Iterator {
	if ws.open(t).extent == (xlsx.Range{}) && r == (xlsx.Range{}) {
		return vm.Iter(t, vm.Tuple{})
	}
	bounds := ws.bounds(t)
	r = xlsx.Range{Top: max(r.Top, 1), Left: max(r.Left, 1), Bottom: cmp.Or(r.Bottom, bounds.Bottom), Right: cmp.Or(r.Right, bounds.Right)}
	return vm.NewIterator(vm.IteratorType, func() vm.Value {
		next := r
		switch {
		case byColumn && r.Left <= r.Right:
			next.Right, r.Left = r.Left, r.Left+1
		case !byColumn && r.Top <= r.Bottom:
			next.Bottom, r.Top = r.Top, r.Top+1
		default:
			return nil
		}
		if !next.Closed() {
			return vm.Tuple{}
		}
		ws.extent = ws.extent.Union(next)
		return line(next)
	})
}

func (ws *worksheet) rows(t *vm.Thread, r xlsx.Range, values bool) vm.Iterator {
	if ws.Type() == readOnlyType {
		return ws.streamedRows(t, r, values)
	}
	return ws.lines(t, r, false, func(r xlsx.Range) vm.Value {
		number, left := int(r.Top), int(r.Left)
		if ws.cross(number); values && len(ws.merged)+len(ws.linked) == 0 {
			return ws.fill(t, number, left, int(r.Right), true)
		}
		row := make(vm.Tuple, r.Right-r.Left+1)
		for i := range row {
			row[i] = ws.item(t, number, left+i, values)
		}
		return row
	})
}

func (ws *worksheet) columns(t *vm.Thread, r xlsx.Range, values bool) vm.Iterator {
	return ws.lines(t, r, true, func(r xlsx.Range) vm.Value {
		t.Reserve(mem.Bytes(r.Bottom-r.Top+1) * (vm.ValueSize + cellWeight))
		column := make(vm.Tuple, r.Bottom-r.Top+1)
		for i := range column {
			column[i] = ws.item(t, int(r.Top)+i, int(r.Left), values)
			t.Tick()
		}
		return column
	})
}

// item is a cell of a normal sheet, or its value.
func (ws *worksheet) item(t *vm.Thread, row, column int, value bool) vm.Value {
	c := cell{ws, int32(row), int16(column), ws.covered(row, column)}
	if value {
		return c.value(t)
	}
	return c
}

// fill makes a row of what the file has, with None or an EmptyCell in the gaps.
func (ws *worksheet) fill(t *vm.Thread, number, left, right int, values bool) vm.Tuple {
	out := make(vm.Tuple, max(right-left+1, 0))
	var c xlsx.Cell
	for row := ws.row(t, number); row.Next(&c) && c.Column <= right; {
		switch {
		case c.Column < left:
		case values:
			out[c.Column-left] = ws.workbook.value(t, &c)
		default:
			out[c.Column-left] = cell{sheet: ws, row: int32(number), column: int16(c.Column)}
		}
	}
	for i, item := range out {
		if item == nil && values {
			out[i] = vm.None
		} else if item == nil {
			out[i] = emptyCell{}
		}
	}
	return out
}

// streamedRows is iter_rows in read-only mode, which ends with the file's last
// row, or else where the <dimension> tag says. Without that, rows differ in length.
func (ws *worksheet) streamedRows(t *vm.Thread, r xlsx.Range, values bool) vm.Iterator {
	bounds := ws.bounds(t)
	number, left := max(int(r.Top), 1)-1, max(int(r.Left), 1)
	last, right := int(cmp.Or(r.Bottom, bounds.Bottom, xlsx.MaxRow)), int(cmp.Or(r.Right, bounds.Right))
	var unsized vm.Value // the one list that stands for every absent row
	started := false
	return vm.NewIterator(vm.IteratorType, func() vm.Value {
		if !started && (ws.workbook.closed || ws.extent != bounds) {
			t.Abstain("reading a read-only sheet after close() or a change of its size is not supported")
		}
		if started, number = true, number+1; number > last {
			return nil
		}
		if ws.reach(t, number, last); number > ws.sheet.LastRow {
			return nil
		}
		if right > 0 {
			return ws.fill(t, number, left, right, values)
		}
		row := ws.row(t, number)
		if row == nil {
			if unsized == nil {
				unsized = vm.NewList()
			}
			return unsized
		}
		var c xlsx.Cell
		for row.Next(&c) {
			continue
		}
		return ws.fill(t, number, left, c.Column, values)
	})
}

func (ws *worksheet) cell(t *vm.Thread, row, column int) vm.Value {
	if ws.open(t).workbook.readOnly {
		if only, ok := ws.streamedRows(t, xlsx.At(row, column), false).Next(t).(vm.Tuple); ok {
			return only[0]
		}
		return emptyCell{}
	}
	ws.extent = ws.extent.Union(xlsx.At(row, column))
	return ws.item(t, row, column, false)
}
