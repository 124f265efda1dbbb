package syntax

// maxBeforeStar is how many targets CPython lets precede a starred one.
const maxBeforeStar = 255

func (r *resolver) expr(expr Expr) {
	switch n := expr.(type) {
	case *Name:
		r.name(n)
	case *Attribute:
		if n.Ctx == Store {
			r.checkAssignable(n.AttrPos, n.Attr)
		}
		r.node(n.Value)
	case *Starred:
		r.compileError(n.Pos, true, "can't use starred expression here")
		r.node(n.Value)
	case *List:
		r.elements(n.Elts, n.Ctx)
	case *Tuple:
		r.elements(n.Elts, n.Ctx)
	case *Set:
		r.elements(n.Elts, Load)
	case *Call:
		r.node(n.Func)
		r.callArguments(n.Args, n.Keywords)
	case *NamedExpr:
		r.namedExpr(n)
	case *Lambda:
		r.exprs(n.Args.Defaults...)
		r.exprs(n.Args.KwDefaults...)
		n.Scope = r.within(FunctionScope, "<lambda>", func() {
			r.parameters(n.Args)
			r.node(n.Body)
		})
	case *ListComp:
		n.Scope = r.comprehension(n, "<listcomp>", n.Generators, n.Elt)
	case *SetComp:
		n.Scope = r.comprehension(n, "<setcomp>", n.Generators, n.Elt)
	case *DictComp:
		n.Scope = r.comprehension(n, "<dictcomp>", n.Generators, n.Key, n.Value)
	case *GeneratorExp:
		n.Scope = r.comprehension(n, "<genexpr>", n.Generators, n.Elt)
		n.Scope.Generator = true
	case *Yield, *YieldFrom:
		r.yield(n)
	case *Await:
		r.checkNotInType(n.Pos, "await")
		r.compileError(n.Pos, !r.async && r.table.Kind != ComprehensionScope, "'await' outside async function")
		r.table.Coroutine = true
		r.node(n.Value)
	default:
		Children(n, r.visit)
	}
}

// compileError fails for a fault that CPython sees only in code that it compiles.
func (r *resolver) compileError(pos Pos, faulty bool, message string) {
	if faulty && !r.unevaluated {
		fail(pos, "%s", message)
	}
}

func (r *resolver) checkNotInType(pos Pos, what string) {
	if r.inAnnotation || r.table.Kind == TypeScope {
		fail(pos, "%s expression cannot be used within an annotation or a type definition", what)
	}
}

func (r *resolver) name(n *Name) {
	u := useBound
	switch {
	case n.Ctx == Load && r.inAnnotation:
		u = 0
	case n.Ctx == Load:
		u = useRead
	}
	if r.inIterTarget {
		if r.table.uses[n.ID]&(useGlobal|useNonlocal) != 0 {
			fail(n.Pos, "comprehension inner loop cannot rebind assignment expression target '%s'", n.ID)
		}
		u |= useIterated
	}
	r.note(n.Pos, n.ID, u, &n.Sym)
}

func (r *resolver) elements(elts []Expr, ctx Context) {
	stars := 0
	for i, elt := range elts {
		if starred, ok := elt.(*Starred); ok {
			stars++
			r.compileError(starred.Pos, ctx == Store && stars > 1, "multiple starred expressions in assignment")
			r.compileError(starred.Pos, ctx == Store && i > maxBeforeStar, "too many expressions in star-unpacking assignment")
			r.depth++
			r.node(starred.Value)
			r.depth--
		} else {
			r.node(elt)
		}
	}
}

func (r *resolver) callArguments(args []Expr, keywords []*Keyword) {
	r.elements(args, Load)
	seen := map[string]bool{}
	for _, keyword := range keywords {
		if keyword.Arg != "" && seen[keyword.Arg] {
			r.compileError(keyword.Pos, true, "keyword argument repeated: "+keyword.Arg)
		}
		seen[keyword.Arg] = true
		r.checkAssignable(keyword.Pos, keyword.Arg)
		r.node(keyword.Value)
	}
}

func (r *resolver) yield(n Expr) {
	pos := n.Position()
	if r.checkNotInType(pos, "yield"); r.table.Kind == ComprehensionScope {
		fail(pos, "'yield' inside a comprehension")
	}
	_, from := n.(*YieldFrom)
	r.compileError(pos, r.table.Kind != FunctionScope, "'yield' outside function")
	r.compileError(pos, from && r.async, "'yield from' inside async function")
	r.table.Generator = true
	Children(n, r.visit)
}

// namedExpr binds its target in the nearest scope that is not a comprehension.
func (r *resolver) namedExpr(n *NamedExpr) {
	if r.checkNotInType(n.Pos, "named"); r.inIterable {
		fail(n.Pos, "assignment expression cannot be used in a comprehension iterable expression")
	}
	name, owner := n.Target.ID, r.table
	for ; owner.Kind == ComprehensionScope; owner = owner.outer {
		if u := owner.uses[name]; u&useIterated != 0 && u&useBound != 0 {
			fail(n.Pos, "assignment expression cannot rebind comprehension iteration variable '%s'", name)
		}
	}
	if owner != r.table {
		if owner.Kind == ClassScope || owner.Kind == TypeScope {
			fail(n.Pos, "assignment expression within a comprehension cannot be used in a class body or a type definition")
		}
		if owner.Kind == ModuleScope || owner.uses[name]&useGlobal != 0 {
			r.table.uses[name] |= useGlobal
		} else {
			r.table.uses[name] |= useNonlocal
			owner.uses[name] |= useBound
			r.references = append(r.references, reference{in: owner, pos: n.Pos, name: name, bind: true})
		}
	}
	r.exprs(n.Value, n.Target)
}

func (r *resolver) iterable(e Expr) {
	outer := r.inIterable
	r.inIterable = true
	r.node(e)
	r.inIterable = outer
}

func (r *resolver) comprehension(n Expr, name string, generators []*Comprehension, results ...Expr) *Scope {
	r.iterable(generators[0].Iter)
	scope := r.within(ComprehensionScope, name, func() {
		depth := r.depth
		for i, g := range generators {
			r.inIterTarget = true
			r.node(g.Target)
			r.inIterTarget = false
			if i > 0 {
				r.iterable(g.Iter)
			}
			r.exprs(g.Ifs...)
			r.table.Coroutine = r.table.Coroutine || g.IsAsync
			r.depth += 1 + len(g.Ifs) // each clause runs inside the one before
		}
		r.exprs(results...)
		r.depth = depth
	})
	if _, lazy := n.(*GeneratorExp); scope.Coroutine && !lazy {
		r.compileError(n.Position(), !r.async && r.table.Kind != ComprehensionScope, "asynchronous comprehension outside of an asynchronous function")
		r.table.Coroutine = true
	}
	return scope
}
