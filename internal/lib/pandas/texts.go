package pandas

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"iter"
	"math"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/lib/pystr"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// appendText adds a str to a list that an object column stores, which starts as tagTexts alone.
func appendText(list []byte, text string) []byte {
	return append(binary.AppendUvarint(list, uint64(len(text))), text...)
}

func cutText(items []byte) (first, rest []byte) {
	size, n := binary.Uvarint(items)
	return items[n:][:size], items[n:][size:]
}

// textsIn yields the items of a stored list.
func textsIn(p []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := p[1:]; len(rest) > 0; {
			var text []byte
			if text, rest = cutText(rest); !yield(text) {
				return
			}
		}
	}
}

func decodeTexts(p []byte) vm.Value {
	var items []vm.Value
	for text := range textsIn(p) {
		items = append(items, vm.Str(text))
	}
	return vm.NewCopiedList(items...)
}

// textAt is an item of a stored list, which may count from the end.
func textAt(p []byte, i int) ([]byte, bool) {
	if i < 0 {
		i += listLength(p)
	}
	for text := range textsIn(p) {
		if i--; i == -1 {
			return text, true
		}
	}
	return nil, false
}

func listLength(p []byte) (n int) {
	for range textsIn(p) {
		n++
	}
	return n
}

// mapLists is mapObjects for stored lists. Anything else, in rows that a filter has since removed, becomes missing.
func mapLists(name string, result column.Type, c *Column, write func(w *column.Writer, p []byte)) *engine.Expr {
	return mapObjects(name, result, c, func(w *column.Writer, p []byte) {
		if p[0] == tagTexts {
			write(w, p)
		} else {
			w.Null()
		}
	})
}

func listLengths(c *Column) *engine.Expr {
	return mapLists("list lengths", column.Int64, c, func(w *column.Writer, p []byte) { w.Int(int64(listLength(p))) })
}

func listItems(c *Column, i int) *engine.Expr {
	return mapLists(fmt.Sprint("list item ", i), column.String, c, func(w *column.Writer, p []byte) {
		if text, ok := textAt(p, i); ok {
			w.Text(text)
		} else {
			w.Null()
		}
	})
}

// holdsLists reports whether the values are lists from split or findall, and NaN.
func (a textAccessor) holdsLists(t *vm.Thread) bool {
	return a.series.Values.holdsLists(t, a.series.rows())
}

func (c *Column) holdsLists(t *vm.Thread, rows *engine.Rows) bool {
	if c.lists || c.Dtype() != numpy.Object {
		return c.lists
	}
	return kindsIn(t, rows, c)&^kindNaN == kindOther|kindTexts &&
		!anyTrue(t, rows, mapObjects("other object", column.Bool, c, func(w *column.Writer, p []byte) { w.Bool(p[0] != tagTexts) }))
}

// item is .str[key] on lists.
func (a textAccessor) item(t *vm.Thread, key vm.Value) vm.Value {
	x, lists := textCall{call: call{t: t}, rows: a.series.rows(), objects: true, python: true}, a.series.Values
	s, ok := key.(*vm.Slice)
	if !ok {
		return a.result(t, x.typed(x.somePresent(listItems(lists, int(positionIn(t, key))))))
	}
	start, stop := bound(t, s.Start, 0), bound(t, s.Stop, math.MaxInt)
	if bound(t, s.Step, 1) != 1 {
		t.Abstain("slicing lists with a step is not supported")
	}
	return a.result(t, listColumn(mapLists(fmt.Sprint("list slice ", start, stop), column.String, lists, func(w *column.Writer, p []byte) {
		out, n, i := append(make([]byte, 0, 128), tagTexts), listLength(p), 0
		for text := range textsIn(p) {
			if (i >= start && start >= 0 || i-n >= start) && (i < stop || i-n < stop && stop < 0) {
				out = appendText(out, textIn(text))
			}
			i++
		}
		w.Text(out)
	})))
}

