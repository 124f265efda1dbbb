package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

type tokenKind uint8

const (
	tEOF tokenKind = iota
	tNewline
	tIndent
	tDedent
	tName
	tFixed // a keyword or an operator
	tNumber
	tString
	tFStart
	tFText
	tFEnd
)

type token struct {
	text   string
	pos    Pos
	offset int32
	kind   tokenKind
}

// indent is a line's indentation with tabs as 8 columns and as 1. If the two
// order lines differently, the meaning depends on the tab width.
type indent struct{ wide, narrow int }

type scanner struct {
	src       string
	i         int
	at        cursor
	tokens    []token
	maxTokens int
	indents   []indent
	brackets  []token
	fstrings  int
}

func scan(src string, maxTokens int) []token {
	s := &scanner{
		src: src, at: cursor{src: src, pos: Pos{1, 1}}, maxTokens: maxTokens,
		tokens: make([]token, 0, min(len(src)/3+8, maxTokens+1)), indents: []indent{{}},
	}
	for s.startLine() {
		for s.skipBlank(); s.i < len(s.src) && s.peek(0) != '\n'; s.skipBlank() {
			s.token()
		}
		if len(s.brackets) > 0 {
			s.failUnclosed()
		}
		s.emit(tNewline, s.i)
		s.i = min(s.i+1, len(s.src))
	}
	for range s.indents[1:] {
		s.emit(tDedent, s.i)
	}
	s.emit(tEOF, s.i)
	return s.tokens
}

// peek returns 0 past the end, and the source holds no such byte.
func (s *scanner) peek(ahead int) byte {
	if s.i+ahead < len(s.src) {
		return s.src[s.i+ahead]
	}
	return 0
}

func (s *scanner) failAt(offset int, format string, args ...any) {
	fail(s.at.moveTo(min(offset, len(s.src))), format, args...)
}

func (s *scanner) failUnclosed() {
	open := s.brackets[len(s.brackets)-1]
	fail(open.pos, "'%s' was never closed", open.text)
}

func (s *scanner) emit(kind tokenKind, start int) *token {
	pos := s.at.moveTo(start)
	if len(s.tokens) >= s.maxTokens {
		failLimit(pos, "the program has more than %d tokens", s.maxTokens)
	}
	s.tokens = append(s.tokens, token{s.src[start:s.i], pos, int32(start), kind})
	return &s.tokens[len(s.tokens)-1]
}

// startLine skips blank lines and emits the change of indentation. It reports false at the end.
func (s *scanner) startLine() bool {
	var now, continued indent
	for {
		switch s.peek(0) {
		case 0:
			return false
		case ' ':
			now = indent{now.wide + 1, now.narrow + 1}
		case '\t':
			now = indent{(now.wide/8 + 1) * 8, now.narrow + 1}
		case '\f':
			now = indent{}
		case '\n':
			now, continued = indent{}, indent{}
		case '#':
			s.skipComment()
			continue
		case '\\':
			if continued.wide == 0 {
				continued = indent{now.wide, now.wide}
			}
			s.joinLines()
			continue
		default:
			if continued.wide > 0 {
				now = continued
			}
			s.indentTo(now)
			return true
		}
		s.i++
	}
}

func (s *scanner) indentTo(now indent) {
	top := s.indents[len(s.indents)-1]
	if now.wide > top.wide && now.narrow > top.narrow {
		if len(s.indents) >= maxIndents {
			failLimit(s.at.moveTo(s.i), "too many levels of indentation (the limit is %d)", maxIndents)
		}
		s.indents = append(s.indents, now)
		s.emit(tIndent, s.i)
		return
	}
	for now.wide < top.wide {
		s.indents = s.indents[:len(s.indents)-1]
		s.emit(tDedent, s.i)
		if top = s.indents[len(s.indents)-1]; now.wide > top.wide {
			s.failAt(s.i, "unindent does not match any outer indentation level")
		}
	}
	if now != top {
		s.failAt(s.i, "inconsistent use of tabs and spaces in indentation")
	}
}

func (s *scanner) skipComment() {
	if n := strings.IndexByte(s.src[s.i:], '\n'); n >= 0 {
		s.i += n
	} else {
		s.i = len(s.src)
	}
}

func (s *scanner) joinLines() {
	if s.peek(1) != '\n' && s.peek(1) != 0 {
		s.failAt(s.i, "unexpected character after line continuation character")
	}
	if s.peek(2) == 0 {
		s.failAt(s.i, "unexpected end of file after line continuation character")
	}
	s.i += 2
}

