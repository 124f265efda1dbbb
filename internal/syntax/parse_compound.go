package syntax

// compound returns nil if no compound statement starts here.
func (p *parser) compound() Stmt {
	pos := p.tok.pos
	switch {
	case p.atSoft("match") && p.lineEndsWithColon():
		return p.match()
	case p.tok.kind != tFixed:
		return nil
	case p.at("@") || p.at("def") || p.at("class") || p.at("async") && p.ahead(1).is("def"):
		return p.definition()
	case p.at("if"):
		return p.ifStmt()
	case p.accept("while"):
		return &While{pos, p.named(), p.block(), p.blockAfter("else")}
	case p.accept("try"):
		return p.try(pos)
	}
	async := p.accept("async")
	switch {
	case p.accept("for"):
		target := p.targets()
		p.expect("in")
		return &For{pos, target, p.expressions(), p.block(), p.blockAfter("else"), async}
	case p.accept("with"):
		return &With{pos, p.withItems(), p.block(), async}
	case async:
		p.unexpected("'def', 'for' or 'with'")
	}
	return nil
}

// lineEndsWithColon tells a match statement from a use of the name, since no simple statement ends so.
func (p *parser) lineEndsWithColon() bool {
	end := p.i
	for p.tokens[end].kind != tNewline {
		end++
	}
	return p.tokens[end-1].is(":")
}

func (p *parser) block() (body []Stmt) {
	p.expect(":")
	if p.tok.kind != tNewline {
		return p.simpleLine(nil)
	}
	p.indented(func() { body = p.statement(body) })
	return body
}

func (p *parser) indented(item func()) {
	p.expectKind(tNewline, "the end of the line")
	p.expectKind(tIndent, "an indented block")
	for p.tok.kind != tDedent {
		item()
	}
	p.next()
}

func (p *parser) blockAfter(keyword string) []Stmt {
	if !p.accept(keyword) {
		return nil
	}
	return p.block()
}

func (p *parser) ifStmt() Stmt {
	p.enter()
	defer p.leave()
	stmt := &If{Pos: p.next().pos, Test: p.named(), Body: p.block()}
	if p.at("elif") {
		stmt.Orelse = []Stmt{p.ifStmt()}
	} else {
		stmt.Orelse = p.blockAfter("else")
	}
	return stmt
}

func (p *parser) try(pos Pos) Stmt {
	try := &Try{Pos: pos, Body: p.block()}
	for p.at("except") {
		handler := &ExceptHandler{Pos: p.next().pos}
		star := p.accept("*")
		if len(try.Handlers) > 0 {
			if last := try.Handlers[len(try.Handlers)-1]; last.Type == nil {
				fail(last.Pos, "default 'except:' must be last")
			}
			if star != try.Star {
				fail(handler.Pos, "cannot have both 'except' and 'except*' on the same 'try'")
			}
		}
		if try.Star = star; star || !p.at(":") {
			if handler.Type = p.expression(); p.accept("as") {
				handler.Name = p.name(Store)
			}
		}
		handler.Body = p.block()
		try.Handlers = append(try.Handlers, handler)
	}
	if try.Handlers != nil {
		try.Orelse = p.blockAfter("else")
	} else if !p.at("finally") {
		p.unexpected("'except' or 'finally'")
	}
	try.Finalbody = p.blockAfter("finally")
	return try
}

func (p *parser) withItems() (items []*WithItem) {
	item := func() *WithItem {
		item := &WithItem{ContextExpr: p.expression()}
		if p.accept("as") {
			item.OptionalVars = p.target()
		}
		return item
	}
	// Brackets hold the items or start an expression. This is the parser's only second try.
	if start := p.i; p.accept("(") {
		err := catch(func() { p.list(")", func() { items = append(items, item()) }) })
		if err == nil && items != nil && p.at(":") {
			return items
		}
		p.seek(start)
	}
	return separated(p, ",", item)
}

func (p *parser) definition() Stmt {
	var decorators []Expr
	for p.accept("@") {
		decorators = append(decorators, p.named())
		p.expectKind(tNewline, "the end of the line")
	}
	pos := p.tok.pos
	if p.accept("class") {
		class := &ClassDef{Pos: pos, DecoratorList: decorators, Name: p.name(Store), TypeParams: p.typeParams()}
		if p.at("(") {
			class.Bases, class.Keywords = p.arguments(false)
		}
		class.Body = p.block()
		return class
	}
	def := &FunctionDef{Pos: pos, DecoratorList: decorators, Async: p.accept("async")}
	p.expect("def")
	def.Name, def.TypeParams = p.name(Store), p.typeParams()
	p.expect("(")
	def.Args, def.Returns, def.Body = p.parameters(")"), p.expressionAfter("->"), p.block()
	return def
}

func (p *parser) typeParams() (params []*TypeParam) {
	if !p.accept("[") {
		return nil
	}
	if p.at("]") {
		p.unexpected("a type parameter")
	}
	p.list("]", func() {
		param := &TypeParam{Pos: p.tok.pos}
		if p.at("*") || p.at("**") {
			param.Stars = len(p.next().text)
		}
		if param.Name = p.name(Store); param.Stars == 0 {
			param.Bound = p.expressionAfter(":")
		}
		params = append(params, param)
	})
	return params
}

// parameters parses up to and including end: ")" for a def, ":" for a lambda.
func (p *parser) parameters(end string) *Arguments {
	a, starred := &Arguments{}, false
	param := func(annotation func() Expr) *Arg {
		arg := &Arg{Pos: p.tok.pos}
		if arg.Arg = p.identifier(); end == ")" && p.accept(":") {
			arg.Annotation = annotation()
		}
		return arg
	}
	p.list(end, func() {
		pos := p.tok.pos
		switch {
		case a.Kwarg != nil:
			fail(pos, "parameters cannot follow **%s", a.Kwarg.Arg)
		case p.accept("/"):
			if starred || a.PosOnlyArgs != nil || a.Args == nil {
				fail(pos, "/ may appear once, after a parameter and before *")
			}
			a.PosOnlyArgs, a.Args = a.Args, nil
		case p.accept("**"):
			a.Kwarg = param(p.expression)
		case p.accept("*"):
			if starred {
				fail(pos, "* may appear only once among parameters")
			}
			if starred = true; p.tok.kind == tName {
				a.Vararg = param(p.starExpression)
			} else if !p.at(",") || p.ahead(1).kind != tName {
				fail(pos, "named parameters must follow bare *")
			}
		case starred:
			a.KwOnlyArgs, a.KwDefaults = append(a.KwOnlyArgs, param(p.expression)), append(a.KwDefaults, p.expressionAfter("="))
		default:
			if a.Args = append(a.Args, param(p.expression)); p.at("=") {
				a.Defaults = append(a.Defaults, p.expressionAfter("="))
			} else if a.Defaults != nil {
				fail(pos, "parameter without a default follows parameter with a default")
			}
		}
	})
	return a
}
