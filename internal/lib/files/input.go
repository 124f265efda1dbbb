package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Input is a checked file. It holds no descriptor between reads, because
// programs seldom close what they open. It is safe for concurrent use.
type Input struct {
	Inputs fs.FS
	Path   string
}

// ReadAt fills buffer, which must lie inside the size that was checked.
func (in Input) ReadAt(buffer []byte, offset int64) (int, error) {
	file, err := in.Inputs.Open(in.Path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	at, ok := file.(io.ReaderAt)
	if !ok {
		return 0, fmt.Errorf("%s cannot be read by position", in.Path)
	}
	switch n, err := at.ReadAt(buffer, offset); {
	case n == len(buffer):
		return n, nil
	case errors.Is(err, io.EOF):
		return n, job.Declinef(job.Failed, job.CodeInputChanged, "%s became shorter while it was read", in.Path)
	default:
		return n, err
	}
}

// MustBeFile raises what open does for a path that is missing or a directory.
func MustBeFile(t *vm.Thread, name string) {
	if MustStat(t, name).IsDir() {
		t.Throw(vm.NewOSError(t, vm.IsADirectoryError, 21, "Is a directory", name))
	}
}
