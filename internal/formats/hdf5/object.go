package hdf5

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/formats/chunked"
)

// Object is a group or a dataset.
type Object struct {
	// Name is the path by which it was reached.
	Name string
	// Address tells objects apart, whatever their names.
	Address int64
	// Attributes are sorted by name.
	Attributes []Attribute
	// Dataset is nil for a group.
	Dataset *Dataset

	file       *File
	tree, heap int64
	listed     []link
}

// Attribute is a small dataset that is kept in an object's header.
type Attribute struct {
	Name  string
	Value *Dataset
}

// The types of header message.
const (
	nilMessage          = 0x00
	dataspaceMessage    = 0x01
	datatypeMessage     = 0x03
	oldFillMessage      = 0x04
	fillMessage         = 0x05
	layoutMessage       = 0x08
	filtersMessage      = 0x0b
	attributeMessage    = 0x0c
	commentMessage      = 0x0d
	oldTimeMessage      = 0x0e
	continuationMessage = 0x10
	symbolTableMessage  = 0x11
	timeMessage         = 0x12

	sharedFlag = 2
)

// object reads the header at an address.
func (f *File) object(address int64, name string) (*Object, error) {
	o := &Object{Name: name, Address: address, file: f, tree: undefined}
	messages, err := o.readHeader(address)
	switch table := messages[symbolTableMessage]; {
	case err != nil:
	case table != nil:
		o.tree, o.heap = table.address(), table.address()
		err = table.err("the symbol table message")
	default:
		o.Dataset, err = f.dataset(name, messages)
	}
	if !failed(err) && err != nil {
		return nil, chunked.Errorf("the object %s cannot be read: %v", name, err)
	}
	slices.SortFunc(o.Attributes, func(a, b Attribute) int { return strings.Compare(a.Name, b.Name) })
	return o, err
}

