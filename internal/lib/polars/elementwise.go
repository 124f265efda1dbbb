package polars

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/libm"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// elementOperations act on each value by itself, whatever its type.
func elementOperations() []operation {
	operations := []operation{
		{"alias", "name", func(_ *scope, c call, x Column) Column {
			x.renamed = true
			return x.named(c.text("name", ""))
		}},
		{"cast", "dtype, *, strict=", func(s *scope, c call, x Column) Column { return s.cast(x, c.dtype("dtype"), c.flag("strict", true)) }},
		{"is_null", "", func(_ *scope, _ call, x Column) Column { return x.with(Boolean, x.isNull()) }},
		{"is_not_null", "", func(_ *scope, _ call, x Column) Column { return x.with(Boolean, engine.Not(x.isNull())) }},
		{"not_", "", func(s *scope, _ call, x Column) Column { return s.unary(vm.Invert, x) }},
		{"fill_null", "value=, strategy=", fillNull},
		{"is_in", "other", isIn},
		{"is_between", "lower_bound, upper_bound, closed=", func(s *scope, c call, x Column) Column {
			closed, above, below := c.choice("closed", "both", "left", "right", "none"), vm.Gt, vm.Lt
			if closed == "both" || closed == "left" {
				above = vm.Ge
			}
			if closed == "both" || closed == "right" {
				below = vm.Le
			}
			inner := *s
			inner.eager = true // a text against a number raises another class here
			return s.logic(vm.And, inner.compare(above, x, s.input(c.At[0])), inner.compare(below, x, s.input(c.At[1])))
		}},
		{"replace", "old, new=", func(s *scope, c call, x Column) Column { return replace(s, c, x, false) }},
		{"replace_strict", "old, new=, *, default=, return_dtype=", func(s *scope, c call, x Column) Column { return replace(s, c, x, true) }},
		{"map_elements", "function, return_dtype", mapElements},
	}
	for i, name := range []string{"eq", "ne", "lt", "le", "gt", "ge"} {
		operations = append(operations, operation{name, "other", func(s *scope, c call, x Column) Column {
			return s.compare(vm.Eq+vm.Op(i), x, s.value(c.At[0]))
		}})
	}
	return operations
}

// numberOperations act on each number by itself.
func numberOperations() []operation {
	function := func(name string, f func(float64) float64) operation {
		return operation{name, "", func(s *scope, _ call, x Column) Column { return s.realFunction(name, x, f) }}
	}
	test := func(name string, holds func(x Column) *engine.Expr) operation {
		return operation{name, "", func(s *scope, _ call, x Column) Column {
			s.require(x.dtype.isNumeric(), name, x)
			return x.with(Boolean, engine.IfElse(x.isNull(), x.literal(column.Null(column.Bool)), holds(s.cast(x, Float64, true))))
		}}
	}
	infinite := func(x Column) *engine.Expr { return isTrue(isInfinite(x.expr)) }
	return []operation{
		{"abs", "", func(s *scope, _ call, x Column) Column { return s.unary(vm.Abs, x) }},
		{"pow", "exponent", func(s *scope, c call, x Column) Column { return s.power(x, s.value(c.At[0])) }},
		{"floor", "", func(s *scope, _ call, x Column) Column { return s.rounded("floor", x, math.Floor) }},
		{"ceil", "", func(s *scope, _ call, x Column) Column { return s.rounded("ceil", x, math.Ceil) }},
		{"round", "decimals=, mode=", round},
		{"clip", "lower_bound=, upper_bound=", clip},
		{"log", "base=", func(s *scope, c call, x Column) Column {
			base := c.Float(s.t, 0, math.E)
			return s.realFunction(fmt.Sprint("log ", base), x, func(f float64) float64 { return libm.Log(f) / libm.Log(base) })
		}},
		function("log10", func(f float64) float64 { return libm.Log(f) / libm.Log(10) }),
		function("log1p", libm.Log1p), function("exp", libm.Exp), function("sqrt", math.Sqrt),
		test("is_nan", Column.nans),
		test("is_not_nan", func(x Column) *engine.Expr { return engine.Not(x.nans()) }),
		test("is_infinite", infinite),
		test("is_finite", func(x Column) *engine.Expr { return engine.Not(engine.Or(x.nans(), infinite(x))) }),
		{"fill_nan", "value", func(s *scope, c call, x Column) Column {
			s.require(x.dtype == Float64, c.Callee(), x)
			filled := s.choose(x.with(Boolean, x.nans()), s.value(c.At[0]), x.with(Float64, x.expr))
			return filled.named(x.name)
		}},
	}
}

