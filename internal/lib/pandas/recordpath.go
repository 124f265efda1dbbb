package pandas

import (
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// normalizeBelow is json_normalize with record_path=: a row for each record under
// one key of each object, beside the fields of that object that meta= names.
func normalizeBelow(c call, objects vm.Value, separator string) vm.Value {
	t, path := c.t, c.keyPath("record_path", c.raw("record_path"))
	if len(path) != 1 {
		c.unsupported("record_path")
	}
	var meta [][]string
	if list, ok := c.arg("meta").(*vm.List); ok {
		meta = mapped(list.Items(t), func(v vm.Value) []string { return c.keyPath("meta", v) })
	} else if c.arg("meta") != nil {
		meta = [][]string{c.keyPath("meta", c.raw("meta"))}
	}
	records, repeated := vm.NewList(), mapped(meta, func([]string) *vm.List { return vm.NewList() })
	// kinds has, for each of meta, whether it has been text and whether it has been anything else.
	kinds := make([][2]bool, len(meta))
	for object := range vm.Iterate(t, objects) {
		below, ok := fieldAt(t, object, path).(*vm.List)
		if !ok {
			t.Abstain("json_normalize is supported if record_path= leads to a list in every object")
		}
		records.Extend(t, below)
		for i, keys := range meta {
			v := fieldAt(t, object, keys)
			isText := v.Type() == vm.StrType
			if kinds[i] = [2]bool{kinds[i][0] || isText, kinds[i][1] || !isText}; !vm.IsCore(v) || !isScalar(v) || kinds[i] == [2]bool{true, true} {
				t.Abstain("json_normalize is supported if each field of meta= is always text, or never text nor a container")
			}
			for range below.Len() {
				repeated[i].Append(t, v)
			}
		}
	}
	if records.Len() == 0 {
		c.unsupported("data")
	}
	f := flatFrame(c, records, separator)
	for i, keys := range meta {
		name, values := vm.Str(strings.Join(keys, separator)), vm.Value(repeated[i])
		if vm.Contains(t, f, name) {
			t.AbstainHint("rename one of them", "json_normalize is not supported with %q both in meta= and in the records", name)
		} else if kinds[i][1] {
			values = newSeries(f.Index, columnOf(t, f.Index.Rows, numpy.Object, repeated[i].Items(t)), vm.None)
		}
		vm.SetItem(t, f, name, values)
	}
	return f
}

// keyPath reads a key, or a list of keys that lead inwards.
func (c call) keyPath(parameter string, v vm.Value) []string {
	keys := []vm.Value{v}
	if list, ok := v.(*vm.List); ok {
		keys = list.Items(c.t)
	}
	if len(keys) == 0 || slices.ContainsFunc(keys, func(key vm.Value) bool { return key.Type() != vm.StrType }) {
		c.unsupported(parameter)
	}
	return mapped(keys, func(key vm.Value) string { return vm.ToStr(c.t, key) })
}

func fieldAt(t *vm.Thread, v vm.Value, keys []string) vm.Value {
	for _, key := range keys {
		d, ok := v.(*vm.Dict)
		if !ok || d.Get(t, vm.Str(key)) == nil {
			t.Abstain("json_normalize is not supported on an object that lacks %q", key)
		}
		v = d.Get(t, vm.Str(key))
	}
	return v
}

// frameFromRecords is DataFrame.from_records, where that is the constructor.
func frameFromRecords(c call, _ vm.Value) vm.Value {
	t := c.t
	records, ok := c.raw("data").(*vm.List)
	if !ok || records.Len() == 0 || !slices.Contains([]*vm.Type{vm.TupleType, vm.ListType, vm.DictType}, records.At(t, 0).Type()) {
		c.unsupported("data")
	}
	return vm.CallKeywords(t, DataFrameType, []vm.Value{records}, c.keywordsOf("columns"))
}
