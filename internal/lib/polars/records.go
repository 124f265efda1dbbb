package polars

import (
	"math"
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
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
func FrameOfLines(t *vm.Thread, lines vm.Iterator, lazy bool) *Frame {
	loads, number := t.Library().Module("json").Member("loads"), 0
	next := func() *vm.Dict {
		for v := lines.Next(t); v != nil; v = lines.Next(t) {
			if number++; strings.Trim(vm.ToStr(t, v), "\r\n") == "" {
				continue
			}
			record, ok := vm.Call1(t, loads, v).(*vm.Dict)
			if t.Tick(); !ok || record.Len() == 0 || record.Len() != flatFields(vm.ToStr(t, v)) {
				refuseRecords(t, number, "is not an object of plain values under distinct keys")
			}
			return record
		}
		return nil
	}
	var first []*vm.Dict
	record := next()
	for ; record != nil && number <= inferredRecords; record = next() {
		if record.Len() > maxOrderedKeys {
			refuseRecords(t, number, "has so many keys that polars orders them by a hash")
		}
		first = append(first, record)
	}
	fields, rows := inferFields(t, first), int64(0)
	add := func(record *vm.Dict) {
		if rows++; !appendRecord(t, fields, record) {
			refuseRecords(t, number, "or one before it has a key or a type that differs from the first lines")
		}
	}
	for _, f := range fields {
		f.builder = t.Engine().NewBuilder(f.dtype.physical)
		defer f.builder.Discard()
	}
	for _, record := range first {
		add(record)
	}
	for ; record != nil; record = next() {
		add(record)
	}
	frame := &Frame{rows: t.Engine().Range(rows), lazy: lazy}
	return frame.holding(t, frame.rows, mapped(fields, func(f *field) Column {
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

// appendRecord reports false if the record does not fit the fields.
func appendRecord(t *vm.Thread, fields []*field, record *vm.Dict) bool {
	left := record.Len()
	for _, f := range fields {
		v := record.Get(t, f.name)
		if v != nil {
			left--
		}
		if v == nil || v == vm.None {
			f.builder.Append(column.Null(f.dtype.physical))
			continue
		}
		d, value, ok := unbox(v)
		if d == Int64 && f.dtype == Float64 {
			d, value = Float64, column.OfFloat(float64(value.Int))
		}
		if !ok || d != f.dtype || math.IsInf(value.Float, 0) {
			return false
		}
		f.builder.Append(value)
	}
	return left == 0
}
