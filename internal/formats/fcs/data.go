package fcs

import (
	"encoding/binary"
	"io"
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/formats/chunked"
)

// Field is how one channel's value is stored.
type Field struct {
	// Width is 1, 2 or 4 bytes for an integer, and 4 or 8 for a float.
	Width int
	// Mask keeps the bits of an integer that count.
	Mask uint32
}

// Data is a DATA segment: a flat run of values that cycles through the fields of an event.
type Data struct {
	// Count is the number of values.
	Count            int64
	Float, BigEndian bool

	file   io.ReaderAt
	start  int64
	fields []Field
	// offsets has where each field starts in an event, and then the event's size.
	offsets []int64
}

// NewData describes the segment at an offset, with at least one field. It has no values until Count is set.
func NewData(file io.ReaderAt, start int64, fields []Field) *Data {
	d := &Data{file: file, start: start, fields: fields, offsets: make([]int64, len(fields)+1)}
	for i, field := range fields {
		d.offsets[i+1] = d.offsets[i] + int64(field.Width)
	}
	return d
}

// Offset is how many bytes come before value i.
func (d *Data) Offset(i int64) int64 {
	n := int64(len(d.fields))
	return i/n*d.offsets[n] + d.offsets[i%n]
}

// Read fills out with the values first, first+step and so on, which must exist.
// The buffer has room for a value at least, and for more if it is to be quick.
func Read[T int64 | float64](d *Data, out []T, first, step int64, buffer []byte) error {
	perRead := int((int64(len(buffer)/d.Widest())-1)/max(step, -step) + 1)
	for len(out) > 0 {
		n := min(len(out), perRead)
		last := first + int64(n-1)*step
		from := d.Offset(min(first, last))
		raw := buffer[:d.Offset(max(first, last)+1)-from]
		if err := d.Fetch(raw, from); err != nil {
			return err
		}
		Decode(d, out[:n], first, step, raw, from)
		out, first = out[n:], last+step
	}
	return nil
}

// Widest is at least the width of any value.
func (d *Data) Widest() int {
	if d.Float {
		return d.fields[0].Width
	}
	return 4
}

// Fetch fills raw with the segment's bytes from an offset on.
func (d *Data) Fetch(raw []byte, from int64) error {
	_, err := d.file.ReadAt(raw, d.start+from)
	return err
}

// Decode is Read for values that lie in what Fetch gave. Floats are not read as integers.
func Decode[T int64 | float64](d *Data, out []T, first, step int64, raw []byte, from int64) {
	switch at := d.Offset(first) - from; {
	case !d.Float:
		integers(d, out, raw, at, first, step)
	case d.Widest() == 4:
		singles(any(out).([]float64), raw, int(at), int(step)*4, d.BigEndian)
	default:
		doubles(any(out).([]float64), raw, int(at), int(step)*8, d.BigEndian)
	}
}

func doubles(out []float64, raw []byte, at, stride int, bigEndian bool) {
	for i := range out {
		word := binary.LittleEndian.Uint64(raw[at:])
		if at += stride; bigEndian {
			word = bits.ReverseBytes64(word)
		}
		out[i] = math.Float64frombits(word)
	}
}

// singles gathers some values at a time, since widening them one by one takes longer than all the rest.
func singles(out []float64, raw []byte, at, stride int, bigEndian bool) {
	if stride == 4 && !bigEndian && uintptr(unsafe.Pointer(&raw[at]))%4 == 0 {
		chunked.WidenSingles(out, arena.View[float32](raw[at:at+4*len(out)]))
		return
	}
	var room [256]uint32
	for part := range slices.Chunk(out, len(room)) {
		words := room[:len(part)]
		if stride == 4 {
			at += copy(arena.Raw(words), raw[at:at+4*len(words)])
		} else {
			for i := range words {
				words[i], at = binary.LittleEndian.Uint32(raw[at:]), at+stride
			}
		}
		for i := 0; bigEndian && i < len(words); i++ {
			words[i] = bits.ReverseBytes32(words[i])
		}
		chunked.WidenSingles(part, arena.View[float32](arena.Raw(words)))
	}
}

func integers[T int64 | float64](d *Data, out []T, raw []byte, at, first, step int64) {
	// A step is some whole events and some further fields, so the loop need not divide.
	n := int64(len(d.fields))
	field, further := first%n, (step%n+n)%n
	event, stride := at-d.offsets[field], (step-further)/n*d.offsets[n]
	for i := range out {
		f, p := d.fields[field], raw[event+d.offsets[field]:]
		word := uint32(p[0])
		switch f.Width {
		case 2:
			word = uint32(binary.LittleEndian.Uint16(p))
		case 4:
			word = binary.LittleEndian.Uint32(p)
		}
		if d.BigEndian {
			word = bits.ReverseBytes32(word) >> (32 - 8*f.Width)
		}
		out[i] = T(word & f.Mask)
		if event, field = event+stride, field+further; field >= n {
			event, field = event+d.offsets[n], field-n
		}
	}
}
