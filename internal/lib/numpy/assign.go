package numpy

import (
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/vm"
)

// Columns never change, so an assignment gives the array a new one. It reaches the
// array that this one was sliced from. Any other view of the same memory goes stale.

// touch begins a write.
func (a *Array) touch(t *vm.Thread) {
	a.mustBeCurrent(t)
	if a.memory.readOnly || a.frozen || !a.Dtype().IsNumeric() {
		t.AbstainHint("assign to a numeric .copy()", "assigning to this array is not supported")
	}
	if a.parent != nil && a.parent.version == a.version {
		a.parent.version++
	} else {
		a.parent = nil
	}
	a.memory.version++
	a.version++
}

// write sets the element at a position in memory order.
func (a *Array) write(position int64, bits uint64) {
	if a.writes == nil {
		a.writes = map[int64]uint64{}
	}
	if a.writes[position] = bits; a.parent != nil {
		a.parent.write(a.part.source(position), bits)
	}
}

// replace overwrites all elements, which are in memory order.
func (a *Array) replace(t *vm.Thread, o Operand) {
	a.touch(t)
	a.data, a.window = o, window{}
	a.depth++
	if p := a.parent; p != nil {
		p.data = overlay(t, p.stored(t), a.part, o)
		p.window, p.depth = window{}, max(p.depth, a.depth)+1
	}
}

// InPlace implements vm.InPlaceOperand.
func (a *Array) InPlace(t *vm.Thread, op vm.Op, other vm.Value) vm.Value {
	if !isPartner(other) || op == vm.MatMul {
		t.Abstain("array %s= %s is not supported", op, other.Type())
	}
	result := calculate(t, op, a, other).(*Array)
	const kinds = "buif" // numpy casts only rightwards here
	if strings.IndexByte(kinds, result.Dtype().Kind()) > strings.IndexByte(kinds, a.Dtype().Kind()) {
		t.AbstainHint("write a = a "+op.String()+" b", "numpy refuses to store the %s result of %s= in an array of %s", result.Dtype(), op, a.Dtype())
	}
	if !result.pairsWith(a) {
		if !slices.Equal(result.Shape(t), a.Shape(t)) {
			t.RaiseInexact(vm.ValueError, "non-broadcastable output operand")
		}
		result.data = result.spread(t, a)
	}
	a.replace(t, Cast(t, result.data, a.Dtype()))
	a.depth = max(a.depth, result.depth)
	return a
}

// SetItem implements vm.ItemSetter.
func (a *Array) SetItem(t *vm.Thread, key, value vm.Value) {
	keys := keysOf(key)
	if slices.ContainsFunc(keys, isAdvanced) {
		a.setMasked(t, keys, value)
		return
	}
	s := a.selection(t, keys)
	if s.shape == nil {
		bits := bitsOf(convert(t, value, a.Dtype()).Const)
		a.touch(t)
		a.write(s.source(0), bits)
		return
	}
	if !isAdvanced(value) {
		a.replace(t, overlay(t, a.stored(t), s, convert(t, value, a.Dtype())))
		return
	}
	source := asArray(t, value, a.Dtype())
	if !slices.Equal(source.Shape(t), s.shape) {
		t.Abstain("assigning an array of another shape is not supported")
	}
	if a.fortran {
		source = source.T(t)
	}
	a.replace(t, overlay(t, a.stored(t), s, source.Flat(t)))
	a.depth = max(a.depth, source.depth+1)
}

// overlay returns o with the selected elements taken from a constant, or from a column in their order.
func overlay(t *vm.Thread, o Operand, s selection, values Operand) Operand {
	targets := s.targets(o.Rows)
	if values.Expr != nil {
		values = gather(values, Maximum(t, targets, weakInt(0)))
	}
	return Where(t, Compare(t, vm.Ge, targets, weakInt(0)), values, o)
}

func (a *Array) setMasked(t *vm.Thread, keys []vm.Value, value vm.Value) {
	var mask *Array
	if len(keys) == 1 && !isAdvanced(value) {
		mask = indexArray(t, keys[0])
	}
	if mask == nil || mask.Dtype() != Bool || mask.Ndim() != a.Ndim() {
		t.AbstainHint("use np.where", "this assignment through an array of indices is not supported")
	}
	a.checkMask(t, mask, 0)
	o, chosen := a.stored(t), mask.stored(t)
	if !mask.pairsWith(a) {
		a.Shape(t)
		chosen = mask.spread(t, a)
	}
	a.replace(t, Where(t, chosen, convert(t, value, a.Dtype()), o))
}
