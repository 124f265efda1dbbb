package vm

import (
	"cmp"

	"github.com/skilleffect/skilleffect/internal/syntax"
)

// clause is one "for target in iterable if tests" of a comprehension.
type clause struct {
	pos      syntax.Pos
	iterable expression
	variable *syntax.Symbol
	advance  func(*frame, Iterator) bool
	tests    condition
}

// comprehension is the compiled clauses. The first iterable belongs to the frame around it.
type comprehension struct {
	code    *code
	clauses []clause
}

// loop walks the clauses of a comprehension as a state machine, so a generator expression needs no goroutine.
type loop struct {
	*comprehension
	frame     *frame
	iterators []Iterator
	// anyOrder says that the consumer does not mind the order, and shuffled that a set has been met.
	anyOrder, shuffled bool
	room               [2]Iterator
}

func (c *compiler) comprehension(scope *syntax.Scope, name string, nodes []*syntax.Comprehension, body func()) *comprehension {
	clauses := make([]clause, len(nodes))
	clauses[0].iterable = c.expr(nodes[0].Iter)
	inner := c.inside(scope, name, func() {
		for i, node := range nodes {
			if i > 0 {
				clauses[i].iterable = c.expr(node.Iter)
			}
			clauses[i].pos, clauses[i].variable = node.Iter.Position(), symbolOf(node.Target)
			clauses[i].advance = c.advance(node.Target, clauses[i].pos)
			if len(node.Ifs) > 0 {
				clauses[i].tests = c.conds(node.Ifs, false)
			}
		}
		body()
	})
	c.code.mutates = c.code.mutates || inner.mutates
	c.code.height = max(c.code.height, c.depth+inner.height)
	return &comprehension{inner, clauses}
}

func (c *comprehension) begin(t *Thread, outer *frame, anyOrder bool) *loop {
	source := c.clauses[0].iterable(outer)
	l := &loop{comprehension: c, frame: t.newFrame(c.code, c.code.capture(outer)), anyOrder: anyOrder}
	c.code.makeCells(l.frame)
	l.iterators = l.room[:0]
	l.open(t, source)
	return l
}

func (l *loop) open(t *Thread, source Value) {
	t.pos = l.clauses[len(l.iterators)].pos
	source = InOrder(t, source)
	// A generator expression does not know its consumer until it is asked for an element.
	first := l.code.lazy && len(l.iterators) == 0
	if IsUnordered(source) && (l.anyOrder || first) && !l.code.mutates {
		l.shuffled = true
		l.iterators = append(l.iterators, IterUnordered(t, source))
	} else {
		l.iterators = append(l.iterators, t.iterFor(source, l.clauses[len(l.iterators)].variable))
	}
}

// next binds the variables for the next element. Once the order is not CPython's
// it raises the thread's unorderedDepth, which the caller puts back.
func (l *loop) next(t *Thread) bool {
	if len(l.clauses) > 1 || l.shuffled || len(l.iterators) == 0 {
		return l.nextOfAny(t)
	}
	for only := &l.clauses[0]; only.advance(l.frame, l.iterators[0]); {
		if only.tests == nil || only.tests(l.frame) {
			return true
		}
	}
	l.iterators = nil
	return false
}

func (l *loop) nextOfAny(t *Thread) bool {
	for len(l.iterators) > 0 {
		if l.shuffled {
			if !l.anyOrder {
				t.pos = l.clauses[0].pos
				t.AbstainOrder()
			}
			t.unorderedDepth++
		}
		level := len(l.iterators) - 1
		switch clause := &l.clauses[level]; {
		case !clause.advance(l.frame, l.iterators[level]):
			l.iterators = l.iterators[:level]
		case clause.tests != nil && !clause.tests(l.frame):
		case level == len(l.clauses)-1:
			return true
		default:
			l.open(t, l.clauses[level+1].iterable(l.frame))
		}
	}
	return false
}

// run calls add for each element, and reports whether their order may differ from CPython's.
func (l *loop) run(t *Thread, add func(*frame)) (shuffled bool) {
	depth := t.unorderedDepth
	for l.next(t) {
		add(l.frame)
	}
	t.unorderedDepth = depth
	t.recycle(l.frame)
	return l.shuffled
}

func (c *compiler) listComp(n *syntax.ListComp) expression {
	var element expression
	t, clauses := c.t, c.comprehension(n.Scope, "<listcomp>", n.Generators, func() { element = c.expr(n.Elt) })
	fills := c.fillingComprehension(n)
	return func(f *frame) Value {
		list, l := new(List), clauses.begin(t, f, true)
		if fills != nil && !l.shuffled {
			list = cmp.Or(fills.view(t, l.frame, l.iterators[0]), list)
		}
		if l.run(t, func(inner *frame) { list.Append(t, element(inner)) }) {
			return Shuffle(list)
		}
		return list
	}
}

func (c *compiler) setComp(n *syntax.SetComp) expression {
	var element expression
	t, clauses := c.t, c.comprehension(n.Scope, "<setcomp>", n.Generators, func() { element = c.expr(n.Elt) })
	return func(f *frame) Value {
		set := new(Set)
		clauses.begin(t, f, true).run(t, func(inner *frame) {
			v := element(inner)
			t.pos = n.Pos
			set.Add(t, v)
		})
		return set
	}
}

func (c *compiler) dictComp(n *syntax.DictComp) expression {
	var key, value expression
	t, clauses := c.t, c.comprehension(n.Scope, "<dictcomp>", n.Generators, func() { key, value = c.expr(n.Key), c.expr(n.Value) })
	return func(f *frame) Value {
		d := new(Dict)
		l := clauses.begin(t, f, true)
		shuffled := l.run(t, func(inner *frame) {
			k, v := key(inner), value(inner)
			if t.pos = n.Pos; l.shuffled && d.Get(t, k) != nil {
				t.AbstainOrder()
			}
			d.Set(t, k, v)
		})
		if shuffled {
			return shuffleDict(t, d)
		}
		return d
	}
}

func (c *compiler) generatorExp(n *syntax.GeneratorExp) expression {
	var element borrowing
	t, clauses := c.t, c.comprehension(n.Scope, "<genexpr>", n.Generators, func() { element, c.code.key = c.borrowing(n.Elt), c.glimpsers(n.Elt) })
	clauses.code.lazy = true
	return func(f *frame) Value {
		return &generator{loop: clauses.begin(t, f, false), element: element, bornAt: t.unorderedDepth}
	}
}
