package xlsx

import (
	"path"
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/formats/xlsx"
	"github.com/skilleffect/skilleffect/internal/lib/files"
	"github.com/skilleffect/skilleffect/internal/vm"
)

var (
	workbookType    = &vm.Type{Module: "openpyxl.workbook.workbook", Name: "Workbook"}
	invalidFileType = &vm.Type{Module: "openpyxl.utils.exceptions", Name: "InvalidFileException", Base: vm.ExceptionType}
)

// workbook is what load_workbook returns.
type workbook struct {
	*book
	readOnly, formulas, closed bool
	sheets                     []*worksheet
}

func openpyxlModules() []vm.Module {
	return []vm.Module{
		{Name: "openpyxl", Members: []vm.Member{{
			Name: "load_workbook", Params: "filename, read_only=, keep_vba=, data_only=, keep_links=", Returns: workbookType, Effect: vm.Reads, Call: newWorkbook,
		}}},
		{Name: "openpyxl.utils.exceptions", Members: []vm.Member{{Name: invalidFileType.Name, Value: invalidFileType}}},
		{Name: "openpyxl.cell", Members: []vm.Member{{Name: "Cell", Value: cellType}, {Name: "MergedCell", Value: mergedCellType}}},
		{Name: "openpyxl.cell.cell", Members: []vm.Member{{Name: "Cell", Value: cellType}, {Name: "MergedCell", Value: mergedCellType}}},
		{Name: "openpyxl.worksheet.worksheet", Members: []vm.Member{{Name: "Worksheet", Value: worksheetType}}},
		{Name: "openpyxl.worksheet.formula", Members: []vm.Member{{Name: "ArrayFormula", Value: arrayFormulaType}}},
		{Name: "zipfile", Members: []vm.Member{{Name: badZipFile.Name, Value: badZipFile}}},
	}
}

func newWorkbook(t *vm.Thread, a vm.Args) vm.Value {
	name := files.Arg(t, a, 0)
	wb := &workbook{readOnly: a.Bool(t, 1, false), formulas: !a.Bool(t, 3, false)}
	switch extension := strings.ToLower(path.Ext(strings.TrimLeft(path.Base(name), "."))); extension {
	case ".xlsx", ".xlsm", ".xltx", ".xltm":
	default:
		t.RaiseInexact(invalidFileType, "openpyxl does not support the %s file format; it reads .xlsx, .xlsm, .xltx and .xltm", extension)
	}
	wb.book = openBook(t, loadWorkbook, name)
	for tab := range wb.Tabs {
		wb.sheets = append(wb.sheets, &worksheet{workbook: wb, tab: tab})
	}
	if wb.readOnly {
		wb.owe(t, reading{wb.formulas, 1})
	} else {
		wb.owe(t, reading{wb.formulas, xlsx.MaxRow})
	}
	return wb
}

func workbookClasses() []vm.Class {
	return []vm.Class{{Type: workbookType, Members: []vm.Member{
		property("sheetnames", vm.ListType, func(t *vm.Thread, wb *workbook) vm.Value {
			names := vm.NewList()
			for _, tab := range wb.Tabs {
				names.Append(t, vm.Str(tab.Name))
			}
			return names
		}),
		property("worksheets", vm.ListType, func(t *vm.Thread, wb *workbook) vm.Value { return wb.list(false) }),
		property("chartsheets", vm.ListType, func(t *vm.Thread, wb *workbook) vm.Value { return wb.list(true) }),
		property("active", nil, func(_ *vm.Thread, wb *workbook) vm.Value {
			if wb.Active >= len(wb.sheets) {
				return vm.None
			}
			return wb.sheets[wb.Active]
		}),
		property("read_only", vm.BoolType, func(_ *vm.Thread, wb *workbook) vm.Value { return vm.Bool(wb.readOnly) }),
		property("data_only", vm.BoolType, func(_ *vm.Thread, wb *workbook) vm.Value { return vm.Bool(!wb.formulas) }),
		method("close", "", vm.NoneType, func(_ *vm.Thread, wb *workbook, _ vm.Args) vm.Value {
			wb.closed = true
			return vm.None
		}),
	}}}
}

func (wb *workbook) list(charts bool) *vm.List {
	var sheets []vm.Value
	for i, ws := range wb.sheets {
		if wb.Tabs[i].Chart == charts {
			sheets = append(sheets, ws)
		}
	}
	return vm.NewList(sheets...)
}

func (wb *workbook) find(t *vm.Thread, title vm.Value) int {
	return slices.IndexFunc(wb.sheets, func(ws *worksheet) bool { return vm.Equal(t, vm.Str(ws.title()), title) })
}

func (*workbook) Type() *vm.Type                                { return workbookType }
func (wb *workbook) Iter(t *vm.Thread) vm.Iterator              { return vm.Iter(t, wb.list(false)) }
func (wb *workbook) Contains(t *vm.Thread, title vm.Value) bool { return wb.find(t, title) >= 0 }

func (wb *workbook) GetItem(t *vm.Thread, title vm.Value) vm.Value {
	i := wb.find(t, title)
	if i < 0 {
		e := vm.NewException(vm.KeyError, "Worksheet %s does not exist.", vm.Format(t, title, ""))
		e.Hint = "the sheets are " + vm.Repr(t, vm.Attr(t, wb, "sheetnames"))
		t.Throw(e)
	}
	return wb.sheets[i]
}
