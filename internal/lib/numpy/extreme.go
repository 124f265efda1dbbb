package numpy

import (
	"math"

	"github.com/skilleffect/skilleffect/internal/column"
)

// bound is the state of min and max.
type bound struct {
	// bits are those of an int64 or a float64.
	bits    uint64
	started bool
	// zeros has a bit for each sign with which a float zero was seen.
	zeros uint8
}

func (s *bound) float() float64 { return math.Float64frombits(s.bits) }

// takeFloat reports whether x is the first of a new best. NaN wins unless skipped.
func (s *bound) takeFloat(x float64, greatest, skipNaN bool) bool {
	best := s.float()
	better := x > best
	if !greatest {
		better = x < best
	}
	if math.IsNaN(x) != math.IsNaN(best) {
		better = math.IsNaN(x) != skipNaN
	}
	if better = better || !s.started; better {
		s.bits, s.started = math.Float64bits(x), true
	}
	if x == 0 {
		s.zeros |= 1 << (math.Float64bits(x) >> 63)
	}
	return better
}

// outranks is the quick test that x changes nothing.
func (s *bound) outranks(x float64, greatest bool) bool {
	return s.started && (greatest && x < s.float() || !greatest && x > s.float())
}

// flipOf turns the wanted order of integers into the signed descending one.
func flipOf(d Dtype, greatest bool) (flip int64) {
	if d == Uint64 {
		flip = math.MinInt64
	}
	if !greatest {
		flip = ^flip
	}
	return flip
}

func (s *bound) takeInt(x, flip int64) bool {
	better := !s.started || x^flip > int64(s.bits)^flip
	if better {
		s.bits, s.started = uint64(x), true
	}
	return better
}

// boundFolder keeps the greatest or least element, and shows each final state to done.
func boundFolder(d Dtype, greatest, skipNaN bool, done func(*bound)) folder[bound] {
	flip := flipOf(d, greatest)
	across := func(states []bound, v *column.Vector, from int) {
		to := from + len(states)
		if !d.IsFloat() {
			for i, x := range v.Ints[from:to] {
				states[i].takeInt(x, flip)
			}
			return
		}
		for i, x := range v.Floats[from:to] {
			if s := &states[i]; !s.outranks(x, greatest) {
				s.takeFloat(x, greatest, skipNaN)
			}
		}
	}
	return folder[bound]{
		out: d,
		step: func(s *bound, v *column.Vector, from, to int) {
			if !d.IsFloat() {
				for _, x := range v.Ints[from:to] {
					s.takeInt(x, flip)
				}
				return
			}
			// In a long lane nearly every element is outranked, which a register tells soonest.
			sign, best := 1-2*float64(flip&1), math.NaN()
			for _, x := range v.Floats[from:to] {
				if !(sign*x < best) {
					s.takeFloat(x, greatest, skipNaN)
					best = sign * s.float()
				}
			}
		},
		across: across,
		finish: func(s *bound) column.Scalar {
			done(s)
			return scalar{d, s.bits}.operand().Const
		},
	}
}

// extremum is the state of argmin and argmax.
type extremum struct {
	bound
	at, seen int64
}

// extremeStep keeps the place of the first greatest or least element.
func extremeStep(d Dtype, greatest, skipNaN bool) func(*extremum, *column.Vector, int, int) {
	flip := flipOf(d, greatest)
	return func(s *extremum, v *column.Vector, from, to int) {
		for i := from; i < to; i++ {
			if d.IsFloat() && !s.outranks(v.Floats[i], greatest) && s.takeFloat(v.Floats[i], greatest, skipNaN) || !d.IsFloat() && s.takeInt(v.Ints[i], flip) {
				s.at = s.seen + int64(i-from)
			}
		}
		s.seen += int64(to - from)
	}
}
