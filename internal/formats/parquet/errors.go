// Package parquet reads the flat columns of a Parquet file, page by page. A scan
// holds one page and one dictionary for each column that it was asked for, and
// past a budget it trades those for scratch space. No size that the file
// declares is believed before it is checked against the bytes that hold it.
package parquet

import (
	"errors"
	"fmt"

	"github.com/skilleffect/skilleffect/internal/arena"
)

// ErrMagic is the error of a file that does not end as Parquet does.
var ErrMagic = errors.New("the file does not end with Parquet's magic bytes")

// Error says what is damaged in a file, or is valid and not supported.
type Error struct {
	Cause       string
	Unsupported bool
}

func (e *Error) Error() string { return e.Cause }

// damaged and unsupported panic in the way that arena.Recover catches.
func damaged(format string, args ...any) { arena.Must(&Error{Cause: fmt.Sprintf(format, args...)}) }

func unsupported(format string, args ...any) {
	arena.Must(&Error{Cause: fmt.Sprintf(format, args...), Unsupported: true})
}
