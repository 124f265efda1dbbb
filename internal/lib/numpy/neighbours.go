package numpy

import (
	"fmt"
	"math"
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// neighbourFunctions lists the functions that combine an element with those around it.
func neighbourFunctions() []vm.Member {
	return []vm.Member{
		routine(gradient).function("gradient", "f, *, axis="),
		routine(convolve).function("convolve", "a, v, mode="),
	}
}

// accumulated is cumsum or cumprod, over all elements or along an axis.
func accumulated(op vm.Op) routine {
	return func(t *vm.Thread, a *Array, args vm.Args) vm.Value {
		axis := reductionOf(t, a, args).axis
		if axis == allAxes {
			return accumulate(t, a, op)
		}
		if a.fortran {
			t.Abstain("a running total along an axis of a transposed array is not supported")
		}
		d, l := accumulator(a.Dtype()), a.lanes(axis)
		o := Cast(t, a.stored(t), d)
		requireNumeric(t, "a running total", o)
		t.Reserve(mem.Bytes(16).Times(l.stride))
		states := make([]running, l.stride)
		return fresh(build(t, d, d.Physical(), func(b *engine.Builder) {
			var at int64
			scan(t, o, func(v *column.Vector) {
				for i := range v.Len() {
					s, first := &states[at%l.stride], at/l.stride%l.length == 0
					if at++; first {
						*s = running{}
					}
					s.take(v, i, d, op, first)
					b.Append(s.value(d))
				}
			})
		}), a.shape)
	}
}

func gradient(t *vm.Thread, a *Array, args vm.Args) vm.Value {
	if a.Dtype().IsInteger() {
		a = a.astype(t, Float64)
	}
	if !a.Dtype().IsFloat() || a.fortran || a.guise != nil || slices.Min(a.Shape(t)) < 2 {
		t.Abstain("gradient is supported on numbers in C order, with two or more along each axis")
	}
	along := func(axis int) vm.Value {
		o, l := a.stored(t), a.lanes(axis)
		neighbour := func(side int64) Operand {
			return each(fmt.Sprint("neighbour", l, side), Int64, positions(o.Rows), func(at int64) int64 {
				index := at / l.stride % l.length
				return at + (min(max(index+side, 0), l.length-1)-index)*l.stride
			})
		}
		steps := Binary(t, vm.FloorDiv, Binary(t, vm.Sub, neighbour(1), neighbour(-1)), weakInt(l.stride))
		return a.with(Binary(t, vm.TrueDiv, Binary(t, vm.Sub, gather(o, neighbour(1)), gather(o, neighbour(-1))), Cast(t, steps, o.Dtype)))
	}
	if args.Has(1) || a.Ndim() == 1 {
		return along(max(reductionOf(t, a, args).axis, 0))
	}
	var all vm.Tuple
	for axis := range a.Ndim() {
		all = append(all, along(axis))
	}
	return all
}

// convolve is left to BLAS by numpy, like dot.
func convolve(t *vm.Thread, a *Array, args vm.Args) vm.Value {
	v := AsArray(t, args.At[1])
	requireNumeric(t, "convolve", a.data, v.data)
	if a.Len(t) < v.Len(t) {
		a, v = v, a
	}
	if Promote(a.Dtype(), v.Dtype()) != Float64 || a.Ndim()+v.Ndim() > 2 || v.Len(t) == 0 {
		t.AbstainHint("convert with .astype(float) first", "convolve is supported on two vectors whose product is float64")
	}
	n, m := a.Size(t), v.Size(t)
	from, count := int64(0), n+m-1
	switch args.Str(t, 2, "full") {
	case "full":
	case "same":
		from, count = (m-1)/2, n
	case "valid":
		from, count = m-1, n-m+1
	default:
		args.Unsupported(t, 2)
	}
	t.Reserve(mem.Bytes(32).Times(m))
	var weights, window []float64
	scan(t, Cast(t, v.stored(t), Float64), func(part *column.Vector) { weights = append(weights, part.Floats...) })
	slices.Reverse(weights)
	next, reliable := cursor(t, Cast(t, a.stored(t), Float64)), true
	result := build(t, Float64, column.Float64, func(b *engine.Builder) {
		for k := range from + count {
			// The window holds elements k-m+1 to k, as far as they exist.
			if s, more := next(); more {
				window = append(window, s.Float)
			}
			if t.Tick(); k >= m {
				window = window[1:]
			}
			if k < from {
				continue
			}
			var sum, size float64
			for i, w := range weights[max(m-1-k, 0):][:len(window)] {
				term := float64(w * window[i])
				sum, size = sum+term, size+math.Abs(term)
			}
			reliable = reliable && !(math.Abs(sum) < cancelled*size)
			b.Append(column.OfFloat(sum))
		}
	})
	if !reliable {
		abstainOnCancelling(t)
	}
	return fresh(result, []int64{count})
}
