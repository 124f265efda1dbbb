package pandas

import (
	"fmt"
	"iter"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/lib/pyre"
	"github.com/skilleffect/skilleffect/internal/lib/pystr"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// pandas runs a pattern on dtype str with RE2, whose syntax and matches are Go's. It
// turns to Python's engine for dtype object, for flags, and for extract, findall and split.

// pythonPattern is a pattern of Python's that kernels can share.
type pythonPattern struct {
	*pyre.Pattern
	pool *sync.Pool
}

// pythonPattern compiles a pattern with the flags of the call.
func (x textCall) pythonPattern(source string) pythonPattern {
	flags := x.flags()
	if !x.flag("case", true) {
		flags |= pyre.IgnoreCase
	}
	p, err := pyre.Compile(source, flags)
	if err != nil {
		x.t.Abstain("%v, which is not supported", err)
	}
	return pythonPattern{p, &sync.Pool{New: func() any {
		p, _ := pyre.Compile(source, flags)
		return p
	}}}
}

func (x textCall) flags() pyre.Flags {
	if named, ok := x.raw("flags").(namedFlags); ok {
		return named.Bits()
	}
	return pyre.Flags(x.integer("flags", 0))
}

// namedFlags are those of the module re.
type namedFlags interface{ Bits() pyre.Flags }

func mustMatch(err error) {
	if err != nil {
		arena.Must(vm.Abstainf("%v, which is not supported", err))
	}
}

func (p pythonPattern) find(text string, mode pyre.Mode) []int {
	own := p.pool.Get().(*pyre.Pattern)
	defer p.pool.Put(own)
	spans, err := own.Find(text, mode)
	mustMatch(err)
	return spans
}

// matches yields the spans of each match, up to a limit if that is positive.
func (p pythonPattern) matches(text string, limit int) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		own := p.pool.Get().(*pyre.Pattern)
		defer p.pool.Put(own)
		for next, n := own.Scan(text), 0; limit <= 0 || n < limit; n++ {
			spans, err := next()
			if mustMatch(err); spans == nil || !yield(spans) {
				return
			}
		}
	}
}

func (x textCall) usesPython() bool { return x.python || x.flags() != 0 }

// re2 is a pattern as pyarrow runs it.
type re2 struct {
	*regexp.Regexp
	tree *syntax.Regexp
}

