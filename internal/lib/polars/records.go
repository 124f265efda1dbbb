package polars

import (
	"math"
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/json"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// maxOrderedKeys is the most keys of an object whose order polars keeps.
const maxOrderedKeys = 32

// field is one key of a file of records.
type field struct {
	name    vm.Value
	dtype   Dtype
	builder *engine.Builder
}

func refuseRecords(t *vm.Thread, line int, why string) {
	t.AbstainHint("read the file with json or pandas", "reading JSON lines with polars is not supported: line %d %s", line, why)
}

// FrameOfLines is read_ndjson, for flat records whose keys and types all show among the first.
func FrameOfLines(t *vm.Thread, file vm.LineSource, lazy bool) *Frame {
	loads, number := t.Library().Module("json").Member("loads"), 0
	next := func() (line string) {
		for line = file.NextLine(t); line != ""; line = file.NextLine(t) {
			if number++; line[0] == '{' || strings.Trim(line, "\r\n") != "" {
				break
			}
		}
		t.Tick()
		return line
	}
	decode := func(line string) *vm.Dict {
		record, ok := vm.Call1(t, loads, vm.Str(strings.Clone(line))).(*vm.Dict)
		if !ok || record.Len() == 0 || record.Len() != flatFields(line) {
			refuseRecords(t, number, "is not an object of plain values under distinct keys")
		}
		return record
	}
	var first []*vm.Dict
	line := next()
	for ; line != "" && number <= inferredRecords; line = next() {
		if first = append(first, decode(line)); first[len(first)-1].Len() > maxOrderedKeys {
			refuseRecords(t, number, "has so many keys that polars orders them by a hash")
		}
	}
	table := &recordTable{fields: inferFields(t, first)}
	for _, f := range table.fields {
		f.builder = t.Engine().NewBuilder(f.dtype.physical)
		defer f.builder.Discard()
	}
	endRow := func() {
		if table.EndRow(); table.misfit {
			refuseRecords(t, number, "or one before it has a key or a type that differs from the first lines")
		}
	}
	for _, record := range first {
		json.AddFields(record, table)
		endRow()
	}
	for splitter := json.NewSplitter(t, table); line != ""; line = next() {
		if !splitter.Split(line) {
			json.AddFields(decode(line), table)
		} else if table.misfit || table.hasZero && flatFields(line) < 0 {
			decode(line)
		}
		endRow()
	}
	frame := &Frame{rows: t.Engine().Range(table.rows), lazy: lazy}
	return frame.holding(t, frame.rows, mapped(table.fields, func(f *field) Column {
		return NewColumn(vm.ToStr(t, f.name), f.dtype, must(frame.rows.Attach(f.builder))(t))
	}))
}

// flatFields counts the keys of a valid line, repeats included. It returns -1 for
// nesting, and for a number that Python reads in its own way.
func flatFields(line string) (count int) {
	for i, quoted := strings.IndexByte(line, '{')+1, false; i < len(line); i++ {
		switch c := line[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == ':':
			count++
		case c == '{' || c == '[' || c == '-' && line[i+1] == '0' && line[i+2] != '.' && line[i-1]|0x20 != 'e':
			return -1
		}
	}
	return count
}

// inferFields orders keys as polars does: a record with more than all before it together puts its own first.
func inferFields(t *vm.Thread, records []*vm.Dict) (fields []*field) {
	named := map[vm.Value]*field{}
	for _, record := range records {
		var own []*field
		for name, v := range record.All() {
			if named[name] == nil {
				named[name] = &field{name: name, dtype: nullType}
			}
			own = append(own, named[name])
			if d, _, _ := unbox(v); named[name].dtype == nullType || named[name].dtype == Int64 && d == Float64 {
				named[name].dtype = d
			}
		}
		if t.Tick(); len(own) > len(fields) {
			fields, own = own, fields
		}
		fields = append(fields, slices.DeleteFunc(own, func(f *field) bool { return slices.Contains(fields, f) })...)
	}
	return fields
}

// recordTable is the json.Columns of a file's fields.
type recordTable struct {
	fields []*field
	rows   int64
	// misfit says that a key or a value has not fitted the fields, and hasZero that this row may have a "-0".
	misfit, hasZero bool
}

func (r *recordTable) Place(key string) int {
	i := slices.IndexFunc(r.fields, func(f *field) bool { return f.name == vm.Str(key) })
	r.misfit = r.misfit || i < 0
	return i
}

func (r *recordTable) Text(place int, text string) { r.add(place, column.OfText(text)) }

func (r *recordTable) Value(place int, v vm.Value) {
	if v == vm.None {
		return
	}
	_, value, ok := unbox(v)
	if value.Type == column.Int64 && r.fields[place].dtype.physical == column.Float64 {
		value = column.OfFloat(float64(value.Int))
	}
	r.hasZero = r.hasZero || v == vm.Int(0) || v == vm.Float(0)
	if r.misfit = r.misfit || !ok || math.IsInf(value.Float, 0); ok {
		r.add(place, value)
	}
}

// add tells the types of JSON apart by how they are stored, but for null, which is stored as a bool.
func (r *recordTable) add(place int, value column.Scalar) {
	if f := r.fields[place]; value.Type == f.dtype.physical && (value.Type != column.Bool || f.dtype == Boolean) {
		f.builder.Append(value)
	} else {
		r.misfit = true
	}
}

func (r *recordTable) EndRow() {
	r.rows, r.hasZero = r.rows+1, false
	for _, f := range r.fields {
		if f.builder.Len() < r.rows {
			f.builder.Append(column.Null(f.dtype.physical))
		}
	}
}
