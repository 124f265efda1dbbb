package text

import (
	"cmp"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/lib/pystr"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/relations/records"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// reader is CPython's TextIOWrapper, or its BufferedReader in binary mode.
type reader struct {
	mode
	*source
	// ready is text that the program has not taken yet.
	ready string
	// partial is the start of a character, and heldReturn a "\r" that "\n" may follow.
	partial    string
	heldReturn bool
	// offChunk says that CPython's chunks are no longer these, and broken that one raised.
	offChunk, broken bool
	// long holds a line that is not in one piece in the file's text.
	long []byte
	// feed, if set, has the stream. It is next asked for at the position feedAt.
	feed            *records.Feed
	feedAt, feedGap int64
	cells           records.Cells
}

// longLine is more than a chunk's text or the feed's longest line. A longer one is in no buffer.
const longLine = 128 << 10

func asString(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

// convert decodes data and deals with its newlines.
func (r *reader) convert(t *vm.Thread, data string, final bool) (text string) {
	if r.binary {
		return data
	}
	if r.broken {
		t.Abstain("reading on after a UnicodeDecodeError is not supported")
	}
	decode := func() { text, r.partial = r.codec.Decode(t, r.partial+data, final) }
	r.broken = true
	if !r.offChunk && !r.compressed {
		decode()
	} else if t.Try(decode) != nil {
		t.AbstainHint("pass the encoding that the file was saved in", "%s is not valid in its encoding, and where CPython would raise is not known", r.path)
	}
	r.broken = false
	if r.newline == "\n" {
		return text
	}
	if r.heldReturn && (text != "" || final) {
		text, r.heldReturn = "\r"+text, false
	}
	if !final && strings.HasSuffix(text, "\r") {
		text, r.heldReturn = text[:len(text)-1], true
	}
	if r.newline == translated && strings.Contains(text, "\r") {
		t.Reserve(mem.Bytes(len(text)))
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	}
	return text
}

// fill makes ready not empty, unless the file is at its end.
func (r *reader) fill(t *vm.Thread) bool {
	for r.stopFeed(); r.ready == "" && (!r.ended || r.broken); {
		data := r.next(t)
		// Whatever leaves ready is copied, so it may point into the chunk.
		r.ready = r.convert(t, asString(data), len(data) == 0)
		r.partial = strings.Clone(r.partial)
	}
	return r.ready != ""
}

// take cuts n bytes from ready.
func (r *reader) take(n int) (text string) {
	text, r.ready = r.ready[:n], r.ready[n:]
	return text
}

// lineEnd is the length of the first line in ready, or 0 if it does not end there.
func (r *reader) lineEnd() int {
	end := strings.IndexByte(r.ready, '\n') + 1
	if r.binary || r.newline != "" {
		return end
	}
	if at := strings.IndexByte(r.ready[:cmp.Or(end, len(r.ready))], '\r'); at >= 0 && at+2 != end {
		return at + 1
	}
	return end
}

// line is readline. Unless it is a longLine, the result is good only until the next read.
func (r *reader) line(t *vm.Thread) string {
	if r.feed == nil && r.position >= r.feedAt && !r.ended && !r.broken {
		r.startFeed(t)
	}
	if r.feed != nil {
		if line := r.fedLine(); line != "" {
			r.witness.Rows++
			return line
		}
	}
	var long builtins.Text
	for r.fill(t) {
		end := r.lineEnd()
		if end > 0 && long.Len() == 0 {
			r.witness.Rows++
			return r.take(end)
		} else if end > 0 {
			long.Add(t, r.take(end))
			break
		}
		long.Add(t, r.take(len(r.ready)))
	}
	if long.Len() > 0 {
		r.witness.Rows++
	}
	return long.String()
}

// some is read(n).
func (r *reader) some(t *vm.Thread, n int) string {
	// CPython asks for more than a chunk if n characters may need it.
	r.offChunk = r.offChunk || n > chunk/utf8.UTFMax/2
	var out builtins.Text
	for n > 0 && r.fill(t) {
		end, count := min(n, len(r.ready)), min(n, len(r.ready))
		if !r.binary {
			end = pystr.Offset(r.ready, n)
			count = utf8.RuneCountInString(r.ready[:end])
		}
		out.Add(t, r.take(end))
		n -= count
	}
	return out.String()
}

// rest is read(), which CPython decodes in one piece.
func (r *reader) rest(t *vm.Thread) string {
	var data builtins.Text
	r.stopFeed()
	r.ready = strings.Clone(r.ready)
	if !r.compressed && !r.ended {
		size := min(r.size, r.size-r.position)
		t.Reserve(mem.Bytes(size))
		data.Grow(int(size))
	}
	for piece := r.next(t); len(piece) > 0; piece = r.next(t) {
		data.Add(t, string(piece))
	}
	text := r.convert(t, data.String(), true)
	if r.ready != "" {
		t.Reserve(mem.Bytes(len(text)))
	}
	return r.take(len(r.ready)) + text
}
