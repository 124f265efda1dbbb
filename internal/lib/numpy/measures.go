package numpy

import (
	"math"
	"slices"

	"github.com/skilleffect/skilleffect/internal/vm"
)

// shapeFunctions lists the functions that measure an array or rearrange its axes.
func shapeFunctions() []vm.Member {
	measuring := func(name string) vm.Member {
		return routine(func(t *vm.Thread, a *Array, _ vm.Args) vm.Value { return vm.Attr(t, a, name) }).function(name, "a")
	}
	return []vm.Member{
		measuring("shape"), measuring("size"),
		routine(func(t *vm.Thread, a *Array, args vm.Args) vm.Value { return transposed(t, a, args.Or(1, vm.None)) }).dispatching("transpose", "a, axes="),
		routine(func(t *vm.Thread, a *Array, args vm.Args) vm.Value {
			if labelledAmong(t, args.At[0]) != nil {
				args.Unsupported(t, 0)
			}
			return a.GetItem(t, slices.Repeat(vm.Tuple{&vm.Slice{Start: vm.None, Stop: vm.None, Step: vm.Int(-1)}}, a.Ndim()))
		}).function("flip", "m"),
		{Name: "fromiter", Params: "iter, dtype", Returns: ArrayType, Call: func(t *vm.Thread, args vm.Args) vm.Value {
			if !dtypeArg(t, args, 1).IsNumeric() {
				args.Unsupported(t, 1)
			}
			a := asArray(t, vm.ListOf(t, args.At[0]), dtypeArg(t, args, 1))
			a.mustBeFlat(t, "fromiter")
			return a
		}},
	}
}

// limits is what iinfo returns.
type limits struct{ least, greatest vm.Value }

var limitsType = class("iinfo", nil)

func (*limits) Type() *vm.Type { return limitsType }

func limitsClass() vm.Class {
	return vm.Class{
		Type: limitsType,
		New: &vm.Member{Name: "iinfo", Params: "int_type", Returns: limitsType, Call: func(t *vm.Thread, args vm.Args) vm.Value {
			d := dtypeArg(t, args, 0)
			if !d.IsInteger() {
				args.Unsupported(t, 0)
			}
			span, least := vm.Binary(t, vm.LShift, vm.Int(1), vm.Int(8*d.Size())), vm.Value(vm.Int(0))
			if d.Class().Is(SignedIntegerType) {
				least = vm.Int(int64(math.MinInt64) >> (64 - 8*d.Size()))
			}
			return &limits{least, vm.Binary(t, vm.Add, span, vm.Binary(t, vm.Sub, least, vm.Int(1)))}
		}},
		Members: []vm.Member{
			{Name: "min", Returns: vm.IntType, Get: func(_ *vm.Thread, self vm.Value) vm.Value { return self.(*limits).least }},
			{Name: "max", Returns: vm.IntType, Get: func(_ *vm.Thread, self vm.Value) vm.Value { return self.(*limits).greatest }},
		},
	}
}
