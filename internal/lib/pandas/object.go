package pandas

import (
	"encoding/binary"
	"math"
	"math/big"
	"strconv"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// A value of an object column is stored as a tag and a payload, and a null is
// NaN. A number's payload is its numpy dtype, or zero for Python's own, and eight bytes.
const (
	tagBool byte = iota
	tagInt
	tagFloat
	tagStr
	tagNone
	tagBig   // decimal digits
	tagDtype // the place of a dtype in the run's objects
	tagOther // the place of any other value there
)

// These tags follow the kinds that have none.
const (
	tagNaT   byte = iota + 10
	tagTime       // a temporal and eight bytes
	tagTexts      // a list of str, each after its length
)

// kinds is a set of tags, and kindNaN.
type kinds uint64

const (
	kindBool kinds = 1 << iota
	kindInt
	kindFloat
	kindStr
	kindNone
	kindBig
	kindDtype
	kindOther
	kindNaN
	// kindNarrow accompanies a numpy scalar of a dtype other than bool, int64 and float64.
	kindNarrow

	kindNaT
	_ // tagTime has a kind for each temporal
	// kindTexts accompanies kindOther.
	kindTexts

	kindMissing = kindNone | kindNaN | kindNaT
	kindNumeric = kindBool | kindInt | kindFloat
)

func (k kinds) within(others kinds) bool { return k&^others == 0 }

func appendNumber(dst []byte, tag byte, d numpy.Dtype, bits uint64) []byte {
	return binary.LittleEndian.AppendUint64(append(dst, tag, byte(d)), bits)
}

// AppendObjectStr appends a str as an object column stores it. NaN is stored as a null.
func AppendObjectStr(dst, text []byte) []byte { return append(append(dst, tagStr), text...) }

// AppendObjectInt appends an int as an object column stores it.
func AppendObjectInt(dst []byte, x int64) []byte { return appendNumber(dst, tagInt, 0, uint64(x)) }

// AppendObjectBig appends an int of any size as an object column stores it.
func AppendObjectBig(dst []byte, x *big.Int) []byte {
	if x.IsInt64() {
		return AppendObjectInt(dst, x.Int64())
	}
	return x.Append(append(dst, tagBig), 10)
}

// AppendObjectFloat appends a float as an object column stores it.
func AppendObjectFloat(dst []byte, x float64) []byte {
	return appendNumber(dst, tagFloat, 0, math.Float64bits(x))
}

// AppendObjectBool appends a bool as an object column stores it.
func AppendObjectBool(dst []byte, b bool) []byte {
	if b {
		return appendNumber(dst, tagBool, 0, 1)
	}
	return appendNumber(dst, tagBool, 0, 0)
}

// objects holds the values that have no form as bytes, such as lists, for the length of a run.
type objects struct {
	values []vm.Value
	dtypes map[Dtype]int
}

func objectsOf(t *vm.Thread) *objects {
	return vm.Local(t, (*objects)(nil), func() *objects { return &objects{dtypes: map[Dtype]int{}} })
}

func (o *objects) add(v vm.Value) (tag byte, place int) {
	tag = tagOther
	if d, ok := v.(Dtype); ok {
		if place, seen := o.dtypes[d]; seen {
			return tagDtype, place
		}
		tag, o.dtypes[d] = tagDtype, len(o.values)
	}
	o.values = append(o.values, v)
	return tag, len(o.values) - 1
}

func encodeObject(t *vm.Thread, v vm.Value) column.Scalar {
	var buffer [32]byte
	p := buffer[:0]
	switch x := numpy.Item(v).(type) {
	case vm.Str:
		return column.OfText(string(rune(tagStr)) + string(x))
	case *vm.BigInt:
		return column.OfText(string(AppendObjectBig(p, x.Big())))
	case vm.Bool:
		p = AppendObjectBool(p, bool(x))
	case vm.Int:
		p = AppendObjectInt(p, int64(x))
	case vm.Float:
		p = AppendObjectFloat(p, float64(x))
	default:
		if v == vm.None {
			return column.OfText(string(rune(tagNone)))
		}
		if v == NaT {
			return column.OfText(string(rune(tagNaT)))
		}
		if x, ok := tickOf(v); ok {
			return column.OfText(string(x.appendObject(p)))
		}
		tag, place := objectsOf(t).add(v)
		p = appendNumber(p, tag, 0, uint64(place))
	}
	p[1] = byte(numpy.DtypeOf(v))
	return column.OfText(string(p))
}

func payload(p []byte) uint64 { return binary.LittleEndian.Uint64(p[2:]) }

func decodeObject(t *vm.Thread, s column.Scalar) vm.Value {
	if s.Null {
		return nan
	}
	switch s.Text[0] {
	case tagStr:
		return vm.Str(s.Text[1:])
	case tagNone:
		return vm.None
	case tagNaT:
		return NaT
	case tagTime:
		return tickIn([]byte(s.Text)).value()
	case tagTexts:
		return decodeTexts([]byte(s.Text))
	case tagBig:
		n, _ := new(big.Int).SetString(s.Text[1:], 10)
		return vm.NewBigInt(n)
	}
	bits := payload([]byte(s.Text))
	stored := column.Scalar{Bool: bits != 0, Int: int64(bits), Float: math.Float64frombits(bits)}
	switch tag := s.Text[0]; {
	case tag > tagFloat:
		return objectsOf(t).values[bits]
	case s.Text[1] != 0:
		return numpy.Box(numpy.Dtype(s.Text[1]), stored)
	default:
		return numpy.BoxPlain([...]numpy.Dtype{numpy.Bool, numpy.Int64, numpy.Float64}[tag], stored)
	}
}

// numberIn is the value of a stored bool, int or float.
func numberIn(p []byte) float64 {
	if p[0] == tagFloat {
		return math.Float64frombits(payload(p))
	}
	return float64(int64(payload(p)))
}

func kindOf(p []byte) kinds {
	k := kinds(1) << p[0]
	switch {
	case p[0] == tagTime:
		return temporal(p[1]).kind()
	case p[0] == tagTexts:
		return k | kindOther
	case p[0] > tagFloat:
		return k
	}
	if math.IsNaN(numberIn(p)) {
		k = kindNaN
	}
	if d := numpy.Dtype(p[1]); d != 0 && d != numpy.Bool && d != numpy.Int64 && d != numpy.Float64 {
		k |= kindNarrow
	}
	return k
}

func kindAt(v *column.Vector, row int) kinds {
	if v.Missing(row) {
		return kindNaN
	}
	return kindOf(v.Text(row))
}

// kindsIn finds the kinds of value in an object column.
func kindsIn(t *vm.Thread, rows *engine.Rows, c *Column) kinds {
	return kinds(fold(t, rows, engine.NewAggregate("object kinds", column.Int64, func(states engine.States[kinds], args []column.Vector) {
		for row := range states.Len() {
			*states.At(row) |= kindAt(&args[0], row)
		}
	}, func(k *kinds, w *column.Writer) { w.Int(int64(*k)) }, c.Expr)).Int)
}

// appendObjectKey appends bytes that are equal where Python's values are, as
// 1, 1.0 and True, and that put numbers in order before strings.
func appendObjectKey(dst, p []byte) []byte {
	var x float64
	switch p[0] {
	case tagBool, tagInt, tagFloat:
		x = numberIn(p) + 0 // makes -0.0 positive
	case tagBig:
		x, _ = strconv.ParseFloat(string(p[1:]), 64)
	case tagTime:
		return tickIn(p).appendKey(dst)
	default:
		return append(dst, p...)
	}
	bits := math.Float64bits(x)
	if x < 0 {
		bits = ^bits
	} else {
		bits |= 1 << 63
	}
	dst = binary.BigEndian.AppendUint64(append(dst, tagFloat), bits)
	if math.Abs(x) < 1<<53 || math.IsInf(x, 0) && p[0] == tagFloat {
		return dst
	}
	// Large integers share a float, so what it leaves over tells them apart.
	exact := new(big.Int)
	switch p[0] {
	case tagBig:
		exact.SetString(string(p[1:]), 10)
	case tagInt:
		exact.SetInt64(int64(payload(p)))
	default:
		big.NewFloat(x).Int(exact)
	}
	digits := exact.Append(nil, 10)
	if x < 0 {
		for i := range digits {
			digits[i] = ^digits[i]
		}
		return append(binary.BigEndian.AppendUint32(dst, ^uint32(len(digits))), digits...)
	}
	return append(binary.BigEndian.AppendUint32(dst, uint32(len(digits))), digits...)
}

// mapObjects computes a column from the values of an object column, and leaves missing ones missing.
func mapObjects(name string, result column.Type, c *Column, write func(w *column.Writer, p []byte)) *engine.Expr {
	return engine.MapRows(name, result, func(w *column.Writer, args []column.Vector, row int) {
		if kindAt(&args[0], row)&kindMissing != 0 {
			w.Null()
		} else {
			write(w, args[0].Text(row))
		}
	}, c.Expr)
}

// toObjects converts a column to Python's own values.
func toObjects(t *vm.Thread, c *Column) *Column {
	d := c.Dtype()
	if d != Str && !isNumeric(d) {
		return extensionObjects(t, c)
	}
	return NewColumn(numpy.Object, engine.MapRows("objects of "+d.String(), column.String, func(w *column.Writer, args []column.Vector, row int) {
		var buffer [64]byte
		switch v := &args[0]; {
		case v.Missing(row):
			w.Null()
		case v.Type == column.String:
			w.Text(AppendObjectStr(buffer[:0], v.Text(row)))
		case v.Type == column.Bool:
			w.Text(AppendObjectBool(buffer[:0], v.Bools[row]))
		case v.Type == column.Float64:
			w.Text(AppendObjectFloat(buffer[:0], v.Floats[row]))
		case d == numpy.Uint64:
			w.Text(AppendObjectBig(buffer[:0], new(big.Int).SetUint64(uint64(v.Ints[row]))))
		default:
			w.Text(AppendObjectInt(buffer[:0], v.Ints[row]))
		}
	}, c.Expr))
}

// fromObjects converts an object column to bool, int64, float64 or str, which its values must fit.
func fromObjects(c *Column, to Dtype) *Column {
	return NewColumn(to, mapObjects("objects as "+to.String(), to.Physical(), c, func(w *column.Writer, p []byte) {
		switch {
		case to == Str:
			w.Text(p[1:])
		case p[0] == tagTime && isTemporal(to):
			w.Int(tickIn(p).mustBeIn(to.(temporal)))
		case p[0] > tagFloat: // only in rows that a filter has since removed
			w.Null()
		case to == numpy.Bool:
			w.Bool(payload(p) != 0)
		case to == numpy.Int64:
			w.Int(int64(payload(p)))
		default:
			w.Float(numberIn(p))
		}
	}))
}

// inferredDtype is the dtype that pandas gives to Python values of these kinds.
func inferredDtype(t *vm.Thread, k kinds) Dtype {
	switch {
	case k == 0 || k == kindNone:
		return numpy.Object
	case k&(kindTimes|kindNaT) != 0:
		return inferredTemporal(t, k)
	case k == kindBool:
		return numpy.Bool
	case k == kindInt:
		return numpy.Int64
	case k.within(kindInt | kindFloat | kindMissing):
		return numpy.Float64
	case k.within(kindStr | kindMissing):
		return Str
	case k.within(kindInt | kindFloat | kindMissing | kindBig | kindNarrow):
		t.Abstain("inferring a dtype from very large integers or narrow numpy scalars is not supported")
	}
	return numpy.Object
}

// inferred gives an object column of these kinds the dtype that pandas would.
func inferred(t *vm.Thread, c *Column, k kinds) *Column {
	if d := inferredDtype(t, k); d != numpy.Object {
		return fromObjects(c, d)
	}
	return c
}
