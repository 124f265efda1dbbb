package vm

import (
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/mem"
)

// Unary is -v, +v, ~v or abs(v).
func Unary(t *Thread, op Op, v Value) Value {
	switch x := v.(type) {
	case Bool:
		return Unary(t, op, x.int())
	case Int:
		switch {
		case op == Invert:
			return ^x
		case op == Pos, op == Abs && x >= 0:
			return v
		}
		return intBinary(t, Sub, 0, x)
	case *BigInt:
		switch {
		case op == Invert:
			return NewBigInt(new(big.Int).Not(x.Big()))
		case op == Pos, op == Abs && x.Big().Sign() > 0:
			return v
		}
		return NewBigInt(new(big.Int).Neg(x.Big()))
	case Float:
		switch op {
		case Neg:
			return -x
		case Pos:
			return v
		case Abs:
			return Float(math.Abs(float64(x)))
		}
	case UnaryOperand:
		if result := x.Unary(t, op); result != nil {
			return result
		}
	}
	name := op.String()
	if op != Abs {
		name = "unary " + name
	}
	return t.lacks(v, "applying "+name+" to", "bad operand type for "+name+": '%s'")
}

// Binary is "x op y".
func Binary(t *Thread, op Op, x, y Value) Value { return binary(t, op, x, y, false) }

func binary(t *Thread, op Op, x, y Value, inPlace bool) Value {
	if result := coreBinary(t, op, x, y); result != nil {
		return result
	}
	left, leftAnswers := x.(BinaryOperand)
	if leftAnswers {
		if result := left.Binary(t, op, y, false); result != nil {
			return result
		}
	}
	if right, ok := y.(BinaryOperand); ok {
		if result := right.Binary(t, op, x, true); result != nil {
			return result
		}
	}
	if result := inheritedBinary(t, op, x, y); result != nil {
		return result
	}
	if !IsCore(x) || !IsCore(y) {
		return t.Abstain("%s %s %s is not supported", x.Type().Name, op, y.Type().Name)
	}
	return operandError(t, op, x, y, inPlace)
}

// inheritedBinary leaves out numbers and dicts, whose subclasses have results of their own class.
func inheritedBinary(t *Thread, op Op, x, y Value) Value {
	inherited := func(v Value) Value {
		switch plain := Plain(v); plain.(type) {
		case Str, Bytes, Tuple, *List:
			return plain
		}
		return v
	}
	return coreBinary(t, op, inherited(x), inherited(y))
}

func isSequence(v Value) bool {
	switch v.(type) {
	case Str, Bytes, Tuple, *List:
		return true
	}
	return false
}

func operandError(t *Thread, op Op, x, y Value, inPlace bool) Value {
	a, b := x.Type().Name, y.Type().Name
	switch {
	case op == Add && x.Type() == BytesType:
		t.Raise(TypeError, "can't concat %s to bytes", b)
	case op == Add && isSequence(x):
		t.Raise(TypeError, `can only concatenate %s (not "%s") to %s`, a, b, a)
	case op == Mul && isSequence(x):
		t.Raise(TypeError, "can't multiply sequence by non-int of type '%s'", b)
	case op == Mul && isSequence(y) && (!inPlace || !IsIterable(x)):
		t.Raise(TypeError, "can't multiply sequence by non-int of type '%s'", a)
	case op == Mul && isSequence(y):
		t.RaiseInexact(TypeError, "unsupported operand type(s) for *=: '%s' and '%s'", a, b)
	case op == Mod && x.Type() == BytesType:
		t.Abstain("formatting bytes with %% is not supported")
	}
	symbol := op.String()
	if inPlace {
		symbol += "="
	} else if op == Pow {
		symbol = "** or pow()"
	}
	return t.Raise(TypeError, "unsupported operand type(s) for %s: '%s' and '%s'", symbol, a, b)
}

func coreBinary(t *Thread, op Op, x, y Value) Value {
	if result := arithmetic(t, op, x, y); result != nil {
		return result
	}
	switch op {
	case Add:
		return concatenate(t, x, y)
	case Mul:
		if isSequence(y) {
			x, y = y, x
		}
		if isSequence(x) && IsCore(y) && AsIndex(t, y) != nil {
			return repeat(t, x, ToIndex(t, y))
		}
	case Mod:
		if format, ok := x.(Str); ok {
			return Str(Percent(t, string(format), y))
		}
	case Or, And, Sub, Xor:
		return combine(t, op, x, y)
	}
	return nil
}

