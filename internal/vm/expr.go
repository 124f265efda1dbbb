package vm

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/skilleffect/skilleffect/internal/syntax"
)

var operators = [...]Op{
	syntax.Add: Add, syntax.Sub: Sub, syntax.Mult: Mul, syntax.MatMult: MatMul, syntax.Div: TrueDiv, syntax.Mod: Mod,
	syntax.Pow: Pow, syntax.LShift: LShift, syntax.RShift: RShift, syntax.BitOr: Or, syntax.BitXor: Xor, syntax.BitAnd: And,
	syntax.FloorDiv: FloorDiv, syntax.Invert: Invert, syntax.UAdd: Pos, syntax.USub: Neg,
	syntax.Eq: Eq, syntax.NotEq: Ne, syntax.Lt: Lt, syntax.LtE: Le, syntax.Gt: Gt, syntax.GtE: Ge,
}

// OpOf converts an operator of the syntax tree other than and, or, not, is and in.
func OpOf(op syntax.Operator) Op { return operators[op] }

// Literal is the value of a constant, or nil if it is not supported.
func Literal(n *syntax.Constant) Value {
	switch v := n.Value.(type) {
	case nil:
		return None
	case bool:
		return Bool(v)
	case int64:
		return Int(v)
	case *big.Int:
		return NewBigInt(v)
	case float64:
		return Float(v)
	case string:
		return Str(v)
	case syntax.Bytes:
		return Bytes(v)
	case syntax.Ellipsis:
		return Ellipsis
	}
	return nil
}

// folded returns the value of an expression that is made of literals and cannot fail, or nil.
func (c *compiler) folded(node syntax.Expr) Value {
	switch n := node.(type) {
	case nil:
		return None
	case *syntax.Constant:
		return Literal(n)
	case *syntax.UnaryOp:
		if literal, ok := n.Operand.(*syntax.Constant); ok && n.Op == syntax.USub && isNumber(Literal(literal)) {
			return Unary(c.t, Neg, Literal(literal))
		}
	case *syntax.Tuple:
		if items := c.foldedAll(n.Elts...); items != nil {
			return items
		}
	case *syntax.Slice:
		if parts := c.foldedAll(n.Lower, n.Upper, n.Step); parts != nil {
			return &Slice{parts[0], parts[1], parts[2]}
		}
	}
	return nil
}

func (c *compiler) foldedAll(nodes ...syntax.Expr) Tuple {
	items := make(Tuple, len(nodes))
	for i, node := range nodes {
		if items[i] = c.folded(node); items[i] == nil {
			return nil
		}
	}
	return items
}

// expr compiles an expression. An absent one is None.
func (c *compiler) expr(node syntax.Expr) expression {
	if v := c.folded(node); v != nil {
		return func(*frame) Value { return v }
	}
	c.enter(node)
	defer c.leave()
	switch n := node.(type) {
	case *syntax.Name:
		return c.load(n)
	case *syntax.Call:
		if parsedLine(n) != nil {
			return c.parsing(n)
		} else if length := c.length(n); length != nil {
			return func(f *frame) Value { return length(f).box(c.t) }
		}
		return c.converting(n, c.call(n))
	case *syntax.Attribute:
		return c.attribute(n)
	case *syntax.Subscript:
		return c.subscript(n)
	case *syntax.BinOp:
		return c.binary(n)
	case *syntax.UnaryOp:
		return c.unary(n)
	case *syntax.BoolOp:
		return c.boolOp(n)
	case *syntax.Compare:
		return c.comparison(n)
	case *syntax.IfExp:
		test, body, orelse := c.cond(n.Test), c.expr(n.Body), c.expr(n.Orelse)
		return func(f *frame) Value { return choose(test(f), body, orelse)(f) }
	case *syntax.NamedExpr:
		value, store := c.expr(n.Value), c.store(n.Target)
		return func(f *frame) Value {
			v := value(f)
			store(f, v)
			return v
		}
	case *syntax.JoinedStr:
		return c.fstring(n)
	case *syntax.Lambda:
		return c.lambda(n)
	case *syntax.ListComp:
		return c.listComp(n)
	case *syntax.SetComp:
		return c.setComp(n)
	case *syntax.DictComp:
		return c.dictComp(n)
	case *syntax.GeneratorExp:
		return c.generatorExp(n)
	case *syntax.Yield:
		return c.yield(n)
	case *syntax.YieldFrom:
		return c.yieldFrom(n)
	}
	return c.display(node)
}

