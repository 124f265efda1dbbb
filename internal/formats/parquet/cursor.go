package parquet

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// cursor reads one field from its first row to its last.
type cursor struct {
	field *Field
	group int // of the current chunk; -1 before the first
	// next is where the chunk's next page starts, and unread counts the values from there on.
	next, unread int64
	// nulls counts those that were read in the chunk, and nullsBefore those before the page.
	nulls, nullsBefore int64

	header header
	left   int // values of the page
	page   buffer
	levels runs
	values values

	dictionaryHeader header
	dictionaryPage   buffer
	dictionaryIndex  buffer
	// entries has the bits of each number, or the span in entryBytes of each string.
	entries    []uint64
	entryBytes []byte
	// copiedAt is where the batch holds a copy of entryBytes, or -1.
	copiedAt int

	pageBytes, pageValues int64
}

func (c *cursor) chunk() *chunk { return &c.field.chunks[c.group] }

func (c *cursor) held() int {
	return len(c.page.memory) + len(c.dictionaryPage.memory) + len(c.dictionaryIndex.memory)
}

// release frees the buffers. Resume must come before the next read.
func (c *cursor) release(a *arena.Arena) {
	c.page.free(a)
	c.dictionaryPage.free(a)
	c.dictionaryIndex.free(a)
	c.entries, c.entryBytes = nil, nil
}

// resume decodes the current page again, up to where it was released.
func (c *cursor) resume(l *loader, r *arena.Region, step int) {
	if c.left == 0 {
		return
	}
	done := int(c.header.values) - c.left
	c.nulls = c.nullsBefore
	c.openPage(l)
	for ; done > 0; done -= step {
		r.Reset()
		c.read(l, r, min(done, step))
	}
}

// advance opens the next page that has values.
func (c *cursor) advance(l *loader) {
	for c.left == 0 {
		for c.unread == 0 {
			c.group++
			c.next, c.unread, c.nulls = c.chunk().start, c.chunk().values, 0
			c.dictionaryHeader, c.entries = header{}, nil
		}
		h := l.header(c.chunk(), c.next)
		c.pageBytes += h.start + h.size - c.next
		c.next = h.start + h.size
		switch {
		case h.kind == dictionaryPage && c.dictionaryHeader.kind != dictionaryPage:
			c.dictionaryHeader = h
		case h.kind != dataPage && h.kind != dataPageV2:
			damaged("column %q has a misplaced page of type %d", c.field.Name, h.kind)
		case h.values > c.unread:
			damaged("a page of column %q claims %d values where %d remain", c.field.Name, h.values, c.unread)
		case h.values > 0:
			c.header, c.unread, c.pageValues = h, c.unread-h.values, c.pageValues+h.values
			c.openPage(l)
		}
	}
}

func (c *cursor) openPage(l *loader) {
	h := &c.header
	page := stream(l.load(c.chunk(), h, &c.page))
	c.left, c.levels, c.nullsBefore = int(h.values), runs{width: 1}, c.nulls
	switch {
	case h.kind == dataPageV2:
		page.take(int(h.repetitions))
		c.levels.rest = page.take(int(h.levels))
	case !c.field.optional:
	case h.levelsEncoding == runLength:
		c.levels.rest = page.prefixed()
	default:
		unsupported("column %q marks its nulls in encoding %d", c.field.Name, h.levelsEncoding)
	}
	c.values.start(c.field, h.encoding, page)
	if c.values.encoding == runDictionary && c.entries == nil {
		c.openDictionary(l)
	}
}

func (c *cursor) openDictionary(l *loader) {
	h := &c.dictionaryHeader
	if h.kind != dictionaryPage || h.encoding != plain && h.encoding != plainDictionary {
		damaged("column %q lacks the dictionary that its pages use", c.field.Name)
	}
	page := l.load(c.chunk(), h, &c.dictionaryPage)
	if h.values > int64(len(page)/4) {
		damaged("a dictionary of %d bytes claims %d values", len(page), h.values)
	}
	v, size := values{field: c.field, rest: page}, 8*int(h.values)
	switch c.copiedAt = -1; c.field.physical {
	case typeInt64, typeDouble:
		c.entries = arena.View[uint64](v.rest.take(size))
	case typeBytes:
		spans := arena.View[column.Span](c.dictionaryIndex.resize(l.arena, size))
		v.spans(spans, 0)
		c.entries, c.entryBytes = words(spans), page
	default:
		c.entries = arena.View[uint64](c.dictionaryIndex.resize(l.arena, size))
		v.numbers(c.entries)
	}
}

