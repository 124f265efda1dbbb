package numpy

import (
	"math"
	"slices"
	"unsafe"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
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

// folder reduces the elements of a lane, in order, to one value. S holds no pointers.
type folder[S any] struct {
	out Dtype
	// step takes in elements [from, to) of v.
	step func(state *S, v *column.Vector, from, to int)
	// across, which is optional, gives each of some neighbouring lanes one element.
	across func(states []S, v *column.Vector, from int)
	// rounds, which is optional, is across for all lanes, so many times over.
	rounds func(states []S, v *column.Vector, from, count int)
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
	return a.reducedAlong(t, axis, f.out, func(b *engine.Builder) {
		if l.stride == 1 {
			f.foldRuns(t, o, l.length, b)
		} else {
			f.foldAcross(t, o, a.Size(t), l, b)
		}
	})
}

// reducedAlong returns the array of one value for each lane of an axis, which fill appends in memory order.
func (a *Array) reducedAlong(t *vm.Thread, axis int, d Dtype, fill func(*engine.Builder)) *Array {
	result := fresh(build(t, d, d.Physical(), fill), slices.Delete(slices.Clone(a.shape), axis, axis+1))
	result.fortran = a.fortran && spans(result.shape) > 1
	return result
}

// foldRuns reduces lanes that lie one after another.
func (f folder[S]) foldRuns(t *vm.Thread, o Operand, length int64, b *engine.Builder) {
	var state, empty S
	var taken int64
	scan(t, o, func(v *column.Vector) {
		for from, n := 0, v.Len(); from < n; {
			run := min(length-taken, int64(n-from))
			f.step(&state, v, from, from+int(run))
			if from, taken = from+int(run), taken+run; taken == length {
				b.Append(f.finish(&state))
				state, taken = empty, 0
			}
		}
	})
}

// foldAcross reduces lanes that are interleaved. If their states would not fit, it takes them a tile at a time.
func (f folder[S]) foldAcross(t *vm.Thread, o Operand, size int64, l lanes, b *engine.Builder) {
	if f.across == nil {
		f.across = func(states []S, v *column.Vector, from int) {
			for i := range states {
				f.step(&states[i], v, from+i, from+i+1)
			}
		}
	}
	stateSize := int64(unsafe.Sizeof(*new(S)))
	tile := min(l.stride, int64(t.Program().Config.State)/3/stateSize)
	if tile < l.stride {
		t.Check(o.Rows.Seekable(o.Expr))
	}
	// What the elements are computed from must not wait for the memory that the states take.
	scan(t, within(o, 0, 1), func(*column.Vector) {})
	held, err := t.Engine().Arena().Alloc(int(tile * stateSize))
	t.Check(err)
	defer t.Engine().Arena().Free(held)
	clear(held)
	var states []S
	var lane, taken int64
	take := func(v *column.Vector) {
		for from, n := 0, v.Len(); from < n; {
			// The last round of a lane is left to what finishes it.
			if count := min(int64((n-from)/len(states)), l.length-taken-1); f.rounds != nil && lane == 0 && count > 1 {
				f.rounds(states, v, from, int(count))
				from, taken = from+int(count)*len(states), taken+count
				continue
			}
			run := min(int64(len(states))-lane, int64(n-from))
			f.across(states[lane:lane+run], v, from)
			if from, lane = from+int(run), lane+run; lane < int64(len(states)) {
				continue
			}
			if lane, taken = 0, taken+1; taken == l.length {
				for i := range states {
					b.Append(f.finish(&states[i]))
				}
				clear(states)
				taken = 0
			}
		}
	}
	if states = arena.View[S](held); tile == l.stride {
		scan(t, o, take)
		return
	}
	for block := int64(0); block < size; block += l.length * l.stride {
		for first := int64(0); first < l.stride; first += tile {
			states = states[:min(tile, l.stride-first)]
			for start := block + first; start < block+l.length*l.stride; start += l.stride {
				scan(t, within(o, start, start+int64(len(states))), take)
			}
		}
	}
}

// overAxes runs a reduction along a tuple of axes. numpy treats neighbouring axes as one.
func overAxes(t *vm.Thread, a *Array, args vm.Args, skipNaN bool, run func(reduction, *vm.Thread) vm.Value) vm.Value {
	place, _ := passed(args, "axis")
	var axes []int
	for _, length := range lengths(t, args.At[place]) {
		if n := int64(a.Ndim()); -n <= length && length < n {
			axes = append(axes, int((length+n)%n))
		}
	}
	slices.Sort(axes)
	if axes = slices.Compact(axes); len(axes) == 0 || len(axes) != vm.Len(t, args.At[place]) || axes[len(axes)-1]-axes[0] >= len(axes) {
		t.AbstainHint("reduce along one axis at a time", "reducing along the axes %s is not supported", vm.Repr(t, args.At[place]))
	}
	shape, first, end := a.Shape(t), axes[0], axes[0]+len(axes)
	r := reduction{a: a, axis: allAxes, skipNaN: skipNaN}.withOptions(t, args)
	if len(axes) < a.Ndim() {
		r.a, r.axis = a.viewOf(a.stored(t), slices.Concat(shape[:first], []int64{product(shape[first:end])}, shape[end:])), first
		r.a.fortran = a.fortran && spans(r.a.shape) > 1
		if l := r.a.lanes(first); a.gapped && l.stride == 1 && a.Dtype().IsFloat() && (a.runs == nil || a.runs[0] != l.length) {
			t.AbstainHint("reduce a .copy()", "the order in which numpy reduces this slice along several axes is not supported")
		}
	}
	result := run(r, t)
	if i, ok := passed(args, "keepdims"); ok && args.Bool(t, i, false) {
		return atLeastFlat(t, result).reshaped(t, slices.Concat(shape[:first], slices.Repeat([]int64{1}, len(axes)), shape[end:]))
	}
	return result
}
