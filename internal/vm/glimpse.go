package vm

import (
	"math"
	"strings"

	"github.com/skilleffect/skilleffect/internal/lib/pystr"
	"github.com/skilleffect/skilleffect/internal/syntax"
)

// Glimpse is a field of a row that has not been made an object. Comparing it, converting it,
// adding it or counting by it then allocates nothing. Its text is good until any Python runs.
type Glimpse struct {
	text string
	// number is never NaN, and is exact for an int.
	number float64
	kind   glimpseKind
}

type glimpseKind uint8

const (
	// unseen, as in the zero Glimpse, leaves an expression to be evaluated as usual.
	unseen glimpseKind = iota
	seenText
	seenInt
	seenFloat
)

// GlimpseText is the glimpse of a str.
func GlimpseText(text string) Glimpse { return Glimpse{text: text, kind: seenText} }

// GlimpseFloat is the glimpse of a float that is not NaN.
func GlimpseFloat(f float64) Glimpse { return Glimpse{number: f, kind: seenFloat} }

// GlimpseNumeral is the glimpse of a short int or float in plain decimals, and otherwise the zero Glimpse.
func GlimpseNumeral(text string) Glimpse {
	switch n, f, whole, ok := pystr.ShortNumber(text); {
	case !ok:
		return Glimpse{}
	case whole:
		return Glimpse{number: float64(n), kind: seenInt}
	default:
		return GlimpseFloat(f)
	}
}

// Value returns what was glimpsed, or nil for the zero Glimpse.
func (g Glimpse) Value(t *Thread) Value {
	switch g.kind {
	case seenText:
		return t.Word(g.text)
	case seenInt:
		return t.int(Int(g.number))
	case seenFloat:
		return t.float(g.number)
	}
	return nil
}

func (g Glimpse) isNumber() bool { return g.kind >= seenInt }

func (g Glimpse) isTrue() bool { return g.text != "" || g.number != 0 }

func (g Glimpse) partial() partial {
	if g.kind == seenInt {
		return partial{bits: uint64(int64(g.number))}
	}
	return partial{bits: math.Float64bits(g.number), isFloat: true}
}

// glimpser tries an expression. It has no effect and never raises.
type glimpser func(f *frame) Glimpse

// glimpser compiles row["a"], row.get("a"), row[i], and their negation, int() and float(). It returns nil for anything else.
func (c *compiler) glimpser(node syntax.Expr) glimpser {
	switch n := node.(type) {
	case *syntax.UnaryOp:
		if _, twice := n.Operand.(*syntax.UnaryOp); n.Op == syntax.USub && !twice {
			return negated(c.glimpser(n.Operand))
		}
	case *syntax.Call:
		if toInt := callsBuiltin(c.module, n, "int"); (toInt || callsBuiltin(c.module, n, "float")) && len(n.Args) == 1 && len(n.Keywords) == 0 {
			return converted(c.fieldGlimpser(n.Args[0]), toInt)
		}
	}
	return c.fieldGlimpser(node)
}

func (c *compiler) fieldGlimpser(node syntax.Expr) glimpser {
	if either, ok := node.(*syntax.BoolOp); ok && either.Op == syntax.Or {
		if _, nested := either.Values[0].(*syntax.BoolOp); !nested {
			return ifTrue(c.fieldGlimpser(either.Values[0]))
		}
	}
	if variable, key := c.fieldOf(node); isName(variable) {
		object := c.operand(variable)
		return func(f *frame) Glimpse {
			if d, ok := object.peek(f).(*Dict); ok && d.record != nil {
				return d.record.Glimpse(key)
			}
			return Glimpse{}
		}
	}
	n, ok := node.(*syntax.Subscript)
	if !ok || !isName(n.Value) || c.useOf(n.Value) != Subscripted && c.code.name != "<lambda>" || !isName(n.Slice) && c.folded(n.Slice) == nil {
		return nil
	}
	object, index := c.operand(n.Value), c.operand(n.Slice)
	if i, ok := c.folded(n.Slice).(Int); ok && i >= 0 {
		return func(f *frame) Glimpse {
			if cells, ok := object.peek(f).(*TextRow); ok && i < Int(len(cells.ends)) {
				return GlimpseText(Cell(cells.text(), cells.ends, int(i)))
			}
			return Glimpse{}
		}
	}
	return func(f *frame) Glimpse {
		if cells, ok := object.peek(f).(*TextRow); ok {
			if i, ok := index.peek(f).(Int); ok {
				if cell, ok := cells.at(i); ok {
					return GlimpseText(cell)
				}
			}
		}
		return Glimpse{}
	}
}

