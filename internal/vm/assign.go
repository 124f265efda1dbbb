package vm

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/syntax"
)

func (c *compiler) assign(nodes []syntax.Expr, source syntax.Expr) statement {
	if len(nodes) == 1 {
		if swap := c.parallel(nodes[0], source); swap != nil {
			return swap
		}
		if c.useOf(nodes[0]) == Subscripted && parsedLine(source) != nil {
			return c.assignOnLoan(nodes[0].(*syntax.Name), source)
		}
		if c.useOf(nodes[0]) == Examined && strOf(c.module, source) != nil {
			return c.assignStr(nodes[0].(*syntax.Name), source)
		}
	}
	value, targets := c.expr(source), c.targets(nodes)
	if symbol := symbolOf(nodes[0]); len(targets) == 1 && symbol != nil && symbol.Storage == syntax.InLocal {
		return func(f *frame) flow {
			f.vars[symbol.Index] = value(f)
			return flowNext
		}
	} else if len(targets) == 1 {
		target := targets[0]
		return func(f *frame) flow {
			target(f, value(f))
			return flowNext
		}
	}
	return func(f *frame) flow {
		v := value(f)
		for _, target := range targets {
			target(f, v)
		}
		return flowNext
	}
}

func (c *compiler) assignOnLoan(target *syntax.Name, source syntax.Expr) statement {
	t, value := c.t, c.borrowing(source)
	c.store(target) // notes that a global is changed
	return func(f *frame) flow {
		slot := t.slot(f, target.Sym)
		*slot = value(f, Loan{Subscripted, slot})
		return flowNext
	}
}

// parallel compiles "a, b = x, y" without the tuple, and returns nil for any other form.
func (c *compiler) parallel(target, source syntax.Expr) statement {
	isPair := func(node syntax.Expr) bool {
		tuple, ok := node.(*syntax.Tuple)
		return ok && len(tuple.Elts) == 2 && !slices.ContainsFunc(tuple.Elts, isStarred)
	}
	if !isPair(target) || !isPair(source) {
		return nil
	}
	values, targets := c.exprs(source.(*syntax.Tuple).Elts), c.targets(target.(*syntax.Tuple).Elts)
	return func(f *frame) flow {
		x, y := values[0](f), values[1](f)
		targets[0](f, x)
		targets[1](f, y)
		return flowNext
	}
}

func (c *compiler) targets(nodes []syntax.Expr) []assignment {
	targets := make([]assignment, len(nodes))
	for i, node := range nodes {
		targets[i] = c.target(node)
	}
	return targets
}

func (c *compiler) target(node syntax.Expr) assignment {
	c.enter(node)
	defer c.leave()
	t, pos := c.t, node.Position()
	switch n := node.(type) {
	case *syntax.Name:
		return c.store(n)
	case *syntax.Starred:
		return c.target(n.Value)
	case *syntax.Tuple:
		return c.unpacking(n.Elts, pos)
	case *syntax.List:
		return c.unpacking(n.Elts, pos)
	case *syntax.Attribute:
		c.code.mutates = true
		object := c.expr(n.Value)
		return func(f *frame, v Value) {
			x := object(f)
			t.pos = n.AttrPos
			SetAttr(t, x, n.Attr, v)
		}
	}
	c.code.mutates = true
	n := node.(*syntax.Subscript)
	object, index := c.expr(n.Value), c.expr(n.Slice)
	return func(f *frame, v Value) {
		x, key := object(f), index(f)
		t.pos = pos
		SetItem(t, x, key, v)
	}
}

func (c *compiler) unpacking(nodes []syntax.Expr, pos syntax.Pos) assignment {
	t, targets, star := c.t, c.targets(nodes), slices.IndexFunc(nodes, isStarred)
	// Only a target that runs code can change a list while it is being unpacked.
	onlyNames := !slices.ContainsFunc(nodes, func(node syntax.Expr) bool { return !isName(node) })
	return func(f *frame, v Value) {
		items, _ := v.(Tuple)
		if list, ok := v.(*List); ok && onlyNames && list.far == nil {
			items = list.items
		}
		if len(items) != len(targets) || star >= 0 || len(items) == 0 {
			t.pos = pos
			items = t.unpack(v, len(targets), star)
		}
		for i, target := range targets {
			target(f, items[i])
		}
	}
}

// Unpack returns the n elements of v, and raises as an assignment to n names does.
func Unpack(t *Thread, v Value, n int) []Value { return t.unpack(v, n, -1) }

func (t *Thread) unpack(v Value, n, star int) []Value {
	if !IsIterable(v) {
		t.lacks(v, "unpacking", "cannot unpack non-iterable %s object")
	}
	if star >= 0 {
		all := ListOf(t, v)
		if all.Len() < n-1 {
			t.Raise(ValueError, "not enough values to unpack (expected at least %d, got %d)", n-1, all.Len())
		}
		middle := all.Len() - (n - 1)
		return slices.Concat(Collect(t, all.slice(t, 0, 1, star)), []Value{all.slice(t, star, 1, middle)}, Collect(t, all.slice(t, star+middle, 1, n-1-star)))
	}
	items := make([]Value, 0, n)
	for item := range Iterate(t, v) {
		if len(items) == n {
			t.Raise(ValueError, "too many values to unpack (expected %d)", n)
		}
		items = append(items, item)
	}
	if len(items) < n {
		t.Raise(ValueError, "not enough values to unpack (expected %d, got %d)", n, len(items))
	}
	return items
}

func (c *compiler) annotated(n *syntax.AnnAssign) statement {
	assign, annotation := pass, pass
	if n.Value != nil {
		assign = c.assign([]syntax.Expr{n.Target}, n.Value)
	} else if !isName(n.Target) {
		c.t.pos = n.Pos
		c.t.Abstain("annotating an attribute or an item without a value is not supported")
	}
	if c.code.scope.Kind != syntax.FunctionScope {
		annotation = c.annotation(n.Annotation)
	}
	return func(f *frame) flow {
		assign(f)
		return annotation(f)
	}
}

func (c *compiler) delete(node syntax.Expr) statement {
	t, pos := c.t, node.Position()
	c.code.mutates = true
	switch n := node.(type) {
	case *syntax.Tuple:
		return each(n.Elts, c.delete)
	case *syntax.List:
		return each(n.Elts, c.delete)
	case *syntax.Name:
		return func(f *frame) flow {
			slot := t.slot(f, n.Sym)
			if *slot == nil {
				t.unbound(n)
			}
			*slot = nil
			return flowNext
		}
	case *syntax.Subscript:
		object, index := c.expr(n.Value), c.expr(n.Slice)
		return func(f *frame) flow {
			x, key := object(f), index(f)
			t.pos = pos
			DelItem(t, x, key)
			return flowNext
		}
	}
	return func(*frame) flow {
		t.pos = pos
		panic(t.Abstain("deleting an attribute is not supported"))
	}
}