func sizeOf(bytes int) mem.Bytes { return mem.Bytes(bytes) }

func concatenate(t *Thread, x, y Value) Value {
	if x.Type() != y.Type() || !isSequence(x) || !isSequence(y) {
		return nil
	}
	switch a := x.(type) {
	case Str:
		return Str(t.appendText(string(a), string(y.(Str))))
	case Bytes:
		t.Reserve(sizeOf(len(a) + len(y.(Bytes))))
		return a + y.(Bytes)
	}
	if list, ok := x.(*List); ok && (list.far != nil || y.(*List).far != nil) {
		joined := ListOf(t, x)
		joined.Extend(t, y)
		return joined
	}
	a, b := Items(t, x), Items(t, y)
	t.Reserve(ValueSize.Times(int64(len(a) + len(b))))
	return sequenceLike(x, slices.Concat(a, b))
}

// appendText is a + b. It keeps room after a long result, so that "text += piece" in a loop takes linear time.
func (t *Thread) appendText(a, b string) string {
	size := len(a) + len(b)
	if len(a) < 1024 {
		t.Reserve(sizeOf(size))
		return a + b
	}
	if !sameText(t.growing.String(), a) || size > t.growing.Cap() {
		room := size + size/8
		t.Reserve(sizeOf(room))
		t.growing.Reset()
		t.growing.Grow(room)
		t.growing.WriteString(a)
	}
	t.growing.WriteString(b)
	return t.growing.String()
}

func sequenceLike(model Value, items []Value) Value {
	if model.Type() == TupleType {
		return Tuple(items)
	}
	return NewList(items...)
}

func repeat(t *Thread, sequence Value, times int) Value {
	times = max(times, 0)
	switch s := sequence.(type) {
	case Str:
		t.Reserve(sizeOf(len(s)).Times(int64(times)))
		return Str(strings.Repeat(string(s), times))
	case Bytes:
		return Bytes(repeat(t, Str(s), times).(Str))
	}
	items := Items(t, sequence)
	t.Reserve(ValueSize.Times(int64(len(items))).Times(int64(times)))
	return sequenceLike(sequence, slices.Repeat(items, times))
}

func combine(t *Thread, op Op, x, y Value) Value {
	switch a := x.(type) {
	case *Set:
		if b, ok := y.(*Set); ok {
			return a.Combine(t, op, b)
		}
	case *Dict:
		if b, ok := y.(*Dict); ok && op == Or {
			merged := a.Copy(t)
			merged.Update(t, b)
			return merged
		}
	}
	isView := func(v Value) bool { return v.Type() == DictKeysType || v.Type() == DictItemsType }
	if isView(x) || isView(y) && IsCore(x) {
		if x.Type() == DictItemsType || y.Type() == DictItemsType {
			t.AbstainHint("make sets of both sides first", "%s on items() is not supported", op)
		}
		return NewSet(t, x).Combine(t, op, NewSet(t, y))
	}
	if op == Or && isTypeHint(x) && isTypeHint(y) && (x != None || y != None) {
		return union(x, y)
	}
	return nil
}

// InPlace is "x op= y". It returns the value to store.
func InPlace(t *Thread, op Op, x, y Value) Value {
	switch a := x.(type) {
	case *List:
		if _, overrides := y.(BinaryOperand); op == Add && overrides && !IsCore(Plain(y)) {
			t.AbstainHint("use extend()", "list += %s is not supported", y.Type().Name)
		}
		if op == Add {
			a.Extend(t, y)
			return a
		}
		if op == Mul && IsCore(y) {
			a.Become(binary(t, op, x, y, true).(*List))
			return a
		}
		if op == Mul {
			t.Abstain("list *= %s is not supported", y.Type().Name)
		}
	case *Set:
		if b, ok := y.(*Set); ok && !a.Frozen && (op == Or || op == And || op == Sub || op == Xor) {
			a.CombineInPlace(t, op, b)
			return a
		}
	case *Dict:
		if op == Or {
			a.Update(t, y)
			return a
		}
	case InPlaceOperand:
		if result := a.InPlace(t, op, y); result != nil {
			return result
		}
	case Subclass:
		if _, mutable := mutablePlain(x); mutable {
			t.Abstain("%s %s= %s is not supported", x.Type().Name, op, y.Type().Name)
		}
	}
	return binary(t, op, x, y, true)
}
