package engine

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// sorter is a stable external merge sort of records. Given a limit, it forgets
// records that cannot be among the first so many. It fails by arena.Must.
type sorter struct {
	session *Session
	budget  int
	limit   int64
	rows    int64

	// buffer holds records from the front. Its back is for two entries of each, when sorting.
	buffer      []byte
	used, count int
	// cutoff, once set, is a key that limit earlier records do not exceed.
	cutoff  []byte
	runs    []*run
	readers []*runReader
	// restore gives back the budget of the readers.
	restore func()
}

// entry is a record being sorted, with the eight key bytes that are being compared.
type entry struct {
	digits uint64
	offset uint32
}

const (
	entryBytes = 16
	// mergeWidth is the most runs merged at once.
	mergeWidth = 64
)

func (s *sorter) blockBytes() int { return max(s.budget/mergeWidth&^(minChunkBytes-1), minChunkBytes) }

// add takes a batch whose first column is the key.
func (s *sorter) add(batch *column.Batch) error {
	s.rows += int64(batch.Len)
	if s.limit == 0 {
		return nil
	}
	keys, values := &batch.Columns[0], batch.Columns[1:]
	for row := range batch.Len {
		key := keys.Text(row)
		if s.cutoff == nil || bytes.Compare(key, s.cutoff) < 0 {
			s.next(recordSize(key, values, row)).put(key, values, row)
		}
	}
	return nil
}

func (s *sorter) fits(size int) bool {
	return s.used+size+(s.count+1)*2*entryBytes+8 <= len(s.buffer)
}

func (s *sorter) next(size int) record {
	// A top-k is trimmed early, because each trim tightens the cutoff.
	if s.count > 0 && (!s.fits(size) || int64(s.count-256)/4 > s.limit) {
		s.trim()
		if !s.fits(size + s.used) {
			s.spill()
		}
	}
	if !s.fits(size) {
		s.session.arena.Free(s.buffer)
		s.buffer = nil
		buffer, err := s.session.arena.Alloc(max(s.budget, size+3*entryBytes))
		arena.Must(err)
		s.buffer = buffer
	}
	s.used += size
	s.count++
	return s.buffer[s.used-size : s.used]
}

// trim drops the buffered records that are beyond the limit.
func (s *sorter) trim() {
	if int64(s.count) <= s.limit {
		return
	}
	best := s.sortBuffer()[:s.limit]
	s.cutoff = append(s.cutoff[:0], recordAt(s.buffer[best[len(best)-1].offset:]).key()...)
	slices.SortFunc(best, func(a, b entry) int { return int(a.offset) - int(b.offset) })
	s.used, s.count = 0, len(best)
	for _, e := range best {
		s.used += copy(s.buffer[s.used:], recordAt(s.buffer[e.offset:]))
	}
}

func (s *sorter) spill() {
	if s.count > 0 {
		s.runs = append(s.runs, s.writeRun(&bufferReader{s.buffer, s.sortBuffer()}))
		s.used, s.count = 0, 0
	}
}

func (s *sorter) writeRun(records recordSource) *run {
	written := &run{}
	writer := s.session.runWriter(written, s.blockBytes())
	defer writer.release()
	for rec, n := records.next(), int64(0); rec != nil && n < s.limit; rec, n = records.next(), n+1 {
		writer.add(rec)
	}
	if writer.flush(); len(written.latest) > 4 {
		arena.Must(written.spillIndex(s.session))
	}
	return written
}

// recordSource yields records, each valid until the next, and then nil.
type recordSource interface{ next() record }

// sorted returns all that was added, in order.
func (s *sorter) sorted() recordSource {
	if len(s.runs) == 0 {
		return &bufferReader{s.buffer, s.sortBuffer()}
	}
	s.spill()
	s.release()
	for at := 0; len(s.runs) > mergeWidth; at++ {
		if at+1 >= len(s.runs) {
			at = 0
		}
		// Neighbours only, for stability, and no more than it takes to leave one last merge.
		end := min(at+mergeWidth, at+len(s.runs)-mergeWidth+1, len(s.runs))
		s.runs = slices.Replace(s.runs, at, end, s.writeRun(s.merge(s.runs[at:end])))
		s.release()
	}
	return s.merge(s.runs)
}

