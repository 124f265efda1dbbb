package column

import "math"

// Summary is what a pass in any order can tell of a column of numbers.
type Summary struct {
	// Count is the number of values that are not NaN, which are all that the other fields cover.
	Count, NaNs int64
	// Ints is the sum of integers, which wraps.
	Ints, LeastInt, GreatestInt int64
	// Floats is the sum of floats, in an order that depends only on how they are stored.
	Floats, Least, Greatest float64
	// Signed says that some float has its sign bit set.
	Signed bool
}

// EmptySummary is the summary of no values.
func EmptySummary() Summary {
	return Summary{LeastInt: math.MaxInt64, GreatestInt: math.MinInt64, Least: math.Inf(1), Greatest: math.Inf(-1)}
}

// Join takes in the summary of further values.
func (s *Summary) Join(o Summary) {
	s.Count, s.NaNs, s.Ints, s.Floats = s.Count+o.Count, s.NaNs+o.NaNs, s.Ints+o.Ints, s.Floats+o.Floats
	s.LeastInt, s.GreatestInt = min(s.LeastInt, o.LeastInt), max(s.GreatestInt, o.GreatestInt)
	s.Least, s.Greatest, s.Signed = min(s.Least, o.Least), max(s.Greatest, o.Greatest), s.Signed || o.Signed
}
