package zarr

import (
	"path"
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/formats/zarr"
	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/relations/stored"
	"github.com/skilleffect/skilleffect/internal/vm"
)

var (
	groupType      = &vm.Type{Module: "zarr.core.group", Name: "Group"}
	attributesType = &vm.Type{Module: "zarr.core.attributes", Name: "Attributes"}
	metadataType   = &vm.Type{Module: "zarr.core.metadata", Name: "Metadata", Vague: true}
)

// node is what arrays and groups share.
type node struct {
	*zarr.Node
	store *store
	// path is the place in the store, and empty for its root.
	path  string
	attrs *attributes
}

type member interface {
	vm.Value
	base() *node
}

func (n *node) base() *node { return n }

func (n *node) url() string { return strings.TrimSuffix(n.store.url+"/"+n.path, "/") }

// Compare abstains, since zarr compares nodes by their metadata and their stores.
func (n *node) Compare(t *vm.Thread, op vm.Op, _ vm.Value) vm.Value {
	return t.AbstainHint("read the values first, as in z[:]", "%s on a Zarr array or group is not supported", op)
}

type attributes struct {
	stored.Mapping
	dict *vm.Dict
}

// Attributes returns the attributes of a node.
func Attributes(t *vm.Thread, n *zarr.Node) *vm.Dict {
	var parsed vm.Value
	loads := vm.Attr(t, t.Library().Module("json"), "loads")
	_ = t.Try(func() { parsed = vm.Call(t, loads, vm.Str(n.Attributes())) }) // parsed stays nil
	dict, ok := parsed.(*vm.Dict)
	if !ok {
		t.Abstain("the attributes of %s are not an object", n.Dir)
	}
	return dict
}

// metadata is the little of a node's metadata object that is audited.
type metadata struct{ *node }

func (metadata) Type() *vm.Type { return metadataType }

func nodeMembers() []vm.Member {
	return []vm.Member{
		stored.Property("path", vm.StrType, func(_ *vm.Thread, m member) vm.Value { return vm.Str(m.base().path) }),
		stored.Property("name", vm.StrType, func(_ *vm.Thread, m member) vm.Value { return vm.Str("/" + m.base().path) }),
		stored.Property("basename", vm.StrType, func(_ *vm.Thread, m member) vm.Value {
			_, name := path.Split(m.base().path)
			return vm.Str(name)
		}),
		stored.Property("read_only", vm.BoolType, func(_ *vm.Thread, m member) vm.Value { return vm.Bool(m.base().store.readOnly) }),
		stored.Property("metadata", metadataType, func(_ *vm.Thread, m member) vm.Value { return metadata{m.base()} }),
		stored.Property("attrs", attributesType, func(t *vm.Thread, m member) vm.Value {
			n := m.base()
			if n.attrs == nil {
				dict := Attributes(t, n.Node)
				n.attrs = &attributes{stored.Mapping{Class: attributesType, Keys: vm.Collect(t, dict), Lookup: dict.Get}, dict}
			}
			return n.attrs
		}),
	}
}

type group struct {
	node
	// opened lets a loop that indexes the group share an array's decoded chunks.
	opened map[string]vm.Value
}

// maxOpened bounds the heap that a walk over a large group takes.
const maxOpened = 64

func (*group) Type() *vm.Type           { return groupType }
func (g *group) Repr(*vm.Thread) string { return "<Group " + g.url() + ">" }
func (g *group) Len(t *vm.Thread) int   { return len(g.names(t)) }

func (g *group) names(t *vm.Thread) []string {
	names, err := g.Names()
	t.Check(numpy.StoreError(err))
	return names
}

// child returns nil if the key names nothing.
func (g *group) child(t *vm.Thread, key vm.Value) vm.Value {
	written, ok := vm.AsStr(key)
	name := normalise(t, written)
	if !ok || name == "" || name != written && g.Consolidated() {
		t.Abstain("the key %s in a Zarr group is not supported", vm.Repr(t, key))
	}
	if known := g.opened[name]; known != nil {
		return known
	}
	n, err := g.Child(name)
	t.Check(numpy.StoreError(err))
	if n == nil {
		return nil
	}
	if g.opened == nil || len(g.opened) >= maxOpened {
		g.opened = map[string]vm.Value{}
	}
	g.opened[name] = g.store.wrap(n, path.Join(g.path, name))
	return g.opened[name]
}

func (g *group) Contains(t *vm.Thread, key vm.Value) bool { return g.child(t, key) != nil }

func (g *group) GetItem(t *vm.Thread, key vm.Value) vm.Value {
	child := g.child(t, key)
	if child == nil && g.Consolidated() {
		t.RaiseInexact(vm.KeyError, "%s not found in consolidated metadata.", vm.Repr(t, key))
	} else if child == nil {
		t.RaiseKey(key)
	}
	return child
}

