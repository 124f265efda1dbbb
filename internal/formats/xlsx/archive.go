// Package xlsx reads Excel workbooks as openpyxl does. A sheet is parsed once, a
// window at a time, into packed blocks of rows that spill past a fixed budget,
// and so do the shared strings. What is damaged, or is valid but would be read
// in a way that has not been checked, is an *Error.
package xlsx

import (
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/flate"

	"github.com/skilleffect/skilleffect/internal/arena"
)

// ErrNotZip is the error of a file without the record that ends a ZIP archive.
var ErrNotZip = errors.New("the file is not a ZIP archive")

// Error says what is wrong with a workbook.
type Error struct{ Cause string }

func (e *Error) Error() string { return e.Cause }

// fail panics in the way that arena.Recover catches.
func fail(format string, args ...any) { arena.Must(&Error{fmt.Sprintf(format, args...)}) }

const (
	// maxDirectory bounds the archive's list of parts, which is held on the heap.
	maxDirectory = 1 << 20
	// maxSheet and maxPart bound the inflated size of a sheet or the strings, and of any other part.
	maxSheet = 16 << 30
	maxPart  = 256 << 20
)

// metered fails once more than a budget has been read.
type metered struct {
	io.ReaderAt
	left int64 // or negative for no limit
}

func (m *metered) ReadAt(p []byte, offset int64) (int, error) {
	if m.left >= 0 {
		if m.left -= int64(len(p)); m.left < 0 {
			fail("its list of parts is longer than %d bytes", maxDirectory)
		}
	}
	return m.ReaderAt.ReadAt(p, offset)
}

func openArchive(file io.ReaderAt, size int64) map[string]*zip.File {
	input := &metered{file, maxDirectory}
	archive, err := zip.NewReader(input, size)
	input.left = -1
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		tail := make([]byte, min(size, 1<<16+22))
		if n, err := file.ReadAt(tail, size-int64(len(tail))); n < len(tail) {
			arena.Must(errors.Join(io.ErrUnexpectedEOF, err))
		}
		if !bytes.Contains(tail, []byte("PK\x05\x06")) {
			arena.Must(ErrNotZip)
		}
		fail("its list of parts cannot be read: %v", err)
	}
	archive.RegisterDecompressor(zip.Deflate, func(r io.Reader) io.ReadCloser { return flate.NewReader(bufio.NewReaderSize(r, 64<<10)) })
	parts := map[string]*zip.File{}
	for _, part := range archive.File {
		parts[part.Name] = part
	}
	return parts
}

// read calls parse with a scanner inside the root element of a part.
func (b *Book) read(name string, limit uint64, parse func(*scanner)) {
	b.readPausing(name, limit, nil, parse)
}

// readPausing is read. If pause is set, it calls that before each window, and takes no second thread.
func (b *Book) readPausing(name string, limit uint64, pause func(), parse func(*scanner)) {
	part := b.parts[name]
	switch {
	case part == nil:
		fail("it lacks the part %s", name)
	case part.Flags&1 != 0:
		fail("%s is encrypted", name)
	case part.UncompressedSize64 > limit:
		fail("%s claims %d bytes, and the limit is %d", name, part.UncompressedSize64, limit)
	}
	// The reader checks the size as it goes, and the checksum at the end.
	inflated, err := part.Open()
	if err != nil {
		fail("%s cannot be read: %v", name, err)
	}
	defer inflated.Close() //nolint:errcheck // it is only read
	s := &scanner{part: name, in: inflated, store: b.store, pause: pause}
	defer s.close()
	if b.store.Threads > 1 && pause == nil && part.UncompressedSize64 > 2*chunks*chunkSize {
		ahead := readAhead(b.store.Arena, inflated)
		defer ahead.stop()
		s.in = ahead
	}
	s.start()
	parse(s)
}

const (
	chunks    = 3
	chunkSize = 128 << 10
)

// ahead inflates on a goroutine of its own, while its reader parses.
type ahead struct {
	arena         *arena.Arena
	memory        []byte
	empty, filled chan []byte
	current, rest []byte
	err           error // set before filled is closed
	// meanwhile, if set, does a little other work in place of waiting, and reports whether it has.
	meanwhile func() bool
}

func readAhead(a *arena.Arena, in io.Reader) *ahead {
	memory, err := a.Alloc(chunks * chunkSize)
	arena.Must(err)
	r := &ahead{arena: a, memory: memory, empty: make(chan []byte, chunks), filled: make(chan []byte, chunks), err: io.EOF}
	for i := range chunks {
		r.empty <- memory[i*chunkSize:][:chunkSize]
	}
	go func() {
		defer close(r.filled)
		for chunk := range r.empty {
			n, err := fill(in, chunk[:chunkSize])
			if r.filled <- chunk[:n]; err != nil {
				r.err = err
				return
			}
		}
	}()
	return r
}

// fill is io.ReadFull, but keeps the reader's own io.ErrUnexpectedEOF apart from the end.
func fill(in io.Reader, p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var more int
		more, err = in.Read(p[n:])
		n += more
	}
	return n, err
}

func (r *ahead) Read(p []byte) (int, error) {
	for len(r.rest) == 0 {
		if r.current != nil {
			r.empty <- r.current
		}
		for r.meanwhile != nil && len(r.filled) == 0 && r.meanwhile() {
			continue
		}
		var open bool
		if r.current, open = <-r.filled; !open {
			return 0, r.err
		}
		r.rest = r.current
	}
	n := copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}

func (r *ahead) stop() {
	close(r.empty)
	for range r.filled {
		continue
	}
	r.arena.Free(r.memory)
}
