package chunked

import (
	"bytes"
	"math"
	"slices"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// block is how many floats are added in a row, which bounds the rounding error.
const block = 4096

// takeVector counts a true as the integer 1, and a vector with nulls as all NaN.
func takeVector(s *column.Summary, v column.Vector) {
	switch n := v.Len(); {
	case slices.Contains(v.Nulls, true):
		s.NaNs += int64(n)
	case v.Type == column.Float64:
		takeFloats(s, v.Floats, loop{n, 1, 1})
	case v.Type == column.Int64:
		takeWide(s, v.Ints)
	default:
		trues := int64(bytes.Count(arena.Raw(v.Bools), []byte{1}))
		s.Count, s.Ints = s.Count+int64(n), s.Ints+trues
		s.LeastInt, s.GreatestInt = min(s.LeastInt, trues/int64(n)), max(s.GreatestInt, min(trues, 1))
	}
}

func summariseRun(s *column.Summary, item Item, data []byte, from int, l loop) {
	for ; l.count > 0; l.count, from = l.count-block, from+block*l.from {
		run := loop{min(l.count, block), l.from, 1}
		switch {
		case item.Kind != Float:
			takeInts(s, data, item, from, run)
		case item.Size == 8:
			takeFloats(s, arena.View[float64](data)[from:], run)
		case run.from == 1:
			takeSingles(s, arena.View[float32](data)[from:from+run.count])
		default:
			takeFloats(s, arena.View[float32](data)[from:], run)
		}
	}
}

func takeInts(s *column.Summary, data []byte, item Item, from int, l loop) {
	var buffer [256]int64
	for done := 0; done < l.count; done += len(buffer) {
		values := buffer[:min(len(buffer), l.count-done)]
		widenInts(values, data, item, from+done*l.from, 0, loop{len(values), l.from, 1})
		takeWide(s, values)
	}
}

func takeWide(s *column.Summary, values []int64) {
	sum, least, greatest := s.Ints, s.LeastInt, s.GreatestInt
	for _, x := range values {
		sum, least, greatest = sum+x, min(least, x), max(greatest, x)
	}
	s.Ints, s.LeastInt, s.GreatestInt, s.Count = sum, least, greatest, s.Count+int64(len(values))
}

func takeFloats[F float32 | float64](s *column.Summary, values []F, l loop) {
	var sum float64
	var signs uint64
	least, greatest, nans := s.Least, s.Greatest, 0
	for i := range l.count {
		x := float64(values[i*l.from])
		if math.IsNaN(x) {
			nans++
			continue
		}
		if x < least {
			least = x
		}
		if x > greatest {
			greatest = x
		}
		sum, signs = sum+x, signs|math.Float64bits(x)
	}
	s.Floats, s.Least, s.Greatest, s.Signed = s.Floats+sum, least, greatest, s.Signed || signs>>63 != 0
	s.Count, s.NaNs = s.Count+int64(l.count-nans), s.NaNs+int64(nans)
}

// lanes is the state of a reduction of float32 values, eight at a time.
type lanes struct {
	sums            [8]float64
	least, greatest [8]float32
	present, signs  [8]uint32
}

func takeSingles(s *column.Summary, values []float32) {
	if n := len(values) &^ 7; n > 0 {
		var l lanes
		for k := range 8 {
			l.least[k], l.greatest[k] = float32(math.Inf(1)), float32(math.Inf(-1))
		}
		reduceLanes(&l, values[:n])
		part := column.EmptySummary()
		for k := range 8 {
			part.Floats, part.Count = part.Floats+l.sums[k], part.Count+int64(l.present[k])
			part.Least, part.Greatest = min(part.Least, float64(l.least[k])), max(part.Greatest, float64(l.greatest[k]))
			part.Signed = part.Signed || l.signs[k]>>31 != 0
		}
		part.NaNs, values = int64(n)-part.Count, values[n:]
		s.Join(part)
	}
	takeFloats(s, values, loop{len(values), 1, 1})
}

// reduceLanesPortably adds in the same order as the vector code, so that processors agree.
func reduceLanesPortably(l *lanes, values []float32) {
	for i, x := range values {
		if k := i & 7; !math.IsNaN(float64(x)) {
			l.sums[k] += float64(x)
			l.least[k], l.greatest[k] = min(l.least[k], x), max(l.greatest[k], x)
			l.present[k]++
			l.signs[k] |= math.Float32bits(x)
		}
	}
}
