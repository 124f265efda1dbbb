package sequences

import (
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/asciiset"
	"github.com/skilleffect/skilleffect/internal/formats/sequences"
	"github.com/skilleffect/skilleffect/internal/lib/codec"
	"github.com/skilleffect/skilleffect/internal/lib/pystr"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// origin is where some records lie, and how their titles and scores are read.
type origin struct {
	*store
	codec codec.Codec
	zero  byte
}

// title returns a title line without its first character and its trailing space.
func (o *origin) title(t *vm.Thread, text sequences.Text, line sequences.Span) string {
	t.Reserve(mem.Bytes(line.End - line.Start))
	title := asString(line.Append(make([]byte, 0, line.End-line.Start), text))
	if !pystr.IsASCII(title) {
		decoder := o.codec
		title, _ = decoder.Decode(t, title, true)
	}
	return pystr.Strip(title[1:], pystr.Right)
}

// seq is a Seq, whose letters are ASCII. They are held, or lie among blanks in
// size bytes of an origin, or else are a view of such letters.
type seq struct {
	held                string
	origin              *origin
	start, size, length int64
	bases               composition
	// view is also set on a long sequence with an origin, once a letter has been looked up in it.
	view *view
}

// composition counts the A, C, G and T of a sequence whose other letters are N, as its parser found
// them. It spares the commonest questions a second read. The first count is one too many, or 0 if nothing is known.
type composition [4]uint32

func (c *composition) count(found *sequences.Record) {
	if b := &found.Bases; found.Pure && b.All < math.MaxUint32 {
		c[0], c[1], c[2], c[3] = uint32(b.A+1), uint32(b.C), uint32(b.G), uint32(b.T)
	} else {
		*c = composition{}
	}
}

// of is how often a letter occurs among length of them.
func (c *composition) of(letter byte, length int64) int64 {
	switch letter {
	case 'A':
		return int64(c[0] - 1)
	case 'C':
		return int64(c[1])
	case 'G':
		return int64(c[2])
	case 'T':
		return int64(c[3])
	case 'N':
		return length - int64(c[0]-1+c[1]+c[2]+c[3])
	}
	return 0
}

// view is a long run of letters from a store, perhaps changed one by one and reversed.
type view struct {
	store    *store
	layout   sequences.Layout
	from     int64
	table    *letterTable
	reversed bool
}

// letterTable maps each ASCII character to another.
type letterTable [128]byte

func heldSeq(letters string) seq { return seq{held: letters, length: int64(len(letters))} }

func newSeq(letters string) *seq {
	s := heldSeq(letters)
	return &s
}

// isLong reports whether the letters are best taken a piece at a time.
func (s *seq) isLong() bool { return s.view != nil || s.origin != nil && s.length > s.origin.short }

func (s *seq) span() sequences.Span { return sequences.Span{Start: s.start, End: s.start + s.size} }

// whole returns the letters of a sequence that is not long.
func (s *seq) whole(t *vm.Thread) string {
	o := s.origin
	if o == nil || s.length == 0 {
		return s.held
	}
	at := place{o.store, s.start}
	for i := range o.recent {
		if o.recent[i].place == at {
			return o.recent[i].letters
		}
	}
	letters := asString(lettersIn(t, o.store, s.span(), s.length))
	o.recent[o.next], o.next = compacted{at, letters}, (o.next+1)%recentCount
	return letters
}

// glimpse is read, but the result may be good only until the next call.
func (s *seq) glimpse(t *vm.Thread, from, to int64) string {
	o := s.origin
	if o == nil || from == to || s.isLong() {
		return s.read(t, from, to)
	}
	if at := (place{o.store, s.start}); o.glimpsedAt != at {
		o.glimpsed = appendLetters(slices.Grow(o.glimpsed[:0], int(o.short)+asciiset.Slack), o.store, s.span())
		o.glimpsedAt = at
	}
	return asString(o.glimpsed[from:to])
}

// viewed returns the view of a long sequence. One with uneven lines is copied to scratch without them.
func (s *seq) viewed() *view {
	if s.view != nil {
		return s.view
	}
	o := s.origin
	at := place{o.store, s.start}
	if s.view = o.layouts[at]; s.view != nil {
		return s.view
	}
	layout, even := sequences.Measure(o.store, s.span(), s.length)
	v := &view{store: o.store, layout: layout}
	if !even {
		var out builder
		var letters []byte
		for piece := range s.span().Pieces(o.store) {
			letters = sequences.AppendLetters(letters[:0], piece)
			out.add(o.t, asString(letters))
		}
		v = out.seq(o.t).view
	}
	if len(o.layouts) >= maxLayouts {
		clear(o.layouts)
	}
	s.view, o.layouts[at] = v, v
	return v
}

// prepared comes before s is read into a builder, since its first reading may use scratch.
func (s *seq) prepared() *seq {
	if s.isLong() {
		s.viewed()
	}
	return s
}

// spanOf is where the letters [from, to) of a view of some length lie.
func (v *view) spanOf(from, to, length int64) sequences.Span {
	if v.reversed {
		from, to = length-to, length-from
	}
	return v.layout.Span(v.from+from, v.from+to)
}

// read returns the letters [from, to).
func (s *seq) read(t *vm.Thread, from, to int64) string {
	switch {
	case from == to:
		return ""
	case !s.isLong():
		return s.whole(t)[from:to]
	case s.origin != nil && to-from == s.length:
		return asString(lettersIn(t, s.origin.store, s.span(), s.length))
	}
	v := s.viewed()
	t.Reserve(mem.Bytes(to - from))
	out, span := make([]byte, 0, to-from), v.spanOf(from, to, s.length)
	for piece := range span.Pieces(v.store) {
		if v.layout.Gap == 0 {
			out = append(out, piece...) // what a program built may hold blanks
		} else {
			out = sequences.AppendLetters(out, piece)
		}
	}
	return rewrite(out, v.table, v.reversed)
}

func rewrite(letters []byte, table *letterTable, reversed bool) string {
	if table != nil {
		for i, c := range letters {
			letters[i] = table[c&0x7f]
		}
	}
	if reversed {
		slices.Reverse(letters)
	}
	return asString(letters)
}

// pieceLength is a multiple of a codon and of a line of output.
const pieceLength = 60 * 256

// pieces yields the letters [from, to) in order.
func (s *seq) pieces(t *vm.Thread, from, to int64) iter.Seq[string] {
	return func(yield func(string) bool) {
		for ; from < to && yield(s.read(t, from, min(from+pieceLength, to))); from += pieceLength {
			t.Tick()
		}
	}
}

// tally counts the letters that are in a set, without copying any.
func (s *seq) tally(set sequences.Set) (count int64) {
	var text *store
	span := s.span()
	switch v := s.view; {
	case s.bases[0] != 0:
		for _, letter := range []byte("ACGTN") {
			if set.Has(letter) {
				count += s.bases.of(letter, s.length)
			}
		}
		return count
	case s.origin != nil:
		text, set = s.origin.store, set.Without(sequences.Blanks)
	case v == nil:
		return int64(sequences.Count(asBytes(s.held), &set))
	default:
		var before sequences.Set
		for c := range byte(len(letterTable{})) {
			if v.table == nil && set.Has(c) || v.table != nil && set.Has(v.table[c]) {
				before.Add(c)
			}
		}
		if text, span, set = v.store, v.spanOf(0, s.length, s.length), before; v.layout.Gap > 0 {
			set = set.Without(sequences.Blanks)
		}
	}
	for piece := range span.Pieces(text) {
		count += int64(sequences.Count(piece, &set))
	}
	return count
}

// changed returns the sequence with each letter looked up in a table, which may be nil, and perhaps reversed.
func (s *seq) changed(t *vm.Thread, table *letterTable, reversed bool) *seq {
	if !s.isLong() {
		t.Reserve(mem.Bytes(s.length))
		return newSeq(rewrite([]byte(s.whole(t)), table, reversed))
	}
	v := *s.viewed()
	if v.reversed = v.reversed != reversed; v.table == nil {
		v.table = table
	} else if table != nil {
		both := *v.table
		rewrite(both[:], table, false)
		v.table = &both
	}
	return &seq{length: s.length, view: &v}
}

// slice returns the letters start + i*step for i below count.
func (s *seq) slice(t *vm.Thread, start, step, count int64) *seq {
	switch {
	case count == 0:
		return newSeq("")
	case step < 0:
		return s.slice(t, start+(count-1)*step, -max(step, -s.length), count).changed(t, nil, true)
	case step > 1 && count > 1:
		var out builder
		for perPiece := max(pieceLength/step, 1); count > 0; {
			n := min(count, perPiece)
			piece, picked := s.read(t, start, start+(n-1)*step+1), make([]byte, n)
			for i := range picked {
				picked[i] = piece[int64(i)*step]
			}
			out.add(t, asString(picked))
			start, count = start+n*step, count-n
		}
		return out.seq(t)
	case !s.isLong():
		// A copy, so that keeping a few letters does not keep them all.
		t.Reserve(mem.Bytes(count))
		return newSeq(strings.Clone(s.read(t, start, start+count)))
	case count <= s.viewed().store.short:
		return newSeq(s.read(t, start, start+count))
	}
	v := *s.viewed()
	if v.reversed {
		start = s.length - start - count
	}
	v.from += start
	return &seq{length: count, view: &v}
}

// builder makes a sequence, in scratch once it is long. No Python may run until it is done.
type builder struct {
	held          []byte
	start, length int64
	spilled       bool
}

// resume starts from s if it is the last thing in scratch, so that a sum that grows in a loop is not copied each time.
func (b *builder) resume(t *vm.Thread, s *seq) bool {
	v := s.view
	if v == nil || v.store != sharedOf(t).scratch || v.layout.Gap != 0 || v.table != nil || v.reversed {
		return false
	}
	if start := v.layout.Start + v.from; start+s.length == t.Env().Scratch.Size() {
		*b = builder{start: start, length: s.length, spilled: true}
	}
	return b.spilled
}

func (b *builder) add(t *vm.Thread, letters string) {
	t.Reserve(mem.Bytes(len(letters)))
	b.held, b.length = append(b.held, letters...), b.length+int64(len(letters))
	if sh := sharedOf(t); b.length > sh.short {
		if at := sh.spill(b.held); !b.spilled {
			b.start, b.spilled = at, true
		} else if at+int64(len(b.held)) != b.start+b.length {
			panic("sequences: scratch was written to while a sequence was built")
		}
		b.held = b.held[:0]
	}
}

func (b *builder) seq(t *vm.Thread) *seq {
	if !b.spilled {
		return newSeq(asString(b.held))
	}
	return &seq{length: b.length, view: &view{store: sharedOf(t).scratch, layout: sequences.Layout{Start: b.start, Width: b.length}}}
}
