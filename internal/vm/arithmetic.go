package vm

import (
	"math"
	"math/big"
	"math/bits"

	"github.com/skilleffect/skilleffect/internal/libm"
	"github.com/skilleffect/skilleffect/internal/vm/pymath"
)

// maxIntBits keeps one operation on integers, which cannot be interrupted, to about a second.
const maxIntBits = 1 << 23

// arithmetic is "x op y" for two core numbers, or nil.
func arithmetic(t *Thread, op Op, x, y Value) Value {
	switch a := x.(type) {
	case Int:
		switch b := y.(type) {
		case Int:
			return intBinary(t, op, a, b)
		case Float:
			return floatBinary(t, op, float64(a), float64(b))
		}
	case Float:
		switch b := y.(type) {
		case Float:
			return floatBinary(t, op, float64(a), float64(b))
		case Int:
			return floatBinary(t, op, float64(a), float64(b))
		}
	case Bool, *BigInt:
	default:
		return nil
	}
	if !isNumber(y) {
		return nil
	}
	if x.Type() == FloatType || y.Type() == FloatType {
		if op > Pow {
			return nil
		}
		return floatBinary(t, op, ToFloat(t, x), ToFloat(t, y))
	}
	a, aSmall := AsIndex(t, x).(Int)
	b, bSmall := AsIndex(t, y).(Int)
	if !aSmall || !bSmall {
		return bigBinary(t, op, ToBig(x), ToBig(y))
	}
	result := intBinary(t, op, a, b)
	if op >= And && op <= Xor && x.Type() == BoolType && y.Type() == BoolType {
		return Bool(result != Int(0))
	}
	return result
}

func intBinary(t *Thread, op Op, x, y Int) Value {
	switch op {
	case Add:
		if sum := x + y; (sum > x) == (y > 0) {
			return t.int(sum)
		}
	case Sub:
		if difference := x - y; (difference < x) == (y > 0) {
			return t.int(difference)
		}
	case Mul:
		if high, low := bits.Mul64(magnitude(x), magnitude(y)); high == 0 && low < 1<<63 {
			return t.int(x * y)
		}
	case TrueDiv:
		if y != 0 && magnitude(x) <= 1<<53 && magnitude(y) <= 1<<53 {
			return t.float(float64(x) / float64(y))
		}
	case FloorDiv, Mod:
		if y == 0 || y == -1 {
			break
		}
		quotient, remainder := x/y, x%y
		if remainder != 0 && (remainder < 0) != (y < 0) {
			quotient, remainder = quotient-1, remainder+y
		}
		if op == Mod {
			return t.int(remainder)
		}
		return t.int(quotient)
	case Pow:
		if y >= 0 && y < 63 && Int(bits.Len64(magnitude(x)))*y < 63 {
			power := Int(1)
			for range y {
				power *= x
			}
			return power
		}
	case And:
		return x & y
	case Or:
		return x | y
	case Xor:
		return x ^ y
	case LShift:
		if y >= 0 && y < 63 && x<<y>>y == x {
			return x << y
		}
	case RShift:
		if y >= 0 {
			return x >> y
		}
	}
	return bigBinary(t, op, big.NewInt(int64(x)), big.NewInt(int64(y)))
}

func magnitude(n Int) uint64 {
	if n < 0 {
		return uint64(-n)
	}
	return uint64(n)
}

func reserveBits(t *Thread, size float64) {
	if size > maxIntBits {
		t.Abstain("an integer of more than %d bits is not supported", maxIntBits)
	}
	t.Reserve(sizeOf(int(size) / 8))
}

