package vm

import (
	"math"
	"math/big"
)

func (b Bool) int() Int {
	if b {
		return 1
	}
	return 0
}

func isNumber(v Value) bool {
	switch v.(type) {
	case Int, Float, Bool, *BigInt:
		return true
	}
	return false
}

// AsStr returns the text of a str or of an instance of a subclass.
func AsStr(v Value) (string, bool) {
	s, ok := v.(Str)
	if !ok {
		s, ok = Plain(v).(Str)
	}
	return string(s), ok
}

// AsIndex is operator.index(v): an Int or a *BigInt, or nil if v has no __index__.
func AsIndex(t *Thread, v Value) Value {
	switch n := v.(type) {
	case Int, *BigInt:
		return v
	case Bool:
		return n.int()
	case Indexer:
		return n.Index(t)
	case Subclass:
		return AsIndex(t, n.Plain())
	}
	return nil
}

// AsInt is AsIndex for a value that fits in 64 bits.
func AsInt(t *Thread, v Value) (int64, bool) {
	n, ok := AsIndex(t, v).(Int)
	return int64(n), ok
}

// ToIndex is AsInt where CPython requires an integer.
func ToIndex(t *Thread, v Value) int {
	switch n := AsIndex(t, v).(type) {
	case Int:
		return int(n)
	case *BigInt:
		t.Abstain("an integer past 64 bits is not supported here")
	}
	panic(t.lacks(v, "making an integer of", "'%s' object cannot be interpreted as an integer"))
}

// AsFloat converts a real number, as the math module does. It parses no text.
func AsFloat(t *Thread, v Value) (float64, bool) {
	switch n := v.(type) {
	case Float:
		return float64(n), true
	case Int:
		return float64(n), true
	case Bool:
		return float64(n.int()), true
	case *BigInt:
		f, _ := n.Big().Float64()
		if math.IsInf(f, 0) {
			t.Raise(OverflowError, "int too large to convert to float")
		}
		return f, true
	case Floater:
		return n.Float(t), true
	case Indexer:
		return AsFloat(t, n.Index(t))
	case Subclass:
		return AsFloat(t, n.Plain())
	}
	return 0, false
}

// ToFloat is AsFloat where CPython requires a real number.
func ToFloat(t *Thread, v Value) float64 {
	f, ok := AsFloat(t, v)
	if !ok {
		t.lacks(v, "making a float of", "must be real number, not %s")
	}
	return f
}

// Truncate is int(v) for a number, or nil for anything else. It parses no text.
func Truncate(t *Thread, v Value) Value {
	if inter, ok := v.(Inter); ok {
		return inter.Int(t)
	}
	if f, ok := Plain(v).(Float); ok {
		return FloatToInt(t, float64(f))
	}
	return AsIndex(t, v)
}

// FloatToInt is int(f).
func FloatToInt(t *Thread, f float64) Value {
	switch {
	case math.Abs(f) < 1<<63:
		return Int(f)
	case f != f:
		t.Raise(ValueError, "cannot convert float NaN to integer")
	case math.IsInf(f, 0):
		t.Raise(OverflowError, "cannot convert float infinity to integer")
	}
	n, _ := big.NewFloat(f).Int(nil)
	return NewBigInt(n)
}

// ToBig returns a Bool, an Int or a *BigInt as a number that must not be changed.
func ToBig(v Value) *big.Int {
	switch v := v.(type) {
	case Bool:
		return big.NewInt(int64(v.int()))
	case Int:
		return big.NewInt(int64(v))
	}
	return v.(*BigInt).Big()
}
