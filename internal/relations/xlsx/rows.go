package xlsx

import (
	"cmp"

	"github.com/skilleffect/skilleffect/internal/formats/xlsx"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// rows is the generator that iter_rows returns. In read-only mode it ends with the file's
// last row, or else where the <dimension> tag says. Without that, rows differ in length.
type rows struct {
	sheet  *worksheet
	values bool
	// area is what remains. Its open sides are closed by settle, though Right may stay 0.
	area             xlsx.Range
	settled, started bool
	// bounds is the sheet's size at settle.
	bounds xlsx.Range
	// absent is the one list that stands for every absent row of a sheet without a size.
	absent vm.Value
}

func (ws *worksheet) rows(t *vm.Thread, area xlsx.Range, values bool) *rows {
	it := &rows{sheet: ws, area: area, values: values}
	it.settle(t)
	return it
}

// close gives the open sides of an area those of the sheet. The whole of an empty sheet has no rows or columns.
func (ws *worksheet) close(t *vm.Thread, r xlsx.Range) xlsx.Range {
	if ws.open(t).extent == (xlsx.Range{}) && r == (xlsx.Range{}) {
		return xlsx.Range{Top: 1, Left: 1}
	}
	bounds := ws.bounds(t)
	return xlsx.Range{Top: max(r.Top, 1), Left: max(r.Left, 1), Bottom: cmp.Or(r.Bottom, bounds.Bottom, xlsx.MaxRow), Right: cmp.Or(r.Right, bounds.Right)}
}

func (it *rows) settle(t *vm.Thread) {
	if !it.settled {
		it.area = it.sheet.close(t, it.area)
		it.settled, it.bounds = true, it.sheet.extent
	}
}

// take moves past up to n rows, and returns the first and how many there were.
func (it *rows) take(t *vm.Thread, n int32) (first, count int32) {
	ws, area := it.sheet, &it.area
	if !it.started {
		if it.settle(t); ws.workbook.readOnly && (ws.workbook.closed || ws.extent != it.bounds) {
			t.Abstain("reading a read-only sheet after close() or a change of its size is not supported")
		}
		it.started = true
	}
	taken := *area
	if taken.Bottom = min(area.Bottom, area.Top+n-1); taken.Top > taken.Bottom {
		return 0, 0
	}
	if ws.workbook.readOnly {
		ws.reach(t, int(taken.Bottom), int(area.Bottom))
		taken.Bottom = min(taken.Bottom, int32(ws.sheet.LastRow))
	} else if taken.Closed() {
		ws.extent = ws.extent.Union(taken)
	}
	count = max(taken.Bottom-taken.Top+1, 0)
	area.Top += count
	return taken.Top, count
}

func (*rows) Type() *vm.Type { return vm.IteratorType }

func (it *rows) Next(t *vm.Thread) vm.Value {
	if number, n := it.take(t, 1); n > 0 {
		return it.at(t, int(number))
	}
	return nil
}

func (it *rows) width() int { return int(max(it.area.Right-it.area.Left+1, 0)) }

func (it *rows) at(t *vm.Thread, number int) vm.Value {
	ws, left := it.sheet, int(it.area.Left)
	switch {
	case it.area.Right == 0:
		return it.ragged(t, number)
	case ws.workbook.readOnly, it.values && !ws.cross(number):
		return ws.fill(t, number, left, int(it.area.Right), it.values)
	}
	row := make(vm.Tuple, it.width())
	for i := range row {
		row[i] = ws.item(t, number, left+i, it.values)
	}
	return row
}

func (it *rows) ragged(t *vm.Thread, number int) vm.Value {
	row := it.sheet.row(t, number)
	if row == nil {
		if it.absent == nil {
			it.absent = vm.NewList()
		}
		return it.absent
	}
	var last xlsx.Cell
	for row.Next(&last) {
		continue
	}
	return it.sheet.fill(t, number, int(it.area.Left), last.Column, it.values)
}

func (ws *worksheet) columns(t *vm.Thread, area xlsx.Range, values bool) vm.Iterator {
	area = ws.close(t, area)
	return vm.NewIterator(vm.IteratorType, func() vm.Value {
		line := area
		if line.Right, area.Left = area.Left, area.Left+1; line.Left > area.Right {
			area.Left--
			return nil
		}
		if !line.Closed() {
			return vm.Tuple{}
		}
		ws.extent = ws.extent.Union(line)
		t.Reserve(mem.Bytes(line.Bottom-line.Top+1) * (vm.ValueSize + cellWeight))
		column := make(vm.Tuple, line.Bottom-line.Top+1)
		for i := range column {
			column[i] = ws.item(t, int(line.Top)+i, int(line.Left), values)
			t.Tick()
		}
		return column
	})
}

// item is a cell, or its value.
func (ws *worksheet) item(t *vm.Thread, row, column int, value bool) vm.Value {
	c := cell{ws, int32(row), int16(column), !ws.workbook.readOnly && ws.covered(row, column)}
	if value {
		return c.value(t)
	}
	if ws.workbook.readOnly && c.contents(t).Column == 0 {
		return emptyCell{}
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

func (ws *worksheet) cell(t *vm.Thread, row, column int) vm.Value {
	if _, n := ws.rows(t, xlsx.At(row, column), false).take(t, 1); n == 0 {
		return emptyCell{}
	}
	return ws.item(t, row, column, false)
}
