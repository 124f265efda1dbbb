package parquet

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/files"
	"github.com/skilleffect/skilleffect/internal/lib/pandas"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Vocabulary implements relations.Relation.
func (Relation) Vocabulary() vm.Vocabulary {
	return vm.Vocabulary{Modules: []vm.Module{polarsModule(), {Name: "pandas", Members: []vm.Member{{
		Name: "read_parquet", Params: "path, engine=, columns=, *, filters=", Returns: pandas.DataFrameType, Effect: vm.Reads, Call: readFrame,
	}}}}}
}

func checkEngine(engine vm.Value) error {
	if name, _ := vm.AsStr(engine); engine != nil && name != "auto" && name != "pyarrow" {
		return relations.Unsupported("leave out engine=", "read_parquet() is supported with pyarrow only")
	}
	return nil
}

// metadata is what pandas stores beside a frame.
type metadata struct {
	// Indexes holds the names of fields, and descriptions of ranges.
	Indexes []json.RawMessage `json:"index_columns"`
	Axes    []described       `json:"column_indexes"`
	Columns []described       `json:"columns"`
}

type described struct {
	Name    any                       `json:"name"`
	Field   string                    `json:"field_name"`
	Pandas  string                    `json:"pandas_type"`
	Numpy   string                    `json:"numpy_type"`
	Details struct{ Timezone string } `json:"metadata"`
}

// frame is one call of read_parquet.
type frame struct {
	*Read
	t        *vm.Thread
	metadata metadata
	// fields and described are found by a field's name.
	fields    map[string]int
	described map[string]described
	// kept is the rows that pass the filters.
	kept *engine.Rows
}

func readFrame(t *vm.Thread, args vm.Args) vm.Value {
	t.Check(checkEngine(args.At[1]))
	f := &frame{Read: Open(t, readParquet, files.Arg(t, args, 0)), t: t, fields: map[string]int{}, described: map[string]described{}}
	f.readMetadata()
	if f.kept = f.Rows; args.Has(3) {
		f.kept = f.Rows.Filter(f.filter(args.At[3]))
	}
	index, indexed := f.index()
	var labels []vm.Value
	var columns []*pandas.Column
	for _, i := range f.chosen(args) {
		if !slices.Contains(indexed, i) {
			labels, columns = append(labels, f.label(f.Fields[i].Name)), append(columns, f.column(i))
		}
	}
	if len(columns) == 0 {
		f.abstain("reading no columns")
	}
	result := pandas.NewFrame(f.kept, labels, columns)
	index(result)
	if len(f.metadata.Axes) > 0 && f.metadata.Axes[0].Name != nil {
		vm.SetAttr(t, vm.Attr(t, result, "columns"), "name", f.name(f.metadata.Axes[0].Name))
	}
	return result
}

func (f *frame) abstain(what string) {
	f.t.Abstain("read_parquet() of %s is not supported with %s", f.source.path, what)
}

func (f *frame) readMetadata() {
	if f.Pandas != "" && json.Unmarshal([]byte(f.Pandas), &f.metadata) != nil {
		f.abstain("its damaged pandas metadata")
	}
	for i := range f.Fields {
		f.fields[f.Fields[i].Name] = i
	}
	for _, d := range f.metadata.Columns {
		if f.described[d.Field] = d; d.Field == "" && d.Name != "" {
			f.abstain("metadata from before pandas 0.23")
		}
	}
	switch {
	case len(f.fields) != len(f.Fields):
		f.abstain("two columns of one name")
	case len(f.metadata.Axes) > 1:
		f.abstain("several levels of column labels")
	}
}

// chosen lists the fields that columns= names.
func (f *frame) chosen(args vm.Args) (fields []int) {
	if !args.Has(2) {
		for i := range f.Fields {
			fields = append(fields, i)
		}
		return fields
	}
	list, ok := args.At[2].(*vm.List)
	if !ok {
		args.Unsupported(f.t, 2)
	}
	for name := range vm.Iterate(f.t, list) {
		i := f.find(name)
		if slices.Contains(fields, i) {
			f.abstain("a repeated name in columns=")
		}
		fields = append(fields, i)
	}
	return fields
}

var arrowInvalid = &vm.Type{Module: "pyarrow.lib", Name: "ArrowInvalid", Base: vm.ValueError}

func (f *frame) find(v vm.Value) int {
	name, isText := vm.AsStr(v)
	i, found := f.fields[name]
	switch {
	case !isText, strings.HasPrefix(name, "."), !found && (strings.Contains(name, ".") || strings.HasPrefix(name, "__")):
		f.abstain("the column " + vm.Repr(f.t, v))
	case !found:
		f.t.RaiseInexact(arrowInvalid, "No match for FieldRef.Name(%s) in %s", name, f.source.path)
	}
	return i
}

func (f *frame) name(v any) vm.Value {
	text, ok := v.(string)
	if v == nil {
		return vm.None
	} else if !ok {
		f.abstain("a stored name that is not text")
	}
	return vm.Str(text)
}

func (f *frame) label(field string) vm.Value {
	if d, ok := f.described[field]; ok && d.Name != field {
		f.abstain("a column that is stored under another name")
	}
	if len(f.metadata.Axes) == 0 {
		return vm.Str(field)
	}
	axis := f.metadata.Axes[0]
	if n, err := strconv.ParseInt(field, 10, 64); err == nil && axis.Pandas == "int64" && axis.Numpy == "int64" {
		return vm.Int(n)
	}
	if axis.Pandas != "unicode" || axis.Numpy != "str" && axis.Numpy != "object" {
		f.abstain("column labels of type " + axis.Pandas)
	}
	return vm.Str(field)
}

// index returns what gives a frame its stored index, and the fields that this takes.
func (f *frame) index() (apply func(*pandas.DataFrame), fields []int) {
	var names []vm.Value
	var levels []*pandas.Column
	for _, raw := range f.metadata.Indexes {
		var field string
		if json.Unmarshal(raw, &field) != nil {
			return f.rangeIndex(raw), nil
		}
		i, ok := f.fields[field]
		d, known := f.described[field]
		if !ok || !known {
			f.abstain("an index that is not in the file")
		}
		if d.Name == field && strings.HasPrefix(field, "__index_level_") {
			d.Name = nil
		}
		fields, names, levels = append(fields, i), append(names, f.name(d.Name)), append(levels, f.column(i))
	}
	return func(result *pandas.DataFrame) {
		if levels != nil {
			result.Index = &pandas.Index{Rows: f.kept, Levels: levels, Names: names}
		}
	}, fields
}

// rangeIndex restores a RangeIndex, unless the filters have dropped rows.
func (f *frame) rangeIndex(raw json.RawMessage) func(*pandas.DataFrame) {
	var r struct {
		Kind              string
		Name              any
		Start, Stop, Step int32
	}
	if json.Unmarshal(raw, &r) != nil || r.Kind != "range" || r.Step == 0 || len(f.metadata.Indexes) > 1 {
		f.abstain("this kind of stored index")
	}
	span := vm.Range{Start: int64(r.Start), Stop: int64(r.Stop), Step: int64(r.Step)}
	return func(result *pandas.DataFrame) {
		if r.Start == 0 && r.Step == 1 && r.Name == nil {
			return
		}
		n, err := f.kept.Count()
		if f.t.Check(err); n == int64(span.Len()) {
			result.Index = pandas.NewRangeIndex(f.kept, span, f.name(r.Name))
		}
	}
}
