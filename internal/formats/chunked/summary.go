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
		takeDoubles(s, v.Floats)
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
		switch inLanes := run.from == 1 && run.count >= 8; {
		case item.Kind != Float:
			takeInts(s, data, item, from, run)
		case item.Size == 8 && inLanes:
			takeDoubles(s, arena.View[float64](data)[from:from+run.count])
		case item.Size == 8:
			takeFloats(s, arena.View[float64](data)[from:], run)
		case inLanes:
			takeSingles(s, arena.View[float32](data)[from:from+run.count])
		default:
			takeFloats(s, arena.View[float32](data)[from:], run)
		}
	}
}

func takeInts(s *column.Summary, data []byte, item Item, from int, l loop) {
	var buffer [512]int64
	for done := 0; done < l.count; done += len(buffer) {
		values := buffer[:min(len(buffer), l.count-done)]
		widenInts(values, data, item, from+done*l.from, 0, loop{len(values), l.from, 1})
		takeWide(s, values)
	}
}

func takeWide(s *column.Summary, values []int64) {
	sum, least, greatest := s.Ints, s.LeastInt, s.GreatestInt
	var sums, lows, highs [8]int64
	for k := range 8 {
		lows[k], highs[k] = least, greatest
	}
	done := vectorReduceInts(&sums, &lows, &highs, values)
	for k := range 8 {
		sum, least, greatest = sum+sums[k], min(least, lows[k]), max(greatest, highs[k])
	}
	for _, x := range values[done:] {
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

// lanes is the state of a reduction of floats, eight at a time. U is as wide as F.
type lanes[F float32 | float64, U uint32 | uint64] struct {
	sums            [8]float64
	least, greatest [8]F
	present, signs  [8]U
}

// The assembler knows the fields only of types that are not generic.
type (
	singleLanes lanes[float32, uint32]
	doubleLanes lanes[float64, uint64]
)

func takeSingles(s *column.Summary, values []float32) {
	var l lanes[float32, uint32]
	l.start()
	l.finish(s, values, vectorReduceSingles((*singleLanes)(&l), values))
}

func takeDoubles(s *column.Summary, values []float64) {
	var l lanes[float64, uint64]
	l.start()
	l.finish(s, values, vectorReduceDoubles((*doubleLanes)(&l), values))
}

func (l *lanes[F, U]) start() {
	for k := range 8 {
		l.least[k], l.greatest[k] = F(math.Inf(1)), F(math.Inf(-1))
	}
}

// finish takes the values after those that are done, and adds in the same order as the vector code, so that processors agree.
func (l *lanes[F, U]) finish(s *column.Summary, values []F, done int) {
	n := len(values) &^ 7
	for i := done; i < n; i++ {
		if k, x := i&7, values[i]; !math.IsNaN(float64(x)) {
			l.sums[k] += float64(x)
			l.least[k], l.greatest[k] = min(l.least[k], x), max(l.greatest[k], x)
			l.present[k]++
			if math.Signbit(float64(x)) {
				l.signs[k] = ^U(0)
			}
		}
	}
	part := column.EmptySummary()
	for k := range 8 {
		part.Floats, part.Count = part.Floats+l.sums[k], part.Count+int64(l.present[k])
		part.Least, part.Greatest = min(part.Least, float64(l.least[k])), max(part.Greatest, float64(l.greatest[k]))
		part.Signed = part.Signed || l.signs[k] > ^U(0)>>1
	}
	part.NaNs = int64(n) - part.Count
	s.Join(part)
	takeFloats(s, values[n:], loop{len(values) - n, 1, 1})
}
