package engine

import (
	"encoding/binary"
	"math"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// The loops here turn values into codes and back. Each leaves to vector
// instructions what they can do, and does the rest itself.

func (p packing) missingCode() uint64 { return 1<<(8*p.width) - 1 }

// codeAt reads four bytes, of which the caller masks off those of later codes.
func codeAt(codes []byte, at int) uint64 {
	if at+4 <= len(codes) {
		return uint64(binary.LittleEndian.Uint32(codes[at:]))
	}
	var padded [4]byte
	copy(padded[:], codes[at:])
	return uint64(binary.LittleEndian.Uint32(padded[:]))
}

// putCode overwrites the places of later codes too.
func putCode(codes []byte, at int, code uint64) {
	if at+4 <= len(codes) {
		binary.LittleEndian.PutUint32(codes[at:], uint32(code))
		return
	}
	for i := range codes[at:] {
		codes[at+i] = byte(code >> (8 * i))
	}
}

// packInts writes the codes of values, which p holds, to out. That may begin where they do, or before.
// Nulls is nil if there are none.
func (p packing) packInts(out []byte, values []int64, nulls []byte) {
	width := int(p.width)
	out = out[:len(values)*width]
	i := 0
	if nulls == nil {
		i = vectorPackInts(p, out, values)
	}
	for ; i < len(values); i++ {
		code := uint64(values[i] - p.base)
		if nulls != nil {
			code |= -uint64(nulls[i])
		}
		putCode(out, i*width, code)
	}
}

// packFloats is packInts for floats, and reports whether p holds them all. With a nil out it only checks.
func (p packing) packFloats(out []byte, values []float64) bool {
	width, scale, missing := int(p.width), powersOfTen[p.decimals], p.missingCode()
	if out != nil {
		out = out[:len(values)*width]
	}
	i, fits := vectorPackFloats(p, out, values)
	for ; i < len(values) && fits; i++ {
		code := missing
		if x := values[i]; !math.IsNaN(x) {
			n := scaled(x, scale)
			code = uint64(n - p.base)
			fits = code < missing && math.Float64bits(float64(n)/scale) == math.Float64bits(x)
		}
		if out != nil {
			putCode(out, i*width, code)
		}
	}
	return fits
}

// unpack fills v from codes, which may lie at the end of its own memory. It fills nulls too, unless that is nil.
func (p packing) unpack(v *column.Vector, nulls, codes []byte, words *dictionary) {
	width, missing := int(p.width), p.missingCode()
	for i := range nulls {
		nulls[i] = asByte(codeAt(codes, i*width)&missing == missing)
	}
	switch v.Type {
	case column.String:
		spans := v.Spans[:len(codes)]
		for i, code := range codes {
			spans[i] = words.spans[code]
		}
	case column.Int64:
		for i := vectorUnpackInts(p, v.Ints, codes); i < len(v.Ints); i++ {
			v.Ints[i] = p.base + int64(codeAt(codes, i*width)&missing)
		}
	default:
		scale, nan, out := powersOfTen[p.decimals], math.Float64bits(math.NaN()), arena.View[uint64](v.Fixed())
		for i := vectorUnpackFloats(p, v.Floats, codes); i < len(out); i++ {
			code := codeAt(codes, i*width) & missing
			gap := -uint64(asByte(code == missing))
			out[i] = math.Float64bits(float64(p.base+int64(code))/scale)&^gap | nan&gap
		}
	}
}

// floatSpread is what one look at some floats tells. NaN takes no part in the extremes.
type floatSpread struct {
	least, greatest float64
	nans            int64
	// negativeZeros is not 0 if there are any.
	negativeZeros int64
}

func noFloats() floatSpread { return floatSpread{least: math.Inf(1), greatest: math.Inf(-1)} }

func (s *floatSpread) add(values []float64) {
	for _, x := range values[vectorSpread(s, values):] {
		if x < s.least {
			s.least = x
		}
		if x > s.greatest {
			s.greatest = x
		}
		s.nans += int64(asByte(math.IsNaN(x)))
		s.negativeZeros |= int64(asByte(math.Float64bits(x) == signBit))
	}
}

// intRange is the least and greatest of the values that are not null, and has low > high if there are none.
func intRange(values []int64, nulls []byte) (low, high int64) {
	low, high = math.MaxInt64, math.MinInt64
	if nulls == nil {
		for _, x := range values {
			low, high = min(low, x), max(high, x)
		}
	}
	for i, null := range nulls {
		if null == 0 {
			low, high = min(low, values[i]), max(high, values[i])
		}
	}
	return low, high
}

// zeroNaNs copies values with 0 in the place of each NaN, and counts those.
func zeroNaNs(out, values []float64) int {
	i, nans := vectorZeroNaNs(out, values)
	for ; i < len(values); i++ {
		isNaN := uint64(asByte(math.IsNaN(values[i])))
		out[i] = math.Float64frombits(math.Float64bits(values[i]) & (isNaN - 1))
		nans += int(isNaN)
	}
	return nans
}
