package anndata

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/lib/pandas"
	"github.com/skilleffect/skilleffect/internal/lib/sparse"
	h5py "github.com/skilleffect/skilleffect/internal/relations/hdf5"
	"github.com/skilleffect/skilleffect/internal/relations/stored"
	"github.com/skilleffect/skilleffect/internal/vm"
)

var (
	annDataType  = &vm.Type{Module: "anndata", Name: "AnnData"}
	axisType     = &vm.Type{Module: "anndata._core.aligned_mapping", Name: "AxisArrays", Vague: true}
	pairwiseType = &vm.Type{Module: "anndata._core.aligned_mapping", Name: "PairwiseArrays", Base: axisType, Vague: true}
	layersType   = &vm.Type{Module: "anndata._core.aligned_mapping", Name: "Layers", Base: axisType, Vague: true}
	rawType      = &vm.Type{Module: "anndata", Name: "Raw", Vague: true}
)

// The axes.
const (
	obs = iota
	variables
)

// collection is a mapping of arrays whose leading axes are those of the AnnData.
type collection struct {
	name  string
	class *vm.Type
	axes  []int
}

// collections are in the order of the repr.
var collections = [...]collection{
	{"obsm", axisType, []int{obs}},
	{"varm", axisType, []int{variables}},
	{"obsp", pairwiseType, []int{obs, obs}},
	{"varp", pairwiseType, []int{variables, variables}},
	{"layers", layersType, []int{obs, variables}},
}

const layers = len(collections) - 1

// lazy is a part that is made when it is first asked for.
type lazy[T any] struct {
	make  func() T
	value T
}

func later[T any](f func() T) *lazy[T] { return &lazy[T]{make: f} }

func (l *lazy[T]) get() T {
	if l.make != nil {
		l.value = l.make()
		l.make = nil
	}
	return l.value
}

// entry is one array of a collection.
type entry struct {
	get func() vm.Value
	// snapshot returns a way to make the array as it is now, whatever the program then does to it.
	snapshot func() func() vm.Value
}

// owned returns an entry that is made once, when it is first asked for.
func owned(t *vm.Thread, create func() vm.Value) entry {
	l := later(create)
	return entry{l.get, func() func() vm.Value {
		if l.make != nil {
			return create
		}
		held := copyOf(t, l.value)
		return func() vm.Value { return copyOf(t, held) }
	}}
}

// entries are the arrays of a collection. Those of the layers end with X, under None.
type entries struct {
	keys   []vm.Value
	values []entry
}

func (e *entries) add(key vm.Value, value entry) {
	e.keys, e.values = append(e.keys, key), append(e.values, value)
}

func (e *entries) find(key vm.Value) vm.Value {
	if i := slices.Index(e.keys, key); i >= 0 {
		return e.values[i].get()
	}
	return nil
}

type annData struct {
	lengths [2]int64
	frames  [2]*lazy[*pandas.DataFrame]
	entries [len(collections)]*lazy[*entries]
	// unsKeys lists uns without reading it.
	unsKeys func() []vm.Value
	uns     *lazy[*vm.Dict]
	raw     *lazy[vm.Value]
	// backing is the file of an object that was read with backed="r".
	backing *h5py.Source
	// viewed holds the columns that the frames of a view started with. Changing them would make it a copy.
	viewed *[2][]*pandas.Column
}

var rootKeys = [...]string{"X", "obs", "var", "uns", "obsm", "varm", "obsp", "varp", "layers", "raw"}

func open(t *vm.Thread, root element) *annData {
	names := root.names(t)
	if encoding := encodingOf(t, root); encoding != "anndata" && encoding != "" ||
		slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(rootKeys[:], name) }) {
		t.Abstain("%s is not AnnData in the layout of version 0.7 or later", root.name())
	}
	a := &annData{}
	for axis, name := range [...]string{"obs", "var"} {
		table := part(t, root, name)
		a.lengths[axis] = lengthOf(t, part(t, table, textOf(t, table, "_index")))
		a.frames[axis] = later(func() *pandas.DataFrame { return frameOf(t, table) })
	}
	for i, c := range collections {
		a.entries[i] = later(func() *entries { return a.openEntries(t, root, c) })
	}
	a.unsKeys = func() []vm.Value { return stored.Strs(namesIn(t, root.child(t, "uns"))) }
	a.uns = later(func() *vm.Dict {
		if len(a.unsKeys()) == 0 {
			return vm.NewDict(0)
		}
		return decode(t, root.child(t, "uns")).(*vm.Dict)
	})
	a.raw = later(func() vm.Value { return openRaw(t, root.child(t, "raw")) })
	return a
}

