package pandas

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/libm"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// moments returns the count and the sums of the squared and of the cubed or
// fourth-power deviations. As in pandas, a sum within rounding error of zero is zero.
func (r reduction) moments(order float64) (n, second, higher float64) {
	d, n := r.deviations()
	squares := engine.Multiply(d, d)
	if order == 4 {
		d = squares
	}
	largest := fold(r.t, r.rows(), engine.Max(engine.Map("magnitude", r.numbers(), math.Abs))).Float
	cleaned := func(sum, order float64) float64 {
		if math.Abs(sum) < libm.Pow(0x1p-52*largest, order)*n {
			return 0
		}
		return sum
	}
	return n, cleaned(r.power(squares, n), 2), cleaned(r.power(engine.Multiply(squares, d), n), order)
}

func (r reduction) skew() vm.Value {
	switch n, m2, m3 := r.moments(3); {
	case n < 3:
		return nan
	case m2 == 0:
		return numpy.NewFloat64(r.constantShape())
	default:
		return numpy.NewFloat64(n * libm.Pow(n-1, 0.5) / (n - 2) * (m3 / libm.Pow(m2, 1.5)))
	}
}

// constantShape is the skew or kurtosis of equal values.
func (r reduction) constantShape() float64 {
	if r.dtype() != numpy.Float64 {
		r.unsupported()
	}
	return 0
}

func (r reduction) kurtosis() vm.Value {
	switch n, m2, m4 := r.moments(4); {
	case n < 4:
		return nan
	case m2 == 0:
		return numpy.NewFloat64(r.constantShape())
	default:
		return numpy.NewFloat64(n*(n+1)*(n-1)*m4/((n-2)*(n-3)*(m2*m2)) - 3*((n-1)*(n-1))/((n-2)*(n-3)))
	}
}

// fractions reads one or several quantiles.
func (c call) fractions(name string, fallback vm.Value) (qs []vm.Value, several bool) {
	v := c.or(name, fallback)
	if parts, ok := v.(vm.Tuple); ok {
		v = vm.NewList(parts...)
	}
	qs = mapped(listed(c.t, v), func(q vm.Value) vm.Value {
		if !isNumber(dtypeOf(q)) {
			c.unsupported(name)
		}
		x := vm.ToFloat(c.t, q)
		if !(x >= 0 && x <= 1) {
			c.t.Raise(vm.ValueError, "percentiles should all be in the interval [0, 1]")
		}
		return vm.Float(x)
	})
	return qs, isList(v)
}

func quantiles(t *vm.Thread, s *Series, qs []vm.Value) []vm.Value {
	if isTemporal(s.Values.Dtype()) {
		return quantilesOfTimes(t, s, qs)
	}
	var fractions vm.Value = vm.NewList(qs...)
	if d := s.Values.Dtype(); isNumber(d) && d != numpy.Int64 && d != numpy.Float64 && len(qs) > 0 && !anyTrue(t, s.rows(), s.Values.missing()) {
		fractions = numpy.AsArray(t, fractions) // which makes the results float64
	} else if d != numpy.Int64 && d != numpy.Float64 {
		reductionOf(t, s, "quantile").unsupported()
	}
	present, err := s.rows().CountPresent(s.Values.Expr)
	if t.Check(err); present == 0 || len(qs) == 0 {
		return slices.Repeat([]vm.Value{numpy.NewFloat64(math.NaN())}, len(qs))
	}
	return vm.Collect(t, callNumpy(t, "nanquantile", s.ToArray(t), fractions))
}

