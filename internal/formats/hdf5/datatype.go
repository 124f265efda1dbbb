package hdf5

import (
	"bytes"

	"github.com/skilleffect/skilleffect/internal/formats/chunked"
)

// Class tells apart the datatypes that chunked.Item does not.
type Class uint8

// The classes.
const (
	Number         Class = iota
	FixedString          // padded with zeros
	VariableString       // kept in a global heap
	Reference            // the address of an object
)

// The properties of IEEE floats: bit offset and precision, the places and sizes of exponent and mantissa, and the bias.
const (
	singleLayout = "\x00\x00\x20\x00\x17\x08\x00\x17\x7f\x00\x00\x00"
	doubleLayout = "\x00\x00\x40\x00\x34\x0b\x00\x34\xff\x03\x00\x00"
)

func (d *Dataset) readDatatype(m *fields) (Class, chunked.Item, error) {
	first, bits, size := m.number(1), m.number(3), m.number(4)
	item := chunked.Item{Size: size, BigEndian: bits&1 != 0 && size > 1}
	class, version := first&15, first>>4
	switch class {
	case 0:
		if item.Kind = chunked.Uint; bits&8 != 0 {
			item.Kind = chunked.Int
		}
		if m.number(2) == 0 && m.number(2) == 8*size && item.IsNumber() {
			return Number, item, nil
		}
	case 1:
		item.Kind = chunked.Float
		if layout := string(m.take(12)); bits&0x40 == 0 && (size == 4 && layout == singleLayout || size == 8 && layout == doubleLayout) {
			return Number, item, nil
		}
	case 3:
		if spacePadded := bits&15 == 2; !spacePadded && size > 0 {
			d.UTF8 = bits>>4&15 == 1
			return FixedString, chunked.Item{Kind: chunked.Text, Size: size}, nil
		}
	case 7:
		if bits&15 == 0 && size == 8 && version < 4 {
			return Reference, chunked.Item{Kind: chunked.Int, Size: 8}, nil
		}
	case 8:
		if isBool := bits == 2 && size == 1 && version < 3; isBool && len(m.p) > 12 && bytes.HasPrefix(m.p[12:], []byte("FALSE\x00\x00\x00TRUE\x00\x00\x00\x00\x00\x01")) {
			return Number, chunked.Item{Kind: chunked.Bool, Size: 1}, nil
		}
	case 9:
		if isString := bits&15 == 1; isString && size == 16 {
			d.UTF8 = bits>>8&15 == 1
			return VariableString, chunked.Item{Kind: chunked.Text, Size: size}, nil
		}
	}
	return 0, item, chunked.Errorf("its datatype, of class %d and %d bytes, is not supported", class, size)
}

// readDataspace returns no lengths for a scalar.
func readDataspace(m *fields) ([]int64, error) {
	const null = 2
	version, rank := m.number(1), m.number(1)
	m.take(1)
	if kind := m.number(1); version == 1 {
		m.take(4)
	} else if version != 2 || kind == null {
		return nil, chunked.Errorf("its dataspace is null or of an unknown version")
	}
	shape := make([]int64, rank)
	for axis := range shape {
		shape[axis] = m.address()
	}
	return shape, m.err("its dataspace")
}
