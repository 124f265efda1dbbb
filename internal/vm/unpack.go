package vm

import (
	encoding "encoding/binary"
	"math"
	"unsafe"

	"github.com/skilleffect/skilleffect/internal/mem"
)

// Unpacker reads what a Packer wrote, in the same order.
type Unpacker struct {
	t    *Thread
	page *openPage
	data []byte
}

func (o *openPage) unpack(i int) Value {
	if o.source != nil {
		v := o.source.At(i)
		if d, ok := v.(*Dict); ok && d.record != nil {
			d.Stamp = Stamp{visit: o.visiting(), element: int32(i + 1)}
		} else if object, ok := v.(stamped); ok {
			(&Stamp{visit: o.visiting()}).Adopt(v)
			object.stamp().element = int32(i + 1)
		}
		return v
	}
	t := o.spool.t
	u := &t.views.unpacker
	u.t, u.page, u.data = t, o, o.packed(i)
	if u.data[0] == packedLoaded { // a record of an input, as most elements are
		v := u.loaded(u.take(5)[1:])
		if object, ok := v.(stamped); ok {
			stamp := object.stamp()
			stamp.visit, stamp.element = o.visiting(), int32(i+1)
		}
		u.page = nil
		return v
	}
	v := u.Value()
	if object, ok := v.(stamped); ok && o.visit != nil && object.stamp().visit == o.visit {
		object.stamp().element = int32(i + 1)
	}
	u.page = nil
	return v
}

func (o *openPage) visiting() *visit {
	if o.visit == nil {
		o.visit = o.spool.newVisit(o.index, o)
	}
	return o.visit
}

// Int reads a number.
func (u *Unpacker) Int() int64 {
	n, size := encoding.Varint(u.data)
	u.data = u.data[size:]
	return n
}

func (u *Unpacker) take(n int) (taken []byte) {
	taken, u.data = u.data[:n], u.data[n:]
	return taken
}

// Fixed reads n bytes of what Fixed wrote. The result is valid until Load returns.
func (u *Unpacker) Fixed(n int) []byte { return u.take(n) }

// Bytes reads what Text wrote. The result is valid until Load returns.
func (u *Unpacker) Bytes() []byte { return u.take(int(u.Int())) }

// Text reads what Text wrote, as a copy.
func (u *Unpacker) Text() string {
	data := u.Bytes()
	u.t.Reserve(mem.Bytes(len(data)))
	return string(data)
}

func (u *Unpacker) word() Value {
	data := u.Bytes()
	return u.t.Word(unsafe.String(unsafe.SliceData(data), len(data)))
}

func (u *Unpacker) items() []Value {
	items := make([]Value, u.Int())
	for i := range items {
		items[i] = u.Value()
	}
	return items
}

// Value reads any value.
func (u *Unpacker) Value() Value {
	switch tag := u.take(1)[0]; tag {
	case packedNone:
		return None
	case packedFalse, packedTrue:
		return Bool(tag == packedTrue)
	case packedInt:
		return u.t.int(Int(u.Int()))
	case packedFloat:
		return u.t.float(math.Float64frombits(encoding.LittleEndian.Uint64(u.take(8))))
	case packedStr:
		return u.word()
	case packedBytes:
		return Bytes(u.Text())
	case packedTuple:
		return Tuple(u.items())
	case packedKept:
		return u.page.spool.kept[u.Int()]
	default:
		v := u.object(tag)
		if object, ok := v.(stamped); ok {
			*object.stamp() = Stamp{visit: u.page.visiting()}
			if d, ok := v.(*Dict); ok && tag == packedLoaded {
				d.Adopt(d)
			}
		}
		return v
	}
}

func (u *Unpacker) loaded(id []byte) Value {
	return u.t.views.tables.loaders[encoding.LittleEndian.Uint32(id)].Load(u.t, u)
}

func (u *Unpacker) object(tag byte) Value {
	t := u.t
	switch tag {
	case packedLoaded:
		return u.loaded(u.take(4))
	case packedList:
		return NewList(u.items()...)
	case packedModel:
		d := t.views.tables.models[u.Int()].Copy(t)
		for i := range d.entries {
			d.entries[i].value = u.Value()
		}
		return d
	case packedDict:
		size := int(u.Int())
		d := NewDict(size)
		for range size {
			key := u.Value()
			d.Set(t, key, u.Value())
		}
		return d
	}
	o := &instance{class: u.page.spool.kept[u.Int()].(*Type)}
	o.attrs = make([]Keyword, u.Int())
	for i := range o.attrs {
		o.attrs[i].Name = string(u.word().(Str))
		o.attrs[i].Value = u.Value()
	}
	return o
}
