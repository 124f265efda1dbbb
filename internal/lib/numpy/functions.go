package numpy

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/vm"
)

// routine is a function of an array, which is self in a method and the first argument otherwise.
type routine func(t *vm.Thread, a *Array, args vm.Args) vm.Value

func (f routine) function(name, params string) vm.Member {
	return vm.Member{Name: name, Params: params, Call: func(t *vm.Thread, args vm.Args) vm.Value {
		return f(t, AsArray(t, args.At[0]), args)
	}}
}

// dispatching is function for a name that numpy hands to the method of a Series.
func (f routine) dispatching(name, params string) vm.Member {
	return vm.Member{Name: name, Params: params, Call: func(t *vm.Thread, args vm.Args) vm.Value {
		if labelledAmong(t, args.At[0]) != nil {
			return callSeries(t, args.At[0], name, args)
		}
		return f(t, AsArray(t, args.At[0]), args)
	}}
}

func (f routine) method(name, params string) vm.Member {
	return vm.Member{Name: name, Params: params, Call: func(t *vm.Thread, args vm.Args) vm.Value {
		return f(t, args.Self.(*Array), args)
	}}
}

// Every kind of sort may keep ties in order, as ours does.
func argsort(t *vm.Thread, a *Array, args vm.Args) vm.Value {
	if i, ok := passed(args, "kind"); ok && !slices.Contains([]string{"stable", "mergesort", "quicksort"}, args.Str(t, i, "")) {
		args.Unsupported(t, i)
	}
	return a.argsort(t)
}

func ravel(t *vm.Thread, a *Array, _ vm.Args) vm.Value { return a.reshaped(t, []int64{a.Size(t)}) }

func trace(t *vm.Thread, a *Array, _ vm.Args) vm.Value {
	return reduction{a: a.diagonal(t), axis: allAxes}.sum(t)
}

func round(t *vm.Thread, v vm.Value, decimals int) vm.Value {
	refuseBigEndian(t, v, "round")
	return transform(t, v, func(o Operand) Operand { return Round(t, o, decimals) })
}

func roundFunction(t *vm.Thread, args vm.Args) vm.Value {
	decimals := args.Int(t, 1, 0)
	if labelledAmong(t, args.At[0]) != nil {
		return vm.CallMethod(t, args.At[0], "round", vm.Int(decimals))
	}
	return round(t, args.At[0], decimals)
}

func clipFunction(t *vm.Thread, args vm.Args) vm.Value {
	if labelledAmong(t, args.At[0]) != nil {
		return vm.CallMethod(t, args.At[0], "clip", args.At[1], args.At[2])
	}
	if labelledAmong(t, args.At[1:]...) != nil {
		t.Abstain("clipping an array to a Series is not supported")
	}
	return clip(t, args.At[0], args.At[1], args.At[2])
}

func sequenceArg(t *vm.Thread, args vm.Args) []vm.Value {
	if !isSequence(args.At[0]) || vm.Len(t, args.At[0]) == 0 {
		args.Unsupported(t, 0)
	}
	return vm.Items(t, args.At[0])
}

func filledWith(name string, value vm.Value) vm.Member {
	return vm.Member{Name: name, Params: "shape, dtype=", Returns: ArrayType, Call: func(t *vm.Thread, args vm.Args) vm.Value {
		d := dtypeArg(t, args, 1)
		if d == 0 {
			d = Float64
		}
		return full(t, lengths(t, args.At[0]), value, d)
	}}
}

func filledLike(name string, value vm.Value) vm.Member {
	return routine(func(t *vm.Thread, a *Array, args vm.Args) vm.Value {
		d := dtypeArg(t, args, 1)
		if d == 0 {
			d = a.Dtype()
		}
		return a.with(literal(a.stored(t).Rows, d, convert(t, value, d).Const))
	}).function(name, "a, dtype=")
}

