package vm

import (
	"cmp"
	"math"
	"math/big"
	"reflect"
	"strings"
)

// Compare is "x op y", which a library may answer with any value.
func Compare(t *Thread, op Op, x, y Value) Value {
	if holds, ok := compareCore(t, op, x, y); ok {
		return Bool(holds)
	}
	left, leftAnswers := x.(Comparer)
	if leftAnswers {
		if result := left.Compare(t, op, y); result != nil {
			return result
		}
	}
	right, rightAnswers := y.(Comparer)
	if rightAnswers {
		if result := right.Compare(t, op.Swapped(), x); result != nil {
			return result
		}
	}
	plainX, plainY := Plain(x), Plain(y)
	if holds, ok := compareCore(t, op, plainX, plainY); ok {
		return Bool(holds)
	}
	known := (leftAnswers || IsCore(plainX) || hasOnlyIdentity(x)) && (rightAnswers || IsCore(plainY) || hasOnlyIdentity(y))
	switch {
	case !known:
		return t.Abstain("%s %s %s is not supported", x.Type().Name, op, y.Type().Name)
	case op == Eq || op == Ne:
		return Bool(sameObject(x, y) == (op == Eq))
	}
	e := NewException(TypeError, "'%s' not supported between instances of '%s' and '%s'", op, x.Type().Name, y.Type().Name)
	e.Inexact = !IsCore(x) || !IsCore(y)
	return t.Throw(e)
}

// Holds is bool(x op y).
func Holds(t *Thread, op Op, x, y Value) bool {
	if holds, ok := compareCore(t, op, x, y); ok {
		return holds
	}
	return Truth(t, Compare(t, op, x, y))
}

// Equal is bool(x == y).
func Equal(t *Thread, x, y Value) bool { return Holds(t, Eq, x, y) }

// Less is bool(x < y).
func Less(t *Thread, x, y Value) bool { return Holds(t, Lt, x, y) }

// SameOrEqual is "x is y or x == y", as containers compare their elements.
func SameOrEqual(t *Thread, x, y Value) bool {
	if sameObject(x, y) || Equal(t, x, y) {
		return true
	}
	if isNaN(x) && isNaN(y) {
		t.AbstainHint("test with math.isnan, or drop missing values first", "whether two NaNs are one object decides this result")
	}
	return false
}

func isNaN(v Value) bool {
	switch v := v.(type) {
	case Float:
		return v != v
	case Subclass:
		return isNaN(v.Plain())
	case interface{ IsNaN() bool }:
		return v.IsNaN()
	}
	return false
}

// hasOnlyIdentity reports whether v is known to equal itself and nothing else.
func hasOnlyIdentity(v Value) bool {
	switch v := v.(type) {
	case *Type:
		return !v.Vague && v != BuiltinType && v != IteratorType && v != typeHintType
	case *Namespace, *Function, *Builtin, *Exception, *generator:
		return true
	}
	return false
}

func sameObject(x, y Value) bool {
	switch x.(type) {
	case Str, Int, Float, Tuple:
		return false
	case none, ellipsis, Bool, *List, *Dict:
		return x == y
	case stamped:
		if x != y {
			mustNotBeCopies(x, y)
		}
	}
	return reflect.TypeOf(x).Kind() == reflect.Pointer && x == y
}

// Singleton marks a library's value that is the only one of its class, such as pandas.NA.
type Singleton interface{ Singleton() }

// Identical is "x is y". It abstains where CPython's answer depends on what it happens to share.
func Identical(t *Thread, x, y Value) bool {
	if x == None || y == None {
		return x == y
	}
	if x.Type() != y.Type() {
		return false
	}
	switch a := x.(type) {
	case ellipsis, Bool, *DictView, *Namespace, *Function, *Exception, *generator:
		return x == y
	case *List, *Dict:
		if x != y && mayBeCopies(x, y) != nil && Equal(t, x, y) {
			mustNotBeCopies(x, y)
		}
		return x == y
	case stamped:
		return sameObject(x, y)
	case *Type:
		a.mustBeNamed(t)
		return x == y
	case Singleton:
		return true
	case Int:
		if x != y || a >= -5 && a <= 256 {
			return x == y
		}
	case Str, Bytes:
		if x != y {
			return false
		}
	case Float:
		if x != y && (!isNaN(x) || !isNaN(y)) {
			return false
		}
	case *Set:
		if !a.Frozen {
			return x == y
		}
	}
	if _, number := x.(*BigInt); !number && sameObject(x, y) {
		return true
	}
	panic(t.AbstainHint("compare with ==", "'is' between two values of type %s is not supported", x.Type().Name))
}

