package pandas

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// edges are the bounds of bins, ascending.
type edges struct {
	at      []float64
	integer bool
}

// maxBins bounds cut and qcut.
const maxBins = maxCategories

// binnable reads the values to cut.
func (c call) binnable() *Series {
	s := sequence(c.t, c.arg("x"))
	if d := s.Values.Dtype(); !isNumber(d) || d == numpy.Float32 || d == numpy.Uint64 {
		c.t.AbstainHint("convert it with pd.to_numeric", "%s is not supported on dtype %s", c.Callee().Name, d)
	}
	return s
}

// binCount reads an argument that may be a number of bins.
func (c call) binCount(name string) (int, bool) {
	n, ok := numpy.Item(c.raw(name)).(vm.Int)
	if ok && (n < 1 || n > maxBins) {
		c.unsupported(name)
	}
	return int(n), ok
}

func floatsIn(t *vm.Thread, v vm.Value) []float64 {
	return mapped(vm.Collect(t, v), func(x vm.Value) float64 { return vm.ToFloat(t, x) })
}

func linspace(t *vm.Thread, from, to float64, n int) []float64 {
	return floatsIn(t, callNumpy(t, "linspace", vm.Float(from), vm.Float(to), vm.Int(n)))
}

// evenEdges spreads n bins over the values, and widens them a little to include both ends.
func evenEdges(t *vm.Thread, s *Series, n int, right bool) edges {
	ends, err := s.rows().Reduce(engine.Min(s.Values.asFloats(t)), engine.Max(s.Values.asFloats(t)))
	t.Check(err)
	low, high := ends[0].Float, ends[1].Float
	if !(high-low < math.MaxFloat64) || isInteger(s.Values.Dtype()) && (s.Values.Dtype() != numpy.Int64 && high-low > math.MaxInt8 || max(high, -low) > 1<<52) {
		t.Abstain("cutting no values, or infinite or very large ones, into a number of bins is not supported")
	}
	if low == high {
		margin := cmp.Or(float64(0.001*math.Abs(low)), 0.001)
		return edges{at: linspace(t, low-margin, high+margin, n+1)}
	}
	at, margin := linspace(t, low, high, n+1), float64((high-low)*0.001)
	if right {
		at[0] -= margin
	} else {
		at[n] += margin
	}
	return edges{at: at}
}

func (c call) givenEdges() edges {
	t, given := c.t, sequence(c.t, c.arg("bins"))
	if d := given.Values.Dtype(); d != numpy.Int64 && d != numpy.Float64 || given.Len(t) < 2 || given.Len(t) > maxBins {
		c.unsupported("bins")
	}
	if !monotonic(t, given.rows(), given.Values, false) {
		t.Raise(vm.ValueError, "bins must increase monotonically.")
	}
	e := edges{floatsIn(t, given), given.Values.Dtype() == numpy.Int64}
	if e.integer && max(-e.at[0], e.at[len(e.at)-1]) > 1<<52 {
		c.unsupported("bins")
	}
	return e
}

// rounded keeps so many significant digits of the fraction of each edge.
func (e edges) rounded(t *vm.Thread, precision int) []float64 {
	return mapped(e.at, func(x float64) float64 {
		if e.integer || x == 0 || math.IsInf(x, 0) {
			return x
		}
		digits := precision
		if math.Abs(x) < 1 {
			digits += -int(math.Floor(vm.ToFloat(t, callNumpy(t, "log10", vm.Float(math.Abs(x)))))) - 1
		}
		o, _ := numpy.Constant(numpy.NewFloat64(x))
		return numpy.Round(t, o, digits).Const.Float
	})
}

func distinctEdges(at []float64) []float64 { return slices.Compact(slices.Clone(at)) }

// intervals labels the bins, with the least precision that tells their edges apart.
func (e edges) intervals(t *vm.Thread, precision int, right, includeLowest bool) *category {
	const most = 20
	breaks := e.rounded(t, precision)
	for len(distinctEdges(breaks)) < len(breaks) {
		if precision++; precision >= most {
			t.Abstain("labelling bins whose edges are this close is not supported")
		}
		breaks = e.rounded(t, precision)
	}
	d := intervalDtype{integer: e.integer, closedLeft: !right}
	if right && includeLowest {
		breaks[0] -= vm.ToFloat(t, vm.Binary(t, vm.Pow, vm.Int(10), vm.Int(-precision)))
		d.integer = d.integer && precision == 0
	}
	stored := make([]column.Scalar, len(breaks)-1)
	for i := range stored {
		stored[i] = interval{d, breaks[i], breaks[i+1]}.stored()
	}
	return newCategory(t, d, stored, true)
}