func constructors() []vm.Member {
	return []vm.Member{
		{Name: "array", Params: "object, dtype=", Returns: ArrayType, Call: func(t *vm.Thread, args vm.Args) vm.Value {
			a := asArray(t, baseOf(t, args.At[0]), dtypeArg(t, args, 1))
			return a.with(a.stored(t))
		}},
		{Name: "asarray", Params: "a, dtype=", Returns: ArrayType, Call: func(t *vm.Thread, args vm.Args) vm.Value {
			return asArray(t, baseOf(t, args.At[0]), dtypeArg(t, args, 1))
		}},
		filledWith("zeros", vm.Int(0)), filledWith("ones", vm.Int(1)),
		filledLike("zeros_like", vm.Int(0)), filledLike("ones_like", vm.Int(1)),
		{Name: "full", Params: "shape, fill_value, dtype=", Returns: ArrayType, Call: func(t *vm.Thread, args vm.Args) vm.Value {
			d := dtypeArg(t, args, 2)
			if d != 0 && !d.IsFloat() && args.At[1].Type() != vm.IntType && args.At[1].Type() != vm.BoolType {
				args.Unsupported(t, 1) // numpy casts where assignment would raise
			}
			return full(t, lengths(t, args.At[0]), args.At[1], d)
		}},
		{Name: "arange", Params: "start, /, stop=, step=, dtype=", Returns: ArrayType, Call: arange},
		{Name: "linspace", Params: "start, stop, num=, endpoint=", Returns: ArrayType, Call: func(t *vm.Thread, args vm.Args) vm.Value {
			n := args.Int(t, 2, 50)
			if n < 0 {
				t.Raise(vm.ValueError, "Number of samples, %d, must be non-negative.", n)
			}
			return linspace(t, scalarOperand(t, args.At[0]), scalarOperand(t, args.At[1]), int64(n), args.Bool(t, 3, true))
		}},
		{Name: "concatenate", Params: "arrays, /", Returns: ArrayType, Call: func(t *vm.Thread, args vm.Args) vm.Value {
			return concatenate(t, arraysOf(t, sequenceArg(t, args)))
		}},
		{Name: "vstack", Params: "tup", Returns: ArrayType, Call: func(t *vm.Thread, args vm.Args) vm.Value {
			arrays := arraysOf(t, sequenceArg(t, args))
			for i, a := range arrays {
				if a.Ndim() == 1 {
					arrays[i] = a.reshaped(t, []int64{1, a.Size(t)})
				}
			}
			return concatenate(t, arrays)
		}},
		{Name: "hstack", Params: "tup", Returns: ArrayType, Call: func(t *vm.Thread, args vm.Args) vm.Value {
			var arrays []*Array
			for _, v := range sequenceArg(t, args) {
				a := atLeastFlat(t, v)
				a.mustBeFlat(t, "hstack")
				arrays = append(arrays, a)
			}
			return concatenate(t, arrays)
		}},
		{Name: "column_stack", Params: "tup", Returns: ArrayType, Call: func(t *vm.Thread, args vm.Args) vm.Value {
			return columnStack(t, sequenceArg(t, args))
		}},
		{Name: "append", Params: "arr, values", Returns: ArrayType, Call: func(t *vm.Thread, args vm.Args) vm.Value {
			return concatenate(t, []*Array{atLeastFlat(t, args.At[0]).flatten(t), atLeastFlat(t, args.At[1]).flatten(t)})
		}},
	}
}

func elementFunctions() []vm.Member {
	return []vm.Member{
		{Name: "round", Params: "a, decimals=", Call: roundFunction},
		{Name: "around", Params: "a, decimals=", Call: roundFunction},
		{Name: "clip", Params: "a, a_min, a_max", Call: clipFunction},
		{Name: "where", Params: "condition, x=, y=, /", Call: where},
		{Name: "select", Params: "condlist, choicelist, default=", Returns: ArrayType, Call: selectFirst},
		{Name: "nan_to_num", Params: "x, *, nan=", Call: nanToNum},
		{Name: "isin", Params: "element, test_elements", Returns: ArrayType, Call: isin},
		{Name: "isclose", Params: "a, b, rtol=, atol=", Call: closeTo},
		{Name: "allclose", Params: "a, b, rtol=, atol=", Returns: vm.BoolType, Call: func(t *vm.Thread, args vm.Args) vm.Value {
			return Item(reduction{a: atLeastFlat(t, closeTo(t, args)), axis: allAxes}.all(t))
		}},
		routine(func(t *vm.Thread, a *Array, args vm.Args) vm.Value {
			b := AsArray(t, args.At[1])
			return vm.Bool(slices.Equal(a.Shape(t), b.Shape(t)) && !anyTrue(t, a.Compare(t, vm.Ne, b).(*Array).data))
		}).function("array_equal", "a1, a2"),
		{Name: "errstate", Params: "*, all=, divide=, over=, under=, invalid=", Call: newErrorState},
		{Name: "issubdtype", Params: "arg1, arg2", Returns: vm.BoolType, Call: isSubdtype},
	}
}

func isSubdtype(t *vm.Thread, args vm.Args) vm.Value {
	var classes [2]*vm.Type
	for i, v := range args.At {
		if c, ok := v.(*vm.Type); ok && c.Is(GenericType) {
			classes[i] = c
		} else if d, ok := ParseDtype(v); ok {
			classes[i] = d.Class()
		} else {
			args.Unsupported(t, i)
		}
	}
	return vm.Bool(classes[0].Is(classes[1]))
}

