package polars

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/lib/pystr"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// onText applies write to each string of x. It must not keep the string.
func onText(c call, x Column, d Dtype, write func(w *column.Writer, text string)) Column {
	name := "polars str." + c.Callee().Name
	for _, v := range c.At {
		if name += " "; v != nil {
			name += vm.Repr(c.t, v)
		}
	}
	return x.with(d, eachPresent(name, d.stored(), x.expr, func(w *column.Writer, v *column.Vector, row int) {
		text := v.Text(row)
		write(w, unsafe.String(unsafe.SliceData(text), len(text)))
	}))
}

// rewrite is an operation from text to text, which prepare makes from the arguments.
func rewrite(name, params string, prepare func(c call) func(string) string) operation {
	return operation{name, params, func(_ *scope, c call, x Column) Column {
		f := prepare(c)
		return onText(c, x, String, func(w *column.Writer, text string) { putText(w, f(text)) })
	}}
}

func textOperations() []operation {
	fixed := func(name string, f func(string) string) operation {
		return rewrite(name, "", func(call) func(string) string { return f })
	}
	affix := func(name, param string, f func(text, affix string) string) operation {
		return rewrite(name, param, func(c call) func(string) string {
			affix := c.text(param, "")
			return func(text string) string { return f(text, affix) }
		})
	}
	test := func(name, param string, f func(text, affix string) bool) operation {
		return operation{name, param, func(_ *scope, c call, x Column) Column {
			affix := c.text(param, "")
			return onText(c, x, Boolean, func(w *column.Writer, text string) { w.Bool(f(text, affix)) })
		}}
	}
	length := func(name string, f func(string) int) operation {
		return operation{name, "", func(_ *scope, c call, x Column) Column {
			return onText(c, x, UInt32, func(w *column.Writer, text string) { w.Int(int64(f(text))) })
		}}
	}
	operations := slices.Concat([]operation{
		fixed("to_lowercase", pystr.Lower), fixed("to_uppercase", pystr.Upper), fixed("to_titlecase", title),
		affix("strip_prefix", "prefix", strings.TrimPrefix), affix("strip_suffix", "suffix", strings.TrimSuffix),
		test("starts_with", "prefix", strings.HasPrefix), test("ends_with", "suffix", strings.HasSuffix),
		length("len_chars", utf8.RuneCountInString), length("len_bytes", func(text string) int { return len(text) }),
		strip("strip_chars", strings.TrimFunc), strip("strip_chars_start", strings.TrimLeftFunc), strip("strip_chars_end", strings.TrimRightFunc),
		rewrite("slice", "offset, length=", substring), rewrite("head", "n", substring), rewrite("tail", "n", substring),
		rewrite("zfill", "length", pad), rewrite("pad_start", "length, fill_char=", pad), rewrite("pad_end", "length, fill_char=", pad),
		{"split", "by", split},
		onRows(operation{"join", "delimiter=", func(s *scope, c call, x Column) Column {
			if s.eager {
				s.t.Abstain("str.join() is not supported on a Series")
			}
			return s.joinList(s.implode(x), c.text("delimiter", ""))
		}}),
	}, patternOperations(), parsingOperations())
	return mapped(operations, func(o operation) operation { return only(o, func(d Dtype) bool { return d == String }) })
}

func title(text string) string {
	if !pystr.IsASCII(text) {
		refuse("to_titlecase() is supported on ASCII only")
	}
	return pystr.Title(text)
}

func strip(name string, trim func(string, func(rune) bool) string) operation {
	return rewrite(name, "characters=", func(c call) func(string) string {
		unwanted := unicode.IsSpace
		if c.Has(0) {
			characters := c.text("characters", "")
			unwanted = func(r rune) bool { return strings.ContainsRune(characters, r) }
		}
		return func(text string) string { return trim(text, unwanted) }
	})
}