func quantile(c call, x table) vm.Value {
	t := c.t
	c.choice("interpolation", "linear")
	qs, several := c.fractions("q", vm.Float(0.5))
	f, isFrame := x.(*DataFrame)
	if !isFrame && !several {
		return quantiles(t, x.(*Series), qs)[0]
	}
	if isFrame {
		f = c.numericOnly(f)
		keep(t, f.Index.Rows, f.Columns)
		x = f
	}
	results := mapped(seriesIn(x), func(s *Series) []vm.Value { return quantiles(t, s, qs) })
	if !several {
		values := mapped(results, func(v []vm.Value) vm.Value { return v[0] })
		return seriesOf(t, f.Labels.Index(t), numpy.Float64, values, numpy.NewFloat64(vm.ToFloat(t, qs[0])))
	}
	ix := indexOf(t, numpy.Float64, qs...)
	return x.with(ix, mapped(results, func(v []vm.Value) *Column { return columnOf(t, ix.Rows, numpy.Float64, v) }))
}

// percentiles reads describe's argument, and names the results.
func (c call) percentiles() (qs, names []vm.Value) {
	qs, several := c.fractions("percentiles", vm.NewList(vm.Float(0.25), vm.Float(0.5), vm.Float(0.75)))
	slices.SortFunc(qs, func(a, b vm.Value) int { return int(math.Copysign(1, float64(a.(vm.Float)-b.(vm.Float)))) })
	for _, q := range qs {
		percent := 100 * float64(q.(vm.Float))
		// pandas shows one decimal at least, and more only to tell close ones apart.
		name := vm.Str(strings.TrimSuffix(fmt.Sprintf("%.1f", percent), ".0") + "%")
		if !several || math.Abs(10*percent-math.Round(10*percent)) > 1e-9 || findLabel(c.t, names, name) >= 0 {
			c.unsupported("percentiles")
		}
		names = append(names, name)
	}
	return qs, slices.Concat(strs("count", "mean", "std", "min"), names, strs("max"))
}

// description is the statistics of one column.
type description struct {
	names, values []vm.Value
	dtype         Dtype
}

func describeNumbers(t *vm.Thread, s *Series, qs []vm.Value) []vm.Value {
	run := func(name string) vm.Value { return vm.CallMethod(t, s, name) }
	return slices.Concat(mapped([]string{"count", "mean", "std", "min"}, run), quantiles(t, s, qs), []vm.Value{run("max")})
}

func describeColumn(c call, s *Series) description {
	t := c.t
	qs, names := c.percentiles()
	if d := s.Values.Dtype(); isNumber(d) {
		return description{names, describeNumbers(t, s, qs), numpy.Float64}
	} else if isTemporal(d) && !inFamily(d, periods) {
		return describeTimes(t, s, qs, names)
	} else if d != Str && numpyDtype(d) == 0 && !isCategory(d) && !isTemporal(d) {
		t.Abstain("describe is not supported on dtype %s", d)
	}
	counts := valueCounts(t, s, true).sortedByValue(t, false)
	if isCategory(s.Values.Dtype()) {
		counts = onRows(counts, counts.Index.filter(engine.Compare(engine.Greater, counts.Values.Expr, intLiteral(t, 0)))).(*Series)
	}
	values := []vm.Value{reductionOf(t, s, "count").count(), vm.Int(count(t, counts.rows())), nan, nan}
	if top := firstRow(t, counts.rows(), counts.Index.Levels[0], counts.Values); top != nil {
		values[2], values[3] = box(t, s.Values.Dtype(), top[0]), numpy.NewInt64(top[1].Int)
		if isNumber(dtypeOf(values[2])) {
			t.Abstain("describe is not supported on numbers of dtype object")
		}
	}
	return description{strs("count", "unique", "top", "freq"), values, numpy.Object}
}

