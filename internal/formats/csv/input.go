package csv

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/skilleffect/skilleffect/internal/mem"
)

// Encoding says how bytes become text.
type Encoding uint8

// The encodings.
const (
	// UTF8 is decoded ahead of the tokeniser, so any invalid byte near what is read is an error.
	UTF8 Encoding = iota
	// Bytes is UTF-8 that is decoded only once it is split into fields.
	Bytes
	// UTF8Signed is UTF8 whose decoder drops a byte order mark of its own.
	UTF8Signed
	Latin1
	Windows1252
	UTF16
)

// Input is a file of delimited text.
type Input struct {
	File     io.ReaderAt
	Size     int64
	Gzip     bool
	Encoding Encoding
}

// Sequential reports whether the text can be read only from its start, and so by one thread.
func (in *Input) Sequential() bool { return in.Gzip || in.Encoding >= Latin1 }

const streamBuffer = 64 << 10

// Heap bounds what a pass allocates outside the arena: for a sequential input,
// the read buffer, the inflater's history and tables, and the transcoder's buffers.
func (in *Input) Heap() mem.Bytes {
	if in.Sequential() {
		return streamBuffer + 192*mem.KiB
	}
	return 0
}

// stream returns the text of a sequential input as UTF-8.
func (in *Input) stream() (io.Reader, error) {
	var text io.Reader = bufio.NewReaderSize(io.NewSectionReader(in.File, 0, in.Size), streamBuffer)
	if in.Gzip && in.Size > 0 {
		inflated, err := gzip.NewReader(text)
		if err != nil {
			return nil, streamError(err)
		}
		text = inflated
	}
	switch in.Encoding {
	case Latin1:
		return charmap.ISO8859_1.NewDecoder().Reader(text), nil
	case Windows1252:
		return charmap.Windows1252.NewDecoder().Reader(text), nil
	case UTF16:
		return unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Reader(text), nil
	default:
		return text, nil
	}
}

func streamError(err error) error {
	return &UnsupportedError{
		Cause: fmt.Sprintf("the file cannot be decompressed or decoded: %v", err),
		Hint:  "check that it is whole, and that compression= and encoding= fit it",
	}
}

const (
	// page aligns reads, so that they can bypass the page cache.
	page = 4096
	// slack follows every buffer, so that kernels may load and store whole vectors.
	slack = 512
)

// window holds a run of an input's text.
type window struct {
	input  *Input
	stream io.Reader
	buf    []byte // the text, room for more, and slack
	base   int64  // the offset of buf[0]
	n      int
	eof    bool // nothing follows buf[:n]
}

func (w *window) room() int { return len(w.buf) - slack }

// seek moves the window to an offset. A sequential input only moves forwards.
func (w *window) seek(offset int64) error {
	if !w.input.Sequential() {
		w.base, w.n, w.eof = offset, 0, offset >= w.input.Size
		return nil
	}
	for offset > w.base+int64(w.n) && !w.eof {
		w.base, w.n = w.base+int64(w.n), 0
		if err := w.extend(int(min(offset-w.base, int64(w.room())))); err != nil {
			return err
		}
	}
	w.n = copy(w.buf, w.buf[min(offset-w.base, int64(w.n)):w.n])
	w.base = offset
	return nil
}

// extend reads until the window holds size bytes, is full, or reaches the end.
func (w *window) extend(size int) (err error) {
	size = min(size, w.room())
	if w.eof || size <= w.n {
		return nil
	}
	if !w.input.Sequential() {
		left := w.input.Size - w.base
		n, err := w.input.File.ReadAt(w.buf[w.n:size], w.base+int64(w.n))
		w.n = int(min(int64(w.n+n), left))
		if w.eof = int64(w.n) == left; !w.eof && w.n < size {
			return fmt.Errorf("read at offset %d of %d: %w", w.base+int64(w.n), w.input.Size, err)
		}
		return nil
	}
	if w.stream == nil {
		if w.stream, err = w.input.stream(); err != nil {
			return err
		}
	}
	// Not io.ReadFull, whose short read looks the same as a truncated gzip stream.
	for w.n < size && err == nil {
		var n int
		n, err = w.stream.Read(w.buf[w.n:size])
		w.n += n
	}
	if w.eof = errors.Is(err, io.EOF); err != nil && !w.eof {
		return streamError(err)
	}
	return nil
}

// grow reads more for a line that starts at from, and reports whether there was room.
func (w *window) grow(from int) (bool, error) {
	if w.eof || w.n == w.room() {
		return false, nil
	}
	return true, w.extend(w.n + max(w.n-from, 0)&^(page-1) + page)
}
