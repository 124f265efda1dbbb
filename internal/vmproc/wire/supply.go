package wire

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
	"sync"
)

// extent is the bytes of a file from Start up to End.
type extent struct{ Start, End int64 }

// A Supply is the process's end of the line that comes with an input that has
// holes. The worker fills them on request, so the process needs no network.
type Supply struct {
	line *os.File
	size int64

	mu sync.Mutex
	// filled holds the latest answers. A filled range stays so.
	filled [16]extent
	next   int
}

// NewSupply takes over the line of an input of the given size.
func NewSupply(line *os.File, size int64) *Supply { return &Supply{line: line, size: size} }

// Await returns once a read of length bytes at offset will meet no hole.
func (s *Supply) Await(offset int64, length int) error {
	wanted := extent{offset, min(offset+int64(length), s.size)}
	if offset < 0 || wanted.Start >= wanted.End {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, filled := range s.filled {
		if filled.Start <= wanted.Start && wanted.End <= filled.End {
			return nil
		}
	}
	if err := binary.Write(s.line, binary.BigEndian, wanted); err != nil {
		return err
	}
	s.next = (s.next + 1) % len(s.filled)
	return binary.Read(s.line, binary.BigEndian, &s.filled[s.next])
}

// Close tells the worker that the input is no longer read.
func (s *Supply) Close() error { return s.line.Close() }

// ServeSupply answers a Supply until it is closed, or fill fails. Fill returns
// a range without holes that holds the one it was asked for.
func ServeSupply(line io.ReadWriter, fill func(start, end int64) (from, to int64, err error)) error {
	for {
		var wanted extent
		if binary.Read(line, binary.BigEndian, &wanted) != nil {
			return nil
		}
		from, to, err := fill(wanted.Start, wanted.End)
		if err != nil {
			return err
		}
		if from > wanted.Start || to < wanted.End {
			return errors.New("the range was not filled")
		}
		_ = binary.Write(line, binary.BigEndian, extent{from, to}) // the next read finds a process that has ended
	}
}
