package vm

import (
	"maps"
	"slices"

	"github.com/skilleffect/skilleffect/internal/syntax"
)

// This file runs a for statement over a set or a directory, when no order can
// give another result. The body may read anything, but change only two kinds of
// variable. A tally takes contributions that commute, and is unbound meanwhile
// so that nothing reads it half done. Any other is unbound between turns, so
// that no turn sees another's. Reading such an unbound variable abstains.

// withheld is the key of a variable's name that such a loop has unbound.
type withheld string

func (t *Thread) mustNotBeWithheld(name string) {
	if t.locals[withheld(name)] != nil {
		t.AbstainOrder()
	}
}

// Turn identifies one turn of such a loop. It is zero outside of one.
type Turn int

type turns struct {
	current, last Turn
	depth         int
}

// Turn is what an object that is made now passes to EffectOn.
func (t *Thread) Turn() Turn { return choose(t.unorderedDepth == t.turns.depth, t.turns.current, 0) }

// EffectOn is Effect for a change to an object, which the turn that made it may do.
func (t *Thread) EffectOn(made Turn) {
	if t.unorderedDepth > 0 && (made == 0 || made != t.Turn()) {
		t.AbstainOrder()
	}
}

// shuffledLoop is such a loop. It is compiled when it first runs.
type shuffledLoop struct {
	compiler
	loop    *syntax.For
	tallies map[*syntax.Symbol]*tally
	// passing holds the other variables that the loop assigns.
	passing map[*syntax.Symbol]bool
	body    statement
	step    func(*frame, Iterator) bool
	// outside is the thread's unorderedDepth around the run that is under way, if running.
	outside int
	running bool
}

func (l *shuffledLoop) run(f *frame, source Value) flow {
	t := l.t
	if l.running {
		t.AbstainOrder()
	} else if l.body == nil {
		l.plan()
	}
	outer, it, more := t.turns, IterUnordered(t, source), true
	l.outside, l.running = t.unorderedDepth, true
	for symbol, tally := range l.tallies {
		tally.begin(t, t.slot(f, symbol))
	}
	t.Shuffled(func() {
		for more {
			t.turns.last++
			t.turns.current, t.turns.depth = t.turns.last, t.unorderedDepth
			for symbol := range l.passing {
				*t.slot(f, symbol) = nil
			}
			if more = l.step(f, it); more {
				l.body(f)
			}
		}
	})
	t.turns.current, t.turns.depth, l.running = outer.current, outer.depth, false
	for symbol, tally := range l.tallies {
		*t.slot(f, symbol) = tally.end(t)
	}
	return flowNext
}

// plan sorts the variables into their kinds, and replaces the statements that contribute to tallies.
func (l *shuffledLoop) plan() {
	around := l.instead
	l.tallies, l.passing, l.instead = map[*syntax.Symbol]*tally{}, map[*syntax.Symbol]bool{}, map[syntax.Stmt]statement{}
	maps.Copy(l.instead, around)
	var contributions []contribution
	syntax.Walk(l.loop, func(node syntax.Node) bool {
		if stmt, ok := node.(syntax.Stmt); ok {
			if l.instead[stmt] != nil {
				return false // it belongs to a loop around this one
			}
			if found, ok := contributionOf(stmt); ok {
				contributions = append(contributions, found)
				return false
			}
		}
		return l.note(node)
	})
	for _, found := range contributions {
		l.replace(found)
	}
	withhold := func(symbol *syntax.Symbol) {
		if IsCPythonBuiltin(symbol.Name) && symbol.Storage == syntax.InGlobal {
			l.t.AbstainOrder() // unbound, it would be the builtin
		}
		l.t.locals[withheld(symbol.Name)] = true
	}
	for symbol := range l.passing {
		withhold(symbol)
	}
	for symbol := range l.tallies {
		withhold(symbol)
	}
	l.body, l.step = l.block(l.loop.Body), l.advance(l.loop.Target, l.loop.Iter.Position())
}

// note abstains on a node that could record the order, and reports whether to look inside it.
func (l *shuffledLoop) note(node syntax.Node) bool {
	refused := false
	switch n := node.(type) {
	case *syntax.For:
		refused = len(n.Orelse) > 0
	case *syntax.Assign, *syntax.If, *syntax.With, *syntax.Continue, *syntax.Pass, *syntax.ExprStmt:
	case syntax.Stmt, *syntax.Yield, *syntax.YieldFrom, *syntax.NamedExpr:
		refused = true
	case *syntax.Subscript:
		refused = n.Ctx != syntax.Load
	case *syntax.Attribute:
		refused = n.Ctx != syntax.Load
	case *syntax.Name:
		if n.Ctx == syntax.Store && (n.Sym.Scope == l.code.scope || n.Sym.Storage == syntax.InGlobal) {
			l.passing[n.Sym] = true
		}
	}
	if refused {
		l.t.AbstainOrder()
	}
	return true
}

