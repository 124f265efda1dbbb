package engine

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// record is a row in transit through a sort or a spill: its size, the size of
// its key, the key, and its values. A value is a null flag, which floats lack,
// followed by a byte, a word, or a length and text.
type record []byte

const recordHeader = 8

func recordAt(p []byte) record { return p[:binary.LittleEndian.Uint32(p)] }

func (rec record) key() []byte {
	return rec[recordHeader:][:binary.LittleEndian.Uint32(rec[4:])]
}

func recordSize(key []byte, columns []column.Vector, row int) int {
	size := recordHeader + len(key)
	for i := range columns {
		switch v := &columns[i]; v.Type {
		case column.Bool:
			size += 2
		case column.Int64:
			size += 9
		case column.Float64:
			size += 8
		default:
			size += 5 + int(v.Spans[row].End-v.Spans[row].Start)
		}
	}
	return size
}

// put fills rec, which has the size that recordSize gave.
func (rec record) put(key []byte, columns []column.Vector, row int) {
	binary.LittleEndian.PutUint32(rec, uint32(len(rec)))
	binary.LittleEndian.PutUint32(rec[4:], uint32(len(key)))
	p := rec[recordHeader+copy(rec[recordHeader:], key):]
	for i := range columns {
		v := &columns[i]
		if v.Type == column.Float64 {
			binary.LittleEndian.PutUint64(p, math.Float64bits(v.Floats[row]))
			p = p[8:]
			continue
		}
		p[0] = asByte(v.Nulls != nil && v.Nulls[row])
		switch v.Type {
		case column.Bool:
			p[1] = asByte(v.Bools[row])
			p = p[2:]
		case column.Int64:
			binary.LittleEndian.PutUint64(p[1:], uint64(v.Ints[row]))
			p = p[9:]
		default:
			size := copy(p[5:], v.Text(row))
			binary.LittleEndian.PutUint32(p[1:], uint32(size))
			p = p[5+size:]
		}
	}
}

// decodeRecords fills batch from consecutive records. Its strings point into block.
func decodeRecords(batch *column.Batch, r *arena.Region, block []byte, types []column.Type) *column.Batch {
	batch.Len, batch.Columns = 0, slices.Grow(batch.Columns[:0], len(types))[:len(types)]
	for at := 0; at < len(block); at += len(recordAt(block[at:])) {
		batch.Len++
	}
	cursors := arena.Make[uint32](r, batch.Len)
	for i, at := 0, 0; at < len(block); i++ {
		rec := recordAt(block[at:])
		cursors[i] = uint32(at + recordHeader + len(rec.key()))
		at += len(rec)
	}
	for i, typ := range types {
		batch.Columns[i] = decodeValues(r, block, cursors, typ)
	}
	return batch
}

// decodeValues reads one value at each cursor, and moves the cursors on.
func decodeValues(r *arena.Region, block []byte, cursors []uint32, typ column.Type) column.Vector {
	v := column.Make(r, typ, len(cursors))
	if typ == column.Float64 {
		for i, at := range cursors {
			v.Floats[i] = math.Float64frombits(binary.LittleEndian.Uint64(block[at:]))
			cursors[i] += 8
		}
		return v
	}
	for i, at := range cursors {
		if block[at] != 0 {
			if v.Nulls == nil {
				v.Nulls = arena.Zeroed[bool](r, len(cursors))
			}
			v.Nulls[i] = true
		}
		switch typ {
		case column.Bool:
			v.Bools[i], cursors[i] = block[at+1] != 0, at+2
		case column.Int64:
			v.Ints[i], cursors[i] = int64(binary.LittleEndian.Uint64(block[at+1:])), at+9
		default:
			end := at + 5 + binary.LittleEndian.Uint32(block[at+1:])
			v.Spans[i], cursors[i], v.Bytes = column.Span{Start: at + 5, End: end}, end, block
		}
	}
	return v
}

// recordWriter gathers whole records into blocks, and passes on each full one.
type recordWriter struct {
	arena *arena.Arena
	size  int
	block []byte
	used  int
	emit  func(block []byte) error
}

// next returns room for a record. Like flush, it fails by arena.Must.
func (w *recordWriter) next(size int) record {
	if w.used+size > len(w.block) {
		w.flush()
		if need := max(size, w.size); need != len(w.block) {
			w.release()
			block, err := w.arena.Alloc(need)
			arena.Must(err)
			w.block = block
		}
	}
	w.used += size
	return w.block[w.used-size : w.used]
}

func (w *recordWriter) add(rec record) { copy(w.next(len(rec)), rec) }

func (w *recordWriter) flush() {
	if used := w.used; used > 0 {
		w.used = 0
		arena.Must(w.emit(w.block[:used]))
	}
}

func (w *recordWriter) release() {
	w.arena.Free(w.block)
	w.block, w.used = nil, 0
}

// batchWriter decodes the records written to it and passes them to sink in batches.
func (s *Session) batchWriter(region *arena.Region, types []column.Type, sink func(*column.Batch) error) *recordWriter {
	var batch column.Batch
	return &recordWriter{arena: s.arena, size: 32 << 10, emit: func(block []byte) error {
		region.Reset()
		return sink(decodeRecords(&batch, region, block, types))
	}}
}
