package vm

import (
	"github.com/skilleffect/skilleffect/internal/syntax"
)

// This file lets the elements of a set pass through a comprehension
// on their way to a consumer that does not mind their order. Meanwhile
// nothing may happen that would record the order: see Thread.Effect.

// orderFree lists the builtins whose first argument may come in any order.
const orderFree = "sorted set frozenset len sum min max any all"

func isBuiltin(node syntax.Expr, names string) bool {
	n, ok := node.(*syntax.Name)
	return ok && n.Sym.Storage == syntax.InGlobal && !n.Sym.Bound && hasWord(names, n.ID)
}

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
	if own, ok := v.(interface{ Made() Turn }); ok {
		t.EffectOn(own.Made())
	} else if _, ok := v.(Iterator); ok {
		t.Effect()
	}
}

// mustBeCalm abstains on a call that may change something, while a set's order is at stake.
func (b *Builtin) mustBeCalm(t *Thread) {
	switch {
	case b.Effect == Pure || b.Effect == Inspects || b.Module == "math":
	case b.Effect == Reads || b.Effect == Opens: // writing is refused where it starts
	case b.Class != nil && hasWord("io _io", b.Class.Module) && hasWord("read readline readlines", b.Name):
	case b.constructor && b.Class.Module == "":
	case b.Class == StrType || b.Class == IntType || b.Class == FloatType || b.Class == TupleType:
	case (b.Class == DictType || b.Class == UnorderedDictType) && hasWord("get keys values items", b.Name):
	case b.Class == ListType && hasWord("count index", b.Name):
	case b.Module == "builtins" && hasWord(orderFree+" abs round isinstance repr format ord chr", b.Name):
	default:
		t.Effect()
	}
}
