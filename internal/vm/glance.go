package vm

import (
	encoding "encoding/binary"
	"slices"

	"github.com/skilleffect/skilleffect/internal/syntax"
)

// A loop that only looks at its variable's length and attributes cannot keep the element
// or tell which object it is, so one object can stand for each packed element in turn.

// Reloader is a Loader that can fill a value again. What it unpacks holds no other values.
type Reloader interface {
	Loader
	// Allows reports whether an attribute may be read from a value that will be filled again.
	// Unless kept is set, the program only takes its length or its text, searches it or calls one of its methods.
	Allows(attribute string, kept bool) bool
	// Reload is Load into a value that it made.
	Reload(v Value, u *Unpacker)
}

type glance struct {
	attribute string
	kept      bool
}

// glancer is an iterator over a list, whose element is valid until it takes the next.
type glancer struct {
	borrower
	// plain says that elements of other kinds may not be lent.
	plain   bool
	glances []glance
	// loader, if it allows the glances, made value and has the number id.
	id     int64
	loader Reloader
	value  Value
}

func (g *glancer) Next(t *Thread) Value {
	if v := g.peek(t); v != nil {
		g.next++
		return v
	}
	if g.plain {
		return g.listIterator.Next(t)
	}
	return g.borrower.Next(t)
}

// peek returns the next element without taking it, or nil if no one object can stand for it.
func (g *glancer) peek(t *Thread) Value {
	o, i := g.packedNext()
	if o == nil {
		return nil
	}
	packed := o.packed(i)
	if packed[0] != packedLoaded {
		return nil
	}
	u, id := &t.views.unpacker, int64(encoding.LittleEndian.Uint32(packed[1:]))
	if u.data = packed[5:]; id == g.id {
		if g.value != nil {
			g.loader.Reload(g.value, u)
		}
		return g.value
	}
	g.id, g.value = id, nil
	loader, ok := t.views.tables.loaders[id].(Reloader)
	if ok && allowed(g.glances, loader.Allows) {
		u.t = t
		g.loader, g.value = loader, loader.Load(t, u)
	}
	return g.value
}

func allowed(glances []glance, allows func(attribute string, kept bool) bool) bool {
	return !slices.ContainsFunc(glances, func(at glance) bool { return !allows(at.attribute, at.kept) })
}

// glancesAt returns none unless the program only glances at a variable.
func (t *Thread) glancesAt(variable *syntax.Symbol) []glance {
	if variable.Storage != syntax.InGlobal && variable.Storage != syntax.InLocal || variable.Scope.Kind == syntax.ClassScope {
		return nil
	}
	if t.views.glances == nil {
		t.views.glances = findGlances(t.module)
	}
	return t.views.glances[keyOf(variable)]
}

// glancerFor returns nil unless the program only glances at a variable.
func (t *Thread) glancerFor(l *List, variable *syntax.Symbol) Iterator {
	glances := t.glancesAt(variable)
	if len(glances) == 0 {
		return nil
	}
	return &glancer{borrower: borrower{listIterator: &listIterator{list: l}}, plain: t.isUsedWhole(variable), glances: glances, id: -1}
}

// findGlances lists the attributes of the variables that are used in no other way. Taking
// the length counts as the attribute "". It finds none in a program that assigns to any attribute.
func findGlances(module *syntax.Module) map[variableKey][]glance {
	glances, other := map[variableKey][]glance{}, map[variableKey]bool{}
	passing, seen, assigns := map[syntax.Expr]bool{}, map[syntax.Expr]bool{}, false
	note := func(e syntax.Expr, at glance) {
		if name, ok := e.(*syntax.Name); ok {
			seen[name], glances[keyOf(name.Sym)] = true, append(glances[keyOf(name.Sym)], at)
		}
	}
	visit := func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Call:
			if callsBuiltin(module, n, "len") && len(n.Args) == 1 {
				passing[n.Args[0]] = true
				note(n.Args[0], glance{})
			} else if strOf(module, n) != nil {
				passing[n.Args[0]] = true
			} else if method, ok := n.Func.(*syntax.Attribute); ok && len(n.Keywords) == 0 && !slices.ContainsFunc(n.Args, mayRunCode) {
				passing[method.Value] = true
			}
		case *syntax.Compare:
			if len(n.Ops) == 1 && n.Ops[0] >= syntax.In {
				passing[n.Comparators[0]] = true
			}
		case *syntax.Attribute:
			assigns = assigns || n.Ctx != syntax.Load
			note(n.Value, glance{n.Attr, !passing[n]})
		case *syntax.AugAssign:
			if name, ok := n.Target.(*syntax.Name); ok {
				other[keyOf(name.Sym)] = true
			}
		case *syntax.Name:
			assigns = assigns || n.ID == "setattr"
			other[keyOf(n.Sym)] = other[keyOf(n.Sym)] || n.Ctx == syntax.Load && !seen[n]
		}
		return true
	}
	for _, statement := range module.Body {
		syntax.Walk(statement, visit)
	}
	for key := range glances {
		if assigns || other[key] {
			delete(glances, key)
		}
	}
	return glances
}

// onlyMeasures reports whether an expression is arithmetic on constants, lengths, and counts within one variable's attributes.
func onlyMeasures(module *syntax.Module, e syntax.Expr, variable *syntax.Symbol) bool {
	isPart := func(e syntax.Expr) bool {
		attribute, ok := e.(*syntax.Attribute)
		return ok && symbolOf(attribute.Value) == variable
	}
	switch n := e.(type) {
	case *syntax.Constant:
		return true
	case *syntax.UnaryOp:
		return onlyMeasures(module, n.Operand, variable)
	case *syntax.BinOp:
		return onlyMeasures(module, n.Left, variable) && onlyMeasures(module, n.Right, variable)
	case *syntax.Call:
		if receiver, args := methodCall(n, "count"); len(args) == 1 {
			_, constant := args[0].(*syntax.Constant)
			return constant && isPart(receiver)
		}
		return callsBuiltin(module, n, "len") && len(n.Args) == 1 && len(n.Keywords) == 0 && (symbolOf(n.Args[0]) == variable || isPart(n.Args[0]))
	}
	return false
}

func mayRunCode(e syntax.Expr) bool {
	switch e.(type) {
	case *syntax.Constant, *syntax.Name:
		return false
	}
	return true
}