func (c *compiler) display(node syntax.Expr) expression {
	t, pos := c.t, node.Position()
	switch n := node.(type) {
	case *syntax.Tuple:
		if len(n.Elts) == 2 && !slices.ContainsFunc(n.Elts, isStarred) {
			first, second := c.expr(n.Elts[0]), c.expr(n.Elts[1])
			return func(f *frame) Value { return NewPair(first(f), second(f)) }
		}
		items := c.items(n.Elts, Iter)
		return func(f *frame) Value { return Tuple(items(f)) }
	case *syntax.List:
		items := c.items(n.Elts, Iter)
		return func(f *frame) Value { return NewList(items(f)...) }
	case *syntax.Set:
		items := c.items(n.Elts, IterUnordered)
		return func(f *frame) Value {
			elements := Tuple(items(f))
			t.pos = pos
			set := NewSet(t, elements)
			set.history = merged // CPython may fold the display into a frozenset first
			return set
		}
	case *syntax.Dict:
		return c.dict(n)
	case *syntax.Slice:
		lower, upper, step := c.expr(n.Lower), c.expr(n.Upper), c.expr(n.Step)
		return func(f *frame) Value { return &Slice{lower(f), upper(f), step(f)} }
	}
	t.pos = pos
	panic(t.Abstain("%s is not supported here", fmt.Sprintf("%T", node)[len("*syntax."):]))
}

func isStarred(node syntax.Expr) bool {
	_, starred := node.(*syntax.Starred)
	return starred
}

func (c *compiler) exprs(nodes []syntax.Expr) []expression {
	compiled := make([]expression, len(nodes))
	for i, node := range nodes {
		if starred, ok := node.(*syntax.Starred); ok {
			node = starred.Value
		}
		compiled[i] = c.expr(node)
	}
	return compiled
}

func evaluate(f *frame, parts []expression) []Value {
	values := make([]Value, len(parts))
	for i, part := range parts {
		values[i] = part(f)
	}
	return values
}

// items compiles a list of expressions, some of which may be starred.
func (c *compiler) items(nodes []syntax.Expr, spread func(*Thread, Value) Iterator) func(*frame) []Value {
	t, parts := c.t, c.exprs(nodes)
	if !slices.ContainsFunc(nodes, isStarred) {
		return func(f *frame) []Value { return evaluate(f, parts) }
	}
	return func(f *frame) []Value {
		list := List{held: true}
		for i, part := range parts {
			v := part(f)
			if !isStarred(nodes[i]) {
				list.Append(t, v)
				continue
			}
			if t.pos = nodes[i].Position(); IsCore(v) && !IsIterable(v) {
				t.RaiseInexact(TypeError, "Value after * must be an iterable, not %s", v.Type().Name)
			}
			list.Extend(t, spread(t, v))
		}
		return list.items
	}
}

func (c *compiler) dict(n *syntax.Dict) expression {
	t, keys, values := c.t, c.exprs(n.Keys), c.exprs(n.Values)
	if model := c.fixedKeys(n); model != nil {
		return func(f *frame) Value {
			d := model.Copy(t)
			for i, value := range values {
				d.entries[i].value = value(f)
			}
			return d
		}
	}
	return func(f *frame) Value {
		d := NewDict(len(keys))
		for i := range keys {
			key, value := keys[i](f), values[i](f)
			if t.pos = n.Pos; n.Keys[i] != nil {
				d.Set(t, key, value)
			} else {
				d.Update(t, t.mapping(value))
			}
		}
		return d
	}
}

// fixedKeys hashes, once, the keys of a display if they are distinct literals.
func (c *compiler) fixedKeys(n *syntax.Dict) *Dict {
	model := NewDict(len(n.Keys))
	for i, node := range n.Keys {
		key := c.folded(node)
		if node == nil || key == nil {
			return nil
		}
		if model.Set(c.t, key, None); model.size <= i {
			return nil
		}
	}
	return model
}

// mapping returns the operand of **.
func (t *Thread) mapping(v Value) *Dict {
	if d, ok := Plain(v).(*Dict); ok {
		return d
	}
	if IsCore(v) {
		t.RaiseInexact(TypeError, "'%s' object is not a mapping", v.Type().Name)
	}
	if LookupAttr(t, v, "keys") == nil {
		t.Abstain("** on a %s is not supported", v.Type().Name)
	}
	d := new(Dict)
	d.Update(t, v)
	return d
}

func (c *compiler) attribute(n *syntax.Attribute) expression {
	if inherited := c.super(n); inherited != nil {
		return inherited
	}
	t, pos, object, site := c.t, n.AttrPos, c.operand(n.Value), &attrSite{name: n.Attr}
	return func(f *frame) Value {
		v := object.peek(f)
		if v == nil {
			v = object.general(f)
		}
		if t.pos = pos; v.Type() == site.own && site.found.Get != nil {
			return site.found.Get(t, v)
		}
		if member, self := site.member(t, v); member != nil {
			return member.load(t, self)
		}
		return Attr(t, v, n.Attr)
	}
}

func (c *compiler) unary(n *syntax.UnaryOp) expression {
	if n.Op == syntax.Not {
		operand := c.cond(n.Operand)
		return func(f *frame) Value { return Bool(!operand(f)) }
	}
	t, op, operand := c.t, OpOf(n.Op), c.expr(n.Operand)
	return func(f *frame) Value {
		v := operand(f)
		if x, ok := v.(Float); ok && op == Neg {
			return t.float(-float64(x))
		}
		t.pos = n.Pos
		return Unary(t, op, v)
	}
}
