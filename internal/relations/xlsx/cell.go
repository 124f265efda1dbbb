package xlsx

import (
	"fmt"
	"strings"

	"github.com/skilleffect/skilleffect/internal/formats/xlsx"
	"github.com/skilleffect/skilleffect/internal/vm"
)

var (
	cellType         = &vm.Type{Module: "openpyxl.cell.cell", Name: "Cell"}
	mergedCellType   = &vm.Type{Module: "openpyxl.cell.cell", Name: "MergedCell"}
	readOnlyCellType = &vm.Type{Module: "openpyxl.cell.read_only", Name: "ReadOnlyCell"}
	emptyCellType    = &vm.Type{Module: "openpyxl.cell.read_only", Name: "EmptyCell"}
	arrayFormulaType = &vm.Type{Module: "openpyxl.worksheet.formula", Name: "ArrayFormula"}
)

// cell is a place in a sheet. Its contents are looked up when they are asked for.
type cell struct {
	sheet  *worksheet
	row    int32
	column int16
	merged bool
}

const cellWeight = 16

func (c cell) Type() *vm.Type {
	switch {
	case c.merged:
		return mergedCellType
	case c.sheet.workbook.readOnly:
		return readOnlyCellType
	}
	return cellType
}

func (c cell) coordinate() string { return xlsx.Name(int(c.row), int(c.column)) }

func (c cell) Repr(t *vm.Thread) string {
	return fmt.Sprintf("<%s %s.%s>", c.Type().Name, vm.Repr(t, vm.Str(c.sheet.title())), c.coordinate())
}

func (c cell) Compare(t *vm.Thread, op vm.Op, other vm.Value) vm.Value {
	if c.sheet.workbook.readOnly {
		t.AbstainHint("compare its value", "comparing a read-only cell is not supported")
	}
	return sameAs(t, op, c, other)
}

// Weight implements vm.Packable.
func (cell) Weight() int { return cellWeight }

// Pack implements vm.Packable.
func (c cell) Pack(p *vm.Packer) vm.Loader {
	p.Int(int64(c.row))
	p.Int(int64(c.column))
	return c.sheet
}

// Load implements vm.Loader.
func (ws *worksheet) Load(_ *vm.Thread, u *vm.Unpacker) vm.Value {
	row, column := int(u.Int()), int(u.Int())
	return cell{ws, int32(row), int16(column), !ws.workbook.readOnly && ws.covered(row, column)}
}

// contents lasts until a sheet is next used.
func (c cell) contents(t *vm.Thread) (found xlsx.Cell) {
	if c.merged {
		return found
	}
	if c.sheet.find(t, int(c.row), int(c.column), &found); found.Kind == xlsx.Blank && !c.sheet.workbook.readOnly {
		c.sheet.checkBlank(t, int(c.row), int(c.column))
	}
	return found
}

func (c cell) value(t *vm.Thread) vm.Value {
	found := c.contents(t)
	return c.sheet.workbook.value(t, &found)
}

func (c cell) dataType(t *vm.Thread) string {
	switch found := c.contents(t); found.Kind {
	case xlsx.Blank:
		return found.Declared()
	case xlsx.Int, xlsx.Float, xlsx.BigInt:
		return "n"
	case xlsx.Bool:
		return "b"
	case xlsx.DateTime, xlsx.Date, xlsx.Time, xlsx.Duration:
		return "d"
	case xlsx.Shared, xlsx.Text:
		return "s"
	case xlsx.Failure:
		return "e"
	default:
		c.value(t) // abstains if it is not known
		return "f"
	}
}

// style is that of a cell that the file has. Any other has the format General, whatever the first style says.
func (c cell) style(t *vm.Thread) xlsx.Style {
	found := c.contents(t)
	if found.Column == 0 {
		return xlsx.Style{Format: "General"}
	}
	style := c.sheet.workbook.Styles[found.Style]
	if style.Undefined {
		t.Abstain("cell %s has a number format that the workbook does not define", c.coordinate())
	}
	return style
}