func describe(c call, x table) vm.Value {
	t := c.t
	if f, ok := x.(*DataFrame); ok {
		switch {
		case c.arg("include") == nil && c.arg("exclude") == nil:
			if numbers := f.pickDtypes(t, func(d Dtype) bool {
				return isNumber(d) || d == calendarDtype{} || inFamily(d, datetimes) || inFamily(d, timedeltas)
			}); len(numbers.Columns) > 0 {
				f = numbers
			}
		case c.arg("include") != vm.Str("all") || c.arg("exclude") != nil:
			f = selectDtypes(c, f)
		}
		if x = f; len(f.Columns) == 0 {
			t.Abstain("describing no columns is not supported")
		}
		keep(t, f.Index.Rows, f.Columns)
	}
	described := mapped(seriesIn(x), func(s *Series) description { return describeColumn(c, s) })
	var names []vm.Value
	for _, d := range slices.SortedStableFunc(slices.Values(described), func(a, b description) int { return len(a.names) - len(b.names) }) {
		for _, name := range d.names {
			if findLabel(t, names, name) < 0 {
				names = append(names, name)
			}
		}
	}
	ix := indexOf(t, Str, names...)
	return x.with(ix, mapped(described, func(d description) *Column {
		return columnOf(t, ix.Rows, d.dtype, mapped(names, func(name vm.Value) vm.Value {
			if i := findLabel(t, d.names, name); i >= 0 {
				return d.values[i]
			}
			return nan
		}))
	}))
}

// measures converts a column for corr and cov, raising as pandas does for text.
func measures(t *vm.Thread, rows *engine.Rows, c *Column) *Column {
	if isTemporal(c.Dtype()) {
		t.AbstainHint("pass numeric_only=True", "corr and cov are not supported on dtype %s", c.Dtype())
	}
	return astype(t, rows, c, numpy.Float64)
}

// relate is Series.corr or Series.cov, by the numpy function of that name.
func relate(c call, s *Series, function string) vm.Value {
	t := c.t
	ranked := c.choice("method", "pearson", "spearman") == "spearman"
	other, ok := asSeries(t, c.raw("other"))
	if !ok || !sameIndex(t, s.Index, other.Index) && !s.Index.isUnique(t) {
		c.unsupported("other")
	}
	y, found := other.reindexed(t, s.Index)
	if found != nil && (!isNumeric(s.Values.Dtype()) || !isNumeric(y.Dtype())) {
		c.unsupported("other")
	}
	x, y := measures(t, s.rows(), s.Values), measures(t, s.rows(), y)
	rows := s.rows().Filter(engine.Not(engine.Or(x.missing(), y.missing())))
	// The inputs are kept rather than the pairs, which would be one more copy for each pair of columns.
	if t.Check(s.rows().Seekable(x.Expr, y.Expr)); count(t, rows) < 2 {
		if count(t, rows) == 0 {
			return nan
		}
		return numpy.NewFloat64(math.NaN())
	}
	if ranked {
		x, y = averageRanks(rows, x), averageRanks(rows, y)
		if slices.ContainsFunc([]*Column{x, y}, func(c *Column) bool { return fold(t, rows, engine.Variance(c.Expr, 0)).Float == 0 }) {
			return nan
		}
	}
	matrix := callNumpy(t, function, numpy.NewArray(x.operand(rows)), numpy.NewArray(y.operand(rows)))
	return vm.GetItem(t, matrix, vm.Tuple{vm.Int(0), vm.Int(1)})
}

// comoments is Welford's running state for two columns.
type comoments struct{ n, meanX, meanY, xx, yy, xy float64 }

func updateComoments(states engine.States[comoments], args []column.Vector) {
	for row, x := range args[0].Floats {
		y := args[1].Floats[row]
		if math.IsNaN(x) || math.IsNaN(y) || math.IsInf(x, 0) || math.IsInf(y, 0) {
			continue
		}
		s := states.At(row)
		s.n++
		dx, dy := x-s.meanX, y-s.meanY
		s.meanX += float64(1 / s.n * dx)
		s.meanY += float64(1 / s.n * dy)
		s.xx += float64((x - s.meanX) * dx)
		s.yy += float64((y - s.meanY) * dy)
		s.xy += float64((x - s.meanX) * dy)
	}
}

func writeCorrelation(s *comoments, w *column.Writer) {
	if divisor := math.Sqrt(s.xx * s.yy); divisor != 0 {
		w.Float(max(-1, min(1, s.xy/divisor)))
	} else {
		w.Null()
	}
}