func listColumn(e *engine.Expr) *Column { return &Column{Expr: e, dtype: numpy.Object, lists: true} }

// listed stores the parts that a function makes of each text.
func (x textCall) listed(parts func(text string, list []byte) []byte) *Column {
	return listColumn(mapTexts(x.key, column.String, x.text, func(w *column.Writer, text string) {
		w.Text(parts(text, []byte{tagTexts}))
	}))
}

// splitter reads the arguments of split and rsplit.
func (x textCall) splitter() func(text string, list []byte) []byte {
	sep, n, backwards := "", x.integer("n", -1), x.Callee().Name == "rsplit"
	if n == 0 {
		n = -1
	}
	if x.arg("pat") != nil {
		if sep = x.str("pat", ""); sep == "" || n < -1 {
			x.unsupported("pat")
		}
	}
	isPattern := !backwards && (x.arg("regex") == nil && utf8.RuneCountInString(sep) > 1 || x.arg("regex") != nil && x.flag("regex", false))
	if isPattern && regexp.QuoteMeta(sep) != sep {
		p := x.pythonPattern(sep)
		if len(p.Names) > 1 {
			x.unsupported("pat")
		}
		return func(text string, list []byte) []byte {
			done := 0
			for spans := range p.matches(text, n) {
				list, done = appendText(list, text[done:spans[0]]), spans[1]
			}
			return appendText(list, text[done:])
		}
	}
	return func(text string, list []byte) []byte {
		list = slices.Grow(list, len(text)+8)
		if backwards {
			for _, part := range pystr.RSplit(text, sep, n) {
				list = appendText(list, part)
			}
			return list
		}
		for part := range pystr.Split(text, sep, n) {
			list = appendText(list, part)
		}
		return list
	}
}

func (x textCall) split() vm.Value {
	t, lists := x.t, x.listed(x.splitter())
	if !x.flag("expand", false) {
		return x.result(t, lists)
	}
	keep(t, x.rows, []*Column{lists})
	widest := fold(t, x.rows, engine.Max(listLengths(lists))).Int
	if x.ofIndex || x.decoded || widest < 1 || widest > maxTransposed {
		x.unsupported("expand")
	}
	f := &DataFrame{Index: x.series.Index, Labels: numberedLabels(int(widest))}
	for i := range int(widest) {
		part := x.typed(listItems(lists, i))
		if x.python { // short rows are padded with None, and missing ones with NaN
			part.Expr = engine.IfElse(lists.missing(), part.Expr, engine.Coalesce(part.Expr, filled(t, vm.None).Expr))
		}
		f.Columns = append(f.Columns, part)
	}
	return f
}

func (x textCall) findAll() vm.Value {
	p := x.pythonPattern(x.str("pat", ""))
	group := len(p.Names) - 1
	if group > 1 {
		x.unsupported("pat")
	}
	return x.result(x.t, x.listed(func(text string, list []byte) []byte {
		for spans := range p.matches(text, 0) {
			list = appendText(list, text[max(spans[2*group], 0):max(spans[2*group+1], 0)])
		}
		return list
	}))
}

func (m *textMembers) lists() {
	m.add("split", "pat=, *, n=, expand=, regex=", textCall.split)
	m.add("rsplit", "pat=, *, n=, expand=", textCall.split)
	m.add("findall", "pat, flags=", textCall.findAll)
	add(&m.list, "join", "sep", nil, func(c call, a textAccessor) vm.Value {
		sep := []byte(c.text("sep", ""))
		if !a.holdsLists(c.t) {
			c.t.Abstain("join is supported on the lists that split and findall give")
		}
		return a.result(c.t, toObjects(c.t, NewColumn(Str, mapLists("joined by "+string(sep), column.String, a.series.Values, func(w *column.Writer, p []byte) {
			w.Text(bytes.Join(slices.Collect(textsIn(p)), sep))
		}))))
	})
}
