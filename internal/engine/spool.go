package engine

import (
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
	// resident has the bytes of every chunk, or is nil once the spool has spilled.
	resident *residence
}

// chunk is a run of values. A plain one is laid out as: fixed-width values, or the
// uint32 end of each string; then a byte for each row, if any is null; then the text.
type chunk struct {
	end      int64 // the position after its last row
	offset   int64 // in scratch
	packing  packing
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
	sp := &spool{session: s, typ: typ, resident: &residence{session: s}}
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
	added.end = sp.rows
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

func (sp *spool) load(p []byte, chunk, offset int) {
	if len(p) == 0 {
		return
	}
	if sp.resident != nil {
		copy(p, sp.resident.chunks[chunk][offset:])
		runtime.KeepAlive(sp)
		return
	}
	arena.Must(sp.session.unspill(p, sp.chunks[chunk].offset+int64(offset)))
}

// part is the share of one chunk in a read.
type part struct {
	chunk, chunkRows int
	first, rows      int // within the chunk
	at               int // within the result
}

func (sp *spool) parts(start int64, n int, visit func(part)) {
	index := sort.Search(len(sp.chunks), func(i int) bool { return sp.chunks[i].end > start })
	for at := 0; at < n; index++ {
		var begin int64
		if index > 0 {
			begin = sp.chunks[index-1].end
		}
		p := part{chunk: index, chunkRows: int(sp.chunks[index].end - begin), first: int(start + int64(at) - begin), at: at}
		p.rows = min(n-at, p.chunkRows-p.first)
		visit(p)
		at += p.rows
	}
}

// read copies n values from position start into r. It fails by arena.Must.
func (sp *spool) read(r *arena.Region, start int64, n int) column.Vector {
	v := column.Make(r, sp.typ, n)
	var nulls []byte
	if sp.typ != column.Float64 {
		nulls = arena.Zeroed[byte](r, n)
	}
	var texts []textPart
	if sp.words != nil {
		v.Bytes = sp.words.text
	}
	textEnd, hasNulls := len(v.Bytes), false
	sp.parts(start, n, func(p part) {
		c, out, width := &sp.chunks[p.chunk], v.Slice(p.at, p.at+p.rows), storedWidth(sp.typ)
		flags := nulls[min(p.at, len(nulls)):min(p.at+p.rows, len(nulls))]
		switch {
		case c.packing.width > 0:
			// The codes go at the end of the result, which unpacking reaches only after reading them.
			codes := out.Fixed()[p.rows*(8-int(c.packing.width)):]
			sp.load(codes, p.chunk, p.first*int(c.packing.width))
			hasNulls = c.packing.unpack(out, flags, codes, sp.words) || hasNulls
			return
		case sp.typ == column.String:
			text := sp.readSpans(r, out.Spans, p, textEnd)
			texts, textEnd = append(texts, text), textEnd+text.size
		default:
			sp.load(out.Fixed(), p.chunk, p.first*width)
		}
		if c.hasNulls {
			sp.load(flags, p.chunk, p.chunkRows*width+p.first)
			hasNulls = true
		}
	})
	if hasNulls {
		v.Nulls = arena.View[bool](nulls)
	}
	if len(texts) > 0 {
		v.Bytes = append(r.Bytes(textEnd)[:0], v.Bytes...)[:textEnd]
		for _, text := range texts {
			sp.load(v.Bytes[text.at:][:text.size], text.chunk, text.offset)
		}
	}
	return v
}

// textPart is text to be copied from an offset in a chunk to a place in a vector.
type textPart struct{ chunk, offset, at, size int }

func (sp *spool) readSpans(r *arena.Region, spans []column.Span, p part, at int) textPart {
	ends := arena.Make[uint32](r, p.rows+1) // the first is where the part's text begins
	if p.first == 0 {
		ends[0] = 0
		sp.load(arena.Raw(ends[1:]), p.chunk, 0)
	} else {
		sp.load(arena.Raw(ends), p.chunk, (p.first-1)*4)
	}
	shift := uint32(at) - ends[0]
	for i := range spans {
		spans[i] = column.Span{Start: ends[i] + shift, End: ends[i+1] + shift}
	}
	textAt := p.chunkRows * (4 + int(asByte(sp.chunks[p.chunk].hasNulls)))
	return textPart{p.chunk, textAt + int(ends[0]), at, int(ends[p.rows] - ends[0])}
}
