package pandas

import (
	"fmt"
	"slices"

	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// aggregateBy aggregates s by the name of a method, or by calling a function on each group.
func (g *groupBy) aggregateBy(t *vm.Thread, gs *groups, s *Series, how vm.Value) *Column {
	name, isName := vm.AsStr(how)
	if !isName {
		return g.aggregateByFunction(t, gs, s, how)
	}
	if name == "size" {
		return g.noted(name, ints(gs.Size()))
	}
	return g.noted(name, aggregatorNamed(t, name).run(call{t: t}.aggregation(gs, s, name)))
}

func aggregatorNamed(t *vm.Thread, name string) aggregator {
	for _, a := range aggregators() {
		if a.name == name {
			return a
		}
	}
	panic(t.Abstain("aggregating by %q is not supported", name))
}

// callOnGroups calls a function on each group, and passes on its results. Under apply, a Series is named for its group.
func (g *groupBy) callOnGroups(t *vm.Thread, gs *groups, x table, function vm.Value, applied bool, take func(*Index, vm.Value)) {
	if count(t, gs.index.Rows) == 0 || !vm.IsCallable(function) {
		t.Abstain("aggregating by a %s, or with no groups, is not supported", function.Type())
	}
	next := g.members(t, gs, x)
	for label, part := next(); part != nil; label, part = next() {
		if s, ok := part.(*Series); ok && applied {
			s.Name = joinLabel(label)
		}
		var v vm.Value
		members := part.index()
		// pandas catches some exceptions and tries the function in other ways.
		if raised := t.Try(func() { v = vm.Call(t, function, part) }); raised != nil {
			t.Abstain("the function raises %s for a group", raised.Error())
		}
		take(members, loaded(t, v))
	}
}

func (b *builder) addAggregate(v vm.Value) {
	if v == vm.None || !isScalar(v) && v.Type() != vm.ListType {
		b.t.Abstain("a function that gives a %s for a group is not supported", v.Type())
	}
	b.add(v)
}

func (g *groupBy) aggregateByFunction(t *vm.Thread, gs *groups, s *Series, function vm.Value) *Column {
	if !slices.Contains([]Dtype{Str, numpy.Int64, numpy.Float64, numpy.Bool, Datetime(Microseconds)}, s.Values.Dtype()) {
		t.Abstain("aggregating dtype %s by a function is not supported", s.Values.Dtype())
	}
	results := newBuilder(t)
	defer results.values.Discard()
	g.callOnGroups(t, gs, s, function, false, func(_ *Index, v vm.Value) { results.addAggregate(v) })
	return results.inferred(gs.index.Rows)
}

// applyToGroups takes a function that gives one value, a Series or a frame for each group.
func applyToGroups(c call, g *groupBy) vm.Value {
	t, x, name := c.t, g.values(c.t), vm.None
	if s, ok := x.(*Series); ok {
		name = s.Name
	}
	if !g.asIndex || c.raw("include_groups") != nil && (c.flag("include_groups", false) || x.Type() == SeriesType) {
		t.Abstain("apply by group is not supported with as_index=False or include_groups=True")
	}
	gs := g.divide(t)
	var first *Series
	var labels *Labels
	var results []*builder
	var d Dtype
	var tables []table
	var members []*Index
	var shared vm.Value
	g.callOnGroups(t, gs, x, c.raw("func"), true, func(part *Index, v vm.Value) {
		s, isSeries := v.(*Series)
		isRow := isSeries && isFrame(x) && s.Index.Levels[0].Dtype() == Str && !isEmpty(t, s)
		if result, ok := v.(table); tables != nil || results == nil && ok && !isRow {
			if tables, members = append(tables, result), append(members, part); !ok || len(tables) > maxTransposed {
				t.AbstainHint("use transform, head or nlargest", "a function must give a table for every group, and for at most %d", maxTransposed)
			}
			return
		}
		if results == nil && isRow {
			first, labels, d, shared = s, labelsOf(t, s.Index), s.Values.Dtype(), s.Name
			results = mapped(labels.Values, func(vm.Value) *builder { return newBuilder(t) })
		} else if results == nil {
			results = []*builder{newBuilder(t)}
		}
		if first == nil {
			results[0].addAggregate(v)
			return
		}
		if !isSeries || !sameIndex(t, first.Index, s.Index) || s.Values.Dtype() == numpy.Bool {
			t.Abstain("the function must give a Series with the same labels for every group")
		}
		d, shared = commonDtype(d, s.Values.Dtype()), commonName(t, shared, s.Name)
		for i, value := range vm.Collect(t, s) {
			results[i].add(value)
		}
	})
	switch {
	case tables != nil:
		return g.gatherTables(t, gs, tables, members)
	case first == nil:
		return newSeries(gs.index, results[0].inferred(gs.index.Rows), name)
	case !labels.multi() && labels.Names[0] == vm.None:
		labels = &Labels{Values: labels.Values, Names: []vm.Value{shared}}
	}
	return &DataFrame{gs.index, labels, mapped(results, func(b *builder) *Column {
		values := b.inferred(gs.index.Rows)
		if isNumber(d) {
			return values.widened(t, d)
		}
		return values
	})}
}

// functionNames labels what a list of aggregations gives. By group, several lambdas are numbered.
func functionNames(t *vm.Thread, hows []vm.Value, byGroup bool) []vm.Value {
	lambdas := 0
	names := mapped(hows, func(how vm.Value) vm.Value {
		switch how := how.(type) {
		case vm.Str:
			return how
		case *vm.Builtin:
			return vm.Str(how.Name)
		case *vm.Function:
			if how.Name() != "<lambda>" || len(hows) == 1 || !byGroup {
				return vm.Str(how.Name())
			}
			lambdas++
			return vm.Str(fmt.Sprintf("<lambda_%d>", lambdas-1))
		}
		return t.AbstainHint("name the result, as in agg(name=('column', function))", "a %s in a list of aggregations is not supported", how.Type())
	})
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
			for j, label := range functionNames(t, list, true) {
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
		if name != "size" {
			aggregatorNamed(t, string(name))
		}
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
	if x := g.severalQuantiles(c); x != nil {
		return x
	}
	x := g.values(c.t)
	if f, ok := x.(*DataFrame); ok {
		x = c.numericOnly(f)
	} else if c.flag("numeric_only", false) && !isNumeric(x.columns()[0].Dtype()) {
		c.unsupported("numeric_only")
	}
	gs := g.divide(c.t)
	return x.with(gs.index, mapped(seriesIn(x), func(s *Series) *Column { return g.noted(a.name, a.run(c.aggregation(gs, s, a.name))) }))
}

// transformGroups gives each row its group's aggregate.
func transformGroups(c call, g *groupBy) vm.Value {
	t, how, x := c.t, c.raw("func"), g.values(c.t)
	if vm.IsCallable(how) {
		return g.transformByFunction(t, x, how)
	}
	if name, _ := vm.AsStr(how); reserved(name, " cumsum cumprod cummax cummin cumcount rank shift diff pct_change ffill bfill ngroup ") {
		return vm.CallMethod(t, g, name)
	}
	if how.Type() != vm.StrType || how == vm.Str("size") && x.Type() != SeriesType {
		c.unsupported("func")
	}
	gs := g.divide(t)
	results := mapped(seriesIn(x), func(s *Series) *Column { return g.aggregateBy(t, gs, s, how) })
	results = valuesAt(t, results, gs.index, &Index{Rows: g.index.Rows, Levels: g.keys})
	return x.with(g.index, results)
}

func describeGroups(c call, g *groupBy) vm.Value {
	t, s := c.t, g.selected.(*Series)
	if !isNumber(s.Values.Dtype()) {
		t.Abstain("describe by group is not supported on dtype %s", s.Values.Dtype())
	}
	g.requireObserved(t)
	qs, names := c.percentiles()
	gs := g.divide(t)
	if count(t, gs.index.Rows) == 0 || !g.sorted && len(g.keys) > 1 { // pandas unstacks them, which changes names and order
		t.Abstain("describe of no groups, or by several keys with sort=False, is not supported")
	}
	// Each group is described as a Series is, which sums in another order than groupby does.
	f := &DataFrame{Index: gs.index, Labels: newLabels(names...)}
	builders := mapped(names, func(vm.Value) *builder { return newBuilder(t) })
	next := g.members(t, gs, s)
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
	m.onGroupBy("apply", "func, *, include_groups=", applyToGroups)
	add(&m.seriesGroupBy, "describe", "percentiles=", DataFrameType, describeGroups)
	m.function("NamedAgg", "column, aggfunc", nil, func(c call) vm.Value { return vm.Tuple{c.raw("column"), c.raw("aggfunc")} })
}
