package fcs

import (
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

const exceptions = "flowio.exceptions"

var (
	flowDataType = &vm.Type{Module: "flowio.flowdata", Name: "FlowData"}
	arrayType    = &vm.Type{Module: "array", Name: "array"}

	flowIOException       = &vm.Type{Module: exceptions, Name: "FlowIOException", Base: vm.ExceptionType}
	parsingError          = &vm.Type{Module: exceptions, Name: "FCSParsingError", Base: flowIOException}
	discrepancyError      = &vm.Type{Module: exceptions, Name: "DataOffsetDiscrepancyError", Base: parsingError}
	multipleDataSetsError = &vm.Type{Module: exceptions, Name: "MultipleDataSetsError", Base: flowIOException}
)

const switches = "ignore_offset_error=, ignore_offset_discrepancy=, use_header_offsets=, only_text="

// Vocabulary implements relations.Relation.
func (Relation) Vocabulary() vm.Vocabulary {
	class := func(c *vm.Type) vm.Member { return vm.Member{Name: c.Name, Value: c} }
	return vm.Vocabulary{
		Modules: []vm.Module{
			{Name: "flowio", Members: []vm.Member{class(flowDataType), {
				Name: "read_multiple_data_sets", Params: "filename_or_handle, " + switches, Returns: vm.ListType, Effect: vm.Reads, Call: readAll,
			}}},
			{Name: "numpy", Members: []vm.Member{{Name: "frombuffer", Params: "buffer, dtype", Returns: numpy.ArrayType, Call: fromBuffer}}},
			{Name: "flowio.flowdata", Members: []vm.Member{class(flowDataType)}},
			{Name: exceptions, Members: []vm.Member{class(flowIOException), class(parsingError), class(discrepancyError), class(multipleDataSetsError)}},
		},
		Classes: []vm.Class{
			{Type: flowDataType, Members: flowDataMembers(), New: &vm.Member{
				Name: "FlowData", Params: "fcs_file, " + switches + ", nextdata_offset=, null_channel_list=", Returns: flowDataType, Effect: vm.Reads, Call: readOne,
			}},
			{Type: arrayType, Members: []vm.Member{
				{Name: "typecode", Returns: vm.StrType, Get: func(_ *vm.Thread, self vm.Value) vm.Value { return vm.Str(self.(*events).typecode()) }},
				{Name: "itemsize", Returns: vm.IntType, Get: func(_ *vm.Thread, self vm.Value) vm.Value { return vm.Int(self.(*events).dtype.Size()) }},
				{Name: "tolist", Returns: vm.ListType, Call: func(t *vm.Thread, a vm.Args) vm.Value { return vm.ListOf(t, a.Self) }},
			}},
		},
	}
}

func flowDataMembers() []vm.Member {
	members := []vm.Member{
		{Name: "events", Get: func(t *vm.Thread, self vm.Value) vm.Value { return self.(*flowData).flat(t) }},
		{Name: "as_array", Params: "preprocess=", Returns: numpy.ArrayType, Call: func(t *vm.Thread, a vm.Args) vm.Value { return a.Self.(*flowData).asArray(t, a) }},
	}
	add := func(kind *vm.Type, names ...string) {
		for _, name := range names {
			members = append(members, vm.Member{Name: name, Returns: kind, Get: func(_ *vm.Thread, self vm.Value) vm.Value { return self.(*flowData).attributes[name] }})
		}
	}
	add(vm.StrType, "name", "version", "data_type")
	add(vm.IntType, "file_size", "channel_count", "event_count")
	add(vm.DictType, "header", "text", "analysis", "channels")
	add(vm.ListType, "pnn_labels", "pns_labels", "pnr_values", "fluoro_indices", "scatter_indices")
	add(nil, "time_index", "null_channels")
	return members
}

// flat is FlowData.events.
func (d *flowData) flat(t *vm.Thread) vm.Value {
	switch {
	case d.events == nil:
		return vm.None
	case !d.events.mixed():
		return d.events
	case d.list == nil:
		d.list = vm.ListOf(t, d.events)
	}
	return d.list
}

func parseSwitches(t *vm.Thread, a vm.Args) options {
	on := func(i int) bool { return vm.Truth(t, a.Or(i, vm.False)) }
	return options{ignoreOffsetError: on(1), ignoreDiscrepancy: on(2), useHeaderOffsets: on(3), onlyText: on(4), nullChannels: new(vm.List)}
}

func readOne(t *vm.Thread, a vm.Args) vm.Value {
	o := parseSwitches(t, a)
	if o.chosen = a.Has(5); o.chosen {
		if o.offset = int64(a.Int(t, 5, 0)); o.offset < 0 || o.offset > maxNumber {
			a.Unsupported(t, 5)
		}
	}
	if a.Has(6) {
		o.nullChannels = a.At[6]
	}
	return open(t, openFile(t, a), o)
}

func readAll(t *vm.Thread, a vm.Args) vm.Value {
	f, sets := openFile(t, a), new(vm.List)
	for offset := int64(0); ; {
		f.loan.Check(t)
		o := parseSwitches(t, a)
		o.chosen, o.offset = true, offset
		set := open(t, f, o)
		sets.Append(t, set)
		next := set.keyword(t, "nextdata")
		if next == 0 {
			return sets
		} else if next < 0 {
			t.Raise(multipleDataSetsError, "Input file contains invalid negative byte offset to next data set")
		} else if offset += next; next > f.size {
			f.damaged(t, "$NEXTDATA points past its end")
		}
	}
}

func fromBuffer(t *vm.Thread, a vm.Args) vm.Value {
	e, ok := a.At[0].(*events)
	if d, _ := numpy.ParseDtype(a.At[1]); !ok || d != e.dtype || e.count == 0 {
		t.Abstain("numpy.frombuffer is supported only on the events of an FCS file, with their own dtype")
	}
	return e.ToArray(t)
}
