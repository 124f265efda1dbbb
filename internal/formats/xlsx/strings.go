package xlsx

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// Overflow takes the shared strings that do not fit in memory. It answers many
// requests at once, which it can do by sorting. Its methods may use arena.Must.
type Overflow interface {
	// Add appends a string. All come before the first Fetch.
	Add(text []byte)
	// Fetch takes the positions that ask passes to request, and returns what gives their strings in that order.
	Fetch(ask func(request func(position int))) (next func() []byte)
}

// sharedStrings is the table of a workbook, or its first entries.
type sharedStrings struct {
	part     string
	complete bool
	// The first near of the count strings are in memory, with their ends listed backwards after them.
	near, count int
	text, ends  []byte
	far         *farStrings
}

// firstStrings is how many are read for a sheet that needs no more, such as the top of a long one.
const firstStrings = 1 << 12

// Shared is the text of a Shared cell, and lasts until the next call.
func (b *Book) Shared(number int64) ([]byte, error) {
	if number < int64(b.strings.near) {
		return b.String(number), nil
	}
	return b.farString(number)
}

func (b *Book) farString(number int64) (text []byte, err error) {
	defer arena.Recover(&err)
	return b.strings.far.at(int(number) - b.strings.near), nil
}

// String is the text of a Shared cell of a sheet that is Inlined. It is safe for concurrent use.
func (b *Book) String(number int64) []byte {
	t := &b.strings
	ends := t.ends[len(t.ends)-4*int(number)-8:]
	return t.text[binary.LittleEndian.Uint32(ends[4:]):binary.LittleEndian.Uint32(ends)]
}

// TextOf returns the text of a cell, shared or not, and whether it holds text.
func (b *Book) TextOf(c *Cell) ([]byte, bool) {
	if c.Kind == Shared {
		return b.String(c.Number), true
	}
	return c.Text, c.Kind == Text
}

// StringsRoom is memory enough for the book's shared strings, even if the first are read twice.
func (b *Book) StringsRoom() mem.Bytes {
	if part := b.parts[b.strings.part]; part != nil {
		return arena.Cost(mem.Bytes(2 * min(part.UncompressedSize64, math.MaxInt32)))
	}
	return 0
}

func (b *Book) loadStrings(needed int, pause func()) {
	t, store := &b.strings, b.store
	if needed > t.count && !t.complete && t.part != "" {
		limit := math.MaxInt
		if needed <= firstStrings {
			limit = firstStrings
		}
		store.reserve(&store.strings, store.Strings)
		b.readPausing(t.part, maxSheet, pause, func(s *scanner) { t.read(s, limit) })
	}
}

// loadStringsMeanwhile fills the time in which a sheet's scanner waits for its inflater with reading the strings,
// once the sheet is known to need them all. What it returns reads the rest.
func (b *Book) loadStringsMeanwhile(sheet *Sheet, s *scanner) (finish func()) {
	inflater, isAhead := s.in.(*ahead)
	// A larger table would outlast the waiting, and is quicker with a thread of its own.
	if table := b.parts[b.strings.part]; !isAhead || table == nil || table.UncompressedSize64 > b.parts[sheet.part].UncompressedSize64/4 {
		return func() {}
	}
	next, stop := iter.Pull(func(yield func(struct{}) bool) {
		b.loadStrings(sheet.strings, func() { yield(struct{}{}) })
	})
	inflater.meanwhile = func() (worked bool) {
		if sheet.strings > firstStrings {
			_, worked = next()
		}
		return worked
	}
	return stop
}

// read starts the table again. It takes the strings that are in memory from the old one,
// since sheets that were loaded refer to them.
func (t *sharedStrings) read(s *scanner, limit int) {
	free := s.store.strings
	if t.near > 0 && len(free) < len(t.text)+len(t.ends)+4 {
		free = nil // the old ones stay, and the rest overflow
	}
	old, unprefixed := *t, s.isMain(nil) && !s.hollow
	*t = sharedStrings{part: t.part}
	used, top := 0, len(free)-4
	if top >= 0 {
		clear(free[top:])
	}
	var own []byte
	for t.count < limit {
		text, ok := s.quickString(unprefixed)
		if !ok {
			if t.complete = !s.next(); t.complete {
				s.finish()
				break
			} else if !s.is("si") {
				s.fail("<%.40s> is not a string", s.name)
			}
			own = s.richText(own[:0])
			text = own
		}
		// openpyxl drops this wherever it is, meaning to undo the escape of an underscore.
		if escape := []byte("x005F_"); bytes.Contains(text, escape) {
			text = bytes.ReplaceAll(text, escape, nil)
		}
		switch t.count++; {
		case free == nil && t.count <= old.near:
			t.near++
		case t.far == nil && used+len(text)+4 <= top:
			used, top, t.near = used+copy(free[used:], text), top-4, t.near+1
			binary.LittleEndian.PutUint32(free[top:], uint32(used))
		case s.store.NewOverflow == nil:
			t.count, t.complete, limit = t.near, true, 0
		default:
			if t.far == nil {
				t.far = &farStrings{writer: &writer{store: s.store, spills: true}}
				defer t.far.buffer.Free(s.store.Arena)
			}
			t.far.append(text)
		}
	}
	if t.far != nil {
		t.far.flush()
	}
	if t.text, t.ends = old.text, old.ends; top >= 0 {
		t.text, t.ends, s.store.strings = free[:used], free[top:], free[used:top]
	}
}

// quickString reads a string of plain ASCII, or else nothing.
func (s *scanner) quickString(unprefixed bool) ([]byte, bool) {
	const start, end = "<si><t>", "</t></si>"
	if !unprefixed || !hasPrefix(s.rest, start) {
		return nil, false
	}
	in := s.rest[len(start):]
	n := literalEnd(in)
	if !hasPrefix(in[n:], end) {
		return nil, false
	}
	s.rest = in[n+len(end):]
	return in[:n], true
}

// Thrashing reports whether the sheet had better be Inlined.
func (s *Sheet) Thrashing() bool {
	t := &s.book.strings
	return s.strings > t.near && t.far.thrashing()
}

// Inlined returns the sheet with the text of each string that is not in memory written into its cell.
func (s *Sheet) Inlined() (_ *Sheet, err error) {
	defer arena.Recover(&err)
	t := &s.book.strings
	if s.strings <= t.near {
		return s, nil
	}
	if s.inlined == nil {
		w := &writer{store: s.book.store}
		defer w.buffer.Free(w.store.Arena)
		s.inlineStrings(w)
		inlined := *s
		inlined.strings, inlined.finger = t.near, 0
		inlined.stored(w)
		s.inlined = &inlined
	}
	return s.inlined, nil
}

func (s *Sheet) inlineStrings(w *writer) {
	t := &s.book.strings
	var c Cell
	next := t.far.fetch(func(request func(int)) {
		s.Each(func(_ int, row Row) bool {
			for row.Next(&c) {
				if c.Kind == Shared && int(c.Number) >= t.near {
					request(int(c.Number) - t.near)
				}
			}
			return true
		})
	})
	s.Each(func(number int, row Row) bool {
		for w.startRow(number); row.Next(&c); w.add(&c) {
			if c.Kind == Shared && int(c.Number) >= t.near {
				c.Kind, c.Text = Text, next()
			}
		}
		return true
	})
}