// emptyCell fills the gaps of a read-only sheet.
type emptyCell struct{}

func (emptyCell) Type() *vm.Type         { return emptyCellType }
func (emptyCell) Repr(*vm.Thread) string { return "<EmptyCell>" }
func (emptyCell) Singleton()             {}

// arrayFormula is a range, a space and a formula.
type arrayFormula string

func (arrayFormula) Type() *vm.Type { return arrayFormulaType }

// lacking lists attributes that programs expect of every cell, and that a class does not have.
func lacking(class *vm.Type, names ...string) (members []vm.Member) {
	for _, name := range names {
		members = append(members, vm.Member{Name: name, Get: func(t *vm.Thread, _ vm.Value) vm.Value {
			return t.Raise(vm.AttributeError, "'%s' object has no attribute '%s'", class.Name, name)
		}})
	}
	return members
}

func cellClasses() []vm.Class {
	placed := func(more ...vm.Member) []vm.Member {
		return append(more,
			property("value", nil, func(t *vm.Thread, c cell) vm.Value { return c.value(t) }),
			property("row", vm.IntType, func(_ *vm.Thread, c cell) vm.Value { return vm.Int(c.row) }),
			property("column", vm.IntType, func(_ *vm.Thread, c cell) vm.Value { return vm.Int(c.column) }),
			property("coordinate", vm.StrType, func(_ *vm.Thread, c cell) vm.Value { return vm.Str(c.coordinate()) }),
			property("data_type", vm.StrType, func(t *vm.Thread, c cell) vm.Value { return vm.Str(c.dataType(t)) }),
			property("number_format", vm.StrType, func(t *vm.Thread, c cell) vm.Value { return vm.Str(c.style(t).Format) }),
			property("parent", nil, func(_ *vm.Thread, c cell) vm.Value { return c.sheet }))
	}
	full := func(more ...vm.Member) []vm.Member {
		return placed(append(more,
			property("column_letter", vm.StrType, func(_ *vm.Thread, c cell) vm.Value { return vm.Str(xlsx.Letters(int(c.column))) }),
			property("internal_value", nil, func(t *vm.Thread, c cell) vm.Value { return c.value(t) }),
			property("is_date", vm.BoolType, func(t *vm.Thread, c cell) vm.Value {
				kind := c.dataType(t)
				return vm.Bool(kind == "d" || kind == "n" && c.style(t).Date)
			}))...)
	}
	offset := method("offset", "row=, column=", nil, func(t *vm.Thread, c cell, a vm.Args) vm.Value {
		moved := func(at int32, i int) vm.Value { return vm.Binary(t, vm.Add, vm.Int(at), a.Or(i, vm.Int(0))) }
		return vm.CallMethod(t, c.sheet, "cell", moved(c.row, 0), moved(int32(c.column), 1))
	})
	part := func(name string, i int) vm.Member {
		return property(name, vm.StrType, func(_ *vm.Thread, f arrayFormula) vm.Value { return vm.Str(strings.SplitN(string(f), " ", 2)[i]) })
	}
	constant := func(name string, v vm.Value) vm.Member {
		return property(name, nil, func(*vm.Thread, emptyCell) vm.Value { return v })
	}
	return []vm.Class{
		{Type: cellType, Members: full(offset, property("col_idx", vm.IntType, func(_ *vm.Thread, c cell) vm.Value { return vm.Int(c.column) }))},
		{Type: readOnlyCellType, Members: full()},
		{Type: mergedCellType, Members: placed(lacking(mergedCellType, "column_letter", "col_idx", "is_date")...)},
		{Type: emptyCellType, Members: append(lacking(emptyCellType, "row", "column", "coordinate", "column_letter"),
			constant("value", vm.None), constant("is_date", vm.False), constant("number_format", vm.None), constant("data_type", vm.Str("n")))},
		{Type: arrayFormulaType, Members: []vm.Member{part("ref", 0), part("text", 1)}},
	}
}
