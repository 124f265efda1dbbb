package syntax

func (p *parser) startsExpression() bool {
	switch p.tok.kind {
	case tName, tNumber, tString, tFStart:
		return true
	case tFixed:
		switch p.tok.text {
		case "(", "[", "{", "-", "+", "~", "*", "...", "not", "lambda", "await", "None", "True", "False":
			return true
		}
	default:
	}
	return false
}

// tuple parses one item, or several as a tuple without brackets.
func (p *parser) tuple(item func(*parser) Expr) Expr {
	pos := p.tok.pos
	first := item(p)
	if !p.at(",") {
		return first
	}
	elts := []Expr{first}
	for p.accept(",") && p.startsExpression() {
		elts = append(elts, item(p))
	}
	return &Tuple{Pos: pos, Elts: elts}
}

func (p *parser) expressions() Expr { return p.tuple((*parser).starExpression) }

func (p *parser) yieldOrExpressions() Expr {
	pos := p.tok.pos
	switch {
	case !p.accept("yield"):
		return p.expressions()
	case p.accept("from"):
		return &YieldFrom{pos, p.expression()}
	case p.startsExpression():
		return &Yield{pos, p.expressions()}
	}
	return &Yield{Pos: pos}
}

// starred parses "*operand" or else plain.
func (p *parser) starred(operand, plain func(*parser) Expr) Expr {
	if pos := p.tok.pos; p.accept("*") {
		return &Starred{Pos: pos, Value: operand(p)}
	}
	return plain(p)
}

func (p *parser) starExpression() Expr { return p.starred((*parser).bitOr, (*parser).expression) }

func (p *parser) starNamed() Expr { return p.starred((*parser).bitOr, (*parser).named) }

func (p *parser) named() Expr {
	if !p.atNameThen(":=") {
		return p.expression()
	}
	target := p.name(Store)
	p.next()
	return &NamedExpr{target.Pos, target, p.expression()}
}

func (p *parser) expression() Expr {
	p.enter()
	defer p.leave()
	pos := p.tok.pos
	if p.accept("lambda") {
		return &Lambda{Pos: pos, Args: p.parameters(":"), Body: p.expression()}
	}
	body := p.disjunction()
	if !p.accept("if") {
		return body
	}
	test := p.disjunction()
	p.expect("else")
	return &IfExp{pos, test, body, p.expression()}
}

func (p *parser) disjunction() Expr { return p.boolean(Or, (*parser).conjunction) }

func (p *parser) conjunction() Expr { return p.boolean(And, (*parser).inversion) }

func (p *parser) boolean(op Operator, operand func(*parser) Expr) Expr {
	pos := p.tok.pos
	first := operand(p)
	if !p.at(op.String()) {
		return first
	}
	values := []Expr{first}
	for p.accept(op.String()) {
		values = append(values, operand(p))
	}
	return &BoolOp{pos, op, values}
}

func (p *parser) inversion() Expr {
	pos := p.tok.pos
	if p.accept("not") {
		p.enter()
		defer p.leave()
		return &UnaryOp{pos, Not, p.inversion()}
	}
	left := p.bitOr()
	var compare *Compare
	for op, ok := p.comparator(); ok; op, ok = p.comparator() {
		if compare == nil {
			compare = &Compare{Pos: pos, Left: left}
			left = compare
		}
		compare.Ops, compare.Comparators = append(compare.Ops, op), append(compare.Comparators, p.bitOr())
	}
	return left
}

// operatorAmong finds the operator from first to last that text spells.
func operatorAmong(first, last Operator, text string) (Operator, bool) {
	for op := first; op <= last; op++ {
		if op.String() == text {
			return op, true
		}
	}
	return 0, false
}

func (p *parser) operator(first, last Operator) (Operator, bool) {
	if p.tok.kind != tFixed {
		return 0, false
	}
	return operatorAmong(first, last, p.tok.text)
}

func (p *parser) comparator() (Operator, bool) {
	if p.at("not") && p.ahead(1).is("in") {
		p.seek(p.i + 2)
		return NotIn, true
	}
	op, ok := p.operator(Eq, In)
	if ok {
		if p.next(); op == Is && p.accept("not") {
			op = IsNot
		}
	}
	return op, ok
}

var precedence = [...]int8{BitOr: 1, BitXor: 2, BitAnd: 3, LShift: 4, RShift: 4, Add: 5, Sub: 5, Mult: 6, MatMult: 6, Div: 6, Mod: 6, FloorDiv: 6}

