package pandas

import (
	"math"
	"slices"
	"sort"
)

// statistic follows the values, none missing, that enter a window and leave it
// in the same order. Each rounds as pandas does, so its errors carry along alike.
type statistic interface {
	add(x float64)
	remove(x float64)
	// value is the statistic of the n values in the window.
	value(n int) float64
}

func newStatistic(name string, ddof int, expanding bool) statistic {
	switch name {
	case "sum", "mean":
		return &movingSum{mean: name == "mean"}
	case "var", "std":
		return &movingVariance{ddof: float64(ddof), root: name == "std"}
	case "min", "max":
		return &movingExtreme{greatest: name == "max", expanding: expanding}
	case "median":
		return &movingMedian{}
	}
	return movingCount{}
}

type movingCount struct{}

func (movingCount) add(float64)         {}
func (movingCount) remove(float64)      {}
func (movingCount) value(n int) float64 { return float64(n) }

type movingSum struct {
	mean              bool
	entering, leaving kahan
	total, last       float64
	// repeats counts how often in a row the last value came.
	repeats, negatives int
}

func signOf(x float64) int { return int(math.Float64bits(x) >> 63) }

func (s *movingSum) add(x float64) {
	if x != s.last {
		s.repeats = 0
	}
	s.total, s.last, s.repeats, s.negatives = s.entering.plus(s.total, x), x, s.repeats+1, s.negatives+signOf(x)
}

func (s *movingSum) remove(x float64) {
	s.total, s.negatives = s.leaving.plus(s.total, -x), s.negatives-signOf(x)
}

func (s *movingSum) value(n int) float64 {
	switch mean := s.total / float64(n); {
	case n == 0 && s.mean:
		return math.NaN()
	case n == 0:
		return 0
	case s.repeats >= n && s.mean:
		return s.last
	case s.repeats >= n:
		return s.last * float64(n)
	case !s.mean:
		return s.total
	case s.negatives == 0 && mean < 0, s.negatives == n && mean > 0:
		return 0
	default:
		return mean
	}
}

// movingVariance is Welford's method with a compensated mean.
type movingVariance struct {
	ddof              float64
	root              bool
	n, mean, squares  float64
	entering, leaving float64
	// unstable is set once all but three digits of the squares have cancelled.
	unstable bool
}

func (s *movingVariance) update(x, sign float64, lost *float64) {
	before, previous, y := s.squares, s.mean-*lost, x-*lost
	delta := y - s.mean
	*lost = delta + s.mean - y
	s.mean += float64(sign * (delta / s.n))
	s.squares += float64(sign * float64((x-previous)*(x-s.mean)))
	s.unstable = s.unstable || before*(0x1p-52*1e3) > s.squares
}

func (s *movingVariance) add(x float64) {
	s.n++
	s.update(x, 1, &s.entering)
}

func (s *movingVariance) remove(x float64) {
	if s.n--; s.n > 0 {
		s.update(x, -1, &s.leaving)
	} else {
		s.mean, s.squares, s.unstable = 0, 0, false
	}
}

func (s *movingVariance) restart(window []float64) {
	*s = movingVariance{ddof: s.ddof, root: s.root}
	for _, x := range window {
		if !math.IsNaN(x) {
			s.add(x)
		}
	}
	s.unstable = false
}

func (s *movingVariance) value(int) float64 {
	switch variance := s.squares / (s.n - s.ddof); {
	case s.n == 0 || s.n <= s.ddof:
		return math.NaN()
	case s.root:
		return math.Sqrt(max(variance, 0))
	default:
		return variance
	}
}

// movingExtreme holds the values that no later one beats, the best first.
type movingExtreme struct {
	greatest, expanding bool
	contenders          []float64
}

func (s *movingExtreme) add(x float64) {
	n := len(s.contenders)
	for n > 0 && s.contenders[n-1] != x && (s.contenders[n-1] < x) == s.greatest {
		n--
	}
	// Of 0.0 and -0.0, the later one is the extreme.
	for i := n - 1; i >= 0 && s.contenders[i] == x && signOf(s.contenders[i]) != signOf(x); i-- {
		s.contenders[i] = x
	}
	if n == 0 || !s.expanding {
		s.contenders = append(s.contenders[:n], x)
	}
}

func (s *movingExtreme) remove(x float64) {
	if s.contenders[0] == x {
		s.contenders = s.contenders[1:]
	}
}

func (s *movingExtreme) value(n int) float64 {
	if n == 0 {
		return math.NaN()
	}
	return s.contenders[0]
}

type movingMedian struct{ sorted []float64 }

func (s *movingMedian) add(x float64) {
	// Equal values stay in the order of their coming, which tells 0.0 from -0.0.
	i := sort.Search(len(s.sorted), func(i int) bool { return s.sorted[i] > x })
	s.sorted = slices.Insert(s.sorted, i, x)
}

func (s *movingMedian) remove(x float64) {
	i, _ := slices.BinarySearch(s.sorted, x)
	s.sorted = slices.Delete(s.sorted, i, i+1)
}

func (s *movingMedian) value(n int) float64 {
	switch {
	case n == 0:
		return math.NaN()
	case n%2 == 1:
		return s.sorted[n/2]
	}
	return (s.sorted[n/2] + s.sorted[n/2-1]) / 2
}
