package xlsx

import (
	"fmt"
	"strings"

	"github.com/skilleffect/skilleffect/internal/formats/xlsx"
	"github.com/skilleffect/skilleffect/internal/vm"
)

var (
	worksheetType  = &vm.Type{Module: "openpyxl.worksheet.worksheet", Name: "Worksheet"}
	readOnlyType   = &vm.Type{Module: "openpyxl.worksheet._read_only", Name: "ReadOnlyWorksheet"}
	chartsheetType = &vm.Type{Module: "openpyxl.chartsheet.chartsheet", Name: "Chartsheet"}
)

// worksheet is a tab of a workbook, in either mode.
type worksheet struct {
	workbook *workbook
	tab      int
	sheet    *xlsx.Sheet
	// extent is what a read-only sheet believes of its size, with zeros for
	// unknown. In a normal one it covers every cell, and looking at a cell creates it.
	extent xlsx.Range

	// merged and linked are the ranges that cross row crossed.
	crossed        int
	merged, linked []xlsx.Range
	// A search of row found.row has read up to found.column, and left so many bytes.
	found struct{ row, column, left int }
}

// preview is how many rows a read-only sheet loads at first.
const preview = 256

func (ws *worksheet) title() string { return ws.workbook.Tabs[ws.tab].Name }

func (ws *worksheet) Type() *vm.Type {
	switch {
	case ws.workbook.Tabs[ws.tab].Chart:
		return chartsheetType
	case ws.workbook.readOnly:
		return readOnlyType
	}
	return worksheetType
}

func (ws *worksheet) Repr(t *vm.Thread) string {
	if ws.Type() == readOnlyType {
		t.AbstainHint("print its title", "the text of a read-only sheet holds its address")
	}
	return fmt.Sprintf(`<%s "%s">`, ws.Type().Name, ws.title())
}

func (ws *worksheet) Compare(t *vm.Thread, op vm.Op, other vm.Value) vm.Value {
	if other.Type() == chartsheetType && other != ws {
		t.Abstain("comparing chart sheets is not supported")
	}
	return sameAs(t, op, ws, other)
}

// open reads the sheet, if that is still to do.
func (ws *worksheet) open(t *vm.Thread) *worksheet {
	switch wb := ws.workbook; {
	case ws.sheet != nil:
	case ws.Type() == chartsheetType:
		t.AbstainHint("use wb.worksheets", "%q is a chart sheet, which has no cells", ws.title())
	case wb.readOnly:
		ws.sheet = wb.load(t, ws.tab, wb.formulas, preview)
		ws.extent = ws.sheet.Declared
		ws.extent.Top, ws.extent.Left = max(ws.extent.Top, 1), max(ws.extent.Left, 1)
	default:
		sheet := wb.load(t, ws.tab, wb.formulas, xlsx.MaxRow)
		commented, err := sheet.Commented()
		wb.check(t, err)
		ws.sheet, ws.extent = sheet, sheet.Used.Union(commented)
		for _, ranges := range [][]xlsx.Range{sheet.Merged.All, sheet.Linked.All} {
			for _, r := range ranges {
				ws.extent = ws.extent.Union(r)
			}
		}
	}
	return ws
}

// bounds is the sheet's min_row, min_column, max_row and max_column.
func (ws *worksheet) bounds(t *vm.Thread) xlsx.Range {
	if ws.open(t).extent == (xlsx.Range{}) {
		return xlsx.At(1, 1)
	}
	return ws.extent
}

// reach reads a read-only sheet as far as a row. Past the preview, a program is likely to want it all.
func (ws *worksheet) reach(t *vm.Thread, row, last int) {
	if !ws.sheet.Reaches(row) {
		ws.sheet, ws.found.row = ws.workbook.load(t, ws.tab, ws.workbook.formulas, max(row, last)), 0
	}
}

func (ws *worksheet) row(t *vm.Thread, number int) xlsx.Row {
	if ws.sheet.Thrashing() {
		ws.sheet, ws.found.row = ws.workbook.inlined(t, ws.sheet), 0
	}
	row, err := ws.sheet.Row(number)
	ws.workbook.check(t, err)
	return row
}

