package numpy

import (
	"math"
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// sortKey returns the flattened elements, and a column that the engine orders as numpy orders them.
func (a *Array) sortKey(t *vm.Thread) (Operand, *engine.Expr) {
	o := a.Flat(t)
	switch {
	case o.Dtype == Uint64:
		return o, each("signed order", Int64, o, func(x int64) int64 { return x ^ math.MinInt64 }).Expr
	case o.Dtype == Object && (!a.objects.Text || anyTrue(t, Column(o.Rows, Bool, engine.IsMissing(o.Expr)))):
		t.AbstainHint("drop missing values first", "ordering objects that are not all strings is not supported")
	}
	return o, o.Expr
}

func (a *Array) mustBeFlat(t *vm.Thread, name string) {
	if a.Ndim() != 1 {
		t.Abstain("%s is supported only on an array of one dimension", name)
	}
}

func (a *Array) sorted(t *vm.Thread) *Array {
	a.mustBeFlat(t, "sort")
	o, key := a.sortKey(t)
	o.Rows = o.Rows.Sort(engine.SortKey{Expr: key})
	return a.copyOf(o, a.shape)
}

func (a *Array) argsort(t *vm.Thread) *Array {
	a.mustBeFlat(t, "argsort")
	o, key := a.sortKey(t)
	return fresh(Column(o.Rows.Sort(engine.SortKey{Expr: key}), Int64, o.Rows.Position()), a.shape)
}

func unique(t *vm.Thread, args vm.Args) vm.Value {
	a := AsArray(t, args.At[0])
	o, key := a.sortKey(t)
	if o.Dtype.IsFloat() && hasNegativeZero(t, o) {
		t.AbstainHint("add 0.0 to the array first", "whether the unique zero is 0.0 or -0.0 depends on the processor")
	}
	groups := o.Rows.GroupBy(key)
	values := groups.Key(0)
	if o.Dtype == Uint64 || o.Dtype.IsFloat() { // the key has lost the value
		values = groups.Aggregate(engine.First(o.Expr))
	}
	results := vm.Tuple{a.copyOf(Column(groups.Rows(), o.Dtype, values), nil)}
	if args.Bool(t, 1, false) {
		results = append(results, fresh(Column(groups.Rows(), Int64, groups.FirstPosition()), nil))
	}
	if args.Bool(t, 2, false) {
		results = append(results, fresh(Column(groups.Rows(), Int64, groups.Size()), nil))
	}
	if len(results) == 1 {
		return results[0]
	}
	return results
}

func diff(t *vm.Thread, args vm.Args) vm.Value {
	a := AsArray(t, args.At[0])
	op := vm.Sub
	if a.Dtype() == Bool {
		op = vm.Ne
	}
	axis := allAxes
	if len(args.At) > 1 {
		axis = reductionOf(t, a, args).axis
	}
	if a.Ndim() > 1 {
		part := func(start, stop vm.Value) vm.Value {
			keys := slices.Repeat(vm.Tuple{whole()}, a.Ndim())
			keys[(axis+a.Ndim())%a.Ndim()] = &vm.Slice{Start: start, Stop: stop, Step: vm.None}
			return a.GetItem(t, keys)
		}
		return calculate(t, op, part(vm.Int(1), vm.None), part(vm.None, vm.Int(-1)))
	}
	o, n := a.stored(t), max(a.Size(t)-1, 0)
	return calculate(t, op, a.copyOf(within(o, 1, n+1), []int64{n}), a.copyOf(within(o, 0, n), []int64{n}))
}

func argwhere(t *vm.Thread, a *Array, _ vm.Args) vm.Value {
	return stack(t, indicesOfNonzero(t, a)).T(t)
}

func isin(t *vm.Thread, args vm.Args) vm.Value {
	a, sought := AsArray(t, args.At[0]), AsArray(t, args.At[1])
	o, candidates := a.Flat(t), sought.stored(t)
	if !isText(a) || sought.Dtype() < unicode {
		requireNumeric(t, "isin", o, candidates)
		d := ResultType(o, candidates)
		if d.IsFloat() && o.Dtype.IsInteger() && candidates.Dtype.IsInteger() {
			t.Abstain("isin between signed integers and uint64 is not supported")
		}
		o, candidates = Cast(t, o, d), Cast(t, candidates, d)
	}
	var values []column.Scalar
	next := cursor(t, candidates)
	for s, ok := next(); ok; s, ok = next() {
		if !s.Null {
			values = append(values, s)
		}
	}
	return fresh(Column(o.Rows, Bool, engine.IsIn(o.Expr, values)), a.shape)
}