func (s *sorter) merge(runs []*run) recordSource {
	// The next block of each run is read ahead if there is memory for it.
	var budget int
	budget, s.restore = s.session.idleBudget()
	depth := min(max((budget-s.blockBytes())/(len(runs)*fetchCost(s.blockBytes())), 1), 3)
	for _, r := range runs {
		s.readers = append(s.readers, s.session.newRunReader(depth))
		s.readers[len(s.readers)-1].open(r)
	}
	return newMerger(s.readers)
}

func (s *sorter) release() {
	s.session.arena.Free(s.buffer)
	for _, reader := range s.readers {
		reader.release()
	}
	if s.restore != nil {
		s.restore()
	}
	s.buffer, s.readers, s.restore = nil, nil, nil
}

type bufferReader struct {
	buffer  []byte
	entries []entry
}

func (r *bufferReader) next() record {
	if len(r.entries) == 0 {
		return nil
	}
	rec := recordAt(r.buffer[r.entries[0].offset:])
	r.entries = r.entries[1:]
	return rec
}

func (s *sorter) sortBuffer() []entry {
	if s.count == 0 {
		return nil
	}
	room := arena.View[entry](s.buffer[(s.used+7)&^7:])
	entries, spare := room[:s.count], room[s.count:2*s.count]
	at := 0
	for i := range entries {
		entries[i].offset = uint32(at)
		at += len(recordAt(s.buffer[at:]))
	}
	s.sortEntries(entries, spare, 0)
	return entries
}

func keyDigits(key []byte, depth int) uint64 {
	if depth+8 <= len(key) {
		return binary.BigEndian.Uint64(key[depth:])
	}
	if past := depth + 8 - len(key); past < 8 && len(key) >= 8 {
		return binary.BigEndian.Uint64(key[len(key)-8:]) << (8 * past)
	}
	var padded [8]byte
	copy(padded[:], key[min(depth, len(key)):])
	return binary.BigEndian.Uint64(padded[:])
}

// Below radixMinimum entries, and past radixDepth bytes, comparing is cheaper than counting.
const (
	radixMinimum = 48
	radixDepth   = 256
)

// sortEntries orders records whose keys agree in their first depth bytes.
func (s *sorter) sortEntries(entries, spare []entry, depth int) {
	key := func(e entry) []byte { return recordAt(s.buffer[e.offset:]).key() }
	varying := s.loadDigits(entries, depth)
	// Digits that begin with bytes in which all keys agree could cover more of them.
	if shared := bits.LeadingZeros64(varying) / 8; varying != 0 && shared > 0 && len(entries) >= radixMinimum && len(key(entries[0])) > depth+8 {
		depth += shared
		varying = s.loadDigits(entries, depth)
	}
	if len(entries) < radixMinimum || depth >= radixDepth {
		slices.SortFunc(entries, func(a, b entry) int {
			if a.digits != b.digits {
				return int(asByte(a.digits > b.digits))*2 - 1
			}
			if order := bytes.Compare(key(a)[depth:], key(b)[depth:]); order != 0 {
				return order
			}
			return int(a.offset) - int(b.offset)
		})
		return
	}
	radixSort(entries, spare, varying)
	for start, end := 0, 0; start < len(entries); start = end {
		for end = start + 1; end < len(entries) && entries[end].digits == entries[start].digits; end++ {
		}
		// No key is a prefix of another, so if one ends here then all of these are equal.
		if end-start > 1 && len(key(entries[start])) > depth+8 {
			s.sortEntries(entries[start:end], spare, depth+8)
		}
	}
}

// loadDigits sets the digits of the entries, and returns the bits in which they differ.
func (s *sorter) loadDigits(entries []entry, depth int) (varying uint64) {
	for i, e := range entries {
		entries[i].digits = keyDigits(recordAt(s.buffer[e.offset:]).key(), depth)
		varying |= entries[i].digits ^ entries[0].digits
	}
	return varying
}

// radixSort is a stable sort by digits that skips the bytes in which all agree.
func radixSort(entries, spare []entry, varying uint64) {
	from, to := entries, spare[:len(entries)]
	for shift := 0; shift < 64; shift += 8 {
		if byte(varying>>shift) == 0 {
			continue
		}
		var starts [256]uint32
		for _, e := range from {
			starts[byte(e.digits>>shift)]++
		}
		var total uint32
		for digit, n := range starts {
			starts[digit], total = total, total+n
		}
		for _, e := range from {
			digit := byte(e.digits >> shift)
			to[starts[digit]] = e
			starts[digit]++
		}
		from, to = to, from
	}
	if &from[0] != &entries[0] {
		copy(entries, from)
	}
}