// readHeader takes in the attributes, and returns the other messages by type.
func (o *Object) readHeader(address int64) (map[int]*fields, error) {
	prefix, err := o.file.read(address, 16, "")
	if err != nil {
		return nil, err
	}
	if prefix.number(1) != 1 {
		return nil, chunked.Errorf("its header is not of version 1, which h5py writes by default")
	}
	prefix.take(7)
	messages, total := map[int]*fields{}, int64(0)
	for blocks := [][2]int64{{address + 16, int64(prefix.number(4))}}; len(blocks) > 0; blocks = blocks[1:] {
		// The total also ends a chain of blocks that returns to itself.
		if total += blocks[0][1] + 1024; !fitsInt(blocks[0][1]) || total > maxBlock {
			return nil, chunked.Errorf("its header is longer than %d bytes", maxBlock)
		}
		b, err := o.file.read(blocks[0][0], int(blocks[0][1]), "")
		for err == nil && len(b.p) >= 8 {
			kind, size, flags := b.number(2), b.number(2), b.number(4)
			switch m := b.part(size); {
			case m.short:
				err = m.err("a header message")
			case kind == nilMessage || kind == commentMessage || kind == oldTimeMessage || kind == timeMessage:
			case flags&sharedFlag != 0:
				err = chunked.Errorf("shared header messages are not supported")
			case kind == continuationMessage:
				blocks = append(blocks, [2]int64{m.address(), m.address()})
			case kind == attributeMessage:
				err = o.readAttribute(m)
			case slices.Contains([]int{dataspaceMessage, datatypeMessage, oldFillMessage, fillMessage, layoutMessage, filtersMessage, symbolTableMessage}, kind):
				messages[kind] = m
			default:
				err = chunked.Errorf("header messages of type %#x are not supported", kind)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return messages, nil
}

// nameIn returns the name that starts p.
func nameIn(p []byte) (string, error) {
	name, _, ended := bytes.Cut(p, []byte{0})
	if !ended || len(name) == 0 || !utf8.Valid(name) {
		return "", chunked.Errorf("a name is empty, unfinished or not UTF-8")
	}
	return string(name), nil
}

func (o *Object) readAttribute(m *fields) error {
	version, flags := m.number(1), m.number(1)
	sizes := [3]int{m.number(2), m.number(2), m.number(2)}
	if version < 1 || version > 3 || version > 1 && flags != 0 {
		return chunked.Errorf("an attribute of version %d and flags %d is not supported", version, flags)
	}
	m.take(version / 3) // the name's encoding
	var parts [3]*fields
	for i, size := range sizes {
		if version == 1 {
			size = padded(size)
		}
		parts[i] = m.part(size)
	}
	name, err := nameIn(parts[0].p)
	if err != nil {
		return err
	}
	d := o.file.newDataset("the attribute "+name+" of "+o.Name, parts[2], parts[1])
	d.contiguous(m.at, int64(len(m.p)))
	o.Attributes = append(o.Attributes, Attribute{name, d})
	return m.err("an attribute")
}

// Attribute returns the attribute of a name, or nil.
func (o *Object) Attribute(name string) *Dataset {
	if i := slices.IndexFunc(o.Attributes, func(a Attribute) bool { return a.Name == name }); i >= 0 {
		return o.Attributes[i].Value
	}
	return nil
}

// link is an entry of a group. A soft link has no address.
type link struct {
	name    string
	address int64
}

// links lists a group, in the order of the names.
func (o *Object) links() ([]link, error) {
	if o.listed != nil {
		return o.listed, nil
	}
	b, err := o.file.read(o.heap, 32, "HEAP")
	if err != nil {
		return nil, err
	}
	b.take(4)
	size, _, address := b.number(8), b.address(), b.address()
	names, err := o.file.read(address, size, "")
	if err != nil {
		return nil, err
	}
	w := groupWalk{file: o.file, names: names.p, links: []link{}}
	if err := w.node(o.tree, maxLevel+1); err != nil {
		return nil, err
	}
	o.listed = w.links
	return o.listed, nil
}

// maxLevel is above that of any real B-tree.
const maxLevel = 16

// treeNode reads a node of a version 1 B-tree, whose level must be below its parent's.
func (f *File) treeNode(address int64, kind, keySize, above int) (b *fields, level, entries int, err error) {
	if b, err = f.read(address, 24, "TREE"); err != nil {
		return nil, 0, 0, err
	}
	found, level, entries := b.number(1), b.number(1), b.number(2)
	if found != kind || level >= above {
		return nil, 0, 0, chunked.Errorf("the B-tree node at %d is out of place", address)
	}
	b, err = f.read(address+24, entries*(keySize+8), "")
	return b, level, entries, err
}

type groupWalk struct {
	file  *File
	names []byte
	links []link
}

// node takes in the links below a node. Names must ascend and no node may be empty, so none is visited twice.
func (w *groupWalk) node(address int64, above int) error {
	b, level, entries, err := w.file.treeNode(address, 0, 8, above)
	for ; err == nil && entries > 0; entries-- {
		before := len(w.links)
		if b.take(8); level > 0 {
			err = w.node(b.address(), level)
		} else {
			err = w.symbols(b.address())
		}
		if err == nil && len(w.links) == before {
			err = chunked.Errorf("a group has an empty node")
		}
	}
	return err
}

func (w *groupWalk) symbols(address int64) error {
	const entrySize, softLink = 40, 2
	b, err := w.file.read(address, 8, "SNOD")
	if err != nil {
		return err
	}
	b.take(2)
	if b, err = w.file.read(address+8, b.number(2)*entrySize, ""); err != nil {
		return err
	}
	for len(b.p) > 0 {
		entry := b.part(entrySize)
		offset, l := entry.number(8), link{address: entry.address()}
		if entry.number(4) == softLink {
			l.address = undefined
		}
		if l.name, err = nameIn(w.names[min(uint(offset), uint(len(w.names))):]); err != nil {
			return err
		}
		if n := len(w.links); n > 0 && w.links[n-1].name >= l.name || len(l.name) > maxName {
			return chunked.Errorf("the names of a group are out of order or too long")
		}
		w.links = append(w.links, l)
	}
	return nil
}

// maxName bounds what names that overlap in their heap can take.
const maxName = 4096

// Names lists the children of a group, sorted.
func (o *Object) Names() ([]string, error) {
	links, err := o.links()
	names := make([]string, len(links))
	for i, l := range links {
		names[i] = l.name
	}
	return names, err
}

// Child returns the child of a group that has a name, or nil.
func (o *Object) Child(name string) (*Object, error) {
	links, err := o.links()
	i, found := slices.BinarySearchFunc(links, name, func(l link, name string) int { return strings.Compare(l.name, name) })
	switch {
	case !found:
		return nil, err
	case links[i].address == undefined:
		return nil, chunked.Errorf("%s is a soft link, which is not supported", path.Join(o.Name, name))
	}
	return o.file.object(links[i].address, path.Join(o.Name, name))
}
