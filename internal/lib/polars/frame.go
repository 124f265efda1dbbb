package polars

import (
	"math"
	"slices"

	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Frame is a DataFrame or a LazyFrame.
type Frame struct {
	rows    *engine.Rows
	columns []Column
	lazy    bool
	// failure is what a LazyFrame raises once it is collected.
	failure *vm.Exception
	places  map[string]int
}

// NewFrame returns a frame of columns whose names differ.
func NewFrame(rows *engine.Rows, columns []Column, lazy bool) *Frame {
	return &Frame{rows: rows, columns: columns, lazy: lazy}
}

// Deferring returns the LazyFrame that build makes, or one that holds what it raised.
func Deferring(t *vm.Thread, build func() *Frame) (f *Frame) {
	if failure := t.Try(func() { f = build() }); failure != nil {
		return &Frame{lazy: true, failure: failure}
	}
	return f
}

// Type implements vm.Value.
func (f *Frame) Type() *vm.Type {
	if f.lazy {
		return LazyFrameType
	}
	return DataFrameType
}

// on is f's columns on rows derived from its own.
func (f *Frame) on(rows *engine.Rows) *Frame { return NewFrame(rows, f.columns, f.lazy) }

// holding is a frame like f with other rows and columns.
func (f *Frame) holding(t *vm.Thread, rows *engine.Rows, columns []Column) *Frame {
	if len(columns) == 0 {
		t.Abstain("a polars frame without columns is not supported")
	}
	result := NewFrame(rows, columns, f.lazy)
	result.requireDistinct(t)
	return result
}

func (f *Frame) requireDistinct(t *vm.Thread) {
	for i, x := range f.columns {
		if f.find(x.name) != i {
			t.RaiseInexact(duplicateError, "the name '%s' is given to more than one column; rename one with alias", x.name)
		}
	}
}

func (f *Frame) find(name string) int {
	if f.places == nil {
		f.places = make(map[string]int, len(f.columns))
		for i, x := range f.columns {
			f.places[x.name] = i
		}
	}
	if i, ok := f.places[name]; ok {
		return i
	}
	return -1
}

func (f *Frame) names() []string { return mapped(f.columns, func(x Column) string { return x.name }) }

// NotFound raises for a name that is not among the columns.
func NotFound(t *vm.Thread, name string, names []string) {
	t.RaiseInexact(ColumnNotFoundError, "unable to find column %q; valid columns: %q", name, names)
}

func (f *Frame) column(t *vm.Thread, name string) Column {
	i := f.find(name)
	if i < 0 {
		NotFound(t, name, f.names())
	}
	x := f.columns[i]
	if x.dtype.physical == 0 {
		t.Abstain("the column %q is of type %s, which is not supported", name, x.dtype)
	}
	return Column{name: name, dtype: x.dtype, expr: x.expr, nan: x.nan, rows: f.rows}
}

func (f *Frame) pick(t *vm.Thread, names []string) []Column {
	return mapped(names, func(name string) Column { return f.column(t, name) })
}

func (f *Frame) all(t *vm.Thread) []Column { return f.pick(t, f.names()) }

// subset is the columns that an argument names, or all.
func (f *Frame) subset(c call) []Column {
	if c.arg("subset") == nil {
		return f.all(c.t)
	}
	if len(c.names("subset")) == 0 {
		c.refuse("subset")
	}
	return f.pick(c.t, c.names("subset"))
}

// resolved raises what a LazyFrame has held back.
func (f *Frame) resolved(t *vm.Thread) *Frame {
	if f.failure != nil {
		t.Throw(f.failure)
	}
	return f
}

func (f *Frame) requireEager(t *vm.Thread, what string) {
	if f.lazy {
		t.AbstainHint("call collect() first", "%s of a LazyFrame is not supported", what)
	}
}

// collect makes a DataFrame. polars reads every column of it, so their types must be proven.
func (f *Frame) collect(t *vm.Thread) *Frame {
	for _, x := range f.resolved(t).columns {
		if x.dtype.physical != 0 {
			x.expr.Type()
		}
	}
	return NewFrame(f.rows, f.columns, false)
}

// derive applies a step of a query, whose exception a LazyFrame holds back.
func (f *Frame) derive(c call, step func(c call) *Frame) *Frame {
	switch c = c.frozen(); {
	case f.failure != nil:
		return f
	case f.lazy:
		return Deferring(c.t, func() *Frame { return step(c) })
	}
	return step(c)
}

// Len implements vm.Sized.
func (f *Frame) Len(t *vm.Thread) int {
	f.requireEager(t, "the length")
	return int(count(t, f.rows))
}

// Truth implements vm.Truther.
func (f *Frame) Truth(t *vm.Thread) bool {
	t.RaiseInexact(vm.TypeError, "the truth value of a %s is ambiguous", f.Type().Name)
	return false
}

// Compare implements vm.Comparer.
func (f *Frame) Compare(t *vm.Thread, _ vm.Op, _ vm.Value) vm.Value {
	return t.Abstain("comparing polars frames is not supported")
}

// Contains implements vm.Container.
func (f *Frame) Contains(t *vm.Thread, item vm.Value) bool {
	return vm.Contains(t, strs(f.resolved(t).names()), item)
}

// Iter implements vm.Iterable.
func (f *Frame) Iter(t *vm.Thread) vm.Iterator {
	f.requireEager(t, "iteration")
	return vm.Iter(t, vm.NewList(mapped(f.all(t), newSeries)...))
}

// GetItem implements vm.ItemGetter.
func (f *Frame) GetItem(t *vm.Thread, key vm.Value) vm.Value {
	f.requireEager(t, "a subscript")
	switch key := plain(key).(type) {
	case vm.Str:
		return newSeries(f.column(t, string(key)))
	case vm.Int:
		return f.on(oneRow(t, f.rows, int64(key)))
	case *vm.Slice:
		return f.on(sliced(t, f.rows, key))
	case *vm.List:
		if !slices.ContainsFunc(key.Elements(), func(v vm.Value) bool { name, ok := v.(vm.Str); return !ok || isPattern(string(name)) }) {
			return f.holding(t, f.rows, f.scope(t).outputs(key.Elements(), nil))
		}
	case vm.Tuple:
		if len(key) == 2 && key[0].Type() != vm.StrType && key[0].Type() != vm.ListType {
			if i, ok := key[1].(vm.Int); ok {
				return vm.GetItem(t, newSeries(f.at(t, int64(i))), key[0])
			}
			if key[1].Type() == vm.StrType || key[1].Type() == vm.ListType {
				return vm.GetItem(t, f.GetItem(t, key[1]), key[0])
			}
		}
	}
	return t.Abstain("this subscript of a polars DataFrame is not supported")
}

// at is the column at a position, which may count from the end.
func (f *Frame) at(t *vm.Thread, i int64) Column {
	n := int64(len(f.columns))
	if i < -n || i >= n {
		t.Abstain("the column position %d is outside a frame of %d", i, n)
	}
	return f.column(t, f.columns[(i+n)%n].name)
}

// oneRow is the row at a position, which may count from the end.
func oneRow(t *vm.Thread, rows *engine.Rows, i int64) *engine.Rows {
	at := i
	if i < 0 {
		at += count(t, rows)
	}
	if at < 0 || at == math.MaxInt64 || count(t, rows.Slice(at, at+1)) == 0 {
		t.Abstain("the position %d is outside the rows", i)
	}
	return rows.Slice(at, at+1)
}

func sliced(t *vm.Thread, rows *engine.Rows, key *vm.Slice) *engine.Rows {
	start, step, n := key.Indices(t, int(count(t, rows)))
	if step != 1 || n == 0 {
		t.Abstain("an empty slice, or one with a step, is not supported in polars")
	}
	return rows.Slice(int64(start), int64(start+n))
}

// frameMembers are the tables of DataFrame and LazyFrame.
type frameMembers struct{ eager, lazy []vm.Member }

// query adds a method that makes another frame of the same class.
func (m *frameMembers) query(name, params string, step func(c call, f *Frame) *Frame) {
	apply := func(c call, f *Frame) vm.Value { return f.derive(c, func(c call) *Frame { return step(c, f) }) }
	m.eager, m.lazy = append(m.eager, method(name, params, DataFrameType, apply)), append(m.lazy, method(name, params, LazyFrameType, apply))
}

func (m *frameMembers) both(members ...vm.Member) {
	m.eager, m.lazy = append(m.eager, members...), append(m.lazy, members...)
}

func newFrameMembers() *frameMembers {
	m := &frameMembers{eager: slices.Concat(exportMembers(), reshapeMembers())}
	m.columnQueries()
	m.rowQueries()
	m.query("join", "other, on=, how=, *, left_on=, right_on=, suffix=", join)
	m.query("unpivot", "on=, *, index=, variable_name=, value_name=", unpivot)
	m.query("explode", "columns", explode)
	m.both(
		property("columns", vm.ListType, func(t *vm.Thread, f *Frame) vm.Value { return strs(f.resolved(t).names()) }),
		property("dtypes", vm.ListType, func(t *vm.Thread, f *Frame) vm.Value { return f.schema(t).dtypes() }),
		property("width", vm.IntType, func(t *vm.Thread, f *Frame) vm.Value { return vm.Int(len(f.resolved(t).columns)) }),
		property("schema", schemaType, func(t *vm.Thread, f *Frame) vm.Value { return f.schema(t) }),
		method("collect_schema", "", schemaType, func(c call, f *Frame) vm.Value { return f.schema(c.t) }),
		method("describe", "percentiles=", DataFrameType, func(c call, f *Frame) vm.Value { return describe(c, f.collect(c.t)) }),
		method("lazy", "", LazyFrameType, func(_ call, f *Frame) vm.Value {
			lazy := *f
			lazy.lazy = true
			return &lazy
		}),
	)
	m.eager = append(m.eager, groupByMember(groupByType), dynamicGroupMember(groupByType),
		method("glimpse", "*, max_items_per_column=", vm.NoneType, glimpse), writer("write_csv", "file=", writeCSV))
	m.lazy = append(m.lazy, groupByMember(lazyGroupByType), dynamicGroupMember(lazyGroupByType), writer("sink_csv", "path", writeCSV),
		method("collect", "*, engine=, streaming=", DataFrameType, func(c call, f *Frame) vm.Value {
			c.choice("engine", "auto", "streaming", "in-memory")
			return f.collect(c.t)
		}))
	return m
}
