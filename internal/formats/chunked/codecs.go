package chunked

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/skilleffect/skilleffect/internal/arena"
)

func damaged(codec string, err error) error { return Errorf("its %s data is damaged: %v", codec, err) }

// Zstd decodes Zstandard frames.
func Zstd(w *Workspace, dst, src []byte) (int, error) {
	if w.zstd == nil {
		var err error
		if w.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true)); err != nil {
			return 0, err
		}
	}
	out, err := w.zstd.DecodeAll(src, dst[:0:len(dst)])
	switch {
	case errors.Is(err, zstd.ErrDecoderSizeExceeded) || len(out) > len(dst):
		return 0, ErrOverflow
	case err != nil:
		return 0, damaged("zstd", err)
	case len(out) > 0 && &out[0] != &dst[0]: // the decoder wanted more slack than dst had
		copy(dst, out)
	}
	return len(out), nil
}

// Gzip decodes gzip members.
func Gzip(w *Workspace, dst, src []byte) (int, error) {
	if w.gzip == nil {
		w.gzip = new(gzip.Reader)
	}
	if err := w.gzip.Reset(bytes.NewReader(src)); err != nil {
		return 0, damaged("gzip", err)
	}
	return drain("gzip", w.gzip, dst)
}

// Zlib decodes a zlib stream.
func Zlib(w *Workspace, dst, src []byte) (int, error) {
	var err error
	if resetter, ok := w.zlib.(zlib.Resetter); ok {
		err = resetter.Reset(bytes.NewReader(src), nil)
	} else {
		w.zlib, err = zlib.NewReader(bytes.NewReader(src))
	}
	if err != nil {
		w.zlib = nil
		return 0, damaged("zlib", err)
	}
	return drain("zlib", w.zlib, dst)
}

// drain reads to the end, which is where a stream's checksum is checked.
func drain(codec string, r io.Reader, dst []byte) (total int, err error) {
	var beyond [1]byte
	for err == nil {
		into, n := dst[total:], 0
		if len(into) == 0 {
			into = beyond[:]
		}
		n, err = r.Read(into)
		if total += n; total > len(dst) {
			return 0, ErrOverflow
		}
	}
	if !errors.Is(err, io.EOF) {
		return 0, damaged(codec, err)
	}
	return total, nil
}

func lz4Block(_ *Workspace, dst, src []byte) (int, error) {
	n, err := lz4.UncompressBlock(src, dst)
	if err != nil {
		return 0, damaged("LZ4", err)
	}
	return n, nil
}

// LZ4 decodes a block that follows its length, as numcodecs writes it.
func LZ4(w *Workspace, dst, src []byte) (int, error) {
	if len(src) < 4 {
		return 0, damaged("LZ4", io.ErrUnexpectedEOF)
	}
	size := int(binary.LittleEndian.Uint32(src))
	if size > len(dst) {
		return 0, ErrOverflow
	}
	return lz4Block(w, dst[:size], src[4:])
}

// LZF decodes the format of liblzf.
func LZF(_ *Workspace, dst, src []byte) (n int, err error) {
	for len(src) > 0 {
		control, length, need := int(src[0]), int(src[0]>>5), 2
		switch length {
		case 0:
			need = control + 2
		case 7:
			need = 3
		}
		if len(src) < need {
			return 0, damaged("LZF", io.ErrUnexpectedEOF)
		}
		from := src[1:need]
		if length > 0 {
			if length == 7 {
				length += int(src[1])
			}
			start := n - (control&31)<<8 - int(src[need-1]) - 1
			if start < 0 {
				return 0, damaged("LZF", errors.New("a match starts before the data"))
			}
			from = dst[start:min(start+length+2, len(dst)):len(dst)]
		}
		if n+len(from) > len(dst) {
			return 0, ErrOverflow
		}
		for i := range from { // a match may overlap what it writes
			dst[n+i] = from[i]
		}
		n, src = n+len(from), src[need:]
	}
	return n, nil
}

// rewriting makes a codec of a step that keeps the length, and changes its copy of the input.
func rewriting(step func(dst, src []byte)) Codec {
	return func(_ *Workspace, dst, src []byte) (int, error) {
		if len(src) > len(dst) {
			return 0, ErrOverflow
		}
		step(dst[:len(src)], src)
		return len(src), nil
	}
}

// WithoutCRC32C checks the checksum that ends p, and returns what it covers.
func WithoutCRC32C(p []byte) ([]byte, error) {
	n := len(p) - 4
	if n < 0 || crc32.Checksum(p[:n], crc32.MakeTable(crc32.Castagnoli)) != binary.LittleEndian.Uint32(p[n:]) {
		return nil, Errorf("its CRC32C does not match")
	}
	return p[:n], nil
}

// CRC32C checks and drops a trailing checksum.
func CRC32C(_ *Workspace, dst, src []byte) (int, error) {
	src, err := WithoutCRC32C(src)
	if len(src) > len(dst) {
		return 0, ErrOverflow
	}
	return copy(dst, src), err
}

// Unshuffle regroups bytes that were stored by their place in items of a size.
func Unshuffle(size int) Codec {
	return rewriting(func(dst, src []byte) { unshuffle(dst, src, size) })
}

// Swap reverses the bytes of each word of a size.
func Swap(size int) Codec {
	return rewriting(func(dst, src []byte) {
		copy(dst, src)
		swap(dst, size)
	})
}

func swap(p []byte, size int) {
	for ; len(p) >= size; p = p[size:] {
		slices.Reverse(p[:size])
	}
}

// Undelta turns differences between little-endian integers of a size into the integers.
func Undelta(size int) Codec {
	return rewriting(func(dst, src []byte) {
		var total uint64
		var word [8]byte
		for at := 0; at+size <= len(src); at += size {
			copy(word[:], src[at:at+size])
			total += binary.LittleEndian.Uint64(word[:]) // what word holds above size cannot reach the low bytes
			binary.LittleEndian.PutUint64(word[:], total)
			copy(dst[at:at+size], word[:])
		}
	})
}

// Untranspose restores C order to a chunk of a whose stored axis i is its axis order[i].
func Untranspose(a *Array, order []int) Codec {
	stored := make([]int64, len(order))
	for i, axis := range order {
		stored[i] = a.Chunk[axis]
	}
	loops, to := make([]loop, len(order)), Strides(a.Chunk)
	for i, from := range Strides(stored) {
		loops[order[i]] = loop{count: int(stored[i]), from: int(from), to: int(to[order[i]])}
	}
	size := a.Item.Size
	return func(_ *Workspace, dst, src []byte) (int, error) {
		if len(src) != a.ChunkBytes() {
			return 0, Errorf("it decodes to %d bytes, and declares %d", len(src), a.ChunkBytes())
		}
		walk(slices.Clone(loops), 0, 0, func(from, to int, l loop) {
			switch size {
			case 4:
				convert(arena.View[uint32](dst), arena.View[uint32](src), from, to, l)
			case 8:
				convert(arena.View[uint64](dst), arena.View[uint64](src), from, to, l)
			default:
				for i := range l.count {
					copy(dst[(to+i*l.to)*size:][:size], src[(from+i*l.from)*size:])
				}
			}
		})
		return len(src), nil
	}
}
