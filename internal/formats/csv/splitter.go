package csv

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/mem"
)

const (
	minimumWindow = 16 << 10
	// maximumWindow keeps every position within 32 bits.
	maximumWindow = 1 << 30
	// maximumPiece keeps a piece and its index in the processor's cache. It is
	// below readChars, so that a piece has at most one seam.
	maximumPiece = 224 << 10
)

// buffers are the sizes of one thread's memory.
type buffers struct {
	// record is the longest record that is sure to fit, and piece the most text that starts records.
	record, piece int
	// ends is how many fields an index holds.
	ends int
}

func buffersFor(window mem.Bytes) buffers {
	record := int(min(max(window, minimumWindow), maximumWindow)) &^ (page - 1)
	return buffers{record: record, piece: min(record/8*7&^(page-1), maximumPiece), ends: record / 4}
}

func (b buffers) text() int { return b.piece + b.record + page + slack }
func (b buffers) size() int { return b.text() + b.record + slack + 4*b.ends }

// Bound is the arena memory that reading takes with this window and these threads.
func (in *Input) Bound(window mem.Bytes, threads int) mem.Bytes {
	return arena.Cost(mem.Bytes(buffersFor(window).size())).Times(int64(in.threads(window, threads)))
}

// threads is how many of those offered are of use.
func (in *Input) threads(window mem.Bytes, offered int) int {
	if in.Sequential() {
		return 1
	}
	return int(max(min(int64(offered), in.Size/int64(buffersFor(window).piece)+1), 1))
}

// splitter turns the text in one window into fields.
type splitter struct {
	window
	machine machine
	layout  *Layout
	sizes   buffers
	memory  []byte
	// limit is the last position in the window at which a line of this piece may start.
	limit  int
	fields fields
	// invalid is the first encoding error, where that does not stop the reading.
	invalid error
}

func newSplitter(a *arena.Arena, in *Input, d *Dialect, layout *Layout, sizes buffers) (*splitter, error) {
	memory, err := a.Alloc(sizes.size())
	if err != nil {
		return nil, err
	}
	s := &splitter{machine: newMachine(d), layout: layout, sizes: sizes, memory: memory}
	s.window = window{input: in, buf: memory[:sizes.text()]}
	rest := memory[sizes.text():]
	s.machine.ends = arena.View[uint32](rest[:4*sizes.ends])
	s.machine.out = rest[4*sizes.ends:][:0:sizes.record]
	s.machine.keep, s.fields.width = layout.Width, layout.Width
	return s, nil
}

// run is a stretch of regular rows.
type run struct {
	start, end  int
	rows, chars int64
}

// regular indexes the rows from start up to the first that ends at or after
// limit, and reports whether the text is regular and the index holds them all.
// It needs no Place, so threads do it at the same time.
func (s *splitter) regular(start, limit int) (run, bool, error) {
	d := s.machine.Dialect
	if d.Whitespace || d.SkipInitialSpace {
		return run{}, false, nil
	}
	x := indexer{delimiter: uint64(d.Delimiter), quote: uint64(d.Quote), afterSeparator: 1}
	ends := append(s.machine.ends[:0], uint32(start-1))
	limit = max(min(limit, s.n-1), start)
	end, ends := x.index(s.buf, start, limit, ends)
	if end < limit || x.irregular != 0 {
		return run{}, false, nil
	}
	for end == limit || x.inQuotes != 0 {
		feed, err := s.findFeed(end, start)
		if feed < 0 || err != nil {
			return run{}, false, err
		}
		if end, ends = x.index(s.buf, end, feed+1, ends); end <= feed || x.irregular != 0 {
			return run{}, false, nil
		}
	}
	end = min(end, s.n)
	text := s.buf[start:end]
	r := run{start: start, end: end, rows: int64(x.lines), chars: int64(len(text))}
	if len(ends)-1 != int(x.lines)*s.layout.Width || !s.aligned(ends) || d.Comment != 0 && bytes.IndexByte(text, d.Comment) >= 0 {
		return run{}, false, nil
	}
	if d.Strict && x.quotes != 0 && !d.closedCleanly(text) {
		return run{}, false, nil
	}
	if x.nonASCII != 0 {
		var valid bool
		if r.chars, valid = s.input.Encoding.measure(text); !valid {
			return run{}, false, nil
		}
	}
	s.fields = fields{text: s.buf, ends: ends, width: s.layout.Width, doubled: x.doubled != 0, returns: x.returns != 0}
	if x.quotes != 0 {
		s.fields.quote = d.Quote
	}
	return r, true, nil
}

