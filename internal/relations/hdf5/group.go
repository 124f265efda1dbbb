package hdf5

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/formats/hdf5"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/relations/stored"
	"github.com/skilleffect/skilleffect/internal/vm"
)

var (
	groupType      = &vm.Type{Module: "h5py._hl.group", Name: "Group"}
	fileType       = &vm.Type{Module: "h5py._hl.files", Name: "File", Base: groupType}
	attributesType = &vm.Type{Module: "h5py._hl.attrs", Name: "AttributeManager"}
)

// object is what groups and datasets share.
type object struct {
	source *Source
	o      *hdf5.Object
}

type member interface {
	vm.Value
	base(t *vm.Thread) object
}

func (o object) base(t *vm.Thread) object {
	o.source.mustBeOpen(t)
	return o
}

// Truth tells whether the file is open.
func (o object) Truth(*vm.Thread) bool { return !o.source.closed }

// Wrap returns an object as h5py gives it.
func (s *Source) Wrap(t *vm.Thread, o *hdf5.Object) vm.Value {
	if o.Dataset != nil {
		return &dataset{object: object{s, o}}
	}
	return newGroup(t, s, o)
}

type group struct {
	stored.Mapping
	object
}

func keysText(t *vm.Thread, keys []vm.Value) string {
	return "<KeysViewHDF5 " + vm.Repr(t, vm.NewList(keys...)) + ">"
}

func newGroup(t *vm.Thread, s *Source, o *hdf5.Object) *group {
	names, err := o.Names()
	t.Check(numpy.StoreError(err))
	g := &group{object: object{s, o}}
	g.Mapping = stored.Mapping{
		Class: groupType, Keys: stored.Strs(names), Lookup: g.lookup, Guard: s.mustBeOpen,
		Text: fmt.Sprintf(`<HDF5 group "%s" (%d members)>`, o.Name, len(names)),
		Missing: func(t *vm.Thread, key vm.Value) {
			if name := vm.ToStr(t, key); !strings.Contains(name, "/") {
				t.RaiseKey(vm.Str("Unable to synchronously open object (object '" + name + "' doesn't exist)"))
			}
			t.RaiseInexact(vm.KeyError, "Unable to synchronously open object (%s doesn't exist)", vm.Repr(t, key))
		},
	}
	g.KeysText = keysText(t, g.Keys)
	return g
}

func (g *group) lookup(t *vm.Thread, key vm.Value) vm.Value {
	name, ok := vm.AsStr(key)
	o := g.o
	if strings.HasPrefix(name, "/") {
		o = g.source.Root
	}
	for part := range strings.SplitSeq(strings.TrimPrefix(name, "/"), "/") {
		if !ok || part == "" || part == "." || strings.Contains(part, "\x00") || o.Dataset != nil {
			t.Abstain("the key %s in an HDF5 group is not supported", vm.Repr(t, key))
		}
		child, err := o.Child(part)
		if t.Check(numpy.StoreError(err)); child == nil {
			return nil
		}
		o = child
	}
	return g.source.Wrap(t, o)
}

// visit calls f for each object below g, until it returns other than None.
func (g *group) visit(t *vm.Thread, prefix string, seen map[int64]bool, f func(name, item vm.Value) vm.Value) vm.Value {
	t.Descend()
	defer t.Ascend()
	for _, key := range g.Keys {
		name, child := prefix+vm.ToStr(t, key), g.GetItem(t, key)
		address := child.(member).base(t).o.Address
		if seen[address] {
			continue
		}
		seen[address] = true
		result := f(vm.Str(name), child)
		if below, ok := child.(*group); ok && result == vm.None {
			result = below.visit(t, name+"/", seen, f)
		}
		if result != vm.None {
			return result
		}
	}
	return vm.None
}

type file struct{ *group }

func (f *file) Enter(*vm.Thread) vm.Value { return f }

func (f *file) Exit(*vm.Thread, *vm.Exception) bool {
	f.source.closed = true
	return false
}

func (o object) attributes(t *vm.Thread) vm.Value {
	m := &stored.Mapping{Class: attributesType, Guard: o.source.mustBeOpen}
	for _, a := range o.o.Attributes {
		m.Keys = append(m.Keys, vm.Str(a.Name))
	}
	m.KeysText = keysText(t, m.Keys)
	m.Missing = func(t *vm.Thread, key vm.Value) {
		t.RaiseKey(vm.Str("Unable to synchronously open attribute (can't locate attribute: '" + vm.ToStr(t, key) + "')"))
	}
	m.Lookup = func(t *vm.Thread, key vm.Value) vm.Value {
		d := o.o.Attribute(vm.ToStr(t, key))
		switch {
		case key == vm.None || d != nil && d.Class == hdf5.FixedString:
			t.Abstain("the attribute %s, which is not a number or a str, is not supported", vm.Repr(t, key))
		case d == nil:
			return nil
		case len(d.Shape) == 0:
			return o.source.Values(t, d).GetItem(t, vm.Int(0))
		}
		return o.source.Values(t, d)
	}
	return m
}

func objectMembers() []vm.Member {
	return []vm.Member{
		stored.Property("name", vm.StrType, func(t *vm.Thread, m member) vm.Value { return vm.Str(m.base(t).o.Name) }),
		stored.Property("attrs", attributesType, func(t *vm.Thread, m member) vm.Value { return m.base(t).attributes(t) }),
	}
}

type visitor interface {
	member
	visit(t *vm.Thread, prefix string, seen map[int64]bool, f func(name, item vm.Value) vm.Value) vm.Value
}

func groupClasses(open *vm.Member) []vm.Class {
	visiting := func(name string, arguments int) vm.Member {
		return stored.Method(name, "func", nil, func(t *vm.Thread, g visitor, args vm.Args) vm.Value {
			return g.visit(t, "", map[int64]bool{g.base(t).o.Address: true}, func(name, item vm.Value) vm.Value {
				return vm.Call(t, args.At[0], []vm.Value{name, item}[:arguments]...)
			})
		})
	}
	return []vm.Class{
		{Type: groupType, Members: slices.Concat(stored.MappingMembers(), objectMembers(), []vm.Member{visiting("visit", 1), visiting("visititems", 2)})},
		{Type: attributesType, Members: stored.MappingMembers()},
		{Type: fileType, New: open, Members: []vm.Member{
			stored.Method("close", "", nil, func(t *vm.Thread, f *file, _ vm.Args) vm.Value {
				f.Exit(t, nil)
				return vm.None
			}),
			stored.Property("filename", vm.StrType, func(t *vm.Thread, f *file) vm.Value { return vm.Str(f.base(t).source.Path) }),
		}},
	}
}
