package syntax

import "strings"

// CPython's limits on f-strings inside f-strings, and on fields inside format specs.
const (
	maxFStrings   = 149
	maxFieldDepth = 3
)

func (s *scanner) number() {
	start, kind := s.i, "decimal"
	if base := strings.IndexByte("xob", s.peek(1)|0x20); s.peek(0) == '0' && base >= 0 {
		kind = [...]string{"hexadecimal", "octal", "binary"}[base]
		s.i += 2
		if !s.digits([...]string{"0123456789abcdefABCDEF", "01234567", "01"}[base]) {
			s.failAt(start, "invalid %s literal", kind)
		}
	} else {
		s.decimal()
	}
	if isWordByte(s.peek(0)) && !s.keywordFollows() {
		s.failAt(start, "invalid %s literal", kind)
	}
	s.emit(tNumber, start)
}

// keywordFollows allows the likes of "1if x else 2", as CPython still does.
func (s *scanner) keywordFollows() bool {
	for _, keyword := range [...]string{"and", "else", "for", "if", "in", "is", "not", "or"} {
		if strings.HasPrefix(s.src[s.i:], keyword) && !isWordByte(s.peek(len(keyword))) {
			return true
		}
	}
	return false
}

// digits consumes digits, each of which may follow one underscore.
func (s *scanner) digits(set string) bool {
	start := s.i
	for {
		skip := 0
		if s.peek(0) == '_' {
			skip = 1
		}
		if strings.IndexByte(set, s.peek(skip)) < 0 {
			return s.i > start
		}
		s.i += skip + 1
	}
}

func (s *scanner) decimal() {
	const set = "0123456789"
	start := s.i
	s.digits(set)
	whole := s.i
	if s.peek(0) == '.' {
		if s.i++; isDigit(s.peek(0)) {
			s.digits(set)
		}
	}
	if s.peek(0)|0x20 == 'e' {
		skip := 1
		if s.peek(1) == '+' || s.peek(1) == '-' {
			skip = 2
		}
		if isDigit(s.peek(skip)) {
			s.i += skip
			s.digits(set)
		}
	}
	if s.peek(0)|0x20 == 'j' {
		s.i++
	}
	if s.i == whole && s.src[start] == '0' && strings.Trim(s.src[start:whole], "0_") != "" {
		s.failAt(start, "leading zeros in decimal integer literals are not permitted; use an 0o prefix for octal integers")
	}
}

// quoting describes the string being scanned.
type quoting struct {
	start int
	quote string
	raw   bool
}

// quoted scans a string whose prefix runs from start to the quote at s.i.
func (s *scanner) quoted(start int) {
	prefix := s.src[start:s.i]
	q := quoting{start, s.src[s.i : s.i+1], strings.ContainsAny(prefix, "rR")}
	if s.peek(1) == q.quote[0] && s.peek(2) == q.quote[0] {
		q.quote = s.src[s.i : s.i+3]
	}
	s.i += len(q.quote)
	if strings.ContainsAny(prefix, "fF") {
		s.fstring(q)
		return
	}
	for !s.atQuote(q) {
		c := s.peek(0)
		if c == 0 || c == '\n' && len(q.quote) == 1 {
			s.failAt(start, "unterminated string literal")
		}
		if s.i++; c == '\\' && s.i < len(s.src) {
			s.i++
		}
	}
	s.i += len(q.quote)
	s.emit(tString, start)
}

func (s *scanner) atQuote(q quoting) bool {
	return s.peek(0) == q.quote[0] && strings.HasPrefix(s.src[s.i:], q.quote)
}

func (s *scanner) fstring(q quoting) {
	pos := s.emit(tFStart, q.start).pos
	if s.fstrings++; s.fstrings > maxFStrings {
		failLimit(pos, "too many nested f-strings")
	}
	for s.ftext(q); !s.atQuote(q); s.ftext(q) {
		switch c := s.peek(0); {
		case c == 0 || c == '\n':
			fail(pos, "unterminated f-string literal")
		case s.peek(1) == c:
			s.doubledBrace()
		case c == '{':
			s.field(q, 1)
		default:
			s.failAt(s.i, "f-string: single '}' is not allowed")
		}
	}
	s.i += len(q.quote)
	s.emit(tFEnd, s.i-len(q.quote))
	s.fstrings--
}

// ftext emits literal text up to a brace or to where the string must end.
func (s *scanner) ftext(q quoting) {
	start, named := s.i, false
	for !s.atQuote(q) {
		c := s.peek(0)
		if c == 0 || c == '{' || c == '}' && !named || c == '\n' && len(q.quote) == 1 {
			break
		}
		s.i++
		switch next := s.peek(0); {
		case c == '}':
			named = false
		case c != '\\' || next == '{' || next == '}' || next == 0:
		case next == 'N' && s.peek(1) == '{' && !q.raw:
			s.i, named = s.i+2, true
		default:
			s.i++
		}
	}
	if s.i > start {
		s.emit(tFText, start)
	}
}

// field scans a replacement field, from its '{' to its '}'.
func (s *scanner) field(q quoting, depth int) {
	if depth > maxFieldDepth {
		s.failAt(s.i, "f-string: expressions nested too deeply")
	}
	s.open()
	level := len(s.brackets)
	for len(s.brackets) >= level {
		s.skipBlank()
		switch c := s.peek(0); {
		case c == 0:
			s.failUnclosed()
		case c == ':' && len(s.brackets) == level:
			s.i++
			s.emit(tFixed, s.i-1)
			s.spec(q, depth)
		case c == '=' && s.peek(1) != '=' && len(s.brackets) == level && depth == maxFieldDepth:
			s.failAt(s.i, "f-string: '=' is nested too deeply") // CPython 3.12 fails to build this tree
		default:
			s.token()
		}
	}
}

// spec scans a format spec. After a field in it, CPython goes back to its rules
// for plain text: "{{" is a brace, and a line may not end.
func (s *scanner) spec(q quoting, depth int) {
	plain := false
	for s.ftext(q); s.peek(0) == '{'; s.ftext(q) {
		if plain && s.peek(1) == '{' {
			s.doubledBrace()
		} else {
			s.field(q, depth+1)
		}
		plain = true
	}
	if s.atQuote(q) || plain && s.peek(0) == '\n' {
		s.failAt(s.i, "f-string: expecting '}'")
	}
}

func (s *scanner) doubledBrace() {
	s.i++
	s.emit(tFText, s.i-1)
	s.i++
}