// ifTrue is for row["a"] or 0, whose other operands it leaves to be evaluated.
func ifTrue(inner glimpser) glimpser {
	if inner == nil {
		return nil
	}
	return func(f *frame) Glimpse {
		if g := inner(f); g.isTrue() {
			return g
		}
		return Glimpse{}
	}
}

func negated(inner glimpser) glimpser {
	if inner == nil {
		return nil
	}
	return func(f *frame) Glimpse {
		switch g := inner(f); g.kind {
		case seenInt:
			return Glimpse{number: 0 - g.number, kind: seenInt} // an int has no -0
		case seenFloat:
			return GlimpseFloat(-g.number)
		default:
			return Glimpse{}
		}
	}
}

func converted(inner glimpser, toInt bool) glimpser {
	if inner == nil {
		return nil
	}
	return func(f *frame) Glimpse {
		switch g := inner(f); {
		case g.kind == seenText && toInt:
			if g = GlimpseNumeral(g.text); g.kind == seenInt {
				return g
			}
		case g.kind == seenText:
			if _, number, _, ok := pystr.ShortNumber(g.text); ok {
				return GlimpseFloat(number)
			}
		case g.kind == seenInt && toInt:
			return g
		case g.isNumber() && !toInt:
			return GlimpseFloat(g.number)
		}
		return Glimpse{}
	}
}

// glimpsers returns one for each part of a tuple, or for an expression that is not one. It returns none unless all have one.
func (c *compiler) glimpsers(node syntax.Expr) (found glimpsedKey) {
	nodes := []syntax.Expr{node}
	if tuple, ok := node.(*syntax.Tuple); ok {
		nodes, found.isTuple = tuple.Elts, true
	}
	for _, part := range nodes {
		g := c.glimpser(part)
		if g == nil {
			return glimpsedKey{}
		}
		found.parts = append(found.parts, g)
	}
	return found
}

// converting lets float(row["a"]) and the like skip the str and the call.
func (c *compiler) converting(n *syntax.Call, general expression) expression {
	if !isName(n.Func) {
		return general
	}
	t, glimpse := c.t, c.glimpser(n)
	if glimpse == nil {
		return general
	}
	return func(f *frame) Value {
		if v := glimpse(f).Value(t); v != nil {
			return v
		}
		return general(f)
	}
}

// glimpsedTruth lets "if row[3]" skip the str.
func (c *compiler) glimpsedTruth(node syntax.Expr, general condition) condition {
	glimpse := c.glimpser(node)
	if glimpse == nil {
		return general
	}
	return func(f *frame) bool {
		if g := glimpse(f); g.kind != unseen {
			return g.isTrue()
		}
		return general(f)
	}
}

// glimpsedOrder lets a field be compared with a constant or a variable.
func (c *compiler) glimpsedOrder(n *syntax.Compare, general condition) condition {
	other := n.Comparators[0]
	glimpse, op := c.glimpser(n.Left), OpOf(n.Ops[0])
	if glimpse == nil || !isName(other) && c.folded(other) == nil {
		return general
	}
	right, isEquality := c.operand(other), op == Eq || op == Ne
	return func(f *frame) bool {
		switch g := glimpse(f); {
		case g.kind == seenText:
			if text, ok := right.peek(f).(Str); ok && isEquality {
				return g.text == string(text) == (op == Eq)
			} else if ok {
				return op.Holds(strings.Compare(g.text, string(text)))
			}
		case g.isNumber():
			if y, ok := exactFloat(right.peek(f)); ok {
				return compareFloats(op, g.number, y)
			}
		}
		return general(f)
	}
}
