package numpy

import (
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/vm"
)

// forms says under which names a reduction is offered, besides numpy.NAME.
type forms uint8

const (
	// asMethod is ndarray.NAME. For a Series, numpy.NAME calls the method of that name too.
	asMethod forms = 1 << iota
	// skippingNaN is numpy.nanNAME.
	skippingNaN
)

const (
	axisParams   = "axis=, *, keepdims="
	sumParams    = "axis=, dtype=, *, keepdims="
	spreadParams = "axis=, dtype=, *, ddof=, keepdims="
)

var reductions = []struct {
	name, params string
	forms        forms
	run          func(reduction, *vm.Thread) vm.Value
}{
	{"sum", sumParams, asMethod | skippingNaN, reduction.sum},
	{"prod", axisParams, asMethod, reduction.prod},
	{"mean", sumParams, asMethod | skippingNaN, reduction.mean},
	{"var", spreadParams, asMethod | skippingNaN, reduction.variance},
	{"std", spreadParams, asMethod | skippingNaN, reduction.deviation},
	{"min", axisParams, asMethod | skippingNaN, reduction.min},
	{"max", axisParams, asMethod | skippingNaN, reduction.max},
	{"argmin", axisParams, asMethod | skippingNaN, reduction.argmin},
	{"argmax", axisParams, asMethod | skippingNaN, reduction.argmax},
	{"any", axisParams, asMethod, reduction.any},
	{"all", axisParams, asMethod, reduction.all},
	{"median", axisParams, skippingNaN, reduction.median},
	{"count_nonzero", axisParams, 0, reduction.countNonzero},
	{"ptp", axisParams, 0, reduction.peakToPeak},
}

// Reducer is a value, such as a sparse matrix, to whose methods numpy hands its reductions.
type Reducer interface {
	// Reduce runs numpy.NAME, whose first argument is the receiver.
	Reduce(t *vm.Thread, name string, args vm.Args) vm.Value
}

// passed returns the place of a parameter that the callee has and was given as other than None.
func passed(args vm.Args, name string) (int, bool) {
	i := args.Callee().Signature().Index(name)
	return i, i >= 0 && args.Has(i)
}

// reductionOf reads whichever of axis, dtype and ddof the callee has.
func reductionOf(t *vm.Thread, a *Array, args vm.Args) reduction {
	r := reduction{a: a, axis: allAxes}
	if i, ok := passed(args, "axis"); ok {
		axis := args.Int(t, i, 0)
		if _, number := Constant(args.At[0]); number && args.Self == nil {
			args.Unsupported(t, i)
		}
		if axis < -a.Ndim() || axis >= a.Ndim() || args.At[i].Type() == vm.BoolType {
			t.Abstain("axis %d is out of bounds for an array of dimension %d", axis, a.Ndim())
		}
		if a.Ndim() > 1 {
			r.axis = (axis + a.Ndim()) % a.Ndim()
		}
	}
	return r.withOptions(t, args)
}

func (r reduction) withOptions(t *vm.Thread, args vm.Args) reduction {
	if i, ok := passed(args, "dtype"); ok {
		r.dtype = dtypeArg(t, args, i)
	}
	if i := args.Callee().Signature().Index("ddof"); i >= 0 {
		r.ddof = args.Int(t, i, 0)
	}
	return r
}

// callSeries calls the method to which numpy hands a reduction of a Series.
func callSeries(t *vm.Thread, series vm.Value, name string, args vm.Args) vm.Value {
	for _, option := range []string{"axis", "dtype", "keepdims"} {
		if i, ok := passed(args, option); ok {
			args.Unsupported(t, i)
		}
	}
	if series.Type().Name != "Series" {
		t.AbstainHint("call its own method", "numpy.%s is not supported on %s", name, series.Type().Name)
	}
	var keywords []vm.Keyword
	if i := args.Callee().Signature().Index("ddof"); i >= 0 {
		keywords = []vm.Keyword{{Name: "ddof", Value: args.Or(i, vm.Int(0))}}
	}
	return vm.CallKeywords(t, vm.Attr(t, series, name), nil, keywords)
}

