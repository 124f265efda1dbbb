package syntax

import "strings"

// statement appends one compound statement, or one line of simple ones.
func (p *parser) statement(body []Stmt) []Stmt {
	if compound := p.compound(); compound != nil {
		return append(body, compound)
	}
	return p.simpleLine(body)
}

func (p *parser) simpleLine(body []Stmt) []Stmt {
	for {
		body = append(body, p.simple())
		if !p.accept(";") || p.tok.kind == tNewline {
			p.expectKind(tNewline, "the end of the line")
			return body
		}
	}
}

func (p *parser) simple() Stmt {
	pos := p.tok.pos
	switch {
	case p.atSoft("type") && p.ahead(1).kind == tName:
		p.next()
		alias := &TypeAlias{Pos: pos, Name: p.name(Store), TypeParams: p.typeParams()}
		p.expect("=")
		alias.Value = p.expression()
		return alias
	case p.tok.kind != tFixed:
	case p.accept("pass"):
		return &Pass{pos}
	case p.accept("break"):
		return &Break{pos}
	case p.accept("continue"):
		return &Continue{pos}
	case p.accept("return"):
		if !p.startsExpression() {
			return &Return{Pos: pos}
		}
		return &Return{pos, p.expressions()}
	case p.accept("raise"):
		if !p.startsExpression() {
			return &Raise{Pos: pos}
		}
		return &Raise{pos, p.expression(), p.expressionAfter("from")}
	case p.accept("assert"):
		return &Assert{pos, p.expression(), p.expressionAfter(",")}
	case p.accept("global"):
		return &Global{pos, separated(p, ",", p.identifier)}
	case p.accept("nonlocal"):
		return &Nonlocal{pos, separated(p, ",", p.identifier)}
	case p.accept("del"):
		del := &Delete{Pos: pos}
		for more := true; more; more = p.accept(",") && p.startsExpression() {
			del.Targets = append(del.Targets, asTarget(p.starExpression(), Del))
		}
		return del
	case p.accept("import"):
		return &Import{pos, separated(p, ",", func() *Alias { return p.alias(p.dotted) })}
	case p.accept("from"):
		return p.importFrom(pos)
	}
	return p.assignment()
}

func separated[T any](p *parser, separator string, item func() T) []T {
	items := []T{item()}
	for p.accept(separator) {
		items = append(items, item())
	}
	return items
}

func (p *parser) dotted() string { return strings.Join(separated(p, ".", p.identifier), ".") }

func (p *parser) alias(name func() string) *Alias {
	alias := &Alias{Pos: p.tok.pos}
	alias.Name = name()
	if p.accept("as") {
		alias.Target = p.name(Store)
		alias.Asname = alias.Target.ID
		return alias
	}
	first, _, _ := strings.Cut(alias.Name, ".")
	alias.Target = &Name{Pos: alias.Pos, ID: first, Ctx: Store}
	return alias
}

func (p *parser) importFrom(pos Pos) Stmt {
	from := &ImportFrom{Pos: pos}
	for p.at(".") || p.at("...") {
		from.Level += len(p.next().text)
	}
	if from.Level == 0 || !p.at("import") {
		from.Module = p.dotted()
	}
	p.expect("import")
	alias := func() *Alias { return p.alias(p.identifier) }
	switch {
	case p.at("*"):
		from.Names = []*Alias{{Pos: p.next().pos, Name: "*"}}
	case p.at("(") && !p.ahead(1).is(")"):
		p.next()
		p.list(")", func() { from.Names = append(from.Names, alias()) })
	default:
		from.Names = separated(p, ",", alias)
	}
	return from
}

func (p *parser) assignment() Stmt {
	pos := p.tok.pos
	first := p.yieldOrExpressions()
	switch {
	case p.at("="):
		assign := &Assign{Pos: pos, Value: first}
		for p.accept("=") {
			assign.Targets = append(assign.Targets, asTarget(assign.Value, Store))
			assign.Value = p.yieldOrExpressions()
		}
		return assign
	case p.at(":"):
		if !isSingleTarget(first) || startsWithBracketedTarget(first, pos) {
			fail(pos, "illegal target for annotation")
		}
		_, isName := first.(*Name)
		assign := &AnnAssign{Pos: pos, Target: asTarget(first, Store), Annotation: p.expressionAfter(":"), Simple: isName && first.Position() == pos}
		if p.accept("=") {
			assign.Value = p.yieldOrExpressions()
		}
		return assign
	case p.tok.kind == tFixed && strings.HasSuffix(p.tok.text, "="):
		if op, ok := operatorAmong(Add, FloorDiv, strings.TrimSuffix(p.tok.text, "=")); ok {
			if !isSingleTarget(first) {
				fail(pos, "illegal target for augmented assignment")
			}
			p.next()
			return &AugAssign{pos, asTarget(first, Store), op, p.yieldOrExpressions()}
		}
	}
	if name, ok := first.(*Name); ok && name.ID == "print" && p.startsExpression() {
		fail(pos, "missing parentheses in call to 'print'")
	}
	return &ExprStmt{pos, first}
}

func isSingleTarget(e Expr) bool {
	switch e.(type) {
	case *Name, *Attribute, *Subscript:
		return true
	}
	return false
}

// startsWithBracketedTarget finds "(a).b: int", which CPython's grammar misses.
func startsWithBracketedTarget(target Expr, start Pos) bool {
	e := target
	for e.Position() == start {
		switch n := e.(type) {
		case *Attribute:
			e = n.Value
		case *Subscript:
			e = n.Value
		case *Call:
			e = n.Func
		default:
			return false
		}
	}
	return e != target && isSingleTarget(e)
}
