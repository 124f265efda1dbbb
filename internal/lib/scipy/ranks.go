package scipy

import (
	"math"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// rankSums ranks samples together. It returns the sum of each one's ranks, and of t³ - t over the runs of t equal values.
func rankSums(samples []sample) (sums []float64, ties float64) {
	t := samples[0].t
	parts := make([]engine.Table, len(samples))
	for i, s := range samples {
		parts[i] = engine.Table{Rows: s.rows, Columns: []*engine.Expr{s.values, t.Engine().Literal(column.OfInt(int64(i)))}}
	}
	whole := engine.Concat(parts...)
	cells := whole.Rows.GroupBy(whole.Columns...)
	// A run's rank is known when it ends, so each sample's share of it waits until then.
	type share struct{ sample, count int64 }
	var run []share
	var before, length, value float64
	sums = make([]float64, len(samples))
	end := func() {
		for _, s := range run {
			sums[s.sample] += float64(s.count) * (before + (length+1)/2)
		}
		ties += length*length*length - length
		run, before, length = run[:0], before+length, 0
	}
	t.Check(cells.Rows().Scan([]*engine.Expr{cells.Key(0), cells.Key(1), cells.Size()}, func(batch *column.Batch) error {
		for row, x := range batch.Columns[0].Floats {
			if x != value {
				end()
			}
			s := share{batch.Columns[1].Ints[row], batch.Columns[2].Ints[row]}
			run, length, value = append(run, s), length+float64(s.count), x
		}
		return nil
	}))
	end()
	return sums, ties
}

// exactTail is the chance that U is at most u, for samples of m and n values without ties.
// The counts of each U are the coefficients of a Gaussian binomial.
func (c call) exactTail(m, n, u int) float64 {
	orders := 1.0
	for i := 1; i <= m; i++ {
		orders = orders * float64(n+i) / float64(i)
	}
	c.require(orders < 1<<53 && m*n < 1<<16, "by the exact method on samples this long")
	counts := make([]int64, u+1)
	counts[0] = 1
	for i := 1; i <= m; i++ {
		for k := u; k >= n+i; k-- {
			counts[k] -= counts[k-n-i]
		}
		for k := i; k <= u; k++ {
			counts[k] += counts[k-i]
		}
	}
	var total int64
	for _, count := range counts {
		total += count
	}
	return float64(total) / orders
}

func mannWhitney(c call) vm.Value {
	samples, defined := c.samples(c.At[0], c.At[1])
	if !defined {
		return mannWhitneyResult.undefined()
	}
	m, n := samples[0].size(), samples[1].size()
	sums, ties := rankSums(samples)
	u := sums[0] - m*(m+1)/2
	// The test is of the upper tail of far.
	far, tails := max(u, m*n-u), 2.0
	switch c.alternative() {
	case "greater":
		far, tails = u, 1
	case "less":
		far, tails = m*n-u, 1
	}
	if c.choice("method", "auto", "asymptotic") == "auto" && min(m, n) <= 8 && ties == 0 {
		return c.tested(&mannWhitneyResult, u, min(tails*c.exactTail(int(min(m, n)), int(max(m, n)), int(m*n-far)), 1))
	}
	variance, excess := m*n/12*(m+n+1-ties/((m+n)*(m+n-1))), far-m*n/2
	if c.require(variance > 1e-6*m*n, "on values that are all equal"); c.flag("use_continuity", true) {
		excess -= 0.5
	}
	return c.tested(&mannWhitneyResult, u, min(tails*normalTail(excess/math.Sqrt(variance)), 1))
}

func kruskal(c call) vm.Value {
	samples, defined := c.groups()
	if !defined {
		return kruskalResult.undefined()
	}
	sums, ties := rankSums(samples)
	var n, squares float64
	for i, s := range samples {
		n, squares = n+s.size(), squares+sums[i]*sums[i]/s.size()
	}
	// The difference cancels, so it is rounded step by step as scipy's is.
	h, untied := float64(12/(n*(n+1))*squares)-float64(3*(n+1)), 1-ties/(n*n*n-n)
	c.require(untied > 1e-6 && h > 0, "on values or mean ranks that are all equal")
	return c.tested(&kruskalResult, h/untied, chiSquaredTail(float64(len(samples)-1), h/untied))
}

func rankTests() []vm.Member {
	return []vm.Member{
		function("mannwhitneyu", "x, y, use_continuity=, alternative=, axis=, method=, *, nan_policy=", &mannWhitneyResult.Type, mannWhitney),
		function("kruskal", "*samples, nan_policy=", &kruskalResult.Type, kruskal),
	}
}
