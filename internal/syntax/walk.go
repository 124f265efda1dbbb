package syntax

// Walk calls visit on node and, if that returns true, on the nodes below it.
func Walk(node Node, visit func(Node) bool) {
	var each func(Node)
	each = func(n Node) {
		if visit(n) {
			Children(n, each)
		}
	}
	each(node)
}

// Children calls f on each statement, expression, pattern and handler directly below node.
func Children(node Node, f func(Node)) {
	switch n := node.(type) {
	case Expr:
		exprChildren(n, f)
	case Stmt:
		stmtChildren(n, f)
	case Pattern:
		patternChildren(n, f)
	case *ExceptHandler:
		visitor(f).exprs(n.Type)
		visitor(f).name(n.Name)
		each(f, n.Body)
	}
}

type visitor func(Node)

func each[T Node](f visitor, nodes []T) {
	for _, n := range nodes {
		f(n)
	}
}

func (f visitor) exprs(exprs ...Expr) {
	for _, e := range exprs {
		if e != nil {
			f(e)
		}
	}
}

func (f visitor) name(n *Name) {
	if n != nil {
		f(n)
	}
}

func (f visitor) keywords(keywords []*Keyword) {
	for _, k := range keywords {
		f(k.Value)
	}
}

func (f visitor) arguments(a *Arguments) {
	f.exprs(a.Defaults...)
	f.exprs(a.KwDefaults...)
	for _, arg := range a.All() {
		f.exprs(arg.Annotation)
	}
}

func (f visitor) typeParams(params []*TypeParam) {
	for _, param := range params {
		f.exprs(param.Name, param.Bound)
	}
}

func (f visitor) aliases(aliases []*Alias) {
	for _, alias := range aliases {
		f.name(alias.Target)
	}
}

func (f visitor) generators(generators []*Comprehension, results ...Expr) {
	for _, g := range generators {
		f.exprs(g.Iter, g.Target)
		f.exprs(g.Ifs...)
	}
	f.exprs(results...)
}

func stmtChildren(stmt Stmt, f visitor) {
	switch n := stmt.(type) {
	case *FunctionDef:
		f.exprs(n.DecoratorList...)
		f.typeParams(n.TypeParams)
		f.arguments(n.Args)
		f.exprs(n.Returns, n.Name)
		each(f, n.Body)
	case *ClassDef:
		f.exprs(n.DecoratorList...)
		f.typeParams(n.TypeParams)
		f.exprs(n.Bases...)
		f.keywords(n.Keywords)
		each(f, n.Body)
		f(n.Name)
	case *Return:
		f.exprs(n.Value)
	case *Delete:
		f.exprs(n.Targets...)
	case *Assign:
		f(n.Value)
		f.exprs(n.Targets...)
	case *TypeAlias:
		f.typeParams(n.TypeParams)
		f.exprs(n.Value, n.Name)
	case *AugAssign:
		f.exprs(n.Target, n.Value)
	case *AnnAssign:
		f.exprs(n.Value, n.Target, n.Annotation)
	case *For:
		f.exprs(n.Iter, n.Target)
		each(f, n.Body)
		each(f, n.Orelse)
	case *While:
		f(n.Test)
		each(f, n.Body)
		each(f, n.Orelse)
	case *If:
		f(n.Test)
		each(f, n.Body)
		each(f, n.Orelse)
	case *With:
		for _, item := range n.Items {
			f.exprs(item.ContextExpr, item.OptionalVars)
		}
		each(f, n.Body)
	case *Match:
		f(n.Subject)
		for _, c := range n.Cases {
			f(c.Pattern)
			f.exprs(c.Guard)
			each(f, c.Body)
		}
	case *Raise:
		f.exprs(n.Exc, n.Cause)
	case *Try:
		each(f, n.Body)
		each(f, n.Handlers)
		each(f, n.Orelse)
		each(f, n.Finalbody)
	case *Assert:
		f.exprs(n.Test, n.Msg)
	case *Import:
		f.aliases(n.Names)
	case *ImportFrom:
		f.aliases(n.Names)
	case *ExprStmt:
		f(n.Value)
	}
}

func exprChildren(expr Expr, f visitor) {
	switch n := expr.(type) {
	case *BoolOp:
		f.exprs(n.Values...)
	case *NamedExpr:
		f.exprs(n.Value, n.Target)
	case *BinOp:
		f.exprs(n.Left, n.Right)
	case *UnaryOp:
		f(n.Operand)
	case *Lambda:
		f.arguments(n.Args)
		f(n.Body)
	case *IfExp:
		f.exprs(n.Test, n.Body, n.Orelse)
	case *Dict:
		for i, key := range n.Keys {
			f.exprs(key, n.Values[i])
		}
	case *Set:
		f.exprs(n.Elts...)
	case *ListComp:
		f.generators(n.Generators, n.Elt)
	case *SetComp:
		f.generators(n.Generators, n.Elt)
	case *DictComp:
		f.generators(n.Generators, n.Key, n.Value)
	case *GeneratorExp:
		f.generators(n.Generators, n.Elt)
	case *Await:
		f(n.Value)
	case *Yield:
		f.exprs(n.Value)
	case *YieldFrom:
		f(n.Value)
	case *Compare:
		f(n.Left)
		f.exprs(n.Comparators...)
	case *Call:
		f(n.Func)
		f.exprs(n.Args...)
		f.keywords(n.Keywords)
	case *FormattedValue:
		f(n.Value)
		if n.FormatSpec != nil {
			f(n.FormatSpec)
		}
	case *JoinedStr:
		f.exprs(n.Values...)
	case *Attribute:
		f(n.Value)
	case *Subscript:
		f.exprs(n.Value, n.Slice)
	case *Starred:
		f(n.Value)
	case *List:
		f.exprs(n.Elts...)
	case *Tuple:
		f.exprs(n.Elts...)
	case *Slice:
		f.exprs(n.Lower, n.Upper, n.Step)
	}
}

func patternChildren(pattern Pattern, f visitor) {
	switch n := pattern.(type) {
	case *MatchValue:
		f(n.Value)
	case *MatchSequence:
		each(f, n.Patterns)
	case *MatchMapping:
		f.exprs(n.Keys...)
		each(f, n.Patterns)
		f.name(n.Rest)
	case *MatchClass:
		f(n.Cls)
		each(f, n.Patterns)
		each(f, n.KwdPatterns)
	case *MatchStar:
		f.name(n.Name)
	case *MatchAs:
		if n.Pattern != nil {
			f(n.Pattern)
		}
		f.name(n.Name)
	case *MatchOr:
		each(f, n.Patterns)
	}
}
