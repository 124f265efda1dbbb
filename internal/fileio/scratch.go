package fileio

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/skilleffect/skilleffect/internal/mem"
)

// ScratchFootprint is the most memory that a Scratch holds. None of it is on the Go heap.
const ScratchFootprint = (2 + readSlots) * piece

// ErrQuota is returned by an Append that would take a Scratch past its quota.
var ErrQuota = errors.New("the scratch quota is used up")

// Scratch is an append-only file that vanishes when closed. It bypasses the page
// cache, and makes no file until it has more than 256 KiB to keep. It is safe for
// concurrent use. Reads are fastest in the order of the appends, or 64 KiB or more at a time.
type Scratch struct {
	create func() (*os.File, error)
	quota  mem.Bytes

	mu     sync.RWMutex
	file   *os.File
	direct bool
	memory []byte
	// The file holds the bytes before flushed-len(behind). Behind is on its way
	// there, and tail is being filled.
	flushed      int64
	behind, tail []byte
	writing      chan error
	err          error

	cache readCache
}

// OpenScratch returns a Scratch that keeps its file in dir, or in DefaultDir if dir is empty.
func OpenScratch(dir string, quota mem.Bytes) *Scratch {
	return NewScratch(func() (*os.File, error) {
		if dir == "" {
			dir = DefaultDir()
		}
		return CreateScratch(dir)
	}, quota)
}

// NewScratch returns a Scratch that calls create for an empty file when it first needs one.
func NewScratch(create func() (*os.File, error), quota mem.Bytes) *Scratch {
	return &Scratch{create: create, quota: quota}
}

// Append adds p and returns where it starts. Successive appends are contiguous.
func (s *Scratch) Append(p []byte) (offset int64, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	offset = s.flushed + int64(len(s.tail))
	if mem.Sum(mem.Bytes(offset), mem.Bytes(len(p))) > s.quota {
		return 0, fmt.Errorf("%w (%v)", ErrQuota, s.quota)
	}
	if s.memory == nil && s.err == nil {
		s.err = s.allocate()
	}
	for len(p) > 0 && s.err == nil {
		if len(s.tail) == piece {
			s.err = s.flush()
			continue
		}
		n := min(len(p), piece-len(s.tail))
		s.tail, p = append(s.tail, p[:n]...), p[n:]
	}
	return offset, s.err
}

// allocate maps the buffers, which also aligns them as direct I/O requires.
func (s *Scratch) allocate() (err error) {
	s.memory, err = unix.Mmap(-1, 0, ScratchFootprint, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return fmt.Errorf("map scratch buffers: %w", err)
	}
	s.tail, s.behind = s.memory[:0:piece], s.memory[piece:piece:2*piece]
	s.cache.reset(s.memory[2*piece:])
	return nil
}

// flush starts writing the full tail, so the caller computes while the disk works.
func (s *Scratch) flush() (err error) {
	if s.file == nil {
		if s.file, err = s.create(); err != nil {
			return err
		}
		if s.direct = bypassCache(s.file); !s.direct {
			disableReadAhead(int(s.file.Fd()))
		}
	}
	if err := s.wait(); err != nil {
		return err
	}
	full, offset, done := s.tail, s.flushed, make(chan error, 1)
	s.tail, s.behind, s.writing = s.behind[:0], full, done
	s.flushed += piece
	go func() {
		_, err := s.file.WriteAt(full, offset)
		if err == nil && !s.direct {
			err = evictWritten(s.file, offset, piece)
		}
		done <- err
	}()
	return nil
}

func (s *Scratch) wait() (err error) {
	if s.writing != nil {
		err, s.writing = <-s.writing, nil
	}
	return err
}

// ReadAt implements io.ReaderAt over all that was appended.
func (s *Scratch) ReadAt(p []byte, offset int64) (int, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.err != nil {
		return 0, s.err
	}
	if offset < 0 {
		return 0, errors.New("negative scratch offset")
	}
	onDisk, done := s.flushed-int64(len(s.behind)), 0
	for done < len(p) {
		switch at := offset + int64(done); {
		case at < onDisk:
			n, err := s.cache.read(p[done:], at, onDisk, s.load)
			if err != nil {
				return done, err
			}
			done += n
		case at < s.flushed:
			done += copy(p[done:], s.behind[at-onDisk:])
		case at < s.flushed+int64(len(s.tail)):
			done += copy(p[done:], s.tail[at-s.flushed:])
		default:
			return done, io.EOF
		}
	}
	return done, nil
}

func (s *Scratch) load(aligned []byte, offset int64) error {
	_, err := s.file.ReadAt(aligned, offset)
	if !s.direct {
		evictRead(int(s.file.Fd()), offset, int64(len(aligned)))
	}
	return err
}

// Size is the number of bytes appended.
func (s *Scratch) Size() int64 {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.flushed + int64(len(s.tail))
}

// Reset discards the contents, and frees their disk space and memory.
func (s *Scratch) Reset() error { return s.release(nil) }

// Close discards the contents for good.
func (s *Scratch) Close() error { return s.release(os.ErrClosed) }

func (s *Scratch) release(next error) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.wait() // nobody can read those bytes any more
	if s.file != nil {
		err = s.file.Close()
	}
	if s.memory != nil {
		err = errors.Join(err, unix.Munmap(s.memory))
	}
	s.file, s.memory, s.behind, s.tail, s.flushed, s.err = nil, nil, nil, nil, 0, next
	return err
}
