package polars

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/vm"
)

var schemaType = class("polars.schema", "Schema", vm.DictType)

// schema maps names to data types.
type schema struct{ dict *vm.Dict }

func (f *Frame) schema(t *vm.Thread) schema {
	if i := slices.IndexFunc(f.columns, func(x Column) bool { return x.dtype == Unsupported }); i >= 0 {
		f.column(t, f.columns[i].name) // it abstains
	}
	return schema{f.dict(t, mapped(f.resolved(t).columns, func(x Column) vm.Value { return x.dtype }))}
}

func (schema) Type() *vm.Type    { return schemaType }
func (s schema) Plain() vm.Value { return s.dict }

func (s schema) Repr(t *vm.Thread) string { return "Schema(" + vm.Repr(t, s.dict) + ")" }

func (schema) Compare(t *vm.Thread, _ vm.Op, _ vm.Value) vm.Value {
	return t.Abstain("comparing a Schema is not supported")
}

func (schema) SetItem(t *vm.Thread, _, _ vm.Value) { t.Abstain("changing a Schema is not supported") }

func (s schema) dtypes() vm.Value {
	var list []vm.Value
	for _, d := range s.dict.All() {
		list = append(list, d)
	}
	return vm.NewList(list...)
}

// schemaView is a view of an ordered dict, which prints under another name than a dict's.
type schemaView struct{ view *vm.DictView }

func (schemaView) Type() *vm.Type                  { return vm.IteratorType }
func (v schemaView) Iter(t *vm.Thread) vm.Iterator { return vm.Iter(t, v.view) }
func (v schemaView) Repr(t *vm.Thread) string      { return "o" + vm.Repr(t, v.view) }

func schemaClass() vm.Class {
	view := func(name string, class *vm.Type) vm.Member {
		return method(name, "", nil, func(_ call, s schema) vm.Value { return schemaView{&vm.DictView{Dict: s.dict, Class: class}} })
	}
	return vm.Class{Type: schemaType, Without: "copy", Members: []vm.Member{
		view("keys", vm.DictKeysType), view("values", vm.DictValuesType), view("items", vm.DictItemsType),
		method("names", "", vm.ListType, func(c call, s schema) vm.Value { return vm.ListOf(c.t, s.dict) }),
		method("dtypes", "", vm.ListType, func(_ call, s schema) vm.Value { return s.dtypes() }),
		method("len", "", vm.IntType, func(_ call, s schema) vm.Value { return vm.Int(s.dict.Len()) }),
	}}
}
