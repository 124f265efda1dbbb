package numpy

import "github.com/skilleffect/skilleffect/internal/vm"

// triangle defines triu or tril, which zero the cells whose column less their row does not compare so with k.
func triangle(name string, keeps vm.Op) vm.Member {
	return routine(func(t *vm.Thread, a *Array, args vm.Args) vm.Value {
		if a.Ndim() != 2 || !a.Dtype().IsNumeric() {
			t.Abstain("%s is supported for a matrix of numbers", name)
		}
		cells, shape := a.Flat(t), a.Shape(t)
		at, width := positions(cells.Rows), weakInt(max(shape[1], 1))
		offset := Binary(t, vm.Sub, Binary(t, vm.Mod, at, width), Binary(t, vm.FloorDiv, at, width))
		kept := Where(t, Compare(t, keeps, offset, weakInt(int64(args.Int(t, 1, 0)))), cells, Cast(t, weakInt(0), a.Dtype()))
		return NewShaped(kept, shape...)
	}).function(name, "m, k=")
}
