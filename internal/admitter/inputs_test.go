package admitter

import (
	"bytes"
	"context"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/store"
)

// oneObject is a store that counts what is read of its only object.
type oneObject struct {
	store.Store
	data              []byte
	requests, fetched int64
}

func (o *oneObject) Read(_ context.Context, _ string, offset, length int64) (io.ReadCloser, error) {
	o.requests, o.fetched = o.requests+1, o.fetched+length
	return io.NopCloser(bytes.NewReader(o.data[offset : offset+length])), nil
}

func TestACheckFetchesLittleMoreThanItReads(t *testing.T) {
	const size = 2 * maxHeld
	object := &oneObject{data: make([]byte, size)}
	_, _ = rand.NewChaCha8([32]byte{}).Read(object.data)
	file := ranges{&uploads{ctx: t.Context(), store: object}, ir.Input{Size: size}}
	read := func(offset, length int64) {
		got := make([]byte, min(length, size-offset))
		if _, err := file.ReadAt(got, offset); err != nil || !bytes.Equal(got, object.data[offset:][:len(got)]) {
			t.Fatalf("%d bytes at %d are wrong: %v", length, offset, err)
		}
	}
	for i := range int64(100) {
		read(i%4*size/4+i, 100)
	}
	if object.fetched != 4*minPiece {
		t.Errorf("going back and forth between four places fetched %d bytes", object.fetched)
	}
	for offset := int64(0); offset < 8*maxPiece; offset += 4096 {
		read(offset, 4096)
	}
	if object.requests > 4+12 {
		t.Errorf("a scan took %d requests", object.requests-4)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		if read(random.Int64N(size), 1+random.Int64N(1<<random.IntN(20))); file.held > maxHeld || len(file.pieces) > maxPieces {
			t.Fatalf("%d bytes are held in %d pieces", file.held, len(file.pieces))
		}
	}
}