// replace compiles a contribution.
func (l *shuffledLoop) replace(found contribution) {
	t, symbol := l.t, found.variable.Sym
	for _, operand := range []syntax.Expr{found.key, found.value} {
		if operand != nil {
			syntax.Walk(operand, l.note)
		}
	}
	if l.passing[symbol] {
		// Within one turn the order is known, but a container may be another variable's too.
		load, run := l.load(found.variable), l.stmt(found.stmt)
		l.instead[found.stmt] = func(f *frame) flow {
			if v := load(f); v.Type() != IntType && v.Type() != FloatType && v.Type() != StrType {
				t.AbstainOrder()
			}
			return run(f)
		}
		return
	}
	if l.tallies[symbol] == nil {
		l.tallies[symbol] = &tally{how: found.how}
	}
	sum := l.tallies[symbol]
	if sum.how != found.how || found.how >= joining && !l.isUnshared(symbol) {
		t.AbstainOrder()
	}
	key, value := l.expr(found.key), l.expr(found.value)
	l.instead[found.stmt] = func(f *frame) flow {
		k, v, inside := key(f), value(f), t.unorderedDepth
		t.pos, t.unorderedDepth = found.stmt.Position(), l.outside
		sum.take(t, found.op, k, v)
		t.unorderedDepth = inside
		return flowNext
	}
}

// isUnshared reports whether a variable is the only way to its container: it was
// made empty earlier in a block around the loop, and has not been handed on since.
func (l *shuffledLoop) isUnshared(symbol *syntax.Symbol) bool {
	type position struct {
		parent syntax.Stmt
		before []syntax.Stmt
	}
	positions, captured := map[syntax.Stmt]position{}, handsOn(l.loop.Iter, symbol)
	note := func(parent syntax.Stmt, blocks ...[]syntax.Stmt) {
		for _, block := range blocks {
			for i, stmt := range block {
				positions[stmt] = position{parent, block[:i]}
			}
		}
	}
	note(nil, l.module.Body)
	for _, stmt := range l.module.Body {
		syntax.Walk(stmt, func(node syntax.Node) bool {
			switch n := node.(type) {
			case *syntax.FunctionDef:
				note(nil, n.Body)
				captured = captured || n.Scope != l.code.scope && handsOn(n, symbol)
			case *syntax.Lambda:
				captured = captured || handsOn(n, symbol)
			case *syntax.If:
				note(n, n.Body, n.Orelse)
			case *syntax.For:
				note(n, n.Body)
			case *syntax.With:
				note(n, n.Body)
			case *syntax.Try:
				note(n, n.Body)
			}
			return true
		})
	}
	for at := positions[l.loop]; !captured; at = positions[at.parent] {
		for _, stmt := range slices.Backward(at.before) {
			if assign, ok := stmt.(*syntax.Assign); ok && len(assign.Targets) == 1 && symbolOf(assign.Targets[0]) == symbol {
				return isEmptyContainer(assign.Value)
			} else if handsOn(stmt, symbol) {
				return false
			}
		}
		captured = at.parent == nil || handsOn(at.parent, symbol)
	}
	return false
}

// handsOn reports whether code does anything with a variable but index it, or get from and add to it.
func handsOn(code syntax.Node, symbol *syntax.Symbol) (found bool) {
	harmless := map[syntax.Expr]bool{}
	syntax.Walk(code, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Subscript:
			harmless[n.Value] = true
		case *syntax.Call:
			if method, ok := n.Func.(*syntax.Attribute); ok && hasWord("get add append update", method.Attr) {
				harmless[method.Value] = true
			}
		case *syntax.Name:
			found = found || n.Sym.Owner() == symbol.Owner() && !harmless[n]
		}
		return true
	})
	return found
}

func isEmptyContainer(node syntax.Expr) bool {
	switch n := node.(type) {
	case *syntax.List:
		return len(n.Elts) == 0
	case *syntax.Dict:
		return len(n.Values) == 0
	case *syntax.Call:
		name := ""
		switch f := n.Func.(type) {
		case *syntax.Name:
			name = f.ID
		case *syntax.Attribute:
			name = f.Attr
		}
		return len(n.Keywords) == 0 && (len(n.Args) == 0 && (isBuiltin(n.Func, "list dict set") || name == "Counter") ||
			len(n.Args) == 1 && name == "defaultdict" && isBuiltin(n.Args[0], "int"))
	}
	return false
}
