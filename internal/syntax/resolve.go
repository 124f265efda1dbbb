package syntax

import "slices"

// resolver walks the tree once. It notes the uses of names, and raises the
// errors that CPython finds after parsing.
type resolver struct {
	place
	module          *Module
	references      []reference
	depth, maxDepth int
	futures         []Stmt // the statements at the top of the cell that may import from __future__
	visit           func(Node)
}

// place is what surrounds the node being visited.
type place struct {
	table *table
	// async says that the innermost def is "async def".
	async bool
	// valueReturn is the scope's first "return value".
	valueReturn *Return
	// blocks counts the loops, try and with blocks open in this scope.
	blocks int
	inLoop bool
	// A jump may not leave an except* block. These say that one lies within the function or the loop.
	starBlocksReturn, starBlocksBreak bool
	inIterable, inIterTarget          bool
	// inAnnotation marks annotations that are kept as text.
	inAnnotation bool
	// unevaluated marks what CPython never compiles, so only its symbol table can object.
	unevaluated bool
}

func resolve(module *Module, maxDepth int) {
	r := &resolver{module: module, maxDepth: maxDepth}
	r.table, r.visit = newTable(ModuleScope, "<module>", nil), r.node
	module.Scope = r.table.Scope
	for i, cell := range module.Cells {
		clear(r.table.uses) // each cell is compiled on its own
		r.readFutures(cell.Body)
		module.Cells[i].FutureAnnotations = module.FutureAnnotations
		each(r.visit, cell.Body)
	}
	link(r.table, r.references)
}

func (r *resolver) readFutures(body []Stmt) {
	for i, stmt := range body {
		if doc, ok := stmt.(*ExprStmt); ok && i == 0 {
			if constant, ok := doc.Value.(*Constant); ok && isStr(constant) {
				continue
			}
		}
		from, ok := stmt.(*ImportFrom)
		if !ok || from.Module != "__future__" {
			return
		}
		r.futures = body[:i+1]
		for _, alias := range from.Names {
			switch alias.Name {
			case "annotations":
				r.module.FutureAnnotations = true
			case "nested_scopes", "generators", "division", "absolute_import", "with_statement",
				"print_function", "unicode_literals", "generator_stop":
			default:
				fail(alias.Pos, "future feature %s is not defined", alias.Name)
			}
		}
	}
}

func isStr(c *Constant) bool {
	switch c.Value.(type) {
	case string, Surrogates, NamedEscapes:
		return true
	}
	return false
}

func (r *resolver) node(node Node) {
	if r.depth++; r.depth > r.maxDepth {
		failDepth(node.Position(), r.maxDepth)
	}
	switch n := node.(type) {
	case Expr:
		r.expr(n)
	case Stmt:
		r.stmt(n)
	default:
		Children(n, r.visit)
	}
	r.depth--
}

func (r *resolver) exprs(exprs ...Expr) { visitor(r.visit).exprs(exprs...) }

func (r *resolver) note(pos Pos, name string, u use, sym **Symbol) {
	bind := u&(useBound|useImported|useParam) != 0
	if bind {
		r.checkAssignable(pos, name)
	}
	r.table.uses[name] |= u
	r.references = append(r.references, reference{r.table, pos, name, sym, bind})
}

func (r *resolver) checkAssignable(pos Pos, name string) {
	if name == "__debug__" && !r.unevaluated {
		fail(pos, "cannot assign to __debug__")
	}
}

// within visits the inside of a new scope.
func (r *resolver) within(kind ScopeKind, name string, inside func()) *Scope {
	outer := r.place
	t := newTable(kind, name, r.table)
	r.place = place{table: t, inIterable: outer.inIterable, unevaluated: outer.unevaluated}
	inside()
	r.place = outer
	return t.Scope
}

