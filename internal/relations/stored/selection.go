package stored

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Rules are the ways in which a library's indexing differs from numpy's.
type Rules struct {
	// The functions raise.
	TooMany     func(t *vm.Thread, rank, given int)
	Backwards   func(t *vm.Thread)
	OutOfBounds func(t *vm.Thread, index, length int64)
	// Index checks a vector of bools or integers, if it is set.
	Index func(t *vm.Thread, index *numpy.Array)
	// Orthogonal allows several such vectors, each of which indexes its own axis.
	Orthogonal bool
}

// Select indexes all of a stored array, and returns a new array. If the key
// names one element, that array has one dimension and single is set.
func (r Rules) Select(t *vm.Thread, all *numpy.Array, key vm.Value) (result *numpy.Array, single bool) {
	shape := all.Shape(t)
	keys := r.expand(t, key, len(shape))
	indexes, kept := map[int]*numpy.Array{}, 0
	for axis, key := range keys {
		if slice, ok := key.(*vm.Slice); ok {
			if _, step, _ := slice.Indices(t, int(shape[axis])); step < 0 {
				r.Backwards(t)
			}
		} else if index := numpy.IndexArray(t, key); index != nil {
			indexes[kept], keys[axis] = index, everything()
		} else if i, ok := vm.AsInt(t, key); !ok || key.Type() == vm.BoolType {
			t.Abstain("indexing a stored array with %s is not supported", key.Type())
		} else if i < -shape[axis] || i >= shape[axis] {
			r.OutOfBounds(t, i, shape[axis])
		} else {
			continue
		}
		kept++
	}
	if single = kept == 0; single {
		keys = append(keys, vm.None)
	}
	result = all.GetItem(t, vm.Tuple(keys)).(*numpy.Array)
	if len(indexes) > 0 && (result.Fortran() || len(indexes) > 1 && !r.Orthogonal) {
		t.AbstainHint("read a slice, and index that", "these lists of indices are not supported on a stored array")
	}
	for axis := range kept {
		if index := indexes[axis]; index != nil {
			if r.Index != nil {
				r.Index(t, index)
			}
			if t.Try(func() { result = result.Along(t, axis, index) }) != nil {
				t.Abstain("the indices for axis %d do not fit the stored array", axis)
			}
		}
	}
	return result.Detached(t), single
}

func everything() vm.Value { return &vm.Slice{Start: vm.None, Stop: vm.None, Step: vm.None} }

// expand returns one key for each axis.
func (r Rules) expand(t *vm.Thread, key vm.Value, rank int) []vm.Value {
	keys, ok := key.(vm.Tuple)
	if !ok {
		keys = vm.Tuple{key}
	}
	at := slices.IndexFunc(keys, func(key vm.Value) bool { return key == vm.Ellipsis })
	before, after := keys, vm.Tuple(nil)
	if at >= 0 {
		before, after = keys[:at], keys[at+1:]
	}
	given := len(before) + len(after)
	if slices.ContainsFunc(keys, func(key vm.Value) bool { return key == vm.None }) || given > rank && at >= 0 {
		t.Abstain("this index is not supported on a stored array")
	} else if given > rank {
		r.TooMany(t, rank, given)
	}
	return slices.Concat(before, slices.Repeat(vm.Tuple{everything()}, rank-given), after)
}

// NamesNoAxis reports whether a key is () or an ellipsis, which are all that an array of no dimensions takes.
func NamesNoAxis(key vm.Value) bool {
	keys, ok := key.(vm.Tuple)
	return ok && len(keys) == 0 || key == vm.Ellipsis
}
