package pandas

import (
	"math"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// reduction is one column on its way to one value.
type reduction struct {
	t *vm.Thread
	*Series
	name   string
	ddof   int
	dropna bool
}

// reducer is a reduction that Series and DataFrame share. Where pandas gives
// Python's nan rather than numpy's, so does run, since a repr shows it.
type reducer struct {
	name, params string
	run          func(reduction) vm.Value
}

const (
	plainParams  = "axis=, skipna=, numeric_only="
	spreadParams = "axis=, skipna=, ddof=, numeric_only="
)

func reducers() []reducer {
	return []reducer{
		{"sum", "*, " + plainParams, reduction.sum},
		{"prod", "*, " + plainParams, reduction.prod},
		{"mean", "*, " + plainParams, reduction.mean},
		{"median", "*, " + plainParams, reduction.median},
		{"min", "*, " + plainParams, reduction.extreme},
		{"max", "*, " + plainParams, reduction.extreme},
		{"var", "*, " + spreadParams, reduction.spread},
		{"std", "*, " + spreadParams, reduction.spread},
		{"sem", "*, " + spreadParams, reduction.spread},
		{"skew", "*, " + plainParams, reduction.skew},
		{"kurt", "*, " + plainParams, reduction.kurtosis},
		{"kurtosis", "*, " + plainParams, reduction.kurtosis},
		{"any", "*, axis=", reduction.truth},
		{"all", "*, axis=", reduction.truth},
		{"idxmin", "axis=", reduction.extremeLabel},
		{"idxmax", "axis=", reduction.extremeLabel},
		{"count", "", reduction.count},
		{"nunique", "*, dropna=", reduction.nunique},
	}
}

func (c call) reduction(s *Series, name string) reduction {
	if !c.flag("skipna", true) && anyTrue(c.t, s.rows(), s.Values.missing()) {
		c.unsupported("skipna")
	}
	return reduction{c.t, s, name, c.integer("ddof", 1), c.flag("dropna", true)}
}

func reductionOf(t *vm.Thread, s *Series, name string) reduction {
	return reduction{t, s, name, 1, true}
}

func (r reduction) dtype() Dtype { return r.Values.Dtype() }
func (r reduction) empty() bool  { return count(r.t, r.rows()) == 0 }

func (r reduction) unsupported() vm.Value {
	return r.t.AbstainHint("convert it with pd.to_numeric or .astype(float)", "%s is not supported on these values of dtype %s", r.name, r.dtype())
}

// numbers returns the values as floats, and raises as pandas does for text.
func (r reduction) numbers() *engine.Expr {
	switch d := r.dtype(); {
	case d == Str:
		r.t.Raise(vm.TypeError, "Cannot perform reduction '%s' with string dtype", r.name)
	case isCategory(d):
		r.t.Raise(vm.TypeError, "'Categorical' with dtype category does not support operation '%s'", r.name)
	case d == numpy.Object && kindsIn(r.t, r.rows(), r.Values).within(kindNumeric|kindMissing) && (r.name == "mean" || r.name == "median"):
		return fromObjects(r.Values, numpy.Float64).Expr
	case !isNumeric(d) || d == numpy.Float32:
		r.unsupported()
	}
	return r.Values.asFloats(r.t)
}

// total adds in numpy's order, with 0 in the place of each missing value.
func (r reduction) total(e *engine.Expr, block int64) engine.Sum {
	sum, err := r.rows().PairwiseSum(e, engine.SumOrder{MissingAsZero: true, Block: block})
	r.t.Check(err)
	return sum
}

// sumDtype is the dtype in which bools and integers are added.
func sumDtype(d Dtype) numpy.Dtype {
	if numpyDtype(d).Kind() == 'u' {
		return numpy.Uint64
	}
	return numpy.Int64
}

func (r reduction) sum() vm.Value {
	if r.dtype() == numpy.Float32 {
		return r.ofSingles()
	}
	if isTemporal(r.dtype()) {
		return r.ofTimes()
	}
	switch d := r.dtype(); {
	case d == numpy.Bool || isInteger(d):
		return numpy.Box(sumDtype(d), fold(r.t, r.rows(), engine.IntSum(r.Values.Expr)))
	case d == Str:
		return vm.CallMethod(r.t, vm.Str(""), "join", onRows(r.Series, r.Index.filter(engine.Not(r.Values.missing()))))
	case d == numpy.Object:
		return r.foldObjects(vm.Int(0), func(a, b vm.Value) vm.Value { return vm.Binary(r.t, vm.Add, a, b) })
	}
	return numpy.NewFloat64(r.total(r.numbers(), 0).Total)
}

// foldObjects reduces Python values from the left, with a stand-in for the missing ones.
func (r reduction) foldObjects(standIn vm.Value, f func(a, b vm.Value) vm.Value) vm.Value {
	var result vm.Value
	for row := range eachRow(r.t, r.rows(), r.Values) {
		if isMissing(row[0]) {
			row[0] = standIn
		}
		if result != nil {
			row[0] = f(result, row[0])
		}
		result = row[0]
	}
	if result == nil {
		return standIn
	}
	return result
}

func (r reduction) prod() vm.Value {
	r.numbers()
	present := onRows(r.Series, r.Index.filter(engine.Not(r.Values.missing()))).(*Series)
	return callNumpy(r.t, "prod", present.ToArray(r.t))
}

// castBlock is the size of the buffer through which numpy casts integers that it adds as floats.
const castBlock = 8192

func (r reduction) mean() vm.Value {
	if r.dtype() == numpy.Float32 {
		return r.ofSingles()
	}
	if isTemporal(r.dtype()) {
		return r.ofTimes()
	}
	var sum engine.Sum
	switch d := r.dtype(); {
	case d == numpy.Bool:
		sum.Total, sum.Present = float64(fold(r.t, r.rows(), engine.IntSum(r.Values.Expr)).Int), count(r.t, r.rows())
	case d == numpy.Object:
		total := r.sum()
		if sum.Present = r.present(); dtypeOf(total) == Str {
			r.t.RaiseInexact(vm.TypeError, "Could not convert string to numeric")
		}
		r.numbers()
		sum.Total = vm.ToFloat(r.t, total)
	case isInteger(d):
		sum = r.total(r.numbers(), castBlock)
	default:
		sum = r.total(r.numbers(), 0)
	}
	if sum.Present == 0 {
		return nan
	}
	return numpy.NewFloat64(sum.Total / float64(sum.Present))
}

func (r reduction) median() vm.Value {
	if r.dtype() == numpy.Float32 {
		return r.ofSingles()
	}
	if isTemporal(r.dtype()) {
		return r.ofTimes()
	}
	values := r.withValues(floats(r.numbers()))
	result := callNumpy(r.t, "nanmedian", values.ToArray(r.t))
	if r.empty() {
		return nan
	}
	return result
}

// deviations returns each value less the mean, and their number.
func (r reduction) deviations() (*engine.Expr, float64) {
	e := r.numbers()
	sum := r.total(e, 0)
	n := float64(sum.Present)
	return engine.Subtract(e, floatLiteral(r.t, sum.Total/n)), n
}

// power adds up a power of the deviations. Infinite values make NaN that must not pass for missing ones.
func (r reduction) power(e *engine.Expr, n float64) float64 {
	if sum := r.total(e, 0); float64(sum.Present) == n {
		return sum.Total
	}
	return math.NaN()
}

func (r reduction) spread() vm.Value {
	if r.dtype() == numpy.Float32 {
		return r.ofSingles()
	}
	if isTemporal(r.dtype()) {
		return r.ofTimes()
	}
	d, n := r.deviations()
	if r.empty() && r.name != "sem" {
		return nan
	}
	result := math.NaN()
	if n > float64(r.ddof) {
		result = r.power(engine.Multiply(d, d), n) / (n - float64(r.ddof))
	}
	if r.name != "var" {
		result = math.Sqrt(result)
	}
	if r.name == "sem" {
		result /= math.Sqrt(n)
	}
	return numpy.NewFloat64(result)
}

func (r reduction) extreme() vm.Value {
	greatest := r.name == "max"
	if r.dtype() == numpy.Object {
		if r.present() == 0 {
			r.unsupported()
		}
		keeps, standIn := vm.Le, vm.Float(math.Inf(1))
		if greatest {
			keeps, standIn = vm.Ge, -standIn
		}
		return r.foldObjects(standIn, func(a, b vm.Value) vm.Value {
			if vm.Holds(r.t, keeps, a, b) {
				return a
			}
			return b
		})
	}
	aggregates := []*engine.Aggregate{extremeOf(r.t, r.rows(), r.Values, greatest)}
	if isFloat(r.dtype()) && !r.rows().LacksNegativeZero(r.Values.Expr) {
		aggregates = append(aggregates, bothZeros(r.Values))
	}
	results, err := r.rows().Reduce(aggregates...)
	switch r.t.Check(err); {
	case results[0].Null && r.empty() && !isTemporal(r.dtype()):
		return nan
	case len(results) > 1 && results[0].Float == 0 && results[1].Bool:
		r.t.Abstain("whether the %s is 0.0 or -0.0 depends on the processor", r.name)
	}
	return box(r.t, r.dtype(), results[0])
}

// updateZeros notes whether 0.0 and -0.0 occur.
func updateZeros(states engine.States[[2]bool], args []column.Vector) {
	for row, x := range args[0].Floats {
		if x == 0 {
			states.At(row)[math.Float64bits(x)>>63] = true
		}
	}
}

func bothZeros(c *Column) *engine.Aggregate {
	return engine.NewAggregate("zeros", column.Bool, updateZeros, func(seen *[2]bool, w *column.Writer) { w.Bool(seen[0] && seen[1]) }, c.Expr)
}

func hasBothZeros(t *vm.Thread, rows *engine.Rows, c *Column) bool {
	if rows.LacksNegativeZero(c.Expr) {
		return false
	}
	results, err := rows.Reduce(bothZeros(c))
	t.Check(err)
	return results[0].Bool
}

func extremeOf(t *vm.Thread, rows *engine.Rows, c *Column, greatest bool) *engine.Aggregate {
	if d, ok := c.Dtype().(*category); ok && !d.ordered {
		t.RaiseInexact(vm.TypeError, "Categorical is not ordered for this operation")
	}
	switch key := c.sortKey(t, rows); {
	case key != c.Expr:
		return atExtreme(key, c.Expr, greatest)
	case greatest:
		return engine.Max(key)
	default:
		return engine.Min(key)
	}
}

func atExtreme(by, take *engine.Expr, greatest bool) *engine.Aggregate {
	if greatest {
		return engine.AtMax(by, take)
	}
	return engine.AtMin(by, take)
}

// atExtreme returns some columns in the first row where the value is greatest or least.
func (r reduction) atExtreme(columns ...*Column) []column.Scalar {
	key, greatest := r.Values.sortKey(r.t, r.rows()), r.name[3:] == "max"
	results, err := r.rows().Reduce(mapped(append([]*engine.Expr{key}, exprsOf(columns)...), func(e *engine.Expr) *engine.Aggregate {
		return atExtreme(key, e, greatest)
	})...)
	r.t.Check(err)
	switch best := results[0]; {
	case r.dtype() == numpy.Object && r.present() < count(r.t, r.rows()), math.IsInf(best.Float, 0) && (best.Float < 0) == greatest:
		r.unsupported()
	case best.Null && r.empty():
		r.t.Raise(vm.ValueError, "attempt to get arg%s of an empty sequence", r.name[3:])
	case best.Null && r.dtype() == Str: // Arrow's strings word it otherwise
		r.t.RaiseInexact(vm.ValueError, "Encountered all NA values")
	case best.Null:
		r.t.Raise(vm.ValueError, "Encountered all NA values")
	}
	return results[1:]
}

func (r reduction) extremeLabel() vm.Value { return r.Index.label(r.t, r.atExtreme(r.Index.Levels...)) }

// truths is each value as a bool, and a missing one as given.
func truths(t *vm.Thread, rows *engine.Rows, c *Column, missing bool) *engine.Expr {
	return engine.IfElse(c.missing(), boolLiteral(t, missing), astype(t, rows, c, numpy.Bool).Expr)
}

func (r reduction) truth() vm.Value {
	if numpyDtype(r.dtype()) == 0 {
		r.unsupported()
	}
	if r.name == "any" {
		return numpy.NewBool(anyTrue(r.t, r.rows(), truths(r.t, r.rows(), r.Values, false)))
	}
	return numpy.NewBool(!anyTrue(r.t, r.rows(), engine.Not(truths(r.t, r.rows(), r.Values, true))))
}

func (r reduction) present() int64  { return fold(r.t, r.rows(), engine.Count(r.Values.present())).Int }
func (r reduction) count() vm.Value { return numpy.NewInt64(r.present()) }

func (r reduction) nunique() vm.Value {
	return vm.Int(count(r.t, divideAsSeen(r.t, r.Series, r.dropna, true).index.Rows))
}

func callNumpy(t *vm.Thread, name string, args ...vm.Value) vm.Value {
	return vm.Call(t, t.Library().Module("numpy").Member(name), args...)
}

func (m *members) reductions() {
	for _, r := range reducers() {
		m.onSeries(r.name, r.params, nil, func(c call, s *Series) vm.Value {
			if c.axis(0); c.flag("numeric_only", false) && !isNumeric(s.Values.Dtype()) {
				c.unsupported("numeric_only")
			}
			if s.Values.masked != nil {
				return reduceMasked(c, s, r)
			}
			return r.run(c.reduction(s, r.name))
		})
		params := r.params
		switch r.name {
		case "count":
			params = "axis=, numeric_only="
		case "nunique":
			params = "axis=, dropna="
		case "idxmin", "idxmax":
			params = plainParams
		}
		m.onFrame(r.name, params, SeriesType, func(c call, f *DataFrame) vm.Value { return reduceFrame(c, f, r) })
	}
	for _, name := range []string{"argmin", "argmax"} {
		m.onSeries(name, "", nil, func(c call, s *Series) vm.Value {
			r := c.reduction(s, name)
			if !isNumeric(r.dtype()) {
				r.unsupported()
			}
			return numpy.NewInt64(r.atExtreme(ints(s.rows().Position()))[0].Int)
		})
	}
}