func reductionMembers() (functions, methods []vm.Member) {
	for _, entry := range reductions {
		run := func(t *vm.Thread, v vm.Value, args vm.Args, skipNaN bool) vm.Value {
			if i, ok := passed(args, "axis"); ok && args.At[i].Type() == vm.TupleType && !strings.HasPrefix(entry.name, "arg") {
				return overAxes(t, AsArray(t, v), args, skipNaN, entry.run)
			}
			r := reductionOf(t, atLeastFlat(t, v), args)
			r.skipNaN = skipNaN
			result := entry.run(r, t)
			if i, ok := passed(args, "keepdims"); ok && args.Bool(t, i, false) && isAdvanced(v) {
				return r.keepDims(t, result)
			}
			return result
		}
		functions = append(functions, vm.Member{Name: entry.name, Params: "a, " + entry.params, Call: func(t *vm.Thread, args vm.Args) vm.Value {
			if entry.forms&asMethod != 0 && labelledAmong(t, args.At[0]) != nil {
				return callSeries(t, args.At[0], entry.name, args)
			}
			if own, ok := args.At[0].(Reducer); ok && entry.forms&asMethod != 0 {
				return own.Reduce(t, entry.name, args)
			}
			return run(t, args.At[0], args, false)
		}})
		if entry.forms&skippingNaN != 0 {
			functions = append(functions, vm.Member{Name: "nan" + entry.name, Params: "a, " + entry.params, Call: func(t *vm.Thread, args vm.Args) vm.Value {
				return run(t, args.At[0], args, true)
			}})
		}
		if entry.forms&asMethod != 0 {
			methods = append(methods, vm.Member{Name: entry.name, Params: entry.params, Call: func(t *vm.Thread, args vm.Args) vm.Value {
				return run(t, args.Self, args, false)
			}})
		}
	}
	return slices.Concat(functions, []vm.Member{
		quantileMember("quantile", 1, false), quantileMember("nanquantile", 1, true),
		quantileMember("percentile", 100, false), quantileMember("nanpercentile", 100, true),
		{Name: "average", Params: "a, axis=, weights=", Call: average},
	}), methods
}

func quantileMember(name string, scale float64, skipNaN bool) vm.Member {
	return vm.Member{Name: name, Params: "a, q, axis=", Call: func(t *vm.Thread, args vm.Args) vm.Value {
		r := reductionOf(t, atLeastFlat(t, args.At[0]), args)
		r.skipNaN = skipNaN
		return r.quantiles(t, args.At[1], scale)
	}}
}

func average(t *vm.Thread, args vm.Args) vm.Value {
	r := reductionOf(t, AsArray(t, args.At[0]), args)
	if r.a.Size(t) == 0 {
		t.Abstain("average of an empty array is not supported")
	}
	if !args.Has(2) {
		return r.mean(t)
	}
	weights := AsArray(t, args.At[2])
	r.a.mustBeFlat(t, "a weighted average")
	requireNumeric(t, "average", r.a.data, weights.data)
	if !slices.Equal(weights.Shape(t), r.a.Shape(t)) {
		args.Unsupported(t, 2)
	}
	if r.dtype = Promote(r.a.Dtype(), weights.Dtype()); !r.a.Dtype().IsFloat() {
		r.dtype = Float64
	}
	total := r.of(weights).sum(t)
	if !vm.Truth(t, total) {
		t.Raise(vm.ZeroDivisionError, "Weights sum to zero, can't be normalized")
	}
	products := calculate(t, vm.Mul, cast(t, r.a, r.dtype), cast(t, weights, r.dtype)).(*Array)
	return calculate(t, vm.TrueDiv, r.of(products).sum(t), total)
}