func (p *parser) bitOr() Expr { return p.binary(1) }

func (p *parser) binary(least int8) Expr {
	pos := p.tok.pos
	left := p.factor()
	for {
		op, ok := p.operator(Add, FloorDiv)
		if !ok || precedence[op] < least {
			return left
		}
		p.next()
		left = &BinOp{pos, left, op, p.binary(precedence[op] + 1)}
	}
}

func (p *parser) factor() Expr {
	p.enter()
	defer p.leave()
	pos := p.tok.pos
	if op, ok := p.operator(Invert, USub); ok && op != Not {
		p.next()
		return &UnaryOp{pos, op, p.factor()}
	}
	awaited := p.accept("await")
	base := p.primary()
	if awaited {
		base = &Await{pos, base}
	}
	if p.accept("**") {
		return &BinOp{pos, base, Pow, p.factor()}
	}
	return base
}

func (p *parser) primary() Expr {
	pos := p.tok.pos
	value := p.atom()
	for {
		switch {
		case p.accept("."):
			at := p.tok.pos
			value = &Attribute{Pos: pos, Value: value, AttrPos: at, Attr: p.identifier()}
		case p.at("("):
			args, keywords := p.arguments(true)
			value = &Call{pos, value, args, keywords}
		case p.accept("["):
			value = &Subscript{Pos: pos, Value: value, Slice: p.slices()}
		default:
			return value
		}
	}
}

func (p *parser) slices() Expr {
	tuple := &Tuple{Pos: p.tok.pos}
	if p.at("]") {
		p.unexpected("an index")
	}
	p.list("]", func() { tuple.Elts = append(tuple.Elts, p.starred((*parser).expression, (*parser).slice)) })
	if _, starred := tuple.Elts[0].(*Starred); len(tuple.Elts) > 1 || starred || p.tokens[p.i-2].is(",") {
		return tuple
	}
	return tuple.Elts[0]
}

func (p *parser) slice() Expr {
	if p.atNameThen(":=") {
		return p.named()
	}
	pos := p.tok.pos
	var lower Expr
	if !p.at(":") {
		lower = p.expression()
	}
	if !p.accept(":") {
		return lower
	}
	slice := &Slice{Pos: pos, Lower: lower, Upper: p.optionalExpression()}
	if p.accept(":") {
		slice.Step = p.optionalExpression()
	}
	return slice
}

func (p *parser) optionalExpression() Expr {
	if !p.startsExpression() {
		return nil
	}
	return p.expression()
}

// expressionAfter parses "lead expression" if lead comes next.
func (p *parser) expressionAfter(lead string) Expr {
	if !p.accept(lead) {
		return nil
	}
	return p.expression()
}

// arguments parses the brackets of a call, or of a class, where a bare generator is not allowed.
func (p *parser) arguments(generator bool) (args []Expr, keywords []*Keyword) {
	open, unpacked := p.next().pos, false
	p.list(")", func() {
		pos := p.tok.pos
		switch {
		case p.accept("**"):
			keywords, unpacked = append(keywords, &Keyword{Pos: pos, Value: p.expression()}), true
		case p.atNameThen("="):
			keywords = append(keywords, &Keyword{pos, p.identifier(), p.expressionAfter("=")})
		case unpacked:
			fail(pos, "positional argument follows keyword argument unpacking")
		case len(keywords) > 0 && !p.at("*"):
			fail(pos, "positional argument follows keyword argument")
		default:
			arg := p.starred((*parser).expression, (*parser).named)
			if p.atFor() {
				arg = &GeneratorExp{Pos: open, Elt: arg, Generators: p.generators()}
				if !generator || len(args)+len(keywords) > 0 || !p.at(")") {
					fail(pos, "generator expression must be parenthesized")
				}
			}
			args = append(args, arg)
		}
	})
	return args, keywords
}

func (p *parser) atom() Expr {
	pos := p.tok.pos
	switch {
	case p.tok.kind == tName:
		return p.name(Load)
	case p.tok.kind == tNumber:
		return &Constant{pos, numberValue(p.next())}
	case p.tok.kind == tString || p.tok.kind == tFStart:
		return p.strings()
	case p.accept("("):
		return p.parenthesised(pos)
	case p.accept("["):
		elts, generators := p.display("]")
		if generators != nil {
			return &ListComp{Pos: pos, Elt: elts[0], Generators: generators}
		}
		return &List{Pos: pos, Elts: elts}
	case p.accept("{"):
		return p.braces(pos)
	case p.accept("None"):
		return &Constant{pos, nil}
	case p.at("True") || p.at("False"):
		return &Constant{pos, p.next().text == "True"}
	case p.accept("..."):
		return &Constant{pos, Ellipsis{}}
	}
	p.unexpected("an expression")
	return nil
}

