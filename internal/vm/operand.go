package vm

import (
	"github.com/skilleffect/skilleffect/internal/syntax"
)

// operand is an expression that is often a variable or a constant, which are read without a call.
type operand struct {
	// local is an index of the frame's variables, or negative to read *slot.
	local int
	slot  *Value
	// general serves when that gives nil.
	general expression
}

func (c *compiler) operand(node syntax.Expr) *operand {
	constant := c.folded(node)
	o := &operand{local: -1, slot: &constant, general: c.expr(node)}
	if name, ok := node.(*syntax.Name); c.endsLoan(node) {
		return o
	} else if ok && name.Sym.Storage == syntax.InLocal {
		o.local = name.Sym.Index
	} else if ok && name.Sym.Storage == syntax.InGlobal {
		o.slot = &c.t.globals[name.Sym.Index]
	}
	return o
}

// peek is small enough to be inlined, which it would not be with the call of general.
func (o *operand) peek(f *frame) Value {
	if o.local >= 0 {
		return f.vars[o.local]
	}
	return *o.slot
}

// ordered compiles the truth of one comparison.
func (c *compiler) ordered(n *syntax.Compare) condition {
	t, pos, op, left, right := c.t, n.Pos, OpOf(n.Ops[0]), c.operand(n.Left), c.operand(n.Comparators[0])
	less, equal, greater := op.Holds(-1), op.Holds(0), op.Holds(1)
	return func(f *frame) bool {
		x := left.peek(f)
		if x == nil {
			x = left.general(f)
		}
		y := right.peek(f)
		if y == nil {
			y = right.general(f)
		}
		switch a := x.(type) {
		case Int:
			if b, ok := y.(Int); ok {
				return a < b && less || a == b && equal || a > b && greater
			}
		case Float:
			if b, ok := exactFloat(y); ok {
				return compareFloats(op, float64(a), b)
			}
		case Str:
			if b, ok := y.(Str); ok && less == greater {
				return a == b == equal
			}
		}
		t.pos = pos
		return Holds(t, op, x, y)
	}
}

func (c *compiler) subscript(n *syntax.Subscript) expression {
	t, pos, object, index := c.t, n.Pos, c.operand(n.Value), c.operand(n.Slice)
	if key, ok := c.folded(n.Slice).(Str); ok {
		boxed, hash, field := Value(key), Hash(t, key), &FieldKey{Name: string(key)}
		return c.nested(n, func(f *frame) Value {
			v := object.peek(f)
			if v == nil {
				v = object.general(f)
			}
			t.pos = pos
			if d, ok := v.(*Dict); ok {
				if found := d.field(t, field, hash, boxed); found != nil {
					return found
				}
			}
			return GetItem(t, v, boxed)
		})
	}
	glimpse := c.glimpser(n.Slice)
	return func(f *frame) Value {
		v := object.peek(f)
		if v == nil {
			v = object.general(f)
		}
		if glimpse != nil {
			if e := entriesOf(v).glimpsed(f, glimpse); e != nil {
				return e.value
			}
		}
		key := index.peek(f)
		if key == nil {
			key = index.general(f)
		}
		if i, ok := key.(Int); ok {
			if items, whole := inMemory(v); whole && uint64(i) < uint64(len(items)) {
				return items[i]
			} else if cells, ok := v.(*TextRow); ok {
				if cell, ok := cells.at(i); ok {
					return t.Word(cell)
				}
			}
		}
		t.pos = pos
		return GetItem(t, v, key)
	}
}

// fieldOf takes apart object["key"] and object.get("key"), with a default that it is safe not to evaluate.
func (c *compiler) fieldOf(node syntax.Expr) (object syntax.Expr, key *FieldKey) {
	object, args := methodCall(node, "get")
	if n, ok := node.(*syntax.Subscript); ok {
		object, args = n.Value, []syntax.Expr{n.Slice}
	}
	if len(args) == 2 {
		if empty, ok := args[1].(*syntax.Dict); ok && len(empty.Keys) == 0 || c.folded(args[1]) != nil {
			args = args[:1]
		}
	}
	if len(args) == 1 {
		if name, ok := c.folded(args[0]).(Str); ok {
			return object, &FieldKey{Name: string(name)}
		}
	}
	return nil, nil
}

// nested lets row["user"]["id"] read a record without making the dict in between.
func (c *compiler) nested(node syntax.Expr, general expression) expression {
	between, inner := c.fieldOf(node)
	variable, outer := c.fieldOf(between)
	if !isName(variable) {
		return general
	}
	object := c.operand(variable)
	return func(f *frame) Value {
		if d, ok := object.peek(f).(*Dict); ok {
			if r, ok := d.record.(NestedRecord); ok {
				if v := r.Within(outer, inner); v != nil {
					return v
				}
			}
		}
		return general(f)
	}
}

// shortcut lets the commonest methods of dicts and lists skip the binding of their arguments. It returns nil for other calls.
func (c *compiler) shortcut(n *syntax.Call, site *callSite) func(f *frame, self Value) Value {
	t, args := c.t, site.plain
	switch name := n.Func.(*syntax.Attribute).Attr; {
	case !site.isPlain:
	case name == "append" && len(args) == 1:
		return func(f *frame, self Value) Value {
			l, ok := self.(*List)
			if !ok || t.unorderedDepth > 0 {
				return nil
			}
			v := args[0](f)
			t.pos = site.pos
			l.Append(t, v)
			return None
		}
	case name == "get" && (len(args) == 1 || len(args) == 2):
		var field *FieldKey
		var hash uint64
		if key, ok := c.folded(n.Args[0]).(Str); ok {
			field, hash = &FieldKey{Name: string(key)}, Hash(t, key)
		}
		return func(f *frame, self Value) (found Value) {
			d, ok := self.(*Dict)
			if !ok {
				return nil
			}
			key, fallback := args[0](f), None
			if len(args) == 2 {
				fallback = args[1](f)
			}
			if t.pos = site.pos; field != nil {
				found = d.field(t, field, hash, key)
			} else {
				found = d.Get(t, key)
			}
			return choose(found != nil, found, fallback)
		}
	}
	return nil
}
