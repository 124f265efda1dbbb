package polars

import (
	"slices"
	"time"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// functions are the members of the module that build expressions.
func functions() []vm.Member {
	members := []vm.Member{
		function("col", "name, *more_names", exprType, func(c call) vm.Value { return columnsNamed(c, c.inputs("name")) }),
		function("all", "", exprType, func(c call) vm.Value { return everything(c) }),
		function("exclude", "columns, *more_columns", exprType, func(c call) vm.Value { return exclude(c, everything(c)) }),
		function("len", "", exprType, func(call) vm.Value { return newExpr((*scope).length) }),
		function("when", "*predicates, **constraints", whenType, conditional{}.when),
		function("concat", "items, *, how=", nil, concat),
		deferred("lit", "value, dtype=", func(s *scope, c call) Column {
			x := constant(s.t, c.At[0])
			if c.Has(1) {
				s.require(x.dtype == nullType || x.dtype.isInteger() && c.dtype("dtype").isNumeric() || x.dtype == c.dtype("dtype"), "dtype=", x)
				return s.cast(x, c.dtype("dtype"), true)
			}
			return x
		}),
		deferred("date", "year, month, day", makeDate),
		deferred("corr", "a, b", func(s *scope, c call) Column { return s.correlation(s.input(c.At[0]), s.input(c.At[1]), false) }),
		deferred("cov", "a, b", func(s *scope, c call) Column { return s.correlation(s.input(c.At[0]), s.input(c.At[1]), true) }),
		deferred("concat_str", "exprs, *more_exprs, separator=", func(s *scope, c call) Column {
			return s.concatenate(s.several(c), c.text("separator", ""))
		}),
		deferred("mean_horizontal", "*exprs", func(s *scope, c call) Column {
			columns := s.several(c)
			present := folded(s, mapped(columns, func(x Column) Column { return x.with(Int64, engine.Cast(engine.Not(x.isNull()), column.Int64)) }), addPresent)
			sum := folded(s, mapped(columns, func(x Column) Column { return s.realFunction("float", x, func(f float64) float64 { return f }) }), addPresent)
			present.expr = engine.IfElse(engine.Cast(present.expr, column.Bool), present.expr, present.null())
			return s.binary(vm.TrueDiv, s.coalesce(sum, constant(s.t, vm.Float(0))), present)
		}),
		horizontal("coalesce", (*scope).coalesce),
		horizontal("sum_horizontal", addPresent),
		horizontal("all_horizontal", func(s *scope, a, b Column) Column { return s.logic(vm.And, a, b) }),
		horizontal("any_horizontal", func(s *scope, a, b Column) Column { return s.logic(vm.Or, a, b) }),
		horizontal("min_horizontal", better(vm.Lt)), horizontal("max_horizontal", better(vm.Gt)),
	}
	for _, o := range aggregations() {
		if slices.Contains([]string{"sum", "mean", "median", "min", "max", "std", "var", "count", "n_unique", "first", "last"}, o.name) {
			members = append(members, function(o.name, "*names", exprType, func(c call) vm.Value {
				if len(c.Rest) == 0 && o.name == "count" {
					return newExpr(func(s *scope) Column { return s.length().named("count") })
				}
				if len(c.Rest) != 1 || c.Rest[0].Type() != vm.StrType {
					c.refuse("its columns")
				}
				return columnsNamed(c, c.Rest).then(func(s *scope, x Column) Column { return o.apply(s, c, x) })
			}))
		}
	}
	return members
}

// deferred is a function whose result is evaluated later, in a scope.
func deferred(name, params string, evaluate func(s *scope, c call) Column) vm.Member {
	return function(name, params, exprType, func(c call) vm.Value {
		c = c.frozen()
		return newExpr(func(s *scope) Column { return evaluate(s, c) })
	})
}

func everything(c call) *expr { return columnsNamed(c, []vm.Value{vm.Str("*")}) }

func columnsNamed(c call, wanted []vm.Value) *expr {
	if len(wanted) > 0 && wanted[0].Type() == dtypeType {
		matches := selection(c, wanted)
		return &expr{selects: true, evaluate: func(s *scope) []Column { return s.matching(matches) }}
	}
	if len(wanted) != 1 || wanted[0].Type() != vm.StrType {
		selection(c, wanted)
		if vm.NewSet(c.t, vm.Tuple(wanted)).Len() != len(wanted) {
			c.refuse("its columns")
		}
	}
	return &expr{selects: true, evaluate: func(s *scope) []Column {
		columns := s.outputs(wanted, nil)
		if len(wanted) > 1 && slices.ContainsFunc(columns, func(x Column) bool { return slices.Contains(s.hidden, x.name) }) {
			c.refuse("its columns, which include a key")
		}
		return columns
	}}
}

// several evaluates the columns of a horizontal function.
func (s *scope) several(c call) []Column {
	columns := s.outputs(c.inputs("exprs"), nil)
	if len(columns) == 0 {
		c.refuse("its columns")
	}
	return columns
}

func folded(s *scope, columns []Column, combine func(s *scope, a, b Column) Column) Column {
	if len(columns) == 1 {
		s.t.Abstain("a horizontal function of one column is not supported")
	}
	result := columns[0]
	for _, x := range columns[1:] {
		result = combine(s, result, x)
	}
	return result.named(columns[0].name)
}

func horizontal(name string, combine func(s *scope, a, b Column) Column) vm.Member {
	return deferred(name, "*exprs", func(s *scope, c call) Column {
		columns := s.several(c)
		if name == "sum_horizontal" {
			// All are cast to their common type before any is added.
			common := folded(s, columns, addPresent).dtype
			columns = mapped(columns, func(x Column) Column { return s.cast(x, common, true) })
		}
		return folded(s, columns, combine)
	})
}

// addPresent adds two columns, taking a null for 0.
func addPresent(s *scope, a, b Column) Column {
	filled := func(x Column) Column {
		s.require(x.dtype.isNumeric() || x.dtype == Boolean, "a horizontal sum", x)
		return s.coalesce(x, s.cast(constant(s.t, vm.False), x.dtype, true))
	}
	return s.binary(vm.Add, filled(a), filled(b))
}

func better(op vm.Op) func(s *scope, a, b Column) Column {
	return func(s *scope, a, b Column) Column {
		a, b = s.unify(op, a, b)
		a, b = a.with(a.dtype, a.values()), b.with(b.dtype, b.values())
		return s.coalesce(s.choose(s.compare(op, b, a), b, a), b)
	}
}

func makeDate(s *scope, c call) Column {
	parts := s.align(s.outputs(c.At, nil)...)
	exprs := mapped(parts, func(x Column) *engine.Expr {
		s.require(x.dtype.isInteger(), c.Callee(), x)
		return x.expr
	})
	result := parts[0].with(Date, engine.MapRows("polars make date", column.Int64, func(w *column.Writer, args []column.Vector, row int) {
		year, month, date := args[0].Ints[row], args[1].Ints[row], args[2].Ints[row]
		at := time.Date(int(year), time.Month(month), int(date), 0, 0, 0, 0, time.UTC)
		switch {
		case args[0].Missing(row) || args[1].Missing(row) || args[2].Missing(row):
			w.Null()
		case year < 1 || year > 9999 || int64(at.Month()) != month || int64(at.Day()) != date:
			refuse("%d-%d-%d is not a date", year, month, date)
		default:
			w.Int(at.UnixMicro())
		}
	}, exprs...))
	s.anywhere(result, result.isNull()) // a bad date raises even if it is never used
	return result.named("date")
}
