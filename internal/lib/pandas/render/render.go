// Package render writes the text that pandas 3.0 writes for Series, frames,
// indexes and arrays, byte for byte, as a script on an 80-column terminal sees it.
//
// It asks its caller only for the cells that will be shown, so printing a large
// frame costs a head and a tail. What it cannot reproduce it refuses with an
// error, and the caller abstains.
package render

import (
	"fmt"
	"math"
)

// Kind is the family of a dtype.
type Kind uint8

// The families. Extension stands for the nullable dtypes, and Period and
// Interval hold Other cells.
const (
	Object Kind = iota
	Bool
	Int
	Float
	Str
	Datetime
	Timedelta
	Category
	Period
	Interval
	Extension
)

// Dtype describes a column.
type Dtype struct {
	Kind Kind
	// Name is str(dtype), such as "uint8", "datetime64[us]" or "category".
	// Datetime and Timedelta take their unit from it.
	Name string
	// Categories is set for Category.
	Categories *Categories
}

// Categories describes the categories of a categorical dtype.
type Categories struct {
	Len int64
	// Values holds all of them, or at least the first five and the last five.
	Values  Column
	Ordered bool
}

// CellKind is the Python type of a cell.
type CellKind uint8

// The types of cells. A missing float or str is a FloatCell holding NaN.
const (
	NoneCell CellKind = iota
	NaTCell
	NACell
	BoolCell  // Int is 0 or 1
	IntCell   // Int; in Datetime and Timedelta columns, ticks of the unit
	UintCell  // Int holds the bits
	FloatCell // Float
	StrCell   // Text
	OtherCell // Text is str(x)
	ListCell  // Items; also a numpy array
	TupleCell // Items
	SetCell   // Items
	DictCell  // Items alternate between key and value
)

// Cell is one value. The zero Cell is None.
type Cell struct {
	Kind  CellKind
	Int   int64
	Float float64
	Text  string
	Items []Cell
}

// OfInt returns the cell of an integer.
func OfInt(x int64) Cell { return Cell{Kind: IntCell, Int: x} }

// OfFloat returns the cell of a float.
func OfFloat(x float64) Cell { return Cell{Kind: FloatCell, Float: x} }

// OfStr returns the cell of a string.
func OfStr(s string) Cell { return Cell{Kind: StrCell, Text: s} }

// OfBool returns the cell of a truth value.
func OfBool(b bool) Cell {
	if b {
		return Cell{Kind: BoolCell, Int: 1}
	}
	return Cell{Kind: BoolCell}
}

func (c Cell) missing() bool {
	return c.Kind <= NACell || c.Kind == FloatCell && math.IsNaN(c.Float)
}

// Column holds the fetched cells of one column. A categorical column holds
// its values, not their codes.
type Column struct {
	Dtype Dtype
	Cells []Cell
}

// Level is a flat index, or one level of a MultiIndex.
type Level struct {
	Name Cell
	Column
	// Last is set when missing labels of a MultiIndex have the code -1, as after
	// set_index but not after groupby. It is the level's last value, which pandas
	// formats in their place before it overwrites them.
	Last *Cell
}

// Index holds the fetched labels of an axis.
type Index struct {
	Levels []Level
	// Multi marks a MultiIndex of one level. More levels imply it.
	Multi bool
	// Range marks a RangeIndex.
	Range bool
	// Freq is freqstr, or "" for none.
	Freq string
}

func (x Index) multi() bool { return x.Multi || len(x.Levels) > 1 }

func (x Index) named() bool {
	for _, level := range x.Levels {
		if level.Name.Kind != NoneCell {
			return true
		}
	}
	return false
}

// Window asks for the first Head rows followed by the last Tail rows. They never overlap.
type Window struct{ Head, Tail int64 }

// Series is a Series to print.
type Series struct {
	Name Cell
	Len  int64
	// Fetch is called once.
	Fetch func(Window) (Index, Column)
}

// Frame is a DataFrame to print.
type Frame struct {
	Len int64
	// Columns holds the labels of all columns.
	Columns Index
	// Fetch returns the columns at the given positions. It is called once.
	Fetch func(rows Window, columns []int) (Index, []Column)
}

// Unlimited stands for None in a limit.
const Unlimited = -1

// Options holds the display.* options.
type Options struct {
	MaxRows, MinRows, MaxColumns, MaxColWidth, MaxSeqItems int
	// Width may be Unlimited, which for a script means that frames are never fitted or wrapped.
	Width           int
	Precision       int
	ExpandFrameRepr bool
	FloatFormat     func(float64) string
}

// Defaults returns the options that a script starts with.
func Defaults() Options {
	return Options{
		MaxRows: 60, MinRows: 10, MaxColumns: 0, MaxColWidth: 50, MaxSeqItems: 100,
		Width: terminalWidth, Precision: 6, ExpandFrameRepr: true,
	}
}

// The size that shutil reports when there is no terminal.
const terminalWidth, terminalHeight = 80, 24

// Layout holds the arguments of to_string. Start from DefaultLayout.
type Layout struct {
	Index, Header    bool
	NaRep            string
	FloatFormat      func(float64) string
	MaxRows, MinRows int
	// Name, Length and Dtype choose the footer of a Series.
	Name, Length, Dtype bool
	// MaxColumns, MaxColWidth and LineWidth apply to a frame.
	MaxColumns, MaxColWidth, LineWidth int

	// sizeIfTruncated is show_dimensions="truncate", which only repr uses.
	sizeIfTruncated bool
}

// DefaultLayout returns the defaults of to_string.
func DefaultLayout() Layout {
	return Layout{
		Index: true, Header: true, NaRep: "NaN",
		MaxRows: Unlimited, MinRows: Unlimited, MaxColumns: Unlimited, MaxColWidth: Unlimited, LineWidth: Unlimited,
	}
}

// refusal carries an error from deep in a formatter to the entry point.
type refusal struct{ error }

func refuse(format string, args ...any) {
	panic(refusal{fmt.Errorf("printing "+format+" is not audited", args...)})
}

// guarded runs write, and returns its refusal as an error. Other panics, such as
// a Python exception raised in a callback, pass through.
func guarded(write func() string) (text string, err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case refusal:
			err = r.error
		default:
			panic(r)
		}
	}()
	return write(), nil
}

// window returns the rows shown when at most limit of n fit.
func window(n int64, limit int) Window {
	switch {
	case limit <= 0 || n <= int64(limit):
		return Window{Head: n}
	case limit == 1:
		return Window{Head: 1}
	}
	return Window{Head: int64(limit / 2), Tail: int64(limit / 2)}
}
