package vm

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/syntax"
)

// This file finds the loops and calls that only move a file into a list, so that a relation can make the list a view of the file.

// LineParser is an iterator of lines that can stand in for calling a parser on each.
type LineParser interface {
	// ParseLines returns a view of parse(line) for the lines to come, and moves past them, or returns nil.
	// It leaves at least the last line that is not blank, so that a loop ends with its variables as they would be.
	ParseLines(t *Thread, parse *Builtin, skipBlanks bool) *List
}

// filling is a loop that does nothing but fill a list with a parser's value for each line.
type filling struct {
	line, list *syntax.Name
	parser     syntax.Expr
	// stripped says that the line has lost its white space, and so is empty if it was blank.
	stripped, skipBlanks bool
	// held is the variable that has the value, between parsing and appending.
	held *syntax.Name
}

func sameName(node syntax.Expr, name *syntax.Name) bool {
	n, ok := node.(*syntax.Name)
	return ok && name != nil && n.ID == name.ID
}

// methodCall returns the receiver and the arguments of a call of a method, without keywords.
func methodCall(node syntax.Expr, names string) (syntax.Expr, []syntax.Expr) {
	if call, ok := node.(*syntax.Call); ok && len(call.Keywords) == 0 {
		if method, ok := call.Func.(*syntax.Attribute); ok && hasWord(names, method.Attr) {
			return method.Value, call.Args
		}
	}
	return nil, nil
}

func (p *filling) strips(node syntax.Expr) bool {
	line, args := methodCall(node, "strip rstrip")
	return sameName(line, p.line) && len(args) == 0
}

// tests reports whether node is true of all the lines that are not blank. If it may be true of others, a view takes none.
func (p *filling) tests(node syntax.Expr) bool {
	ok := p.strips(node) || p.stripped && sameName(node, p.line)
	p.skipBlanks = p.skipBlanks || ok
	return ok || sameName(node, p.line)
}

func (p *filling) parses(node syntax.Expr) bool {
	call, ok := node.(*syntax.Call)
	if !ok || p.parser != nil || len(call.Args) != 1 || len(call.Keywords) > 0 || !sameName(call.Args[0], p.line) && !p.strips(call.Args[0]) {
		return false
	}
	p.parser = call.Func
	return true
}

// fills reports whether the body of a loop is of this kind, given that no line makes the parser raise.
func (p *filling) fills(body []syntax.Stmt) bool {
	if len(body) == 0 {
		return false
	}
	rest := body[1:]
	switch n := body[0].(type) {
	case *syntax.Assign:
		target, ok := n.Targets[0].(*syntax.Name)
		if !ok || len(n.Targets) > 1 || p.parser != nil {
			return false
		}
		if sameName(target, p.line) {
			p.stripped = true
			return p.strips(n.Value) && p.fills(rest)
		}
		p.held = target
		return p.parses(n.Value) && p.fills(rest)
	case *syntax.If:
		if len(n.Orelse) > 0 || p.parser != nil {
			return false
		}
		if not, ok := n.Test.(*syntax.UnaryOp); ok && not.Op == syntax.Not {
			_, skips := n.Body[0].(*syntax.Continue)
			return skips && p.tests(not.Operand) && p.fills(rest)
		}
		return len(rest) == 0 && p.tests(n.Test) && p.fills(n.Body)
	case *syntax.Try:
		return len(n.Finalbody) == 0 && p.fills(slices.Concat(n.Body, n.Orelse, rest))
	case *syntax.ExprStmt:
		list, args := methodCall(n.Value, "append")
		p.list, _ = list.(*syntax.Name)
		return len(rest) == 0 && p.list != nil && len(args) == 1 && (sameName(args[0], p.held) || p.parses(args[0])) && !p.assigns(p.list)
	}
	return false
}

func (p *filling) assigns(name *syntax.Name) bool {
	return sameName(name, p.line) || sameName(name, p.held)
}

// view asks the lines for their values, if the parser is a library's.
func (p *filling) view(t *Thread, f *frame, lines Value) *List {
	source, ok := lines.(LineParser)
	if !ok {
		return nil
	}
	name, member := calleeOf(p.parser)
	if name == nil || p.assigns(name) {
		return nil
	}
	if parser := builtinAt(*t.slot(f, name.Sym), member); parser != nil {
		return source.ParseLines(t, parser, p.skipBlanks)
	}
	return nil
}

// fillingLoop compiles what comes before a for statement: it takes over the lines that it can.
func (c *compiler) fillingLoop(n *syntax.For) func(f *frame, lines Iterator) {
	line, _ := n.Target.(*syntax.Name)
	t, p := c.t, &filling{line: line}
	if line == nil || !p.fills(n.Body) {
		return func(*frame, Iterator) {}
	}
	c.noteParsed(n.Iter)
	return func(f *frame, lines Iterator) {
		if list, ok := (*t.slot(f, p.list.Sym)).(*List); ok && list.far == nil && len(list.items) == 0 && list.visit == nil {
			if view := p.view(t, f, lines); view != nil {
				list.Become(view)
			}
		}
	}
}

// fillingComprehension is fillingLoop for a list comprehension, or nil.
func (c *compiler) fillingComprehension(n *syntax.ListComp) *filling {
	first := n.Generators[0]
	line, _ := first.Target.(*syntax.Name)
	p := &filling{line: line}
	if line == nil || len(n.Generators) > 1 || len(first.Ifs) > 1 || len(first.Ifs) == 1 && !p.tests(first.Ifs[0]) || !p.parses(n.Elt) {
		return nil
	}
	c.noteParsed(first.Iter)
	return p
}

// Viewer is an iterator that can give many of its next elements at once, as a view. View may return nil.
type Viewer interface{ View(t *Thread) *List }

// IsSplit reports whether the result of the call being made goes straight into splitlines(),
// split() or split() at one ASCII character, perhaps by way of strip(), and nowhere else.
func (t *Thread) IsSplit() bool { return t.views.split[t.pos] }

// IsParsed reports whether the result of the method being called goes only to a loop that fills a list, and so may be a LineParser.
func (t *Thread) IsParsed() bool { return t.views.parsed[t.pos] }

func (c *compiler) noteParsed(lines syntax.Expr) {
	if text, _ := methodCall(lines, "split splitlines"); text != nil {
		if c.t.views.parsed == nil {
			c.t.views.parsed = map[syntax.Pos]bool{}
		}
		c.t.views.parsed[lines.(*syntax.Call).Func.(*syntax.Attribute).AttrPos] = true
	}
}

// noteSplit finds the calls for IsSplit.
func (c *compiler) noteSplit(n *syntax.Call) {
	text, args := methodCall(n, "split splitlines")
	if len(args) == 1 {
		sep, _ := c.folded(args[0]).(Str)
		if len(sep) == 1 && n.Func.(*syntax.Attribute).Attr == "split" {
			args = nil
		}
	}
	if inner, chars := methodCall(text, "strip"); inner != nil && len(chars) == 0 {
		text = inner
	}
	if call, ok := text.(*syntax.Call); ok && len(args) == 0 {
		if method, ok := call.Func.(*syntax.Attribute); ok && hasWord("read read_text", method.Attr) {
			if c.t.views.split == nil {
				c.t.views.split = map[syntax.Pos]bool{}
			}
			c.t.views.split[method.AttrPos] = true
		}
	}
}
