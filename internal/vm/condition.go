package vm

import (
	"github.com/skilleffect/skilleffect/internal/syntax"
)

func (c *compiler) boolOp(n *syntax.BoolOp) expression {
	t, parts, decisive := c.t, c.exprs(n.Values), n.Op == syntax.Or
	return func(f *frame) Value {
		for _, part := range parts[:len(parts)-1] {
			v := part(f)
			if t.pos = n.Pos; Truth(t, v) == decisive {
				return v
			}
		}
		return parts[len(parts)-1](f)
	}
}

func (t *Thread) relate(op syntax.Operator, x, y Value) Value {
	switch op {
	case syntax.Is, syntax.IsNot:
		return Bool(Identical(t, x, y) == (op == syntax.Is))
	case syntax.In, syntax.NotIn:
		return Bool(Contains(t, y, x) == (op == syntax.In))
	}
	return Compare(t, OpOf(op), x, y)
}

func (c *compiler) comparison(n *syntax.Compare) expression {
	last := len(n.Ops) - 1
	t, first, rest := c.t, c.expr(n.Left), c.exprs(n.Comparators[:last])
	rest = append(rest, choose(n.Ops[last] >= syntax.In, c.searched, c.expr)(n.Comparators[last]))
	return func(f *frame) Value {
		x := first(f)
		for i := 0; ; i++ {
			y := rest[i](f)
			t.pos = n.Pos
			if result := t.relate(n.Ops[i], x, y); i == last || !Truth(t, result) {
				return result
			}
			x = y
		}
	}
}

// searched compiles the right side of "in", where a list or set of literals need be built only once.
func (c *compiler) searched(node syntax.Expr) expression {
	var fixed Value
	switch n := node.(type) {
	case *syntax.List:
		if items := c.foldedAll(n.Elts...); items != nil {
			fixed = items
		}
	case *syntax.Set:
		if items := c.foldedAll(n.Elts...); items != nil {
			fixed = NewSet(c.t, items)
		}
	case *syntax.Call:
		if strOf(c.module, n) != nil {
			return c.searchedStr(n)
		}
	}
	if fixed == nil {
		return c.expr(node)
	}
	return func(*frame) Value { return fixed }
}

// searchedStr lets "x in str(v)" skip the str.
func (c *compiler) searchedStr(n *syntax.Call) expression {
	t, object := c.t, c.expr(n.Args[0])
	return func(f *frame) Value {
		v := object(f)
		if textual, ok := v.(Textual); ok {
			return textual.Searched()
		}
		t.pos = n.Pos
		return t.str(v)
	}
}

// cond compiles an expression of which only the truth is needed.
func (c *compiler) cond(node syntax.Expr) condition {
	c.enter(node)
	defer c.leave()
	t, pos := c.t, node.Position()
	switch n := node.(type) {
	case *syntax.UnaryOp:
		if n.Op == syntax.Not {
			operand := c.cond(n.Operand)
			return func(f *frame) bool { return !operand(f) }
		}
	case *syntax.BoolOp:
		return c.conds(n.Values, n.Op == syntax.Or)
	case *syntax.Compare:
		if len(n.Ops) == 1 && n.Ops[0] >= syntax.In {
			item, container, wanted := c.expr(n.Left), c.searched(n.Comparators[0]), n.Ops[0] == syntax.In
			return func(f *frame) bool {
				x, y := item(f), container(f)
				t.pos = pos
				return Contains(t, y, x) == wanted
			}
		}
		if len(n.Ops) == 1 && n.Ops[0] < syntax.Is {
			return c.glimpsedOrder(n, c.ordered(n))
		}
	}
	value := c.expr(node)
	return c.blankTest(node, c.glimpsedTruth(node, func(f *frame) bool {
		v := value(f)
		t.pos = pos
		return Truth(t, v)
	}))
}

// conds is "or" if decisive is true, and "and" otherwise.
func (c *compiler) conds(nodes []syntax.Expr, decisive bool) condition {
	parts := make([]condition, len(nodes))
	for i, node := range nodes {
		parts[i] = c.cond(node)
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return func(f *frame) bool {
		for _, part := range parts {
			if part(f) == decisive {
				return decisive
			}
		}
		return !decisive
	}
}
