package csv

import (
	"encoding/binary"
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
)

// parser reads the fields of one column.
type parser struct {
	Numbers
	missing *Missing
	text    []byte
	// left has a byte for each four fields, and 8 to spare.
	left []uint8
}

func (p *parser) field(s column.Span) []byte { return p.text[s.Start:s.End] }

// rest yields the fields that the vector code, which looked at done of n, did not parse.
func (p *parser) rest(done, n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		binary.LittleEndian.PutUint64(p.left[done/4:], 0)
		for group := 0; group < done/4; group += 8 {
			for marks := binary.LittleEndian.Uint64(p.left[group:]); marks != 0; marks &= marks - 1 {
				if bit := bits.TrailingZeros64(marks); !yield((group+bit/8)*4 + bit%8) {
					return
				}
			}
		}
		for i := done; i < n && yield(i); i++ {
		}
	}
}

// classify returns what a field is and, if it is a number, its value as a float.
func (p *parser) classify(field []byte) (float64, traits) {
	if p.missing.has(field) {
		return math.NaN(), isMissing
	}
	value, whole, ok := p.float(field)
	if ok && slices.Contains(p.missing.floats, value) {
		value = math.NaN()
	}
	switch {
	case ok && !whole:
		return value, isFloat
	case ok && value > 0 && len(field) <= exactDigits:
		return value, isInt
	}
	integer, found := p.integer(field)
	switch {
	case found != 0 && !ok:
		return value, found | isIntOnly | isInexact
	case found&isInt != 0 && (math.Float64bits(float64(integer)) != math.Float64bits(value) || integer == math.MinInt64):
		return value, found | isInexact
	case found != 0:
		return value, found
	}
	if _, ok := boolean(field); ok {
		return value, isBool
	}
	return value, isText
}

// floats parses fields as floats until one is text, and returns what they were.
func (p *parser) floats(spans []column.Span, out []float64) evidence {
	if _, first := p.classify(p.field(spans[0])); first == isText {
		return evidence{traits: isText}
	}
	var seen traits
	done := 0
	if useVectors && !p.missing.numeric {
		if done, seen = shortFloats(p.text, spans, out, p.left, p.Decimal); seen&isMissing != 0 && !p.missing.empty {
			done, seen = 0, 0
		}
	}
	for i := range p.rest(done, len(spans)) {
		value, found := p.classify(p.field(spans[i]))
		if out[i], seen = value, seen|found; found == isText {
			break
		}
	}
	return evidence{traits: seen, largeFirst: seen&large != 0 && p.largeFirst(spans)}
}

func (p *parser) largeFirst(spans []column.Span) bool {
	for _, span := range spans {
		if _, found := p.classify(p.field(span)); found&decisive != 0 {
			return found&large != 0
		}
	}
	return false
}

// integers parses fields that must all be integers of 64 bits, and reports whether they were.
func (p *parser) integers(spans []column.Span, out []int64) bool {
	done := 0
	if useVectors && !p.missing.numeric {
		done = shortIntegers(p.text, spans, out, p.left)
	}
	for i := range p.rest(done, len(spans)) {
		field := p.field(spans[i])
		value, found := p.integer(field)
		if out[i] = value; found&isInt == 0 || p.missing.has(field) {
			return false
		}
	}
	return true
}

// integerAsFloat is a field of a chunk of integers, in a column of floats. Where
// the chunk has gaps, pandas marks them with the least integer.
func (p *parser) integerAsFloat(field []byte, chunk Kind) float64 {
	value, _ := p.integer(field)
	if chunk == intOrMissing && (value == math.MinInt64 || p.missing.has(field)) {
		return math.NaN()
	}
	return float64(value)
}

// nulls marks the missing fields, and reports whether there are any.
func (p *parser) nulls(spans []column.Span, out []bool) bool {
	text, m := p.text, p.missing
	out = out[:len(spans)]
	shortest := uint32(1)
	for i, span := range spans {
		// Empty fields come at random, so they take no branch.
		length := span.End - span.Start
		out[i] = length == 0
		shortest = min(shortest, length)
		if m.lengths[text[span.Start]]&lengthBit(length) != 0 && m.lists(text[span.Start:span.End]) {
			out[i], shortest = true, 0
		}
	}
	if shortest == 0 && !m.empty {
		for i, span := range spans {
			out[i] = out[i] && span.End > span.Start
		}
	}
	return shortest == 0
}
