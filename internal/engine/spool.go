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
	text    int64
	chunks  []chunk
	// resident has the bytes of every chunk, or is nil once the spool has spilled.
	resident *residence
}

// chunk is a run of values, laid out as: fixed-width values, or the uint32 end
// of each string; then a byte for each row, if any is null; then the text.
type chunk struct {
	end      int64 // the position after its last row
	offset   int64 // in scratch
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

func (sp *spool) add(data []byte, rows int, hasNulls bool) (err error) {
	sp.rows += int64(rows)
	added := chunk{end: sp.rows, hasNulls: hasNulls}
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

// read copies n values from position start into r.
func (sp *spool) read(r *arena.Region, start int64, n int) column.Vector {
	v := column.Make(r, sp.typ, n)
	width := storedWidth(sp.typ)
	sp.parts(start, n, func(p part) {
		if sp.typ != column.String {
			sp.load(v.Fixed()[p.at*width:][:p.rows*width], p.chunk, p.first*width)
		}
		if sp.chunks[p.chunk].hasNulls {
			if v.Nulls == nil {
				v.Nulls = arena.Zeroed[bool](r, n)
			}
			sp.load(arena.Raw(v.Nulls[p.at:][:p.rows]), p.chunk, p.chunkRows*width+p.first)
		}
	})
	if sp.typ == column.String {
		sp.readText(r, &v, start)
	}
	return v
}

func (sp *spool) readText(r *arena.Region, v *column.Vector, start int64) {
	type piece struct{ chunk, offset, at, size int }
	pieces := make([]piece, 0, 4)
	buffer := arena.Make[uint32](r, len(v.Spans)+1)
	total := 0
	sp.parts(start, len(v.Spans), func(p part) {
		ends := buffer[:p.rows+1] // the first is where the part's text begins
		if p.first == 0 {
			ends[0] = 0
			sp.load(arena.Raw(ends[1:]), p.chunk, 0)
		} else {
			sp.load(arena.Raw(ends), p.chunk, (p.first-1)*4)
		}
		shift := uint32(total) - ends[0]
		for i := range p.rows {
			v.Spans[p.at+i] = column.Span{Start: ends[i] + shift, End: ends[i+1] + shift}
		}
		textAt := p.chunkRows * (4 + int(asByte(sp.chunks[p.chunk].hasNulls)))
		size := int(ends[p.rows] - ends[0])
		pieces = append(pieces, piece{p.chunk, textAt + int(ends[0]), total, size})
		total += size
	})
	v.Bytes = r.Bytes(total)
	for _, p := range pieces {
		sp.load(v.Bytes[p.at:][:p.size], p.chunk, p.offset)
	}
}
