package polars

import (
	"math"
	"slices"

	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// call is the arguments of a member, by name.
type call struct {
	t *vm.Thread
	vm.Args
}

func method[T vm.Value](name, params string, returns *vm.Type, f func(c call, self T) vm.Value) vm.Member {
	return vm.Member{Name: name, Params: params, Returns: returns, Call: func(t *vm.Thread, a vm.Args) vm.Value { return f(call{t, a}, a.Self.(T)) }}
}

func function(name, params string, returns *vm.Type, f func(c call) vm.Value) vm.Member {
	return vm.Member{Name: name, Params: params, Returns: returns, Call: func(t *vm.Thread, a vm.Args) vm.Value { return f(call{t, a}) }}
}

func property[T vm.Value](name string, returns *vm.Type, get func(t *vm.Thread, self T) vm.Value) vm.Member {
	return vm.Member{Name: name, Returns: returns, Get: func(t *vm.Thread, self vm.Value) vm.Value { return get(t, self.(T)) }}
}

// arg is nil if the argument is absent or None.
func (c call) arg(name string) vm.Value {
	if v := c.Named(name); v != vm.None {
		return v
	}
	return nil
}

func (c call) refuse(name string) vm.Value {
	return c.t.Abstain("%s() is not supported with this value of %s", c.Callee(), name)
}

func typed[T vm.Value](c call, name string, fallback T) T {
	v := c.Named(name)
	if v == nil {
		return fallback
	}
	value, ok := plain(v).(T)
	if !ok {
		c.refuse(name)
	}
	return value
}

func (c call) flag(name string, fallback bool) bool { return bool(typed(c, name, vm.Bool(fallback))) }
func (c call) integer(name string, fallback int64) int64 {
	return int64(typed(c, name, vm.Int(fallback)))
}
func (c call) text(name, fallback string) string { return string(typed(c, name, vm.Str(fallback))) }

// natural is an integer that is neither negative nor huge.
func (c call) natural(name string, fallback int64) int64 {
	n := c.integer(name, fallback)
	if n < 0 || n > math.MaxUint32 {
		c.refuse(name)
	}
	return n
}

// choice is one of some words, and the first by default.
func (c call) choice(name string, words ...string) string {
	word := c.text(name, words[0])
	if !slices.Contains(words, word) {
		c.refuse(name)
	}
	return word
}

// flags is one flag for all of n keys, or one for each.
func (c call) flags(name string, n int) []bool {
	list, ok := c.Named(name).(*vm.List)
	if !ok {
		return slices.Repeat([]bool{c.flag(name, false)}, n)
	}
	if len(list.Elements()) != n {
		c.refuse(name)
	}
	return mapped(list.Elements(), func(v vm.Value) bool {
		if v.Type() != vm.BoolType {
			c.refuse(name)
		}
		return v == vm.True
	})
}

// inputs is a parameter, if it was passed, and the further positional arguments.
func (c call) inputs(name string) []vm.Value {
	if first := c.arg(name); first != nil {
		return flatten(c.t, append([]vm.Value{first}, c.Rest...))
	}
	return flatten(c.t, c.Rest)
}

// names is inputs that are all names of columns.
func (c call) names(name string) []string {
	return mapped(c.inputs(name), func(v vm.Value) string {
		text, ok := vm.AsStr(v)
		if !ok || isPattern(text) {
			c.refuse(name)
		}
		return text
	})
}

// flatten unpacks a lone list, tuple or generator.
func flatten(t *vm.Thread, values []vm.Value) []vm.Value {
	if len(values) == 1 && isSequence(values[0]) {
		return vm.Collect(t, values[0])
	}
	return values
}

func isSequence(v vm.Value) bool {
	switch v.Type() {
	case vm.ListType, vm.TupleType, vm.GeneratorType, vm.RangeType, vm.DictKeysType, vm.DictValuesType:
		return true
	}
	return false
}

// frozen copies the containers among the arguments, for an expression that is evaluated later.
func (c call) frozen() call {
	freeze := func(v vm.Value) vm.Value {
		switch d, isDict := v.(*vm.Dict); {
		case v == nil:
		case isDict:
			return d.Copy(c.t)
		case v.Type() == vm.SetType:
			return vm.NewSet(c.t, v)
		case isSequence(v):
			return vm.NewList(vm.Collect(c.t, v)...)
		}
		return v
	}
	c.At, c.Rest = mapped(c.At, freeze), mapped(c.Rest, freeze)
	return c
}

// plain turns numpy's 64-bit scalars into Python's.
func plain(v vm.Value) vm.Value {
	if d := numpy.DtypeOf(v); d == numpy.Int64 || d == numpy.Float64 {
		if _, isArray := v.(*numpy.Array); !isArray {
			return numpy.Item(v)
		}
	}
	return v
}
