package fileio

import (
	"io"
	"os"
)

// WriterFootprint is the most page cache that a Writer holds.
const WriterFootprint = 2*stride + piece

// StagingFootprint is the page cache that all of a job's outputs may hold together.
const StagingFootprint = WriterFootprint + 128<<10

// stride is how much is handed to the disk at a time. One stride is on its way
// there while the next is being filled.
const stride = 256 << 10

// Writer writes an empty regular file from start to end. It has no buffer of its
// own, and a file shorter than 256 KiB costs nothing more than its writes.
type Writer struct {
	file *os.File
	// Bytes before started are being written back, and those before evicted have left the cache.
	written, started, evicted int64
}

// NewWriter writes to file, which stays the caller's to close.
func NewWriter(file *os.File) *Writer { return &Writer{file: file} }

func (w *Writer) Write(p []byte) (int, error) {
	done := 0
	for done < len(p) {
		n, err := w.file.Write(p[done:min(len(p), done+piece)])
		done += n
		w.written += int64(n)
		if err != nil {
			return done, err
		}
		if w.written-w.started >= stride {
			previous := w.started
			w.started = w.written - w.written%stride
			startWriteback(w.file, previous, w.started-previous)
			if err := w.evictTo(previous); err != nil {
				return done, err
			}
		}
	}
	return done, nil
}

// Cached is how many of the bytes written may still be in the page cache.
func (w *Writer) Cached() int64 { return w.written - w.evicted }

// Evict waits for all that was written to leave the page cache.
func (w *Writer) Evict() error { return w.evictTo(w.written) }

func (w *Writer) evictTo(end int64) error {
	if end <= w.evicted {
		return nil
	}
	// The kernel keeps a run of pages unless the range covers all of it, so the ranges overlap.
	start := max(0, w.evicted-w.evicted%stride-stride)
	w.evicted = end
	return evictWritten(w.file, start, end-start)
}

// Copy writes all of src to the empty regular file dst, and returns the count.
func Copy(dst *os.File, src io.Reader) (int64, error) {
	w := NewWriter(dst)
	n, err := io.Copy(w, src)
	if err == nil && n > stride {
		err = w.Evict()
	}
	return n, err
}