func writeCovariance(s *comoments, w *column.Writer) {
	if s.n > 1 {
		w.Float(s.xy / (s.n - 1))
	} else {
		w.Null()
	}
}

// requireClearOfZero abstains on a covariance that is mostly rounding error, which BLAS would make differently.
func requireClearOfZero(t *vm.Thread, triangle []column.Scalar, side int) {
	for i := range side {
		for j := range i {
			scale := math.Sqrt(triangle[inTriangle(i, i)].Float * triangle[inTriangle(j, j)].Float)
			if math.Abs(triangle[inTriangle(i, j)].Float) < 1e-5*scale {
				t.Abstain("a covariance is zero but for rounding, whose digits depend on the processor")
			}
		}
	}
}

// inTriangle is the place of a symmetric matrix's cell in its lower triangle.
func inTriangle(i, j int) int { return max(i, j)*(max(i, j)+1)/2 + min(i, j) }

// maxRelated bounds the side of a matrix of correlations, whose cells are all computed at once.
const maxRelated = 256

func relateAll(c call, f *DataFrame, name string, write func(*comoments, *column.Writer)) vm.Value {
	t := c.t
	if f = c.numericOnly(f); len(f.Columns) > maxRelated {
		t.AbstainHint("select fewer columns", "%s is supported for at most %d columns", name, maxRelated)
	}
	if len(f.pickDtypes(t, func(d Dtype) bool { return !isNumeric(d) }).Columns) > 0 {
		// pandas converts row by row, so the value that it fails on may be another.
		if raised := t.Try(func() { mapColumns(f, func(c *Column) *Column { return measures(t, f.Index.Rows, c) }) }); raised != nil {
			raised.Inexact, raised.Hint = true, "pass numeric_only=True"
			t.Throw(raised)
		}
	}
	values := mapped(f.Columns, func(c *Column) *engine.Expr { return measures(t, f.Index.Rows, c).Expr })
	if c.choice("method", "pearson", "spearman") == "spearman" {
		return symmetric(t, f, spearman(t, f.Index.Rows, values))
	}
	var pairs []*engine.Aggregate
	for i, x := range values {
		for _, y := range values[:i+1] {
			pairs = append(pairs, engine.NewAggregate(name, column.Float64, updateComoments, write, x, y))
		}
	}
	results, err := f.Index.Rows.Reduce(pairs...)
	if t.Check(err); name == "covariance" {
		requireClearOfZero(t, results, len(values))
	}
	return symmetric(t, f, results)
}

// symmetric is the matrix of a lower triangle, labelled both ways by the columns of f.
func symmetric(t *vm.Thread, f *DataFrame, triangle []column.Scalar) table {
	ix, columns := f.Labels.Index(t), make([]*Column, len(f.Columns))
	for i := range columns {
		cells := make([]vm.Value, len(columns))
		for j := range cells {
			cells[j] = vm.Float(triangle[inTriangle(i, j)].Float)
		}
		columns[i] = columnOf(t, ix.Rows, numpy.Float64, cells)
	}
	return f.with(ix, columns)
}

func (m *members) statistics() {
	add(&m.series, "quantile", "q=, interpolation=", nil, quantile)
	add(&m.frame, "quantile", "q=, *, numeric_only=, interpolation=", nil, quantile)
	m.transform("describe", "percentiles=, include=, exclude=", describe)
	m.onSeries("corr", "other, method=", nil, func(c call, s *Series) vm.Value { return relate(c, s, "corrcoef") })
	m.onSeries("cov", "other", nil, func(c call, s *Series) vm.Value { return relate(c, s, "cov") })
	m.onFrame("corr", "method=, *, numeric_only=", DataFrameType, func(c call, f *DataFrame) vm.Value {
		return relateAll(c, f, "correlation", writeCorrelation)
	})
	m.onFrame("cov", "*, numeric_only=", DataFrameType, func(c call, f *DataFrame) vm.Value {
		return relateAll(c, f, "covariance", writeCovariance)
	})
}
