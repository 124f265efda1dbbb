package pandas

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/lib/pystr"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// textAccessor is what .str returns.
type textAccessor struct {
	series *Series
	// ofIndex is set if the results are to be an Index, or an array of bools.
	ofIndex bool
	// decoded is set if the values were categorical.
	decoded bool
}

var textAccessorType = &vm.Type{Module: "pandas.core.strings.accessor", Name: "StringMethods"}

func (textAccessor) Type() *vm.Type { return textAccessorType }

func newTextAccessor(t *vm.Thread, s *Series, ofIndex bool) vm.Value {
	values := s.Values.decoded(t, s.rows())
	if d := values.Dtype(); d != Str && d != numpy.Object {
		found := map[byte]string{'i': "integer", 'u': "integer", 'f': "floating", 'b': "boolean"}[numpyDtype(d).Kind()]
		e := vm.NewException(vm.AttributeError, "Can only use .str accessor with string values, not %s", found)
		e.Inexact, e.Hint = !isNumeric(d) || values != s.Values, "convert with .astype(str) first"
		t.Throw(e)
	} else if d == numpy.Object && onlyNumbers(t, s.rows().Slice(0, 1), values) && onlyNumbers(t, s.rows(), values) {
		t.AbstainHint("convert with .astype(str) first", ".str is not supported on objects that are all numbers or missing")
	}
	return textAccessor{s.withValues(values), ofIndex, values != s.Values}
}

func onlyNumbers(t *vm.Thread, rows *engine.Rows, objects *Column) bool {
	k := kindsIn(t, rows, objects)
	return k != 0 && k.within(kindNumeric|kindMissing)
}

// textCall is a method of .str on its way to a result.
type textCall struct {
	call
	textAccessor
	rows *engine.Rows
	// text is the values as dtype str.
	text *engine.Expr
	// On objects and on categories, pandas calls Python's own methods rather than pyarrow's.
	objects, python bool
	// key stands for the method and its arguments in the names of kernels.
	key string
}

func (a textAccessor) begin(c call, key string) textCall {
	t, values := c.t, a.series.Values
	objects := values.Dtype() == numpy.Object
	x := textCall{c, a, a.series.rows(), values.Expr, objects, objects || a.decoded, key}
	if x.key += strconv.FormatBool(x.python); !objects {
		return x
	}
	if k := kindsIn(t, x.rows, values); k&kindStr == 0 || !k.within(kindStr|kindNaN|kindInt|kindFloat) {
		t.AbstainHint("convert with .astype(str) first", "this method of .str is not supported on these objects")
	}
	x.text = mapObjects("text among objects", column.String, values, func(w *column.Writer, p []byte) {
		if p[0] == tagStr {
			w.Text(p[1:])
		} else {
			w.Null()
		}
	})
	return x
}

// result labels a method's values.
func (a textAccessor) result(t *vm.Thread, values *Column) vm.Value {
	s := a.series.withValues(values)
	switch {
	case !a.ofIndex:
		return s
	case values.Dtype() == numpy.Bool:
		return s.ToArray(t)
	case values.Dtype() == numpy.Object:
		return flatIndex(s.rows(), values, s.Name)
	}
	return asIndex(t, s)
}

func writeString(w *column.Writer, text string) { copy(w.Extend(len(text)), text) }

// typed is a column of text in the dtype that the method gives.
func (x textCall) typed(e *engine.Expr) *Column {
	if x.objects || x.decoded && (x.Callee() == nil || x.Callee().Name != "replace") {
		return toObjects(x.t, NewColumn(Str, e))
	}
	return NewColumn(Str, e)
}

func (x textCall) texts(f func(string) string) vm.Value {
	return x.result(x.t, x.typed(mapTexts(x.key, column.String, x.text, func(w *column.Writer, text string) { writeString(w, f(text)) })))
}

// tests gives False for a missing value, or na, but NaN in dtype object.
func (x textCall) tests(f func(string) bool) vm.Value {
	t, e := x.t, mapTexts(x.key, column.Bool, x.text, func(w *column.Writer, text string) { w.Bool(f(text)) })
	if x.objects && x.arg("na") == nil && anyTrue(t, x.rows, engine.IsMissing(x.text)) {
		if x.raw("na") != nil || x.ofIndex {
			t.Abstain("this test is not supported on missing objects")
		}
		return x.result(t, toObjects(t, bools(e)))
	}
	return x.result(t, bools(engine.Coalesce(e, boolLiteral(t, x.arg("na") != nil && x.flag("na", false)))))
}

