package parquet

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"iter"

	"github.com/skilleffect/skilleffect/internal/arena"
)

// The types of Thrift's compact protocol.
const (
	thriftTrue = iota + 1
	thriftFalse
	thriftByte
	thriftI16
	thriftI32
	thriftI64
	thriftDouble
	thriftBinary
	thriftList
	thriftSet
	thriftMap
	thriftStruct
)

const maxThriftDepth = 32

// thrift streams Thrift's compact protocol, so that what is skipped costs no memory.
type thrift struct {
	in   *bufio.Reader
	left int64
	// pending is the type of the value that comes next, or 0 once it has been read.
	pending byte
	depth   int
}

func (t *thrift) reset(file io.ReaderAt, offset, size int64) {
	t.in.Reset(io.NewSectionReader(file, offset, size))
	t.left, t.pending, t.depth = size, thriftStruct, 0
}

func (t *thrift) take(n uint64) int {
	if n > uint64(t.left) {
		damaged("a value in its metadata runs past the end")
	}
	t.left -= int64(n)
	return int(n)
}

func (t *thrift) byte() byte {
	t.take(1)
	b, err := t.in.ReadByte()
	arena.Must(err)
	return b
}

func (t *thrift) uvarint() (x uint64) {
	for shift := 0; shift < 7*binary.MaxVarintLen64; shift += 7 {
		b := t.byte()
		if x |= uint64(b&0x7f) << shift; b < 0x80 {
			return x
		}
	}
	damaged("a number in its metadata is too long")
	return 0
}

func zigzag(x uint64) int64 { return int64(x>>1) ^ -int64(x&1) }

// expect consumes the pending type, which must lie in a range.
func (t *thrift) expect(first, last byte) byte {
	found := t.pending
	if found < first || found > last {
		damaged("a value in its metadata has the wrong type")
	}
	t.pending = 0
	return found
}

func (t *thrift) bool() bool { return t.expect(thriftTrue, thriftFalse) == thriftTrue }

func (t *thrift) int() int64 {
	if t.expect(thriftByte, thriftI64) == thriftByte {
		return int64(int8(t.byte()))
	}
	return zigzag(t.uvarint())
}

// size reads an integer that cannot be negative.
func (t *thrift) size() int64 {
	n := t.int()
	if n < 0 {
		damaged("its metadata holds the negative size %d", n)
	}
	return n
}

func (t *thrift) text(limit int) string {
	t.expect(thriftBinary, thriftBinary)
	n := t.take(t.uvarint())
	if n > limit {
		unsupported("its metadata holds a text of %d bytes, and the limit is %d", n, limit)
	}
	text := make([]byte, n)
	_, err := io.ReadFull(t.in, text)
	arena.Must(err)
	return string(text)
}

// fields yields the ids in a struct. A field that the loop does not read is skipped.
func (t *thrift) fields() iter.Seq[int64] {
	return func(yield func(int64) bool) {
		t.expect(thriftStruct, thriftStruct)
		t.descend()
		for id, head := int64(0), t.byte(); head != 0; head = t.byte() {
			if id += int64(head >> 4); head>>4 == 0 {
				id = zigzag(t.uvarint())
			}
			t.pending = head & 15
			if !yield(id) {
				return
			}
			t.skip()
		}
		t.depth--
	}
}

// items yields the positions in a list, as fields does.
func (t *thrift) items() iter.Seq[int] {
	return func(yield func(int) bool) {
		t.expect(thriftList, thriftSet)
		t.descend()
		head := t.byte()
		n := uint64(head >> 4)
		if n == 15 {
			n = t.uvarint()
		}
		if n > uint64(t.left) || n > 0 && head&15 == 0 {
			damaged("a list in its metadata claims %d items", n)
		}
		for i := range int(n) {
			if t.pending = head & 15; t.pending <= thriftFalse {
				t.pending = thriftByte // in a list, a bool takes a byte
			}
			if !yield(i) {
				return
			}
			t.skip()
		}
		t.depth--
	}
}

func (t *thrift) descend() {
	if t.depth++; t.depth > maxThriftDepth {
		damaged("its metadata is nested more than %d deep", maxThriftDepth)
	}
}

func (t *thrift) skip() {
	switch t.pending {
	case 0, thriftTrue, thriftFalse:
	case thriftByte, thriftI16, thriftI32, thriftI64:
		t.int()
	case thriftDouble:
		t.discard(8)
	case thriftBinary:
		t.discard(t.uvarint())
	case thriftList, thriftSet:
		for range t.items() {
			continue
		}
	case thriftStruct:
		for range t.fields() {
			continue
		}
	default: // Parquet has no maps
		damaged("its metadata holds a value of the unknown type %d", t.pending)
	}
	t.pending = 0
}

func (t *thrift) discard(n uint64) {
	_, err := t.in.Discard(t.take(n))
	arena.Must(err)
}

func readAt(file io.ReaderAt, p []byte, offset int64) {
	if n, err := file.ReadAt(p, offset); n < len(p) {
		arena.Must(errors.Join(io.ErrUnexpectedEOF, err))
	}
}
