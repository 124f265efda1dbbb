// Package pandas is the audited part of pandas 3.0, as a lazy dialect over the
// engine. Values, dtypes, text and exceptions are pandas' own, and whatever has
// not been checked against it abstains.
//
// A Series or a frame is an Index, which holds the engine's rows, and immutable
// Columns valid on those rows. Selecting rows derives a new Index and keeps the
// Columns, so it reads no data and asks for no dtype. Each file covers one topic
// and lists its names in a function that Vocabulary gathers.
package pandas

import "github.com/skilleffect/skilleffect/internal/vm"

func class(name string, base *vm.Type) *vm.Type {
	return &vm.Type{Module: "pandas", Name: name, Base: base}
}

// The classes that other packages test for.
var (
	SeriesType    = class("Series", nil)
	DataFrameType = class("DataFrame", nil)
	IndexType     = class("Index", nil)
)

var (
	multiIndexType    = class("MultiIndex", IndexType)
	stringDtypeType   = class("StringDtype", nil)
	stringArrayType   = &vm.Type{Module: "pandas.arrays", Name: "ArrowStringArray"}
	indexerType       = &vm.Type{Module: "pandas", Name: "indexer", Vague: true}
	seriesGroupByType = &vm.Type{Module: "pandas.api.typing", Name: "SeriesGroupBy"}
	frameGroupByType  = &vm.Type{Module: "pandas.api.typing", Name: "DataFrameGroupBy"}
	namedRowType      = &vm.Type{Module: "pandas", Name: "Pandas", Base: vm.TupleType, Vague: true}
	// maybeRangeType is RangeIndex or Index: only reading the labels would tell.
	maybeRangeType = &vm.Type{Module: "pandas", Name: "Index", Base: IndexType, Vague: true}
)

// Vocabulary lists the audited names of pandas, except the readers that relations add.
func Vocabulary() vm.Vocabulary {
	m := &members{module: []vm.Member{{Name: "Series", Value: SeriesType}, {Name: "DataFrame", Value: DataFrameType}}}
	for _, topic := range []func(){
		m.axes, m.selection, m.assignment, m.operators, m.elementwise, m.conversion, m.reductions, m.statistics, m.grouping,
		m.aggregation, m.order, m.counting, m.reshaping, m.functions, m.arrays, m.export, m.printing, m.writing, m.running,
		m.times, m.categories, m.stringMethods, m.numbers,
		m.merging, m.pivoting, m.partitions, m.ranking, m.groupwise, m.windows, m.queries, m.information, m.relabelling, m.combining,
		m.decays, m.options, m.records,
	} {
		topic()
	}
	m.outdated()
	var constructors, named []vm.Member
	add(&constructors, "Series", "data=, index=, dtype=, name=", SeriesType, newSeriesFrom)
	add(&constructors, "DataFrame", "data=, index=, columns=", DataFrameType, newFrameFrom)
	add(&named, "Index", property, nil, func(c call, r *namedRow) vm.Value {
		if v := r.GetAttr(c.t, "Index"); v != nil {
			return v
		}
		return c.t.Abstain("the row has no field Index")
	})
	return vm.Vocabulary{
		Modules: []vm.Module{{Name: "pandas", Members: m.module}, {Name: "pandas.api.types", Members: m.types}, {Name: "numpy", Members: m.numpy}},
		Classes: append(m.classes, []vm.Class{
			{Type: SeriesType, Members: m.series, New: &constructors[0], Dynamic: true},
			{Type: DataFrameType, Members: m.frame, New: &constructors[1], Dynamic: true},
			{Type: IndexType, Members: m.index},
			{Type: stringArrayType, Members: m.strings},
			{Type: stringDtypeType, Members: []vm.Member{{Name: "name", Value: vm.Str("str")}, {Name: "kind", Value: vm.Str("O")}}},
			{Type: seriesGroupByType, Members: m.seriesGroupBy},
			{Type: frameGroupByType, Members: m.frameGroupBy, Dynamic: true},
			{Type: namedRowType, Members: named, Dynamic: true},
		}...),
	}
}
