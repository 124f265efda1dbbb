package numpy

import (
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// fromView converts a large list of numbers without bringing it into memory, and returns nil for any other list.
func fromView(t *vm.Thread, list *vm.List, d Dtype) *Array {
	var found Dtype
	for v := range vm.Iterate(t, list) {
		o, ok := Constant(v)
		if !ok || isArrayLike(v) || d >= unicode || d == Object {
			return nil
		}
		found = Promote(max(found, Bool), o.strong(t).Dtype)
	}
	if found == 0 {
		return nil
	} else if d == 0 {
		d = found
	}
	a := fresh(build(t, d, d.Physical(), func(b *engine.Builder) {
		for v := range vm.Iterate(t, list) {
			b.Append(convert(t, v, d).Const)
		}
	}), nil)
	a.shape = []int64{int64(list.Len())}
	return a
}