// codes finds the bin of each value.
func (e edges) codes(values *engine.Expr, right, includeLowest bool) *engine.Expr {
	return engine.MapRows(fmt.Sprint("bins ", e.at, right, includeLowest), column.Int64, func(w *column.Writer, args []column.Vector, row int) {
		x := args[0].Floats[row]
		i, onEdge := slices.BinarySearch(e.at, x)
		if onEdge && (!right || i == 0 && includeLowest) {
			i++
		}
		if i == 0 || i == len(e.at) {
			w.Null()
		} else {
			w.Int(int64(i - 1))
		}
	}, values)
}

func (c call) binLabels(n int) *category {
	t, labels := c.t, c.arg("labels")
	if !isList(labels) && !isTuple(labels) || !c.flag("ordered", true) && vm.NewSet(t, labels).Len() < vm.Len(t, labels) {
		c.unsupported("labels")
	}
	if vm.NewSet(t, labels).Len() < vm.Len(t, labels) {
		t.Raise(vm.ValueError, "labels must be unique if ordered=True; pass ordered=False for duplicate labels")
	}
	if vm.Len(t, labels) != n {
		t.Raise(vm.ValueError, "Bin labels must be one fewer than the number of bin edges")
	}
	return categoriesIn(t, labels, c.flag("ordered", true))
}

// binned is the result of cut and qcut.
func (c call) binned(s *Series, e edges, right, includeLowest bool) vm.Value {
	t := c.t
	drop := c.choice("duplicates", "raise", "drop") == "drop"
	if unique := distinctEdges(e.at); len(unique) < len(e.at) {
		if len(e.at) > 2 && !drop {
			t.Raise(vm.ValueError, "Bin edges must be unique: %s.\nYou can drop duplicate edges by setting the 'duplicates' kwarg", vm.Repr(t, c.edgeIndex(s, e)))
		}
		if e.at = unique; len(unique) < 2 {
			t.Abstain("cutting into bins of no width is not supported")
		}
	}
	result := ints(e.codes(s.Values.asFloats(t), right, includeLowest))
	switch labels, precision := c.arg("labels"), c.integer("precision", 3); {
	case labels == vm.False:
		result = gapped(t, s.rows(), numpy.Int64, result.Expr)
	case labels != nil:
		result = NewColumn(c.binLabels(len(e.at)-1), result.Expr)
	case precision < 0 || precision > 15 || !c.flag("ordered", true):
		t.Abstain("this precision, or ordered=False without labels, is not supported")
	default:
		result = NewColumn(e.intervals(t, precision, right, includeLowest), result.Expr)
	}
	var binned vm.Value = s.withValues(result)
	if c.arg("x").Type() != SeriesType {
		binned = s.withValues(result).array(t)
	}
	if c.flag("retbins", false) {
		return vm.Tuple{binned, c.edgeIndex(s, e).ToArray(t)}
	}
	return binned
}

func (c call) edgeIndex(s *Series, e edges) *Index {
	d := numpy.Float64
	if e.integer {
		d = numpy.Int64
	}
	ix := indexOf(c.t, d, mapped(e.at, func(x float64) vm.Value { return vm.Float(x) })...)
	if c.Callee().Name == "qcut" {
		ix.Names[0] = s.Name
	}
	return ix
}

// gapped is an Int64 column in an integer dtype, or in float64 if a value is missing.
func gapped(t *vm.Thread, rows *engine.Rows, d Dtype, e *engine.Expr) *Column {
	if anyTrue(t, rows, engine.IsMissing(e)) {
		return floats(engine.Cast(e, column.Float64))
	}
	return NewColumn(d, engine.Coalesce(e, intLiteral(t, 0)))
}

func cut(c call) vm.Value {
	s, right := c.binnable(), c.flag("right", true)
	if n, ok := c.binCount("bins"); ok {
		return c.binned(s, evenEdges(c.t, s, n, right), right, c.flag("include_lowest", false))
	}
	return c.binned(s, c.givenEdges(), right, c.flag("include_lowest", false))
}

