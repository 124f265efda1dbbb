package engine

import (
	"bytes"
	"runtime"
	"sort"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// spool is a stored column. A small one is resident, a large one is in scratch.
type spool struct {
	session *Session
	typ     column.Type
	rows    int64
	text    int64 // in plain chunks
	words   *dictionary
	chunks  []chunk
	outline outline
	// largestChunk is the most bytes in a chunk.
	largestChunk int
	// resident has the bytes of every chunk, or is nil once the spool has spilled.
	resident *residence
}

// chunk is a run of values. A plain one is laid out as: fixed-width values, or the
// uint32 end of each string; then a byte for each row, if any is null; then the text.
type chunk struct {
	end      int64 // the position after its last row
	offset   int64 // in scratch
	packing  packing
	size     uint32
	hasNulls bool
}

// residence owns arena memory apart from its spool, so that it can be freed when the spool is collected.
type residence struct {
	session *Session
	chunks  [][]byte
}

// heapChunk is the size up to which a chunk is not worth a page of the arena.
const heapChunk = 1 << 10

func (r *residence) free() {
	for _, data := range r.chunks {
		if len(data) > heapChunk {
			r.session.resident.Add(-int64(costOf(len(data))))
			r.session.arena.Free(data)
		}
	}
	r.chunks = nil
}

func (s *Session) newSpool(typ column.Type) *spool {
	sp := &spool{session: s, typ: typ, outline: emptyOutline(), resident: &residence{session: s}}
	runtime.AddCleanup(sp, (*residence).free, sp.resident)
	return sp
}

func storedWidth(typ column.Type) int {
	if typ == column.String {
		return 4
	}
	return typ.Width()
}

func (sp *spool) textPerRow() int { return int(sp.text / max(sp.rows, 1)) }

func (sp *spool) add(data []byte, rows int, added chunk) (err error) {
	sp.rows += int64(rows)
	added.end, added.size = sp.rows, uint32(len(data))
	sp.largestChunk = max(sp.largestChunk, len(data))
	if sp.resident != nil && !sp.addResident(data) {
		// All of it goes, so that one large column does not crowd out many small ones.
		for i, earlier := range sp.resident.chunks {
			if sp.chunks[i].offset, err = sp.session.spill(earlier); err != nil {
				return err
			}
		}
		sp.resident.free()
		sp.resident = nil
	}
	if sp.resident == nil {
		added.offset, err = sp.session.spill(data)
	}
	sp.chunks = append(sp.chunks, added)
	return err
}

func (sp *spool) addResident(data []byte) bool {
	s := sp.session
	var held []byte
	if len(data) <= heapChunk {
		held = make([]byte, len(data))
	} else {
		cost := int64(costOf(len(data)))
		if s.resident.Load()+cost > int64(s.residentBudget()) {
			return false
		}
		var err error
		if held, err = s.arena.Alloc(len(data)); err != nil {
			return false
		}
		s.resident.Add(cost)
	}
	copy(held, data)
	sp.resident.chunks = append(sp.resident.chunks, held)
	return true
}

// chunkAt is the index of the chunk that holds a position.
func (sp *spool) chunkAt(position int64) int {
	return sort.Search(len(sp.chunks), func(i int) bool { return sp.chunks[i].end > position })
}

func (sp *spool) chunkStart(index int) int64 {
	if index == 0 {
		return 0
	}
	return sp.chunks[index-1].end
}

// part is the share of one chunk in a read.
type part struct {
	values      *spool
	chunk       *chunk
	chunkRows   int
	first, rows int // within the chunk
	// data is the whole chunk, if that is in memory, and slot is what holds it there, if a feed does.
	data []byte
	slot *feedSlot
	// The part's plain text is so many bytes from an offset in the chunk.
	textOffset, textSize int
}

// view returns as many bytes of the chunk as room has, and uses room only if they are not in memory.
func (p *part) view(room []byte, offset int) []byte {
	if p.data != nil {
		return p.data[offset:][:len(room)]
	}
	arena.Must(p.values.session.unspill(room, p.chunk.offset+int64(offset)))
	return room
}

func (p *part) load(into []byte, offset int) {
	if len(into) > 0 {
		copy(into, p.view(into, offset))
	}
}

func (sp *spool) part(index int, start int64, most int, ahead *feed) part {
	begin := sp.chunkStart(index)
	p := part{values: sp, chunk: &sp.chunks[index], first: int(start - begin)}
	p.chunkRows = int(p.chunk.end - begin)
	p.rows = min(most, p.chunkRows-p.first)
	if sp.resident != nil {
		p.data = sp.resident.chunks[index]
	} else if p.slot = ahead.take(index); p.slot != nil {
		p.data = p.slot.wait()
	}
	return p
}

// read copies n values from position start into r. It fails by arena.Must.
func (sp *spool) read(r *arena.Region, start int64, n int) column.Vector {
	return sp.readFed(r, start, n, nil)
}

// readFed is read, from the chunks of a feed where it has them.
func (sp *spool) readFed(r *arena.Region, start int64, n int, ahead *feed) column.Vector {
	defer runtime.KeepAlive(sp)
	v := column.Make(r, sp.typ, n)
	if sp.words != nil {
		v.Bytes = sp.words.text
	}
	parts, textEnd := make([]part, 0, 4), len(v.Bytes)
	for index, at := sp.chunkAt(start), 0; at < n; index++ {
		p := sp.part(index, start+int64(at), n-at, ahead)
		if p.chunk.hasNulls && v.Nulls == nil {
			v.Nulls = arena.Zeroed[bool](r, n)
		}
		out := v.Slice(at, at+p.rows)
		p.readValues(r, &out, textEnd)
		parts, at, textEnd = append(parts, p), at+p.rows, textEnd+p.textSize
	}
	if at := len(v.Bytes); textEnd > at {
		// Spare bytes let a kernel load a whole word of the last string.
		v.Bytes = append(r.Bytes(textEnd + 16)[:0], v.Bytes...)[:textEnd+16]
		for i := range parts {
			parts[i].load(v.Bytes[at:][:parts[i].textSize], parts[i].textOffset)
			at += parts[i].textSize
		}
	}
	for _, p := range parts {
		if p.slot != nil {
			ahead.done(p.slot, p.rows)
		}
	}
	if bytes.IndexByte(arena.Raw(v.Nulls), 1) < 0 {
		v.Nulls = nil
	}
	return v
}

// readValues fills out, except for plain text, whose spans it makes begin at textAt.
func (p *part) readValues(r *arena.Region, out *column.Vector, textAt int) {
	var nulls []byte
	if p.chunk.hasNulls {
		nulls = arena.Raw(out.Nulls)
	}
	width := storedWidth(out.Type)
	switch packing := p.chunk.packing; {
	case packing.width > 0:
		// Codes that must be loaded go at the end of the result, which unpacking reaches only after reading them.
		room := out.Fixed()[p.rows*(8-int(packing.width)):]
		packing.unpack(out, nulls, p.view(room, p.first*int(packing.width)), p.values.words)
		return
	case out.Type == column.String:
		p.readSpans(r, out.Spans, textAt)
	default:
		p.load(out.Fixed(), p.first*width)
	}
	p.load(nulls, p.chunkRows*width+p.first)
}

func (p *part) readSpans(r *arena.Region, spans []column.Span, at int) {
	ends := arena.Make[uint32](r, p.rows+1) // the first is where the part's text begins
	if p.first == 0 {
		ends[0] = 0
		p.load(arena.Raw(ends[1:]), 0)
	} else {
		p.load(arena.Raw(ends), (p.first-1)*4)
	}
	shift := uint32(at) - ends[0]
	for i := range spans {
		spans[i] = column.Span{Start: ends[i] + shift, End: ends[i+1] + shift}
	}
	p.textOffset = p.chunkRows*(4+int(asByte(p.chunk.hasNulls))) + int(ends[0])
	p.textSize = int(ends[p.rows] - ends[0])
}
