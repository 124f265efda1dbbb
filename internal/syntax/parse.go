package syntax

import (
	"strings"
)

// Parse reads a program and resolves its names. Its error is an *Error. It
// takes time linear in the source.
func Parse(source string, limits Limits) (*Module, error) {
	return ParseCells([]string{source}, limits)
}

func catch(f func()) (err *Error) {
	defer func() {
		if r := recover(); r != nil {
			var ours bool
			if err, ours = r.(*Error); !ours {
				panic(r)
			}
		}
	}()
	f()
	return nil
}

type parser struct {
	src             string
	tokens          []token
	i               int
	tok             token // tokens[i]
	depth, maxDepth int
}

func (p *parser) seek(i int) {
	p.i = min(i, len(p.tokens)-1)
	p.tok = p.tokens[p.i]
}

func (p *parser) next() token {
	t := p.tok
	p.seek(p.i + 1)
	return t
}

func (p *parser) ahead(n int) token { return p.tokens[min(p.i+n, len(p.tokens)-1)] }

func (t token) is(text string) bool { return t.kind == tFixed && t.text == text }

func (p *parser) at(text string) bool { return p.tok.is(text) }

// atSoft matches a word that is a keyword only in some places.
func (p *parser) atSoft(word string) bool {
	return p.tok.kind == tName && p.tok.text == word && strings.HasPrefix(p.src[p.tok.offset:], word)
}

func (p *parser) atNameThen(text string) bool { return p.tok.kind == tName && p.ahead(1).is(text) }

func (p *parser) accept(text string) bool {
	if !p.at(text) {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.unexpected("'" + text + "'")
	}
}

func (p *parser) expectKind(kind tokenKind, wanted string) token {
	if p.tok.kind != kind {
		p.unexpected(wanted)
	}
	return p.next()
}

func (p *parser) unexpected(wanted string) {
	found := "'" + p.tok.text + "'"
	switch p.tok.kind {
	case tIndent:
		fail(p.tok.pos, "unexpected indent")
	case tEOF:
		found = "the end of the program"
	case tNewline:
		found = "the end of the line"
	case tDedent:
		found = "the end of the block"
	case tString, tFStart, tFText, tFEnd:
		found = "a string"
	default:
		if len(found) > 40 {
			found = "a long word"
		}
	}
	fail(p.tok.pos, "invalid syntax: expected %s, found %s", wanted, found)
}

func (p *parser) identifier() string { return p.expectKind(tName, "a name").text }

func (p *parser) name(ctx Context) *Name {
	pos := p.tok.pos
	return &Name{Pos: pos, ID: p.identifier(), Ctx: ctx}
}

// enter guards the recursion that brackets and indentation do not bound.
func (p *parser) enter() {
	if p.depth++; p.depth > p.maxDepth {
		failDepth(p.tok.pos, p.maxDepth)
	}
}

func (p *parser) leave() { p.depth-- }

func failDepth(pos Pos, limit int) {
	failLimit(pos, "expressions or statements are nested or chained more than %d deep", limit)
}

// list parses items separated by commas, up to and including end.
func (p *parser) list(end string, item func()) {
	for !p.at(end) {
		item()
		p.separator(end)
	}
	p.next()
}

func (p *parser) separator(end string) {
	if !p.accept(",") && !p.at(end) {
		p.unexpected("',' or '" + end + "'")
	}
}
