package vm

import (
	"math"

	"github.com/skilleffect/skilleffect/internal/syntax"
)

// partial is a result on its way into more arithmetic: a Value, or else a number that has not been boxed.
type partial struct {
	value   Value
	bits    uint64
	isFloat bool
}

func unbox(v Value) partial {
	switch n := v.(type) {
	case Int:
		return partial{bits: uint64(n)}
	case Float:
		return partial{bits: math.Float64bits(float64(n)), isFloat: true}
	}
	return partial{value: v}
}

func (p partial) box(t *Thread) Value {
	switch {
	case p.value != nil:
		return p.value
	case p.isFloat:
		return t.slab.box(floatModel, p.bits)
	}
	return t.int(Int(p.bits))
}

func (p partial) float() float64 {
	if p.isFloat {
		return math.Float64frombits(p.bits)
	}
	return float64(int64(p.bits))
}

// term is an operand that may itself be arithmetic.
type term struct {
	*operand
	inner func(*frame) partial
}

func (c *compiler) term(node syntax.Expr) term {
	n, ok := node.(*syntax.BinOp)
	if glimpse := c.glimpser(node); glimpse != nil {
		general := c.expr(node)
		return term{inner: func(f *frame) partial {
			if g := glimpse(f); g.isNumber() {
				return g.partial()
			}
			return unbox(general(f))
		}}
	} else if length := c.length(node); length != nil {
		return term{inner: length}
	} else if !ok {
		return term{operand: c.operand(node)}
	}
	c.enter(n)
	defer c.leave()
	return term{inner: c.unboxed(n)}
}

// length compiles len(x), and returns nil for anything else.
func (c *compiler) length(node syntax.Expr) func(*frame) partial {
	n, ok := node.(*syntax.Call)
	if !ok || !callsBuiltin(c.module, n, "len") || len(n.Args) != 1 || len(n.Keywords) > 0 || isStarred(n.Args[0]) {
		return nil
	}
	t, arg := c.t, c.operand(n.Args[0])
	return func(f *frame) partial {
		v := arg.peek(f)
		if v == nil {
			v = arg.general(f)
		}
		t.pos = n.Pos
		return partial{bits: uint64(Len(t, v))}
	}
}

func (c *compiler) binary(n *syntax.BinOp) expression {
	t, compute := c.t, c.unboxed(n)
	return func(f *frame) Value { return compute(f).box(t) }
}

// unboxed does the cases that cannot overflow or raise, and leaves the others to Binary.
func (c *compiler) unboxed(n *syntax.BinOp) func(*frame) partial {
	t, pos, op, left, right := c.t, n.Pos, OpOf(n.Op), c.term(n.Left), c.term(n.Right)
	return func(f *frame) partial {
		var x, y partial
		if left.inner != nil {
			x = left.inner(f)
		} else if v := left.peek(f); v != nil {
			x = unbox(v)
		} else {
			x = unbox(left.general(f))
		}
		if right.inner != nil {
			y = right.inner(f)
		} else if v := right.peek(f); v != nil {
			y = unbox(v)
		} else {
			y = unbox(right.general(f))
		}
		switch a, b := int64(x.bits), int64(y.bits); {
		case x.value != nil || y.value != nil:
		case x.isFloat || y.isFloat:
			if result, ok := plainFloat(op, x.float(), y.float()); ok {
				return partial{bits: math.Float64bits(result), isFloat: true}
			}
		case op == Add && (a+b > a) == (b > 0):
			return partial{bits: uint64(a + b)}
		case op == Sub && (a-b < a) == (b > 0):
			return partial{bits: uint64(a - b)}
		case op == Mul && a == int64(int32(a)) && b == int64(int32(b)):
			return partial{bits: uint64(a * b)}
		case op == Mod && a >= 0 && b > 0:
			return partial{bits: uint64(a % b)}
		}
		t.pos = pos
		a, b := x.box(t), y.box(t)
		if result := arithmetic(t, op, a, b); result != nil {
			return unbox(result)
		}
		return unbox(Binary(t, op, a, b))
	}
}

func plainFloat(op Op, x, y float64) (result float64, ok bool) {
	switch op {
	case Add:
		return x + y, true
	case Sub:
		return x - y, true
	case Mul:
		return x * y, true
	}
	return x / y, op == TrueDiv && y != 0
}
