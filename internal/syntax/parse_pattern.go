package syntax

func (p *parser) match() Stmt {
	match := &Match{Pos: p.next().pos, Subject: p.tuple((*parser).starNamed)}
	p.expect(":")
	p.indented(func() {
		if !p.atSoft("case") {
			p.unexpected("'case'")
		}
		p.next()
		c := &MatchCase{Pattern: p.openPattern()}
		if p.accept("if") {
			c.Guard = p.named()
		}
		c.Body = p.block()
		match.Cases = append(match.Cases, c)
	})
	return match
}

// openPattern parses one pattern, or a sequence without its brackets.
func (p *parser) openPattern() Pattern {
	pos := p.tok.pos
	first := p.starPattern()
	if _, star := first.(*MatchStar); !p.at(",") {
		if star {
			p.unexpected("','")
		}
		return first
	}
	patterns := []Pattern{first}
	for p.accept(",") && p.startsExpression() {
		patterns = append(patterns, p.starPattern())
	}
	return &MatchSequence{pos, patterns}
}

func (p *parser) starPattern() Pattern {
	if pos := p.tok.pos; p.accept("*") {
		return &MatchStar{pos, p.captureOrWildcard()}
	}
	return p.pattern()
}

func (p *parser) captureOrWildcard() *Name {
	if name := p.name(Store); name.ID != "_" {
		return name
	}
	return nil
}

func (p *parser) capture() *Name {
	if p.atSoft("_") {
		fail(p.tok.pos, "cannot use '_' as a target")
	}
	return p.name(Store)
}

func (p *parser) pattern() Pattern {
	pos := p.tok.pos
	choices := separated(p, "|", p.closedPattern)
	pattern := choices[0]
	if len(choices) > 1 {
		pattern = &MatchOr{pos, choices}
	}
	if p.accept("as") {
		return &MatchAs{pos, pattern, p.capture()}
	}
	return pattern
}

func (p *parser) closedPattern() Pattern {
	pos := p.tok.pos
	switch {
	case p.atSoft("_") || p.tok.kind == tName && !p.atNameThen(".") && !p.atNameThen("("):
		return &MatchAs{Pos: pos, Name: p.captureOrWildcard()}
	case p.accept("("):
		if p.accept(")") {
			return &MatchSequence{Pos: pos}
		}
		pattern := p.openPattern()
		p.expect(")")
		return pattern
	case p.accept("["):
		sequence := &MatchSequence{Pos: pos}
		p.list("]", func() { sequence.Patterns = append(sequence.Patterns, p.starPattern()) })
		return sequence
	case p.accept("{"):
		return p.mappingPattern(pos)
	}
	singleton, named := p.at("None") || p.at("True") || p.at("False"), p.tok.kind == tName
	value := p.patternValue()
	if constant, ok := value.(*Constant); ok && singleton {
		return &MatchSingleton{pos, constant.Value}
	}
	if named && p.accept("(") {
		return p.classPattern(&MatchClass{Pos: pos, Cls: value})
	}
	return &MatchValue{pos, value}
}

// patternValue parses a literal or a dotted name.
func (p *parser) patternValue() Expr {
	pos := p.tok.pos
	switch {
	case p.tok.kind == tName:
		var value Expr = p.name(Load)
		for p.accept(".") {
			at := p.tok.pos
			value = &Attribute{Pos: pos, Value: value, AttrPos: at, Attr: p.identifier()}
		}
		return value
	case p.tok.kind == tString || p.tok.kind == tFStart || p.at("None") || p.at("True") || p.at("False"):
		value := p.atom()
		if _, formatted := value.(*JoinedStr); formatted {
			fail(pos, "patterns may only match literals and attribute lookups")
		}
		return value
	}
	number := func() (*Constant, bool) {
		t := p.expectKind(tNumber, "a pattern")
		return &Constant{t.pos, numberValue(t)}, t.text[len(t.text)-1]|0x20 == 'j'
	}
	negative := p.accept("-")
	left, leftImaginary := number()
	var value Expr = left
	if negative {
		value = &UnaryOp{pos, USub, left}
	}
	if op, ok := p.operator(Add, Sub); ok {
		p.next()
		right, rightImaginary := number()
		if leftImaginary || !rightImaginary {
			fail(pos, "a complex literal is a real number and an imaginary one")
		}
		return &BinOp{pos, value, op, right}
	}
	return value
}

func (p *parser) mappingPattern(pos Pos) Pattern {
	mapping := &MatchMapping{Pos: pos}
	p.list("}", func() {
		switch {
		case mapping.Rest != nil:
			p.unexpected("'}'")
		case p.accept("**"):
			mapping.Rest = p.capture()
		case p.atNameThen(":"):
			p.unexpected("a literal or a dotted name")
		default:
			mapping.Keys = append(mapping.Keys, p.patternValue())
			p.expect(":")
			mapping.Patterns = append(mapping.Patterns, p.pattern())
		}
	})
	return mapping
}

func (p *parser) classPattern(class *MatchClass) Pattern {
	p.list(")", func() {
		switch {
		case p.atNameThen("="):
			class.KwdAttrs = append(class.KwdAttrs, p.identifier())
			p.next()
			class.KwdPatterns = append(class.KwdPatterns, p.pattern())
		case class.KwdAttrs != nil:
			fail(p.tok.pos, "positional patterns follow keyword patterns")
		default:
			class.Patterns = append(class.Patterns, p.pattern())
		}
	})
	return class
}
