package vm

import "github.com/skilleffect/skilleffect/internal/syntax"

// A loop or a key function that only reads fields of its variable cannot keep the
// record, so one dict can stand for each record of a page in turn.

// Lender is a Page that can point a dict, which its At made and nothing has used
// whole, at another of its elements. It reports false if it cannot.
type Lender interface {
	Move(r Record, i int) bool
}

// loan is the dict that a borrower has from a page.
type loan struct {
	borrower *borrower
	dict     *Dict
	index    int
}

// borrower is an iterator over a list, whose element is valid until it takes the next.
type borrower struct {
	*listIterator
	// keeps says that the program may end the loan, which it cannot do with a sketch.
	keeps bool
}

func (b *borrower) Next(t *Thread) Value {
	if l := b.list; l != nil && l.far != nil && l.far.spool != nil {
		far, i := l.far, l.far.from+b.next
		if s, o := far.spool, far.spool.recent; o != nil && (o.lender != nil || o.sketches != nil && !b.keeps) && s.pinned == nil && i >= len(s.head) && (far.open || i < far.to) {
			if i -= o.start; uint(i) < uint(len(o.values)) && o.values[i] == nil {
				b.next++
				return o.lend(b, i)
			}
		}
	}
	return b.listIterator.Next(t)
}

func (o *openPage) lend(b *borrower, i int) Value {
	if o.sketches != nil {
		return o.sketches.Sketch(i)
	}
	if lent := &o.loan; lent.borrower == b && lent.dict.lent && o.lender.Move(lent.dict.record, i) {
		lent.index, lent.dict.element = i, int32(i+1)
		return lent.dict
	}
	if o.recall(); o.values[i] != nil {
		return o.values[i]
	}
	v := o.unpack(i)
	if d, ok := v.(*Dict); ok && d.record != nil {
		o.loan, d.lent = loan{b, d, i}, true
	} else {
		o.values[i] = v
	}
	return v
}

// recall makes the dict on loan an element like any other.
func (o *openPage) recall() {
	if o.loan.dict != nil {
		o.loan.dict.lent = false
		o.values[o.loan.index], o.loan = o.loan.dict, loan{}
	}
}

// iterFor is Iter for a loop that binds each element to a variable.
func (t *Thread) iterFor(v Value, variable *syntax.Symbol) Iterator {
	if l, ok := v.(*List); ok && l.far != nil && variable != nil {
		if glancing := t.glancerFor(l, variable); glancing != nil {
			return glancing
		} else if whole := t.isUsedWhole(variable); !whole || t.uses.at(variable) == Subscripted {
			return &borrower{&listIterator{list: l}, whole}
		}
	}
	it := Iter(t, v)
	if sketcher, ok := it.(Sketcher); ok && variable != nil && !t.isUsedWhole(variable) {
		return sketcher.Sketches()
	}
	if recycler, ok := it.(Recycler); ok && variable != nil {
		return t.recyclingFor(recycler, variable)
	}
	return it
}

func symbolOf(target syntax.Expr) *syntax.Symbol {
	if name, ok := target.(*syntax.Name); ok {
		return name.Sym
	}
	return nil
}

// isUsedWhole reports whether the program does anything with a variable but assign it and use its fields.
func (t *Thread) isUsedWhole(variable *syntax.Symbol) bool {
	if t.views.usedWhole == nil {
		t.views.usedWhole = usedWhole(t.module)
	}
	return t.views.usedWhole[keyOf(variable)] || variable.Storage != syntax.InGlobal && variable.Storage != syntax.InLocal || variable.Scope.Kind == syntax.ClassScope
}

// variableKey is the same for all the symbols of one global.
type variableKey struct {
	scope *syntax.Scope
	index int
}

func keyOf(s *syntax.Symbol) variableKey {
	return variableKey{choose(s.Storage == syntax.InGlobal, nil, s.Scope), choose(s.Storage == syntax.InFree, -1, s.Index)}
}

func usedWhole(module *syntax.Module) map[variableKey]bool {
	whole, harmless := map[variableKey]bool{}, map[syntax.Expr]bool{}
	// A dict that is changed, or asked for a part that could be, stops being its record, and so is not lent again.
	visit := func(node syntax.Node) bool {
		for _, clause := range clausesOf(node) {
			harmless[clause.Target] = true
		}
		switch n := node.(type) {
		case *syntax.For:
			harmless[n.Target] = true
		case *syntax.Assign:
			harmless[n.Targets[0]] = true
		case *syntax.Subscript:
			harmless[n.Value] = true
		case *syntax.Call:
			if receiver, _ := methodCall(n, "get"); receiver != nil {
				harmless[receiver] = true
			}
		case *syntax.Compare:
			if len(n.Ops) == 1 && n.Ops[0] >= syntax.In {
				harmless[n.Comparators[0]] = true
			}
		case *syntax.Name:
			whole[keyOf(n.Sym)] = whole[keyOf(n.Sym)] || !harmless[n]
		}
		return true
	}
	for _, statement := range module.Body {
		syntax.Walk(statement, visit)
	}
	return whole
}
