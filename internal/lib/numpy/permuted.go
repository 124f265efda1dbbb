package numpy

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/vm"
)

// permuted is an array with its axes in neither C nor Fortran order. An Array cannot
// say in which order numpy would add its elements, so it can only be measured and indexed.
type permuted struct {
	base *Array
	axes []int
}

var permutedType = &vm.Type{Module: "numpy", Name: "ndarray", Base: ArrayType, Vague: true}

// transposed is a.transpose(axes), where axes may be None.
func transposed(t *vm.Thread, a *Array, wanted vm.Value) vm.Value {
	if wanted == vm.None {
		return a.T(t)
	}
	var axes []int
	for _, axis := range lengths(t, wanted) {
		if axis < 0 {
			axis += int64(a.Ndim())
		}
		axes = append(axes, int(axis))
	}
	for axis := range a.Ndim() {
		if len(axes) != a.Ndim() || !slices.Contains(axes, axis) {
			t.Abstain("transpose is not supported with the axes %s", vm.Repr(t, wanted))
		}
	}
	return permute(t, a, axes)
}

func permute(t *vm.Thread, a *Array, axes []int) vm.Value {
	switch {
	case slices.IsSorted(axes):
		return a.T(t).T(t)
	case slices.IsSorted(reversed(axes)):
		return a.T(t)
	}
	return &permuted{a, axes}
}

func (*permuted) Type() *vm.Type { return permutedType }

func (p *permuted) Len(t *vm.Thread) int { return int(p.base.Shape(t)[p.axes[0]]) }

func (*permuted) refuse(t *vm.Thread) vm.Value {
	return t.AbstainHint("index it down to two axes first", "this use of an array whose axes were rearranged is not supported")
}

func (p *permuted) Repr(t *vm.Thread) string                           { panic(p.refuse(t)) }
func (p *permuted) Truth(t *vm.Thread) bool                            { panic(p.refuse(t)) }
func (p *permuted) Compare(t *vm.Thread, _ vm.Op, _ vm.Value) vm.Value { return p.refuse(t) }

func (p *permuted) GetItem(t *vm.Thread, key vm.Value) (item vm.Value) {
	keys, inBase := keysOf(key), slices.Repeat(vm.Tuple{whole()}, len(p.axes))
	if slices.ContainsFunc(keys, func(k vm.Value) bool { return k == vm.None || isAdvanced(k) }) {
		p.refuse(t)
	}
	kept := slices.Clone(p.axes)
	// An error would name the axes of the base.
	raised := t.Try(func() {
		for i, k := range p.base.expand(t, keys) {
			if inBase[p.axes[i]] = k; k.Type() != vm.SliceType {
				kept = slices.DeleteFunc(kept, func(axis int) bool { return axis == p.axes[i] })
			}
		}
		item = p.base.GetItem(t, inBase)
	})
	if raised != nil || len(kept) == 0 && slices.Contains(keys, vm.Ellipsis) {
		p.refuse(t)
	}
	if len(kept) == 0 {
		return item
	}
	ascending := slices.Sorted(slices.Values(kept))
	for i, axis := range kept {
		kept[i] = slices.Index(ascending, axis)
	}
	return permute(t, item.(*Array), kept)
}

func (p *permuted) attribute(t *vm.Thread, name string, get func(*vm.Thread, vm.Value) vm.Value) vm.Value {
	switch name {
	case "T":
		return permute(t, p.base, reversed(p.axes))
	case "shape":
		var shape []int64
		for _, axis := range p.axes {
			shape = append(shape, p.base.Shape(t)[axis])
		}
		return shapeTuple(shape)
	}
	return get(t, p.base)
}

func (p *permuted) method(t *vm.Thread, _ string, _ func(*vm.Thread, vm.Args) vm.Value, _ vm.Args) vm.Value {
	return p.refuse(t)
}