func (x textCall) re2(source string) re2 {
	const longest = 16 << 10
	if before, found := strings.CutSuffix(source, `\Z`); found && !strings.HasSuffix(before, `\`) {
		source = before + `\z`
	}
	if !x.flag("case", true) {
		source = "(?i)" + source
	}
	if len(source) > longest {
		x.t.Abstain("a pattern of over %d bytes is not supported", longest)
	}
	tree, err := syntax.Parse(source, syntax.Perl)
	// The names of Unicode's classes differ between the engines.
	if err != nil || strings.Contains(strings.ToLower(source), `\p`) {
		x.t.AbstainHint("pass regex=False for plain text, and avoid lookarounds and backreferences", "the pattern %.60q is not supported", source)
	}
	return re2{regexp.MustCompile(source), tree}
}

// uses reports whether a pattern has one of some operators.
func uses(tree *syntax.Regexp, ops ...syntax.Op) bool {
	return slices.Contains(ops, tree.Op) || slices.ContainsFunc(tree.Sub, func(sub *syntax.Regexp) bool { return uses(sub, ops...) })
}

// searchWords is a quick search for a pattern that only lists words, or else nil.
func (x textCall) searchWords(source string, plain bool, slow func(string) bool) func(string) bool {
	words, folds := []string{source}, !x.flag("case", true)
	if !plain {
		words = strings.Split(source, "|")
	}
	if folds && !pystr.IsASCII(source) || !plain && !all(words, func(word string) bool { return regexp.QuoteMeta(word) == word }) {
		return slow
	}
	if folds {
		words = mapped(words, strings.ToLower)
	}
	return func(text string) bool {
		if folds && !pystr.IsASCII(text) {
			return slow(text)
		} else if folds {
			text = strings.ToLower(text)
		}
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
	}
}

func (x textCall) contains() vm.Value {
	source, plain := x.str("pat", ""), !x.flag("regex", true)
	switch {
	case plain && x.usesPython():
		if x.flag("case", true) {
			return x.tests(func(text string) bool { return strings.Contains(text, source) })
		}
		source = pystr.Upper(source)
		return x.tests(func(text string) bool { return strings.Contains(pystr.Upper(text), source) })
	case x.usesPython():
		p := x.pythonPattern(source)
		return x.tests(func(text string) bool { return p.find(text, pyre.Search) != nil })
	case plain:
		return x.tests(x.searchWords(source, true, x.re2(regexp.QuoteMeta(source)).MatchString))
	}
	return x.tests(x.searchWords(source, false, x.re2(source).MatchString))
}

// match is match or fullmatch, for which pandas wraps the pattern in anchors.
func (x textCall) match(mode pyre.Mode) vm.Value {
	source := x.str("pat", "")
	if x.python {
		p := x.pythonPattern(source)
		return x.tests(func(text string) bool { return p.find(text, mode) != nil })
	}
	x.re2(source)
	if strings.HasSuffix(source, `\Z`) {
		x.unsupported("pat")
	}
	starts, ends := strings.HasPrefix(source, "^"), strings.HasSuffix(source, "$") && !strings.HasSuffix(source, `\$`)
	if source = strings.TrimPrefix(source, "^"); mode == pyre.FullMatch && (!starts || !ends) {
		if ends {
			source = source[:len(source)-1]
		}
		source = "(" + source + ")$"
	}
	return x.tests(x.re2("^(" + source + ")").MatchString)
}

func (x textCall) count() vm.Value {
	source := x.str("pat", "")
	if x.usesPython() {
		p := x.pythonPattern(source)
		return x.counts(func(text string) (n int) {
			for range p.matches(text, 0) {
				n++
			}
			return n
		})
	}
	// pyarrow searches what is left after each match as if it were the whole text.
	p := x.re2(source)
	if p.MatchString("") || uses(p.tree, syntax.OpBeginText, syntax.OpBeginLine, syntax.OpWordBoundary, syntax.OpNoWordBoundary) {
		x.t.Abstain("counting the pattern %.60q is not supported", source)
	}
	if word, whole := p.LiteralPrefix(); whole {
		return x.counts(func(text string) int { return strings.Count(text, word) })
	}
	return x.counts(func(text string) int { return len(p.FindAllStringIndex(text, -1)) })
}

// rewrite turns RE2's replacement into Go's.
func (x textCall) rewrite(p re2, replacement string) string {
	var out strings.Builder
	for i := 0; i < len(replacement); i++ {
		switch c := replacement[i]; {
		case c == '$':
			out.WriteString("$$")
		case c != '\\':
			out.WriteByte(c)
		case strings.HasPrefix(replacement[i+1:], `\`):
			out.WriteByte(c)
			i++
		case i+1 < len(replacement) && int(replacement[i+1]-'0') <= min(p.NumSubexp(), 9):
			i++
			out.WriteString("${" + replacement[i:i+1] + "}")
		default:
			x.unsupported("repl")
		}
	}
	return out.String()
}

// classReplacer is a quick replacement for a pattern of one class of characters, or a run of them, or else nil.
func classReplacer(tree *syntax.Regexp, replacement string) func(string) string {
	run := tree.Op == syntax.OpPlus && tree.Flags&syntax.NonGreedy == 0
	if run {
		tree = tree.Sub[0]
	}
	if tree.Op != syntax.OpCharClass || strings.Contains(replacement, `\`) {
		return nil
	}
	return func(text string) string {
		out, inRun := make([]byte, 0, 64), false
		for _, r := range text {
			// The bounds of the ranges alternate between first and last.
			at, onBound := slices.BinarySearch(tree.Rune, r)
			inside := onBound || at%2 == 1
			if !inside {
				out = utf8.AppendRune(out, r)
			} else if !run || !inRun {
				out = append(out, replacement...)
			}
			inRun = inside
		}
		return string(out)
	}
}

func (x textCall) replace() vm.Value {
	source, replacement, n := x.str("pat", ""), x.str("repl", ""), x.integer("n", -1)
	isPattern, exact := x.flag("regex", false), x.flag("case", true) && x.flags() == 0
	switch {
	case n == 0 || len(replacement) > maxWidth || source == "":
		x.t.Abstain("replace is not supported with n=0, an empty pattern or a very long replacement")
	case !isPattern && exact:
		return x.texts(func(text string) string { return strings.Replace(text, source, replacement, n) })
	case !isPattern:
		source = regexp.QuoteMeta(source)
	case !x.python && exact && !strings.Contains(replacement, `\g<`):
		p := x.re2(source)
		if n > 0 {
			x.unsupported("n")
		}
		if quick := classReplacer(p.tree, replacement); quick != nil {
			return x.texts(quick)
		}
		template := x.rewrite(p, replacement)
		return x.texts(func(text string) string { return p.ReplaceAllString(text, template) })
	}
	return x.texts(x.pythonPattern(source).replacer(x.t, replacement, n))
}

// replacer is re.sub.
func (p pythonPattern) replacer(t *vm.Thread, replacement string, limit int) func(string) string {
	template, err := p.Template(replacement)
	if err != nil {
		t.Abstain("%v, which is not supported", err)
	}
	return func(text string) string {
		var out strings.Builder
		done := 0
		for spans := range p.matches(text, limit) {
			out.WriteString(text[done:spans[0]])
			out.WriteString(template.Expand(text, spans))
			done = spans[1]
		}
		return out.String() + text[done:]
	}
}

// substituted is replace with regex=True. A text is searched as it was at first, and changed
// by each pattern in turn. One that is to become NaN does so as a whole.
func substituted(t *vm.Thread, _ *engine.Rows, c *Column, old, fresh []vm.Value) *Column {
	if isNumeric(c.Dtype()) || isTemporal(c.Dtype()) {
		if !all(old, func(v vm.Value) bool { return v.Type() == vm.StrType }) || isTemporal(c.Dtype()) && len(old) > 1 {
			t.Abstain("replace with regex=True is not supported with these values on dtype %s", c.Dtype())
		}
		return c
	}
	result := c.Expr
	for i, v := range old {
		source, _ := vm.AsStr(v)
		replacement, isText := vm.AsStr(fresh[i])
		if c.Dtype() != Str || source == "" || len(replacement) > maxWidth || !isText && (dtypeOf(fresh[i]) != numpy.Float64 || !isMissing(fresh[i])) {
			t.AbstainHint("use .str.replace", "replace with regex=True is supported on dtype str, to give text or NaN")
		}
		p, key := textCall{call: call{t: t}}.pythonPattern(source), fmt.Sprintf("%q by %q %t", source, replacement, isText)
		matches := mapTexts("finding "+key, column.Bool, c.Expr, func(w *column.Writer, text string) { w.Bool(p.find(text, pyre.Search) != nil) })
		replace := p.replacer(t, replacement, 0)
		changed := mapTexts("replacing "+key, column.String, result, func(w *column.Writer, text string) {
			if !isText && p.find(text, pyre.Search) != nil {
				w.Null()
			} else {
				writeString(w, replace(text))
			}
		})
		if result = engine.IfElse(matches, changed, result); len(old) == 1 {
			result = changed
		}
	}
	return NewColumn(Str, result)
}

func (x textCall) extract() vm.Value {
	t, p := x.t, x.pythonPattern(x.str("pat", ""))
	if len(p.Names) == 1 {
		t.Raise(vm.ValueError, "pattern contains no capture groups")
	}
	f := &DataFrame{Index: x.series.Index, Labels: numberedLabels(len(p.Names) - 1)}
	for i, name := range p.Names[1:] {
		if name != "" {
			f.Labels.Values[i], f.Labels.dtype, f.Labels.ranged = vm.Str(name), nil, false
		}
		f.Columns = append(f.Columns, x.typed(mapTexts(fmt.Sprint(x.key, " group ", i), column.String, x.text, func(w *column.Writer, text string) {
			if spans := p.find(text, pyre.Search); spans == nil || spans[2*i+2] < 0 {
				w.Null()
			} else {
				writeString(w, text[spans[2*i+2]:spans[2*i+3]])
			}
		})))
	}
	switch {
	case x.flag("expand", true) || len(f.Columns) > 1:
		if x.ofIndex {
			x.unsupported("expand")
		}
		return f
	case p.Names[1] != "":
		x.series = newSeries(x.series.Index, x.series.Values, vm.Str(p.Names[1]))
	}
	return x.result(t, f.Columns[0])
}

func (m *textMembers) patterns() {
	m.add("contains", "pat, case=, flags=, na=, regex=", textCall.contains)
	m.add("match", "pat, case=, *, na=", func(x textCall) vm.Value { return x.match(pyre.Match) })
	m.add("fullmatch", "pat, case=, *, na=", func(x textCall) vm.Value { return x.match(pyre.FullMatch) })
	m.add("count", "pat, flags=", textCall.count)
	m.add("replace", "pat, repl, n=, case=, flags=, regex=", textCall.replace)
	m.add("extract", "pat, flags=, expand=", textCall.extract)
}
