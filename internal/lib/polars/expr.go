package polars

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/vm"
)

// expressive is an Expr, or an instance of a subclass.
type expressive interface {
	vm.Value
	expression() *expr
}

// expr is an Expr: a recipe for one column, or for several.
type expr struct {
	evaluate func(s *scope) []Column
	// selects says that it only picks columns, so that exclude may follow.
	selects bool
}

func (*expr) Type() *vm.Type      { return exprType }
func (e *expr) expression() *expr { return e }

func newExpr(evaluate func(s *scope) Column) *expr {
	return &expr{evaluate: func(s *scope) []Column { return []Column{evaluate(s)} }}
}

// then applies f to each column.
func (e *expr) then(f func(s *scope, x Column) Column) *expr {
	return &expr{evaluate: func(s *scope) []Column {
		return mapped(s.expand(e, false), func(x Column) Column { return f(s, x) })
	}}
}

func (e *expr) Truth(t *vm.Thread) bool {
	t.RaiseInexact(vm.TypeError, "the truth value of an Expr is ambiguous; use & and | in place of and and or")
	return false
}

func (e *expr) Binary(t *vm.Thread, op vm.Op, other vm.Value, reflected bool) vm.Value {
	if other.Type() == selectorType {
		t.Abstain("%s is not supported between an expression and a selector", op)
	}
	return e.then(func(s *scope, x Column) Column {
		y := s.value(other)
		if reflected {
			x, y = y, x
		}
		return s.binary(op, x, y)
	})
}

func (e *expr) Compare(_ *vm.Thread, op vm.Op, other vm.Value) vm.Value {
	return e.then(func(s *scope, x Column) Column { return s.compare(op, x, s.value(other)) })
}

func (e *expr) Unary(_ *vm.Thread, op vm.Op) vm.Value {
	return e.then(func(s *scope, x Column) Column { return s.unary(op, x) })
}

// operation is a method that expressions and Series share.
type operation struct {
	name, params string
	apply        func(s *scope, c call, x Column) Column
}

// namespace is what .str, .dt, .list or .name returns, on an expression or a Series.
type namespace struct {
	class *vm.Type
	of    vm.Value
}

func (n namespace) Type() *vm.Type { return n.class }

// member makes an operation a method of an Expr, a Series or one of their namespaces.
func (o operation) member(returns *vm.Type) vm.Member {
	return method(o.name, o.params, returns, func(c call, self vm.Value) vm.Value {
		if n, ok := self.(namespace); ok {
			self = n.of
		}
		if x, ok := self.(*series); ok {
			return x.transform(c.t, func(s *scope, x Column) Column { return o.apply(s, c, x) })
		}
		c = c.frozen()
		return self.(expressive).expression().then(func(s *scope, x Column) Column { return o.apply(s, c, x) })
	})
}

// space describes a namespace, with its class on expressions and on Series.
type space struct {
	name             string
	onExpr, onSeries *vm.Type
	operations       func() []operation
}

var spaces = [...]space{
	{"str", class("polars.expr.string", "ExprStringNameSpace", nil), class("polars.series.string", "StringNameSpace", nil), textOperations},
	{"dt", class("polars.expr.datetime", "ExprDateTimeNameSpace", nil), class("polars.series.datetime", "DateTimeNameSpace", nil), temporalOperations},
	{"list", class("polars.expr.list", "ExprListNameSpace", nil), class("polars.series.list", "ListNameSpace", nil), listOperations},
	{"name", class("polars.expr.name", "ExprNameNameSpace", nil), nil, nameOperations},
}

// columnClasses lists Expr, Series and their namespaces.
func columnClasses() []vm.Class {
	onExpr, onSeries := exprMembers(), seriesMembers()
	for _, o := range slices.Concat(elementOperations(), numberOperations(), windowOperations(), selectionOperations()) {
		onExpr, onSeries = append(onExpr, o.member(exprType)), append(onSeries, o.member(seriesType))
	}
	for _, o := range aggregations() {
		onExpr, onSeries = append(onExpr, o.member(exprType)), append(onSeries, o.member(nil))
	}
	var classes []vm.Class
	for _, space := range spaces {
		operations := space.operations()
		add := func(to *[]vm.Member, class, returns *vm.Type) {
			*to = append(*to, property(space.name, class, func(_ *vm.Thread, self vm.Value) vm.Value { return namespace{class, self} }))
			if class == space.onSeries && space.name == "str" {
				operations = slices.DeleteFunc(operations, func(o operation) bool { return o.name == "join" })
			}
			classes = append(classes, vm.Class{Type: class, Members: mapped(operations, func(o operation) vm.Member { return o.member(returns) })})
		}
		if add(&onExpr, space.onExpr, exprType); space.onSeries != nil {
			add(&onSeries, space.onSeries, seriesType)
		}
	}
	return append(classes, vm.Class{Type: exprType, Members: onExpr}, vm.Class{Type: seriesType, Members: onSeries, New: seriesConstructor()})
}

