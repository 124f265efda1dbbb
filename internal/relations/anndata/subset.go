package anndata

import (
	"errors"
	"slices"

	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/lib/pandas"
	"github.com/skilleffect/skilleffect/internal/lib/sparse"
	"github.com/skilleffect/skilleffect/internal/vm"
)

func everything() *vm.Slice { return &vm.Slice{Start: vm.None, Stop: vm.None, Step: vm.None} }

// selector turns a key into a slice, or a vector of bools or integers.
func (a *annData) selector(t *vm.Thread, axis int, key vm.Value) vm.Value {
	length := a.length(t, axis)
	if slice, ok := key.(*vm.Slice); ok {
		if t.Try(func() { slice.Indices(t, int(length)) }) != nil {
			t.Abstain("slicing AnnData by names is not supported")
		}
		return slice
	}
	if name, ok := vm.AsStr(key); ok {
		if key = a.position(t, axis, name); key == nil {
			t.RaiseKey(vm.Str(name))
		}
	}
	if i, ok := vm.AsInt(t, key); ok && key.Type() != vm.BoolType && -length <= i && i < length {
		i = (i + length) % length
		return &vm.Slice{Start: vm.Int(i), Stop: vm.Int(i + 1), Step: vm.None}
	}
	if _, tuple := key.(vm.Tuple); tuple || !vm.IsIterable(key) || vm.Len(t, key) == 0 {
		t.Abstain("indexing AnnData with this %s is not supported", key.Type())
	}
	index := numpy.AsArray(t, key)
	if !index.Dtype().IsNumeric() {
		index = a.positions(t, axis, index)
	}
	if index = numpy.IndexArray(t, index); index.Ndim() != 1 {
		t.Abstain("indexing AnnData with an array of several dimensions is not supported")
	}
	if index.Dtype() == numpy.Bool && index.Size(t) != length {
		t.RaiseInexact(vm.IndexError, "Boolean index does not match AnnData's shape along this dimension.")
	}
	return index.Detached(t)
}

// position returns the place of a name, or nil.
func (a *annData) position(t *vm.Thread, axis int, name string) vm.Value {
	matches := vm.Compare(t, vm.Eq, a.names(axis).ToArray(t), vm.Str(name))
	found := vm.Collect(t, vm.GetItem(t, vm.CallMethod(t, matches, "nonzero"), vm.Int(0)))
	if len(found) > 1 {
		t.Abstain("indexing AnnData by the repeated name %q is not supported", name)
	} else if len(found) == 0 {
		return nil
	}
	return numpy.Item(found[0])
}

func (a *annData) positions(t *vm.Thread, axis int, names *numpy.Array) *numpy.Array {
	wanted := vm.NewDict(0)
	for name := range vm.Iterate(t, names) {
		if !vm.IsInstance(name, vm.StrType) {
			t.Abstain("indexing AnnData with a list of %s is not supported", name.Type())
		}
		wanted.Set(t, name, vm.None)
	}
	if !vm.Truth(t, vm.Attr(t, a.names(axis), "is_unique")) {
		t.Abstain("indexing AnnData by names is not supported while some are repeated")
	}
	i := 0
	for name := range vm.Iterate(t, a.names(axis)) {
		if wanted.Get(t, name) != nil {
			wanted.Set(t, name, vm.Int(i))
		}
		i++
	}
	found := vm.NewList()
	for name := range vm.Iterate(t, names) {
		if wanted.Get(t, name) == vm.None {
			t.RaiseInexact(vm.KeyError, "Values [%s] are not valid obs/ var names or indices.", vm.Repr(t, name))
		}
		found.Append(t, wanted.Get(t, name))
	}
	return numpy.AsArray(t, found)
}

func rowsOf(t *vm.Thread, f *pandas.DataFrame, selector vm.Value) *pandas.DataFrame {
	return vm.GetItem(t, vm.Attr(t, f, "iloc"), selector).(*pandas.DataFrame)
}

// GetItem returns a view, whose frames have lost their unused categories.
func (a *annData) GetItem(t *vm.Thread, key vm.Value) vm.Value {
	keys, ok := key.(vm.Tuple)
	if !ok {
		keys = vm.Tuple{key, everything()}
	}
	if len(keys) != 2 || a.viewed != nil && a.backing != nil {
		t.Abstain("this index of AnnData is not supported")
	}
	view := &annData{backing: a.backing, viewed: new([2][]*pandas.Column), raw: a.withoutRaw()}
	var selectors [2]vm.Value
	var colours []vm.Value
	for axis, key := range keys {
		selectors[axis] = a.selector(t, axis, key)
		f := rowsOf(t, a.frames[axis].get(), selectors[axis])
		colours = append(colours, a.dropUnusedCategories(t, f)...)
		view.lengths[axis], view.frames[axis], view.viewed[axis] = int64(f.Len(t)), &lazy[*pandas.DataFrame]{value: f}, f.Columns
	}
	view.inherit(t, a, func(c collection, whole entry) entry {
		picked := make(vm.Tuple, len(c.axes))
		for i, axis := range c.axes {
			picked[i] = selectors[axis]
		}
		// As in anndata, a view takes its part anew at each use.
		of := func(get func() vm.Value) func() vm.Value {
			return func() vm.Value { return subset(t, get(), picked) }
		}
		return entry{of(whole.get), func() func() vm.Value { return of(whole.snapshot()) }}
	})
	uns := a.uns
	if uns.make == nil {
		uns = &lazy[*vm.Dict]{value: uns.value.Copy(t)}
	}
	view.uns = later(func() *vm.Dict {
		d := uns.get().Copy(t)
		for _, key := range colours {
			d.Set(t, key, numpy.Unread(errors.New("the colours in uns of a subset of AnnData are not supported")))
		}
		return d
	})
	return view
}