func bigBinary(t *Thread, op Op, x, y *big.Int) Value {
	t.Reserve(sizeOf(x.BitLen() / 8))
	z := new(big.Int)
	switch op {
	case Add:
		z.Add(x, y)
	case Sub:
		z.Sub(x, y)
	case Mul:
		reserveBits(t, float64(x.BitLen()+y.BitLen()))
		z.Mul(x, y)
	case TrueDiv:
		return bigTrueDiv(t, x, y)
	case FloorDiv, Mod:
		return bigDivMod(t, op, x, y)
	case Pow:
		if y.Sign() < 0 {
			return floatBinary(t, Pow, ToFloat(t, NewBigInt(x)), ToFloat(t, NewBigInt(y)))
		}
		if x.BitLen() > 1 {
			exponent, _ := y.Float64()
			reserveBits(t, float64(x.BitLen()-1)*exponent)
		}
		z.Exp(x, y, nil)
	case And:
		z.And(x, y)
	case Or:
		z.Or(x, y)
	case Xor:
		z.Xor(x, y)
	case LShift, RShift:
		if y.Sign() < 0 {
			t.Raise(ValueError, "negative shift count")
		}
		count, _ := y.Float64()
		if op == RShift {
			z.Rsh(x, uint(min(count, float64(x.BitLen()))))
		} else if x.Sign() != 0 {
			reserveBits(t, float64(x.BitLen())+count)
			z.Lsh(x, uint(count))
		}
	default:
		return nil
	}
	return NewBigInt(z)
}

func bigTrueDiv(t *Thread, x, y *big.Int) Value {
	if y.Sign() == 0 {
		t.Raise(ZeroDivisionError, "division by zero")
	}
	if x.BitLen()+y.BitLen() > maxIntBits/16 {
		t.Abstain("dividing integers of this size with / is not supported")
	}
	quotient, _ := new(big.Rat).SetFrac(x, y).Float64()
	if math.IsInf(quotient, 0) {
		t.Raise(OverflowError, "integer division result too large for a float")
	}
	if (x.Sign() < 0) != (y.Sign() < 0) {
		return Float(math.Copysign(quotient, -1))
	}
	return Float(quotient)
}

func bigDivMod(t *Thread, op Op, x, y *big.Int) Value {
	switch {
	case y.Sign() == 0 && op == Mod:
		t.Raise(ZeroDivisionError, "integer modulo by zero")
	case y.Sign() == 0:
		t.Raise(ZeroDivisionError, "integer division or modulo by zero")
	}
	quotient, remainder := new(big.Int).QuoRem(x, y, new(big.Int))
	if remainder.Sign() == -y.Sign() {
		quotient.Sub(quotient, big.NewInt(1))
		remainder.Add(remainder, y)
	}
	if op == Mod {
		return NewBigInt(remainder)
	}
	return NewBigInt(quotient)
}

func floatBinary(t *Thread, op Op, x, y float64) Value {
	switch op {
	case Add:
		return t.float(x + y)
	case Sub:
		return t.float(x - y)
	case Mul:
		return t.float(x * y)
	case TrueDiv:
		if y == 0 {
			t.Raise(ZeroDivisionError, "float division by zero")
		}
		return t.float(x / y)
	case FloorDiv:
		if y == 0 {
			t.Raise(ZeroDivisionError, "float floor division by zero")
		}
		quotient, _ := pymath.DivMod(x, y)
		return Float(quotient)
	case Mod:
		if y == 0 {
			t.Raise(ZeroDivisionError, "float modulo")
		}
		_, remainder := pymath.DivMod(x, y)
		return Float(remainder)
	case Pow:
		return floatPow(t, x, y)
	}
	return nil
}

func floatPow(t *Thread, x, y float64) Value {
	finite := math.Abs(x) <= math.MaxFloat64 && math.Abs(y) <= math.MaxFloat64
	switch {
	case finite && x == 0 && y < 0:
		t.Raise(ZeroDivisionError, "0.0 cannot be raised to a negative power")
	case finite && x < 0 && y != math.Trunc(y):
		t.Abstain("a negative number to a fractional power is complex, which is not supported")
	}
	power := libm.Pow(x, y)
	if finite && math.IsInf(power, 0) {
		t.Throw(&Exception{Class: OverflowError, Args: Tuple{Int(34), Str("Numerical result out of range")}})
	}
	return Float(power)
}
