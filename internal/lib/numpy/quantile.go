package numpy

import (
	"math"
	"slices"

	"github.com/skilleffect/skilleffect/internal/vm"
)

// maxLanes bounds what is computed one row or column of a matrix at a time.
const maxLanes = 4096

// lane returns row i of a matrix if axis is 1, and column i if it is 0.
func (a *Array) lane(t *vm.Thread, axis int, i int64) *Array {
	keys := []vm.Value{vm.Int(i), vm.Int(i)}
	keys[axis] = whole()
	return a.view(t, a.selection(t, keys))
}

// split returns the rows of a matrix if axis is 1, and its columns if it is 0.
func (a *Array) split(t *vm.Thread, axis int) []*Array {
	if a.Ndim() != 2 || a.shape[1-axis] > maxLanes || a.Size(t) == 0 {
		t.Abstain("this is supported along an axis only for a matrix with 1 to %d results", maxLanes)
	}
	o := a.stored(t)
	t.Check(o.Rows.Keep(o.Expr))
	parts := make([]*Array, a.shape[1-axis])
	for i := range parts {
		parts[i] = a.lane(t, axis, int64(i))
	}
	return parts
}

// byLane applies a reduction of a whole array along r's axis. If f gives arrays,
// theirs is the first axis of the result.
func (r reduction) byLane(t *vm.Thread, f func(*Array) vm.Value) vm.Value {
	if r.axis == allAxes {
		return f(r.a)
	}
	if shape := r.a.shape; len(shape) > 2 && !r.a.fortran && (r.axis == 0 || r.axis == len(shape)-1) && r.a.Size(t) > 0 {
		rest, flat := slices.Delete(slices.Clone(shape), r.axis, r.axis+1), r
		flat.axis = min(r.axis, 1)
		flat.a = r.a.reshaped(t, slices.Insert([]int64{product(rest)}, flat.axis, shape[r.axis]))
		result := flat.byLane(t, f).(*Array)
		return result.reshaped(t, slices.Concat(result.shape[:result.Ndim()-1], rest))
	}
	var results vm.Tuple
	for _, part := range r.a.split(t, r.axis) {
		results = append(results, f(part))
	}
	transposed := AsArray(t, results).T(t)
	return fresh(transposed.Flat(t), transposed.shape)
}

// ranking finds the elements at given places of the sorted array.
type ranking struct {
	o Operand
	// n counts the elements that take part, and is zero if a NaN decides the result.
	n int64
}

func rank(t *vm.Thread, a *Array, skipNaN bool) ranking {
	o := a.stored(t)
	if d := o.Dtype; !d.IsFloat() && !d.IsInteger() || d == Uint64 {
		t.Abstain("quantiles of dtype %s are not supported", d)
	}
	n, err := o.Rows.CountPresent(o.Expr)
	t.Check(err)
	if !skipNaN && n < a.Size(t) {
		n = 0
	}
	return ranking{o, n}
}

func (r ranking) at(t *vm.Thread, places ...int64) []Operand {
	values, err := r.o.Rows.Ranked(r.o.Expr, places...)
	t.Check(err)
	operands := make([]Operand, len(values))
	for i, s := range values {
		operands[i] = Operand{Dtype: r.o.Dtype, Const: s}
	}
	return operands
}

func (r reduction) median(t *vm.Thread) vm.Value {
	d := r.inexact(t).dtype
	return r.byLane(t, func(a *Array) vm.Value {
		sorted := rank(t, a, r.skipNaN)
		if sorted.n == 0 {
			return Cast(t, weakFloat(math.NaN()), d).Value()
		}
		middle := sorted.at(t, (sorted.n-1)/2, sorted.n/2)
		total := Binary(t, vm.Add, weakInt(0), Cast(t, middle[0], d))
		if sorted.n%2 == 1 {
			return total.Value()
		}
		return Binary(t, vm.TrueDiv, Binary(t, vm.Add, total, Cast(t, middle[1], d)), weakInt(2)).Value()
	})
}

// quantiles is numpy.quantile if scale is 1, and numpy.percentile if it is 100.
func (r reduction) quantiles(t *vm.Thread, q vm.Value, scale float64) vm.Value {
	single, isSingle := Constant(q)
	if isSingle {
		q = vm.Tuple{q}
	}
	wanted := AsArray(t, q)
	if d := wanted.Dtype(); wanted.Ndim() > 1 || wanted.Size(t) > maxLanes || wanted.Size(t) == 0 || d != Float64 && (d != Int64 || scale == 1) {
		t.Abstain("quantiles are supported for 1 to %d floats", maxLanes)
	}
	var fractions []float64
	for _, s := range collect(t, Cast(t, wanted.stored(t), Float64)) {
		if fraction := s.Float / scale; fraction >= 0 && fraction <= 1 {
			fractions = append(fractions, fraction)
		} else if scale == 1 {
			t.Raise(vm.ValueError, "Quantiles must be in the range [0, 1]")
		} else {
			t.Raise(vm.ValueError, "Percentiles must be in the range [0, 100]")
		}
	}
	return r.byLane(t, func(a *Array) vm.Value {
		results := interpolate(t, a, fractions, single.Weak, r.skipNaN)
		if isSingle {
			return results[0]
		}
		return AsArray(t, results)
	})
}

func interpolate(t *vm.Thread, a *Array, fractions []float64, weak, skipNaN bool) vm.Tuple {
	sorted, results := rank(t, a, skipNaN), make(vm.Tuple, len(fractions))
	if sorted.n == 0 {
		if a.Size(t) == 0 || a.Dtype() != Float64 {
			t.Abstain("quantiles of an empty array, or of float32 with NaN, are not supported")
		}
		for i := range results {
			results[i] = NewFloat64(math.NaN())
		}
		return results
	}
	var places []int64
	last := sorted.n - 1
	for _, fraction := range fractions {
		below := int64(float64(last) * fraction)
		places = append(places, below, min(below+1, last))
	}
	neighbours := sorted.at(t, places...)
	for i, fraction := range fractions {
		low, high := neighbours[2*i], neighbours[2*i+1]
		weight := float64(float64(last)*fraction) - float64(places[2*i])
		from, op := low, vm.Add
		if weight >= 0.5 {
			from, op, weight = high, vm.Sub, 1-weight
		}
		// numpy also works down from the greatest value when that is the one sought.
		if (op == vm.Sub || places[2*i] == last) && high.Dtype.IsFloat() && high.Const.Float == 0 && low.Const.Float == 0 && hasNegativeZero(t, sorted.o) {
			t.AbstainHint("add 0.0 to the array first", "whether this quantile is 0.0 or -0.0 is not supported")
		}
		factor := weakFloat(weight)
		factor.Weak = weak
		results[i] = Binary(t, op, from, Binary(t, vm.Mul, Binary(t, vm.Sub, high, low), factor)).Value()
	}
	return results
}

func hasNegativeZero(t *vm.Thread, o Operand) bool {
	return anyTrue(t, each("negative zero", Bool, o, func(x float64) bool { return x == 0 && math.Signbit(x) }))
}
