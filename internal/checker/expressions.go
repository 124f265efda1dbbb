package checker

import (
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/syntax"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// eval walks an expression. One that is left out is None.
func (a *analysis) eval(expr syntax.Expr) value {
	if a.steps++; a.steps > maxSteps {
		return anything
	}
	switch n := expr.(type) {
	case nil:
		return constant(vm.None)
	case *syntax.Constant:
		if vm.Unsupported(n) != "" {
			return anything
		}
		return constant(vm.Literal(n))
	case *syntax.Name:
		return a.load(n)
	case *syntax.Attribute:
		return a.attribute(a.eval(n.Value), n.Attr, n.AttrPos)
	case *syntax.Call:
		return a.call(n)
	case *syntax.Subscript:
		return a.subscript(n)
	case *syntax.BinOp:
		return a.binary(n.Op, a.eval(n.Left), a.eval(n.Right))
	case *syntax.UnaryOp:
		return a.compute(anything, a.evalAll(n.Operand), func(t *vm.Thread, args []vm.Value) vm.Value {
			if n.Op == syntax.Not {
				return vm.Bool(!vm.Truth(t, args[0]))
			}
			return vm.Unary(t, vm.OpOf(n.Op), args[0])
		})
	case *syntax.Compare:
		operands := a.evalAll(append([]syntax.Expr{n.Left}, n.Comparators...)...)
		return a.compute(anything, operands, func(t *vm.Thread, args []vm.Value) vm.Value { return compare(t, n.Ops, args) })
	case *syntax.BoolOp:
		return a.boolean(n)
	case *syntax.IfExp:
		var results []value
		outer := a.dead
		arm := func(e syntax.Expr) func() {
			return func() {
				if v := a.eval(e); a.dead == outer {
					results = append(results, v)
				}
			}
		}
		a.conditional(n.Test, arm(n.Body), arm(n.Orelse), false, false)
		return join(results...)
	case *syntax.NamedExpr:
		v := a.eval(n.Value)
		a.assign(n.Target, v)
		return v
	case *syntax.Lambda:
		return a.function(n, n.Args, n.Scope)
	case *syntax.Yield:
		a.frame.yields = append(a.frame.yields, a.eval(n.Value))
		return anything
	case *syntax.YieldFrom:
		a.frame.yields = append(a.frame.yields, a.elements(a.eval(n.Value)))
		return anything
	}
	return a.display(expr)
}

// display evaluates the expressions that build a string or a container.
func (a *analysis) display(expr syntax.Expr) value {
	switch n := expr.(type) {
	case *syntax.JoinedStr:
		return a.compute(ofKind(vm.StrType), a.evalAll(n.Values...), func(t *vm.Thread, parts []vm.Value) vm.Value {
			var text strings.Builder
			for _, part := range parts {
				text.WriteString(vm.ToStr(t, part))
			}
			return vm.Str(text.String())
		})
	case *syntax.FormattedValue:
		operands := []value{a.eval(n.Value), constant(vm.Str(""))}
		if n.FormatSpec != nil {
			operands[1] = a.eval(n.FormatSpec)
		}
		return a.compute(ofKind(vm.StrType), operands, func(t *vm.Thread, args []vm.Value) vm.Value {
			if n.Conversion != 0 {
				args[0] = vm.Convert(t, args[0], n.Conversion)
			}
			return vm.Str(vm.Format(t, args[0], vm.ToStr(t, args[1])))
		})
	case *syntax.Tuple:
		return a.sequence(vm.TupleType, n.Elts, func(_ *vm.Thread, items []vm.Value) vm.Value { return vm.Tuple(items) })
	case *syntax.List:
		return a.sequence(vm.ListType, n.Elts, func(_ *vm.Thread, items []vm.Value) vm.Value { return vm.NewList(items...) }).loosened()
	case *syntax.Set:
		return a.sequence(vm.SetType, n.Elts, nil)
	case *syntax.Dict:
		return a.dict(n)
	case *syntax.Slice:
		return a.compute(ofKind(vm.SliceType), a.evalAll(n.Lower, n.Upper, n.Step), func(_ *vm.Thread, args []vm.Value) vm.Value {
			return &vm.Slice{Start: args[0], Stop: args[1], Step: args[2]}
		})
	case *syntax.ListComp:
		return a.comprehension(vm.ListType, n.Generators, n.Elt)
	case *syntax.SetComp:
		return a.comprehension(vm.SetType, n.Generators, n.Elt)
	case *syntax.DictComp:
		return a.comprehension(vm.DictType, n.Generators, n.Key, n.Value)
	case *syntax.GeneratorExp:
		return a.comprehension(nil, n.Generators, n.Elt)
	}
	syntax.Children(expr, a.child)
	return anything
}

func (a *analysis) evalAll(exprs ...syntax.Expr) []value {
	values := make([]value, len(exprs))
	for i, e := range exprs {
		values[i] = a.eval(e)
	}
	return values
}

func single(values []value) bool {
	return !slices.ContainsFunc(values, func(v value) bool { return len(v.constants) != 1 })
}

func (a *analysis) sequence(kind *vm.Type, elts []syntax.Expr, build func(*vm.Thread, []vm.Value) vm.Value) value {
	items := make([]value, len(elts))
	for i, elt := range elts {
		if starred, ok := elt.(*syntax.Starred); ok {
			items[i], build = a.elements(a.eval(starred.Value)), nil
		} else {
			items[i] = a.eval(elt)
		}
		a.steps += len(items[i].constants)
	}
	if build != nil && single(items) {
		if v := a.compute(anything, items, build); !v.unknown {
			return v
		}
	}
	v := holding(kind, join(items...))
	if build != nil && kind == vm.TupleType {
		v.items = items
	}
	return v
}

func (a *analysis) dict(n *syntax.Dict) value {
	var operands []value
	for i, key := range n.Keys {
		operands = append(operands, a.eval(key), a.eval(n.Values[i]))
	}
	if !single(operands) {
		return ofKind(vm.DictType)
	}
	return a.compute(ofKind(vm.DictType), operands, func(t *vm.Thread, args []vm.Value) vm.Value {
		dict := vm.NewDict(len(n.Keys))
		for i, key := range n.Keys {
			if key == nil {
				dict.Update(t, args[2*i+1])
			} else {
				dict.Set(t, args[2*i], args[2*i+1])
			}
		}
		return dict
	}).loosened()
}

func compare(t *vm.Thread, ops []syntax.Operator, operands []vm.Value) vm.Value {
	for i, op := range ops {
		x, y, holds := operands[i], operands[i+1], false
		switch op {
		case syntax.In, syntax.NotIn:
			holds = vm.Contains(t, y, x) == (op == syntax.In)
		case syntax.Is, syntax.IsNot:
			holds = vm.Identical(t, x, y) == (op == syntax.Is)
		default:
			holds = vm.Holds(t, vm.OpOf(op), x, y)
		}
		if !holds {
			return vm.False
		}
	}
	return vm.True
}

func (a *analysis) binary(op syntax.Operator, x, y value) value {
	// Powers and shifts name no files, and can take long.
	if op == syntax.Pow || op == syntax.LShift {
		return anything
	}
	otherwise := anything
	if op == syntax.Add && slices.Contains(x.allKinds(), vm.ListType) {
		otherwise = holding(nil, join(a.contents(x), a.elements(y)))
	}
	return a.compute(otherwise, []value{x, y}, func(t *vm.Thread, args []vm.Value) vm.Value {
		return vm.Binary(t, vm.OpOf(op), args[0], args[1])
	})
}

func (a *analysis) subscript(n *syntax.Subscript) value {
	container := a.eval(n.Value)
	return a.item(n, container, a.eval(n.Slice)).readFrom(container.from)
}

func (a *analysis) item(n *syntax.Subscript, container, key value) value {
	if v := a.compute(anything, []value{container, key}, func(t *vm.Thread, args []vm.Value) vm.Value { return vm.GetItem(t, args[0], args[1]) }); !v.unknown {
		return v
	}
	_, sliced := n.Slice.(*syntax.Slice)
	kinds := container.allKinds()
	switch isDict := slices.Contains(kinds, vm.DictType); {
	case isDict && container.isData():
		return a.elements(a.compute(anything, []value{container}, func(t *vm.Thread, args []vm.Value) vm.Value {
			return vm.CallMethod(t, args[0], "values")
		}))
	case isDict:
	case container.element != nil || container.isData() && slices.Contains(kinds, vm.ListType):
		if element := a.elements(container).loosened(); sliced {
			return holding(nil, element)
		} else if !element.isNothing() {
			return element
		}
	case len(kinds) == 1 && !container.unknown && !sliced:
		item := ofKind(a.library.Class(kinds[0]).Item)
		item.loose = container.loose
		return item
	}
	return anything
}
