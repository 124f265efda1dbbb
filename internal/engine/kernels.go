package engine

import (
	"math"
	"slices"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// Primitive is the Go type of a fixed-width column.
type Primitive interface{ bool | int64 | float64 }

// TypeOf is the column type that holds T.
func TypeOf[T Primitive]() column.Type {
	switch any(*new(T)).(type) {
	case bool:
		return column.Bool
	case int64:
		return column.Int64
	default:
		return column.Float64
	}
}

func valuesOf[T Primitive](v *column.Vector) []T { return arena.View[T](v.Fixed()) }

func mustBe(t column.Type, exprs ...*Expr) {
	for _, e := range exprs {
		if e.Type() != t {
			panic("engine: got a column of " + e.Type().String() + ", want " + t.String())
		}
	}
}

// Unary applies loop, which fills out from a. A null stays missing. The name
// stands for the function, as in Apply.
func Unary[A, R Primitive](name string, a *Expr, loop func(out []R, a []A)) *Expr {
	mustBe(TypeOf[A](), a)
	return Apply(name, TypeOf[R](), func(r *arena.Region, args []column.Vector) column.Vector {
		out := column.Make(r, TypeOf[R](), args[0].Len())
		loop(valuesOf[R](&out), valuesOf[A](&args[0]))
		return withNulls(out, args[0].Nulls)
	}, a)
}

// Binary applies loop, which fills out from a and b. A null in either gives a missing value.
func Binary[A, B, R Primitive](name string, a, b *Expr, loop func(out []R, a []A, b []B)) *Expr {
	mustBe(TypeOf[A](), a)
	mustBe(TypeOf[B](), b)
	return Apply(name, TypeOf[R](), func(r *arena.Region, args []column.Vector) column.Vector {
		out := column.Make(r, TypeOf[R](), args[0].Len())
		loop(valuesOf[R](&out), valuesOf[A](&args[0]), valuesOf[B](&args[1]))
		return withNulls(out, eitherNull(r, args[0].Nulls, args[1].Nulls))
	}, a, b)
}

// Map is Unary for a function of one value, at the cost of a call for each.
func Map[A, R Primitive](name string, a *Expr, f func(A) R) *Expr {
	return Unary(name, a, func(out []R, a []A) {
		for i, x := range a {
			out[i] = f(x)
		}
	})
}

// Map2 is Binary for a function of two values, at the cost of a call for each.
func Map2[A, B, R Primitive](name string, a, b *Expr, f func(A, B) R) *Expr {
	return Binary(name, a, b, func(out []R, a []A, b []B) {
		for i := range out {
			out[i] = f(a[i], b[i])
		}
	})
}

// MapRows calls write for each row, missing or not, to append exactly one value.
// It is the general form, for strings and for results that may be missing.
func MapRows(name string, result column.Type, write func(w *column.Writer, args []column.Vector, row int), args ...*Expr) *Expr {
	return Apply(name, result, func(r *arena.Region, args []column.Vector) column.Vector {
		n := args[0].Len()
		w := column.NewWriter(r, result, n)
		for row := range n {
			write(&w, args, row)
		}
		return w.Vector()
	}, args...)
}

// withNulls marks values of a vector that the caller has just made as missing.
func withNulls(v column.Vector, nulls []bool) column.Vector {
	if v.Type != column.Float64 {
		v.Nulls = nulls
		return v
	}
	for i, null := range nulls {
		if null {
			v.Floats[i] = math.NaN()
		}
	}
	return v
}

func eitherNull(r *arena.Region, a, b []bool) []bool {
	if a == nil {
		return b
	}
	if b == nil {
		return a
	}
	out := arena.Make[bool](r, len(a))
	orBools(out, a, b)
	return out
}

// valuesOr returns the values of a Bool vector, with missing in the place of nulls.
func valuesOr(r *arena.Region, v *column.Vector, missing bool) []bool {
	if v.Nulls == nil {
		return v.Bools
	}
	out := arena.Make[bool](r, len(v.Bools))
	copy(out, v.Bools)
	setWhere(out, v.Nulls, missing)
	return out
}

func setWhere(out, where []bool, value bool) {
	for i, set := range where {
		if set {
			out[i] = value
		}
	}
}

// missingOf returns which values are null or NaN.
func missingOf(r *arena.Region, v *column.Vector) []bool {
	if v.Nulls != nil {
		return v.Nulls
	}
	out := arena.Zeroed[bool](r, v.Len())
	if v.Type != column.Float64 {
		return out
	}
	done := vectorCompare(NotEqual, true, out, v.Fixed(), v.Fixed())
	for i, x := range v.Floats[done:] {
		out[done+i] = math.IsNaN(x)
	}
	return out
}

// IsMissing is true where e is null or NaN.
func IsMissing(e *Expr) *Expr {
	return Apply("is missing", column.Bool, func(r *arena.Region, args []column.Vector) column.Vector {
		return column.Vector{Type: column.Bool, Bools: missingOf(r, &args[0])}
	}, e)
}

// IfElse takes from then where condition is true, and from otherwise where it
// is false or missing. Both have the same type.
func IfElse(condition, then, otherwise *Expr) *Expr {
	mustBe(column.Bool, condition)
	mustBe(then.Type(), otherwise)
	return Apply("if", then.Type(), func(r *arena.Region, args []column.Vector) column.Vector {
		return choose(r, valuesOr(r, &args[0], false), &args[1], &args[2])
	}, condition, then, otherwise)
}

// Coalesce is e, or fallback where e is missing. Both have the same type.
func Coalesce(e, fallback *Expr) *Expr { return IfElse(IsMissing(e), fallback, e) }

func choose(r *arena.Region, condition []bool, then, otherwise *column.Vector) column.Vector {
	if !slices.Contains(condition, true) {
		return *otherwise
	}
	if then.Type == column.String {
		w := column.NewWriter(r, column.String, len(condition))
		for i, holds := range condition {
			if holds {
				w.Copy(then, i)
			} else {
				w.Copy(otherwise, i)
			}
		}
		return w.Vector()
	}
	out := column.Make(r, then.Type, len(condition))
	if out.Type == column.Bool {
		blend(out.Bools, condition, then.Bools, otherwise.Bools)
	} else {
		blend(valuesOf[int64](&out), condition, valuesOf[int64](then), valuesOf[int64](otherwise))
	}
	if then.Nulls != nil || otherwise.Nulls != nil {
		out.Nulls = arena.Make[bool](r, len(condition))
		blend(out.Nulls, condition, missingOf(r, then), missingOf(r, otherwise))
	}
	return out
}

func blend[T bool | int64](out []T, condition []bool, then, otherwise []T) {
	for i, holds := range condition {
		x, y := then[i], otherwise[i]
		if holds {
			y = x
		}
		out[i] = y
	}
}

// Cast converts among Bool, Int64 and Float64 as Go does: floats are truncated,
// and anything but zero is true. A missing value stays missing.
func Cast(e *Expr, to column.Type) *Expr {
	switch from := e.Type(); {
	case from == to:
		return e
	case from == column.Bool:
		return Cast(Unary("to int", e, func(out []int64, a []bool) {
			for i, x := range arena.Raw(a) {
				out[i] = int64(x)
			}
		}), to)
	case from == column.Int64 && to == column.Float64:
		return Unary("to float", e, func(out []float64, a []int64) {
			for i, x := range a {
				out[i] = float64(x)
			}
		})
	case from == column.Int64 && to == column.Bool:
		return Map("to bool", e, func(x int64) bool { return x != 0 })
	}
	var converted *Expr
	if to == column.Bool {
		converted = Map("to bool", e, func(x float64) bool { return x != 0 })
	} else {
		converted = Map("to int", e, func(x float64) int64 { return int64(x) })
	}
	return IfElse(IsMissing(e), e.session.Literal(column.Null(to)), converted)
}