func (x textCall) counts(f func(string) int) vm.Value {
	e := mapTexts(x.key, column.Int64, x.text, func(w *column.Writer, text string) { w.Int(int64(f(text))) })
	if anyTrue(x.t, x.rows, engine.IsMissing(x.text)) {
		return x.result(x.t, floats(engine.Cast(e, column.Float64)))
	}
	return x.result(x.t, ints(engine.Coalesce(e, intLiteral(x.t, 0))))
}

func (x textCall) str(name, fallback string) string { return x.call.text(name, fallback) }

// requireKnownCase fails a kernel on letters whose case pyarrow's tables may give otherwise than Go's.
func requireKnownCase(r rune) {
	if r < 0x180 || r >= 0x218 && r <= 0x21b || r == 0x1a0 || r == 0x1a1 || r == 0x1af || r == 0x1b0 || r >= 0x386 && r < 0x500 || r >= 0x1e00 && r < 0x1f00 {
		return
	}
	if unicode.In(r, unicode.Lu, unicode.Ll, unicode.Lt) || unicode.SimpleFold(r) != r {
		arena.Must(vm.Abstainf("changing the case of %q is not supported in .str", r))
	}
}

// recased maps each letter by itself, as pyarrow does. Upper is told whether it is first, and whether it follows a letter.
func recased(text string, upper func(r rune, first, afterLetter bool) bool) string {
	first, afterLetter := true, false
	return strings.Map(func(r rune) rune {
		requireKnownCase(r)
		up := upper(r, first, afterLetter)
		first, afterLetter = false, unicode.IsUpper(r) || unicode.IsLower(r)
		switch {
		case !up:
			return unicode.ToLower(r)
		case r == 'ß':
			return 'ẞ'
		}
		return unicode.ToUpper(r)
	}, text)
}

func (m *textMembers) cases() {
	for _, f := range []struct {
		name   string
		python func(string) string
		upper  func(r rune, first, afterLetter bool) bool
	}{
		{"lower", pystr.Lower, func(rune, bool, bool) bool { return false }},
		{"upper", pystr.Upper, func(rune, bool, bool) bool { return true }},
		{"title", pystr.Title, func(_ rune, _, afterLetter bool) bool { return !afterLetter }},
		{"capitalize", pystr.Capitalize, func(_ rune, first, _ bool) bool { return first }},
		{"swapcase", pystr.Swapcase, func(r rune, _, _ bool) bool { return unicode.IsLower(r) }},
	} {
		m.add(f.name, "", func(x textCall) vm.Value {
			return x.texts(func(text string) string {
				if x.python || pystr.IsASCII(text) {
					return f.python(text)
				}
				return recased(text, f.upper)
			})
		})
	}
	m.add("casefold", "", func(x textCall) vm.Value { return x.texts(pystr.Casefold) })
}

func (m *textMembers) classes() {
	for _, f := range []struct {
		name string
		test func(string) bool
		// differs marks a test on which pyarrow and Python agree for Latin letters only.
		differs bool
	}{
		{"isalpha", pystr.IsAlpha, false}, {"isalnum", pystr.IsAlnum, false}, {"isspace", pystr.IsSpace, false}, {"isdecimal", pystr.IsDecimal, false},
		{"isdigit", pystr.IsDigit, true}, {"isnumeric", pystr.IsNumeric, true},
		{"islower", pystr.IsLower, true}, {"isupper", pystr.IsUpper, true}, {"istitle", pystr.IsTitle, true},
	} {
		m.add(f.name, "", func(x textCall) vm.Value {
			return x.tests(func(text string) bool {
				if f.differs && !x.python && strings.ContainsFunc(text, func(r rune) bool {
					return r >= 0xa0 && r < 0xc0 && (unicode.IsLetter(r) || unicode.IsNumber(r)) || r >= 0x180 && !unicode.IsPunct(r)
				}) {
					arena.Must(vm.Abstainf(".str.%s is not supported on the text %.40q", f.name, text))
				}
				return f.test(text)
			})
		})
	}
}

