package csv

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/vm"
)

type writer struct {
	dialect
	write func(text string)
}

type dictWriter struct {
	*writer
	names, restValue vm.Value
	ignoreExtras     bool
}

// rowWriter is either kind of writer. writeRow returns the number of characters.
type rowWriter interface {
	writeRow(t *vm.Thread, row vm.Value) vm.Value
}

func writerClasses() []vm.Class {
	writing := []vm.Member{
		{Name: "writerow", Params: "row, /", Call: func(t *vm.Thread, a vm.Args) vm.Value { return a.Self.(rowWriter).writeRow(t, a.At[0]) }},
		{Name: "writerows", Params: "rows, /", Returns: vm.NoneType, Call: func(t *vm.Thread, a vm.Args) vm.Value {
			for row := range vm.Iterate(t, a.At[0]) {
				a.Self.(rowWriter).writeRow(t, row)
			}
			return vm.None
		}},
	}
	return []vm.Class{{Type: writerType, Members: writing}, {
		Type: dictWriterType,
		New:  &vm.Member{Name: "DictWriter", Params: "f, fieldnames, restval=, extrasaction=, " + formatParams, Returns: dictWriterType, Call: newDictWriter},
		Members: append(writing,
			vm.Member{Name: "fieldnames", Get: func(_ *vm.Thread, self vm.Value) vm.Value { return self.(*dictWriter).names }},
			vm.Member{Name: "writeheader", Call: func(t *vm.Thread, a vm.Args) vm.Value {
				d := a.Self.(*dictWriter)
				return d.writer.writeRow(t, d.names)
			}}),
	}}
}

func newWriter(t *vm.Thread, a vm.Args, first int) *writer {
	if _, ok := a.At[0].(builtins.TextWriter); !ok {
		a.Unsupported(t, 0)
	}
	w := &writer{dialectOf(t, a, first), builtins.Writer(t, a.At[0])}
	if w.delimiter == ' ' && w.skipSpace || strings.Trim(w.terminator, "\r\n") != "" {
		t.Abstain("writing with this delimiter or lineterminator is not supported")
	}
	return w
}

func newDictWriter(t *vm.Thread, a vm.Args) vm.Value {
	action := strings.ToLower(a.Str(t, 3, "raise"))
	if action != "raise" && action != "ignore" {
		a.Unsupported(t, 3)
	}
	names := listed(t, a.At[1])
	if class := names.Type(); class != vm.ListType && class != vm.TupleType && class != vm.DictKeysType && class != vm.DictType {
		a.Unsupported(t, 1)
	}
	return &dictWriter{newWriter(t, a, 4), names, a.Or(2, vm.Str("")), action == "ignore"}
}

func (*writer) Type() *vm.Type     { return writerType }
func (*dictWriter) Type() *vm.Type { return dictWriterType }

func (d *dictWriter) writeRow(t *vm.Thread, row vm.Value) vm.Value {
	dict, ok := vm.Plain(row).(*vm.Dict)
	if !ok {
		t.Abstain("a row of type %s is not supported", row.Type().Name)
	}
	if !d.ignoreExtras {
		var extras []string
		for key := range dict.All() {
			if !vm.Contains(t, d.names, key) {
				extras = append(extras, vm.Repr(t, key))
			}
		}
		if extras != nil {
			e := vm.NewException(vm.ValueError, "dict contains fields not in fieldnames: %s", strings.Join(extras, ", "))
			e.Inexact = len(extras) > 1 // they come from a set
			t.Throw(e)
		}
	}
	values := vm.Collect(t, d.names)
	for i, name := range values {
		if values[i] = dict.Get(t, name); values[i] == nil {
			values[i] = d.restValue
		}
	}
	return d.writer.writeRow(t, vm.Tuple(values))
}

func (w *writer) writeRow(t *vm.Thread, row vm.Value) vm.Value {
	if vm.IsCore(row) && !vm.IsIterable(row) {
		t.Raise(errorType, "iterable expected, not %s", row.Type().Name)
	}
	var line []byte
	fields := 0
	for v := range vm.Iterate(t, row) {
		if fields++; fields > 1 {
			line = utf8.AppendRune(line, w.delimiter)
		}
		text := ""
		if v != vm.None {
			text = vm.ToStr(t, v)
		}
		t.Reserve(mem.Bytes(len(text)).Times(3))
		line = w.appendField(t, line, text, w.quoting == quoteAll || w.quoting == quoteNonNumeric && !isNumber(t, v))
	}
	if fields > 0 && len(line) == 0 {
		if w.quoting == quoteNone {
			t.Raise(errorType, "single empty field record must be quoted")
		}
		line = w.appendField(t, line, "", true)
	}
	line = append(line, w.terminator...)
	w.write(string(line))
	return vm.Int(utf8.RuneCount(line))
}

func isNumber(t *vm.Thread, v vm.Value) bool {
	if _, converts := v.(vm.Floater); !converts && !vm.IsCore(v) {
		t.Abstain("QUOTE_NONNUMERIC is not supported with a %s", v.Type().Name)
	}
	return !vm.IsCore(v) || v.Type() == vm.FloatType || v.Type().Is(vm.IntType)
}

func (w *writer) appendField(t *vm.Thread, line []byte, text string, quoted bool) []byte {
	start := len(line)
	for _, c := range text {
		special := c == w.delimiter || c == w.escape || c == w.quote || c == '\n' || c == '\r'
		switch {
		case !special:
		case w.quoting == quoteNone || c == w.escape || c == w.quote && !w.doubleQuote:
			if w.escape == absent {
				t.Raise(errorType, "need to escape, but no escapechar set")
			}
			line = utf8.AppendRune(line, w.escape)
		case c == w.quote:
			line, quoted = utf8.AppendRune(line, c), true
		default:
			quoted = true
		}
		line = utf8.AppendRune(line, c)
	}
	if quoted {
		quote := []byte(string(w.quote))
		line = append(slices.Insert(line, start, quote...), quote...)
	}
	return line
}