// find reads the cell at a place, and reports whether the file has one. A walk along a row takes linear time.
func (ws *worksheet) find(t *vm.Thread, number, column int, c *xlsx.Cell) bool {
	row, at := ws.row(t, number), &ws.found
	if at.row == number && at.column <= column {
		row = row[len(row)-at.left:]
	}
	row = row.Near(column)
	for left := len(row); row.Next(c) && c.Column <= column; left = len(row) {
		if at.row, at.column, at.left = number, c.Column, left; c.Column == column {
			return true
		}
	}
	*c = xlsx.Cell{}
	return false
}

// cross reports whether a merged range or a hyperlink covers some of a row.
func (ws *worksheet) cross(row int) bool {
	if ws.crossed != row {
		ws.crossed, ws.merged, ws.linked = row, ws.sheet.Merged.Crossing(ws.merged[:0], row), ws.sheet.Linked.Crossing(ws.linked[:0], row)
	}
	return len(ws.merged)+len(ws.linked) > 0
}

// covered reports whether a merged range hides a cell.
func (ws *worksheet) covered(row, column int) bool {
	ws.cross(row)
	for _, r := range ws.merged {
		if int(r.Left) <= column && column <= int(r.Right) && (int(r.Left) < column || int(r.Top) < row) {
			return true
		}
	}
	return false
}

// checkBlank abstains on an empty cell with a hyperlink, whose target openpyxl makes its value.
func (ws *worksheet) checkBlank(t *vm.Thread, row, column int) {
	ws.cross(row)
	area, linked := xlsx.At(row, column), ws.linked
	for _, r := range ws.merged {
		// A link on a hidden cell moves to the first cell of its merged range.
		if r.Top == area.Top && r.Left == area.Left && len(ws.sheet.Linked.All) > 0 {
			area, linked = r, ws.sheet.Linked.All
		}
	}
	for _, r := range linked {
		if r.Left <= area.Right && area.Left <= r.Right && r.Top <= area.Bottom && area.Top <= r.Bottom {
			t.AbstainHint("pass read_only=True", "the empty cell %s has a hyperlink, which is not supported", xlsx.Name(row, column))
		}
	}
}

func worksheetClasses() []vm.Class {
	title := property("title", vm.StrType, func(_ *vm.Thread, ws *worksheet) vm.Value { return vm.Str(ws.title()) })
	side := func(name string, get func(xlsx.Range) int32) vm.Member {
		return property(name, nil, func(t *vm.Thread, ws *worksheet) vm.Value {
			if n := get(ws.bounds(t)); n > 0 {
				return vm.Int(n)
			}
			return vm.None
		})
	}
	common := []vm.Member{
		title,
		property("sheet_state", vm.StrType, func(_ *vm.Thread, ws *worksheet) vm.Value { return vm.Str(ws.workbook.Tabs[ws.tab].State) }),
		property("parent", workbookType, func(_ *vm.Thread, ws *worksheet) vm.Value { return ws.workbook }),
		side("min_row", func(r xlsx.Range) int32 { return r.Top }),
		side("max_row", func(r xlsx.Range) int32 { return r.Bottom }),
		side("min_column", func(r xlsx.Range) int32 { return r.Left }),
		side("max_column", func(r xlsx.Range) int32 { return r.Right }),
		method("cell", "row, column", nil, func(t *vm.Thread, ws *worksheet, a vm.Args) vm.Value {
			row, column := a.Int(t, 0, 0), a.Int(t, 1, 0)
			if row < 1 || column < 1 {
				t.Raise(vm.ValueError, "Row or column values must be at least 1")
			}
			return ws.cell(t, place(t, a, 0, xlsx.MaxRow), place(t, a, 1, xlsx.MaxColumn))
		}),
		method("iter_rows", "min_row=, max_row=, min_col=, max_col=, values_only=", vm.IteratorType, func(t *vm.Thread, ws *worksheet, a vm.Args) vm.Value {
			return ws.rows(t, area(t, a, 0, 2), a.Bool(t, 4, false))
		}),
		property("rows", vm.IteratorType, func(t *vm.Thread, ws *worksheet) vm.Value { return ws.Iter(t) }),
		property("values", vm.IteratorType, func(_ *vm.Thread, ws *worksheet) vm.Value {
			return &rows{sheet: ws, values: true} // it looks at the sheet's size only when it starts
		}),
	}
	dimensions := func(t *vm.Thread, ws *worksheet) vm.Value { return vm.Str(ws.bounds(t).String()) }
	normal := []vm.Member{
		property("dimensions", vm.StrType, dimensions),
		method("calculate_dimension", "", vm.StrType, func(t *vm.Thread, ws *worksheet, _ vm.Args) vm.Value { return dimensions(t, ws) }),
		method("iter_cols", "min_col=, max_col=, min_row=, max_row=, values_only=", vm.IteratorType, func(t *vm.Thread, ws *worksheet, a vm.Args) vm.Value {
			return ws.columns(t, area(t, a, 2, 0), a.Bool(t, 4, false))
		}),
		property("columns", vm.IteratorType, func(t *vm.Thread, ws *worksheet) vm.Value { return ws.columns(t, xlsx.Range{}, false) }),
		property("merged_cells", mergedRangesType, func(t *vm.Thread, ws *worksheet) vm.Value { return mergedRanges{ws.open(t)} }),
	}
	readOnly := []vm.Member{
		method("calculate_dimension", "force=", vm.StrType, func(t *vm.Thread, ws *worksheet, a vm.Args) vm.Value {
			if ws.bounds(t).Bottom == 0 && vm.Truth(t, a.Or(0, vm.False)) {
				ws.measure(t)
			} else if ws.extent.Bottom == 0 {
				t.Raise(vm.ValueError, "Worksheet is unsized, use calculate_dimension(force=True)")
			}
			return dimensions(t, ws)
		}),
		method("reset_dimensions", "", vm.NoneType, func(t *vm.Thread, ws *worksheet, _ vm.Args) vm.Value {
			ws.open(t)
			ws.extent.Bottom, ws.extent.Right = 0, 0
			return vm.None
		}),
	}
	return []vm.Class{
		{Type: worksheetType, Members: append(normal, common...)},
		{Type: readOnlyType, Members: append(readOnly, common...)},
		{Type: chartsheetType, Members: []vm.Member{title}},
	}
}

