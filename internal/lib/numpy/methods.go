package numpy

import (
	"github.com/skilleffect/skilleffect/internal/vm"
)

func arrayProperties() []vm.Member {
	get := func(name string, returns *vm.Type, read func(t *vm.Thread, a *Array) vm.Value) vm.Member {
		return vm.Member{Name: name, Returns: returns, Get: func(t *vm.Thread, self vm.Value) vm.Value { return read(t, self.(*Array)) }}
	}
	return []vm.Member{
		get("dtype", DtypeType, func(_ *vm.Thread, a *Array) vm.Value { return a.guise.Or(a.Dtype()) }),
		get("ndim", vm.IntType, func(_ *vm.Thread, a *Array) vm.Value { return vm.Int(a.Ndim()) }),
		get("shape", vm.TupleType, func(t *vm.Thread, a *Array) vm.Value { return shapeTuple(a.Shape(t)) }),
		get("size", vm.IntType, func(t *vm.Thread, a *Array) vm.Value { return vm.Int(a.Size(t)) }),
		get("itemsize", vm.IntType, func(_ *vm.Thread, a *Array) vm.Value { return vm.Int(a.Dtype().Size()) }),
		get("nbytes", vm.IntType, func(t *vm.Thread, a *Array) vm.Value { return vm.Int(a.Size(t) * int64(a.Dtype().Size())) }),
		get("T", ArrayType, func(t *vm.Thread, a *Array) vm.Value { return a.T(t) }),
	}
}

func arrayMethods() []vm.Member {
	return []vm.Member{
		routine(func(t *vm.Thread, a *Array, _ vm.Args) vm.Value { return a.ToList(t) }).method("tolist", ""),
		routine(func(t *vm.Thread, a *Array, _ vm.Args) vm.Value {
			if a.Size(t) != 1 {
				t.Raise(vm.ValueError, "can only convert an array of size 1 to a Python scalar")
			}
			return a.plain(a.at(t, 0))
		}).method("item", ""),
		routine(func(t *vm.Thread, a *Array, args vm.Args) vm.Value { return a.astype(t, dtypeArg(t, args, 0)) }).method("astype", "dtype"),
		routine(func(t *vm.Thread, a *Array, _ vm.Args) vm.Value { return a.copyOf(a.Flat(t), a.shape) }).method("copy", ""),
		routine(func(t *vm.Thread, a *Array, _ vm.Args) vm.Value { return a.flatten(t) }).method("flatten", ""),
		routine(ravel).method("ravel", ""),
		routine(squeeze).method("squeeze", ""),
		routine(func(t *vm.Thread, a *Array, args vm.Args) vm.Value {
			if len(args.Rest) == 1 {
				return a.reshape(t, args.Rest[0])
			}
			return a.reshape(t, vm.Tuple(args.Rest))
		}).method("reshape", "*shape"),
		routine(func(t *vm.Thread, a *Array, args vm.Args) vm.Value {
			if len(args.Rest) > 1 {
				return transposed(t, a, vm.Tuple(args.Rest))
			}
			return transposed(t, a, append(args.Rest, vm.None)[0])
		}).method("transpose", "*axes"),
		routine(func(t *vm.Thread, a *Array, args vm.Args) vm.Value { return round(t, a, args.Int(t, 0, 0)) }).method("round", "decimals="),
		routine(func(t *vm.Thread, a *Array, args vm.Args) vm.Value {
			if labelledAmong(t, args.Or(0, vm.None), args.Or(1, vm.None)) != nil {
				t.Abstain("clipping an array to a Series is not supported")
			}
			return clip(t, a, args.Or(0, vm.None), args.Or(1, vm.None))
		}).method("clip", "min=, max="),
		accumulated(vm.Add).method("cumsum", "axis="),
		accumulated(vm.Mul).method("cumprod", "axis="),
		routine(argsort).method("argsort", "*, kind="),
		routine(func(t *vm.Thread, a *Array, _ vm.Args) vm.Value {
			a.replace(t, a.sorted(t).data)
			return vm.None
		}).method("sort", ""),
		routine(func(t *vm.Thread, a *Array, _ vm.Args) vm.Value { return indicesOfNonzero(t, a) }).method("nonzero", ""),
		routine(func(t *vm.Thread, a *Array, args vm.Args) vm.Value { return dot(t, a, args.At[0]) }).method("dot", "other, /"),
		routine(trace).method("trace", ""),
	}
}

// errorState is numpy.errstate for the modes that at most write a warning to standard error.
type errorState struct{}

var errorStateType = class("errstate", nil)

func (*errorState) Type() *vm.Type                      { return errorStateType }
func (*errorState) Enter(*vm.Thread) vm.Value           { return vm.None }
func (*errorState) Exit(*vm.Thread, *vm.Exception) bool { return false }

func newErrorState(t *vm.Thread, args vm.Args) vm.Value {
	for i := range args.At {
		if mode := args.Str(t, i, "warn"); mode != "ignore" && mode != "warn" {
			args.Unsupported(t, i)
		}
	}
	return &errorState{}
}
