package polars

import (
	"cmp"
	"math"
	"strings"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Dtype is a data type. Integers of every width are held as Int64, dates, times
// and durations as microseconds, and a list as the bytes of its elements.
type Dtype struct {
	name, short string
	// physical is 0 for a type whose values are not supported.
	physical column.Type
	// low and high bound an integer.
	low, high int64
	unit      string
	list      bool
}

// The data types.
var (
	Boolean     = Dtype{name: "Boolean", short: "bool", physical: column.Bool}
	Int8        = Dtype{name: "Int8", short: "i8", physical: column.Int64, low: math.MinInt8, high: math.MaxInt8}
	Int16       = Dtype{name: "Int16", short: "i16", physical: column.Int64, low: math.MinInt16, high: math.MaxInt16}
	Int32       = Dtype{name: "Int32", short: "i32", physical: column.Int64, low: math.MinInt32, high: math.MaxInt32}
	Int64       = Dtype{name: "Int64", short: "i64", physical: column.Int64, low: math.MinInt64, high: math.MaxInt64}
	UInt8       = Dtype{name: "UInt8", short: "u8", physical: column.Int64, high: math.MaxUint8}
	UInt16      = Dtype{name: "UInt16", short: "u16", physical: column.Int64, high: math.MaxUint16}
	UInt32      = Dtype{name: "UInt32", short: "u32", physical: column.Int64, high: math.MaxUint32}
	Float64     = Dtype{name: "Float64", short: "f64", physical: column.Float64}
	String      = Dtype{name: "String", short: "str", physical: column.String}
	Categorical = Dtype{name: "Categorical", short: "cat", physical: column.String}
	Date        = Dtype{name: "Date", short: "date", physical: column.Int64}
	Datetime    = Dtype{name: "Datetime", short: "datetime", physical: column.Int64, unit: "us"}
	duration    = Dtype{name: "Duration", short: "duration", physical: column.Int64, unit: "us"}
	nullType    = Dtype{name: "Null", short: "null", physical: column.Bool}
	// Float32 and UInt64 can be named and compared, and hold no values.
	Float32 = Dtype{name: "Float32", short: "f32"}
	UInt64  = Dtype{name: "UInt64", short: "u64"}
	// Unsupported stands for any other type, and cannot even be named.
	Unsupported = Dtype{name: "unknown"}
)

var dtypeType = &vm.Type{Module: "polars.datatypes.classes", Name: "DataType", Vague: true}

// Type implements vm.Value.
func (Dtype) Type() *vm.Type { return dtypeType }

// Range is the least and greatest value of an integer type, and otherwise zeros.
func (d Dtype) Range() (low, high int64) { return d.low, d.high }

// In is a Datetime in another unit. Its values are still microseconds.
func (d Dtype) In(unit string) Dtype {
	d.unit = unit
	return d
}

func (d Dtype) isInteger() bool { return d.high != 0 && !d.list }
func (d Dtype) isNumeric() bool { return d.isInteger() || d == Float64 }
func (d Dtype) isMoment() bool  { return d == Date || d.name == Datetime.name && !d.list }
func (d Dtype) isText() bool    { return d == String || d == Categorical }

func (d Dtype) stored() column.Type {
	if d.list {
		return column.String
	}
	return d.physical
}

func (d Dtype) element() Dtype {
	d.list = false
	return d
}

func (d Dtype) String() string {
	switch {
	case d.list:
		return "List(" + d.element().String() + ")"
	case d.unit == "":
		return d.name
	case d.isMoment():
		return "Datetime(time_unit='" + d.unit + "', time_zone=None)"
	}
	return "Duration(time_unit='" + d.unit + "')"
}

// label is the name in a table's header.
func (d Dtype) label() string {
	switch {
	case d.list:
		return "list[" + d.element().label() + "]"
	case d.unit != "":
		return d.short + "[" + strings.Replace(d.unit, "u", "μ", 1) + "]"
	}
	return d.short
}

// Repr implements vm.Reprer.
func (d Dtype) Repr(*vm.Thread) string { return d.String() }

// Hash implements vm.Hasher. In polars it tells pl.Datetime from its instances, which are equal to it.
func (d Dtype) Hash(t *vm.Thread) uint64 { return vm.Hash(t, vm.Str(d.String())) }

func (d Dtype) matches(other Dtype) bool {
	return d.name == other.name && d.list == other.list && (d.unit == other.unit || d.unit == "" || other.unit == "")
}

// Compare implements vm.Comparer.
func (d Dtype) Compare(t *vm.Thread, op vm.Op, other vm.Value) vm.Value {
	o, ok := other.(Dtype)
	if !ok || op != vm.Eq && op != vm.Ne {
		t.Abstain("a polars data type can only be tested for equality with another")
	}
	return vm.Bool(d.matches(o) == (op == vm.Eq))
}

// Call implements vm.Callable, for pl.Int64() and pl.Datetime("us").
func (d Dtype) Call(t *vm.Thread, args []vm.Value, keywords []vm.Keyword) vm.Value {
	if len(keywords) > 0 || len(args) > 1 || len(args) == 1 && (d != Datetime.In("") || args[0] != vm.Str("us")) {
		t.Abstain("pl.%s() is not supported with these arguments", d.name)
	}
	return d.concrete()
}

func (d Dtype) concrete() Dtype {
	if d.name == Datetime.name || d.name == duration.name {
		d.unit = cmp.Or(d.unit, "us")
	}
	return d
}

// AsDtype reads a data type, or a Python class that stands for one, whose values are supported.
func AsDtype(v vm.Value) (Dtype, bool) {
	switch v := v.(type) {
	case Dtype:
		return v.concrete(), v.physical != 0 && v != nullType && !v.list && v.concrete().unit != "ns" && v.concrete().unit != "ms"
	case *vm.Type:
		d, ok := map[*vm.Type]Dtype{vm.IntType: Int64, vm.FloatType: Float64, vm.StrType: String, vm.BoolType: Boolean}[v]
		return d, ok
	}
	return Dtype{}, false
}

func (c call) dtype(name string) Dtype {
	d, ok := AsDtype(c.Named(name))
	if !ok {
		c.refuse(name)
	}
	return d
}

func dtypeMembers() []vm.Member {
	all := []Dtype{Boolean, Int8, Int16, Int32, Int64, UInt8, UInt16, UInt32, UInt64, Float32, Float64, String, Categorical, Date, Datetime.In(""), duration.In("")}
	members := mapped(all, func(d Dtype) vm.Member { return vm.Member{Name: d.name, Returns: dtypeType, Value: d} })
	return append(members, vm.Member{Name: "Utf8", Returns: dtypeType, Value: String})
}

func dtypeClass() vm.Class {
	test := func(name string, holds func(Dtype) bool) vm.Member {
		return method(name, "", vm.BoolType, func(_ call, d Dtype) vm.Value { return vm.Bool(holds(d)) })
	}
	return vm.Class{Type: dtypeType, Members: []vm.Member{
		test("is_numeric", func(d Dtype) bool { return d.isNumeric() || d == Float32 || d == UInt64 }),
		test("is_integer", func(d Dtype) bool { return d.isInteger() || d == UInt64 }),
		test("is_float", func(d Dtype) bool { return d == Float64 || d == Float32 }),
		test("is_temporal", func(d Dtype) bool { return d.isMoment() || d.matches(duration) }),
	}}
}

// narrowest is the smallest integer type that holds a range.
func narrowest(low, high int64, signed bool) Dtype {
	candidates := []Dtype{UInt8, UInt16, UInt32, UInt64}
	if signed || low < 0 {
		candidates = []Dtype{Int8, Int16, Int32, Int64}
	}
	for _, d := range candidates[:3] {
		if d.low <= low && high <= d.high {
			return d
		}
	}
	return candidates[3]
}

// supertype is the type to which polars casts both columns.
func supertype(a, b Column) (Dtype, bool) {
	if a.loose && !b.loose {
		a, b = b, a
	}
	x, y := a.dtype, b.dtype
	switch {
	case x == y, y == nullType:
		return x, true
	case x == nullType, x == Boolean && y.isNumeric():
		return y, true
	case y == Boolean && x.isNumeric():
		return x, true
	case x.isInteger() && y.isInteger():
		return commonInteger(a, b)
	case x.isNumeric() && y.isNumeric():
		return Float64, true
	case x.isMoment() && y.isMoment() && (x == Date || y == Date):
		return Datetime.In(x.unit + y.unit), true
	}
	return x, false
}

// commonInteger is supertype for integers. A loose one takes the least width that holds it.
func commonInteger(a, b Column) (Dtype, bool) {
	x, y := a.dtype, b.dtype
	if b.loose && !a.loose && x != Int64 {
		value, known := b.expr.Literal()
		if y = narrowest(value.Int, value.Int, x.low < 0); !known || y == UInt64 {
			return x, false
		}
	}
	return narrowest(min(x.low, y.low), max(x.high, y.high), false), true
}