// namesIn lists a mapping, which may be absent.
func namesIn(t *vm.Thread, e element) []string {
	if e == nil {
		return nil
	}
	if encoding := encodingOf(t, e); !e.isGroup() || encoding != "dict" && encoding != "" {
		t.Abstain("%s is not a mapping in the layout of anndata 0.7 or later", e.name())
	}
	return e.names(t)
}

func (a *annData) openEntries(t *vm.Thread, root element, c collection) *entries {
	found := &entries{}
	aligned := func(e element) vm.Value {
		value := decode(t, e)
		shape, _ := vm.LookupAttr(t, value, "shape").(vm.Tuple)
		for i, axis := range c.axes {
			if len(shape) < 2 || shape[i] != vm.Int(a.lengths[axis]) {
				t.Abstain("the shape of %s is not one of two dimensions that fits obs and var", e.name())
			}
		}
		return value
	}
	group := root.child(t, c.name)
	for _, name := range namesIn(t, group) {
		found.add(vm.Str(name), owned(t, func() vm.Value { return aligned(part(t, group, name)) }))
	}
	if c.class == layersType {
		if x := root.child(t, "X"); x != nil && encodingOf(t, x) != "null" {
			found.add(vm.None, owned(t, func() vm.Value { return aligned(x) }))
		}
	}
	return found
}

func (*annData) Type() *vm.Type         { return annDataType }
func (a *annData) Len(t *vm.Thread) int { return int(a.length(t, obs)) }

// length abstains if a frame was changed in place to other rows, after which anndata's own parts disagree.
func (a *annData) length(t *vm.Thread, axis int) int64 {
	if f := a.frames[axis]; f.make == nil && int64(f.value.Len(t)) != a.lengths[axis] {
		t.Abstain("using AnnData after rows were dropped from its obs or var is not supported")
	}
	return a.lengths[axis]
}

func (a *annData) Compare(t *vm.Thread, op vm.Op, _ vm.Value) vm.Value {
	return t.Abstain("%s on AnnData is not supported", op)
}

func (a *annData) isView(t *vm.Thread) bool {
	for axis, frame := range a.frames {
		if a.viewed != nil && !slices.Equal(frame.get().Columns, a.viewed[axis]) {
			t.AbstainHint("take a .copy() before assigning", "whether AnnData is still a view after an assignment is not supported")
		}
	}
	return a.viewed != nil
}

func (a *annData) filename() string { return path.Clean(a.backing.Path) }

func listed(t *vm.Thread, keys []vm.Value) string {
	text := vm.Repr(t, vm.NewList(keys...))
	return text[1 : len(text)-1]
}

func (a *annData) Repr(t *vm.Thread) string {
	text := fmt.Sprintf("AnnData object with n_obs × n_vars = %d × %d", a.length(t, obs), a.length(t, variables))
	if a.isView(t) {
		text = "View of " + text
	}
	if a.backing != nil {
		text += " backed at " + vm.Repr(t, vm.Str(a.filename()))
	}
	line := func(name string, keys []vm.Value) {
		if shown := listed(t, keys); slices.Contains(keys, vm.None) {
			text += "\n    " + name + ": " + strings.ReplaceAll(shown, "None", "None (.X)")
		} else if len(keys) > 0 {
			text += "\n    " + name + ": " + shown
		}
	}
	line("obs", vm.Collect(t, a.frames[obs].get()))
	line("var", vm.Collect(t, a.frames[variables].get()))
	line("uns", a.keysOfUns(t))
	for i, c := range collections {
		line(c.name, a.entries[i].get().keys)
	}
	return text
}

func (a *annData) keysOfUns(t *vm.Thread) []vm.Value {
	if a.uns.make != nil {
		return a.unsKeys()
	}
	return vm.Collect(t, a.uns.value)
}

func (a *annData) mapping(t *vm.Thread, i int) vm.Value {
	found, class := a.entries[i].get(), collections[i].class
	m := &stored.Mapping{Class: class, Keys: found.keys, Lookup: func(t *vm.Thread, key vm.Value) vm.Value {
		if key == vm.None && a.backing != nil {
			t.AbstainHint("use .X", "the layer None of backed AnnData is not supported")
		}
		return found.find(key)
	}}
	if a.viewed == nil {
		m.Text = class.Name + " with keys: " + listed(t, found.keys)
		m.KeysText = "KeysView(" + m.Text + ")"
	}
	return m
}

