package vm

import "github.com/skilleffect/skilleffect/internal/syntax"

// update is the right half of an augmented assignment.
type update struct {
	t   *Thread
	pos syntax.Pos
	op  Op
	term
}

// apply returns the new value of a target whose value is x.
func (u *update) apply(f *frame, x Value) Value {
	t, y := u.t, partial{}
	if u.inner != nil {
		y = u.inner(f)
	} else if v := u.peek(f); v != nil {
		y = unbox(v)
	} else {
		y = unbox(u.general(f))
	}
	if t.pos = u.pos; y.value == nil && u.op == Add {
		switch a := x.(type) {
		case Int:
			if sum := a + Int(y.bits); !y.isFloat && (sum > a) == (Int(y.bits) > 0) {
				return t.int(sum)
			}
		case Float:
			return t.float(float64(a) + y.float())
		}
	}
	operand := y.box(t)
	if result := arithmetic(t, u.op, x, operand); result != nil {
		return result
	}
	return InPlace(t, u.op, x, operand)
}

func (c *compiler) augmented(n *syntax.AugAssign) statement {
	t, u := c.t, &update{c.t, n.Pos, OpOf(n.Op), c.term(n.Value)}
	c.code.mutates = true
	switch target := n.Target.(type) {
	case *syntax.Name:
		load := c.operand(target)
		return func(f *frame) flow {
			x := load.peek(f)
			if x == nil {
				x = load.general(f)
			}
			x = u.apply(f, x)
			*t.slot(f, target.Sym) = x
			return flowNext
		}
	case *syntax.Attribute:
		object := c.expr(target.Value)
		return func(f *frame) flow {
			x := object(f)
			t.pos = u.pos
			SetAttr(t, x, target.Attr, u.apply(f, Attr(t, x, target.Attr)))
			return flowNext
		}
	}
	return c.augmentedItem(n.Target.(*syntax.Subscript), u)
}

// augmentedItem looks a key up only once, since counting in a dict is so common.
func (c *compiler) augmentedItem(target *syntax.Subscript, u *update) statement {
	t, object, index, glimpse := c.t, c.operand(target.Value), c.operand(target.Slice), c.glimpser(target.Slice)
	return func(f *frame) flow {
		x := object.peek(f)
		if x == nil {
			x = object.general(f)
		}
		d := entriesOf(x)
		e := d.glimpsed(f, glimpse)
		var key Value
		if e != nil {
			key = e.key
		} else {
			if key = index.peek(f); key == nil {
				key = index.general(f)
			}
			if t.pos = u.pos; d != nil {
				e = d.find(t, Hash(t, key), key)
			}
		}
		if e != nil {
			changes := d.changes
			if v := u.apply(f, e.value); d.changes == changes {
				d.Changing(d)
				e.value = v
			} else {
				d.Set(t, key, v)
			}
		} else if l, i := itemOf(x, key); l == nil {
			SetItem(t, x, key, u.apply(f, GetItem(t, x, key)))
		} else if v := u.apply(f, l.items[i]); l.far == nil && i < len(l.items) {
			l.Changing(l)
			l.items[i] = v
		} else {
			SetItem(t, x, key, v)
		}
		return flowNext
	}
}

// itemOf returns a list in memory and a place in it, or nil if x[key] is anything else.
func itemOf(x, key Value) (*List, int) {
	if l, ok := x.(*List); ok && l.far == nil {
		if i, ok := key.(Int); ok && uint64(i) < uint64(len(l.items)) {
			return l, int(i)
		}
	}
	return nil, 0
}
