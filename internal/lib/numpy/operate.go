package numpy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// elementwise broadcasts scalars, arrays and sequences against each other and
// applies f. The result is a scalar if they all are.
func elementwise(t *vm.Thread, f func([]Operand) Operand, args ...vm.Value) vm.Value {
	operands, arrays := make([]Operand, len(args)), make([]*Array, len(args))
	var present []*Array
	for i, v := range args {
		if o, ok := Constant(unwrapped(v)); ok {
			operands[i] = o
		} else if s, ok := vm.AsStr(v); ok {
			operands[i] = textOperand(t, s)
		} else {
			arrays[i] = AsArray(t, v)
			operands[i] = arrays[i].stored(t)
			present = append(present, arrays[i])
		}
	}
	if len(present) == 0 {
		return f(operands).Value()
	}
	result := present[0].with(present[0].data)
	if slices.ContainsFunc(present, func(a *Array) bool { return !a.pairsWith(present[0]) }) {
		result = broadcastTarget(t, present)
		for i, a := range arrays {
			if a != nil {
				operands[i] = a.spread(t, result)
			}
		}
	}
	for _, a := range present {
		result.depth = max(result.depth, a.depth+1)
	}
	rows, o := result.data.Rows, f(operands)
	result.data, result.guise = Column(rows, o.Dtype, o.On(rows)), nil
	return result
}

// pairsWith tells, without counting, that two arrays have their elements in the same rows.
func (a *Array) pairsWith(b *Array) bool {
	return a.data.Rows == b.data.Rows && a.fortran == b.fortran &&
		(a.Ndim() == 1 && b.Ndim() == 1 || slices.Equal(a.shape, b.shape))
}

// broadcastTarget returns the shape, order and rows of a result, without its elements.
func broadcastTarget(t *vm.Thread, arrays []*Array) *Array {
	var shape []int64 // from the last axis back
	inC, inFortran := false, false
	for _, a := range arrays {
		for i, length := range reversed(a.Shape(t)) {
			if i == len(shape) {
				shape = append(shape, length)
			} else if shape[i] == 1 {
				shape[i] = length
			} else if length != 1 && length != shape[i] {
				raiseBroadcast(t, arrays)
			}
		}
		inC, inFortran = inC || !a.fortran && spans(a.shape) > 1, inFortran || a.fortran
	}
	result := fresh(Operand{}, checkedShape(t, reversed(shape)))
	result.fortran = inFortran && !inC
	if i := slices.IndexFunc(arrays, func(a *Array) bool { return a.Size(t) == product(shape) }); i >= 0 {
		result.data.Rows = arrays[i].data.Rows
	} else {
		result.data.Rows = t.Engine().Range(product(shape))
	}
	return result
}

func raiseBroadcast(t *vm.Thread, arrays []*Array) {
	shapes := ""
	for _, a := range arrays {
		shapes += compactShape(a.Shape(t)) + " "
	}
	e := vm.NewException(vm.ValueError, "operands could not be broadcast together with shapes %s", shapes)
	e.Inexact = true // numpy also lists the shapes of scalars and of the output
	t.Throw(e)
}

func compactShape(shape []int64) string {
	text := strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", ",")
	if len(shape) == 1 {
		text += ","
	}
	return "(" + text + ")"
}

// strides returns how far apart, in memory order, neighbours along each axis lie.
func strides(shape []int64, fortran bool) []int64 {
	if fortran {
		return reversed(strides(reversed(shape), false))
	}
	steps := make([]int64, len(shape))
	for i := range shape {
		steps[i] = product(shape[i+1:])
	}
	return steps
}

// spread returns a's elements broadcast to the shape, order and rows of target.
func (a *Array) spread(t *vm.Thread, target *Array) Operand {
	o, rows, shape := a.stored(t), target.data.Rows, target.shape
	size := a.Size(t)
	if size == product(shape) && (a.fortran == target.fortran || size == 0) {
		return moved(o, rows)
	}
	from, to := strides(a.shape, a.fortran), strides(shape, target.fortran)
	own, skipped := a.shape, len(shape)-len(a.shape)
	index := each(fmt.Sprint("broadcast", own, from, shape, to), Int64, positions(rows), func(position int64) (source int64) {
		for i, length := range own {
			source += position / to[skipped+i] % length * from[i]
		}
		return source
	})
	return gather(o, index)
}