func (a *annData) x(t *vm.Thread) vm.Value {
	x := a.entries[layers].get().find(vm.None)
	switch {
	case x == nil && a.backing != nil:
		t.Abstain("X of backed AnnData that has none is not supported")
	case x == nil:
		return vm.None
	case a.backing != nil:
		return a.backedX(t, x)
	}
	return x
}

func (a *annData) names(axis int) *pandas.Index { return a.frames[axis].get().Index }

func (a *annData) toFrame(t *vm.Thread, args vm.Args) vm.Value {
	x := vm.GetItem(t, a.mapping(t, layers), args.Or(0, vm.None))
	if m, ok := x.(*sparse.Matrix); ok {
		x = m.Dense(t)
	}
	labels := []vm.Keyword{{Name: "index", Value: a.names(obs)}, {Name: "columns", Value: a.names(variables)}}
	return vm.CallKeywords(t, pandas.DataFrameType, []vm.Value{x}, labels)
}

func axisMembers(axis int, name, count string) []vm.Member {
	return []vm.Member{
		stored.Property(name, pandas.DataFrameType, func(_ *vm.Thread, a *annData) vm.Value { return a.frames[axis].get() }),
		stored.Property(name+"_names", pandas.IndexType, func(_ *vm.Thread, a *annData) vm.Value { return a.names(axis) }),
		stored.Property(count, vm.IntType, func(t *vm.Thread, a *annData) vm.Value { return vm.Int(a.length(t, axis)) }),
		stored.Method(name+"_keys", "", vm.ListType, func(t *vm.Thread, a *annData, _ vm.Args) vm.Value {
			return vm.NewList(vm.Collect(t, a.frames[axis].get())...)
		}),
		stored.Method(name+"_names_make_unique", "", nil, func(t *vm.Thread, a *annData, _ vm.Args) vm.Value {
			if a.isView(t) || !vm.Truth(t, vm.Attr(t, a.names(axis), "is_unique")) {
				t.Abstain("renaming the repeated %s_names, or those of a view, is not supported", name)
			}
			return vm.None
		}),
	}
}

func classes() []vm.Class {
	members := slices.Concat(axisMembers(obs, "obs", "n_obs"), axisMembers(variables, "var", "n_vars"), []vm.Member{
		stored.Property("shape", vm.TupleType, func(t *vm.Thread, a *annData) vm.Value {
			return stored.Shape([]int64{a.length(t, obs), a.length(t, variables)})
		}),
		stored.Property("X", nil, func(t *vm.Thread, a *annData) vm.Value { return a.x(t) }),
		stored.Property("uns", vm.DictType, func(_ *vm.Thread, a *annData) vm.Value { return a.uns.get() }),
		stored.Property("raw", nil, func(_ *vm.Thread, a *annData) vm.Value { return a.rawPart() }),
		stored.Property("isbacked", vm.BoolType, func(_ *vm.Thread, a *annData) vm.Value { return vm.Bool(a.backing != nil) }),
		stored.Property("is_view", vm.BoolType, func(t *vm.Thread, a *annData) vm.Value { return vm.Bool(a.isView(t)) }),
		stored.Property("file", fileManagerType, func(_ *vm.Thread, a *annData) vm.Value { return fileManager{} }),
		stored.Method("to_df", "layer=", pandas.DataFrameType, func(t *vm.Thread, a *annData, args vm.Args) vm.Value {
			if !args.Has(0) && a.x(t) == vm.None {
				t.Raise(vm.ValueError, "X is None, cannot convert to dataframe.")
			}
			return a.toFrame(t, args)
		}),
		stored.Method("copy", "", annDataType, func(t *vm.Thread, a *annData, _ vm.Args) vm.Value {
			if a.backing != nil {
				t.AbstainHint("call .to_memory()", "copying backed AnnData is not supported")
			}
			return a.copied(t)
		}),
		stored.Method("to_memory", "", annDataType, func(t *vm.Thread, a *annData, _ vm.Args) vm.Value {
			if a.backing == nil {
				t.AbstainHint("call .copy()", "to_memory() of AnnData that is not backed is not supported")
			}
			return a.copied(t)
		}),
	})
	for i, c := range collections {
		members = append(members, stored.Property(c.name, axisType, func(t *vm.Thread, a *annData) vm.Value { return a.mapping(t, i) }))
	}
	return append(backedClasses(), vm.Class{Type: annDataType, Members: members}, vm.Class{Type: axisType, Members: stored.MappingMembers()}, rawClass())
}