// dropUnusedCategories changes f, and returns the keys of uns that anndata would change with it.
func (a *annData) dropUnusedCategories(t *vm.Thread, f *pandas.DataFrame) (colours []vm.Value) {
	unsKeys := a.keysOfUns(t)
	f.Columns = slices.Clone(f.Columns)
	for i, label := range vm.Collect(t, f) {
		if !pandas.IsCategorical(f.Columns[i]) {
			continue
		}
		cat := vm.Attr(t, &pandas.Series{Index: f.Index, Values: f.Columns[i], Name: label}, "cat")
		f.Columns[i] = vm.CallMethod(t, cat, "remove_unused_categories").(*pandas.Series).Values
		if key := vm.Str(vm.ToStr(t, label) + "_colors"); slices.Contains(unsKeys, vm.Value(key)) {
			if vm.Len(t, a.uns.get().Get(t, key)) != vm.Len(t, vm.Attr(t, cat, "categories")) {
				t.Abstain("a subset of AnnData whose %s do not match its categories is not supported", key)
			}
			colours = append(colours, key)
		}
	}
	return colours
}

func (a *annData) withoutRaw() *lazy[vm.Value] {
	return later(func() vm.Value {
		if a.raw.get() == vm.None {
			return vm.None
		}
		return &raw{}
	})
}

// inherit gives a the arrays of another, each through a conversion.
func (a *annData) inherit(t *vm.Thread, from *annData, convert func(collection, entry) entry) {
	unsKeys := from.keysOfUns(t)
	a.unsKeys = func() []vm.Value { return unsKeys }
	for i, c := range collections {
		source, own := from.entries[i].get(), &entries{}
		for k, key := range source.keys {
			own.add(key, convert(c, source.values[k]))
		}
		a.entries[i] = &lazy[*entries]{value: own}
	}
}

func subset(t *vm.Thread, v vm.Value, selectors vm.Tuple) vm.Value {
	switch v := v.(type) {
	case *pandas.DataFrame:
		return rowsOf(t, v, selectors[0])
	case *sparse.Matrix:
		for axis, selector := range selectors {
			v = v.Along(t, axis, selector)
		}
		return v.Copy(true)
	case *numpy.Array:
		if slices.ContainsFunc(selectors, func(s vm.Value) bool { return s.Type() == vm.SliceType }) || len(selectors) == 1 {
			return v.GetItem(t, selectors).(*numpy.Array).AsSubclass(t)
		}
		for axis, selector := range selectors {
			v = v.Along(t, axis, selector.(*numpy.Array))
		}
		return v.AsSubclass(t)
	}
	return t.Abstain("a subset of %s is not supported", v.Type())
}

// copied returns an object that shares nothing with a, and is neither a view nor backed.
func (a *annData) copied(t *vm.Thread) *annData {
	c := &annData{lengths: [2]int64{a.length(t, obs), a.length(t, variables)}, raw: a.withoutRaw()}
	for axis, frame := range a.frames {
		c.frames[axis] = &lazy[*pandas.DataFrame]{value: copyOf(t, frame.get()).(*pandas.DataFrame)}
	}
	c.inherit(t, a, func(_ collection, e entry) entry {
		held := e.snapshot()
		return owned(t, func() vm.Value { return copyOf(t, held()) })
	})
	uns := *a.uns
	if c.uns = later(func() *vm.Dict { return copyOf(t, uns.get()).(*vm.Dict) }); uns.make == nil {
		c.uns.get()
	}
	return c
}

func copyOf(t *vm.Thread, v vm.Value) vm.Value {
	t.Descend()
	defer t.Ascend()
	switch v := v.(type) {
	case *sparse.Matrix:
		return v.Copy(false)
	case *numpy.Array:
		return vm.Call(t, vm.Attr(t, t.Library().Module("numpy"), "array"), v) // in the same order
	case *pandas.DataFrame:
		return vm.CallMethod(t, v, "copy")
	case *vm.Dict:
		d := vm.NewDict(v.Len())
		for key, value := range v.All() {
			d.Set(t, key, copyOf(t, value))
		}
		return d
	case *vm.List, *vm.Set:
		t.Abstain("copying AnnData with a %s in uns is not supported", v.Type())
	}
	return v
}
