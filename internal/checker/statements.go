package checker

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/syntax"
	"github.com/skilleffect/skilleffect/internal/vm"
)

func (a *analysis) block(body []syntax.Stmt) {
	for _, stmt := range body {
		if a.exhausted() {
			return
		}
		a.statement(stmt)
	}
}

func (a *analysis) statement(stmt syntax.Stmt) {
	switch n := stmt.(type) {
	case *syntax.Assign:
		v := a.eval(n.Value)
		for _, target := range n.Targets {
			a.assign(target, v)
		}
	case *syntax.AnnAssign:
		if n.Value != nil {
			a.assign(n.Target, a.eval(n.Value))
		}
	case *syntax.AugAssign:
		a.assign(n.Target, a.binary(n.Op, a.eval(n.Target), a.eval(n.Value)))
	case *syntax.Delete:
		for _, target := range n.Targets {
			a.assign(target, anything)
		}
	case *syntax.Import:
		a.imports(n)
	case *syntax.ImportFrom:
		a.importFrom(n)
	case *syntax.FunctionDef:
		a.assign(n.Name, a.decorate(n.DecoratorList, a.function(n, n.Args, n.Scope)))
	case *syntax.ClassDef:
		a.class(n)
	case *syntax.Return:
		if v := a.eval(n.Value); !a.dead {
			a.frame.results = append(a.frame.results, v)
		}
	case *syntax.If:
		a.conditional(n.Test, func() { a.block(n.Body) }, func() { a.block(n.Orelse) }, leaves(n.Body), leaves(n.Orelse))
	case *syntax.For:
		element := a.elements(a.eval(n.Iter))
		a.loop(n.Body, func() { a.over(element, n.Target, func() { a.block(n.Body) }) })
		a.maybe(func() { a.block(n.Orelse) })
	case *syntax.While:
		a.loop(n.Body, func() {
			a.eval(n.Test)
			a.block(n.Body)
		})
		a.maybe(func() { a.block(n.Orelse) })
	case *syntax.With:
		for _, item := range n.Items {
			if v := a.eval(item.ContextExpr); item.OptionalVars != nil {
				a.assign(item.OptionalVars, entered(v))
			}
		}
		a.block(n.Body)
	case *syntax.Try:
		a.try(n)
	case *syntax.Match:
		a.match(n)
	default:
		syntax.Children(stmt, a.child)
	}
}

// child walks a part of a node that needs no treatment of its own.
func (a *analysis) child(node syntax.Node) {
	switch n := node.(type) {
	case syntax.Expr:
		a.eval(n)
	case syntax.Stmt:
		a.statement(n)
	}
}

// entered is what "with v as x" binds. A file gives itself.
func entered(v value) value {
	if slices.ContainsFunc(v.constants, func(c vm.Value) bool { _, ok := c.(*opened); return ok }) {
		return v
	}
	if !v.unknown && len(v.constants) == 0 && len(v.kinds) == 1 && v.kinds[0].EntersSelf {
		return v
	}
	return anything
}

func leaves(body []syntax.Stmt) bool {
	if len(body) == 0 {
		return false
	}
	switch body[len(body)-1].(type) {
	case *syntax.Return, *syntax.Raise, *syntax.Continue, *syntax.Break:
		return true
	}
	return false
}

// over binds a loop's target. With no elements the body cannot run.
func (a *analysis) over(element value, target syntax.Expr, body func()) {
	if element.isNothing() {
		a.assign(target, anything)
		a.unreachable(body)
		return
	}
	a.assign(target, element)
	body()
}

func (a *analysis) unreachable(walk func()) {
	outer := a.dead
	a.dead = true
	changed := a.branch(walk)
	a.dead = outer
	// What only this code binds is still bound for the code that depends on it.
	for symbol, v := range changed {
		if a.variables[symbol].isNothing() {
			a.set(symbol, value{loose: true, element: v.element})
		}
	}
}

// loop walks a body once, having first forgotten what an earlier round could change.
func (a *analysis) loop(body []syntax.Stmt, walk func()) {
	for _, stmt := range body {
		syntax.Walk(stmt, func(node syntax.Node) bool {
			a.steps++
			if name, ok := node.(*syntax.Name); ok && name.Ctx != syntax.Load {
				if v := a.variables[name.Sym.Owner()]; !v.isNothing() {
					a.set(name.Sym, value{unknown: true, constants: v.constants, element: v.element, from: v.from})
				}
			}
			return true
		})
	}
	a.maybe(walk)
}