func isInfinite(e *engine.Expr) *engine.Expr {
	return engine.Map("is infinite", e, func(f float64) bool { return math.IsInf(f, 0) })
}

// rounded applies f to floats, and leaves integers as they are.
func (s *scope) rounded(name string, x Column, f func(float64) float64) Column {
	if s.require(x.dtype.isNumeric(), name, x); x.dtype == Float64 {
		x.expr = engine.Map("polars "+name, x.expr, f)
	}
	return x
}

func round(s *scope, c call, x Column) Column {
	decimals, mode, nearest := c.natural("decimals", 0), c.choice("mode", "half_to_even", "half_away_from_zero"), math.RoundToEven
	if decimals > 22 {
		c.refuse("decimals")
	}
	if mode != "half_to_even" {
		nearest = math.Round
	}
	scale := math.Pow10(int(decimals))
	return s.rounded(fmt.Sprint("round ", decimals, mode), x, func(f float64) float64 {
		if scaled := nearest(f*scale) / scale; !math.IsInf(scaled, 0) {
			return scaled
		}
		return f
	})
}

func clip(s *scope, c call, x Column) Column {
	s.require(x.dtype.isNumeric(), c.Callee(), x)
	result := x.with(x.dtype, x.values())
	var bounds []Column
	for i, op := range []vm.Op{vm.Lt, vm.Gt} {
		if c.Has(i) {
			bound := s.input(c.At[i])
			s.require(bound.dtype.isNumeric(), c.Callee(), bound)
			bound = s.cast(bound.with(bound.dtype, bound.values()), x.dtype, true)
			result, bounds = s.choose(s.compare(op, result, bound), bound, result), append(bounds, bound)
		}
	}
	if len(bounds) == 2 {
		if crossed := s.compare(vm.Gt, bounds[0], bounds[1]); s.anywhere(crossed, crossed.expr) {
			c.refuse("its bounds")
		}
	}
	return result.named(x.name)
}

func fillNull(s *scope, c call, x Column) Column {
	if c.Has(0) == c.Has(1) {
		c.refuse("value and strategy")
	}
	if c.Has(0) {
		fill := s.value(c.At[0])
		if x.dtype == String && fill.dtype.isInteger() && fill.rows == nil || fill.dtype == String && x.dtype.isNumeric() {
			x, fill = s.cast(x, String, true), s.cast(fill, String, true)
		}
		return s.coalesce(x, fill)
	}
	strategy := c.choice("strategy", "forward", "backward", "zero", "one", "min", "max", "mean")
	if strategy == "forward" || strategy == "backward" {
		return s.carry(x, strategy == "backward")
	}
	s.require(x.dtype.isNumeric(), c.Callee(), x)
	s.rowwise(c.Callee(), x)
	var fill Column
	switch strategy {
	case "zero":
		fill = constant(s.t, vm.Int(0))
	case "one":
		fill = constant(s.t, vm.Int(1))
	case "mean":
		fill = s.mean(x)
	default:
		fill = s.extreme(x, strategy == "max")
	}
	return s.coalesce(x, s.cast(fill, x.dtype, false))
}

// scalarsFor converts Python values to x's type, which must hold them exactly.
func (s *scope) scalarsFor(what any, x Column, values []vm.Value) []column.Scalar {
	return mapped(values, func(v vm.Value) column.Scalar {
		switch d, value, ok := unbox(v); {
		case ok && d == nullType:
			return column.Null(x.dtype.stored())
		case d == Int64 && x.dtype == Float64 && max(value.Int, -value.Int) < 1<<53:
			return column.OfFloat(float64(value.Int))
		default:
			fits := d == Int64 && x.dtype.isInteger() && x.dtype.low <= value.Int && value.Int <= x.dtype.high
			s.require(ok && (d == x.dtype || fits || d == String && x.dtype.isText()), fmt.Sprint(what, " with a ", v.Type()), x)
			return value
		}
	})
}

