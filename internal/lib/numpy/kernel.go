package numpy

import (
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/vm"
)

func constantOf[T engine.Primitive](o *Operand) (x T) {
	switch p := any(&x).(type) {
	case *bool:
		*p = o.Const.Bool
	case *int64:
		*p = o.Const.Int
	case *float64:
		*p = o.Const.Float
	}
	return x
}

// On returns o as a column of rows, which is a literal if o is a constant.
func (o Operand) On(rows *engine.Rows) *engine.Expr { return o.beside(positions(rows)) }

// firstColumn returns the first operand that is not a constant.
func firstColumn(operands ...Operand) (Operand, bool) {
	for i := range operands {
		if operands[i].Expr != nil {
			return operands[i], true
		}
	}
	return Operand{}, false
}

// beside is On for the rows of another column.
func (o Operand) beside(other Operand) *engine.Expr {
	if o.Expr == nil {
		return other.Expr.Session().Literal(o.Const)
	}
	return o.Expr
}

// each applies f to every element. The name and the two dtypes stand for f.
func each[A, R engine.Primitive](name string, out Dtype, o Operand, f func(A) R) Operand {
	if o.Expr == nil {
		return constant(out, f(constantOf[A](&o)))
	}
	return Column(o.Rows, out, engine.Map(kernelName(name, out, o), o.Expr, f))
}

// zip is each for two operands.
func zip[A, R engine.Primitive](name string, out Dtype, a, b Operand, f func(A, A) R) Operand {
	lead, ok := firstColumn(a, b)
	if !ok {
		return constant(out, f(constantOf[A](&a), constantOf[A](&b)))
	}
	return Column(lead.Rows, out, engine.Map2(kernelName(name, out, a)+b.Dtype.String(), a.beside(lead), b.beside(lead), f))
}

func kernelName(name string, out Dtype, in Operand) string {
	return "numpy " + name + " " + out.String() + " " + in.Dtype.String()
}

// widen converts bools and signed integers to a dtype that C converts them to without wrapping.
func widen(o Operand, to Dtype) Operand {
	if o.Expr != nil {
		return Column(o.Rows, to, engine.Cast(o.Expr, to.Physical()))
	}
	x := o.Const.Int
	if o.Const.Bool {
		x = 1
	}
	if to.IsFloat() {
		return constant(to, float64(x))
	}
	return constant(to, x)
}

// native uses the engine's own loops, which are faster, where they compute op in dtype d.
func native(t *vm.Thread, op vm.Op, d Dtype, a, b Operand) (Operand, bool) {
	lead, ok := firstColumn(a, b)
	if !ok {
		return Operand{}, false
	}
	var build func(a, b *engine.Expr) *engine.Expr
	out, wide := d, d == Int64 || d == Float64
	switch {
	case op >= vm.Eq && d != Uint64:
		out = Bool
		build = func(a, b *engine.Expr) *engine.Expr { return engine.Compare(comparisons[op], a, b) }
	case op == vm.Add && wide:
		build = engine.Add
	case op == vm.Sub && wide:
		build = engine.Subtract
	case op == vm.Mul && wide:
		build = engine.Multiply
	case op == vm.TrueDiv && wide:
		build = engine.Divide
	case d == Float32 && inSingles[op] != nil:
		build = inSingles[op]
	case op == vm.And && d == Bool:
		build = engine.And
	case op == vm.Or && d == Bool:
		build = engine.Or
	default:
		return Operand{}, false
	}
	return Column(lead.Rows, out, build(Cast(t, a, d).beside(lead), Cast(t, b, d).beside(lead))), true
}

var inSingles = map[vm.Op]func(a, b *engine.Expr) *engine.Expr{
	vm.Add: engine.AddSingles, vm.Sub: engine.SubtractSingles, vm.Mul: engine.MultiplySingles, vm.TrueDiv: engine.DivideSingles,
}

var comparisons = [...]engine.Comparison{
	vm.Eq: engine.Equal, vm.Ne: engine.NotEqual, vm.Lt: engine.Less,
	vm.Le: engine.LessEqual, vm.Gt: engine.Greater, vm.Ge: engine.GreaterEqual,
}

// Where takes from then where condition is true and from otherwise elsewhere.
func Where(t *vm.Thread, condition, then, otherwise Operand) Operand {
	d := then.Dtype
	if d >= unicode && otherwise.Dtype >= unicode {
		d = max(d, otherwise.Dtype)
	} else {
		requireNumeric(t, "choosing among mixed values", then, otherwise)
		d = ResultType(then, otherwise)
		then, otherwise = Cast(t, then, d), Cast(t, otherwise, d)
	}
	condition = Cast(t, condition, Bool)
	lead, ok := firstColumn(condition, then, otherwise)
	switch {
	case ok:
		return Column(lead.Rows, d, engine.IfElse(condition.beside(lead), then.beside(lead), otherwise.beside(lead)))
	case condition.Const.Bool:
		return then
	}
	return otherwise
}

// reduce folds a column into one value, reading it now.
func reduce(t *vm.Thread, o Operand, aggregate func(*engine.Expr) *engine.Aggregate) column.Scalar {
	results, err := o.Rows.Reduce(aggregate(o.Expr))
	t.Check(err)
	return results[0]
}

// anyTrue tells whether a bool operand is true anywhere.
func anyTrue(t *vm.Thread, o Operand) bool {
	if o.Expr == nil {
		return o.Const.Bool
	}
	return reduce(t, o, engine.IntSum).Int > 0
}

func isEmpty(t *vm.Thread, o Operand) bool {
	if o.Expr == nil {
		return false
	}
	n, err := o.Rows.Slice(0, 1).Count()
	t.Check(err)
	return n == 0
}
