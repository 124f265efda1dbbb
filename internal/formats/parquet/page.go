package parquet

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/skilleffect/skilleffect/internal/arena"
)

// The types of page.
const (
	dataPage       = 0
	dictionaryPage = 2
	dataPageV2     = 3
)

// The codecs.
const (
	codecNone   = 0
	codecSnappy = 1
	codecGzip   = 2
	codecZstd   = 6
	codecLZ4    = 7
)

// header describes a page.
type header struct {
	kind           int64
	start, size    int64 // of the bytes after the header
	inflated       int64
	values         int64
	encoding       int64
	levelsEncoding int64
	// A version 2 page keeps its levels, and if raw is set its values too, uncompressed.
	levels, repetitions int64
	raw                 bool
}

// buffer is arena memory that is reused from page to page.
type buffer struct{ memory []byte }

// resize returns n bytes with arbitrary contents, and padding after them.
func (b *buffer) resize(a *arena.Arena, n int) []byte {
	if need := n + padding; need > len(b.memory) {
		b.free(a)
		// Pages of one column differ a little in size.
		memory, err := a.Alloc((need + need/32) | 4095)
		arena.Must(err)
		b.memory = memory
	}
	return b.memory[:n]
}

func (b *buffer) free(a *arena.Arena) {
	a.Free(b.memory)
	b.memory = nil
}

// loader is what one thread needs to read pages.
type loader struct {
	file       io.ReaderAt
	arena      *arena.Arena
	thrift     thrift
	compressed buffer
	zstd       *zstd.Decoder
	gzip       gzip.Reader
	small      [1024]uint32 // a run of levels or dictionary codes
}

func newLoader(file io.ReaderAt, a *arena.Arena) *loader {
	return &loader{file: file, arena: a, thrift: thrift{in: bufio.NewReaderSize(nil, 256)}}
}

func (l *loader) close() {
	l.compressed.free(l.arena)
	if l.zstd != nil {
		l.zstd.Close()
	}
}

// header reads the header of the page at an offset in a chunk.
func (l *loader) header(c *chunk, offset int64) (h header) {
	end, t := c.start+c.size, &l.thrift
	if offset >= end {
		damaged("a column chunk ends before its values do")
	}
	t.reset(l.file, offset, end-offset)
	for id := range t.fields() {
		switch id {
		case 1:
			h.kind = t.int()
		case 2:
			h.inflated = t.size()
		case 3:
			h.size = t.size()
		case 5, 7, 8:
			h.readDetails(t, id == 8)
		}
	}
	h.start = end - t.left
	if h.size > t.left || h.inflated > min(c.inflated, 1<<31) || h.levels > min(h.size, h.inflated) || h.repetitions > min(h.size, h.inflated)-h.levels {
		damaged("a page claims %d bytes that inflate to %d, in a column chunk of %d and %d", h.size, h.inflated, c.size, c.inflated)
	}
	return h
}

func (h *header) readDetails(t *thrift, v2 bool) {
	for id := range t.fields() {
		switch {
		case id == 1:
			h.values = t.size()
		case id == 2 && !v2, id == 4 && v2:
			h.encoding = t.int()
		case id == 3 && !v2 && h.kind == dataPage:
			h.levelsEncoding = t.int()
		case id == 5 && v2:
			h.levels = t.size()
		case id == 6 && v2:
			h.repetitions = t.size()
		case id == 7 && v2:
			h.raw = !t.bool()
		}
	}
}

// load reads a page into a buffer, inflated.
func (l *loader) load(c *chunk, h *header, into *buffer) []byte {
	if c.codec == codecNone || h.raw {
		page := into.resize(l.arena, int(h.size))
		readAt(l.file, page, h.start)
		return page
	}
	stored := l.compressed.resize(l.arena, int(h.size))
	readAt(l.file, stored, h.start)
	page := into.resize(l.arena, int(h.inflated))
	plain := copy(page, stored[:h.levels+h.repetitions])
	if plain == len(page) {
		return page
	}
	if n, err := l.inflate(c.codec, page[plain:len(page):len(page)], stored[plain:]); err != nil {
		damaged("a page does not inflate to the %d bytes that it claims: %v", h.inflated, err)
	} else if n != len(page)-plain {
		damaged("a page does not inflate to the %d bytes that it claims", h.inflated)
	}
	return page
}

// inflate never writes or allocates past out.
func (l *loader) inflate(codec int64, out, in []byte) (n int, err error) {
	switch codec {
	case codecSnappy:
		if n, err = s2.DecodedLen(in); err == nil && n == len(out) {
			_, err = s2.Decode(out, in)
		}
	case codecLZ4:
		n, err = lz4.UncompressBlock(in, out)
	case codecZstd:
		if l.zstd == nil {
			l.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true))
			arena.Must(err)
		}
		var inflated []byte
		inflated, err = l.zstd.DecodeAll(in, out[:0])
		if n = len(inflated); n > 0 && &inflated[0] != &out[0] {
			copy(out, inflated)
		}
	case codecGzip:
		return l.gunzip(out, in)
	default:
		unsupported("it is compressed with Brotli, LZO or Hadoop's LZ4")
	}
	return n, err
}

func (l *loader) gunzip(out, in []byte) (n int, err error) {
	if err = l.gzip.Reset(bytes.NewReader(in)); err == nil {
		n, err = io.ReadFull(&l.gzip, out)
	}
	if err != nil {
		return n, err
	}
	var past [1]byte
	more, err := io.ReadFull(&l.gzip, past[:])
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return n + more, err
}
