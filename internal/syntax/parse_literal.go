package syntax

import (
	"math/big"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

func numberValue(t token) any {
	text := strings.ToLower(strings.ReplaceAll(t.text, "_", ""))
	base := 10
	if len(text) > 1 && strings.IndexByte("xob", text[1]) >= 0 {
		base = 0
	} else if strings.ContainsAny(text, ".ej") {
		digits, imaginary := strings.CutSuffix(text, "j")
		f, _ := strconv.ParseFloat(digits, 64) // out of range gives infinity, as in Python
		if imaginary {
			return Imaginary(f)
		}
		return f
	}
	if n, err := strconv.ParseInt(text, base, 64); err == nil {
		return n
	}
	if len(text) > maxDigits {
		failLimit(t.pos, "an integer literal has more than %d digits", maxDigits)
	}
	n, _ := new(big.Int).SetString(text, base)
	return n
}

// text gathers the pieces of adjacent string literals.
type text struct {
	pos   Pos
	runes []rune
	named string
}

// add appends a literal's body, with its escapes decoded unless it is raw.
func (x *text) add(pos Pos, body string, raw, isBytes bool) {
	if len(x.runes) == 0 {
		x.pos = pos
	}
	for body != "" {
		r, size := utf8.DecodeRuneInString(body)
		if body = body[size:]; r == '\\' && !raw && body != "" {
			body = x.escape(pos, body, isBytes)
		} else {
			x.runes = append(x.runes, r)
		}
	}
}

// escape decodes what follows a backslash and returns the rest.
func (x *text) escape(pos Pos, body string, isBytes bool) string {
	c, r, size := body[0], '\\', 0
	simple, hex := strings.IndexByte(`\'"abfnrtv`, c), strings.IndexByte("xuU", c)
	switch {
	case c == '\n':
		return body[1:]
	case simple >= 0:
		r, size = rune("\\'\"\a\b\f\n\r\t\v"[simple]), 1
	case '0' <= c && c <= '7':
		for r = 0; size < min(3, len(body)) && '0' <= body[size] && body[size] <= '7'; size++ {
			r = r*8 + rune(body[size]-'0')
		}
	case hex == 0 || hex > 0 && !isBytes:
		size = 1 + 2<<hex
		n, err := strconv.ParseUint(body[1:min(size, len(body))], 16, 32)
		if err != nil || size > len(body) || n > unicode.MaxRune {
			fail(pos, `\%c must be followed by %d hexadecimal digits that name a character; use a raw string for a backslash`, c, size-1)
		}
		r = rune(n)
	case c == 'N' && !isBytes:
		size = strings.IndexByte(body, '}') + 1
		if size < 4 || body[1] != '{' {
			fail(pos, `malformed \N character escape`)
		}
		x.named = body[2 : size-1]
	}
	x.runes = append(x.runes, r)
	return body[size:]
}

// take returns what was gathered as a str constant, and starts afresh.
func (x *text) take() *Constant {
	constant := &Constant{x.pos, string(x.runes)}
	for _, r := range x.runes {
		if utf16.IsSurrogate(r) {
			constant.Value = Surrogates(append([]rune(nil), x.runes...))
			break
		}
	}
	if x.named != "" {
		constant.Value = NamedEscapes(x.named)
	}
	x.runes, x.named = x.runes[:0], ""
	return constant
}

func (x *text) flush(parts []Expr) []Expr {
	if len(x.runes) == 0 {
		return parts
	}
	return append(parts, x.take())
}

// strings parses adjacent string literals into one value.
func (p *parser) strings() Expr {
	var (
		x                       text
		parts                   []Expr
		formatted, bytes, chars bool
	)
	pos := p.tok.pos
	for p.tok.kind == tString || p.tok.kind == tFStart {
		t := p.next()
		open := strings.IndexAny(t.text, `"'`)
		raw, isBytes := strings.ContainsAny(t.text[:open], "rR"), strings.ContainsAny(t.text[:open], "bB")
		if bytes, chars = bytes || isBytes, chars || !isBytes; bytes && chars {
			fail(t.pos, "cannot mix bytes and nonbytes literals")
		}
		if t.kind == tFStart {
			formatted, parts = true, p.fstringParts(&x, parts, raw)
			p.next()
			continue
		}
		body := t.text[open:]
		if len(body) >= 6 && body[1] == body[0] {
			body = body[2 : len(body)-2]
		}
		if isBytes && !isASCII(body) {
			fail(t.pos, "bytes can only contain ASCII literal characters")
		}
		x.add(t.pos, body[1:len(body)-1], raw, isBytes)
	}
	switch x.pos = pos; {
	case formatted:
		return &JoinedStr{pos, x.flush(parts)}
	case bytes:
		value := make([]byte, len(x.runes))
		for i, r := range x.runes {
			value[i] = byte(r)
		}
		return &Constant{pos, Bytes(value)}
	}
	return x.take()
}

func (p *parser) fstringParts(x *text, parts []Expr, raw bool) []Expr {
	for {
		switch {
		case p.tok.kind == tFText:
			t := p.next()
			x.add(t.pos, t.text, raw, false)
		case p.at("{"):
			field := p.field(x)
			parts = append(x.flush(parts), field)
		default:
			return parts
		}
	}
}

// field parses "{value=!r:spec}", adding the echo of "value=" to x.
func (p *parser) field(x *text) *FormattedValue {
	open := p.next()
	if p.at("}") || p.at("!") || p.at(":") || p.at("=") {
		fail(p.tok.pos, "f-string: valid expression required before '%s'", p.tok.text)
	}
	field := &FormattedValue{Pos: open.pos, Value: p.yieldOrExpressions()}
	echoed := p.accept("=")
	if echoed {
		x.add(open.pos, withoutComments(p.src[open.offset+1:p.tok.offset]), true, false)
	}
	if bang := p.tok; p.accept("!") {
		if p.tok.offset != bang.offset+1 || p.tok.text != "s" && p.tok.text != "r" && p.tok.text != "a" {
			fail(bang.pos, "f-string: '!' must be followed at once by 's', 'r' or 'a'")
		}
		field.Conversion = rune(p.next().text[0])
	}
	if colon := p.tok; p.accept(":") {
		var spec text
		// CPython 3.12 decodes escapes in a format spec even when the string is raw.
		parts := p.fstringParts(&spec, nil, false)
		field.FormatSpec = &JoinedStr{colon.pos, spec.flush(parts)}
	} else if echoed && field.Conversion == 0 {
		field.Conversion = 'r'
	}
	p.expect("}")
	return field
}

// withoutComments cuts each line at its first '#', even inside a string, as CPython 3.12 does.
func withoutComments(source string) string {
	lines := strings.Split(source, "\n")
	for i, line := range lines {
		lines[i], _, _ = strings.Cut(line, "#")
	}
	return strings.Join(lines, "\n")
}
