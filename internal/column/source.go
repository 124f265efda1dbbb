package column

import "github.com/skilleffect/skilleffect/internal/arena"

// Source is an immutable table that can be scanned again and again.
type Source interface {
	// Type is the type that a scan gives a column. It may be a guess: a scan
	// fails on meeting a value that does not fit it.
	Type(column int) Type
	// Proven reports whether it is certain, from facts or from a complete scan,
	// that a scan of these columns would succeed. With no columns, it asks
	// whether the input is well formed.
	Proven(columns []int) bool
	Scan(request ScanRequest) (Scan, error)
}

// Counted is a Source that knows how many rows it has without a scan.
type Counted interface{ Count() int64 }

// Scratch takes what a source cannot keep in memory. It is safe for concurrent use.
type Scratch interface {
	Spill(p []byte) (offset int64, err error)
	Unspill(p []byte, offset int64) error
}

// ScanRequest asks for one pass over some columns.
type ScanRequest struct {
	// Columns are distinct and ascending, and may be none. Each batch has one vector for each.
	Columns []int
	// Threads is the most readers that the scan may have.
	Threads int
	// MaxRows is the most rows in a batch. A piece of one batch is read wholly
	// in parallel; a piece's later batches wait for the pieces before it.
	MaxRows int
	// Arena is where the scan's windows come from.
	Arena *arena.Arena
}

// Scan is one pass over a source, which it cuts into consecutive pieces.
type Scan interface {
	// Readers returns one reader for each thread to be used, and at least one.
	Readers() []Reader
	// Close frees the windows, once no reader is in use. Complete says that every
	// batch was read; an error then fails the scan, as when the rows taken
	// together disprove a guess.
	Close(complete bool) error
}

// Reader reads one piece at a time, on one goroutine.
type Reader interface {
	// Load makes piece number n current, or reports that the source ends before it.
	//
	// Pieces count from 0, and if one is loaded then so is every earlier one, by
	// some reader. Load may therefore wait for the Load of piece n-1, provided
	// that a failed Load wakes it. Of several errors, the earliest piece's counts.
	Load(n int) (ok bool, err error)
	// Next returns a batch of the current piece and whether another follows. A
	// batch may be empty. Its vectors lie in r or in the reader's window, and are
	// not used after the next call. Next may let r panic.
	Next(r *arena.Region) (batch Batch, more bool, err error)
}
