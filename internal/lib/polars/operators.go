package polars

import (
	"fmt"
	"math"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/libm"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// unify aligns two columns and casts them to their supertype.
func (s *scope) unify(what any, a, b Column) (Column, Column) {
	d, ok := supertype(a, b)
	if !ok {
		s.t.Abstain("%v is not supported between the %s %q and the %s %q", what, a.dtype, a.name, b.dtype, b.name)
	}
	loose := (a.loose || a.dtype == nullType) && (b.loose || b.dtype == nullType)
	both := s.align(s.cast(a, d, true), s.cast(b, d, true))
	both[0].loose, both[1].loose = loose, loose
	return both[0], both[1]
}

// choose is then where condition is true, and otherwise elsewhere.
func (s *scope) choose(condition, then, otherwise Column) Column {
	then, otherwise = s.unify("a choice", then, otherwise)
	all := s.align(condition, then, otherwise)
	mask, x, y := all[0].expr, all[1], all[2]
	if x.nan != nil || y.nan != nil {
		x.nan = engine.IfElse(mask, x.nans(), y.nans())
	}
	x.expr = engine.IfElse(mask, x.expr, y.expr)
	return x
}

// coalesce is x, or fallback where x is null.
func (s *scope) coalesce(x, fallback Column) Column {
	if x.dtype == Categorical && fallback.dtype == String && fallback.rows == nil {
		fallback.dtype = Categorical
	}
	return s.choose(x.with(Boolean, engine.Not(x.isNull())), x, fallback)
}

func (s *scope) compare(op vm.Op, a, b Column) Column {
	switch {
	case a.dtype.isText() && b.dtype.isText():
		a.dtype, b.dtype = String, String
	case a.dtype == String && b.dtype.isNumeric(), b.dtype == String && a.dtype.isNumeric():
		if !s.eager {
			s.t.RaiseInexact(ComputeError, "cannot compare string with numeric type: %q is %s and %q is %s", a.name, a.dtype, b.name, b.dtype)
		}
	case a.dtype.isInteger() && b.dtype.isInteger():
		a.dtype, b.dtype = Int64, Int64
	case a.dtype.isMoment() && b.dtype.isMoment() && a.dtype.unit != "ms" && b.dtype.unit != "ms" && (!s.eager || a.dtype != Date):
		b.dtype = a.dtype
	}
	s.require(!a.dtype.list && (!s.eager || a.dtype != Date || b.dtype == Date), op, a)
	a, b = s.unify(op, a, b)
	comparison := [...]engine.Comparison{engine.Equal, engine.NotEqual, engine.Less, engine.LessEqual, engine.Greater, engine.GreaterEqual}[op-vm.Eq]
	if a.nan == nil && b.nan == nil {
		return a.with(Boolean, nullWith(engine.Compare(comparison, a.expr, b.expr), a.expr, b.expr))
	}
	// NaN is equal to itself and greater than any number.
	order := engine.Compare(comparison, engine.Cast(a.nans(), column.Int64), engine.Cast(b.nans(), column.Int64))
	holds := engine.IfElse(engine.Or(a.nans(), b.nans()), order, engine.Compare(comparison, a.expr, b.expr))
	return a.with(Boolean, engine.IfElse(engine.Or(a.isNull(), b.isNull()), a.literal(column.Null(column.Bool)), holds))
}

// logic is and, or and xor, where null stands for unknown.
func (s *scope) logic(op vm.Op, a, b Column) Column {
	s.require(a.dtype == Boolean, op, a)
	s.require(b.dtype == Boolean, op, b)
	a, b = s.unify(op, a, b)
	if op == vm.Xor {
		return a.with(Boolean, engine.Xor(a.expr, b.expr))
	}
	decisive := op == vm.Or
	return a.with(Boolean, engine.Apply("kleene "+op.String(), column.Bool, func(r *arena.Region, args []column.Vector) column.Vector {
		x, y, out := &args[0], &args[1], column.Make(r, column.Bool, args[0].Len())
		if x.Nulls == nil && y.Nulls == nil {
			left, right, result := arena.Raw(x.Bools), arena.Raw(y.Bools), arena.Raw(out.Bools)
			for i := range result {
				if result[i] = left[i] & right[i]; decisive {
					result[i] = left[i] | right[i]
				}
			}
			return out
		}
		out.Nulls = arena.Make[bool](r, len(out.Bools))
		for i := range out.Bools {
			decided := x.Bools[i] == decisive && !x.Missing(i) || y.Bools[i] == decisive && !y.Missing(i)
			out.Bools[i], out.Nulls[i] = decided == decisive, !decided && (x.Missing(i) || y.Missing(i))
		}
		return out
	}, a.expr, b.expr))
}

func (s *scope) binary(op vm.Op, a, b Column) Column {
	switch {
	case op == vm.And, op == vm.Or, op == vm.Xor:
		return s.logic(op, a, b)
	case op == vm.Add && a.dtype == String && b.dtype == String:
		return s.concatenate([]Column{a, b}, "")
	case a.dtype.isMoment() || a.dtype == duration:
		return s.shiftTime(op, a, b)
	case op == vm.Pow:
		return s.power(a, b)
	case op == vm.Add && a.dtype == Boolean && b.dtype == Boolean:
		a = s.cast(a, UInt32, true)
	}
	scalar := b.rows == nil && a.rows != nil || b.reduced && !a.reduced && a.rows != nil && s.groups == nil
	x, y := s.unify(op, a, b)
	s.require(x.dtype.isNumeric() && op <= vm.Mod, op, a)
	var result Column
	if x.dtype == Float64 || op == vm.TrueDiv {
		result = s.floatArithmetic(op, s.cast(x, Float64, true), s.cast(y, Float64, true), scalar)
	} else {
		result = x.with(x.dtype, wrap(x.dtype, integerArithmetic(op, x.expr, y.expr)))
	}
	result.loose = x.loose
	if result.loose && result.rows == nil && result.dtype.isInteger() {
		s.require(s.scalar(result.expr) == s.scalar(integerArithmetic(op, x.expr, y.expr)), "an overflow", x)
		result.expr = result.literal(s.scalar(result.expr))
	}
	return result
}

func basic(op vm.Op, a, b *engine.Expr) *engine.Expr {
	return [...]func(a, b *engine.Expr) *engine.Expr{vm.Add: engine.Add, vm.Sub: engine.Subtract, vm.Mul: engine.Multiply, vm.TrueDiv: engine.Divide}[op](a, b)
}

func floorDivide(a, b int64) int64 {
	if a%b != 0 && a < 0 != (b < 0) {
		return a/b - 1
	}
	return a / b
}

// integerArithmetic gives null for a division by zero.
func integerArithmetic(op vm.Op, a, b *engine.Expr) *engine.Expr {
	if op < vm.FloorDiv {
		return basic(op, a, b)
	}
	session := a.Session()
	zero := engine.Compare(engine.Equal, b, session.Literal(column.OfInt(0)))
	return engine.Map2("polars integer "+op.String(), a, engine.IfElse(zero, session.Literal(column.Null(column.Int64)), b), func(a, b int64) int64 {
		switch {
		case b == 0:
			return 0
		case op == vm.FloorDiv:
			return floorDivide(a, b)
		}
		return a - b*floorDivide(a, b)
	})
}

// wrap cuts integers to the width of a type.
func wrap(d Dtype, e *engine.Expr) *engine.Expr {
	if d == Int64 {
		return e
	}
	return engine.Map("wrap "+d.short, e, func(n int64) int64 { return (n-d.low)&(d.high-d.low) + d.low })
}

// floatArithmetic divides several values by one as polars does, through its reciprocal.
func (s *scope) floatArithmetic(op vm.Op, a, b Column, scalar bool) Column {
	if op < vm.TrueDiv {
		return computed(basic(op, a.expr, b.expr), a, b)
	}
	if scalar && op != vm.TrueDiv {
		count(s.t, a.rows) // the floor shows the last bit
	}
	quotient := engine.Divide(a.expr, b.expr)
	if scalar {
		if n, _ := a.rows.KnownCount(); n != 1 {
			quotient = engine.Multiply(a.expr, engine.Divide(b.literal(column.OfFloat(1)), b.expr))
		}
	}
	if op != vm.TrueDiv {
		quotient = engine.Map("floor", quotient, math.Floor)
	}
	if op == vm.Mod {
		quotient = engine.Subtract(a.expr, engine.Multiply(b.expr, quotient))
	}
	return computed(quotient, a, b)
}

func (s *scope) power(base, exponent Column) Column {
	n, known := exponent.expr.Literal()
	s.require(base.dtype.isNumeric() && exponent.dtype.isNumeric() && known && !n.Null && exponent.rows == nil, "this power", base)
	if base.dtype.isInteger() && exponent.dtype.isInteger() {
		s.require(n.Int >= 0 && n.Int < 64, "this power", base)
		return base.with(base.dtype, wrap(base.dtype, engine.Map(fmt.Sprint("integer power ", n.Int), base.expr, func(x int64) int64 {
			product := int64(1)
			for range n.Int {
				product *= x
			}
			return product
		})))
	}
	p := n.Float + float64(n.Int)
	s.require(p != 0, "this power", base)
	return s.realFunction(fmt.Sprint("power ", p), base, func(x float64) float64 {
		if p == 0.5 {
			return math.Sqrt(x)
		}
		if p != math.Trunc(p) || p < 1 || p >= 10 {
			return libm.Pow(x, p)
		}
		product := x
		for range int(p) - 1 {
			product *= x
		}
		return product
	})
}

// realFunction applies f, which keeps a NaN, to numbers as floats.
func (s *scope) realFunction(name string, x Column, f func(float64) float64) Column {
	s.require(x.dtype.isNumeric(), name, x)
	x = s.cast(x, Float64, true)
	return computed(engine.Map("polars "+name, x.expr, f), x)
}

func (s *scope) unary(op vm.Op, x Column) Column {
	switch {
	case op == vm.Invert && x.dtype == Boolean:
		return x.with(Boolean, engine.Not(x.expr))
	case op == vm.Abs && x.dtype == Float64:
		x.expr = engine.Map("polars abs", x.expr, math.Abs)
	case op == vm.Abs && x.dtype.isInteger():
		x.expr = wrap(x.dtype, engine.Map("polars abs", x.expr, func(n int64) int64 { return max(n, -n) }))
	case op == vm.Neg && x.dtype == Float64:
		x.expr = engine.Map("polars negate", x.expr, func(f float64) float64 { return -f })
	case op == vm.Neg && x.dtype.isInteger() && x.dtype.low < 0:
		x.expr = wrap(x.dtype, engine.Subtract(x.whole(0), x.expr))
	default:
		s.require(false, op, x)
	}
	return x
}

// concatenate joins the texts of columns, and is null where one is.
func (s *scope) concatenate(parts []Column, separator string) Column {
	parts = s.align(parts...)
	texts := mapped(parts, func(x Column) *engine.Expr { return s.cast(x, String, true).expr })
	return parts[0].with(String, engine.MapRows("concatenate "+separator, column.String, func(w *column.Writer, args []column.Vector, row int) {
		size := len(separator) * (len(args) - 1)
		for i := range args {
			if args[i].Missing(row) {
				w.Null()
				return
			}
			size += len(args[i].Text(row))
		}
		out := w.Extend(size)[:0]
		for i := range args {
			if out = append(out, args[i].Text(row)...); i < len(args)-1 {
				out = append(out, separator...)
			}
		}
	}, texts...))
}
