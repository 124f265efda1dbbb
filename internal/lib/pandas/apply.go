package pandas

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/vm"
)

// function returns the callable argument, with the extra arguments that apply passes on.
func (c call) function(name string) func(vm.Value) vm.Value {
	f := c.raw(name)
	if !vm.IsCallable(f) {
		c.unsupported(name)
	}
	var extra []vm.Value
	if c.raw("args") != nil {
		extra = vm.Collect(c.t, c.raw("args"))
	}
	for _, keyword := range c.Keywords {
		if reserved(keyword.Name, " raw result_type by_row engine engine_kwargs ") {
			c.t.Abstain("apply is not supported with %s", keyword.Name)
		}
	}
	return func(v vm.Value) vm.Value {
		return vm.CallKeywords(c.t, f, append([]vm.Value{v}, extra...), c.Keywords)
	}
}

// mapValues calls f on each value, and infers the dtype of the results.
func mapValues(t *vm.Thread, ix *Index, c *Column, skipMissing bool, f func(vm.Value) vm.Value) *Column {
	refuseCalendar(t, "map or apply", c.Dtype())
	if d, ok := c.Dtype().(*category); ok {
		return d.mapped(t, ix.Rows, c, skipMissing, f)
	}
	results := computed(t, ix.Rows, func(row []vm.Value) vm.Value {
		if skipMissing && isMissing(row[0]) {
			return row[0]
		}
		return f(row[0])
	}, c)
	if results.values.Len() == 0 {
		results.values.Discard()
		return c
	}
	return results.inferred(ix.Rows)
}

// isUfunc reports whether pandas would hand f the whole Series.
func isUfunc(f vm.Value) bool {
	b, ok := f.(*vm.Builtin)
	return ok && b.Module == "numpy" && b.Params == "x, /"
}

func mapSeries(c call, s *Series) vm.Value {
	t, how := c.t, c.or("func", nil)
	skipMissing := c.arg("na_action") != nil && c.choice("na_action", "ignore") != ""
	if how.Type() == vm.DictType {
		keys, values := itemsOf(how.(*vm.Dict))
		if len(keys) == 0 {
			c.unsupported("func")
		}
		how = seriesOf(t, asIndex(t, vm.NewList(keys...)), nil, values, vm.None)
	}
	table, ok := how.(*Series)
	if !ok {
		return s.withValues(mapValues(t, s.Index, s.Values, skipMissing, c.function("func")))
	}
	if skipMissing {
		c.unsupported("na_action")
	}
	table.Index.level(t)
	if d, ok := s.Values.Dtype().(*category); ok {
		return s.withValues(d.lookedUp(t, s.rows(), s.Values, table))
	}
	values := valuesAt(t, table.columns(), table.Index, flatIndex(s.rows(), s.Values, vm.None))
	return s.withValues(values[0])
}

func applySeries(c call, s *Series) vm.Value {
	if isUfunc(c.raw("func")) && !isEmpty(c.t, s) {
		return c.function("func")(s)
	}
	return s.withValues(mapValues(c.t, s.Index, s.Values, false, c.function("func")))
}

// gathered makes a Series of what a function gave for each column, or a frame if it gave Series.
func gathered(t *vm.Thread, f *DataFrame, results []vm.Value) vm.Value {
	if all(results, isScalar) {
		return seriesOf(t, f.Labels.Index(t), nil, results, vm.None)
	}
	if !all(results, func(v vm.Value) bool { return v.Type() == SeriesType }) {
		t.Abstain("a function must give one value, or a Series, for every column")
	}
	result := frameOfColumns(t, numberedLabels(len(results)).Values, results, nil)
	result.Labels = f.Labels
	return result
}

