package parquet

import (
	"encoding/binary"
	"math"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// The encodings.
const (
	plain           = 0
	plainDictionary = 2
	runLength       = 3
	deltaPacked     = 5
	deltaLengths    = 6
	deltaPrefixes   = 7
	runDictionary   = 8
	streamSplit     = 9
)

// values decodes the values of one page, nulls left out.
type values struct {
	field    *Field
	encoding int64
	rest     stream
	runs     runs
	// deltas holds numbers, or the lengths of strings. Prefixes holds what each shares with the previous one.
	deltas, prefixes deltas
	previous         []byte
	read             int // values so far, in a split page
}

func (v *values) start(f *Field, encoding int64, page stream) {
	*v = values{field: f, encoding: encoding, rest: page, previous: v.previous[:0]}
	text, truth := f.physical == typeBytes, f.physical == typeBool
	integer := f.physical == typeInt32 || f.physical == typeInt64
	switch {
	case len(page) == 0: // all null, or damaged: reading any value fails
		v.encoding = plain
	case encoding == plain && truth:
		v.runs = runs{width: 1, left: 8 * len(page), packed: page[:len(page)+8]}
	case encoding == plain:
	case encoding == runLength && truth:
		v.runs = runs{width: 1, rest: v.rest.prefixed()}
	case (encoding == plainDictionary || encoding == runDictionary) && !truth:
		if v.encoding, v.runs = runDictionary, (runs{width: uint(page[0]), rest: page[1:]}); page[0] > 32 {
			damaged("a page has dictionary codes of %d bits", page[0])
		}
	case encoding == deltaPacked && integer:
		v.deltas = newDeltas(page)
	case encoding == deltaPrefixes && text:
		v.prefixes = newDeltas(page)
		page = v.prefixes.after()
		fallthrough
	case encoding == deltaLengths && text:
		v.deltas = newDeltas(page)
		v.rest = v.deltas.after()
	case encoding == streamSplit && (integer || f.Kind == Float) && len(page)%f.width() == 0:
	default:
		unsupported("column %q has a page in encoding %d", f.Name, encoding)
	}
}

// numbers decodes to the bits of int64 or float64 values.
func (v *values) numbers(out []uint64) {
	f := v.field
	switch width := f.width(); {
	case v.encoding == deltaPacked:
		v.deltas.read(out)
	case v.encoding == streamSplit:
		count := len(v.rest) / width
		if len(out) > count-v.read {
			damaged("a page ends before its values do")
		}
		clear(out)
		for part := range width {
			for i, b := range v.rest[part*count+v.read:][:len(out)] {
				out[i] |= uint64(b) << (8 * part)
			}
		}
		v.read += len(out)
	case width == 8:
		copy(arena.Raw(out), v.rest.take(8*len(out)))
	case width == 4:
		in := v.rest.take(4 * len(out))
		for i := range out {
			out[i] = uint64(binary.LittleEndian.Uint32(in[4*i:]))
		}
	default:
		for i := range out {
			out[i] = nanosOfInt96(v.rest.take(12))
		}
	}
	f.widen(out)
}

// nanosOfInt96 wraps outside the years 1677 to 2262, as Arrow does.
func nanosOfInt96(p []byte) uint64 {
	const epoch, day = 2440588, 86400e9 // the Julian day of 1970-01-01
	return (uint64(binary.LittleEndian.Uint32(p[8:]))-epoch)*day + binary.LittleEndian.Uint64(p)
}

func (f *Field) widen(values []uint64) {
	switch f.physical {
	case typeFloat:
		for i, x := range values {
			values[i] = math.Float64bits(float64(math.Float32frombits(uint32(x))))
		}
	case typeInt32:
		shift := uint(32)
		if f.Kind == Int {
			shift = uint(64 - f.Bits)
		}
		for i, x := range values {
			if values[i] = uint64(int64(x<<shift) >> shift); f.Unsigned {
				values[i] = x << shift >> shift
			}
		}
	}
}

// texts collects the bytes of a batch's strings.
type texts struct {
	region *arena.Region
	bytes  []byte
}

func (t *texts) grow(n int) {
	if need := len(t.bytes) + n + padding; need > cap(t.bytes) {
		if need > math.MaxInt32 {
			unsupported("a batch of its strings is longer than 2 GiB")
		}
		t.bytes = append(t.region.Bytes(max(need, 2*cap(t.bytes)))[:0], t.bytes...)
	}
}

func (t *texts) add(text []byte) column.Span {
	t.grow(len(text))
	start := len(t.bytes)
	t.bytes = append(t.bytes, text...)
	return column.Span{Start: uint32(start), End: uint32(len(t.bytes))}
}

func (v *values) strings(out []column.Span, to *texts) {
	if v.encoding == plain {
		page, base := v.rest, uint32(len(to.bytes))
		v.spans(out, base)
		to.add(page[:len(page)-len(v.rest)])
		return
	}
	lengths := words(out)
	v.deltas.read(lengths)
	for i, length := range lengths {
		text := v.rest.take(int(int32(length)))
		if v.encoding == deltaPrefixes {
			var shared [1]uint64
			if v.prefixes.read(shared[:]); int(uint32(shared[0])) > len(v.previous) {
				damaged("a string shares more than the one before it has")
			}
			v.previous = append(v.previous[:uint32(shared[0])], text...)
			text = v.previous
		}
		v.check(text)
		out[i] = to.add(text)
	}
}

// spans finds plain strings, as if the unread bytes started at base.
func (v *values) spans(out []column.Span, base uint32) {
	page := v.rest
	for i := range out {
		n := uint32(len(v.rest.prefixed()))
		out[i] = column.Span{Start: base + 4, End: base + 4 + n}
		base += 4 + n
	}
	// The lengths between the strings are ASCII too, if the strings are short.
	if read := page[:len(page)-len(v.rest)]; !isASCII(read) {
		for len(read) > 0 {
			v.check(read.prefixed())
		}
	}
}

func isASCII(p []byte) bool {
	var seen uint64
	for ; len(p) >= 8; p = p[8:] {
		seen |= binary.LittleEndian.Uint64(p)
	}
	for _, b := range p {
		seen |= uint64(b)
	}
	return seen&0x8080808080808080 == 0
}

func (v *values) check(text []byte) {
	if v.field.Kind == Text && !utf8.Valid(text) {
		damaged("column %q holds text that is not UTF-8", v.field.Name)
	}
}
