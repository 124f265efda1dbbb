package json

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	format "github.com/skilleffect/skilleffect/internal/formats/json"
	"github.com/skilleffect/skilleffect/internal/lib/pystr"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/vm"
)

type decoderKey struct{}

// Decoder outlives one document, because the records of a file are alike.
type Decoder struct {
	t *vm.Thread
	// sizes holds the length of the last object at each depth.
	sizes [4]int
	// inner indexes the objects that are fields of others.
	scanner, inner format.Scanner
	spans          [256]format.Span
	// Ahead may be nil.
	Ahead Ahead
	// inPlace is the one record whose fields may lie in the memory of Ahead.
	inPlace *record
}

// Ahead has indexed text before the program came to it.
type Ahead interface {
	// Indexed returns no layout unless text is an object that it knows, with at most line ends after it.
	// The fields are good until it calls the decoder's Release.
	Indexed(text string) Fields
}

// DecoderOf returns the thread's decoder.
func DecoderOf(t *vm.Thread) *Decoder {
	return vm.Local(t, decoderKey{}, func() *Decoder { return &Decoder{t: t} })
}

type decoder struct {
	*Decoder
	text      string
	at, depth int
	// small says that no array is to become a view.
	strict, small bool
	// ujson says that numbers are read as pandas reads them.
	ujson bool

	objectHook, pairsHook, floatHook, intHook vm.Value
}

func (d *decoder) fail(reason string, at int) vm.Value {
	before := d.text[:at]
	position, line := utf8.RuneCountInString(before), strings.Count(before, "\n")+1
	column := utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1
	return d.t.Throw(&vm.Exception{
		Class: DecodeError,
		Args:  vm.Tuple{vm.Str(fmt.Sprintf("%s: line %d column %d (char %d)", reason, line, column, position))},
		Attrs: []vm.Keyword{
			{Name: "msg", Value: vm.Str(reason)}, {Name: "doc", Value: vm.Str(d.text)}, {Name: "pos", Value: vm.Int(position)},
			{Name: "lineno", Value: vm.Int(line)}, {Name: "colno", Value: vm.Int(column)},
		},
	})
}

// peek skips white space and returns the next byte, or 0 at the end.
func (d *decoder) peek() byte {
	for ; d.at < len(d.text); d.at++ {
		if c := d.text[d.at]; c > ' ' || c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return c
		}
	}
	return 0
}

func (d *decoder) take(c byte) bool {
	if d.peek() != c {
		return false
	}
	d.at++
	return true
}

func (d *decoder) document() vm.Value {
	v := d.value()
	if d.peek(); d.at < len(d.text) {
		d.fail("Extra data", d.at)
	}
	return v
}

func (d *decoder) value() vm.Value {
	switch d.peek() {
	case '"':
		return d.string()
	case '{', '[':
		return d.container()
	case 'n':
		return d.literal("null", vm.None)
	case 't':
		return d.literal("true", vm.True)
	case 'f':
		return d.literal("false", vm.False)
	case 'N':
		if d.ujson {
			return d.literal("NaN", vm.None)
		}
		return d.literal("NaN", vm.Float(math.NaN()))
	case 'I':
		return d.literal("Infinity", vm.Float(math.Inf(1)))
	}
	if strings.HasPrefix(d.text[d.at:], "-I") {
		return d.literal("-Infinity", vm.Float(math.Inf(-1)))
	}
	return d.number()
}

func (d *decoder) literal(word string, v vm.Value) vm.Value {
	if !strings.HasPrefix(d.text[d.at:], word) {
		d.fail("Expecting value", d.at)
	}
	d.at += len(word)
	return v
}

func (d *decoder) container() (v vm.Value) {
	d.t.Descend()
	d.depth++
	if d.at++; d.text[d.at-1] == '{' {
		v = d.object()
	} else {
		list := new(vm.List)
		if d.small {
			list.Edit(d.t)
		}
		for more := !d.take(']'); more; more = d.more(']') {
			list.Append(d.t, d.value())
		}
		v = list
	}
	d.depth--
	d.t.Ascend()
	return v
}

// more reads the comma before the next element, or else the closing bracket.
func (d *decoder) more(closing byte) bool {
	if d.t.Tick(); d.take(',') {
		return true
	}
	if !d.take(closing) {
		d.fail("Expecting ',' delimiter", d.at)
	}
	return false
}