// display parses the items up to end, or one item and its for clauses.
func (p *parser) display(end string) ([]Expr, []*Comprehension) {
	if p.accept(end) {
		return nil, nil
	}
	return p.displayAfter(p.starNamed(), end)
}

func (p *parser) displayAfter(first Expr, end string) ([]Expr, []*Comprehension) {
	elts := []Expr{first}
	if generators := p.generators(); generators != nil {
		p.expect(end)
		return elts, generators
	}
	p.separator(end)
	p.list(end, func() { elts = append(elts, p.starNamed()) })
	return elts, nil
}

func (p *parser) atFor() bool { return p.at("for") || p.at("async") && p.ahead(1).is("for") }

func (p *parser) generators() (generators []*Comprehension) {
	for p.atFor() {
		g := &Comprehension{IsAsync: p.accept("async")}
		p.next()
		g.Target = p.targets()
		p.expect("in")
		g.Iter = p.disjunction()
		for p.accept("if") {
			g.Ifs = append(g.Ifs, p.disjunction())
		}
		generators = append(generators, g)
	}
	return generators
}

func (p *parser) parenthesised(pos Pos) Expr {
	if p.at("yield") {
		value := p.yieldOrExpressions()
		p.expect(")")
		return value
	}
	elts, generators := p.display(")")
	if generators != nil {
		return &GeneratorExp{Pos: pos, Elt: elts[0], Generators: generators}
	}
	if len(elts) != 1 || p.tokens[p.i-2].is(",") {
		return &Tuple{Pos: pos, Elts: elts}
	}
	if _, starred := elts[0].(*Starred); starred {
		fail(pos, "cannot use starred expression here")
	}
	return elts[0]
}

func (p *parser) braces(pos Pos) Expr {
	dict := &Dict{Pos: pos}
	if !p.at("}") && !p.at("**") {
		mayBeKey := !p.at("*") && !p.atNameThen(":=")
		first := p.starNamed()
		if !mayBeKey || !p.at(":") {
			elts, generators := p.displayAfter(first, "}")
			if generators != nil {
				return &SetComp{Pos: pos, Elt: first, Generators: generators}
			}
			return &Set{pos, elts}
		}
		value := p.expressionAfter(":")
		if generators := p.generators(); generators != nil {
			p.expect("}")
			return &DictComp{Pos: pos, Key: first, Value: value, Generators: generators}
		}
		dict.Keys, dict.Values = []Expr{first}, []Expr{value}
		p.separator("}")
	}
	p.list("}", func() {
		if p.accept("**") {
			dict.Keys, dict.Values = append(dict.Keys, nil), append(dict.Values, p.bitOr())
			return
		}
		dict.Keys = append(dict.Keys, p.expression())
		p.expect(":")
		dict.Values = append(dict.Values, p.expression())
	})
	return dict
}

func (p *parser) target() Expr {
	return asTarget(p.starred((*parser).primary, (*parser).primary), Store)
}

func (p *parser) targets() Expr { return asTarget(p.tuple((*parser).target), Store) }

// asTarget gives an expression the context of an assignment or of del.
func asTarget(e Expr, ctx Context) Expr {
	var elts []Expr
	valid := true
	switch n := e.(type) {
	case *Name:
		n.Ctx = ctx
	case *Attribute:
		n.Ctx = ctx
	case *Subscript:
		n.Ctx = ctx
	case *Starred:
		n.Ctx, elts, valid = ctx, []Expr{n.Value}, ctx == Store
	case *List:
		n.Ctx, elts = ctx, n.Elts
	case *Tuple:
		n.Ctx, elts = ctx, n.Elts
	default:
		valid = false
	}
	if !valid {
		fail(e.Position(), "cannot %s this expression; a target is a name, an attribute or an item", [...]string{Store: "assign to", Del: "delete"}[ctx])
	}
	for _, elt := range elts {
		asTarget(elt, ctx)
	}
	return e
}
