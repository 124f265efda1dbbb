// Package polars is the audited part of polars 1.44, as a dialect over the engine.
//
// A DataFrame, a LazyFrame and a Series are all lazy rows with columns. They
// differ in when they raise: a LazyFrame holds its exception until it is
// collected. Where polars leaves an order open, rows come in input order.
//
// The engine holds a null float as NaN. A true NaN is marked by a second
// column, and an operation that does not read that mark abstains on meeting one.
package polars

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/vm"
)

func class(module, name string, base *vm.Type) *vm.Type {
	return &vm.Type{Module: module, Name: name, Base: base}
}

// The classes that readers return.
var (
	DataFrameType = &vm.Type{Module: "polars.dataframe.frame", Name: "DataFrame"}
	LazyFrameType = &vm.Type{Module: "polars.lazyframe.frame", Name: "LazyFrame"}
)

var (
	seriesType = class("polars.series.series", "Series", nil)
	exprType   = class("polars.expr.expr", "Expr", nil)
)

const exceptions = "polars.exceptions"

// The exceptions. Their texts are not reproduced.
var (
	polarsError           = class(exceptions, "PolarsError", vm.ExceptionType)
	ColumnNotFoundError   = class(exceptions, "ColumnNotFoundError", polarsError)
	ComputeError          = class(exceptions, "ComputeError", polarsError)
	NoDataError           = class(exceptions, "NoDataError", polarsError)
	duplicateError        = class(exceptions, "DuplicateError", polarsError)
	invalidOperationError = class(exceptions, "InvalidOperationError", polarsError)
)

// Vocabulary lists the audited names.
func Vocabulary() vm.Vocabulary {
	frames := newFrameMembers()
	classes := []vm.Class{
		{Type: DataFrameType, Members: frames.eager, New: frameConstructor(DataFrameType)},
		{Type: LazyFrameType, Members: frames.lazy, New: frameConstructor(LazyFrameType)},
		configClass(), dtypeClass(), schemaClass(), dynamicGroupClass(),
	}
	classes = slices.Concat(classes, columnClasses(), conditionalClasses(), groupByClasses())
	members := slices.Concat(functions(), dtypeMembers())
	for _, c := range []*vm.Type{DataFrameType, LazyFrameType, seriesType, exprType, configType} {
		members = append(members, vm.Member{Name: c.Name, Value: c})
	}
	var failures []vm.Member
	for _, c := range []*vm.Type{polarsError, ColumnNotFoundError, ComputeError, NoDataError, duplicateError, invalidOperationError} {
		failures = append(failures, vm.Member{Name: c.Name, Value: c})
	}
	return vm.Vocabulary{Classes: classes, Modules: []vm.Module{{Name: "polars", Members: members}, {Name: exceptions, Members: failures}, selectorModule()}}
}

// must passes on a result of the engine.
func must[T any](value T, err error) func(*vm.Thread) T {
	return func(t *vm.Thread) T {
		t.Check(err)
		return value
	}
}

func count(t *vm.Thread, rows *engine.Rows) int64 { return must(rows.Count())(t) }

func mapped[A, B any](list []A, f func(A) B) []B {
	out := make([]B, len(list))
	for i, item := range list {
		out[i] = f(item)
	}
	return out
}

func strs(names []string) *vm.List {
	return vm.NewList(mapped(names, func(name string) vm.Value { return vm.Str(name) })...)
}
