package vm

import (
	"math"
	"strings"
	"unicode"

	"github.com/skilleffect/skilleffect/internal/vm/pyfmt"
)

// StrFormat is format.format(*args, **keywords).
func StrFormat(t *Thread, format string, args []Value, keywords []Keyword) string {
	named := func(name string) Value {
		for _, keyword := range keywords {
			if keyword.Name == name {
				return keyword.Value
			}
		}
		return t.RaiseKey(Str(name))
	}
	return (&template{t: t, args: args, named: named}).expand(format, 0)
}

// StrFormatMap is format.format_map(mapping).
func StrFormatMap(t *Thread, format string, mapping Value) string {
	named := func(name string) Value { return GetItem(t, mapping, Str(name)) }
	return (&template{t: t, named: named, onlyNamed: true}).expand(format, 0)
}

type template struct {
	t                 *Thread
	args              []Value
	named             func(string) Value
	onlyNamed, manual bool
	automatic         int
}

// malformed abstains, as which of CPython's many complaints comes first is not reproduced.
func (f *template) malformed() {
	f.t.AbstainHint("double a literal brace, as in {{ and }}", "a replacement field of this form is not supported")
}

func (f *template) expand(format string, depth int) string {
	p := printer{t: f.t}
	for {
		i := strings.IndexAny(format, "{}")
		if i < 0 {
			p.write(format)
			return string(p.text)
		}
		p.write(format[:i])
		brace, rest := format[i:i+1], format[i+1:]
		switch {
		case strings.HasPrefix(rest, brace):
			p.write(brace)
			format = rest[1:]
		case brace == "}" || rest == "":
			f.t.Raise(ValueError, "Single '%s' encountered in format string", brace)
		default:
			var text string
			text, format = f.field(rest, depth)
			p.write(text)
		}
	}
}

// field reads from after a "{" through its "}".
func (f *template) field(format string, depth int) (text, rest string) {
	end := 0
	for ; end < len(format) && strings.IndexByte("{}:!", format[end]) < 0; end++ {
		if format[end] == '[' {
			end += max(strings.IndexByte(format[end:], ']'), 0)
		}
	}
	name, rest := format[:end], format[end:]
	var conversion rune
	if len(rest) > 1 && rest[0] == '!' && strings.IndexByte("rsa", rest[1]) >= 0 {
		conversion, rest = rune(rest[1]), rest[2:]
	}
	if rest == "" || rest[0] != ':' && rest[0] != '}' || depth > 1 {
		f.malformed()
	}
	end = 0
	for open := 1; open > 0; end++ {
		switch {
		case end == len(rest):
			f.malformed()
		case rest[end] == '{':
			open++
		case rest[end] == '}':
			open--
		}
	}
	spec, v := strings.TrimPrefix(rest[:end-1], ":"), f.lookup(name)
	if conversion != 0 {
		v = Convert(f.t, v, conversion)
	}
	if strings.Contains(spec, "{") {
		spec = f.expand(spec, depth+1)
	}
	return Format(f.t, v, spec), rest[end:]
}

// index returns the number that a part of a field's name spells, or -1.
func (f *template) index(part string) int {
	n, rest := pyfmt.Number(part, -1)
	if n == math.MaxInt32 || strings.IndexFunc(rest, unicode.IsDigit) == 0 {
		f.malformed()
	}
	if rest != "" {
		return -1
	}
	return n
}

func cutName(name string) (part, rest string) {
	if i := strings.IndexAny(name, ".["); i >= 0 {
		return name[:i], name[i:]
	}
	return name, ""
}

func (f *template) lookup(name string) Value {
	part, rest := cutName(name)
	v := f.argument(part)
	for rest != "" {
		opener, closed := rest[0], true
		if opener == '[' {
			part, rest, closed = strings.Cut(rest[1:], "]")
		} else {
			part, rest = cutName(rest[1:])
		}
		switch {
		case part == "" || !closed || opener != '.' && opener != '[':
			f.malformed()
		case opener == '.':
			v = Attr(f.t, v, part)
		case f.index(part) >= 0:
			v = GetItem(f.t, v, Int(f.index(part)))
		default:
			v = GetItem(f.t, v, Str(part))
		}
	}
	return v
}

func (f *template) argument(name string) Value {
	i := f.index(name)
	switch {
	case name == "" && f.manual:
		f.t.Raise(ValueError, "cannot switch from manual field specification to automatic field numbering")
	case name == "":
		i = f.automatic
		f.automatic++
	case i < 0:
		return f.named(name)
	case f.automatic > 0:
		f.t.Raise(ValueError, "cannot switch from automatic field numbering to manual field specification")
	default:
		f.manual = true
	}
	if f.onlyNamed {
		f.t.Raise(ValueError, "Format string contains positional fields")
	}
	if i >= len(f.args) {
		f.t.Raise(IndexError, "Replacement index %d out of range for positional args tuple", i)
	}
	return f.args[i]
}
