package chunked

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/mem"
)

func TestUnshuffleRestoresItemsOfAnySize(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for size := 1; size <= 9; size++ {
		for _, length := range []int{0, 7, 64, 200, 1031} {
			plain, n := make([]byte, length), length/size
			_, _ = random.Read(plain)
			shuffled, got := bytes.Clone(plain), make([]byte, length)
			for i := range n * size {
				shuffled[i%size*n+i/size] = plain[i]
			}
			if unshuffle(got, shuffled, size); !bytes.Equal(got, plain) {
				t.Errorf("%d bytes in items of %d are not restored", length, size)
			}
		}
	}
}

// bombs are a mebibyte of zeros in each streaming codec, in the order of allCodecs.
func bombs(t testing.TB) [][]byte {
	var buffers [3]bytes.Buffer
	z, err := zstd.NewWriter(&buffers[0])
	for _, w := range []io.WriteCloser{z, gzip.NewWriter(&buffers[1]), zlib.NewWriter(&buffers[2])} {
		_, written := w.Write(make([]byte, 1<<20))
		err = errors.Join(err, written, w.Close())
	}
	if err != nil {
		t.Fatal(err)
	}
	return [][]byte{buffers[0].Bytes(), buffers[1].Bytes(), buffers[2].Bytes()}
}

func allCodecs() []Codec { return []Codec{Zstd, Gzip, Zlib, Blosc, LZ4, LZF, CRC32C, bloscLZ} }

func TestACodecStopsAtTheDeclaredSize(t *testing.T) {
	for i, bomb := range bombs(t) {
		if _, err := allCodecs()[i](new(Workspace), make([]byte, 5000), bomb); !errors.Is(err, ErrOverflow) {
			t.Errorf("codec %d: the error is %v", i, err)
		}
		if n, err := allCodecs()[i](new(Workspace), make([]byte, 1<<20), bomb); n != 1<<20 || err != nil {
			t.Errorf("codec %d gives %d bytes, %v", i, n, err)
		}
	}
}

func FuzzCodecs(f *testing.F) {
	for _, bomb := range bombs(f) {
		f.Add(bomb)
	}
	f.Add([]byte("\x02\x01\x11\x02\x08\x00\x00\x00\x08\x00\x00\x00\x20\x00\x00\x00\x14\x00\x00\x00\x08\x00\x00\x00abcdefgh"))
	f.Add([]byte("\x02abc\xe0\x05\x02\x00z"))
	memory := arena.New(mem.MiB)
	f.Cleanup(memory.Close)
	w, dst := NewWorkspace(memory), make([]byte, 4096)
	f.Fuzz(func(t *testing.T, src []byte) {
		for i, codec := range allCodecs() {
			n, err := codec(w, dst, src)
			if _, named := errors.AsType[*Error](err); err != nil && !named || n < 0 || n > len(dst) {
				t.Errorf("codec %d gives %d bytes, %v", i, n, err)
			}
		}
	})
}
