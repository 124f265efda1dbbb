package numpy

import (
	"math"
	"slices"
	"unsafe"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// allAxes is axis=None.
const allAxes = -1

// lanes describes a reduction in memory order: each result comes from length
// elements that lie stride apart.
type lanes struct{ length, stride int64 }

func (a *Array) lanes(axis int) lanes {
	if axis == allAxes {
		return lanes{math.MaxInt64, 1}
	}
	return lanes{a.shape[axis], strides(a.shape, a.fortran)[axis]}
}

// folder reduces the elements of a lane, in order, to one value.
type folder[S any] struct {
	out Dtype
	// step takes in elements [from, to) of v.
	step   func(state *S, v *column.Vector, from, to int)
	finish func(state *S) column.Scalar
}

// fold reduces o, which holds a's elements, along an axis or all of them.
func (f folder[S]) fold(t *vm.Thread, a *Array, o Operand, axis int) vm.Value {
	if axis == allAxes {
		var state S
		scan(t, o, func(v *column.Vector) { f.step(&state, v, 0, v.Len()) })
		return Box(f.out, f.finish(&state))
	}
	if a.Size(t) == 0 {
		t.Abstain("reducing an empty array along an axis is not supported")
	}
	l := a.lanes(axis)
	t.Reserve(mem.Bytes(unsafe.Sizeof(*new(S))).Times(l.stride))
	states := make([]S, l.stride)
	var lane, taken int64
	result := fresh(build(t, f.out, f.out.Physical(), func(b *engine.Builder) {
		scan(t, o, func(v *column.Vector) {
			for from, n := 0, v.Len(); from < n; {
				run := int64(1)
				if l.stride == 1 {
					run = min(l.length-taken, int64(n-from))
				}
				f.step(&states[lane], v, from, from+int(run))
				from += int(run)
				if lane++; lane < l.stride {
					continue
				}
				if lane, taken = 0, taken+run; taken == l.length {
					for i := range states {
						b.Append(f.finish(&states[i]))
					}
					clear(states)
					taken = 0
				}
			}
		})
	}), slices.Delete(slices.Clone(a.shape), axis, axis+1))
	result.fortran = a.fortran && spans(result.shape) > 1
	return result
}

// extremum is the state of min, max, argmin and argmax.
type extremum struct {
	best     column.Scalar
	at, seen int64
	// zeros has a bit for each sign with which zero was the best so far.
	zeros uint8
}

// extremeStep keeps the first greatest or least element. NaN wins unless skipped.
func extremeStep(d Dtype, greatest, skipNaN bool) func(*extremum, *column.Vector, int, int) {
	if d.IsFloat() {
		return func(s *extremum, v *column.Vector, from, to int) {
			for _, x := range v.Floats[from:to] {
				s.takeFloat(x, greatest, skipNaN)
			}
		}
	}
	var flip int64 // turns the wanted order into the signed descending one
	if d == Uint64 {
		flip = math.MinInt64
	}
	if !greatest {
		flip = ^flip
	}
	return func(s *extremum, v *column.Vector, from, to int) {
		for _, x := range v.Ints[from:to] {
			if s.seen == 0 || x^flip > s.best.Int^flip {
				s.best.Int, s.at = x, s.seen
			}
			s.seen++
		}
	}
}

func (s *extremum) takeFloat(x float64, greatest, skipNaN bool) {
	best := s.best.Float
	better := x > best
	if !greatest {
		better = x < best
	}
	if math.IsNaN(x) != math.IsNaN(best) {
		better = math.IsNaN(x) != skipNaN
	}
	if better || s.seen == 0 {
		s.best.Float, s.at = x, s.seen
	}
	if x == 0 {
		s.zeros |= 1 << (math.Float64bits(x) >> 63)
	}
	s.seen++
}