// exprMembers are those that a Series lacks.
func exprMembers() []vm.Member {
	members := []vm.Member{
		method("over", "partition_by, *more_exprs, order_by=", exprType, func(c call, e expressive) vm.Value {
			c = c.frozen()
			return &expr{evaluate: func(s *scope) []Column { return s.over(c, e.expression()) }}
		}),
		method("exclude", "columns, *more_columns", exprType, func(c call, e expressive) vm.Value { return exclude(c, e.expression()) }),
		operation{"sort_by", "by, *more_by, descending=, nulls_last=, maintain_order=", func(s *scope, c call, x Column) Column {
			s.rowwise(c.Callee(), x)
			x.rows = x.rows.Sort(s.sortKeys(c, x.rows, s.outputs(c.inputs("by"), nil))...)
			return x
		}}.member(exprType),
		operation{"filter", "*predicates", func(s *scope, c call, x Column) Column { return s.keep(x, s.predicate(c)) }}.member(exprType),
		operation{"get", "index", get}.member(exprType),
	}
	for _, o := range []struct {
		name string
		op   vm.Op
	}{{"add", vm.Add}, {"sub", vm.Sub}, {"mul", vm.Mul}, {"truediv", vm.TrueDiv}, {"floordiv", vm.FloorDiv}, {"mod", vm.Mod}} {
		members = append(members, method(o.name, "other", exprType, func(c call, e vm.Value) vm.Value { return vm.Binary(c.t, o.op, e, c.At[0]) }))
	}
	return members
}

func exclude(c call, e *expr) *expr {
	if !e.selects {
		c.t.Abstain("exclude() is supported only straight after all() or col()")
	}
	unwanted := selection(c, c.inputs("columns"))
	return &expr{selects: true, evaluate: func(s *scope) []Column {
		return slices.DeleteFunc(e.evaluate(s), unwanted)
	}}
}

// selection tests columns against names or data types.
func selection(c call, wanted []vm.Value) func(Column) bool {
	for _, v := range wanted {
		name, isName := v.(vm.Str)
		if _, isDtype := v.(Dtype); !isDtype && (!isName || isPattern(string(name))) || v.Type() != wanted[0].Type() {
			c.refuse("its columns")
		}
	}
	return func(x Column) bool {
		return slices.ContainsFunc(wanted, func(v vm.Value) bool {
			d, isDtype := v.(Dtype)
			return isDtype && (d.matches(x.dtype) || x.dtype == Unsupported) || v == vm.Str(x.name)
		})
	}
}

// nameOperations rename the column that an expression starts from.
func nameOperations() []operation {
	rename := func(name, params string, f func(c call, root string) string) operation {
		return operation{name, params, func(s *scope, c call, x Column) Column {
			if x.renamed || x.name == "literal" || x.name == "len" {
				s.t.Abstain("%s() is not supported after an alias or on a constant", c.Callee())
			}
			x.renamed = true
			return x.named(f(c, x.name))
		}}
	}
	return []operation{
		rename("prefix", "prefix", func(c call, root string) string { return c.text("prefix", "") + root }),
		rename("suffix", "suffix", func(c call, root string) string { return root + c.text("suffix", "") }),
		rename("keep", "", func(_ call, root string) string { return root }),
	}
}

var (
	whenType = &vm.Type{Module: "polars.expr.whenthen", Name: "When", Vague: true}
	thenType = &vm.Type{Module: "polars.expr.whenthen", Name: "Then", Base: exprType, Vague: true}
)

// conditional is a chain of when and then. Between the two it is not an expression.
type conditional struct {
	conditions []call
	branches   []vm.Value
}

func (conditional) Type() *vm.Type { return whenType }

// branched is a conditional that ends in then.
type branched struct {
	*expr
	chain conditional
}

func (branched) Type() *vm.Type { return thenType }

func (w conditional) when(c call) vm.Value {
	w.conditions = append(slices.Clip(w.conditions), c.frozen())
	return w
}

func (w conditional) otherwise(last vm.Value) *expr {
	return newExpr(func(outer *scope) Column {
		s := *outer
		s.unsure = true
		result := s.input(last)
		for i, branch := range slices.Backward(w.branches) {
			result = s.choose(s.predicate(w.conditions[i]), s.input(branch), result)
		}
		return result
	})
}

func conditionalClasses() []vm.Class {
	return []vm.Class{
		{Type: whenType, Members: []vm.Member{method("then", "statement", thenType, func(c call, w conditional) vm.Value {
			w.branches = append(slices.Clip(w.branches), c.At[0])
			return branched{w.otherwise(vm.None), w}
		})}},
		{Type: thenType, Members: []vm.Member{
			method("when", "*predicates, **constraints", whenType, func(c call, b branched) vm.Value { return b.chain.when(c) }),
			method("otherwise", "statement", exprType, func(c call, b branched) vm.Value { return b.chain.otherwise(c.At[0]) }),
		}},
	}
}
