package vm

import (
	"github.com/skilleffect/skilleffect/internal/syntax"
)

// This file lets the elements of a set pass through a comprehension, or through
// list(), on their way to a consumer that does not mind their order. Meanwhile
// nothing may happen that would record the order: see Thread.Effect.

// orderFree lists the builtins whose first argument may come in any order.
const orderFree = "sorted set frozenset len sum min max any all"

// arguments compiles the arguments of a call, none of which is starred.
func (c *compiler) arguments(n *syntax.Call) []expression {
	if len(n.Args) != 1 || !isBuiltin(n.Func, orderFree) {
		return c.exprs(n.Args)
	}
	switch arg := n.Args[0].(type) {
	case *syntax.ListComp:
		c.enter(arg)
		defer c.leave()
		return []expression{c.listComp(arg, true)}
	case *syntax.Call:
		if !isBuiltin(arg.Func, "list") || len(arg.Args) != 1 || len(arg.Keywords) > 0 || isStarred(arg.Args[0]) {
			break
		}
		t, list, source := c.t, c.expr(arg.Func), c.expr(arg.Args[0])
		return []expression{func(f *frame) Value {
			class, v := list(f), source(f)
			if t.pos = arg.Pos; IsUnordered(v) {
				return shuffledList{ListOf(t, IterUnordered(t, v))}
			}
			return Call(t, class, v)
		}}
	}
	return c.exprs(n.Args)
}

func isBuiltin(node syntax.Expr, names string) bool {
	n, ok := node.(*syntax.Name)
	return ok && n.Sym.Storage == syntax.InGlobal && !n.Sym.Bound && hasWord(names, n.ID)
}

// shuffledList is a list in another order than CPython's. Only the builtins of orderFree ever get one.
type shuffledList struct{ list *List }

var shuffledListType = &Type{Name: "list"}

func (shuffledList) Type() *Type                        { return shuffledListType }
func (s shuffledList) Len(*Thread) int                  { return s.list.Len() }
func (shuffledList) Iter(t *Thread) Iterator            { panic(t.AbstainOrder()) }
func (s shuffledList) IterUnordered(t *Thread) Iterator { return Iter(t, s.list) }

// unordered reports whether g is a generator expression over a set.
func (g *generator) unordered() bool { return g.loop != nil && g.loop.shuffled }

// IterUnordered implements Unordered. A consumer may stop early, as any() does,
// so what is left of the expression is then out of reach.
func (g *generator) IterUnordered(*Thread) Iterator {
	if !g.unordered() || g.running {
		return g
	}
	taken := *g
	taken.loop.anyOrder, g.running = true, true
	return &taken
}

// mustNotBeShared abstains on an iterator that the elements of a set could take turns at.
func (t *Thread) mustNotBeShared(v Value) {
	if g, ok := v.(*generator); ok && g.bornAt == t.unorderedDepth {
		return
	}
	if _, ok := v.(Iterator); ok {
		t.Effect()
	}
}

// mustBeCalm abstains on a call that may change something, while a set's order is at stake.
func (b *Builtin) mustBeCalm(t *Thread) {
	switch {
	case b.Effect == Pure || b.Effect == Inspects || b.Module == "math":
	case b.constructor && b.Class.Module == "":
	case b.Class == StrType || b.Class == IntType || b.Class == FloatType || b.Class == TupleType:
	case b.Class == DictType && hasWord("get keys values items", b.Name):
	case b.Class == ListType && hasWord("count index", b.Name):
	case b.Module == "builtins" && hasWord(orderFree+" abs round isinstance repr format ord chr", b.Name):
	default:
		t.Effect()
	}
}