func arrayFunctions() []vm.Member {
	return []vm.Member{
		accumulated(vm.Add).dispatching("cumsum", "a, axis="),
		accumulated(vm.Mul).dispatching("cumprod", "a, axis="),
		routine(argsort).dispatching("argsort", "a, *, kind="),
		routine(func(t *vm.Thread, a *Array, _ vm.Args) vm.Value { return a.sorted(t) }).function("sort", "a"),
		{Name: "unique", Params: "ar, return_index=, *, return_counts=", Call: unique},
		{Name: "diff", Params: "a, *, axis=", Returns: ArrayType, Call: diff},
		routine(argwhere).function("argwhere", "a"),
		{Name: "stack", Params: "arrays", Returns: ArrayType, Call: func(t *vm.Thread, args vm.Args) vm.Value {
			arrays := sequenceArg(t, args)
			if slices.ContainsFunc(arrays, func(v vm.Value) bool { return AsArray(t, v).fortran }) {
				args.Unsupported(t, 0)
			}
			return stack(t, arrays)
		}},
		routine(func(t *vm.Thread, a *Array, _ vm.Args) vm.Value { return indicesOfNonzero(t, a) }).dispatching("nonzero", "a"),
		routine(func(t *vm.Thread, a *Array, _ vm.Args) vm.Value { return nonzero(t, a) }).function("flatnonzero", "a"),
		routine(func(t *vm.Thread, a *Array, args vm.Args) vm.Value { return a.reshape(t, args.At[1]) }).dispatching("reshape", "a, /, shape"),
		{Name: "ravel", Params: "a", Returns: ArrayType, Call: func(t *vm.Thread, args vm.Args) vm.Value {
			if m, ok := args.At[0].(*Matrix); ok {
				args.At[0] = m.a
			}
			return ravel(t, AsArray(t, args.At[0]), args)
		}},
		routine(squeeze).dispatching("squeeze", "a"),
		{Name: "ndindex", Params: "*shape", Call: ndindex},
		{Name: "unravel_index", Params: "indices, shape", Returns: vm.TupleType, Call: unravelIndex},
		{Name: "histogram", Params: "a, bins=, range=, density=", Returns: vm.TupleType, Call: histogram},
		routine(func(t *vm.Thread, a *Array, args vm.Args) vm.Value {
			edges, _ := binEdges(t, a, args)
			return edges
		}).function("histogram_bin_edges", "a, bins=, range="),
		{Name: "digitize", Params: "x, bins, right=", Call: digitize},
		routine(searchsorted).function("searchsorted", "a, v, side="),
		{Name: "bincount", Params: "x, /, *, minlength=", Returns: ArrayType, Call: bincount},
		{Name: "dot", Params: "a, b", Call: func(t *vm.Thread, args vm.Args) vm.Value { return dot(t, args.At[0], args.At[1]) }},
		routine(func(t *vm.Thread, a *Array, args vm.Args) vm.Value {
			return calculate(t, vm.Mul, a.flatten(t).reshaped(t, []int64{a.Size(t), 1}), AsArray(t, args.At[1]).flatten(t))
		}).function("outer", "a, b"),
		routine(trace).function("trace", "a"),
		triangle("triu", vm.Ge), triangle("tril", vm.Le),
		routine(func(t *vm.Thread, a *Array, _ vm.Args) vm.Value { return a.diagonal(t) }).function("diag", "v"),
		{Name: "fill_diagonal", Params: "a, val", Call: func(t *vm.Thread, args vm.Args) vm.Value {
			a, ok := args.At[0].(*Array)
			if !ok {
				args.Unsupported(t, 0)
			}
			a.replace(t, Where(t, a.onDiagonal(t), convert(t, args.At[1], a.Dtype()), a.stored(t)))
			return vm.None
		}},
		{Name: "cov", Params: "m, y=, rowvar=, bias=, ddof=", Returns: ArrayType, Call: cov},
		{Name: "corrcoef", Params: "x, y=, rowvar=", Returns: ArrayType, Call: corrcoef},
		{Name: "polyfit", Params: "x, y, deg", Returns: ArrayType, Call: polyfit},
		routine(polyval).function("polyval", "p, x"),
		{Name: "histogram2d", Params: "x, y, bins=", Returns: vm.TupleType, Call: histogram2D},
		{Name: "set_printoptions", Params: "precision=, *, linewidth=, suppress=", Returns: vm.NoneType, Call: setPrintOptions},
	}
}