// findFeed returns the first line feed at or after from, or -1 if the window
// cannot reach one. It supplies one at the end of the input.
func (s *splitter) findFeed(from, start int) (int, error) {
	for from <= s.n {
		if i := bytes.IndexByte(s.buf[from:s.n], '\n'); i >= 0 {
			return from + i, nil
		}
		if from = s.n; s.eof {
			s.buf[s.n] = '\n'
			return s.n, nil
		}
		if grown, err := s.grow(max(start, s.limit)); !grown || err != nil {
			return -1, err
		}
	}
	return -1, nil
}

// aligned reports whether every row ends a line, and none is blank or indented.
func (s *splitter) aligned(ends []uint32) bool {
	text, width, delimiter := s.buf, s.layout.Width, s.machine.Delimiter
	start := ends[0] + 1
	for i := width; i < len(ends); i += width {
		if c := text[start]; c <= ' ' && c != delimiter || text[ends[i]] != '\n' {
			return false
		}
		start = ends[i] + 1
	}
	return true
}

// accept moves at past a run that starts there, or up to the limit, unless its rows need counting one by one.
func (s *splitter) accept(at *Place, r run) bool {
	if at.Offset != s.base+int64(r.start) || s.machine.skipsFrom(at.Lines) {
		return false
	}
	if left := s.layout.Limit - at.Rows; r.rows > left {
		s.fields = s.fields.cut(int(left))
		r.rows, r.end = left, int(s.fields.ends[len(s.fields.ends)-1])+1
		r.chars = s.input.Encoding.chars(s.buf[r.start:r.end])
	}
	s.fields.first = at.Rows
	*at = Place{Offset: s.base + int64(r.end), Chars: at.Chars + r.chars, Lines: at.Lines + r.rows, Rows: at.Rows + r.rows}
	return true
}

// finished reports whether the table ends at a place.
func (s *splitter) finished(at Place) bool {
	return at.Rows == s.layout.Limit || s.eof && at.Offset >= s.base+int64(s.n)
}

// within reports whether a line of this piece starts at a place.
func (s *splitter) within(at Place) bool {
	return at.Offset <= s.base+int64(s.limit) && !s.finished(at)
}

// split indexes as many of the piece's rows as fit, from at, and moves at past them.
func (s *splitter) split(at *Place, tryRegular bool) error {
	start := int(at.Offset - s.base)
	// The second limit is for text that is dense with fields.
	for i, limit := range []int{s.limit, start + s.sizes.ends/2} {
		if i == 0 && !tryRegular || limit > s.limit {
			continue
		}
		if r, ok, err := s.regular(start, limit); err != nil || ok && s.accept(at, r) {
			return err
		}
	}
	return s.exact(at)
}

// exact is split by the state machine.
func (s *splitter) exact(at *Place) error {
	m, from := &s.machine, *at
	m.reset()
	m.read(&s.window)
	s.findSeam(from)
	var err error
	for full := false; !full && err == nil && s.within(*at); {
		full, err = s.nextLine(at)
	}
	s.fields = fields{text: s.memory[len(s.memory)-cap(m.out)-slack:], ends: m.ends, width: s.layout.Width, first: from.Rows}
	if m.Strict {
		s.fields.quote, s.fields.doubled = m.Quote, true
	}
	return s.settle(from, at, err)
}

