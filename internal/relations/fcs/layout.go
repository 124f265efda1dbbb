package fcs

import (
	"math"
	"math/bits"
	"slices"

	"github.com/skilleffect/skilleffect/internal/formats/fcs"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/lib/pystr"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// describeData checks the DATA segment as loading it would, and reads none of it.
func (d *flowData) describeData(t *vm.Thread, start, size int64) *events {
	if mode := d.word(t, "mode"); mode == "c" || mode == "u" {
		d.refuse(t, vm.NotImplementedError, "FCS data stored as type '%s' is unsupported", mode)
	}
	e := &events{file: d.file, step: 1}
	order, kind := d.word(t, "byteord"), pystr.Lower(d.word(t, "datatype"))
	switch kind {
	case "f", "d":
		if e.dtype = numpy.Float32; kind == "d" {
			e.dtype = numpy.Float64
		}
		e.data = fcs.NewData(d.file, start, []fcs.Field{{Width: e.dtype.Size()}})
		e.data.Float, e.data.Count = true, d.countValues(t, start, size, e.dtype.Size())
	case "i":
		if e.data, e.dtype = d.describeIntegers(t, start, size); e.data == nil {
			return nil
		}
	default:
		d.damaged(t, "its $DATATYPE is not I, F or D")
	}
	// FlowIO takes any other order for the machine's own, and then pads fields of mixed width.
	e.data.BigEndian = order == "4,3,2,1" || order == "2,1"
	if e.mixed() && !e.data.BigEndian && order != "1,2,3,4" && order != "1,2" {
		d.damaged(t, "its $BYTEORD is neither little-endian nor big-endian")
	}
	if e.count = e.data.Count; e.count > 0 {
		d.witness.Counts[dataEnd] = max(d.witness.Counts[dataEnd], start+e.data.Offset(e.count))
	}
	return e
}

// countValues is the number of values of one width in the segment.
func (d *flowData) countValues(t *vm.Thread, start, size int64, width int) int64 {
	over := (size%int64(width) + int64(width)) % int64(width)
	if over > 1 {
		d.refuse(t, parsingError, "Unable to determine the correct byte offsets for event data")
	} else if over == 1 && !d.ignoreOffsetError {
		d.refuse(t, parsingError, "FCS file %s reports a data offset that is off by 1. Set `ignore_offset_error=True` to force reading in this file.", d.name)
	}
	if size -= over; size > 0 && start >= 0 && start+size > d.size && max(d.size-start, 0)%int64(width) != 0 {
		t.Raise(vm.ValueError, "bytes length not a multiple of item size")
	}
	d.mustHold(t, "DATA", start, size)
	return size / int64(width)
}

// describeIntegers returns nil for a width that FlowIO does not read.
func (d *flowData) describeIntegers(t *vm.Thread, start, size int64) (*fcs.Data, numpy.Dtype) {
	var fields []fcs.Field
	readable, masked, overflows := true, false, false
	for number := int64(1); number <= d.channelCount; number++ {
		width, top := d.keyword(t, channelKey(number, "b")), d.keyword(t, channelKey(number, "r"))
		if top < 0 {
			d.damaged(t, "a channel has a negative range")
		}
		used := int64(bits.Len64(uint64(max(top, 1) - 1)))
		readable, masked, overflows = readable && (width == 8 || width == 16 || width == 32), masked || used < width, overflows || used > width
		fields = append(fields, fcs.Field{Width: int(width / 8), Mask: math.MaxUint32 >> (32 - min(used, 32))})
	}
	if len(fields) == 0 {
		d.damaged(t, "it has no channels")
	} else if !readable {
		return nil, 0
	}
	data, width := fcs.NewData(d.file, start, fields), fields[0].Width
	if slices.ContainsFunc(fields, func(f fcs.Field) bool { return f.Width != width }) {
		size, event := min(size, d.size-start), data.Offset(d.channelCount)
		if start < 0 || size < 0 || size%event != 0 {
			d.damaged(t, "its DATA segment is not a whole number of events")
		}
		data.Count = size / event * d.channelCount
		return data, numpy.Int64
	}
	if data.Count = d.countValues(t, start, size, width); masked {
		// FlowIO builds the mask as an array of whole events.
		if data.Count -= data.Count % d.channelCount; overflows && data.Count > 0 {
			t.RaiseInexact(vm.OverflowError, "a channel's range does not fit in its bits")
		}
	}
	return data, [...]numpy.Dtype{1: numpy.Uint8, 2: numpy.Uint16, 4: numpy.Uint32}[width]
}
