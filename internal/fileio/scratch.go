package fileio

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/skilleffect/skilleffect/internal/mem"
)

// ScratchFootprint is the most memory that a Scratch holds. None of it is on the Go heap.
const ScratchFootprint = writeBuffers*piece + readSlots*slotBytes

const writeBuffers = 3

// ErrQuota is returned by an Append that would take a Scratch past its quota.
var ErrQuota = errors.New("the scratch quota is used up")

// Scratch is an append-only file that vanishes when closed. It bypasses the page
// cache, and makes no file until it has more than 256 KiB to keep. It is safe for
// concurrent use. Reads are fastest in the order of the appends, or as whole pages
// of the file into whole pages of memory, which are not copied.
type Scratch struct {
	create func() (*os.File, error)
	quota  mem.Bytes

	// open is held for reading by every read, so that the file outlasts it.
	open   sync.RWMutex
	mu     sync.Mutex
	file   *os.File
	direct bool
	memory []byte
	size   int64
	// The file holds the bytes before onDisk. The rest are in the write buffers, which memory begins with.
	onDisk atomic.Int64
	// writing has the outcome of each write from onDisk on.
	writing []*write
	err     error

	cache readCache
}

// write is one buffer on its way to the file. Err is set before done is closed.
type write struct {
	done chan struct{}
	err  error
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
	offset = s.size
	if mem.Sum(mem.Bytes(offset), mem.Bytes(len(p))) > s.quota {
		return 0, fmt.Errorf("%w (%v)", ErrQuota, s.quota)
	}
	if s.memory == nil && s.err == nil {
		s.err = s.allocate()
	}
	for len(p) > 0 && s.err == nil {
		if s.size == s.onDisk.Load()+int64(len(s.writing)+1)*piece {
			s.err = s.flush()
			continue
		}
		n := copy(s.buffered(s.size), p)
		s.size, p = s.size+int64(n), p[n:]
	}
	return offset, s.err
}

// buffered is the rest of the write buffer that holds offset.
func (s *Scratch) buffered(offset int64) []byte {
	return s.memory[offset%(writeBuffers*piece):][:piece-offset%piece]
}

// allocate maps the buffers, which also aligns them as direct I/O requires.
func (s *Scratch) allocate() (err error) {
	s.memory, err = unix.Mmap(-1, 0, ScratchFootprint, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return fmt.Errorf("map scratch buffers: %w", err)
	}
	s.cache.reset(s.memory[writeBuffers*piece:])
	return nil
}

// flush starts writing the last buffer, which is full, so the caller computes while the disk works.
func (s *Scratch) flush() (err error) {
	if s.file == nil {
		if s.file, err = s.create(); err != nil {
			return err
		}
		if s.direct = bypassCache(s.file); !s.direct {
			disableReadAhead(int(s.file.Fd()))
		}
	}
	offset, w, before := s.size-piece, &write{done: make(chan struct{})}, s.writing
	s.writing = append(s.writing, w)
	go func() {
		defer close(w.done)
		if len(before) > 0 {
			<-before[len(before)-1].done // a file system extends a file one write at a time
		}
		if _, w.err = s.file.WriteAt(s.buffered(offset), offset); w.err == nil && !s.direct {
			w.err = evictWritten(s.file, offset, piece)
		}
	}()
	if len(s.writing) < writeBuffers {
		return nil
	}
	oldest := s.writing[0]
	if <-oldest.done; oldest.err == nil {
		s.writing = s.writing[1:]
		s.onDisk.Add(piece)
	}
	return oldest.err
}

// ReadAt implements io.ReaderAt over all that was appended.
func (s *Scratch) ReadAt(p []byte, offset int64) (done int, err error) {
	s.open.RLock()
	defer s.open.RUnlock()
	if offset < 0 {
		return 0, errors.New("negative scratch offset")
	}
	for done < len(p) && err == nil {
		var n int
		switch rest, at, onDisk := p[done:], offset+int64(done), s.onDisk.Load(); {
		case at >= onDisk:
			n, err = s.readBuffered(rest, at)
		case (uintptr(unsafe.Pointer(&rest[0]))|uintptr(len(rest))|uintptr(at))%block == 0:
			rest = rest[:min(int64(len(rest)), onDisk-at)]
			if err = s.load(rest, at); err == nil {
				n = len(rest)
			}
		default:
			n, err = s.cache.read(rest, at, onDisk, s.load)
		}
		done += n
	}
	return done, err
}

// ReadAhead says that the reader of the byte at offset will go on in order, so that the disk can work meanwhile.
func (s *Scratch) ReadAhead(offset int64) {
	if next, ok := s.cache.after(offset); ok && next < s.onDisk.Load() {
		go func() { _, _ = s.ReadAt(make([]byte, 1), next) }() // the reader meets any error itself
	}
}

// readBuffered copies a prefix of p, or nothing if that has just left the buffers.
func (s *Scratch) readBuffered(p []byte, offset int64) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.err != nil:
		return 0, s.err
	case offset >= s.size:
		return 0, io.EOF
	case offset < s.onDisk.Load():
		return 0, nil
	}
	return copy(p[:min(int64(len(p)), s.size-offset)], s.buffered(offset)), nil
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
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.size
}

// Reset discards the contents, and frees their disk space and memory.
func (s *Scratch) Reset() error { return s.release(nil) }

// Close discards the contents for good.
func (s *Scratch) Close() error { return s.release(os.ErrClosed) }

func (s *Scratch) release(next error) (err error) {
	s.open.Lock()
	defer s.open.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, w := range s.writing {
		<-w.done // nobody can read those bytes any more, so an error does not matter
	}
	if s.file != nil {
		err = s.file.Close()
	}
	if s.memory != nil {
		err = errors.Join(err, unix.Munmap(s.memory))
	}
	s.file, s.memory, s.writing, s.size, s.err = nil, nil, nil, 0, next
	s.onDisk.Store(0)
	return err
}