// listing is one of a group's generators: its members of a class, or of any if that is nil.
type listing struct {
	name          string
	class         *vm.Type
	names, values bool
}

var listings = [...]listing{
	{"keys", nil, true, false},
	{"array_keys", arrayType, true, false},
	{"group_keys", groupType, true, false},
	{"arrays", arrayType, true, true},
	{"groups", groupType, true, true},
	{"array_values", arrayType, false, true},
	{"group_values", groupType, false, true},
}

func (l listing) of(t *vm.Thread, g *group) (items []vm.Value) {
	for _, name := range g.names(t) {
		var item vm.Value = vm.Str(name)
		child := g.GetItem(t, item)
		if l.values && l.names {
			item = vm.Tuple{item, child}
		} else if l.values {
			item = child
		}
		if l.class == nil || child.Type() == l.class {
			items = append(items, item)
		}
	}
	return items
}

// iterate yields items in the order of consolidated metadata. Without that, zarr's order changes from run to run.
func (g *group) iterate(t *vm.Thread, items []vm.Value) vm.Value {
	if g.Consolidated() {
		return vm.Iter(t, vm.Tuple(items))
	}
	return builtins.UnorderedIterator(t, items)
}

func (g *group) Iter(t *vm.Thread) vm.Iterator { return vm.Iter(t, g.iterate(t, listings[0].of(t, g))) }

func (g *group) IterUnordered(t *vm.Thread) vm.Iterator {
	return vm.Iter(t, vm.Tuple(listings[0].of(t, g)))
}

// members lists the pairs of a path and a node, each group before what it holds, down to a depth.
func (g *group) members(t *vm.Thread, prefix string, depth int) (pairs []vm.Value) {
	t.Descend()
	defer t.Ascend()
	for _, name := range g.names(t) {
		child := g.GetItem(t, vm.Str(name))
		pairs = append(pairs, vm.Tuple{vm.Str(prefix + name), child})
		if below, ok := child.(*group); ok && depth != 0 {
			pairs = append(pairs, below.members(t, prefix+name+"/", depth-1)...)
		}
	}
	return pairs
}

func membersOf(t *vm.Thread, g *group, args vm.Args) []vm.Value {
	if args.At[0] == vm.None {
		return g.members(t, "", -1)
	}
	depth := args.Int(t, 0, 0)
	if depth < 0 {
		args.Unsupported(t, 0)
	}
	return g.members(t, "", depth)
}

func groupClasses() []vm.Class {
	members := append(nodeMembers(),
		stored.Method("get", "path, default=", nil, func(t *vm.Thread, g *group, args vm.Args) vm.Value {
			if child := g.child(t, args.At[0]); child != nil {
				return child
			}
			return args.Or(1, vm.None)
		}),
		stored.Method("members", "max_depth=", nil, func(t *vm.Thread, g *group, args vm.Args) vm.Value {
			pairs := membersOf(t, g, args)
			if g.Consolidated() || len(pairs) < 2 {
				return vm.Tuple(pairs)
			}
			return &unorderedTuple{pairs}
		}),
		stored.Method("nmembers", "max_depth=", vm.IntType, func(t *vm.Thread, g *group, args vm.Args) vm.Value {
			return vm.Int(len(membersOf(t, g, args)))
		}),
	)
	for _, l := range listings {
		members = append(members, stored.Method(l.name, "", nil, func(t *vm.Thread, g *group, _ vm.Args) vm.Value { return g.iterate(t, l.of(t, g)) }))
	}
	return []vm.Class{
		{Type: groupType, Members: members},
		{Type: attributesType, Members: append(stored.MappingMembers(),
			stored.Method("asdict", "", vm.DictType, func(t *vm.Thread, a *attributes, _ vm.Args) vm.Value { return a.dict.Copy(t) }),
		)},
		{Type: metadataType, Members: slices.Concat(arrayMetadata(), []vm.Member{
			stored.Property("zarr_format", vm.IntType, func(_ *vm.Thread, m metadata) vm.Value { return vm.Int(m.Format) }),
		})},
	}
}

// unorderedTuple is a tuple whose order must not show.
type unorderedTuple struct{ items vm.Tuple }

var unorderedTupleType = &vm.Type{Name: "tuple", Vague: true}

func (*unorderedTuple) Type() *vm.Type       { return unorderedTupleType }
func (u *unorderedTuple) Len(*vm.Thread) int { return len(u.items) }

func (u *unorderedTuple) Iter(t *vm.Thread) vm.Iterator {
	return vm.Iter(t, builtins.UnorderedIterator(t, u.items))
}

func (u *unorderedTuple) IterUnordered(t *vm.Thread) vm.Iterator { return vm.Iter(t, u.items) }