// skipBlank stops at a token, at the end of a logical line or at the end of the source.
func (s *scanner) skipBlank() {
	for {
		switch c := s.peek(0); {
		case c == ' ' || c == '\t' || c == '\f' || c == '\n' && len(s.brackets) > 0:
			s.i++
		case c == '#':
			s.skipComment()
		case c == '\\':
			s.joinLines()
		default:
			return
		}
	}
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || isDigit(c) || c == '_' || c >= utf8.RuneSelf
}

func (s *scanner) token() {
	switch c := s.peek(0); {
	case isDigit(c) || c == '.' && isDigit(s.peek(1)):
		s.number()
	case isWordByte(c):
		s.word()
	case c == '"' || c == '\'':
		s.quoted(s.i)
	default:
		s.operator()
	}
}

func (s *scanner) word() {
	start := s.i
	for isWordByte(s.peek(0)) {
		s.i++
	}
	word := s.src[start:s.i]
	if c := s.peek(0); c == '"' || c == '\'' {
		switch strings.ToLower(word) {
		case "r", "u", "b", "br", "rb", "f", "fr", "rf":
			s.quoted(start)
			return
		}
	}
	switch {
	case isKeyword(word):
		s.emit(tFixed, start)
	case isASCII(word):
		s.emit(tName, start)
	default:
		for i, r := range word {
			if !isIdentifierRune(r, i == 0) {
				s.failAt(start+i, "invalid character %q (%U)", r, r)
			}
		}
		name := norm.NFKC.String(word)
		if name == "None" || name == "True" || name == "False" {
			s.failAt(start, "an identifier cannot spell %s", name)
		}
		s.emit(tName, start).text = name
	}
}

func isKeyword(word string) bool {
	switch word {
	case "False", "None", "True", "and", "as", "assert", "async", "await", "break", "class", "continue",
		"def", "del", "elif", "else", "except", "finally", "for", "from", "global", "if", "import", "in",
		"is", "lambda", "nonlocal", "not", "or", "pass", "raise", "return", "try", "while", "with", "yield":
		return true
	}
	return false
}

// isIdentifierRune is Unicode's XID_Start or XID_Continue: the rune and its NFKC form both qualify.
func isIdentifierRune(r rune, first bool) bool {
	qualifies := func(r rune, first bool) bool {
		starts := r == '_' || unicode.In(r, unicode.L, unicode.Nl, unicode.Other_ID_Start)
		continues := !first && unicode.In(r, unicode.Mn, unicode.Mc, unicode.Nd, unicode.Pc, unicode.Other_ID_Continue)
		return (starts || continues) && !unicode.Is(unicode.Pattern_Syntax, r)
	}
	for i, part := range norm.NFKC.String(string(r)) {
		if !qualifies(part, first && i == 0) {
			return false
		}
	}
	return qualifies(r, first)
}

func (s *scanner) operator() {
	start, c := s.i, s.peek(0)
	switch c {
	case '(', '[', '{':
		s.open()
		return
	case ')', ']', '}':
		s.close()
		return
	case '.':
		if s.peek(1) == '.' && s.peek(2) == '.' {
			s.i += 2
		}
	case ',', ';', '~':
	case '*', '/', '<', '>':
		if s.peek(1) == c {
			s.i++
		}
		fallthrough
	case '+', '-', '%', '&', '|', '^', '@', '=', '!', ':':
		if s.peek(1) == '=' || c == '-' && s.peek(1) == '>' {
			s.i++
		}
	default:
		s.failAt(start, "invalid character %q (%U)", c, c)
	}
	s.i++
	s.emit(tFixed, start)
}

func (s *scanner) open() {
	s.i++
	bracket := s.emit(tFixed, s.i-1)
	if len(s.brackets) >= maxBrackets {
		failLimit(bracket.pos, "too many nested parentheses (the limit is %d)", maxBrackets)
	}
	s.brackets = append(s.brackets, *bracket)
}

func (s *scanner) close() {
	s.i++
	bracket := s.emit(tFixed, s.i-1)
	if len(s.brackets) == 0 {
		fail(bracket.pos, "unmatched '%s'", bracket.text)
	}
	open := s.brackets[len(s.brackets)-1]
	if strings.Index("([{", open.text) != strings.Index(")]}", bracket.text) {
		fail(bracket.pos, "closing parenthesis '%s' does not match opening parenthesis '%s' on line %d", bracket.text, open.text, open.pos.Line)
	}
	s.brackets = s.brackets[:len(s.brackets)-1]
}