// read returns the next n values, all of which lie in r.
func (c *cursor) read(l *loader, r *arena.Region, n int) column.Vector {
	out, to := column.Make(r, c.field.Type(), n), texts{region: r}
	c.copiedAt = -1
	for done := 0; done < n; {
		c.advance(l)
		end := min(n, done+c.left)
		present := end - done
		if c.field.optional && !c.levels.skipOnes(present) {
			if out.Nulls == nil {
				out.Nulls = arena.Zeroed[bool](r, n)
			}
			present = c.levels.readGaps(arena.Raw(out.Nulls[done:end]))
		}
		part := out.Slice(done, end)
		if present > 0 {
			c.readValues(l, part.Slice(0, present), &to)
		}
		if present < end-done {
			spreadNulls(&part, present)
		}
		c.nulls, c.left, done = c.nulls+int64(end-done-present), c.left-(end-done), end
		c.checkNulls()
	}
	if out.Bytes = to.bytes[:cap(to.bytes)]; out.Type == column.Float64 {
		out.Nulls = nil
	}
	return out
}

// checkNulls holds the statistics to the data, because dtypes rest on them.
func (c *cursor) checkNulls() {
	claimed := c.chunk().nulls
	if claimed >= 0 && (c.nulls > claimed || c.nulls < claimed && c.left == 0 && c.unread == 0) {
		damaged("column %q does not have the %d nulls that its statistics claim", c.field.Name, claimed)
	}
}

func (c *cursor) readValues(l *loader, out column.Vector, to *texts) {
	switch {
	case out.Type == column.Bool:
		for bools := out.Bools; len(bools) > 0; {
			bits := l.small[:min(len(bools), len(l.small))]
			c.values.runs.read(bits)
			for i, bit := range bits {
				bools[i] = bit != 0
			}
			bools = bools[len(bits):]
		}
	case c.values.encoding == runDictionary:
		c.lookUp(l, arena.View[uint64](out.Fixed()))
		if out.Type == column.String {
			c.copyEntries(out.Spans, to)
		}
	case out.Type == column.String:
		c.values.strings(out.Spans, to)
	default:
		c.values.numbers(arena.View[uint64](out.Fixed()))
	}
}

func (c *cursor) lookUp(l *loader, out []uint64) {
	for entries := c.entries; len(out) > 0; {
		codes := l.small[:min(len(out), len(l.small))]
		c.values.runs.read(codes)
		part := out[:len(codes)]
		for i, code := range codes {
			if int(code) >= len(entries) {
				damaged("column %q uses entry %d of a dictionary of %d", c.field.Name, code, len(entries))
				return
			}
			part[i] = entries[code]
		}
		out = out[len(codes):]
	}
}

// copyEntries moves spans from the dictionary to the batch, which outlives it. It
// copies the strings or the whole dictionary, whichever is shorter.
func (c *cursor) copyEntries(spans []column.Span, to *texts) {
	if c.copiedAt < 0 {
		total := 0
		for i := 0; i < len(spans) && total < len(c.entryBytes); i++ {
			total += int(spans[i].End - spans[i].Start)
		}
		if total < len(c.entryBytes) {
			to.grow(total)
			for i, span := range spans {
				spans[i] = to.add(c.entryBytes[span.Start:span.End])
			}
			return
		}
		c.copiedAt = int(to.add(c.entryBytes).Start)
	}
	if shift := uint32(c.copiedAt); shift > 0 {
		for i := range spans {
			spans[i].Start += shift
			spans[i].End += shift
		}
	}
}

// spreadNulls moves the first values of v to the places that are not null.
func spreadNulls(v *column.Vector, present int) {
	switch gaps := arena.Raw(v.Nulls); v.Type {
	case column.Bool:
		spread(v.Fixed(), gaps, present, 0)
	case column.Float64:
		spread(words(v.Floats), gaps, present, math.Float64bits(math.NaN()))
	default:
		spread(arena.View[uint64](v.Fixed()), gaps, present, 0)
	}
}

// lastGap is the place of the last flag that is set, of which there is one.
func lastGap(gaps []byte) int {
	for len(gaps) >= 8 && binary.LittleEndian.Uint64(gaps[len(gaps)-8:]) == 0 {
		gaps = gaps[:len(gaps)-8]
	}
	return bytes.LastIndexByte(gaps, 1)
}

// spread does not branch on frequent gaps, which fall at random.
func spread[T byte | uint64](values []T, gaps []byte, present int, null T) {
	end := len(values)
	// Between rare gaps, whole stretches move at once.
	for rare := end-present < end/16; rare && end > present; {
		gap := lastGap(gaps[:end])
		present -= copy(values[gap+1:end], values[present-(end-gap-1):present])
		values[gap], end = null, gap
	}
	for ; present > 0 && end > present; end-- {
		gap := gaps[end-1]
		values[end-1] = values[present-1]&^-T(gap) | null&-T(gap)
		present -= 1 - int(gap)
	}
	for i := present; i < end; i++ {
		values[i] = null
	}
}
