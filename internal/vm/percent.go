package vm

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/vm/pyfmt"
)

// Percent is "format % operand".
func Percent(t *Thread, format string, operand Value) string {
	p := percent{printer: printer{t: t}, format: format, rest: format, operand: operand, args: Tuple{operand}}
	if args, ok := Plain(operand).(Tuple); ok {
		p.args = args
	}
	for {
		literal, rest, found := strings.Cut(p.rest, "%")
		p.write(literal)
		if !found {
			break
		}
		if p.rest, found = strings.CutPrefix(rest, "%"); found {
			p.write("%")
		} else {
			p.write(p.field())
		}
	}
	if len(p.args) > 0 && !p.isMapping() {
		t.Raise(TypeError, "not all arguments converted during string formatting")
	}
	return string(p.text)
}

type percent struct {
	printer
	format, rest string
	operand      Value
	args         Tuple
}

// isMapping is CPython's test, which anything with __getitem__ passes but a tuple and a str.
func (p *percent) isMapping() bool {
	switch Plain(p.operand).(type) {
	case *Dict, *List, Bytes, Range:
		return true
	}
	if !IsCore(p.operand) {
		p.t.Abstain("this use of %% with a %s is not supported", p.operand.Type().Name)
	}
	return false
}

func (p *percent) next() Value {
	if len(p.args) == 0 {
		p.t.Raise(TypeError, "not enough arguments for format string")
	}
	v := p.args[0]
	p.args = p.args[1:]
	return v
}

func (p *percent) take(set string) byte {
	if p.rest == "" || strings.IndexByte(set, p.rest[0]) < 0 {
		return 0
	}
	c := p.rest[0]
	p.rest = p.rest[1:]
	return c
}

func (p *percent) key() {
	if !p.isMapping() {
		p.t.Raise(TypeError, "format requires a mapping")
	}
	for i, depth := 0, 1; i < len(p.rest); i++ {
		switch p.rest[i] {
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				p.args, p.rest = Tuple{GetItem(p.t, p.operand, Str(p.rest[:i]))}, p.rest[i+1:]
				return
			}
		}
	}
	p.t.Raise(ValueError, "incomplete format key")
}

func (p *percent) number() (n int) {
	if p.take("*") == 0 {
		n, p.rest = pyfmt.Number(p.rest, 0)
	} else if v := p.next(); IsInstance(v, IntType) {
		n = ToIndex(p.t, v)
	} else {
		p.t.Raise(TypeError, "* wants int")
	}
	if n >= math.MaxInt32 || n <= math.MinInt32 {
		p.t.Abstain("a width or precision of this size is not supported")
	}
	return n
}

func (p *percent) spec() pyfmt.Spec {
	s := pyfmt.Spec{Align: '>', Precision: -1}
	for flag := p.take("-+ #0"); flag != 0; flag = p.take("-+ #0") {
		switch flag {
		case '-':
			s.Align = '<'
		case '#':
			s.Alternate = true
		case '0':
			s.Zero = true
		default:
			s.Sign = max(s.Sign, flag)
		}
	}
	if s.Width = p.number(); s.Width < 0 {
		s.Width, s.Align = -s.Width, '<'
	}
	if p.take(".") != 0 {
		s.Precision = max(p.number(), 0)
	}
	if s.Zero = s.Zero && s.Align == '>'; s.Zero {
		s.Align = '='
	}
	p.take("hlL")
	if p.rest == "" {
		p.t.Raise(ValueError, "incomplete format")
	}
	var size int
	s.Type, size = utf8.DecodeRuneInString(p.rest)
	p.rest = p.rest[size:]
	return s
}

func (p *percent) field() string {
	if p.take("(") != 0 {
		p.key()
	}
	t, s := p.t, p.spec()
	v := p.next()
	t.reserveFormat(&s)
	text := pyfmt.Spec{Align: '>', Width: s.Width, Precision: s.Precision}
	if s.Align == '<' {
		text.Align = '<'
	}
	switch s.Type {
	case 's', 'r', 'a':
		return t.formatted(text.Str(string(Convert(t, v, s.Type)), "str"))
	case 'c':
		text.Precision = -1
		if char, ok := AsStr(v); ok && utf8.RuneCountInString(char) == 1 {
			return t.formatted(text.Str(char, "str"))
		}
		if n, ok := AsInt(t, v); ok && n >= 0 && n <= utf8.MaxRune && utf8.ValidRune(rune(n)) {
			return t.formatted(text.Str(string(rune(n)), "str"))
		}
		t.Abstain("%%c is supported for one character or its code")
	case 'd', 'i', 'u', 'o', 'x', 'X':
		n, wanted := AsIndex(t, v), "an integer"
		if strings.ContainsRune("diu", s.Type) {
			n, wanted = Truncate(t, v), "a real number"
		}
		if n == nil {
			t.lacks(v, "formatting as an integer", "%%"+string(s.Type)+" format: "+wanted+" is required, not %s")
		}
		return t.formatted(s.Digits(ToBig(n)))
	case 'e', 'E', 'f', 'F', 'g', 'G':
		return t.formatted(s.Float(ToFloat(t, v), "float"))
	}
	shown := s.Type
	if shown < 31 || shown > '~' {
		shown = '?'
	}
	index := utf8.RuneCountInString(p.format[:len(p.format)-len(p.rest)]) - 1
	panic(t.Raise(ValueError, "unsupported format character '%c' (0x%x) at index %d", shown, s.Type, index))
}
