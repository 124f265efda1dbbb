package workloop

import (
	"context"
	"os"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/worker"
)

// OpenSparse implements worker.SparseInputs.
func (s storedInputs) OpenSparse(ctx context.Context, input ir.Input) (*os.File, worker.Filler, error) {
	file, filler, err := s.cache.OpenSparse(ctx, s.tenant, input.Identity, input.Size)
	if filler == nil {
		return file, nil, err
	}
	return file, filler, nil
}
