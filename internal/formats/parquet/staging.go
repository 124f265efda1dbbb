package parquet

import (
	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// staging lets a column give up its page and dictionary, by decoding some
// batches ahead into scratch. That bounds a scan of any number of columns.
type staging struct {
	released bool
	staged   []stagedBatch
	// ahead is how many batches are staged next. It starts at none, since a scan may want only the first rows.
	ahead int
}

type stagedBatch struct {
	offset int64
	size   int32
	nulls  bool
}

// maxStaged bounds the batches that all columns together have in scratch.
const maxStaged = 16 << 10

func (r *reader) stage(l *lane) {
	s := r.scan
	for piece := r.piece + 1; piece <= r.piece+int64(l.ahead) && s.rowsIn(piece) > 0; piece++ {
		r.spare.Reset()
		v := l.read(r.loader, r.spare, s.rowsIn(piece))
		var used uint32
		for _, span := range v.Spans {
			used = max(used, span.End)
		}
		record := r.spare.Bytes(len(v.Fixed()) + len(v.Nulls) + int(used))[:0]
		record = append(append(append(record, v.Fixed()...), arena.Raw(v.Nulls)...), v.Bytes[:used]...)
		offset, err := s.table.Scratch.Spill(record)
		arena.Must(err)
		l.staged = append(l.staged, stagedBatch{offset, int32(len(record)), v.Nulls != nil})
	}
	l.ahead = min(8*l.ahead+8, max(maxStaged/len(s.lanes), 8))
	l.release(s.arena)
	l.released = true
}

func (s *staging) unstage(scratch column.Scratch, r *arena.Region, t column.Type, rows int) column.Vector {
	b := s.staged[0]
	s.staged = s.staged[1:]
	record := r.Bytes(int(b.size) + padding)
	arena.Must(scratch.Unspill(record[:b.size], b.offset))
	v, record := column.FromFixed(t, record[:rows*t.Width()]), record[rows*t.Width():]
	if b.nulls {
		v.Nulls, record = arena.View[bool](record[:rows]), record[rows:]
	}
	if t == column.String {
		v.Bytes = record
	}
	return v
}
