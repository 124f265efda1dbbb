// Package operator is the vocabulary of Python's operator module.
package operator

import (
	"strings"

	"github.com/skilleffect/skilleffect/internal/vm"
)

// Vocabulary lists the audited names.
func Vocabulary() vm.Vocabulary {
	applying := func(name string, op vm.Op, apply func(*vm.Thread, vm.Op, vm.Value, vm.Value) vm.Value) vm.Member {
		return vm.Member{Name: name, Params: "a, b, /", Call: func(t *vm.Thread, a vm.Args) vm.Value { return apply(t, op, a.At[0], a.At[1]) }}
	}
	return vm.Vocabulary{Modules: []vm.Module{{Name: "operator", Members: []vm.Member{
		applying("add", vm.Add, vm.Binary), applying("sub", vm.Sub, vm.Binary), applying("mul", vm.Mul, vm.Binary),
		applying("truediv", vm.TrueDiv, vm.Binary), applying("floordiv", vm.FloorDiv, vm.Binary), applying("mod", vm.Mod, vm.Binary),
		applying("pow", vm.Pow, vm.Binary), applying("and_", vm.And, vm.Binary), applying("or_", vm.Or, vm.Binary), applying("xor", vm.Xor, vm.Binary),
		applying("eq", vm.Eq, vm.Compare), applying("ne", vm.Ne, vm.Compare), applying("lt", vm.Lt, vm.Compare),
		applying("le", vm.Le, vm.Compare), applying("gt", vm.Gt, vm.Compare), applying("ge", vm.Ge, vm.Compare),
		{Name: "neg", Params: "a, /", Call: func(t *vm.Thread, a vm.Args) vm.Value { return vm.Unary(t, vm.Neg, a.At[0]) }},
		{Name: "itemgetter", Params: "item, /, *items", Call: func(_ *vm.Thread, a vm.Args) vm.Value { return append(ItemGetter{a.At[0]}, a.Rest...) }},
		{Name: "attrgetter", Params: "attr, /, *attrs", Call: attrGetter},
	}}}}
}

// ItemGetter is what itemgetter returns: the keys to look up.
type ItemGetter []vm.Value

// Type implements vm.Value.
func (ItemGetter) Type() *vm.Type { return vm.BuiltinType }

// Call implements vm.Callable.
func (keys ItemGetter) Call(t *vm.Thread, args []vm.Value, keywords []vm.Keyword) vm.Value {
	if len(args) != 1 || len(keywords) > 0 {
		t.Abstain("an itemgetter is supported with one positional argument")
	}
	return each(keys, func(key vm.Value) vm.Value { return vm.GetItem(t, args[0], key) })
}

// each gives one value for one key, and a tuple for several.
func each(keys []vm.Value, get func(key vm.Value) vm.Value) vm.Value {
	if len(keys) == 1 {
		return get(keys[0])
	}
	values := make(vm.Tuple, len(keys))
	for i, key := range keys {
		values[i] = get(key)
	}
	return values
}

func attrGetter(t *vm.Thread, a vm.Args) vm.Value {
	paths := append([]vm.Value{a.At[0]}, a.Rest...)
	for _, path := range paths {
		if path.Type() != vm.StrType {
			t.Raise(vm.TypeError, "attribute name must be a string")
		}
	}
	return vm.NewFunction("attrgetter", "obj, /", func(t *vm.Thread, a vm.Args) vm.Value {
		return each(paths, func(path vm.Value) vm.Value {
			v := a.At[0]
			for name := range strings.SplitSeq(vm.ToStr(t, path), ".") {
				v = vm.Attr(t, v, name)
			}
			return v
		})
	})
}
