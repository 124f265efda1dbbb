package collections

import (
	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/vm"
)

var (
	defaultDictType = &vm.Type{Module: "collections", Name: "defaultdict", Base: vm.DictType}
	orderedDictType = &vm.Type{Module: "collections", Name: "OrderedDict", Base: vm.DictType}
)

// subDict is what the two classes share. Operators would lose the class, so they abstain.
type subDict struct{ dict vm.Dict }

func (d *subDict) Plain() vm.Value   { return &d.dict }
func (d *subDict) Entries() *vm.Dict { return &d.dict }

func (*subDict) Binary(t *vm.Thread, op vm.Op, _ vm.Value, _ bool) vm.Value {
	return t.AbstainHint("convert it with dict(...)", "%s is not supported on this kind of dict", op)
}

type defaultDict struct {
	subDict
	factory vm.Value
}

func defaultDictClass() vm.Class {
	return vm.Class{Type: defaultDictType, New: constructor(defaultDictType, "default_factory=, source=, /, **kwargs", func(t *vm.Thread, a vm.Args) vm.Value {
		d := &defaultDict{factory: a.Or(0, vm.None)}
		if a.Has(0) && !vm.IsCallable(d.factory) {
			if !vm.IsCore(d.factory) {
				a.Unsupported(t, 0)
			}
			t.Raise(vm.TypeError, "first argument must be callable or None")
		}
		builtins.UpdateDict(t, &d.dict, a.At[1], a.Keywords)
		return d
	}), Members: []vm.Member{
		method("copy", "", defaultDictType, func(t *vm.Thread, a vm.Args) vm.Value {
			d := a.Self.(*defaultDict)
			return &defaultDict{subDict{*d.dict.Copy(t)}, d.factory}
		}),
	}}
}

func (*defaultDict) Type() *vm.Type { return defaultDictType }

func (d *defaultDict) GetItem(t *vm.Thread, key vm.Value) vm.Value {
	v := d.dict.Get(t, key)
	if v == nil {
		if d.factory == vm.None {
			t.RaiseKey(key)
		}
		t.Effect()
		v = vm.Call(t, d.factory)
		d.dict.Set(t, key, v)
	}
	return v
}

func (d *defaultDict) Repr(t *vm.Thread) string {
	return "defaultdict(" + vm.Repr(t, d.factory) + ", " + vm.Repr(t, &d.dict) + ")"
}

type orderedDict struct{ subDict }

func orderedDictClass() vm.Class {
	// The views are those of dict under another name, which their text would show.
	view := func(name string, class *vm.Type) vm.Member {
		return method(name, "", nil, func(_ *vm.Thread, a vm.Args) vm.Value {
			return orderedView{&vm.DictView{Dict: &a.Self.(*orderedDict).dict, Class: class}}
		})
	}
	return vm.Class{Type: orderedDictType, New: constructor(orderedDictType, "source=, /, **kwargs", func(t *vm.Thread, a vm.Args) vm.Value {
		d := new(orderedDict)
		builtins.UpdateDict(t, &d.dict, a.At[0], a.Keywords)
		return d
	}), Members: []vm.Member{
		view("keys", vm.DictKeysType), view("values", vm.DictValuesType), view("items", vm.DictItemsType),
		method("copy", "", orderedDictType, func(t *vm.Thread, a vm.Args) vm.Value {
			return &orderedDict{subDict{*a.Self.(*orderedDict).dict.Copy(t)}}
		}),
		method("popitem", "last=", vm.TupleType, func(t *vm.Thread, a vm.Args) vm.Value {
			d := &a.Self.(*orderedDict).dict
			key, _ := d.Last()
			if key == nil {
				t.Raise(vm.KeyError, "dictionary is empty")
			} else if !a.Bool(t, 0, true) {
				key = vm.Iter(t, d).Next(t)
			}
			return vm.Tuple{key, d.Delete(t, key)}
		}),
		changing("move_to_end", "key", func(t *vm.Thread, d *orderedDict, a vm.Args) {
			v := d.dict.Delete(t, a.At[0])
			if v == nil {
				t.RaiseKey(a.At[0])
			}
			d.dict.Set(t, a.At[0], v)
		}),
	}}
}

func (*orderedDict) Type() *vm.Type { return orderedDictType }

func (d *orderedDict) Repr(t *vm.Thread) string {
	if d.dict.Len() == 0 {
		return "OrderedDict()"
	}
	return "OrderedDict(" + vm.Repr(t, &d.dict) + ")"
}

// Compare minds the order, between two of them.
func (d *orderedDict) Compare(t *vm.Thread, op vm.Op, other vm.Value) vm.Value {
	if e, ok := other.(*orderedDict); ok && op <= vm.Ne {
		return vm.Compare(t, op, vm.Tuple(vm.Collect(t, items(&d.dict))), vm.Tuple(vm.Collect(t, items(&e.dict))))
	}
	return nil
}

type orderedView struct{ view *vm.DictView }

func (orderedView) Type() *vm.Type                  { return vm.IteratorType }
func (v orderedView) Len(*vm.Thread) int            { return v.view.Dict.Len() }
func (v orderedView) Iter(t *vm.Thread) vm.Iterator { return vm.Iter(t, v.view) }
func (v orderedView) Repr(t *vm.Thread) string      { return "o" + vm.Repr(t, v.view) }