// bound reads an end of a slice, which may be None.
func bound(t *vm.Thread, v vm.Value, fallback int) int {
	if v == nil || v == vm.None {
		return fallback
	}
	return int(positionIn(t, v))
}

func (x textCall) slice(from, to, step vm.Value) vm.Value {
	start, stop := bound(x.t, from, 0), bound(x.t, to, math.MaxInt)
	if bound(x.t, step, 1) != 1 {
		x.t.Abstain("slicing text with a step is not supported")
	}
	offset := func(text string, i int) int {
		if i < 0 {
			i = max(i+utf8.RuneCountInString(text), 0)
		}
		return pystr.Offset(text, i)
	}
	return x.texts(func(text string) string {
		first := offset(text, start)
		return text[first:max(first, offset(text, stop))]
	})
}

func (x textCall) character(i int) vm.Value {
	e := mapTexts(x.key, column.String, x.text, func(w *column.Writer, text string) {
		at := i
		if i < 0 {
			at += utf8.RuneCountInString(text)
		}
		if rest := text[pystr.Offset(text, max(at, 0)):]; at < 0 || rest == "" {
			w.Null()
		} else {
			writeString(w, rest[:pystr.Offset(rest, 1)])
		}
	})
	return x.result(x.t, x.typed(x.somePresent(e)))
}

// somePresent abstains where no value is left, of which pandas makes floats in dtype object.
func (x textCall) somePresent(e *engine.Expr) *engine.Expr {
	if x.python && firstRow(x.t, x.rows.Filter(engine.Not(engine.IsMissing(e))), NewColumn(Str, e)) == nil {
		x.t.Abstain("a method of .str that gives only NaN is not supported on dtype object")
	}
	return e
}

func (a textAccessor) GetItem(t *vm.Thread, key vm.Value) vm.Value {
	if a.holdsLists(t) {
		return a.item(t, key)
	}
	x := a.begin(call{t: t}, "item "+vm.Repr(t, key))
	if s, ok := key.(*vm.Slice); ok {
		return x.slice(s.Start, s.Stop, s.Step)
	}
	return x.character(int(positionIn(t, key)))
}

// maxWidth bounds padding, which every row of a batch may need at once.
const maxWidth = 1024

func (x textCall) width() int {
	if x.integer("width", 0) > maxWidth {
		x.unsupported("width")
	}
	return x.integer("width", 0)
}

func (x textCall) pad(side pystr.Side) vm.Value {
	width, fill := x.width(), x.str("fillchar", " ")
	if utf8.RuneCountInString(fill) != 1 {
		x.unsupported("fillchar")
	}
	return x.texts(func(text string) string { return pystr.Pad(text, width, fill, side) })
}

func (x textCall) affixed(has func(text, affix string) bool) vm.Value {
	given, ok := x.raw("pat").(vm.Tuple)
	if !ok {
		given = vm.Tuple{x.raw("pat")}
	}
	affixes := mapped(given, func(v vm.Value) string {
		text, ok := vm.AsStr(v)
		if !ok {
			x.unsupported("pat")
		}
		return text
	})
	return x.tests(func(text string) bool {
		return slices.ContainsFunc(affixes, func(affix string) bool { return has(text, affix) })
	})
}

func (x textCall) cat() vm.Value {
	t, sep, values := x.t, x.str("sep", ""), NewColumn(Str, x.text)
	if x.decoded || x.objects && !kindsIn(t, x.rows, x.series.Values).within(kindStr|kindNaN) {
		t.Abstain("cat is not supported on numbers or categories")
	}
	fill := func(c *Column) *Column {
		if x.arg("na_rep") == nil {
			return c
		}
		return NewColumn(Str, engine.Coalesce(c.Expr, literal(t, column.OfText(x.str("na_rep", "")))))
	}
	if values = fill(values); x.arg("others") == nil {
		return vm.CallMethod(t, vm.Str(sep), "join", numbered(x.rows.Filter(engine.Not(values.missing())), values))
	}
	other, ok := x.arg("others").(*Series)
	if !ok || x.ofIndex || other.Values.Dtype() != Str || !sameIndex(t, x.series.Index, other.Index) {
		x.unsupported("others")
	}
	return x.result(t, x.typed(joined(joined(values.Expr, literal(t, column.OfText(sep))), fill(other.Values.moved(other.rows(), x.rows)).Expr)))
}

