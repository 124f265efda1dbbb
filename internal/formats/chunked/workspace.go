package chunked

import (
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/skilleffect/skilleffect/internal/arena"
)

// Workspace is where one thread decodes chunks. Each step reads one of two buffers and writes the other.
type Workspace struct {
	arena   *arena.Arena
	buffers [2][]byte
	current int
	// block holds one block of Blosc before it is unshuffled.
	block []byte

	zstd *zstd.Decoder
	gzip *gzip.Reader
	zlib io.ReadCloser

	// Held is what a format keeps open between loads, such as a shard.
	Held io.Closer
}

// NewWorkspace returns a workspace that holds nothing yet.
func NewWorkspace(memory *arena.Arena) *Workspace { return &Workspace{arena: memory} }

// Close frees the workspace.
func (w *Workspace) Close() {
	if w.Held != nil {
		_ = w.Held.Close() // it was only read
	}
	for _, buffer := range [][]byte{w.buffers[0], w.buffers[1], w.block} {
		w.arena.Free(buffer)
	}
	*w = Workspace{arena: w.arena}
}

func (w *Workspace) sized(buffer *[]byte, size int) (p []byte, err error) {
	if len(*buffer) < size {
		w.arena.Free(*buffer)
		if *buffer, err = w.arena.Alloc(size); err != nil {
			return nil, err
		}
	}
	return (*buffer)[:size:size], nil
}

// Codec decodes src into dst and returns the length, or ErrOverflow if dst is too short.
type Codec func(w *Workspace, dst, src []byte) (int, error)

// ErrOverflow is the error of a codec whose output does not fit.
var ErrOverflow error = &Error{"it inflates past its declared size"}

// Decode reads size bytes at an offset and passes them through codecs, which
// must leave one chunk of a. The result is valid until the next call.
func (w *Workspace) Decode(a *Array, file io.ReaderAt, offset, size int64, codecs []Codec) ([]byte, error) {
	room, varying := a.Room(), a.Item.Kind == Varying
	if size < 0 || size > MaxChunkBytes || size > int64(room) && !varying {
		return nil, Errorf("it is stored in %d bytes, and declares only %d", size, a.ChunkBytes())
	}
	data, err := w.sized(&w.buffers[w.current], max(room, int(size)))
	if err != nil {
		return nil, err
	}
	data = data[:size]
	if err := ReadAt(file, data, offset); err != nil {
		return nil, err
	}
	for i := 0; i < len(codecs); {
		dst, err := w.sized(&w.buffers[1-w.current], room)
		if err != nil {
			return nil, err
		}
		n, err := codecs[i](w, dst, data)
		switch {
		case errors.Is(err, ErrOverflow) && varying && room <= MaxChunkBytes/2:
			room *= 2 // text declares no size
		case err != nil:
			return nil, err
		default:
			data, w.current, i = dst[:n], 1-w.current, i+1
		}
	}
	if len(data) != a.ChunkBytes() && !varying {
		return nil, Errorf("it decodes to %d bytes, and declares %d", len(data), a.ChunkBytes())
	}
	return data, nil
}

// Plain reads the items of a chunk that is stored as it is, and may stop at the array's end.
func (w *Workspace) Plain(a *Array, file io.ReaderAt, offset int64, size int) ([]byte, error) {
	data, err := w.sized(&w.buffers[w.current], a.Room())
	if err == nil {
		err = ReadAt(file, data[:size], offset)
	}
	if err != nil {
		return nil, err
	}
	if a.Item.BigEndian {
		swap(data[:size], a.Item.Size)
	}
	return data[:a.ChunkBytes()], nil
}

// ReadAt fills p, and calls a short file damaged.
func ReadAt(file io.ReaderAt, p []byte, offset int64) error {
	if offset < 0 {
		return Errorf("it refers to the offset %d", uint64(offset))
	}
	n, err := file.ReadAt(p, offset)
	switch {
	case n == len(p):
		return nil
	case errors.Is(err, io.EOF):
		return Errorf("the file ends before byte %d", uint64(offset)+uint64(len(p)))
	}
	return err
}
