package pandas

import (
	"fmt"
	"math"
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// aggregation is one column on its way to one value for each group.
type aggregation struct {
	t *vm.Thread
	*groups
	*Series
	name   string
	ddof   int
	dropna bool
	q      float64
}

type aggregator struct {
	name, params string
	run          func(aggregation) *Column
}

func aggregators() []aggregator {
	return []aggregator{
		{"count", "", func(a aggregation) *Column { return ints(a.Aggregate(engine.Count(a.Values.present()))) }},
		{"nunique", "dropna=", aggregation.nunique},
		{"sum", "numeric_only=", aggregation.sum},
		{"mean", "numeric_only=", func(a aggregation) *Column { return floats(a.Aggregate(engine.KahanMean(a.numbers()))) }},
		{"median", "numeric_only=", aggregation.median},
		{"quantile", "q=, *, numeric_only=", aggregation.quantile},
		{"var", "ddof=, *, numeric_only=", aggregation.spread},
		{"std", "ddof=, *, numeric_only=", aggregation.spread},
		{"sem", "ddof=, numeric_only=", aggregation.spread},
		{"min", "numeric_only=", aggregation.pick},
		{"max", "numeric_only=", aggregation.pick},
		{"first", "numeric_only=", aggregation.pick},
		{"last", "numeric_only=", aggregation.pick},
		{"any", "", aggregation.truth},
		{"all", "", aggregation.truth},
		{"idxmin", "", aggregation.extremeLabel},
		{"idxmax", "", aggregation.extremeLabel},
	}
}

func (c call) aggregation(gs *groups, s *Series, name string) aggregation {
	qs, several := c.fractions("q", vm.Float(0.5))
	if several {
		c.unsupported("q")
	}
	return aggregation{c.t, gs, s, name, c.integer("ddof", 1), c.flag("dropna", true), float64(qs[0].(vm.Float))}
}

func (a aggregation) unsupported() *Column {
	panic(a.t.AbstainHint("convert it with pd.to_numeric or .astype(float)", "%s by group is not supported on dtype %s", a.name, a.Values.Dtype()))
}

func (a aggregation) numbers() *engine.Expr {
	switch d := a.Values.Dtype(); {
	case d == Str:
		a.t.Raise(vm.TypeError, "dtype 'str' does not support operation '%s'", a.name)
	case !isNumeric(d) || d == numpy.Float32:
		a.unsupported()
	}
	return a.Values.asFloats(a.t)
}

func (a aggregation) nunique() *Column {
	return ints(a.CountDistinct(a.Values.key(a.t, a.input), !a.dropna))
}

func (a aggregation) sum() *Column {
	switch d := a.Values.Dtype(); d {
	case numpy.Bool, numpy.Int64, numpy.Uint64:
		return NewColumn(sumDtype(d), a.Aggregate(engine.IntSum(a.Values.Expr)))
	case numpy.Float64:
		return floats(a.Aggregate(engine.KahanSum(a.Values.Expr)))
	}
	return a.unsupported()
}

func (a aggregation) median() *Column {
	e := a.numbers()
	n := a.Aggregate(engine.Count(e))
	low := a.Ranked(e, engine.Map("lower middle", n, func(n int64) int64 { return (n - 1) / 2 }))
	high := a.Ranked(e, engine.Map("upper middle", n, func(n int64) int64 { return n / 2 }))
	odd := engine.Map("odd", n, func(n int64) bool { return n%2 == 1 })
	return floats(engine.IfElse(odd, low, engine.Divide(engine.Add(low, high), floatLiteral(a.t, 2))))
}

func (a aggregation) quantile() *Column {
	if a.Values.Dtype() == numpy.Bool {
		a.unsupported()
	}
	e := a.numbers()
	n := a.Aggregate(engine.Count(e))
	place := engine.Map(fmt.Sprint("quantile place ", a.q), n, func(n int64) float64 { return a.q * float64(n-1) })
	rank := engine.Cast(place, column.Int64)
	low, high := a.Ranked(e, rank), a.Ranked(e, engine.Add(rank, intLiteral(a.t, 1)))
	fraction := engine.Subtract(place, engine.Cast(rank, column.Float64))
	between := engine.Add(low, engine.Multiply(engine.Subtract(high, low), fraction))
	return floats(engine.IfElse(engine.Compare(engine.Equal, fraction, floatLiteral(a.t, 0)), low, between))
}

func (a aggregation) spread() *Column {
	e := a.numbers()
	result := a.Aggregate(engine.Variance(e, int64(a.ddof)))
	if a.name == "sem" {
		result = engine.Divide(result, a.Aggregate(engine.Count(e)))
	}
	if a.name != "var" {
		result = engine.Map("square root", result, math.Sqrt)
	}
	return floats(result)
}

// pick takes one of each group's own values.
func (a aggregation) pick() *Column {
	if a.Values.Dtype() == numpy.Object {
		a.unsupported()
	}
	var aggregate *engine.Aggregate
	switch a.name {
	case "first":
		aggregate = engine.First(a.Values.Expr)
	case "last":
		aggregate = engine.Last(a.Values.Expr)
	default:
		aggregate = extremeOf(a.t, a.input, a.Values, a.name == "max")
	}
	return NewColumn(a.Values.Dtype(), a.Aggregate(aggregate))
}

func (a aggregation) truth() *Column {
	every := a.name == "all"
	return bools(a.Aggregate(extremeOf(a.t, a.input, bools(truths(a.t, a.input, a.Values, every)), !every)))
}

func (a aggregation) extremeLabel() *Column {
	if !isNumeric(a.Values.Dtype()) {
		a.unsupported()
	}
	key, level := a.Values.key(a.t, a.input), a.Series.Index.level(a.t)
	labels := NewColumn(level.Dtype(), a.Aggregate(atExtreme(key, level.Expr, a.name == "idxmax")))
	if anyTrue(a.t, a.groups.index.Rows, engine.Compare(engine.Equal, a.Aggregate(engine.Count(key)), intLiteral(a.t, 0))) {
		a.t.Raise(vm.ValueError, "%s with skipna=True encountered all NA values in a group.", a.name)
	}
	return labels
}

// aggregateBy aggregates s by the name of a method, or by calling a function on each group.
func (g *groupBy) aggregateBy(t *vm.Thread, gs *groups, s *Series, how vm.Value) *Column {
	name, isName := vm.AsStr(how)
	if !isName {
		return g.callOnGroups(t, gs, s, how, false)
	}
	if name == "size" {
		return ints(gs.Size())
	}
	for _, a := range aggregators() {
		if a.name == name {
			return a.run(call{t: t}.aggregation(gs, s, name))
		}
	}
	panic(t.Abstain("aggregating by %q is not supported", name))
}

// callOnGroups calls a function that gives one value for each group. Under apply, a Series is named for its group.
func (g *groupBy) callOnGroups(t *vm.Thread, gs *groups, x table, function vm.Value, applied bool) *Column {
	if count(t, gs.index.Rows) == 0 || !vm.IsCallable(function) {
		t.Abstain("aggregating by a %s, or with no groups, is not supported", function.Type())
	}
	results := newBuilder(t)
	defer results.values.Discard()
	next := gs.members(t, x, g.keys)
	for label, part := next(); part != nil; label, part = next() {
		if s, ok := part.(*Series); ok && applied {
			s.Name = joinLabel(label)
		}
		var v vm.Value
		// pandas catches some exceptions and tries the function in other ways.
		if raised := t.Try(func() { v = vm.Call(t, function, part) }); raised != nil {
			t.Abstain("the function raises %s for a group", raised.Error())
		}
		if v == vm.None || !isScalar(v) && v.Type() != vm.ListType {
			t.Abstain("a function that gives a %s for each group is not supported", v.Type())
		}
		results.add(v)
	}
	if own := x.columns(); !applied && own[0].Dtype() != Str && own[0].Dtype() != numpy.Int64 && own[0].Dtype() != numpy.Float64 && own[0].Dtype() != numpy.Bool {
		t.Abstain("aggregating dtype %s by a function is not supported", own[0].Dtype())
	}
	return results.inferred(gs.index.Rows)
}

// functionName is the label of what an aggregation in a list gives.
func functionName(t *vm.Thread, how vm.Value) vm.Value {
	switch how := how.(type) {
	case vm.Str:
		return how
	case *vm.Builtin:
		if !slices.Contains([]string{"amin", "amax"}, how.Name) {
			return vm.Str(how.Name)
		}
	}
	return t.AbstainHint("name the result, as in agg(name=('column', function))", "a %s in a list of aggregations is not supported", how.Type())
}

func functionNames(t *vm.Thread, hows []vm.Value) []vm.Value {
	names := mapped(hows, func(how vm.Value) vm.Value { return functionName(t, how) })
	if len(names) == 0 || vm.NewSet(t, vm.Tuple(names)).Len() < len(names) {
		t.Abstain("an empty list of aggregations, or one that repeats a name, is not supported")
	}
	return names
}

// request is one column of what agg returns.
type request struct {
	label vm.Value
	of    *Series
	how   vm.Value
}

func isListOrTuple(how vm.Value) bool { return how.Type() == vm.ListType || isTuple(how) }

// requests reads agg's keywords, dict or list. Nested says that each label is a pair.
func (g *groupBy) requests(c call) (requests []request, nested bool) {
	t, x, how := c.t, g.values(c.t), c.arg("func")
	f, isFrame := x.(*DataFrame)
	if isFrame && g.selected == nil {
		f = g.whole(t).(*DataFrame)
	}
	var labels, hows []vm.Value
	for _, keyword := range c.Keywords {
		pair, isPair := keyword.Value.(vm.Tuple)
		if isPair != isFrame || isPair && len(pair) != 2 || how != nil {
			t.Abstain("the argument %s of agg is not supported", keyword.Name)
		}
		if !isFrame {
			pair = vm.Tuple{nil, keyword.Value}
		}
		labels, hows = append(labels, pair[0]), append(hows, pair[1])
	}
	columns := seriesIn(x)
	if d, isDict := dictOf(c.or("func", vm.None)); isDict && isFrame {
		labels, hows = itemsOf(d)
	} else if how != nil {
		hows = slices.Repeat([]vm.Value{how}, len(columns))
	}
	if isFrame && labels != nil {
		columns = mapped(f.Labels.positions(t, labels, saying(t, "Label(s) %s do not exist")), f.series)
	}
	several := slices.ContainsFunc(hows, isListOrTuple)
	for i, how := range hows {
		s := columns[min(i, len(columns)-1)]
		switch {
		case len(c.Keywords) > 0:
			requests = append(requests, request{vm.Str(c.Keywords[i].Name), s, how})
		case !several:
			requests = append(requests, request{s.Name, s, how})
		default:
			list := []vm.Value{how}
			if isListOrTuple(how) {
				list = vm.Collect(t, how)
			}
			for j, label := range functionNames(t, list) {
				if isFrame {
					label = vm.Tuple{s.Name, label}
				}
				requests = append(requests, request{label, s, list[j]})
			}
		}
	}
	if len(requests) == 0 {
		t.Abstain("agg needs something to compute")
	}
	return requests, several && isFrame && len(c.Keywords) == 0
}

func aggregateGroups(c call, g *groupBy) vm.Value {
	t, how := c.t, c.arg("func")
	if name, ok := how.(vm.Str); ok {
		return vm.CallKeywords(t, vm.Attr(t, g, string(name)), nil, c.Keywords)
	}
	requests, nested := g.requests(c)
	gs := g.divide(t)
	f := &DataFrame{Index: gs.index, Labels: newLabels(mapped(requests, func(r request) vm.Value { return r.label })...)}
	f.Columns = mapped(requests, func(r request) *Column { return g.aggregateBy(t, gs, r.of, r.how) })
	if nested {
		f.Labels.Names = []vm.Value{vm.None, vm.None}
	}
	if g.Type() == seriesGroupByType && how != nil && !isListOrTuple(how) {
		return g.result(t, f.series(0))
	}
	return g.result(t, f)
}

// aggregateEach applies one aggregator to every selected column.
func (g *groupBy) aggregateEach(c call, a aggregator) table {
	x := g.values(c.t)
	if f, ok := x.(*DataFrame); ok {
		x = c.numericOnly(f)
	} else if c.flag("numeric_only", false) && !isNumeric(x.columns()[0].Dtype()) {
		c.unsupported("numeric_only")
	}
	gs := g.divide(c.t)
	return x.with(gs.index, mapped(seriesIn(x), func(s *Series) *Column { return a.run(c.aggregation(gs, s, a.name)) }))
}

// transformGroups gives each row its group's aggregate.
func transformGroups(c call, g *groupBy) vm.Value {
	t, how, x := c.t, c.raw("func"), g.values(c.t)
	if how.Type() != vm.StrType || how == vm.Str("size") && x.Type() != SeriesType {
		c.unsupported("func")
	}
	gs := g.divide(t)
	results := mapped(seriesIn(x), func(s *Series) *Column { return g.aggregateBy(t, gs, s, how) })
	results, _ = lookUp(t, results, gs.index, &Index{Rows: g.index.Rows, Levels: g.keys})
	return x.with(g.index, results)
}

func describeGroups(c call, g *groupBy) vm.Value {
	t, s := c.t, g.selected.(*Series)
	if !isNumber(s.Values.Dtype()) {
		t.Abstain("describe by group is not supported on dtype %s", s.Values.Dtype())
	}
	qs, names := c.percentiles()
	gs := g.divide(t)
	// Each group is described as a Series is, which sums in another order than groupby does.
	f := &DataFrame{Index: gs.index, Labels: newLabels(names...)}
	builders := mapped(names, func(vm.Value) *builder { return newBuilder(t) })
	next := gs.members(t, s, g.keys)
	for _, part := next(); part != nil; _, part = next() {
		for i, v := range describeNumbers(t, part.(*Series), qs) {
			builders[i].add(v)
		}
	}
	f.Columns = mapped(builders, func(b *builder) *Column { return fromObjects(b.objects(gs.index.Rows), numpy.Float64) })
	return g.result(t, f)
}

func (m *members) aggregation() {
	for _, a := range aggregators() {
		m.onGroupBy(a.name, a.params, func(c call, g *groupBy) vm.Value { return g.result(c.t, g.aggregateEach(c, a)) })
	}
	m.onGroupBy("agg aggregate", "func=, **kwargs", aggregateGroups)
	m.onGroupBy("transform", "func", transformGroups)
	m.onGroupBy("apply", "func, *, include_groups=", func(c call, g *groupBy) vm.Value {
		x, name := g.values(c.t), vm.None
		if s, ok := x.(*Series); ok {
			name = s.Name
		}
		if !g.asIndex || c.raw("include_groups") != nil && (c.flag("include_groups", false) || x.Type() == SeriesType) {
			c.t.Abstain("apply by group is not supported with as_index=False or include_groups=True")
		}
		gs := g.divide(c.t)
		return newSeries(gs.index, g.callOnGroups(c.t, gs, x, c.raw("func"), true), name)
	})
	add(&m.seriesGroupBy, "describe", "percentiles=", DataFrameType, describeGroups)
	m.function("NamedAgg", "column, aggfunc", nil, func(c call) vm.Value { return vm.Tuple{c.raw("column"), c.raw("aggfunc")} })
}
