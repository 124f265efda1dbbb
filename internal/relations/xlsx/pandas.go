package xlsx

import (
	"strings"

	"github.com/skilleffect/skilleffect/internal/lib/files"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/vm"
)

var excelFileType = &vm.Type{Module: "pandas", Name: "ExcelFile", EntersSelf: true}

// excel is an ExcelFile.
type excel struct {
	*book
	// tabs are the worksheets, without the charts.
	tabs   []int
	closed bool
}

const readKeywords = "dtype=, skiprows=, nrows=, na_values=, keep_default_na=, na_filter=, parse_dates=, skipfooter="

func pandasModules() []vm.Module {
	return []vm.Module{{Name: "pandas", Members: []vm.Member{
		{Name: "ExcelFile", Value: excelFileType},
		{
			Name: "read_excel", Params: "io, sheet_name=, *, header=, names=, index_col=, usecols=, engine=, " + readKeywords, Effect: vm.Reads,
			Call: func(t *vm.Thread, a vm.Args) vm.Value {
				x, ok := a.At[0].(*excel)
				if t.Check(checkEngine(a.Named("engine"))); !ok {
					x = openExcel(t, readExcel, a)
				}
				return x.parse(t, a)
			},
		},
	}}}
}

func pandasClasses() []vm.Class {
	return []vm.Class{{
		Type: excelFileType,
		New: &vm.Member{Name: "ExcelFile", Params: "path_or_buffer, engine=", Returns: excelFileType, Effect: vm.Reads, Call: func(t *vm.Thread, a vm.Args) vm.Value {
			t.Check(checkEngine(a.Named("engine")))
			return openExcel(t, excelFile, a)
		}},
		Members: []vm.Member{
			property("sheet_names", vm.ListType, func(t *vm.Thread, x *excel) vm.Value { return x.names(t) }),
			method("parse", "sheet_name=, header=, names=, index_col=, usecols=, *, "+readKeywords, nil, func(t *vm.Thread, x *excel, a vm.Args) vm.Value {
				return x.parse(t, a)
			}),
			method("close", "", vm.NoneType, func(t *vm.Thread, x *excel, _ vm.Args) vm.Value {
				x.Exit(t, nil)
				return vm.None
			}),
		},
	}}
}

func checkEngine(engine vm.Value) error {
	if name, _ := vm.AsStr(engine); engine != nil && engine != vm.None && name != "openpyxl" {
		return relations.Unsupported("leave out engine=", "only the openpyxl engine is supported")
	}
	return nil
}

func openExcel(t *vm.Thread, call string, a vm.Args) *excel {
	path, engine := files.Arg(t, a, 0), a.Named("engine")
	chosen := engine != nil && engine != vm.None
	head := make([]byte, 4)
	n, _ := input(t, path).ReadAt(head, 0) // a failure shows when the book is opened
	switch start := string(head[:n]); {
	case chosen, start == "PK\x03\x04":
	case start == "\xd0\xcf\x11\xe0", strings.HasPrefix(start, "\x09"):
		t.AbstainHint("save it as .xlsx, without a password", "%s is an old .xls workbook or is encrypted, which is not supported", path)
	case n == int(min(files.Size(t, path), 4)):
		t.Raise(vm.ValueError, "Excel file format cannot be determined, you must specify an engine manually.")
	}
	x := &excel{book: openBook(t, call, path)}
	if !chosen && !x.Has("xl/workbook.xml") {
		t.AbstainHint(`pass engine="openpyxl"`, "%s keeps its workbook in an unusual place", path)
	}
	x.owe(t, reading{until: 1})
	for i, tab := range x.Tabs {
		if !tab.Chart {
			x.tabs = append(x.tabs, i)
		}
	}
	return x
}

func (*excel) Type() *vm.Type              { return excelFileType }
func (x *excel) Enter(*vm.Thread) vm.Value { return x }

func (x *excel) Exit(*vm.Thread, *vm.Exception) bool {
	x.closed = true
	return false
}

func (x *excel) names(t *vm.Thread) *vm.List {
	names := vm.NewList()
	for _, tab := range x.tabs {
		names.Append(t, vm.Str(x.Tabs[tab].Name))
	}
	return names
}

// parse returns a frame, or a dict of them.
func (x *excel) parse(t *vm.Thread, a vm.Args) vm.Value {
	if x.closed {
		t.Abstain("reading a closed ExcelFile is not supported")
	}
	o, which := parseOptions(t, a), a.Named("sheet_name")
	switch which {
	case nil:
		which = vm.Int(0)
	case vm.None:
		which = x.names(t)
	}
	list, several := which.(*vm.List)
	if !several {
		return x.frame(t, x.find(t, which), o)
	}
	if list.Len() == 0 {
		t.Raise(vm.ValueError, "Sheet name is an empty list")
	}
	frames := vm.NewDict(0)
	for name := range vm.Iterate(t, list) {
		frames.Set(t, name, x.frame(t, x.find(t, name), o))
	}
	return frames
}

func (x *excel) find(t *vm.Thread, which vm.Value) int {
	if n, ok := which.(vm.Int); ok && int(n) >= len(x.tabs) {
		t.Raise(vm.ValueError, "Worksheet index %d is invalid, %d worksheets found", n, len(x.tabs))
	} else if ok && int(n) >= -len(x.tabs) {
		return x.tabs[(int(n)+len(x.tabs))%len(x.tabs)]
	}
	name, ok := vm.AsStr(which)
	if !ok {
		t.Abstain("sheet_name=%s is not supported", vm.Repr(t, which))
	}
	for _, tab := range x.tabs {
		if x.Tabs[tab].Name == name {
			return tab
		}
	}
	e := vm.NewException(vm.ValueError, "Worksheet named '%s' not found", name)
	e.Hint = "the sheets are " + vm.Repr(t, x.names(t))
	panic(t.Throw(e))
}
