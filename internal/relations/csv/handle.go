package csv

import (
	"crypto/sha256"
	"io"

	"github.com/skilleffect/skilleffect/internal/vm"
)

// handle is an open file or a StringIO. What is left of it is copied to scratch
// and parsed there, so its encoding, newlines and position need no second treatment.
type handle interface {
	vm.Value
	// Spend notes that its position is no longer followed.
	Spend()
}

// copyPiece is how many characters are copied at a time.
const copyPiece = 32 << 10

// copied returns the rest of a handle as a file, with a name that depends on its bytes alone.
func copied(t *vm.Thread, h handle, encodingGiven bool) *file {
	scratch, sum := t.Env().Scratch, sha256.New()
	if scratch == nil {
		t.Abstain("reading an open file with pandas needs scratch space")
	}
	start, size := scratch.Size(), int64(0)
	for {
		var piece vm.Value
		if raised := t.Try(func() { piece = vm.CallMethod(t, h, "read", vm.Int(copyPiece)) }); raised != nil {
			t.Abstain("pandas is given a file that raises %s", raised.Class.Name)
		}
		data, isText := vm.AsStr(piece)
		if !isText {
			data = string(piece.(vm.Bytes))
		} else if encodingGiven {
			t.AbstainHint("give the encoding to open() alone", "encoding= is not supported with a file that is open as text")
		}
		if data == "" {
			break
		}
		at, err := scratch.Append([]byte(data))
		if t.Check(err); at != start+size {
			t.AbstainHint("pass the path itself", "reading an open file with pandas is not supported here")
		}
		sum.Write([]byte(data))
		size += int64(len(data))
		t.Tick()
	}
	h.Spend()
	return &file{ReaderAt: io.NewSectionReader(scratch, start, size), path: string(sum.Sum(nil)), size: size, users: 1}
}
