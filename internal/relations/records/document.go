package records

import (
	"unsafe"

	format "github.com/skilleffect/skilleffect/internal/formats/json"
	"github.com/skilleffect/skilleffect/internal/lib/json"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// maxLevels is how deep in a document an array may be and still become a view.
const maxLevels = 8

// document walks the outer levels of a large JSON document.
type document struct {
	t       *vm.Thread
	in      *Input
	scanner format.Scanner
	buffer  []byte
	// text is what has been read from at on.
	text string
	at   int64
}

// Document is json.load of a file from start. Its large arrays are views.
func Document(t *vm.Thread, in *Input, start int64) vm.Value {
	in.Witness.Counts[viewedCount] += in.Size - start
	t.Reserve(format.BlockText)
	d := &document{t: t, in: in, buffer: make([]byte, min(format.BlockText, in.Size)), at: start}
	v, ended := d.value(0)
	if ended {
		d.end(d.at)
	}
	return v
}

func (d *document) refuse() { d.in.check(d.t, &format.Refusal{Offset: d.at}, true) }

// end checks that only white space follows the document.
func (d *document) end(offset int64) {
	if d.at, d.text = offset, ""; d.peek() != 0 || d.at != d.in.Size {
		d.refuse()
	}
}

func (d *document) fill() {
	data := d.in.read(d.t, d.buffer[:min(int64(len(d.buffer)), d.in.Size-d.at)], d.at)
	d.text = unsafe.String(unsafe.SliceData(data), len(data))
}

func (d *document) skip(n int) {
	d.text, d.at = d.text[n:], d.at+int64(n)
	d.in.Witness.Counts[checkedCount] += int64(n)
}

// peek skips white space and returns the next byte, or 0 at the end.
func (d *document) peek() byte {
	for d.skip(d.scanner.Space(d.text, 0)); d.text == ""; d.skip(d.scanner.Space(d.text, 0)) {
		if d.t.Tick(); d.at == d.in.Size {
			return 0
		}
		d.fill()
	}
	return d.text[0]
}

func (d *document) take(c byte) bool {
	if d.peek() != c {
		return false
	}
	d.skip(1)
	return true
}

// small decodes the next value, or returns nil unless it is valid and fits the buffer.
func (d *document) small() vm.Value {
	d.peek()
	for range 2 {
		// A number may go on past the text.
		if end := d.scanner.Value(d.text, 0); end >= 0 && (end < len(d.text) || d.at+int64(end) == d.in.Size) {
			defer d.skip(end)
			return json.DecoderOf(d.t).Accepted(d.text[:end])
		}
		d.fill()
	}
	return nil
}

// value reads the next value. It reports false for an array at the top, which is not read until the program does.
func (d *document) value(level int) (v vm.Value, ended bool) {
	if v := d.small(); v != nil {
		return v, true
	}
	switch {
	case level == maxLevels:
	case d.take('['):
		s := newSource(d.t, d.in, d.at)
		if level == 0 {
			s.atEnd = d.end
			return vm.ViewOf(d.t, s), false
		}
		s.atEnd = func(offset int64) { d.at, d.text = offset, "" }
		list := vm.ViewOf(d.t, s)
		list.Len()
		return list, true
	case d.take('{'):
		dict := new(vm.Dict)
		for more := true; more; more = d.take(',') {
			key, ok := d.small().(vm.Str)
			if !ok || !d.take(':') {
				d.refuse()
			}
			v, _ := d.value(level + 1)
			dict.Set(d.t, key, v)
		}
		if d.take('}') {
			return dict, true
		}
	}
	d.refuse()
	return nil, false
}