// measure finds the size of a read-only sheet that has none.
func (ws *worksheet) measure(t *vm.Thread) {
	if ws.reach(t, xlsx.MaxRow, xlsx.MaxRow); ws.sheet.Used.Bottom == 0 || ws.workbook.closed {
		t.Abstain("calculate_dimension() is not supported on an empty or closed sheet")
	}
	ws.extent.Bottom, ws.extent.Right = ws.sheet.Used.Bottom, ws.sheet.Used.Right
}

// place reads the number of a row or a column, which is 0 if it is not given.
func place(t *vm.Thread, a vm.Args, i, limit int) int {
	if !a.Has(i) {
		return 0
	}
	// A cell keeps the object that it was made with, so a numpy integer could show.
	n, ok := a.At[i].(vm.Int)
	if !ok || n < 0 || int64(n) > int64(limit) {
		a.Unsupported(t, i)
	}
	return int(n)
}

func area(t *vm.Thread, a vm.Args, rows, columns int) xlsx.Range {
	return xlsx.Range{
		Top: int32(place(t, a, rows, xlsx.MaxRow)), Bottom: int32(place(t, a, rows+1, xlsx.MaxRow)),
		Left: int32(place(t, a, columns, xlsx.MaxColumn)), Right: int32(place(t, a, columns+1, xlsx.MaxColumn)),
	}
}

func (ws *worksheet) Iter(t *vm.Thread) vm.Iterator { return ws.rows(t, xlsx.Range{}, false) }

func (ws *worksheet) GetItem(t *vm.Thread, key vm.Value) vm.Value {
	text, _ := vm.AsStr(key)
	switch key := key.(type) {
	case vm.Int:
		text = vm.ToStr(t, key)
	case *vm.Slice:
		text = vm.ToStr(t, key.Start) + ":" + vm.ToStr(t, key.Stop)
	}
	r, ok := xlsx.ParseRange(text)
	if !ok || r.Top == 0 && ws.Type() == readOnlyType {
		t.AbstainHint("use iter_rows()", "[%s] is not supported on this sheet", vm.Repr(t, key))
	}
	var lines vm.Tuple
	switch {
	case r.Top == 0:
		lines = vm.Collect(t, ws.columns(t, r, false))
	case r.Left == 0, strings.Contains(text, ":"):
		lines = vm.Collect(t, ws.rows(t, r, false))
	default:
		return ws.cell(t, int(r.Top), int(r.Left))
	}
	if r.Top == 0 && r.Left == r.Right || r.Left == 0 && r.Top == r.Bottom {
		return vm.GetItem(t, lines, vm.Int(0))
	}
	return lines
}