// textMembers gathers the methods of .str.
type textMembers struct{ list []vm.Member }

func (m *textMembers) add(names, params string, f func(textCall) vm.Value) {
	add(&m.list, names, params, nil, func(c call, a textAccessor) vm.Value {
		key := c.Callee().Name
		for i, v := range c.At {
			if v == nil || isCollection(v) {
				continue
			}
			if named, ok := v.(namedFlags); ok {
				v = vm.Int(named.Bits())
			}
			key += fmt.Sprint(" ", i, "=", vm.Repr(c.t, v))
		}
		return f(a.begin(c, key))
	})
}

func (m *textMembers) shapes() {
	for i, side := range []pystr.Side{pystr.Both, pystr.Left, pystr.Right} {
		m.add([]string{"strip", "lstrip", "rstrip"}[i], "to_strip=", func(x textCall) vm.Value {
			if x.arg("to_strip") == nil {
				return x.texts(func(text string) string { return pystr.Strip(text, side) })
			}
			characters := x.str("to_strip", "")
			return x.texts(func(text string) string { return pystr.StripChars(text, characters, side) })
		})
		m.add([]string{"center", "rjust", "ljust"}[i], "width, fillchar=", func(x textCall) vm.Value { return x.pad(side) })
	}
	m.add("pad", "width, side=, fillchar=", func(x textCall) vm.Value {
		return x.pad(map[string]pystr.Side{"left": pystr.Left, "right": pystr.Right, "both": pystr.Both}[x.choice("side", "left", "right", "both")])
	})
	m.add("zfill", "width", func(x textCall) vm.Value {
		width := x.width()
		return x.texts(func(text string) string { return pystr.Zfill(text, width) })
	})
	m.add("removeprefix", "prefix", func(x textCall) vm.Value {
		prefix := x.str("prefix", "")
		return x.texts(func(text string) string { return strings.TrimPrefix(text, prefix) })
	})
	m.add("removesuffix", "suffix", func(x textCall) vm.Value {
		suffix := x.str("suffix", "")
		return x.texts(func(text string) string { return strings.TrimSuffix(text, suffix) })
	})
	m.add("startswith", "pat, na=", func(x textCall) vm.Value { return x.affixed(strings.HasPrefix) })
	m.add("endswith", "pat, na=", func(x textCall) vm.Value { return x.affixed(strings.HasSuffix) })
	m.add("find", "sub", func(x textCall) vm.Value {
		sub := x.str("sub", "")
		return x.counts(func(text string) int { return pystr.Find(text, sub, pystr.Left) })
	})
	m.add("cat", "others=, sep=, na_rep=", textCall.cat)
	add(&m.list, "slice", "start=, stop=, step=", nil, func(c call, a textAccessor) vm.Value {
		return a.GetItem(c.t, &vm.Slice{Start: c.or("start", vm.None), Stop: c.or("stop", vm.None), Step: c.or("step", vm.None)})
	})
	add(&m.list, "get", "i", nil, func(c call, a textAccessor) vm.Value { return a.GetItem(c.t, vm.Int(c.integer("i", 0))) })
	add(&m.list, "len", "", nil, func(c call, a textAccessor) vm.Value {
		if a.holdsLists(c.t) {
			return a.result(c.t, gapped(c.t, a.series.rows(), numpy.Int64, listLengths(a.series.Values)))
		}
		return a.begin(c, "length").counts(utf8.RuneCountInString)
	})
}

func (m *members) stringMethods() {
	var text textMembers
	for _, topic := range []func(){text.cases, text.classes, text.shapes, text.patterns, text.lists} {
		topic()
	}
	m.exploding()
	m.classes = append(m.classes, vm.Class{Type: textAccessorType, Members: text.list})
	m.onSeries("str", property, textAccessorType, func(c call, s *Series) vm.Value { return newTextAccessor(c.t, s, false) })
	m.onIndex("str", property, textAccessorType, func(c call, ix *Index) vm.Value { return newTextAccessor(c.t, sequence(c.t, ix), true) })
}