func (r *resolver) stmt(stmt Stmt) {
	switch n := stmt.(type) {
	case *FunctionDef:
		r.exprs(n.DecoratorList...)
		r.exprs(n.Args.Defaults...)
		r.exprs(n.Args.KwDefaults...)
		r.generic(n.TypeParams, func() { r.functionDef(n) })
		r.node(n.Name)
	case *ClassDef:
		r.exprs(n.DecoratorList...)
		r.generic(n.TypeParams, func() {
			r.callArguments(n.Bases, n.Keywords)
			n.Scope = r.within(ClassScope, n.Name.ID, func() { each(r.visit, n.Body) })
		})
		r.node(n.Name)
	case *TypeAlias:
		r.generic(n.TypeParams, func() { r.within(TypeScope, n.Name.ID, func() { r.node(n.Value) }) })
		r.node(n.Name)
	case *AnnAssign:
		r.annAssign(n)
	case *Global:
		r.declare(n.Pos, n.Names, useGlobal, "global")
	case *Nonlocal:
		if r.table.Kind == ModuleScope {
			fail(n.Pos, "nonlocal declaration not allowed at module level")
		}
		r.declare(n.Pos, n.Names, useNonlocal, "nonlocal")
	case *Import:
		r.imports(n.Names)
	case *ImportFrom:
		if n.Module == "__future__" && !slices.Contains(r.futures, stmt) {
			fail(n.Pos, "from __future__ imports must occur at the beginning of the file")
		}
		r.imports(n.Names)
	case *Match:
		checkCases(n.Cases)
		Children(n, r.visit)
	default:
		r.flow(stmt)
	}
}

func (r *resolver) imports(aliases []*Alias) {
	for _, alias := range aliases {
		if name := alias.Target; name != nil {
			r.note(name.Pos, name.ID, useImported, &name.Sym)
		} else if r.table.Kind != ModuleScope {
			fail(alias.Pos, "import * only allowed at module level")
		}
	}
}

func (r *resolver) declare(pos Pos, names []string, as use, keyword string) {
	for _, name := range names {
		switch u := r.table.uses[name]; {
		case u&useParam != 0:
			fail(pos, "name '%s' is parameter and %s", name, keyword)
		case u&(useRead|useBound|useAnnotated) != 0:
			fail(pos, "name '%s' is used or assigned prior to %s declaration", name, keyword)
		case (u|as)&useGlobal != 0 && (u|as)&useNonlocal != 0:
			fail(pos, "name '%s' is nonlocal and global", name)
		}
		r.note(pos, name, as, nil)
	}
}

func (r *resolver) annAssign(n *AnnAssign) {
	name, isName := n.Target.(*Name)
	switch {
	case n.Simple && r.table.Kind != ModuleScope && r.table.uses[name.ID]&(useGlobal|useNonlocal) != 0:
		fail(n.Pos, "annotated name '%s' can't be global or nonlocal", name.ID)
	case n.Simple:
		r.checkAssignable(name.Pos, name.ID)
		r.note(name.Pos, name.ID, useBound|useAnnotated, &name.Sym)
	case isName && n.Value == nil:
		r.checkAssignable(name.Pos, name.ID)
		r.note(name.Pos, name.ID, 0, &name.Sym)
	default:
		r.node(n.Target)
	}
	r.annotation(n.Annotation, r.table.Kind == FunctionScope)
	r.exprs(n.Value)
}

func (r *resolver) annotation(e Expr, unevaluated bool) {
	if starred, ok := e.(*Starred); ok {
		e = starred.Value
	}
	outer := r.place
	r.inAnnotation = r.module.FutureAnnotations
	r.unevaluated = r.unevaluated || unevaluated || r.inAnnotation
	r.exprs(e)
	r.place = outer
}

// generic visits a definition inside the scope of its type parameters, if it has any.
func (r *resolver) generic(params []*TypeParam, definition func()) {
	if params == nil {
		definition()
		return
	}
	r.within(TypeScope, "<generic parameters>", func() {
		for _, param := range params {
			if r.table.owns(param.Name.ID) {
				fail(param.Pos, "duplicate type parameter '%s'", param.Name.ID)
			}
			r.exprs(param.Name, param.Bound)
		}
		definition()
	})
}

