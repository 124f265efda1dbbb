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
	multiIndexType  = class("MultiIndex", IndexType)
	stringDtypeType = class("StringDtype", nil)
)

// Vocabulary lists the audited names of pandas, except the readers that relations add.
func Vocabulary() vm.Vocabulary {
	return vm.Vocabulary{}
}