func (d *decoder) object() vm.Value {
	size := &d.sizes[min(d.depth, len(d.sizes))-1]
	d.t.Reserve(vm.ValueSize.Times(3 * int64(*size)))
	dict := vm.NewDict(*size)
	var pairs []vm.Value
	for more := !d.take('}'); more; more = d.more('}') {
		if d.peek() != '"' {
			d.fail("Expecting property name enclosed in double quotes", d.at)
		}
		key := d.string()
		if !d.take(':') {
			d.fail("Expecting ':' delimiter", d.at)
		}
		if d.pairsHook != nil {
			pairs = append(pairs, vm.Tuple{key, d.value()})
		} else {
			dict.Set(d.t, key, d.value())
		}
	}
	*size = min(dict.Len(), 32)
	switch {
	case d.pairsHook != nil:
		return vm.Call(d.t, d.pairsHook, vm.NewList(pairs...))
	case d.objectHook != nil:
		return vm.Call(d.t, d.objectHook, dict)
	}
	return dict
}

// digits returns the end of the run of digits that starts at from.
func (d *decoder) digits(from int) int {
	for from < len(d.text) && d.text[from]-'0' < 10 {
		from++
	}
	return from
}

func (d *decoder) is(at int, c byte) bool { return at < len(d.text) && d.text[at] == c }

func (d *decoder) number() vm.Value {
	start, first := d.at, d.at
	if d.is(first, '-') {
		first++
	}
	end := d.digits(first)
	if end == first {
		d.fail("Expecting value", start)
	} else if d.text[first] == '0' {
		end = first + 1
	}
	whole := end
	if d.is(end, '.') && d.digits(end+1) > end+1 {
		end = d.digits(end + 1)
	}
	if d.is(end, 'e') || d.is(end, 'E') {
		exponent := end + 1
		if d.is(exponent, '+') || d.is(exponent, '-') {
			exponent++
		}
		if after := d.digits(exponent); after > exponent {
			end = after
		}
	}
	text := d.text[start:end]
	switch d.at = end; {
	case d.ujson:
		return ujsonNumber(d.t, text)
	case end > whole && d.floatHook != nil:
		return vm.Call(d.t, d.floatHook, vm.Str(strings.Clone(text)))
	case end > whole:
		f, _ := pystr.ParseFloat(text)
		return vm.Float(f)
	case d.intHook != nil:
		return vm.Call(d.t, d.intHook, vm.Str(strings.Clone(text)))
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return vm.Int(n)
	}
	return vm.Call(d.t, vm.IntType, vm.Str(text))
}

// string returns a copy, so that a kept field does not hold on to its whole document.
func (d *decoder) string() vm.Value {
	text, start := d.text, d.at+1
	for end := start; end < len(text); end++ {
		switch c := text[end]; {
		case c == '"':
			d.at = end + 1
			return d.t.Word(text[start:end])
		case c == '\\' || c < ' ':
			return d.escapedString()
		}
	}
	return d.fail("Unterminated string starting at", d.at)
}

func (d *decoder) escapedString() vm.Value {
	var out []byte
	for at := d.at + 1; at < len(d.text); at++ {
		if len(out) == cap(out) {
			d.t.Reserve(mem.Bytes(len(out)).Times(2))
		}
		switch c := d.text[at]; {
		case c == '"':
			d.at = at + 1
			return vm.Str(out)
		case c < ' ' && d.strict:
			d.fail("Invalid control character at", at)
		case c != '\\' || at+1 == len(d.text):
			out = append(out, c)
		case d.text[at+1] == 'u':
			r, size := d.unicodeEscape(at)
			out, at = utf8.AppendRune(out, r), at+size-1
		default:
			i := strings.IndexByte(`"\/bfnrt`, d.text[at+1])
			if i < 0 {
				d.fail(`Invalid \escape`, at)
			}
			out, at = append(out, "\"\\/\b\f\n\r\t"[i]), at+1
		}
	}
	return d.fail("Unterminated string starting at", d.at)
}

func (d *decoder) unicodeEscape(at int) (r rune, size int) {
	const length = len(`\u0000`)
	unit := func(at int) rune {
		code, err := strconv.ParseUint(d.text[at+2:min(at+length, len(d.text))], 16, 16)
		if err != nil || at+length >= len(d.text) {
			d.fail(`Invalid \uXXXX escape`, at+1)
		}
		return rune(code)
	}
	if r = unit(at); !utf16.IsSurrogate(r) {
		return r, length
	}
	if r < 0xdc00 && at+2*length < len(d.text) && strings.HasPrefix(d.text[at+length:], `\u`) {
		if r = utf16.DecodeRune(r, unit(at+length)); r != utf8.RuneError {
			return r, 2 * length
		}
	}
	if d.ujson {
		d.fail("Unpaired surrogate", at) // the other half may not have been read yet
	}
	panic(d.t.Abstain("a JSON string with half a surrogate pair is not supported"))
}
