// Package pprint is the vocabulary of Python's pprint module. It lays out dicts,
// lists, tuples, sets, text, Counters and defaultdicts, and abstains on any other
// value that Python would break across lines.
package pprint

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/lib/pystr"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Vocabulary lists the audited names.
func Vocabulary() vm.Vocabulary {
	const options = "indent=, width=, depth=, *, compact=, sort_dicts="
	printing := func(name string, sorts bool) vm.Member {
		return vm.Member{Name: name, Params: "object, stream=, " + options, Returns: vm.NoneType, Call: func(t *vm.Thread, a vm.Args) vm.Value {
			write := t.Print
			if a.Has(1) {
				write = builtins.Writer(t, a.At[1])
			}
			write(format(t, a, 2, sorts) + "\n")
			return vm.None
		}}
	}
	return vm.Vocabulary{Modules: []vm.Module{{Name: "pprint", Members: []vm.Member{
		printing("pprint", true), printing("pp", false),
		{Name: "pformat", Params: "object, " + options, Returns: vm.StrType, Call: func(t *vm.Thread, a vm.Args) vm.Value { return vm.Str(format(t, a, 1, true)) }},
	}}}}
}

type printer struct {
	t                  *vm.Thread
	out                builtins.Text
	step, width, depth int
	compact, sorts     bool
	// misordered says that the last line has a set in another order than Python's, so only its length is right.
	misordered bool
}

// spot is where a value goes: its column, the room to leave after it, and how deep it lies.
type spot struct{ indent, allowance, level int }

// format reads the options from parameter first on.
func format(t *vm.Thread, a vm.Args, first int, sorts bool) string {
	p := &printer{t: t, step: a.Int(t, first, 1), width: a.Int(t, first+1, 80), compact: a.Bool(t, first+3, false), sorts: a.Bool(t, first+4, sorts)}
	if a.Has(first + 2) {
		p.depth = a.Int(t, first+2, 0)
	}
	if p.step < 0 || p.step > 1000 || p.width < 1 || a.Has(first+2) && p.depth < 1 {
		t.Abstain("pprint is not supported with this indent, width or depth")
	}
	// Python has written part of the text by the time a repr raises.
	if raised := t.Try(func() { p.value(a.At[0], spot{}) }); raised != nil {
		t.Abstain("pprint is not supported on a value whose text raises %s", raised.Class.Name)
	}
	return p.out.String()
}

func (p *printer) write(text string) { p.out.Add(p.t, text) }

func (p *printer) writeLine(line string) {
	if p.misordered {
		p.t.AbstainOrder()
	}
	p.write(line)
}

func length(text string) int { return utf8.RuneCountInString(text) }

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

// items lists a dict's pairs in the order in which they are shown.
func (p *printer) items(d vm.Value) []vm.Value {
	pairs := vm.CallMethod(p.t, d, "items")
	if !p.sorts {
		return vm.Collect(p.t, pairs)
	}
	return builtins.Sorted(p.t, pairs, nil, false)
}

// line is a value on one line.
func (p *printer) line(v vm.Value, level int) string {
	t := p.t
	t.Descend()
	defer t.Ascend()
	brackets := bracketsOf(t, v)
	switch class := vm.ClassOf(v); {
	case class == vm.SetType && vm.IsUnordered(vm.InOrder(t, v)):
		p.misordered = true
		return vm.Repr(t, vm.Tuple(builtins.Sorted(t, v, nil, false)))
	case class != vm.DictType && class != vm.ListType && class != vm.TupleType || vm.Len(t, v) == 0:
		return vm.Repr(t, v)
	case p.depth > 0 && level >= p.depth:
		return brackets[:1] + "..." + brackets[1:]
	}
	var text builtins.Text
	if vm.ClassOf(v) == vm.DictType {
		for _, pair := range p.items(v) {
			text.Add(t, ", "+p.line(pair.(vm.Tuple)[0], level+1)+": "+p.line(pair.(vm.Tuple)[1], level+1))
		}
	} else {
		for item := range vm.Iterate(t, v) {
			text.Add(t, ", "+p.line(item, level+1))
		}
	}
	return brackets[:1] + text.String()[2:] + brackets[1:]
}

func bracketsOf(t *vm.Thread, v vm.Value) string {
	switch class := vm.ClassOf(v); {
	case class == vm.ListType:
		return "[]"
	case class == vm.TupleType && vm.Len(t, v) == 1:
		return "(,)"
	case class == vm.TupleType:
		return "()"
	}
	return "{}"
}

