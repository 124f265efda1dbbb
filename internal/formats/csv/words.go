package csv

import (
	"bytes"
	"math"
	"slices"
)

// Number is a text that pandas' Python parser reads as a number.
type Number struct {
	Float float64
	Int   int64
	// Whole says that it is spelt as an integer, and Huge that it overflows its type.
	Whole, Huge bool
}

// ParseNumber reads a number as that parser does, which is by the C parser's code.
func ParseNumber(text []byte) (n Number, ok bool) {
	if len(text) == 0 || text[0] > '9' && text[0]|0x20 != 'i' {
		return n, false
	}
	if n.Float, ok = infinity(text); ok {
		return n, true
	}
	numbers, text := Numbers{Decimal: '.'}, bytes.Trim(text, " \t\n\v\f\r")
	if _, spaced := infinity(text); spaced {
		return n, false
	}
	if n.Float, n.Whole, ok = numbers.float(text); ok && n.Whole {
		var found traits
		n.Int, found = numbers.integer(text)
		n.Huge = found&isInt == 0
	}
	n.Huge = n.Huge || math.IsInf(n.Float, 0)
	return n, ok
}

// HasWord reports whether a text is missing.
func (m *Missing) HasWord(text []byte) bool { return m.has(text) }

// HasNumber reports whether a number is missing.
func (m *Missing) HasNumber(x float64) bool { return slices.Contains(m.floats, x) }