func isIn(s *scope, c call, x Column) Column {
	var values []vm.Value
	switch other := c.At[0]; {
	case other.Type() == seriesType:
		y := other.(*series)
		s.require(y.dtype == x.dtype && !x.dtype.list, c.Callee(), x)
		rows := cmp.Or(x.rows, s.results())
		return x.with(Boolean, nullWith(engine.Not(engine.IsMissing(rows.Find(y.rows.GroupBy(y.values()), x.values()))), x.expr))
	case isSequence(other), other.Type() == vm.SetType:
		values = slices.Collect(vm.IterateUnordered(s.t, other))
	default:
		c.refuse("other")
	}
	gatherValues(s.t, values) // they must make a column
	return x.with(Boolean, nullWith(engine.IsIn(x.values(), s.scalarsFor(c.Callee(), x, values)), x.expr))
}

// mapping reads the arguments of replace.
func mapping(c call) (old, replacements []vm.Value) {
	switch d, isDict := c.At[0].(*vm.Dict); {
	case isDict && c.At[1] == nil:
		for key, value := range d.All() {
			old, replacements = append(old, key), append(replacements, value)
		}
	case !isDict && c.At[1] != nil:
		old, replacements = flatten(c.t, c.At[:1]), flatten(c.t, c.At[1:2])
		if len(replacements) == 1 {
			replacements = slices.Repeat(replacements, len(old))
		}
	}
	if len(old) == 0 || len(old) != len(replacements) || vm.Len(c.t, vm.NewSet(c.t, vm.Tuple(old))) != len(old) {
		c.refuse("old and new")
	}
	gatherValues(c.t, old)
	return old, replacements
}

func replace(s *scope, c call, x Column, strict bool) Column {
	s.rowwise(c.Callee(), x)
	old, replacements := mapping(c)
	d, news := gatherValues(s.t, replacements)
	if !strict {
		d, news = x.dtype, s.scalarsFor(c.Callee(), x, replacements)
	}
	s.require(x.dtype != Categorical && d != nullType, c.Callee(), x)
	table, exprs, err := s.t.Engine().Values([]column.Type{x.dtype.stored(), d.stored()}, s.scalarsFor(c.Callee(), x, old), news)
	s.t.Check(err)
	g := table.GroupBy(exprs[0])
	at := x.rows.Find(g, x.values())
	unmatched, result := x.with(Boolean, engine.IsMissing(at)), x.with(d, x.rows.Gather(g.Rows(), g.Aggregate(engine.First(exprs[1])), at))
	switch fallback := c.Named("default"); {
	case !strict:
		return s.choose(unmatched, x, result)
	case fallback != nil:
		result = s.choose(unmatched, s.value(fallback), result).named(x.name)
	case s.anywhere(x, engine.And(unmatched.expr, engine.Not(x.isNull()))):
		s.invalid("incomplete mapping specified for `replace_strict`")
	}
	if c.arg("return_dtype") != nil {
		return s.cast(result, c.dtype("return_dtype"), true)
	}
	return result
}

// mapElements calls a function of the program for each value that is not null.
func mapElements(s *scope, c call, x Column) Column {
	t, d := s.t, c.dtype("return_dtype")
	if s.rowwise(c.Callee(), x); s.groups != nil || s.unsure {
		t.Abstain("map_elements() is not supported in a group, a condition or a LazyFrame")
	}
	b := t.Engine().NewBuilder(d.physical)
	defer b.Discard()
	next := openRows(t, x.rows, []Column{x})
	for row := next(); row != nil; row = next() {
		if row[0] != vm.None {
			if raised := t.Try(func() { row[0] = vm.Call(t, c.At[0], row[0]) }); raised != nil {
				t.Abstain("an exception inside map_elements() is not supported: %v", raised)
			}
		}
		s.require(d != Float64 || row[0].Type() != vm.IntType, "an int from map_elements()", x.with(d, nil))
		b.Append(s.scalarsFor(c.Callee(), x.with(d, nil), row)[0])
	}
	return x.with(d, must(x.rows.Attach(b))(t))
}
