package engine

import (
	"math"
	"slices"
	"unsafe"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// Limits on the size of a stored chunk.
const (
	minChunkBytes = 4 << 10
	maxChunkBytes = 256 << 10
)

func costOf(size int) int { return int(arena.Cost(mem.Bytes(size))) }

// Builder collects a column of any length in bounded memory. Its first error
// sticks, and is returned when it is attached to rows.
type Builder struct {
	typ    column.Type
	values *spool
	err    error

	chunkBytes int
	// memory begins with the codes of packedRows rows. Block is the rest of it.
	memory     []byte
	packing    packing
	packedRows int
	// packedNulls is set if any of those is null.
	packedNulls bool
	// block stages up to capacity plain rows: their values, their null flags, then text.
	block          []byte
	capacity, rows int
	text           int
	textPerRow     int
}

// NewBuilder returns an empty builder. Attach it to rows, or discard it.
func (s *Session) NewBuilder(typ column.Type) *Builder { return s.newBuilder(typ, 4) }

// newBuilder returns one of several builders that share the buffer budget.
func (s *Session) newBuilder(typ column.Type, sharing int) *Builder {
	size := min(max(s.bufferBudget()/sharing, minChunkBytes), maxChunkBytes) &^ (minChunkBytes - 1)
	return &Builder{typ: typ, values: s.newSpool(typ), chunkBytes: size}
}

func (s *Session) maxKeptAtOnce() int { return max(s.bufferBudget()/minChunkBytes, 1) }

// Len is the number of values appended.
func (b *Builder) Len() int64 { return b.values.rows + int64(b.packedRows+b.rows) }

// Discard frees the buffer. It does nothing to a builder that was attached.
func (b *Builder) Discard() {
	b.values.session.arena.Free(b.memory)
	b.memory, b.block, b.capacity, b.rows, b.text = nil, nil, 0, 0, 0
}

func (b *Builder) nulls() []byte    { return b.block[b.capacity*storedWidth(b.typ):][:b.capacity] }
func (b *Builder) textRoom() []byte { return b.block[b.capacity*(storedWidth(b.typ)+1):] }

// makeRoom ensures space for one more row with the given amount of text.
func (b *Builder) makeRoom(text int) bool {
	if b.rows < b.capacity && b.text+text <= len(b.textRoom()) {
		return true
	}
	b.flush()
	width := storedWidth(b.typ) + 1
	packedBytes := (b.packedRows*int(b.packing.width) + 7) &^ 7
	if free := len(b.memory) - packedBytes; free < len(b.memory)/4 || free < 2*(text+width) {
		b.storePacked()
		packedBytes = 0
		if size := max(b.chunkBytes, 2*(text+width)); len(b.memory) != size && b.err == nil {
			b.Discard()
			b.memory, b.err = b.values.session.arena.Alloc(size)
		}
	}
	if b.err != nil {
		return false
	}
	perRow := width
	if b.typ == column.String {
		perRow += max(b.textPerRow+1, 8)
	}
	b.block = b.memory[packedBytes:]
	b.capacity = max(min(len(b.block)/perRow, (len(b.block)-text)/width), 1)
	return true
}

// worthPacking is the fewest rows that are worth packing on their own.
const worthPacking = 64

// flush packs the staged rows behind those packed before, or else stores them plain.
func (b *Builder) flush() {
	if b.rows == 0 || b.err != nil {
		return
	}
	staged, nulls := b.block[:b.rows*storedWidth(b.typ)], b.nulls()[:b.rows]
	gaps := b.values.outline.addNulls(nulls)
	next := b.choosePacking(staged, nulls, gaps)
	if next != b.packing {
		b.storePacked()
		b.packing = next
	}
	switch out := b.memory[b.packedRows*int(next.width):]; {
	case next.width == 0:
		b.storePlain(len(staged), gaps)
	case b.typ == column.String:
		copy(out, nulls)
	case b.typ == column.Int64:
		next.packInts(out, arena.View[int64](staged), gaps)
	default:
		next.packFloats(out, arena.View[float64](staged))
	}
	if next.width > 0 {
		b.packedRows, b.packedNulls = b.packedRows+b.rows, b.packedNulls || gaps != nil
	}
	b.textPerRow = b.text / b.rows
	b.rows, b.text, b.capacity = 0, 0, 0
}

// choosePacking also adds the staged numbers to the outline. Gaps is nulls, or nil if none is set.
func (b *Builder) choosePacking(staged, nulls, gaps []byte) packing {
	outline, few := &b.values.outline, b.rows < worthPacking && b.packing.width == 0
	switch {
	case b.typ == column.Int64:
		if low, high := outline.addInts(arena.View[int64](staged), gaps); !few {
			return packingFor(b.packing, low, high, 0)
		}
	case b.typ == column.Float64:
		if outline.floats.add(arena.View[float64](staged)); !few {
			return floatPacking(b.packing, arena.View[float64](staged))
		}
	case b.typ == column.String && !few:
		return b.encodeStaged(staged, nulls)
	}
	return packing{}
}

func (b *Builder) encodeStaged(staged, nulls []byte) packing {
	if b.values.words == nil {
		b.values.words = &dictionary{}
	}
	if words := b.values.words; !words.full && words.encode(arena.View[uint32](staged), b.textRoom(), nulls) {
		return packing{width: 1}
	}
	return packing{}
}

func (b *Builder) storePacked() {
	if b.packedRows > 0 && b.err == nil {
		if b.typ == column.String {
			b.values.words.count(b.memory[:b.packedRows], b.values.rows)
		}
		b.err = b.values.add(b.memory[:b.packedRows*int(b.packing.width)], b.packedRows, chunk{packing: b.packing, hasNulls: b.packedNulls})
	}
	b.packedRows, b.packedNulls = 0, false
}

func (b *Builder) storePlain(size int, nulls []byte) {
	size += copy(b.block[size:], nulls)
	size += copy(b.block[size:], b.textRoom()[:b.text])
	if b.values.text += int64(b.text); b.err == nil {
		b.err = b.values.add(b.block[:size], b.rows, chunk{hasNulls: nulls != nil})
	}
}

func (b *Builder) finish() (*spool, error) {
	b.flush()
	b.storePacked()
	b.Discard()
	if words := b.values.words; words != nil {
		words.seal()
		if !slices.ContainsFunc(b.values.chunks, func(c chunk) bool { return c.packing.width > 0 }) {
			b.values.words = nil
		}
	}
	return b.values, b.err
}

// Append adds one value, which has the builder's type or is null.
func (b *Builder) Append(value column.Scalar) {
	if value.Type != b.typ && !value.Null {
		panic("engine: a " + value.Type.String() + " appended to a column of " + b.typ.String())
	}
	switch {
	case b.typ == column.String:
		b.appendText(unsafe.Slice(unsafe.StringData(value.Text), len(value.Text)), value.Null)
	case b.typ == column.Float64 && value.Null:
		b.appendWord(math.Float64bits(math.NaN()), false)
	case b.typ == column.Float64:
		b.appendWord(math.Float64bits(value.Float), false)
	case b.typ == column.Int64:
		b.appendWord(uint64(value.Int), value.Null)
	default:
		b.appendWord(uint64(asByte(value.Bool)), value.Null)
	}
}

// AppendFrom adds value i of v, which has the builder's type.
func (b *Builder) AppendFrom(v *column.Vector, i int) {
	null := v.Nulls != nil && v.Nulls[i]
	switch b.typ {
	case column.String:
		b.appendText(v.Text(i), null)
	case column.Float64:
		b.appendWord(math.Float64bits(v.Floats[i]), false)
	case column.Int64:
		b.appendWord(uint64(v.Ints[i]), null)
	default:
		b.appendWord(uint64(asByte(v.Bools[i])), null)
	}
}

func (b *Builder) appendWord(word uint64, null bool) {
	if !b.makeRoom(0) {
		return
	}
	if b.typ == column.Bool {
		b.block[b.rows] = byte(word)
	} else {
		arena.View[uint64](b.block)[b.rows] = word
	}
	b.nulls()[b.rows] = asByte(null)
	b.rows++
}

func (b *Builder) appendText(text []byte, null bool) {
	if null {
		text = nil
	}
	if !b.makeRoom(len(text)) {
		return
	}
	b.text += copy(b.textRoom()[b.text:], text)
	arena.View[uint32](b.block)[b.rows] = uint32(b.text)
	b.nulls()[b.rows] = asByte(null)
	b.rows++
}

// AppendVector adds all of v, which has the builder's type.
func (b *Builder) AppendVector(v *column.Vector) {
	for done, n := 0, v.Len(); done < n; {
		var took int
		if b.typ == column.String && b.packing.width > 0 && !b.values.words.full && b.err == nil {
			done += b.takeWords(v.Slice(done, n))
			continue
		}
		if b.typ == column.String {
			took = b.takeText(v, done)
		} else if b.makeRoom(0) {
			width := b.typ.Width()
			took = copy(b.block[b.rows*width:b.capacity*width], v.Fixed()[done*width:]) / width
		}
		if b.err != nil {
			return
		}
		if nulls := b.nulls()[b.rows:][:took]; v.Nulls == nil {
			clear(nulls)
		} else {
			copy(nulls, arena.Raw(v.Nulls[done:]))
		}
		b.rows += took
		done += took
	}
}

// takeWords packs strings without staging them, while the column has few distinct ones.
func (b *Builder) takeWords(v column.Vector) (took int) {
	if b.flush(); b.packing.width == 0 || b.err != nil {
		return 0
	}
	if b.packedRows == len(b.memory) {
		b.storePacked()
	}
	took = b.values.words.encodeVector(b.memory[b.packedRows:], &v)
	if v.Nulls != nil && b.values.outline.addNulls(arena.Raw(v.Nulls[:took])) != nil {
		b.packedNulls = true
	}
	b.packedRows, b.capacity = b.packedRows+took, 0
	return took
}

// takeText copies as many strings as fit in the chunk, from position first on.
func (b *Builder) takeText(v *column.Vector, first int) (took int) {
	if !b.makeRoom(len(v.Text(first))) {
		return 0
	}
	ends, room, used := arena.View[uint32](b.block)[b.rows:b.capacity], b.textRoom(), b.text
	for _, span := range v.Spans[first:min(first+len(ends), len(v.Spans))] {
		start, size := int(span.Start), int(span.End-span.Start)
		if size <= 16 && start+16 <= len(v.Bytes) && used+16 <= len(room) {
			*(*[16]byte)(room[used:]) = [16]byte(v.Bytes[start:]) // cheaper than a call to copy
		} else if copy(room[used:], v.Bytes[start:start+size]) < size {
			break
		}
		used += size
		ends[took] = uint32(used)
		took++
	}
	b.text = used
	return took
}

// tableBuilder stores several columns side by side.
type tableBuilder struct{ columns []*Builder }

func (s *Session) newTableBuilder(types []column.Type) *tableBuilder {
	t := &tableBuilder{}
	for _, typ := range types {
		t.columns = append(t.columns, s.newBuilder(typ, len(types)))
	}
	return t
}

func (t *tableBuilder) append(batch *column.Batch) error {
	for i, b := range t.columns {
		if b.AppendVector(&batch.Columns[i]); b.err != nil {
			return b.err
		}
	}
	return nil
}

// keep stores the columns in r, as exprs.
func (t *tableBuilder) keep(r *Rows, exprs []*Expr) error {
	for i, b := range t.columns {
		values, err := b.finish()
		if err != nil {
			return err
		}
		r.keep(exprs[i], values)
	}
	return nil
}

func (t *tableBuilder) discard() {
	for _, b := range t.columns {
		b.Discard()
	}
}