// operate is "self op other" where either may be an array.
func operate(t *vm.Thread, op vm.Op, self, other vm.Value, reflected bool) vm.Value {
	if reflected {
		self, other = other, self
	}
	if op == vm.MatMul {
		return dot(t, self, other)
	}
	return elementwise(t, func(o []Operand) Operand { return Binary(t, op, o[0], o[1]) }, self, other)
}

// calculate is "x op y" for arrays and numpy scalars.
func calculate(t *vm.Thread, op vm.Op, x, y vm.Value) vm.Value { return operate(t, op, x, y, false) }

func transform(t *vm.Thread, v vm.Value, f func(Operand) Operand) vm.Value {
	return elementwise(t, func(o []Operand) Operand { return f(o[0]) }, v)
}

func apply(t *vm.Thread, name string, v vm.Value) vm.Value {
	return transform(t, v, func(o Operand) Operand { return Apply(t, name, o) })
}

func cast(t *vm.Thread, v vm.Value, d Dtype) vm.Value {
	return transform(t, v, func(o Operand) Operand { return Cast(t, o, d) })
}

// isPartner tells whether an array computes with v itself, as it does not with a Series.
func isPartner(v vm.Value) bool {
	_, number := Constant(unwrapped(v))
	_, array := v.(*Array)
	return number || array || isSequence(v) || vm.IsInstance(v, vm.StrType)
}

// Binary implements vm.BinaryOperand.
func (a *Array) Binary(t *vm.Thread, op vm.Op, other vm.Value, reflected bool) vm.Value {
	if !isPartner(other) {
		return nil
	}
	if reflected && op == vm.Mod && vm.IsInstance(other, vm.StrType) {
		return vm.Str(vm.Percent(t, vm.ToStr(t, other), a))
	}
	return operate(t, op, a, other, reflected)
}

// Unary implements vm.UnaryOperand.
func (a *Array) Unary(t *vm.Thread, op vm.Op) vm.Value {
	return a.with(Unary(t, op, a.stored(t))).undisguised()
}

func isText(v vm.Value) bool {
	a, ok := v.(*Array)
	return ok && (a.Dtype() > unicode || a.Dtype() == Object && a.objects.Text) || vm.IsInstance(v, vm.StrType)
}

// Compare implements vm.Comparer.
func (a *Array) Compare(t *vm.Thread, op vm.Op, other vm.Value) vm.Value {
	if isSequence(other) {
		other = AsArray(t, other)
	}
	switch _, labelled := other.(Labelled); {
	case labelled:
		return nil
	case !isPartner(other):
		t.Abstain("comparing an array with %s is not supported", other.Type())
	case isText(a) && isText(other) && (op == vm.Eq || op == vm.Ne):
		return elementwise(t, func(o []Operand) Operand {
			return Column(o[0].Rows, Bool, engine.Compare(comparisons[op], o[0].Expr, o[1].beside(o[0])))
		}, a, other)
	}
	return calculate(t, op, a, other)
}

// Contains implements vm.Container.
func (a *Array) Contains(t *vm.Thread, item vm.Value) bool {
	matches, ok := a.Compare(t, vm.Eq, item).(*Array)
	if !ok {
		t.Abstain("looking for %s in an array is not supported", item.Type())
	}
	return anyTrue(t, matches.data)
}

// Truth implements vm.Truther.
func (a *Array) Truth(t *vm.Thread) bool {
	switch a.Size(t) {
	case 0:
		t.Raise(vm.ValueError, "The truth value of an empty array is ambiguous. Use `array.size > 0` to check that an array is not empty.")
	case 1:
		return vm.Truth(t, a.Box(a.at(t, 0)))
	}
	panic(t.Raise(vm.ValueError, "The truth value of an array with more than one element is ambiguous. Use a.any() or a.all()"))
}

func literal(rows *engine.Rows, d Dtype, s column.Scalar) Operand {
	return Column(rows, d, rows.Session().Literal(s))
}