func applyFrame(c call, f *DataFrame) vm.Value {
	t, function := c.t, c.function("func")
	if isUfunc(c.raw("func")) {
		return function(f)
	}
	if isEmpty(t, f) {
		t.Abstain("apply is not supported on an empty frame")
	}
	if c.axis(0) == 0 {
		return gathered(t, f, mapped(seriesIn(f), func(s *Series) vm.Value { return function(s) }))
	}
	results := newBuilder(t)
	defer results.values.Discard()
	ix, wide := f.Index, new(expanded)
	for v := range vm.Iterate(t, f.rowsAsSeries(t, func(row *Series) vm.Value { return function(row) })) {
		if wide.labels != nil || results.values.Len() == 0 && v.Type() == SeriesType {
			wide.add(t, v)
		} else {
			results.add(v)
		}
	}
	if wide.labels != nil {
		return wide.frame(ix)
	}
	return newSeries(ix, results.inferred(ix.Rows), vm.None)
}

// reductionName abstains on a name in agg that is not a method which reduces.
func reductionName(t *vm.Thread, name vm.Str) string {
	if name != "quantile" && !slices.ContainsFunc(reducers(), func(r reducer) bool { return r.name == string(name) }) {
		t.Abstain("aggregating by %q is not supported", name)
	}
	return string(name)
}

// aggregateSeries is Series.agg.
func aggregateSeries(t *vm.Thread, s *Series, how vm.Value) vm.Value {
	if name, ok := how.(vm.Str); ok {
		if name == "size" {
			return vm.Int(s.Len(t))
		}
		return vm.CallMethod(t, s, reductionName(t, name))
	}
	if vm.IsCallable(how) {
		return vm.Call(t, how, s)
	}
	if !isListOrTuple(how) {
		t.Abstain("aggregating a Series by a %s is not supported", how.Type())
	}
	hows := vm.Collect(t, how)
	values := mapped(hows, func(how vm.Value) vm.Value { return aggregateSeries(t, s, how) })
	if !all(values, isScalar) {
		t.Abstain("agg is supported for functions that give one value")
	}
	return seriesOf(t, indexOf(t, Str, functionNames(t, hows, false)...), nil, values, s.Name)
}

func aggregateFrame(c call, f *DataFrame) vm.Value {
	t, how := c.t, c.raw("func")
	if name, ok := how.(vm.Str); ok && name != "size" {
		return vm.CallMethod(t, f, reductionName(t, name))
	}
	d, isDict := dictOf(how)
	if isDict {
		labels, _ := itemsOf(d)
		f = f.pick(t, f.Labels.positions(t, labels, saying(t, "Label(s) %s do not exist")))
	}
	if len(f.Columns) == 0 || !isDict && !isListOrTuple(how) {
		c.unsupported("func")
	}
	keep(t, f.Index.Rows, f.Columns)
	results := mapped(seriesIn(f), func(s *Series) vm.Value {
		if isDict {
			how = d.Get(t, s.Name)
		}
		return aggregateSeries(t, s, how)
	})
	if all(results, func(v vm.Value) bool { return v.Type() == SeriesType }) {
		return call{t: t}.concatColumns(mapped(results, func(v vm.Value) table { return v.(table) }), nil, false)
	}
	return gathered(t, f, results)
}

func (m *members) functions() {
	m.onSeries("map", "func, na_action=", SeriesType, mapSeries)
	m.onSeries("apply", "func, args=, **kwargs", SeriesType, applySeries)
	m.onFrame("apply", "func, axis=, *, args=, **kwargs", nil, applyFrame)
	m.onFrame("map", "func", DataFrameType, func(c call, f *DataFrame) vm.Value {
		return mapColumns(f, func(values *Column) *Column { return mapValues(c.t, f.Index, values, false, c.function("func")) })
	})
	m.onBoth("pipe", "func, /, *args, **kwargs", nil, func(c call, x table) vm.Value {
		if !vm.IsCallable(c.raw("func")) {
			c.unsupported("func")
		}
		return vm.CallKeywords(c.t, c.raw("func"), append([]vm.Value{onRows(x, x.index())}, c.Rest...), c.Keywords)
	})
	m.onSeries("agg aggregate", "func", nil, func(c call, s *Series) vm.Value { return aggregateSeries(c.t, s, c.raw("func")) })
	m.onFrame("agg aggregate", "func", nil, aggregateFrame)
}
