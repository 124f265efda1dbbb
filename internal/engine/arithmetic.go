package engine

import (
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
func Add(a, b *Expr) *Expr { return numeric("+", a, b, add, add) }

// Subtract is a - b, with the types of Add.
func Subtract(a, b *Expr) *Expr { return numeric("-", a, b, subtract, subtract) }

// Multiply is a * b, with the types of Add.
func Multiply(a, b *Expr) *Expr { return numeric("*", a, b, multiply, multiply) }

// Divide is a / b in floating point, for any two columns that cast to Float64.
func Divide(a, b *Expr) *Expr {
	return Binary("/", Cast(a, column.Float64), Cast(b, column.Float64), func(out, a, b []float64) {
		a, b = a[:len(out)], b[:len(out)]
		for i := range out {
			out[i] = a[i] / b[i]
		}
	})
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
	return Binary("and", a, b, func(out, a, b []bool) {
		x, y, z := arena.Raw(a), arena.Raw(b), arena.Raw(out)
		for i := range z {
			z[i] = x[i] & y[i]
		}
	})
}

// Or is a or b, as And.
func Or(a, b *Expr) *Expr { return Binary("or", a, b, orBools) }

func orBools(out, a, b []bool) {
	x, y, z := arena.Raw(a), arena.Raw(b), arena.Raw(out)
	for i := range z {
		z[i] = x[i] | y[i]
	}
}

// Xor is true where two Bool columns differ, as And.
func Xor(a, b *Expr) *Expr {
	return Binary("xor", a, b, func(out, a, b []bool) {
		for i := range out {
			out[i] = a[i] != b[i]
		}
	})
}

// Not negates a Bool column. A null stays null.
func Not(e *Expr) *Expr {
	return Unary("not", e, func(out, a []bool) {
		for i, x := range a {
			out[i] = !x
		}
	})
}
