package sequences

import (
	"bufio"
	"errors"
	"io"
	"unsafe"

	"github.com/klauspost/compress/gzip"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/lib/codec"
	"github.com/skilleffect/skilleffect/internal/lib/pystr"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/vm"
)

const (
	// chunk is how much CPython decodes at a time.
	chunk = 8192
	// lookahead is checked beyond what a parser has seen, so that no error that CPython would have met is missed.
	lookahead = 3 * chunk
	// inflater covers the history, the tables and the input of a gzip reader.
	inflater = 112 * mem.KiB
)

func inflatedSize(config ir.Config) int64 { return windowSize(config) + lookahead }

// asString is data as a string, for bytes that do not change while it is in use.
func asString(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

func asBytes(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// validator checks that a text is valid in its encoding.
type validator struct {
	name    string
	codec   codec.Codec
	partial string
}

func (v *validator) check(t *vm.Thread, data []byte, final bool) {
	if !v.codec.Faithful() && !pystr.IsASCII(asString(data)) {
		t.AbstainHint("save it as UTF-8", "%s is not ASCII, and parsing it in this encoding is not supported", v.name)
	}
	var rest string
	if t.Try(func() { _, rest = v.codec.Decode(t, v.partial+asString(data), final) }) != nil {
		t.AbstainHint("pass the encoding that the file was saved in", "%s is not valid in its encoding, and where CPython would raise is not known", v.name)
	}
	v.partial = string(asBytes(rest))
}

// plain is one pass over a file that is its own text.
type plain struct {
	*store
	validator
	checked int64
}

func (p *plain) From(offset, want int64) []byte {
	// Checking moves the windows, so it comes before the bytes are handed out.
	for p.checked < min(offset+1+lookahead, p.size) {
		data := p.store.From(p.checked, p.size)
		p.checked += int64(len(data))
		p.reached = max(p.reached, p.checked)
		p.check(p.t, data, p.checked == p.size)
	}
	data := p.store.From(offset, want)
	if p.checked < p.size {
		data = data[:min(int64(len(data)), p.checked-lookahead-offset)]
	}
	return data
}

// inflated is one pass over a gzip file. It holds the current record, and moves one that is too long to scratch.
type inflated struct {
	*store
	validator
	fetched int64
	stream  io.Reader
	// buffer holds the text from base on.
	buffer []byte
	base   int64
	ended  bool
	// keep is where the current record starts. If that is before base, it lies in scratch, moved by shift.
	keep, shift int64
}

// Read gives the compressed bytes.
func (z *inflated) Read(p []byte) (int, error) {
	n := copy(p, z.store.From(z.fetched, z.size))
	z.fetched += int64(n)
	if z.reached = max(z.reached, z.fetched); n == 0 {
		return 0, io.EOF
	}
	return n, nil
}

func (z *inflated) From(offset, want int64) []byte {
	if offset < z.base {
		data := z.scratch.From(offset+z.shift, want)
		return data[:min(int64(len(data)), z.base-offset)]
	}
	for !z.ended && offset-z.base >= int64(len(z.buffer)-lookahead) {
		z.fill(offset)
	}
	if z.ended {
		return z.buffer[offset-z.base:]
	}
	return z.buffer[offset-z.base : len(z.buffer)-lookahead]
}

// fill inflates more, for a parser that has come to offset.
func (z *inflated) fill(offset int64) {
	t := z.t
	if z.stream == nil {
		size := inflatedSize(t.Program().Config)
		t.Reserve(mem.Bytes(size) + inflater)
		stream, err := gzip.NewReader(bufio.NewReaderSize(z, 16<<10))
		if z.finish(err) {
			return
		}
		z.stream, z.buffer = stream, make([]byte, 0, size)
	}
	if z.keep > z.base {
		z.drop(z.keep)
	} else if len(z.buffer) == cap(z.buffer) {
		z.spillTo(offset)
	}
	for len(z.buffer) < cap(z.buffer) {
		free := z.buffer[len(z.buffer):cap(z.buffer)]
		n, err := z.stream.Read(free)
		z.buffer = z.buffer[:len(z.buffer)+n]
		if z.check(t, free[:n], false); z.finish(err) {
			return
		}
	}
}

// finish reports whether err is the end of the text.
func (z *inflated) finish(err error) bool {
	if z.ended = errors.Is(err, io.EOF); z.ended {
		z.stream = nil
		z.check(z.t, nil, true)
	} else if err != nil {
		z.t.AbstainHint("check the file with gzip -t", "%s is damaged or is not a gzip file: %v", z.name, err)
	}
	return z.ended
}

func (z *inflated) drop(to int64) {
	z.buffer, z.base = z.buffer[:copy(z.buffer, z.buffer[to-z.base:])], to
}

func (z *inflated) spillTo(offset int64) {
	z.shift = z.spill(z.buffer[:offset-z.base]) - z.base
	z.drop(offset)
}

// release ends the current record, and reports whether it lies in scratch. If not, it can be read until the next one is.
func (z *inflated) release(end int64) (spilled bool) {
	if spilled = z.keep < z.base; spilled {
		z.spillTo(end)
	}
	z.keep = end
	return spilled
}
