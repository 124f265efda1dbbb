package vm

import (
	"errors"
	"slices"
	"strconv"

	"github.com/skilleffect/skilleffect/internal/vm/pyfmt"
)

// ToStr is str(v).
func ToStr(t *Thread, v Value) string {
	switch x := v.(type) {
	case Str:
		return string(x)
	case Strer:
		return x.Str(t)
	case Subclass:
		if text, ok := x.Plain().(Str); ok {
			return string(text)
		}
	}
	return Repr(t, v)
}

// Repr is repr(v).
func Repr(t *Thread, v Value) string {
	switch x := v.(type) {
	case Int:
		return strconv.FormatInt(int64(x), 10)
	case Float:
		return pyfmt.Float(float64(x))
	}
	p := printer{t: t}
	p.value(v)
	return string(p.text)
}

type printer struct {
	t    *Thread
	text []byte
	// open holds the containers being written, to notice one inside itself.
	open []Value
}

func (p *printer) write(text string) {
	p.room(len(text))
	p.text = append(p.text, text...)
}

func (p *printer) room(size int) {
	if size += len(p.text); size > cap(p.text) {
		p.t.Reserve(sizeOf(size).Times(2))
	}
}

func (p *printer) value(v Value) {
	switch x := v.(type) {
	case none:
		p.write("None")
	case ellipsis:
		p.write("Ellipsis")
	case Bool:
		p.write([...]string{"False", "True"}[x.int()])
	case Int, Float:
		p.write(Repr(p.t, v))
	case *BigInt:
		p.write(p.t.formatted(pyfmt.Decimal(x.Big())))
	case Str:
		p.room(len(x) + 2)
		p.text = pyfmt.AppendQuote(p.text, string(x))
	case Bytes:
		p.write(pyfmt.QuoteBytes(string(x)))
	case Tuple:
		if len(x) == 1 {
			p.items("(", x, ",)")
		} else {
			p.items("(", x, ")")
		}
	case *List:
		p.once(v, "[...]", func() { p.items("[", Items(p.t, x), "]") })
	case *Dict:
		p.once(v, "{...}", func() { p.dict(x) })
	case *DictView:
		p.once(v, "...", func() { p.items(x.Class.Name+"([", Collect(p.t, v), "])") })
	case *Set:
		p.set(x)
	case Range:
		parts := []Value{Int(x.Start), Int(x.Stop), Int(x.Step)}
		if x.Step == 1 {
			parts = parts[:2]
		}
		p.items("range(", parts, ")")
	case *Slice:
		p.items("slice(", []Value{x.Start, x.Stop, x.Step}, ")")
	case *Type:
		x.mustBeNamed(p.t)
		p.write("<class '" + x.String() + "'>")
	case Reprer:
		p.t.Descend()
		p.write(x.Repr(p.t))
		p.t.Ascend()
	default:
		p.t.Abstain("the text of a value of type %s is not supported", v.Type().Name)
	}
}

func (p *printer) once(container Value, again string, write func()) {
	if slices.Contains(p.open, container) {
		p.write(again)
		return
	}
	p.open = append(p.open, container)
	write()
	p.open = p.open[:len(p.open)-1]
}

func (p *printer) items(open string, items []Value, end string) {
	p.t.Descend()
	p.write(open)
	for i, item := range items {
		if i > 0 {
			p.write(", ")
		}
		p.value(item)
	}
	p.write(end)
	p.t.Ascend()
}

func (p *printer) dict(d *Dict) {
	p.t.Descend()
	p.write("{")
	separator := ""
	for key, value := range d.All() {
		p.write(separator)
		p.value(key)
		p.write(": ")
		p.value(value)
		separator = ", "
	}
	p.write("}")
	p.t.Ascend()
}

func (p *printer) set(s *Set) {
	switch {
	case s.Len() == 0:
		p.write(s.Type().Name + "()")
	case s.Frozen:
		p.items("frozenset({", Collect(p.t, InOrder(p.t, s)), "})")
	default:
		p.items("{", Collect(p.t, InOrder(p.t, s)), "}")
	}
}

// formatted turns an error of pyfmt into an exception or an abstention.
func (t *Thread) formatted(text string, err error) string {
	if err != nil {
		if errors.Is(err, pyfmt.ErrUnsupported) {
			t.Abstain("%v", err)
		}
		t.Raise(ValueError, "%v", err)
	}
	return text
}

// Format is format(v, spec).
func Format(t *Thread, v Value, spec string) string {
	if formatter, ok := v.(Formatter); ok {
		return formatter.Format(t, spec)
	}
	if spec == "" {
		return ToStr(t, v)
	}
	return FormatAs(t, Plain(v), spec, v.Type().Name)
}

// FormatAs formats a core value on behalf of the named class, with a spec that is not empty.
func FormatAs(t *Thread, v Value, spec, class string) string {
	if _, text := v.(Str); !text && !isNumber(v) {
		if IsCore(v) {
			t.Raise(TypeError, "unsupported format string passed to %s.__format__", class)
		}
		t.Abstain("a format specification on a %s is not supported", class)
	}
	s, err := pyfmt.ParseSpec(spec, class)
	t.formatted("", err)
	return t.formatParsed(v, &s, class)
}

// formatParsed formats a str or a number.
func (t *Thread) formatParsed(v Value, s *pyfmt.Spec, class string) string {
	t.reserveFormat(s)
	if text, ok := v.(Str); ok {
		return t.formatted(s.Str(string(text), class))
	}
	if v.Type() == FloatType || s.FloatType() {
		return t.formatted(s.Float(ToFloat(t, v), class))
	}
	if n, ok := v.(Int); ok {
		return t.formatted(s.Int64(int64(n), class))
	}
	return t.formatted(s.Int(ToBig(v), class))
}

func (t *Thread) reserveFormat(s *pyfmt.Spec) {
	t.Reserve(sizeOf(s.Width + max(s.Precision, 0)).Times(4))
}

// Convert applies the !s, !r or !a of a replacement field.
func Convert(t *Thread, v Value, conversion rune) Str {
	switch conversion {
	case 's':
		return Str(ToStr(t, v))
	case 'a':
		return Str(pyfmt.ASCII(Repr(t, v)))
	}
	return Str(Repr(t, v))
}
