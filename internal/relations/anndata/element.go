package anndata

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/formats/chunked"
	"github.com/skilleffect/skilleffect/internal/formats/hdf5"
	"github.com/skilleffect/skilleffect/internal/formats/zarr"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	h5py "github.com/skilleffect/skilleffect/internal/relations/hdf5"
	"github.com/skilleffect/skilleffect/internal/relations/stored"
	zarrpy "github.com/skilleffect/skilleffect/internal/relations/zarr"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// element is a group or an array of either container.
type element interface {
	name() string
	// attribute returns a plain value or a list of them, or nil.
	attribute(t *vm.Thread, name string) vm.Value
	// categories returns what the attribute of that name refers to, in a file from before anndata 0.8.
	categories(t *vm.Thread) element
	isGroup() bool
	// names and child, which may return nil, are for a group.
	names(t *vm.Thread) []string
	child(t *vm.Thread, name string) element
	// The rest are for an array. Unreadable says why its values cannot be read, or is nil.
	unreadable() error
	isScalar() bool
	view(t *vm.Thread) *chunked.View
	values(t *vm.Thread) *numpy.Array
}

type h5Element struct {
	source *h5py.Source
	object *hdf5.Object
}

func (e h5Element) name() string   { return e.object.Name + " in " + e.source.Path }
func (e h5Element) isGroup() bool  { return e.object.Dataset == nil }
func (e h5Element) isScalar() bool { return len(e.object.Dataset.Shape) == 0 }

func (e h5Element) unreadable() error {
	d := e.object.Dataset
	if d.Err == nil && d.Class != hdf5.Number && (d.Class != hdf5.VariableString || !d.UTF8) {
		return chunked.Errorf("%s holds bytes or references, which are not supported", e.name())
	}
	return d.Err
}

func (e h5Element) attribute(t *vm.Thread, name string) vm.Value {
	d := e.object.Attribute(name)
	if d == nil {
		return nil
	}
	var items *vm.List
	if d.Class == hdf5.Number {
		items = e.source.Values(t, d).ToList(t)
	} else {
		texts, err := d.Strings()
		t.Check(numpy.StoreError(err))
		items = vm.NewList(stored.Strs(texts)...)
	}
	if len(d.Shape) == 0 {
		return items.Items(t)[0]
	}
	return items
}

func (e h5Element) categories(t *vm.Thread) element {
	reference := e.object.Attribute("categories")
	if reference == nil {
		return nil
	}
	target, err := reference.Target()
	t.Check(numpy.StoreError(err))
	return h5Element{e.source, target}
}

func (e h5Element) names(t *vm.Thread) []string {
	names, err := e.object.Names()
	t.Check(numpy.StoreError(err))
	return names
}

func (e h5Element) child(t *vm.Thread, name string) element {
	child, err := e.object.Child(name)
	if t.Check(numpy.StoreError(err)); child == nil {
		return nil
	}
	return h5Element{e.source, child}
}

func (e h5Element) view(t *vm.Thread) *chunked.View {
	t.Check(numpy.StoreError(e.unreadable()))
	return e.source.View(&e.object.Dataset.Data)
}

func (e h5Element) values(t *vm.Thread) *numpy.Array {
	t.Check(numpy.StoreError(e.unreadable()))
	return e.source.Values(t, e.object.Dataset)
}

type zarrElement struct {
	in         *stored.Input
	node       *zarr.Node
	attributes *vm.Dict
}

func (e *zarrElement) name() string                     { return e.node.Dir }
func (e *zarrElement) isGroup() bool                    { return e.node.Array == nil }
func (e *zarrElement) isScalar() bool                   { return len(e.node.Array.Shape) == 0 }
func (*zarrElement) unreadable() error                  { return nil }
func (e *zarrElement) view(*vm.Thread) *chunked.View    { return e.in.View(&e.node.Array.Data) }
func (e *zarrElement) values(t *vm.Thread) *numpy.Array { return zarrpy.Values(t, e.in, e.node.Array) }

func (e *zarrElement) attribute(t *vm.Thread, name string) vm.Value {
	if e.attributes == nil {
		e.attributes = zarrpy.Attributes(t, e.node)
	}
	return e.attributes.Get(t, vm.Str(name))
}

func (e *zarrElement) categories(t *vm.Thread) element {
	if e.attribute(t, "categories") != nil {
		t.Abstain("%s is a categorical from before anndata 0.8, which is not supported in Zarr", e.name())
	}
	return nil
}

// names are sorted unless consolidated metadata fixes their order, which zarr otherwise leaves open.
func (e *zarrElement) names(t *vm.Thread) []string {
	names, err := e.node.Names()
	if t.Check(numpy.StoreError(err)); !e.node.Consolidated() {
		slices.Sort(names)
	}
	return names
}

func (e *zarrElement) child(t *vm.Thread, name string) element {
	child, err := e.node.Child(name)
	if t.Check(numpy.StoreError(err)); child == nil {
		return nil
	}
	return &zarrElement{in: e.in, node: child}
}

// encodings has the versions of each encoding that anndata reads and we know.
var encodings = [...][2]string{
	{"", ""}, {"anndata", "0.1.0"}, {"raw", "0.1.0"}, {"dict", "0.1.0"}, {"dataframe", "0.1.0"}, {"dataframe", "0.2.0"},
	{"array", "0.2.0"}, {"string-array", "0.2.0"}, {"rec-array", "0.2.0"}, {"csr_matrix", "0.1.0"}, {"csc_matrix", "0.1.0"},
	{"categorical", "0.2.0"}, {"nullable-integer", "0.1.0"}, {"nullable-boolean", "0.1.0"}, {"nullable-string-array", "0.1.0"},
	{"numeric-scalar", "0.2.0"}, {"string", "0.2.0"}, {"null", "0.1.0"},
}

func textOf(t *vm.Thread, e element, attribute string) string {
	text, _ := e.attribute(t, attribute).(vm.Str)
	return string(text)
}

// encodingOf returns an element's encoding-type, which is empty in old files.
func encodingOf(t *vm.Thread, e element) string {
	encoding := [2]string{textOf(t, e, "encoding-type"), textOf(t, e, "encoding-version")}
	if !slices.Contains(encodings[:], encoding) || e.attribute(t, "h5sparse_format") != nil {
		t.Abstain("%s has the encoding %q, which is not supported", e.name(), encoding)
	}
	return encoding[0]
}

// part returns a child that the encoding requires.
func part(t *vm.Thread, e element, name string) (child element) {
	if e.isGroup() {
		child = e.child(t, name)
	}
	if child == nil {
		t.Abstain("%s is damaged or of an old layout: it has no %q", e.name(), name)
	}
	return child
}

// vectorOf returns an array of one dimension, and of a length unless that is negative.
func vectorOf(t *vm.Thread, e element, length int64) *chunked.View {
	if !e.isGroup() && !e.isScalar() {
		if v := e.view(t); len(v.Picks) == 1 && (length < 0 || v.Size() == length) && !v.Array.Item.BigEndian {
			return v
		}
	}
	panic(t.Abstain("%s is not a vector of the expected length and byte order", e.name()))
}
