package engine

import (
	"encoding/binary"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

type number interface{ int64 | float64 }

func numeric(name string, a, b *Expr, ints func(out, a, b []int64), floats func(out, a, b []float64)) *Expr {
	if a.Type() == column.Int64 {
		return Binary(name, a, b, ints)
	}
	return Binary(name, a, b, floats)
}

// Add is a + b, for two Int64 columns, which wrap, or two Float64 columns.
func Add(a, b *Expr) *Expr { return numeric("+", a, b, add, inVectors(adding, add)) }

// Subtract is a - b, with the types of Add.
func Subtract(a, b *Expr) *Expr {
	return numeric("-", a, b, subtract, inVectors(subtracting, subtract))
}

// Multiply is a * b, with the types of Add.
func Multiply(a, b *Expr) *Expr {
	return numeric("*", a, b, multiply, inVectors(multiplying, multiply))
}

// Divide is a / b in floating point, for any two columns that cast to Float64.
func Divide(a, b *Expr) *Expr {
	return Binary("/", Cast(a, column.Float64), Cast(b, column.Float64), inVectors(dividing, divide))
}

// AddSingles is Add for floats, with each result rounded to float32.
func AddSingles(a, b *Expr) *Expr { return inSingles("+", a, b, inVectors(adding, add)) }

// SubtractSingles is Subtract in float32.
func SubtractSingles(a, b *Expr) *Expr { return inSingles("-", a, b, inVectors(subtracting, subtract)) }

// MultiplySingles is Multiply in float32.
func MultiplySingles(a, b *Expr) *Expr { return inSingles("*", a, b, inVectors(multiplying, multiply)) }

// DivideSingles is Divide in float32.
func DivideSingles(a, b *Expr) *Expr { return inSingles("/", a, b, inVectors(dividing, divide)) }

// inSingles rounds twice, which gives what one operation on two float32 values does.
func inSingles(name string, a, b *Expr, loop func(out, a, b []float64)) *Expr {
	return Binary(name+" in float32", a, b, func(out, a, b []float64) {
		loop(out, a, b)
		for i := vectorRoundToSingles(out); i < len(out); i++ {
			out[i] = float64(float32(out[i]))
		}
	})
}

// operation is arithmetic that vector instructions do, with the same result to the bit.
type operation int

const (
	adding operation = iota
	subtracting
	multiplying
	dividing
)

// inVectors leaves to loop only what vector instructions do not do.
func inVectors(op operation, loop func(out, a, b []float64)) func(out, a, b []float64) {
	return func(out, a, b []float64) {
		done := vectorArithmetic(op, out, a, b)
		loop(out[done:], a[done:], b[done:])
	}
}

func divide(out, a, b []float64) {
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		out[i] = a[i] / b[i]
	}
}

func add[T number](out, a, b []T) {
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		out[i] = a[i] + b[i]
	}
}

func subtract[T number](out, a, b []T) {
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		out[i] = a[i] - b[i]
	}
}

func multiply[T number](out, a, b []T) {
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		out[i] = a[i] * b[i]
	}
}

// And is a and b, for two Bool columns. A null in either gives a null.
func And(a, b *Expr) *Expr {
	return Binary("and", a, b, func(out, a, b []bool) { byWords(out, a, b, func(x, y uint64) uint64 { return x & y }) })
}

// Or is a or b, as And.
func Or(a, b *Expr) *Expr { return Binary("or", a, b, orBools) }

func orBools(out, a, b []bool) { byWords(out, a, b, func(x, y uint64) uint64 { return x | y }) }

// Xor is true where two Bool columns differ, as And.
func Xor(a, b *Expr) *Expr {
	return Binary("xor", a, b, func(out, a, b []bool) { byWords(out, a, b, func(x, y uint64) uint64 { return x ^ y }) })
}

// Not negates a Bool column. A null stays null.
func Not(e *Expr) *Expr {
	return Unary("not", e, func(out, a []bool) { byWords(out, a, a, func(x, _ uint64) uint64 { return x ^ everyByte }) })
}

// byWords applies a bitwise function to eight values at a time.
func byWords(out, a, b []bool, f func(x, y uint64) uint64) {
	x, y, z := arena.Raw(a), arena.Raw(b), arena.Raw(out)
	for ; len(z) >= 8; x, y, z = x[8:], y[8:], z[8:] {
		binary.LittleEndian.PutUint64(z, f(binary.LittleEndian.Uint64(x), binary.LittleEndian.Uint64(y)))
	}
	for i := range z {
		z[i] = byte(f(uint64(x[i]), uint64(y[i])))
	}
}