// substring is slice, head or tail.
func substring(c call) func(string) string {
	offset, length := c.integer("offset", 0), int64(math.MaxUint32)
	switch {
	case c.Callee().Name == "head":
		length = c.natural("n", 0)
	case c.Callee().Name == "tail":
		length = c.natural("n", 0)
		offset = -length
	case c.Has(1):
		length = c.natural("length", 0)
	}
	return func(text string) string {
		n := int64(utf8.RuneCountInString(text))
		start := min(offset, n)
		if start < 0 {
			start += n
		}
		return text[pystr.Offset(text, int(max(start, 0))):pystr.Offset(text, int(max(min(start+length, n), 0)))]
	}
}

func pad(c call) func(string) string {
	name, length, fill := c.Callee().Name, int(c.natural("length", 0)), c.text("fill_char", " ")
	if length > maxWindow || utf8.RuneCountInString(fill) != 1 {
		c.refuse("length or fill_char")
	}
	return func(text string) string {
		padding := strings.Repeat(fill, max(length-utf8.RuneCountInString(text), 0))
		switch {
		case name == "pad_start":
			return padding + text
		case name == "pad_end":
			return text + padding
		case !pystr.IsASCII(text) || strings.HasPrefix(text, "+"):
			refuse("zfill() is not supported on %q", text)
		}
		return pystr.Zfill(text, length)
	}
}

func split(_ *scope, c call, x Column) Column {
	by, d := c.text("by", ""), String
	d.list = true
	return onText(c, x, d, func(w *column.Writer, text string) {
		list := make([]byte, 0, 256)
		for part := range strings.SplitSeq(text, by) {
			list = appendElement(list, []byte(part))
		}
		w.Text(list)
	})
}

// pattern reads the argument of that name, which literal= may mark as plain text.
func (c call) pattern() pattern {
	source := c.text("pattern", "")
	if source == "" {
		c.refuse("pattern")
	}
	if c.flag("literal", false) {
		source = regexp.QuoteMeta(source)
	}
	return compile(c.t, source)
}

func patternOperations() []operation {
	search := func(name, params string, d Dtype, prepare func(c call, p pattern) func(w *column.Writer, text string)) operation {
		return operation{name, params, func(_ *scope, c call, x Column) Column {
			p := c.pattern()
			write := prepare(c, p)
			return onText(c, x, d, func(w *column.Writer, text string) {
				arena.Must(p.check(text))
				write(w, text)
			})
		}}
	}
	return []operation{
		search("contains", "pattern, *, literal=", Boolean, func(_ call, p pattern) func(*column.Writer, string) {
			if literal, whole := p.LiteralPrefix(); whole && !strings.ContainsAny(p.String(), "^$") {
				return func(w *column.Writer, text string) { w.Bool(strings.Contains(text, literal)) }
			}
			return func(w *column.Writer, text string) { w.Bool(p.MatchString(text)) }
		}),
		search("count_matches", "pattern, *, literal=", UInt32, func(_ call, p pattern) func(*column.Writer, string) {
			return func(w *column.Writer, text string) { w.Int(int64(len(p.FindAllStringIndex(text, -1)))) }
		}),
		search("extract", "pattern, group_index=", String, func(c call, p pattern) func(*column.Writer, string) {
			group := 2 * int(c.natural("group_index", 1))
			return func(w *column.Writer, text string) {
				if spans := p.FindStringSubmatchIndex(text); group < len(spans) && spans[group] >= 0 {
					putText(w, text[spans[group]:spans[group+1]])
				} else {
					w.Null()
				}
			}
		}),
		search("replace", "pattern, value, *, literal=", String, replacer),
		search("replace_all", "pattern, value, *, literal=", String, replacer),
	}
}

func replacer(c call, p pattern) func(*column.Writer, string) {
	value, limit := c.text("value", ""), -1
	if strings.Contains(value, "$") && (p.NumSubexp() == 0 || strings.Contains(value, "$0") || strings.Contains(value, "${0")) {
		c.refuse("value")
	}
	if c.Callee().Name == "replace" {
		limit = 1
	}
	return func(w *column.Writer, text string) {
		out, done := make([]byte, 0, 256), 0
		for _, spans := range p.FindAllStringSubmatchIndex(text, limit) {
			out, done = p.ExpandString(append(out, text[done:spans[0]]...), value, text, spans), spans[1]
		}
		w.Text(append(out, text[done:]...))
	}
}
