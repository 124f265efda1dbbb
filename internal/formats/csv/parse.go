package csv

import (
	"encoding/binary"
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
)

// shortField is the longest number that the vector code parses.
const shortField = 8

// parser reads the fields of one column.
type parser struct {
	Numbers
	missing *Missing
	rows    *fields
	// spans are the column's fields, and quote is not 0 while they may be quoted.
	spans []column.Span
	quote byte
	// left has a byte for each four fields, and 8 to spare.
	left []uint8
}

// open finds the fields of a column.
func (p *parser) open(c *Column, spans []column.Span) {
	p.rows.spans(c.Field, spans)
	p.missing, p.spans, p.quote = c.Missing, spans, p.rows.quote
}

// field returns the text of one of p.spans. Most columns have no quotes, and the
// vector code passes over any that has, so they are removed when the first is met here.
func (p *parser) field(s *column.Span) []byte {
	if p.quote != 0 && p.rows.text[s.Start] == p.quote {
		p.quote = 0
		p.rows.unquoteAll(p.spans)
	}
	return p.rows.text[s.Start:s.End]
}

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
	if _, first := p.classify(p.field(&spans[0])); first == isText {
		return evidence{traits: isText}
	}
	var seen traits
	done := 0
	if useVectors && !p.missing.numeric {
		if done, seen = shortFloats(p.rows.text, spans, out, p.left, p.Decimal); seen&isMissing != 0 && !p.missing.empty {
			done, seen = 0, 0
		}
	}
	for i := range p.rest(done, len(spans)) {
		value, found := p.classify(p.field(&spans[i]))
		if out[i], seen = value, seen|found; found == isText {
			break
		}
	}
	return evidence{traits: seen, largeFirst: seen&large != 0 && p.largeFirst(spans)}
}

func (p *parser) largeFirst(spans []column.Span) bool {
	for i := range spans {
		if _, found := p.classify(p.field(&spans[i])); found&decisive != 0 {
			return found&large != 0
		}
	}
	return false
}

// integers parses fields that must all be integers of 64 bits, and reports whether they were.
func (p *parser) integers(spans []column.Span, out []int64) bool {
	done := 0
	if useVectors && !p.missing.numeric && len(p.field(&spans[0])) <= shortField {
		done = shortIntegers(p.rows.text, spans, out, p.left)
	}
	for i := range p.rest(done, len(spans)) {
		field := p.field(&spans[i])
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
func (p *parser) nulls(out []bool) (found bool) {
	for i := 0; i < len(p.spans); i++ {
		if useVectors && p.missing.empty {
			done, anyEmpty := plainText(p.rows.text, p.spans[i:], p.missing, p.quote, out[i:])
			if i, found = i+done, found || anyEmpty; i == len(p.spans) {
				break
			}
		}
		out[i] = p.missing.has(p.field(&p.spans[i]))
		found = found || out[i]
	}
	return found
}