func (r *resolver) functionDef(n *FunctionDef) {
	for _, arg := range n.Args.All() {
		r.annotation(arg.Annotation, false)
	}
	r.annotation(n.Returns, false)
	n.Scope = r.within(FunctionScope, n.Name.ID, func() {
		r.async, r.table.Coroutine = n.Async, n.Async
		r.parameters(n.Args)
		each(r.visit, n.Body)
		if n.Async && r.table.Generator && r.valueReturn != nil {
			fail(r.valueReturn.Pos, "'return' with value in async generator")
		}
	})
}

func (r *resolver) parameters(args *Arguments) {
	for _, arg := range args.All() {
		if r.table.owns(arg.Arg) {
			fail(arg.Pos, "duplicate argument '%s' in function definition", arg.Arg)
		}
		r.note(arg.Pos, arg.Arg, useParam, &arg.Sym)
		r.table.local(arg.Arg)
	}
}

// flow checks that jumps have somewhere to go.
func (r *resolver) flow(stmt Stmt) {
	switch n := stmt.(type) {
	case *Return:
		if r.table.Kind != FunctionScope {
			fail(n.Pos, "'return' outside function")
		}
		checkLeaves(n, r.starBlocksReturn)
		if n.Value != nil && r.valueReturn == nil {
			r.valueReturn = n
		}
		r.exprs(n.Value)
	case *Break, *Continue:
		if checkLeaves(n, r.starBlocksBreak); !r.inLoop {
			fail(n.Position(), "'break' or 'continue' outside loop")
		}
	case *For:
		r.checkAsync(n.Pos, n.Async, "for")
		r.exprs(n.Iter, n.Target)
		r.loop(n.Pos, n.Body, n.Orelse)
	case *While:
		r.node(n.Test)
		r.loop(n.Pos, n.Body, n.Orelse)
	case *With:
		r.checkAsync(n.Pos, n.Async, "with")
		r.block(n.Pos, len(n.Items), func() { Children(n, r.visit) })
	case *Try:
		r.try(n)
	default:
		Children(n, r.visit)
	}
}

func checkLeaves(jump Stmt, blocked bool) {
	if blocked {
		fail(jump.Position(), "'break', 'continue' and 'return' cannot appear in an except* block")
	}
}

func (r *resolver) checkAsync(pos Pos, async bool, keyword string) {
	if async && !r.async {
		fail(pos, "'async %s' outside async function", keyword)
	}
}

// block visits statements that occupy count of the scope's nested blocks.
func (r *resolver) block(pos Pos, count int, inside func()) {
	outer := r.place
	if r.blocks += count; r.blocks > maxBlocks {
		failLimit(pos, "too many statically nested blocks (the limit is %d)", maxBlocks)
	}
	inside()
	outer.valueReturn = r.valueReturn
	r.place = outer
}

func (r *resolver) loop(pos Pos, body, orelse []Stmt) {
	r.block(pos, 1, func() {
		r.inLoop, r.starBlocksBreak = true, false
		each(r.visit, body)
	})
	each(r.visit, orelse)
}

func (r *resolver) try(n *Try) {
	finally := min(len(n.Finalbody), 1)
	r.block(n.Pos, finally+min(len(n.Handlers), 1), func() { each(r.visit, n.Body) })
	r.block(n.Pos, finally, func() { each(r.visit, n.Orelse) })
	for _, handler := range n.Handlers {
		r.block(handler.Pos, finally+2, func() {
			r.starBlocksReturn, r.starBlocksBreak = r.starBlocksReturn || n.Star, r.starBlocksBreak || n.Star
			r.node(handler)
		})
	}
	r.block(n.Pos, finally, func() { each(r.visit, n.Finalbody) })
}
