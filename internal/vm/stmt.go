package vm

import (
	"github.com/skilleffect/skilleffect/internal/syntax"
)

func pass(*frame) flow { return flowNext }

// each compiles a statement for each node, and runs them in order.
func each[N any](nodes []N, compile func(N) statement) statement {
	steps := make([]statement, len(nodes))
	for i, node := range nodes {
		steps[i] = compile(node)
	}
	if len(steps) == 1 {
		return steps[0]
	}
	if len(steps) == 2 {
		first, second := steps[0], steps[1]
		return func(f *frame) flow {
			if ended := first(f); ended != flowNext {
				return ended
			}
			return second(f)
		}
	}
	return func(f *frame) flow {
		for _, step := range steps {
			if ended := step(f); ended != flowNext {
				return ended
			}
		}
		return flowNext
	}
}

func (c *compiler) block(body []syntax.Stmt) statement { return each(body, c.stmt) }

func (c *compiler) stmt(node syntax.Stmt) statement {
	if replaced := c.instead[node]; replaced != nil {
		return replaced
	}
	c.enter(node)
	defer c.leave()
	switch n := node.(type) {
	case *syntax.ExprStmt:
		value := c.expr(n.Value)
		return func(f *frame) flow {
			value(f)
			return flowNext
		}
	case *syntax.Assign:
		if len(n.Targets) == 1 {
			return c.stripping(n.Targets[0], n.Value, c.assign(n.Targets, n.Value))
		}
		return c.assign(n.Targets, n.Value)
	case *syntax.AugAssign:
		return c.augmented(n)
	case *syntax.AnnAssign:
		return c.annotated(n)
	case *syntax.Delete:
		return each(n.Targets, c.delete)
	case *syntax.If:
		return c.ifStmt(n)
	case *syntax.While:
		return c.while(n)
	case *syntax.For:
		return c.forStmt(n)
	case *syntax.Match:
		return c.match(n)
	case *syntax.Break:
		return func(*frame) flow { return flowBreak }
	case *syntax.Continue:
		return func(*frame) flow { return flowContinue }
	case *syntax.Return:
		return c.returning(n.Value)
	case *syntax.FunctionDef:
		return c.def(n)
	case *syntax.ClassDef:
		return c.class(n)
	case *syntax.Import:
		return c.imports(n)
	case *syntax.ImportFrom:
		return c.importFrom(n)
	case *syntax.Raise:
		return c.raise(n)
	case *syntax.Assert:
		return c.assert(n)
	case *syntax.Try:
		return c.try(n)
	case *syntax.With:
		return c.with(n.Items, n.Body)
	case *syntax.Pass, *syntax.Global, *syntax.Nonlocal:
		return pass
	}
	panic(c.t.Abstain("this statement is not supported"))
}

func (c *compiler) returning(node syntax.Expr) statement {
	value := c.expr(node)
	return func(f *frame) flow {
		f.result = value(f)
		return flowReturn
	}
}

func (c *compiler) ifStmt(n *syntax.If) statement {
	test, body, orelse := c.cond(n.Test), c.block(n.Body), c.block(n.Orelse)
	hasElse := len(n.Orelse) > 0
	return func(f *frame) flow {
		if test(f) {
			return body(f)
		}
		if hasElse {
			return orelse(f)
		}
		return flowNext
	}
}

// leaves reports whether a body that ended this way leaves its loop, and how the loop then ends.
func (ended flow) leaves() (flow, bool) {
	return choose(ended == flowReturn, flowReturn, flowNext), ended == flowReturn || ended == flowBreak
}

func (c *compiler) while(n *syntax.While) statement {
	t, pos, test, body, orelse := c.t, n.Pos, c.cond(n.Test), c.block(n.Body), c.block(n.Orelse)
	return func(f *frame) flow {
		for test(f) {
			if ended, left := body(f).leaves(); left {
				return ended
			}
			t.pos = pos
			t.Tick()
		}
		return orelse(f)
	}
}

func (c *compiler) forStmt(n *syntax.For) statement {
	t, pos, iterable, advance := c.t, n.Iter.Position(), c.expr(n.Iter), c.advance(n.Target, n.Iter.Position())
	body, orelse, takeOver := c.block(n.Body), c.block(n.Orelse), c.fillingLoop(n)
	inAnyOrder := &shuffledLoop{compiler: *c, loop: n}
	return func(f *frame) flow {
		v := iterable(f)
		t.pos = pos
		if v = InOrder(t, v); IsUnordered(v) {
			return inAnyOrder.run(f, v)
		}
		it := t.iterFor(v, symbolOf(n.Target))
		for takeOver(f, it); advance(f, it); {
			if ended, left := body(f).leaves(); left {
				return ended
			}
		}
		return orelse(f)
	}
}

// PairIterator is an iterator of 2-tuples, such as enumerate's, that can hand
// over the two parts without making the tuple. First is nil at the end.
type PairIterator interface {
	NextPair(t *Thread) (first, second Value)
}

// advance compiles one step of a loop, which reports whether there was an element to assign.
func (c *compiler) advance(node syntax.Expr, pos syntax.Pos) func(*frame, Iterator) bool {
	t, target, use := c.t, c.target(node), c.useOf(node)
	if variable := symbolOf(node); variable != nil && isPlainVariable(variable) {
		return func(f *frame, it Iterator) bool {
			t.pos = pos
			t.Tick()
			var v Value
			slot := t.slot(f, variable)
			if use == Whole {
				v = it.Next(t)
			} else {
				v = Lend(t, it, Loan{use, slot})
			}
			if v != nil {
				*slot = v
			}
			return v != nil
		}
	}
	step := func(f *frame, it Iterator) bool {
		t.pos = pos
		t.Tick()
		v := it.Next(t)
		if v != nil {
			target(f, v)
		}
		return v != nil
	}
	if pair, ok := node.(*syntax.Tuple); ok && len(pair.Elts) == 2 && isName(pair.Elts[0]) && isName(pair.Elts[1]) {
		return c.advancePair(pair, pos, step)
	}
	return step
}

func (c *compiler) advancePair(pair *syntax.Tuple, pos syntax.Pos, general func(*frame, Iterator) bool) func(*frame, Iterator) bool {
	t, left, right, use := c.t, c.target(pair.Elts[0]), c.target(pair.Elts[1]), c.useOf(pair.Elts[1])
	return func(f *frame, it Iterator) bool {
		pairs, ok := it.(PairIterator)
		if !ok {
			return general(f, it)
		}
		t.pos = pos
		t.Tick()
		var first, second Value
		if lending, ok := it.(PairLending); ok && use != Whole {
			first, second = lending.LendPair(t, Loan{use, t.slot(f, symbolOf(pair.Elts[1]))})
		} else {
			first, second = pairs.NextPair(t)
		}
		if first != nil {
			left(f, first)
			right(f, second)
		}
		return first != nil
	}
}

func isName(node syntax.Expr) bool {
	_, ok := node.(*syntax.Name)
	return ok
}
