package csv

import "slices"

// Number is a text as the parser of pandas reads it.
type Number struct {
	Float float64
	// Int is set if the text is Whole, unless it is Huge: beyond int64.
	Int         int64
	Whole, Huge bool
}

// ParseNumber reads one value outside a file, as pandas.to_numeric does.
func ParseNumber(text []byte) (n Number, ok bool) {
	plain := Numbers{Decimal: '.'}
	if n.Float, n.Whole, ok = plain.float(text); ok && n.Whole {
		var found traits
		n.Int, found = plain.integer(text)
		n.Huge = found&isInt == 0
	}
	return n, ok
}

// HasWord reports whether a text is missing.
func (m *Missing) HasWord(text []byte) bool { return m.has(text) }

// HasNumber reports whether a number is missing.
func (m *Missing) HasNumber(x float64) bool { return slices.Contains(m.floats, x) }
