package worker

import (
	"context"
	"fmt"
	"os"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/sandbox/birth"
	"github.com/skilleffect/skilleffect/internal/vmproc/wire"
)

// SparseInputs are Inputs whose bytes can be fetched as the program reads them.
type SparseInputs interface {
	// OpenSparse is used in place of Open. The file has holes unless the Filler is nil.
	OpenSparse(ctx context.Context, input ir.Input) (*os.File, Filler, error)
}

// A Filler fills the holes of one open input.
type Filler interface {
	// Fill returns a range without holes that holds the one from start to end.
	Fill(start, end int64) (from, to int64, err error)
	Close()
}

// unreadError ends an attempt whose input could not be fetched. The program never
// sees it: Python would have read the file, so it must not catch an OSError.
type unreadError struct{ error }

// openWithSupply opens an input, and if it has holes, also the line on which the process asks for them.
func (a *attempt) openWithSupply(ctx context.Context, input ir.Input) ([]*os.File, error) {
	sparse, ok := a.Inputs.(SparseInputs)
	if !ok {
		return alone(a.Inputs.Open(ctx, input))
	}
	file, filler, err := sparse.OpenSparse(ctx, input)
	if filler == nil {
		return alone(file, err)
	}
	ours, theirs, err := birth.SocketPair()
	if err != nil {
		file.Close()
		filler.Close()
		return nil, err
	}
	go func() {
		defer filler.Close()
		defer ours.Close()
		if err := wire.ServeSupply(ours, filler.Fill); err != nil {
			a.abort(unreadError{fmt.Errorf("read the input %s: %w", input.Path, err)})
		}
	}()
	return []*os.File{file, theirs}, nil
}

func alone(file *os.File, err error) ([]*os.File, error) { return []*os.File{file}, err }

func closeAll(files []*os.File) {
	for _, file := range files {
		file.Close()
	}
}