func qcut(c call) vm.Value {
	t, s := c.t, c.binnable()
	var qs []vm.Value
	if n, ok := c.binCount("q"); ok {
		for i, q := range linspace(t, 0, 1, n+1) {
			if float64(n)*q != float64(i) {
				q = math.Nextafter(q, 1)
			}
			qs = append(qs, vm.Float(q))
		}
	} else if qs, ok = c.fractions("q", nil); !ok {
		c.unsupported("q")
	}
	if s.Values.Dtype() != numpy.Int64 {
		s = s.withValues(floats(s.Values.asFloats(t)))
	}
	at := floatsIn(t, vm.Tuple(quantiles(t, s, qs)))
	if len(at) < 2 || !slices.IsSorted(at) || slices.ContainsFunc(at, math.IsNaN) {
		t.Abstain("qcut is not supported with these quantiles, or without finite values")
	}
	return c.binned(s, edges{at: at}, true, true)
}

// maxDummies bounds the columns that get_dummies makes of one.
const maxDummies = 4096

// dummies has a column for each category of s. Its labels start with prefix, unless that is nil.
func (c call) dummies(s *Series, prefix vm.Value) *DataFrame {
	t, values, to := c.t, s.Values, Dtype(numpy.Bool)
	if c.arg("dtype") != nil {
		if to = dtypeIn(t, c.arg("dtype")); !isNumeric(to) {
			c.unsupported("dtype")
		}
	}
	if values.Dtype() == numpy.Object && prefix != nil && kindsIn(t, s.rows(), values)&kindStr != 0 {
		values = inferred(t, values, kindsIn(t, s.rows(), values))
	}
	values = convertCategories(t, s.rows(), values, &category{})
	d, first := values.Dtype().(*category), 0
	if c.flag("drop_first", false) {
		first = 1
	}
	if len(d.stored) <= first || len(d.stored) > maxDummies {
		t.Abstain("get_dummies is supported where it gives 1 to %d columns for one", maxDummies)
	}
	f := &DataFrame{Index: s.Index, Labels: newLabels(d.values(t)[first:]...)}
	for i, label := range f.Labels.Values {
		f.Columns = append(f.Columns, astype(t, s.rows(), bools(engine.Compare(engine.Equal, values.Expr, intLiteral(t, int64(first+i)))), to))
		if prefix != nil {
			f.Labels.Values[i] = vm.Str(vm.ToStr(t, prefix) + c.text("prefix_sep", "_") + vm.ToStr(t, label))
		}
	}
	if prefix == nil {
		if f.Labels.dtype = d.inner; isCategory(s.Values.Dtype()) {
			f.Labels.dtype = d
		}
	}
	return f
}

func getDummies(c call) vm.Value {
	t, prefix := c.t, c.arg("prefix")
	f, isFrame := c.raw("data").(*DataFrame)
	if prefix != nil && prefix.Type() != vm.StrType && (!isFrame || prefix.Type() != vm.ListType) {
		c.unsupported("prefix")
	}
	if !isFrame {
		return c.dummies(sequence(t, c.arg("data")), prefix)
	}
	f.Labels.requireFlat(t)
	chosen := f.pickDtypes(t, func(d Dtype) bool { return d == Str || d == numpy.Object || isCategory(d) })
	if columns := c.arg("columns"); columns != nil {
		if !isList(columns) {
			c.unsupported("columns")
		}
		chosen = f.pickLabels(t, columns)
	}
	prefixes := chosen.Labels.Values
	if prefix != nil {
		if prefixes = slices.Repeat([]vm.Value{prefix}, len(prefixes)); isList(prefix) {
			prefixes = vm.Collect(t, prefix)
		}
	}
	if len(prefixes) != len(chosen.Columns) || f.Labels.Names[0] != vm.None {
		t.Abstain("get_dummies needs one prefix for each column, and columns without a name")
	}
	keep(t, f.Index.Rows, chosen.Columns)
	result := f.without(t, mapped(chosen.Labels.Values, func(label vm.Value) int { return f.Labels.position(t, label) }))
	for i, s := range seriesIn(chosen) {
		part := c.dummies(s, prefixes[i])
		result.Labels, result.Columns = newLabels(slices.Concat(result.Labels.Values, part.Labels.Values)...), append(result.Columns, part.Columns...)
	}
	return result
}

func (m *members) binning() {
	m.intervals()
	m.function("cut", "x, bins, right=, labels=, retbins=, precision=, include_lowest=, duplicates=, ordered=", nil, cut)
	m.function("qcut", "x, q, labels=, retbins=, precision=, duplicates=", nil, qcut)
	m.function("get_dummies", "data, prefix=, prefix_sep=, *, columns=, drop_first=, dtype=", DataFrameType, getDummies)
}