// settle checks and counts the characters between two places. An error among
// them comes before the one that stopped the machine, if any.
func (s *splitter) settle(from Place, to *Place, stopped error) error {
	end := int(to.Offset - s.base)
	to.Chars = from.Chars + s.input.Encoding.chars(s.buf[from.Offset-s.base:end])
	if syntax := (*SyntaxError)(nil); errors.As(stopped, &syntax) {
		syntax.Until = *to
	}
	invalid := s.checkText(from, end)
	if invalid != nil && s.input.Encoding != Bytes {
		return invalid
	}
	if invalid != nil && s.machine.hasNUL && from.Offset > 0 {
		return &UnsupportedError{Cause: invalid.Error() + ", and a NUL byte may hide it from pandas", Hint: "pass the encoding that the file was saved in"}
	}
	if s.invalid == nil {
		s.invalid = invalid
	}
	return stopped
}

// findSeam finds the first position after a place at which pandas starts a read.
func (s *splitter) findSeam(at Place) {
	i, wanted := int(at.Offset-s.base), readChars-int(at.Chars%readChars)
	for wanted > 0 && i+wanted <= s.n {
		i, wanted = i+wanted, wanted-int(s.input.Encoding.chars(s.buf[i:i+wanted]))
	}
	for s.input.Encoding != Bytes && i < s.n && !utf8.RuneStart(s.buf[i]) {
		i++
	}
	s.machine.seam = i + wanted
}

// readLine runs the machine on the line at a place, reading on if need be, and
// returns where it ends. If the result is needRoom, other rows are in the way.
func (s *splitter) readLine(at *Place) (int, outcome, error) {
	m, start := &s.machine, int(at.Offset-s.base)
	next, result := start, needText
	if start < s.n {
		next, result = m.line(start, at.Lines)
	} else if s.eof {
		return start, ignored, nil
	}
	for result == needText {
		grown, err := s.grow(start)
		if err != nil {
			return start, result, err
		}
		if !grown {
			return start, result, s.errWindow(*at)
		}
		if m.read(&s.window); start == s.n && s.eof {
			return start, ignored, nil
		}
		next, result = m.line(start, at.Lines)
	}
	switch {
	case result == openQuote:
		at.Offset = s.base + int64(next)
		return next, result, &SyntaxError{Line: at.Lines + 1}
	case result == erratic && m.Strict:
		return next, result, errIrregular(at.Lines + 1)
	case result == erratic:
		return next, result, errErratic(at.Lines + 1)
	case result == needRoom && len(m.ends) == 1:
		return next, result, s.errWindow(*at)
	}
	return next, result, nil
}

func (s *splitter) errWindow(at Place) error {
	return &WindowError{Line: at.Lines + 1, Window: mem.Bytes(s.sizes.record)}
}

// nextLine adds the line at a place to the index, or reports that the index is full.
func (s *splitter) nextLine(at *Place) (full bool, err error) {
	m, layout := &s.machine, s.layout
	next, result, err := s.readLine(at)
	if err != nil || result == needRoom || s.base+int64(next) == at.Offset {
		return result == needRoom, err
	}
	if result == record && m.fields != layout.Width {
		long := m.fields > layout.Width && layout.Long != CutLongRows
		switch startsChunk := (at.Rows > 0 || layout.Continues) && at.Rows%layout.ChunkRows == 0; {
		case startsChunk && (long || layout.Unanchored && m.fields < layout.Width):
			return false, &UnsupportedError{
				Cause: fmt.Sprintf("line %d has %d fields, not %d, and starts one of the chunks in which pandas reads, where it goes unchecked", at.Lines+1, m.fields, layout.Width),
				Hint:  "pass low_memory=False",
			}
		case long:
			m.drop(layout.Width)
			if result = ignored; layout.Long == FailLongRows {
				err = &SyntaxError{Line: at.Lines + 1, Want: layout.Width, Got: m.fields}
			}
		case !m.pad():
			if len(m.ends) == 1 {
				return false, s.errWindow(*at)
			}
			return true, nil
		}
	}
	at.Offset, at.Lines = s.base+int64(next), at.Lines+1
	if result == record {
		at.Rows++
	}
	return false, err
}
