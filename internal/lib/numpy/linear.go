package numpy

import (
	"math"
	"runtime"
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// numpy leaves these functions to BLAS and LAPACK, whose last bits depend on the
// processor. That is within tolerance for float64 only.

func dot(t *vm.Thread, x, y vm.Value) vm.Value {
	a, b := AsArray(t, x), AsArray(t, y)
	requireNumeric(t, "dot", a.data, b.data)
	d := Promote(a.Dtype(), b.Dtype())
	switch {
	case d == Float32:
		abstainOnSingles(t, "dot")
	case a.Ndim() > 2 && b.Ndim() == 1 && a.Size(t) > 0:
		last := a.Ndim() - 1
		rows := a.copyOf(a.Flat(t), []int64{a.Size(t) / a.shape[last], a.shape[last]})
		if a.fortran {
			t.Abstain("dot of a transposed array of more than two dimensions is not supported")
		}
		return dot(t, rows, b).(*Array).reshaped(t, a.shape[:last:last])
	case d == Bool || a.Ndim() > 2 || b.Ndim() > 2:
		t.Abstain("dot is supported on vectors and matrices of numbers")
	case a.Shape(t)[a.Ndim()-1] != b.Shape(t)[0]:
		t.RaiseInexact(vm.ValueError, "shapes %s and %s not aligned", compactShape(a.shape), compactShape(b.shape))
	}
	inner := func(a, b *Array) vm.Value {
		r := reduction{a: calculate(t, vm.Mul, a, b).(*Array), axis: allAxes, dtype: d}
		if a.Ndim() == 2 {
			r.axis = 1
		}
		return r.reliableSum(t)
	}
	switch {
	case b.Ndim() == 1:
		return inner(a, b)
	case a.Ndim() == 1:
		return inner(b.T(t), a)
	}
	var columns []vm.Value
	for _, part := range b.split(t, 0) {
		columns = append(columns, inner(a, part))
	}
	return columnStack(t, columns)
}

// cancelled is the share of its terms' size below which a sum is rounding noise.
const cancelled = 1e-7

func abstainOnCancelling(t *vm.Thread) {
	t.Abstain("this product is zero but for rounding, whose digits depend on the processor")
}

// reliableSum abstains where terms cancel so far that the order of adding them decides the digits.
func (r reduction) reliableSum(t *vm.Thread) vm.Value {
	sum := r.sum(t)
	if r.dtype.IsFloat() {
		noise := calculate(t, vm.Mul, r.of(apply(t, "absolute", r.a).(*Array)).sum(t), vm.Float(cancelled))
		if anyTrue(t, atLeastFlat(t, calculate(t, vm.Lt, apply(t, "absolute", sum), noise)).data) {
			abstainOnCancelling(t)
		}
	}
	return sum
}

func norm(t *vm.Thread, args vm.Args) vm.Value {
	r := reductionOf(t, AsArray(t, args.At[0]), args)
	requireNumeric(t, "norm", r.a.data)
	if r.a.Dtype() != Float32 {
		r.a = r.a.astype(t, Float64)
	} else if r.axis == allAxes {
		abstainOnSingles(t, "norm")
	}
	length := apply(t, "sqrt", r.of(calculate(t, vm.Mul, r.a, r.a).(*Array)).sum(t))
	if args.Bool(t, 2, false) {
		return r.keepDims(t, length)
	}
	return length
}

// onDiagonal tells which elements of a matrix, in memory order, have equal indices.
func (a *Array) onDiagonal(t *vm.Thread) Operand {
	if a.Ndim() != 2 {
		t.Abstain("a diagonal is supported only for a matrix")
	}
	at, run := positions(a.stored(t).Rows), weakInt(max(slices.Max(strides(a.shape, a.fortran)), 1))
	return Compare(t, vm.Eq, Binary(t, vm.FloorDiv, at, run), Binary(t, vm.Mod, at, run))
}

func (a *Array) diagonal(t *vm.Thread) *Array {
	chosen, o := a.onDiagonal(t), a.stored(t)
	o.Rows = o.Rows.Filter(chosen.Expr)
	b := a.viewOf(o, nil)
	b.frozen = true
	return b
}

// variables returns the centred series that cov and corrcoef are given.
func variables(t *vm.Thread, args vm.Args) []*Array {
	axis := 1
	if !args.Bool(t, 2, true) {
		axis = 0
	}
	var given, all []*Array
	for i := range 2 {
		if !args.Has(i) {
			continue
		}
		a := AsArray(t, args.At[i])
		requireNumeric(t, "cov", a.data)
		if a.Len(t) < 2 || a.Ndim() > 2 || a.Ndim() == 2 && args.Has(1) && (axis == 0) != a.fortran {
			t.Abstain("cov is not supported on arrays of this shape")
		}
		given = append(given, a.astype(t, Float64))
	}
	sumTogether(t, given)
	for _, a := range given {
		r := reduction{a: a, axis: allAxes}
		if a.Ndim() == 1 {
			all = append(all, calculate(t, vm.Sub, r.a, r.mean(t)).(*Array))
		} else {
			r.axis = axis
			all = append(all, calculate(t, vm.Sub, r.a, r.keepDims(t, r.mean(t))).(*Array).split(t, axis)...)
		}
	}
	if len(all) < 2 || len(all)*len(all) > maxLanes {
		t.Abstain("cov is supported for 2 to 64 variables")
	}
	for _, a := range all {
		if a.Len(t) != all[0].Len(t) {
			t.RaiseInexact(vm.ValueError, "all the input array dimensions except for the concatenation axis must match exactly")
		}
	}
	return all
}

// sumTogether adds up long Float64 vectors over the same rows in one pass, so that asking for each sum takes none.
func sumTogether(t *vm.Thread, vectors []*Array) {
	var exprs []*engine.Expr
	for _, a := range vectors {
		if a.Ndim() != 1 || a.gapped || a.backed() != nil || a.stored(t).Rows != vectors[0].stored(t).Rows || a.stored(t).Expr == nil {
			return
		}
		exprs = append(exprs, a.stored(t).Expr)
	}
	if len(exprs) > 1 {
		_, err := vectors[0].stored(t).Rows.PairwiseSums(exprs, engine.SumOrder{})
		t.Check(err)
	}
}

// products returns the dot product of each series with itself and with each before it.
func products(t *vm.Thread, series []*Array) [][]float64 {
	// Only so many sums are remembered, and only long ones are worth sharing a pass.
	const few, long = 8, 1 << 16
	termsOf := func(i int) (row []*Array) {
		for _, b := range series[:i+1] {
			row = append(row, calculate(t, vm.Mul, series[i], b).(*Array))
		}
		return row
	}
	var shared []*Array
	for i := 0; i < len(series) && len(series) <= few && series[0].Len(t) >= long; i++ {
		shared = append(shared, termsOf(i)...)
	}
	sumTogether(t, shared)
	// A sum is remembered by its expression, which must not be collected meanwhile.
	defer runtime.KeepAlive(shared)
	sums := make([][]float64, len(series))
	for i := range series {
		row := termsOf(i)
		for _, term := range row {
			sums[i] = append(sums[i], vm.ToFloat(t, reduction{a: term, axis: allAxes, dtype: Float64}.sum(t)))
		}
		for j, term := range row[:i] {
			// The magnitudes of the terms add up to no more than this, which spares most sums their check.
			if most := math.Sqrt(sums[i][i]) * math.Sqrt(sums[j][j]); !(math.Abs(sums[i][j]) > 1e-6*most && min(sums[i][i], sums[j][j]) > 1e-280) {
				reduction{a: term, axis: allAxes, dtype: Float64}.reliableSum(t)
			}
		}
	}
	return sums
}

func covariances(t *vm.Thread, series []*Array, ddof int) [][]float64 {
	scale := 1 / float64(max(series[0].Len(t)-ddof, 0))
	c := make([][]float64, len(series))
	for i, row := range products(t, series) {
		c[i] = make([]float64, len(series))
		for j, sum := range row {
			c[i][j] = sum * scale
			c[j][i] = c[i][j]
		}
	}
	return c
}

func cov(t *vm.Thread, args vm.Args) vm.Value {
	ddof := 1
	if args.Has(4) {
		ddof = args.Int(t, 4, 1)
	} else if args.Bool(t, 3, false) {
		ddof = 0
	}
	return matrixOf(t, covariances(t, variables(t, args), ddof))
}

func corrcoef(t *vm.Thread, args vm.Args) vm.Value {
	c := covariances(t, variables(t, args), 1)
	deviations := make([]float64, len(c))
	for i := range c {
		deviations[i] = math.Sqrt(c[i][i])
	}
	for i, row := range c {
		for j := range row {
			row[j] = max(-1, min(1, row[j]/deviations[i]/deviations[j]))
		}
	}
	return matrixOf(t, c)
}

func vectorOf(t *vm.Thread, values []float64) *Array {
	return fresh(build(t, Float64, column.Float64, func(b *engine.Builder) {
		b.AppendVector(&column.Vector{Type: column.Float64, Floats: values})
	}), nil)
}

func matrixOf(t *vm.Thread, rows [][]float64) *Array {
	return vectorOf(t, slices.Concat(rows...)).reshaped(t, []int64{int64(len(rows)), int64(len(rows[0]))})
}

// Past these limits two correct solvers may differ by more than the tolerance.
const (
	maxDegree = 8
	// leastPivot bounds the condition of the scaled system.
	leastPivot = 1e-5
	// leastShare bounds how much of the data a coefficient explains, below which it is rounding noise.
	leastShare = 1e-6
)

func polyfit(t *vm.Thread, args vm.Args) vm.Value {
	x, y, degree := AsArray(t, args.At[0]), AsArray(t, args.At[1]), args.Int(t, 2, 1)
	requireNumeric(t, "polyfit", x.data, y.data)
	if x.Ndim() != 1 || y.Ndim() != 1 || x.Len(t) != y.Len(t) || x.Dtype() == Float32 || y.Dtype() == Float32 || degree < 0 || degree > maxDegree {
		t.Abstain("polyfit is supported for two float64 or integer vectors of one length, up to degree %d", maxDegree)
	}
	xs := Cast(t, x.stored(t), Float64)
	ys := Cast(t, y.On(t, xs.Rows), Float64)
	fit, row := newLeastSquares(degree+1), make([]float64, degree+2)
	t.Check(xs.Rows.Scan([]*engine.Expr{xs.Expr, ys.Expr}, func(batch *column.Batch) error {
		for i, at := range batch.Columns[0].Floats {
			row[degree], row[degree+1] = 1, batch.Columns[1].Floats[i]
			for k := degree; k > 0; k-- {
				row[k-1] = row[k] * at
			}
			fit.add(row)
		}
		return nil
	}))
	coefficients, ok := fit.solve()
	if !ok {
		t.AbstainHint("drop missing values, or centre x", "this fit is too sensitive to rounding for its digits to be numpy's")
	}
	return vectorOf(t, coefficients)
}

// leastSquares holds the triangle of a QR factorisation, with the right side as its last column.
type leastSquares struct {
	r       [][]float64
	squares []float64 // of each column
}

func newLeastSquares(unknowns int) *leastSquares {
	fit := &leastSquares{squares: make([]float64, unknowns+1)}
	for range unknowns {
		fit.r = append(fit.r, make([]float64, unknowns+1))
	}
	return fit
}

// add rotates one equation, which it overwrites, into the triangle.
func (fit *leastSquares) add(row []float64) {
	for k, x := range row {
		fit.squares[k] += x * x
	}
	for i, upper := range fit.r {
		if row[i] == 0 {
			continue
		}
		length := math.Hypot(upper[i], row[i])
		c, s := upper[i]/length, row[i]/length
		for k := i; k < len(row); k++ {
			upper[k], row[k] = c*upper[k]+s*row[k], c*row[k]-s*upper[k]
		}
	}
}

func (fit *leastSquares) solve() (solution []float64, ok bool) {
	n := len(fit.r)
	solution = make([]float64, n)
	for i := n - 1; i >= 0; i-- {
		rest, scale := fit.r[i][n], math.Sqrt(fit.squares[i])
		for k := i + 1; k < n; k++ {
			rest -= fit.r[i][k] * solution[k]
		}
		solution[i] = rest / fit.r[i][i]
		if !(math.Abs(fit.r[i][i]) > leastPivot*scale && math.Abs(solution[i])*scale > leastShare*math.Sqrt(fit.squares[n])) {
			return nil, false
		}
	}
	return solution, true
}