func (a *analysis) try(n *syntax.Try) {
	a.maybe(func() { a.block(n.Body) })
	branches := []changes{a.branch(func() { a.block(n.Orelse) })}
	for _, handler := range n.Handlers {
		branches = append(branches, a.branch(func() {
			if a.eval(handler.Type); handler.Name != nil {
				a.assign(handler.Name, anything)
			}
			a.block(handler.Body)
		}))
	}
	a.merge(branches...)
	a.block(n.Finalbody)
}

func (a *analysis) match(n *syntax.Match) {
	// A class pattern asks for a kind, as isinstance does.
	a.eval(n.Subject)
	a.loosen(n.Subject)
	branches := []changes{nil}
	for _, c := range n.Cases {
		branches = append(branches, a.branch(func() {
			syntax.Walk(c.Pattern, func(node syntax.Node) bool {
				e, isExpr := node.(syntax.Expr)
				if name, ok := e.(*syntax.Name); ok && name.Ctx == syntax.Store {
					a.assign(name, anything)
				} else if isExpr {
					a.eval(e)
				}
				return !isExpr
			})
			a.eval(c.Guard)
			a.block(c.Body)
		}))
	}
	a.merge(branches...)
}

// variableOf is the value of e if it is a name, and otherwise nothing.
func (a *analysis) variableOf(e syntax.Expr) value {
	if name, ok := e.(*syntax.Name); ok {
		return a.variables[name.Sym.Owner()]
	}
	return value{}
}

// loosen notes that the program uses a variable as more than one kind.
func (a *analysis) loosen(e syntax.Expr) {
	if name, ok := e.(*syntax.Name); ok {
		a.set(name.Sym, a.variables[name.Sym.Owner()].loosened())
	}
}

func (a *analysis) assign(target syntax.Expr, v value) {
	switch n := target.(type) {
	case *syntax.Name:
		a.set(n.Sym, v)
	case *syntax.Starred:
		a.assign(n.Value, holding(vm.ListType, v))
	case *syntax.Tuple:
		a.unpack(n.Elts, v)
	case *syntax.List:
		a.unpack(n.Elts, v)
	case *syntax.Subscript:
		a.eval(n.Value)
		a.eval(n.Slice)
		a.mutate(n.Value, anything)
	case *syntax.Attribute:
		for _, c := range a.eval(n.Value).constants {
			switch c.(type) {
			case *vm.Namespace, *vm.Type, *vm.Builtin:
				a.abstain(n.Pos, job.CodeUnsupported, "define a name of your own", "changing %s.%s is not supported", describe(c), n.Attr)
			}
		}
		a.steps += len(v.constants) + len(a.fields[n.Attr].constants)
		a.fields[n.Attr] = join(a.fields[n.Attr], v).loosened()
	}
}

func (a *analysis) unpack(targets []syntax.Expr, v value) {
	starred := slices.ContainsFunc(targets, isStarred)
	for i, target := range targets {
		switch {
		case !starred && len(v.items) == len(targets) && len(v.constants) == 0:
			a.assign(target, v.items[i])
		case !starred && v.isData():
			a.assign(target, a.compute(anything, []value{v}, func(t *vm.Thread, args []vm.Value) vm.Value {
				return vm.Unpack(t, args[0], len(targets))[i]
			}))
		default:
			a.assign(target, a.elements(v).loosened())
		}
	}
}

func isStarred(e syntax.Expr) bool {
	_, starred := e.(*syntax.Starred)
	return starred
}

func isMutable(kind *vm.Type) bool {
	return kind == vm.ListType || kind == vm.DictType || kind == vm.SetType
}

// mutate notes that the container in a variable has changed, and may now hold added.
func (a *analysis) mutate(container syntax.Expr, added value) {
	name, ok := container.(*syntax.Name)
	if !ok {
		return
	}
	v := a.variables[name.Sym.Owner()]
	if kinds := v.allKinds(); len(kinds) == 1 && isMutable(kinds[0]) {
		changed := holding(kinds[0], join(a.contents(v), added))
		changed.unknown = v.unknown
		a.set(name.Sym, changed.loosened())
	}
}

func (a *analysis) class(n *syntax.ClassDef) {
	for _, base := range n.Bases {
		a.eval(base)
	}
	a.block(n.Body)
	for _, symbol := range n.Scope.Locals {
		if v := a.variables[symbol]; !v.isNothing() {
			a.fields[symbol.Name] = join(a.fields[symbol.Name], v).loosened()
		}
	}
	made := &class{}
	for _, symbol := range n.Scope.Locals {
		if symbol.Name == "__init__" {
			made.init = a.variables[symbol]
		}
	}
	for _, decorator := range n.DecoratorList {
		a.eval(decorator)
	}
	a.assign(n.Name, constant(made))
}
