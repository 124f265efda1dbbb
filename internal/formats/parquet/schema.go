package parquet

import (
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/column"
)

// Kind is what the values of a field mean.
type Kind uint8

// The kinds. A scan gives a Date as days since 1970, and a Timestamp, Duration or Time in its Unit.
const (
	// Other cannot be scanned: it is nested, or has a type that is not supported.
	Other Kind = iota
	Bool
	Int
	Float
	Text
	Binary
	Date
	Timestamp
	Duration
	Time
	// Null has no values at all. A scan gives it as Int64.
	Null
)

// Field is a column of the top level.
type Field struct {
	Name string
	Kind Kind
	// Bits is the width of an Int or a Float. A scan widens both to 64.
	Bits     int
	Unsigned bool
	// Unit is "s", "ms", "us" or "ns", and Zone is "" for a Timestamp without one.
	Unit, Zone string
	// Categorical says that Arrow's schema makes it a dictionary, and Ordered that this has an order.
	Categorical, Ordered bool
	// Why describes a field of kind Other: "nested".
	Why string

	physical  int64
	optional  bool
	chunks    []chunk
	nulls     int64
	uncounted bool
}

// Type is the type that a scan gives the field.
func (f *Field) Type() column.Type {
	switch f.Kind {
	case Bool:
		return column.Bool
	case Float:
		return column.Float64
	case Text, Binary:
		return column.String
	default:
		return column.Int64
	}
}

// Nulls is the number of nulls, if the statistics give it. A scan checks them.
func (f *Field) Nulls() (n int64, known bool) { return f.nulls, !f.uncounted }

// The physical types.
const (
	typeBool = iota
	typeInt32
	typeInt64
	typeInt96
	typeFloat
	typeDouble
	typeBytes
	typeFixed
)

// The logical types, by their ids in the union.
const (
	logicalString    = 1
	logicalDecimal   = 5
	logicalDate      = 6
	logicalTime      = 7
	logicalTimestamp = 8
	logicalInt       = 10
	logicalNull      = 11
	logicalOther     = -1
)

// element is a node of the schema.
type element struct {
	Field
	children int64
	repeated bool
	logical  int64
	utc      bool
}

// readSchema fills in Fields, and returns the field of each leaf, or -1 for a part of a nested one.
func (f *File) readSchema(t *thrift) (leaves []int) {
	f.Fields = nil
	var top, below int64 // the nodes still to come at the top level, and under the last field
	for i := range t.items() {
		if i > maxFields {
			unsupported("it has more than %d columns", maxFields)
		}
		e := readElement(t)
		owner := -1
		switch {
		case i == 0:
			top = e.children
			continue
		case below > 0:
			below--
		case e.children > 0 || e.repeated || e.physical < 0:
			f.Fields = append(f.Fields, Field{Name: e.Name, Why: "nested"})
		default:
			owner = len(f.Fields)
			f.Fields = append(f.Fields, e.resolve())
		}
		f.text += len(e.Name)
		if below += e.children; e.children == 0 && e.physical >= 0 {
			leaves = append(leaves, owner)
		}
	}
	if below != 0 || top != int64(len(f.Fields)) {
		damaged("its schema is not a tree")
	}
	return leaves
}

func readElement(t *thrift) element {
	e := element{Field: Field{physical: -1}}
	converted := int64(-1)
	for id := range t.fields() {
		switch id {
		case 1:
			e.physical = t.int()
		case 3:
			repetition := t.int()
			e.optional, e.repeated = repetition == 1, repetition > 1
		case 4:
			if e.Name = t.text(maxName); !utf8.ValidString(e.Name) {
				damaged("the name of a column is not UTF-8")
			}
		case 5:
			e.children = min(t.size(), maxFields)
		case 6:
			converted = t.int()
		case 10:
			e.readLogical(t)
		}
	}
	if e.logical == 0 && converted >= 0 {
		e.convert(converted)
	}
	return e
}

func (e *element) readLogical(t *thrift) {
	for e.logical = range t.fields() {
		for id := range t.fields() {
			timed := e.logical == logicalTime || e.logical == logicalTimestamp
			switch {
			case e.logical == logicalInt && id == 1:
				e.Bits = int(t.int())
			case e.logical == logicalInt && id == 2:
				e.Unsigned = !t.bool()
			case timed && id == 1:
				e.utc = t.bool()
			case timed && id == 2:
				for unit := range t.fields() {
					e.Unit = unitName(unit)
				}
			}
		}
	}
}

// unitName names a unit by its number in Arrow, which Parquet shares.
func unitName(unit int64) string {
	if unit < 0 || unit > 3 {
		damaged("a column has the unknown time unit %d", unit)
	}
	return [...]string{"s", "ms", "us", "ns"}[unit]
}

// convert reads the annotation that came before logical types.
func (e *element) convert(converted int64) {
	switch converted {
	case 0:
		e.logical = logicalString
	case 5:
		e.logical = logicalDecimal
	case 6:
		e.logical = logicalDate
	case 7, 8:
		e.logical, e.Unit = logicalTime, unitName(converted-6)
	case 11, 12, 13, 14, 15, 16, 17, 18:
		e.logical, e.Bits, e.Unsigned = logicalInt, 8<<((converted-11)%4), converted < 15
	default: // readers disagree on the zone of the old timestamps, 9 and 10
		e.logical = logicalOther
	}
}

func (e *element) resolve() Field {
	f := e.Field
	is := func(logical, physical int64) bool { return e.logical == logical && e.physical == physical }
	switch {
	case is(0, typeBool):
		f.Kind = Bool
	case is(0, typeInt32), is(0, typeInt64):
		f.Kind, f.Bits = Int, 8*f.width()
	case is(logicalInt, typeInt32) && (f.Bits == 8 || f.Bits == 16 || f.Bits == 32), is(logicalInt, typeInt64) && f.Bits == 64:
		f.Kind = Int
	case is(0, typeFloat), is(0, typeDouble):
		f.Kind, f.Bits = Float, 8*f.width()
	case is(0, typeInt96):
		f.Kind, f.Unit = Timestamp, "ns"
	case is(0, typeBytes):
		f.Kind = Binary
	case is(logicalString, typeBytes):
		f.Kind = Text
	case is(logicalDate, typeInt32):
		f.Kind = Date
	case is(logicalTime, typeInt32) && f.Unit == "ms", is(logicalTime, typeInt64) && f.Unit > "ms":
		f.Kind = Time
	case is(logicalTimestamp, typeInt64) && f.Unit != "":
		if f.Kind = Timestamp; e.utc {
			f.Zone = "UTC"
		}
	case is(logicalNull, typeInt32):
		f.Kind = Null
	case e.logical == logicalDecimal:
		f.Why = "decimal"
	default:
		f.Why = "of a rare type"
	}
	return f
}

// width is the size of a plain value that is a number.
func (f *Field) width() int {
	switch f.physical {
	case typeInt32, typeFloat:
		return 4
	case typeInt96:
		return 12
	default:
		return 8
	}
}
