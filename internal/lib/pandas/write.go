package pandas

import (
	"bufio"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/lib/codec"
	"github.com/skilleffect/skilleffect/internal/lib/files"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/lib/pandas/render"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// heapText collects text within the heap's capacity.
type heapText struct {
	t *vm.Thread
	strings.Builder
}

func (h *heapText) Write(p []byte) (int, error) {
	if h.Len()+len(p) > h.Cap() {
		h.t.Reserve(mem.Bytes(2*h.Cap() + len(p)))
	}
	return h.Builder.Write(p)
}

// wholeCharacters passes bytes on to an open text file, holding back a character that is cut.
type wholeCharacters struct {
	t    *vm.Thread
	file builtins.TextWriter
	held string
}

func (w *wholeCharacters) Write(p []byte) (int, error) {
	var text string
	text, w.held = codec.CutIncomplete(w.held + string(p))
	return len(p), w.t.Protect(func() { w.file.WriteText(w.t, text) })
}

// output is a buffered destination that stops the program at its first error.
type output struct {
	t      *vm.Thread
	buffer *bufio.Writer
}

func (o output) put(text string) {
	_, err := o.buffer.WriteString(text)
	o.t.Check(err)
}

// written sends what write produces to the file that the first argument names, or else returns it.
func (c call) written(write func(output)) vm.Value {
	t := c.t
	emit := func(to io.Writer) {
		w := bufio.NewWriterSize(to, 32<<10)
		write(output{t, w})
		t.Check(w.Flush())
	}
	target := c.arg("path_or_buf")
	if target == nil {
		text := &heapText{t: t}
		emit(struct{ io.Writer }{text})
		return vm.Str(text.String())
	}
	if file, ok := target.(builtins.TextWriter); ok && c.arg("encoding") == nil {
		emit(&wholeCharacters{t: t, file: file})
		return vm.None
	}
	if target.Type() != vm.StrType && target.Type().Module != "pathlib" {
		c.unsupported("path_or_buf")
	}
	path := vm.ToStr(t, target)
	if slices.ContainsFunc(strings.Fields(".gz .bz2 .zip .xz .zst .tar"), func(suffix string) bool { return strings.HasSuffix(strings.ToLower(path), suffix) }) {
		t.Abstain("writing a compressed file is not supported")
	}
	file := files.Create(t, path, c.choice("mode", "w", "a") == "a")
	emit(file)
	t.Check(file.Close())
	return vm.None
}

// jsonWriter writes pandas' JSON, which differs from the json module's in its floats and spacing.
type jsonWriter struct {
	output
	precision, indent, depth int
	ascii                    bool
}

func (w *jsonWriter) value(v vm.Value) {
	p := w.buffer.AvailableBuffer()
	switch x := numpy.Item(v).(type) {
	case vm.Bool:
		p = strconv.AppendBool(p, bool(x))
	case vm.Int:
		p = strconv.AppendInt(p, int64(x), 10)
	case vm.Float:
		p = render.AppendJSONFloat(p, float64(x), w.precision)
	case vm.Str:
		p = render.AppendJSONString(p, string(x), w.ascii)
	case tick:
		p = strconv.AppendInt(p, x.epochMilliseconds(w.t), 10)
	default:
		if p = append(p, "null"...); v != vm.None && v != NaT {
			w.t.Abstain("to_json is not supported on a %s", v.Type())
		}
	}
	w.put(string(p))
}

func (w *jsonWriter) newline() {
	if w.indent > 0 {
		w.put("\n" + strings.Repeat(" ", w.indent*w.depth))
	}
}

// container writes brackets around items, each of which calls next first: with its key in an object, or with nil.
func (w *jsonWriter) container(brackets string, items func(next func(key vm.Value))) {
	w.put(brackets[:1])
	w.depth++
	empty := true
	items(func(key vm.Value) {
		if !empty {
			w.put(",")
		}
		empty = false
		if w.newline(); key != nil {
			w.key(key)
		}
	})
	if w.depth--; empty && w.indent > 0 {
		w.put("\n")
	}
	w.newline()
	w.put(brackets[1:])
}

func (w *jsonWriter) key(label vm.Value) {
	text := vm.ToStr(w.t, label)
	if x, ok := label.(tick); ok {
		text = strconv.FormatInt(x.epochMilliseconds(w.t), 10)
	} else if _, isTime := tickOf(label); isTime || isMissing(label) || !isScalar(label) && !isTuple(label) {
		w.t.Abstain("to_json is not supported with the label %s", text)
	}
	w.value(vm.Str(text))
	w.put(":")
}

// record writes one row, with the labels of the columns if there are any.
func (w *jsonWriter) record(labels, values []vm.Value) {
	brackets := "{}"
	if labels == nil {
		brackets, labels = "[]", make([]vm.Value, len(values))
	}
	w.container(brackets, func(next func(vm.Value)) {
		for i, v := range values {
			next(labels[i])
			w.value(v)
		}
	})
}

// rows writes what each makes of every row, in an object by label or in an array.
func (w *jsonWriter) rows(x table, byLabel bool, each func(values []vm.Value)) {
	brackets := map[bool]string{true: "{}", false: "[]"}[byLabel]
	w.container(brackets, func(next func(vm.Value)) {
		for range vm.Iterate(w.t, labelled(w.t, x, func(label vm.Value, values []vm.Value) vm.Value {
			if !byLabel {
				label = nil
			}
			next(label)
			each(values)
			return vm.None
		})) {
		}
	})
}

func toJSON(c call, x table) vm.Value {
	t, f := c.t, toFrame(x)
	w := &jsonWriter{precision: c.integer("double_precision", render.JSONPrecision), ascii: c.flag("force_ascii", true)}
	if c.arg("indent") != nil {
		w.indent = c.integer("indent", 0)
	}
	isSeries, orient, lines := x.Type() == SeriesType, "columns", c.flag("lines", false)
	if c.arg("orient") != nil {
		orient = c.choice("orient", "columns", "index", "records", "values")
	}
	byLabel := orient == "columns" || orient == "index"
	if w.precision < 0 || w.precision > 15 || w.indent < 0 || w.indent > 64 || len(f.Columns) == 0 || byLabel && !f.Index.isUnique(t) ||
		lines && (orient != "records" || isSeries || w.indent > 0 || isEmpty(t, f)) || vm.NewSet(t, f).Len() < len(f.Columns) {
		t.Abstain("to_json is not supported with these options, or with repeated labels")
	}
	single := func(values []vm.Value) { w.value(values[0]) }
	return c.written(func(out output) {
		switch w.output = out; {
		case isSeries:
			w.rows(x, byLabel, single)
		case lines:
			for row := range eachRow(t, f.Index.Rows, f.Columns...) {
				w.record(f.Labels.Values, row)
				w.put("\n")
			}
		case orient == "columns":
			keep(t, f.Index.Rows, slices.Concat(f.Index.Levels, f.Columns))
			w.container("{}", func(next func(vm.Value)) {
				for _, s := range seriesIn(f) {
					next(s.Name)
					w.rows(s, true, single)
				}
			})
		case orient == "values":
			w.rows(f, false, func(values []vm.Value) { w.record(nil, values) })
		default:
			w.rows(f, byLabel, func(values []vm.Value) { w.record(f.Labels.Values, values) })
		}
	})
}

func (m *members) writing() {
	for _, list := range []*[]vm.Member{&m.series, &m.frame} {
		from := len(*list)
		add(list, "to_csv", "path_or_buf=, *, sep=, na_rep=, float_format=, columns=, header=, index=, mode=, encoding=", nil, toCSV)
		add(list, "to_json", "path_or_buf=, *, orient=, double_precision=, force_ascii=, lines=, indent=", nil, toJSON)
		for i := from; i < len(*list); i++ {
			(*list)[i].Effect = vm.Writes
		}
	}
}
