package syntax

// Names are resolved in two steps. The walk in resolve.go notes how each scope
// uses each name. Only then is it known which are local, so link can give every
// use its Symbol.

type use uint8

const (
	useRead use = 1 << iota
	useBound
	useImported
	useParam
	useAnnotated
	useIterated // the target of a comprehension's for
	useGlobal
	useNonlocal
)

// table is a Scope under construction.
type table struct {
	*Scope
	outer *table
	uses  map[string]use
	// A class can hold a name and also pass the outer one through, so there are two maps.
	locals, frees map[string]*Symbol
}

type reference struct {
	in   *table
	pos  Pos
	name string
	sym  **Symbol
	bind bool
}

func newTable(kind ScopeKind, name string, outer *table) *table {
	t := &table{Scope: &Scope{Kind: kind, Name: name}, outer: outer, uses: map[string]use{}, locals: map[string]*Symbol{}}
	if outer != nil {
		t.Parent = outer.Scope
	}
	return t
}

func (t *table) owns(name string) bool {
	u := t.uses[name]
	return u&(useBound|useImported|useParam) != 0 && u&(useGlobal|useNonlocal) == 0
}

func (t *table) local(name string) *Symbol {
	sym := t.locals[name]
	if sym == nil {
		sym = &Symbol{Name: name, Storage: InLocal, Index: len(t.Locals), Scope: t.Scope}
		if t.Kind == ModuleScope {
			sym.Storage = InGlobal
		}
		t.locals[name], t.Locals = sym, append(t.Locals, sym)
	}
	return sym
}

// capture returns t's view of a variable of an enclosing function, or nil if there is none.
func (t *table) capture(name string) *Symbol {
	if sym, known := t.frees[name]; known || t.outer == nil {
		return sym
	}
	var source, sym *Symbol
	switch outer := t.outer; {
	case outer.Kind == ModuleScope:
	case outer.Kind == ClassScope && name != "__class__":
		source = outer.capture(name)
	case outer.Kind == ClassScope || outer.owns(name):
		source = outer.local(name)
		source.Storage = InCell
	case outer.uses[name]&useGlobal == 0:
		source = outer.capture(name)
	}
	if source != nil {
		sym = &Symbol{Name: name, Storage: InFree, Index: len(t.Frees), Scope: t.Scope, Outer: source, Bound: true}
		t.Frees = append(t.Frees, sym)
	}
	if t.frees == nil {
		t.frees = map[string]*Symbol{}
	}
	t.frees[name] = sym
	return sym
}

func link(module *table, references []reference) {
	for _, ref := range references {
		var sym *Symbol
		switch u := ref.in.uses[ref.name]; {
		case ref.in.owns(ref.name):
			sym = ref.in.local(ref.name)
		case u&useGlobal == 0:
			sym = ref.in.capture(ref.name)
			if u&useNonlocal != 0 && sym == nil {
				fail(ref.pos, "no binding for nonlocal '%s' found", ref.name)
			}
			if u&useNonlocal != 0 && sym.Owner().Scope.Kind == TypeScope {
				fail(ref.pos, "nonlocal binding not allowed for type parameter '%s'", ref.name)
			}
		}
		if sym == nil {
			sym = module.local(ref.name)
		}
		sym.Bound = sym.Bound || ref.bind
		if ref.sym != nil {
			*ref.sym = sym
		}
	}
}
