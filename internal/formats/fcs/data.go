package fcs

import (
	"encoding/binary"
	"io"
	"math"
	"math/bits"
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
	widest := 4
	if d.Float {
		widest = d.fields[0].Width
	}
	perRead := int((int64(len(buffer)/widest)-1)/max(step, -step) + 1)
	for len(out) > 0 {
		n := min(len(out), perRead)
		last := first + int64(n-1)*step
		from := d.Offset(min(first, last))
		raw := buffer[:d.Offset(max(first, last)+1)-from]
		if _, err := d.file.ReadAt(raw, d.start+from); err != nil {
			return err
		}
		if at := d.Offset(first) - from; d.Float {
			floats(out[:n], raw, int(at), int(step)*widest, widest, d.BigEndian)
		} else {
			integers(d, out[:n], raw, at, first, step)
		}
		out, first = out[n:], last+step
	}
	return nil
}

func floats[T int64 | float64](out []T, raw []byte, at, stride, width int, bigEndian bool) {
	if width == 8 {
		for i := range out {
			word := binary.LittleEndian.Uint64(raw[at:])
			if at += stride; bigEndian {
				word = bits.ReverseBytes64(word)
			}
			out[i] = T(math.Float64frombits(word))
		}
		return
	}
	for i := range out {
		word := binary.LittleEndian.Uint32(raw[at:])
		if at += stride; bigEndian {
			word = bits.ReverseBytes32(word)
		}
		out[i] = T(math.Float32frombits(word))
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