func compareFloats(op Op, x, y float64) bool {
	switch op {
	case Eq:
		return x == y
	case Ne:
		return x != y
	case Lt:
		return x < y
	case Le:
		return x <= y
	case Gt:
		return x > y
	}
	return x >= y
}

func compareCore(t *Thread, op Op, x, y Value) (holds, ok bool) {
	switch a := x.(type) {
	case Int:
		if b, ok := y.(Int); ok {
			return op.Holds(cmp.Compare(a, b)), true
		}
		return compareNumbers(op, x, y)
	case Float:
		if b, ok := y.(Float); ok {
			return compareFloats(op, float64(a), float64(b)), true
		}
		return compareNumbers(op, x, y)
	case Bool, *BigInt:
		return compareNumbers(op, x, y)
	case Str:
		if b, ok := y.(Str); ok {
			if op == Eq {
				return a == b, true
			}
			return op.Holds(strings.Compare(string(a), string(b))), true
		}
	case Bytes:
		if b, ok := y.(Bytes); ok {
			return op.Holds(cmp.Compare(a, b)), true
		}
	case Tuple:
		if b, ok := y.(Tuple); ok {
			return compareSequences(t, op, a, b), true
		}
	case *List:
		if b, ok := y.(*List); ok {
			if a.Len() != b.Len() && op <= Ne {
				return op == Ne, true
			}
			return compareSequences(t, op, Items(t, a), Items(t, b)), true
		}
	case *Dict:
		if b, ok := y.(*Dict); ok && op <= Ne {
			return equalDicts(t, a, b) == (op == Eq), true
		}
	case Range:
		if b, ok := y.(Range); ok && op <= Ne {
			n := a.Len()
			return (n == b.Len() && (n == 0 || a.Start == b.Start && (n == 1 || a.Step == b.Step))) == (op == Eq), true
		}
	case *Set, *DictView:
		if isSetLike(x) && isSetLike(y) {
			return compareSets(t, op, x, y), true
		}
	}
	return false, false
}

func compareNumbers(op Op, x, y Value) (holds, ok bool) {
	if a, ok := exactFloat(x); ok {
		if b, ok := exactFloat(y); ok {
			return compareFloats(op, a, b), true
		}
	}
	if !isNumber(y) {
		return false, false
	}
	if isNaN(x) || isNaN(y) {
		return op == Ne, true
	}
	return op.Holds(bigFloat(x).Cmp(bigFloat(y))), true
}

// exactFloat returns a number that a float64 holds without rounding.
func exactFloat(v Value) (float64, bool) {
	switch v := v.(type) {
	case Float:
		return float64(v), true
	case Int:
		return float64(v), math.Abs(float64(v)) < 1<<53
	case Bool:
		return float64(v.int()), true
	}
	return 0, false
}

func bigFloat(v Value) *big.Float {
	if f, ok := v.(Float); ok {
		return big.NewFloat(float64(f))
	}
	return new(big.Float).SetInt(ToBig(v))
}

func compareSequences(t *Thread, op Op, x, y []Value) bool {
	t.Descend()
	defer t.Ascend()
	for i := range min(len(x), len(y)) {
		if SameOrEqual(t, x[i], y[i]) {
			continue
		}
		if op <= Ne {
			return op == Ne
		}
		return Holds(t, op, x[i], y[i])
	}
	return op.Holds(cmp.Compare(len(x), len(y)))
}

func equalDicts(t *Thread, x, y *Dict) bool {
	if x.Len() != y.Len() {
		return false
	}
	t.Descend()
	defer t.Ascend()
	for key, value := range x.All() {
		if other := y.Get(t, key); other == nil || !SameOrEqual(t, value, other) {
			return false
		}
	}
	return true
}

func isSetLike(v Value) bool {
	switch v := v.(type) {
	case *Set:
		return true
	case *DictView:
		return v.Class != DictValuesType
	}
	return false
}

func compareSets(t *Thread, op Op, x, y Value) bool {
	switch op {
	case Ne:
		return !compareSets(t, Eq, x, y)
	case Gt, Ge:
		return compareSets(t, op.Swapped(), y, x)
	}
	if !op.Holds(cmp.Compare(Len(t, x), Len(t, y))) {
		return false
	}
	t.Descend()
	defer t.Ascend()
	for element := range IterateUnordered(t, x) {
		if !Contains(t, y, element) {
			return false
		}
	}
	return true
}