func (p *printer) value(v vm.Value, at spot) {
	t, class, room := p.t, vm.ClassOf(v), p.width-at.indent-at.allowance
	inner := spot{at.indent, at.allowance, at.level + 1}
	p.misordered = false
	line := p.line(v, at.level)
	switch name := class.String(); {
	case length(line) <= room:
		p.writeLine(line)
	case class == vm.SetType && vm.Len(t, v) > 0:
		p.sequence("{}", vm.Tuple(builtins.Sorted(t, v, nil, false)), inner)
	case class == vm.DictType:
		p.mapping("{", p.items(v), "}", inner)
	case class == vm.ListType || class == vm.TupleType:
		p.sequence(bracketsOf(t, v), v, inner)
	case class == vm.StrType:
		p.text(string(v.(vm.Str)), inner)
	case name == "collections.Counter" && vm.Len(t, v) > 0:
		inner.indent += len("Counter(")
		p.mapping("Counter({", vm.Collect(t, vm.CallMethod(t, v, "most_common")), "})", inner)
	case name == "collections.defaultdict" && vm.Len(t, v) > 0:
		factory, _, _ := strings.Cut(line, " {")
		inner.indent += len("defaultdict(")
		p.write(factory + "\n" + spaces(inner.indent))
		p.mapping("{", p.items(v), "})", inner)
	case isAtom(v):
		p.write(line)
	default:
		t.Abstain("pprint is not supported on a long value of type %s", class.Name)
	}
}

// isAtom reports whether Python is known to have no layout for a value.
func isAtom(v vm.Value) bool {
	library, _, _ := strings.Cut(v.Type().Module, ".")
	return v == vm.None || v.Type().Is(vm.IntType) || v.Type().Is(vm.FloatType) || slices.Contains([]string{"numpy", "pandas", "datetime", "decimal", "pathlib"}, library)
}

func (p *printer) mapping(open string, pairs []vm.Value, end string, at spot) {
	p.write(open + spaces(p.step-1))
	indent := at.indent + p.step
	for i, pair := range pairs {
		key := p.line(pair.(vm.Tuple)[0], at.level)
		next := spot{indent + length(key) + 2, 1, at.level}
		if i == len(pairs)-1 {
			next.allowance = at.allowance + len(end)
		}
		if i > 0 {
			p.write(",\n" + spaces(indent))
		}
		p.write(key + ": ")
		p.value(pair.(vm.Tuple)[1], next)
	}
	p.write(end)
}

func (p *printer) sequence(brackets string, items vm.Value, at spot) {
	p.write(brackets[:1] + spaces(p.step-1))
	next, left := spot{at.indent + p.step, 1, at.level}, vm.Len(p.t, items)
	newline, separator := ",\n"+spaces(next.indent), ""
	whole := p.width - next.indent + 1
	room := whole
	for item := range vm.Iterate(p.t, items) {
		if left--; left == 0 {
			next.allowance = at.allowance + len(brackets) - 1
			whole, room = whole-next.allowance, room-next.allowance
		}
		if p.compact {
			p.misordered = false
			line := p.line(item, at.level)
			if room < length(line)+2 {
				if room = whole; separator != "" {
					separator = newline
				}
			}
			if room >= length(line)+2 {
				p.writeLine(separator + line)
				room, separator = room-length(line)-2, ", "
				continue
			}
		}
		p.write(separator)
		separator = newline
		p.value(item, next)
	}
	p.write(brackets[1:])
}

// text breaks a str into literals, at the ends of lines and then after spaces.
func (p *printer) text(text string, at spot) {
	quote := func(s string) string { return vm.Repr(p.t, vm.Str(s)) }
	outermost := at.level == 1
	if outermost {
		at.indent, at.allowance = at.indent+1, at.allowance+1
	}
	var pieces []string
	unread := len(text)
	for line := range pystr.Lines(text, true) {
		start := 0
		for end := 0; end < len(line); {
			word := wordLength(line[end:])
			room := p.width - at.indent
			if unread -= word; unread == 0 {
				room -= at.allowance
			}
			if p.t.Tick(); end > start && length(quote(line[start:end+word])) > room {
				pieces, start = append(pieces, quote(line[start:end])), end
			}
			end += word
		}
		pieces = append(pieces, quote(line[start:]))
	}
	joined := cmp.Or(strings.Join(pieces, "\n"+spaces(at.indent)), "''")
	if outermost && len(pieces) > 1 {
		joined = "(" + joined + ")"
	}
	p.write(joined)
}

// wordLength measures the first word with the spaces after it.
func wordLength(text string) int {
	rest := strings.TrimLeftFunc(text, func(r rune) bool { return !pystr.Space(r) })
	return len(text) - len(strings.TrimLeftFunc(rest, pystr.Space))
}
