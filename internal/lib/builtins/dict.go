package builtins

import "github.com/skilleffect/skilleffect/internal/vm"

func dictClasses() []vm.Class {
	view := func(name string, class *vm.Type) vm.Member {
		return pure(name, "", class, func(_ *vm.Thread, a vm.Args) vm.Value {
			return &vm.DictView{Dict: a.Self.(*vm.Dict), Class: class}
		})
	}
	fromKeys := pure("fromkeys", "iterable, value=, /", nil, func(t *vm.Thread, a vm.Args) vm.Value {
		d := vm.Call(t, a.Self)
		for key := range vm.Iterate(t, a.At[0]) {
			vm.SetItem(t, d, key, a.Or(1, vm.None))
		}
		return d
	})
	fromKeys.Static = true
	return []vm.Class{
		{Type: vm.DictType, New: constructor(vm.DictType, "source=, /, **kwargs", func(t *vm.Thread, a vm.Args) vm.Value {
			d := new(vm.Dict)
			UpdateDict(t, d, a.At[0], a.Keywords)
			return d
		}), Members: []vm.Member{
			view("keys", vm.DictKeysType), view("values", vm.DictValuesType), view("items", vm.DictItemsType), fromKeys,
			pure("get", "key, default=, /", nil, func(t *vm.Thread, a vm.Args) vm.Value {
				if v := a.Self.(*vm.Dict).Get(t, a.At[0]); v != nil {
					return v
				}
				return a.Or(1, vm.None)
			}),
			pure("copy", "", vm.DictType, func(t *vm.Thread, a vm.Args) vm.Value { return a.Self.(*vm.Dict).Copy(t) }),
			changing("update", "source=, /, **kwargs", func(t *vm.Thread, d *vm.Dict, a vm.Args) { UpdateDict(t, d, a.At[0], a.Keywords) }),
			changing("clear", "", func(_ *vm.Thread, d *vm.Dict, _ vm.Args) { d.Clear() }),
			opaque("setdefault", "key, default=, /", nil, setDefault),
			opaque("pop", "key, default=, /", nil, popKey),
			opaque("popitem", "", vm.TupleType, popItem),
		}},
		{Type: vm.DictKeysType, Members: []vm.Member{isDisjoint()}},
		{Type: vm.DictItemsType, Element: vm.TupleType},
	}
}

// UpdateDict is d.update(source, **keywords). Source may be nil.
func UpdateDict(t *vm.Thread, d *vm.Dict, source vm.Value, keywords []vm.Keyword) {
	if source != nil {
		d.Update(t, source)
	}
	for _, keyword := range keywords {
		d.Set(t, vm.Str(keyword.Name), keyword.Value)
	}
}

func setDefault(t *vm.Thread, a vm.Args) vm.Value {
	d := a.Self.(*vm.Dict)
	v := d.Get(t, a.At[0])
	if v == nil {
		v = a.Or(1, vm.None)
		d.Set(t, a.At[0], v)
	}
	return v
}

func popKey(t *vm.Thread, a vm.Args) vm.Value {
	// An empty dict does not hash the key.
	if d := a.Self.(*vm.Dict); d.Len() > 0 {
		if v := d.Delete(t, a.At[0]); v != nil {
			return v
		}
	}
	if a.At[1] == nil {
		t.RaiseKey(a.At[0])
	}
	return a.At[1]
}

func popItem(t *vm.Thread, a vm.Args) vm.Value {
	d := a.Self.(*vm.Dict)
	key, value := d.Last()
	if key == nil {
		t.Raise(vm.KeyError, "popitem(): dictionary is empty")
	}
	d.Delete(t, key)
	return vm.Tuple{key, value}
}
