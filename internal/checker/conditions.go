package checker

import (
	"github.com/skilleffect/skilleffect/internal/syntax"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// truths says which ways a test can go.
func (a *analysis) truths(test value) (yes, no bool) {
	if truth, ok := a.fold([]value{test}, func(t *vm.Thread, args []vm.Value) value { return constant(vm.Bool(vm.Truth(t, args[0]))) }); ok && len(truth.constants) == 1 {
		return truth.constants[0] == vm.True, truth.constants[0] == vm.False
	}
	return true, true
}

// conditional walks both arms of a test. An arm that leaves the block tells the code after it nothing.
func (a *analysis) conditional(test syntax.Expr, then, otherwise func(), thenLeaves, otherwiseLeaves bool) {
	v := a.eval(test)
	yes, no := true, true
	if !v.loose {
		yes, no = a.truths(v)
	}
	switch {
	case !no:
		a.unreachable(otherwise)
		then()
	case !yes:
		a.unreachable(then)
		otherwise()
	default:
		symbol, passing, failing := a.split(test)
		arm := func(walk func(), narrowed value, left bool) changes {
			if symbol == nil {
				return a.branch(walk)
			}
			return a.branch(func() {
				if a.set(symbol, narrowed); narrowed.isNothing() {
					a.unreachable(walk)
				} else {
					walk()
				}
				if left {
					a.set(symbol, value{})
				}
			})
		}
		a.merge(arm(then, passing, thenLeaves && !otherwiseLeaves), arm(otherwise, failing, otherwiseLeaves && !thenLeaves))
	}
}

// split sorts the names in a variable by how a test on it goes, so that a
// filtered listing reads only the files that pass.
func (a *analysis) split(test syntax.Expr) (symbol *syntax.Symbol, passing, failing value) {
	if a.narrowing {
		return nil, passing, failing
	}
	syntax.Walk(test, func(node syntax.Node) bool {
		if name, ok := node.(*syntax.Name); ok && symbol == nil {
			if v := a.variables[name.Sym.Owner()]; v.isData() && len(v.constants) > 1 {
				if _, isPath := vm.AsPath(v.constants[0]); isPath {
					symbol = name.Sym.Owner()
				}
			}
		}
		return symbol == nil
	})
	if symbol == nil {
		return nil, passing, failing
	}
	all := a.variables[symbol]
	passing.loose, failing.loose, a.narrowing = all.loose, all.loose, true
	for _, c := range all.constants {
		yes, no := true, true
		a.branch(func() {
			a.set(symbol, constant(c))
			if v := a.eval(test); !v.loose {
				yes, no = a.truths(v)
			}
		})
		if yes {
			passing.constants = append(passing.constants, c)
		}
		if no {
			failing.constants = append(failing.constants, c)
		}
	}
	a.narrowing = false
	return symbol, passing, failing
}

// boolean evaluates "and" or "or".
func (a *analysis) boolean(n *syntax.BoolOp) value {
	var results []value
	outer := a.dead
	for i, operand := range n.Values {
		var v value
		if i == 0 {
			v = a.eval(operand)
		} else {
			a.maybe(func() { v = a.eval(operand) })
		}
		goesOn, stops := true, true
		if !v.loose {
			goesOn, stops = a.truths(v)
		}
		if n.Op == syntax.Or {
			goesOn, stops = stops, goesOn
		}
		if (stops || i == len(n.Values)-1) && a.dead == outer {
			results = append(results, v)
		}
		a.dead = a.dead || !goesOn
	}
	a.dead = outer
	return join(results...)
}

func (a *analysis) comprehension(kind *vm.Type, generators []*syntax.Comprehension, results ...syntax.Expr) value {
	var element value
	var clause func(i, test int)
	outer := a.dead
	clause = func(i, test int) {
		switch {
		case i == len(generators):
			for j, result := range results {
				if v := a.eval(result); j == 0 && a.dead == outer {
					element = v
				}
			}
		case test < 0:
			a.over(a.elements(a.eval(generators[i].Iter)), generators[i].Target, func() { clause(i, 0) })
		case test < len(generators[i].Ifs):
			a.conditional(generators[i].Ifs[test], func() { clause(i, test+1) }, func() {}, false, false)
		default:
			clause(i+1, -1)
		}
	}
	a.maybe(func() { clause(0, -1) })
	return holding(kind, element)
}
