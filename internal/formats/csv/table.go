package csv

import (
	"sync"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// Column is a field of every row, read as values.
type Column struct {
	// Name is for messages.
	Name    string
	Field   int
	Missing *Missing
	// Declared is Int, Float, Bool or Text, or Unknown to infer the kind.
	Declared Kind
}

// Schema holds the kinds of a table's columns.
type Schema struct {
	Kinds []Kind
	// Exact says that the whole table was read. Otherwise the kinds are guesses.
	Exact bool
	// Baseless marks the guesses for columns in which no value was seen.
	Baseless []bool
	// Account is of the rows that were read.
	Account Account
	// chunks has the kind of each chunk, for the columns that need it.
	chunks [][]Kind
}

// ByChunk reports whether what a field of column i means depends on the chunk that it is in.
func (s *Schema) ByChunk(i int) bool { return s.chunks[i] != nil }

// Account says what a pass read. Its counts are taken apart from each other, so that they can be compared.
type Account struct {
	// Start and End are the places between which the rows lie.
	Start, End Place
	// Bytes sums the sizes of the pieces, and Rows the lengths of the batches.
	Bytes, Rows int64
}

func (p *pass) account(start Place) Account {
	a := Account{Start: start, End: p.at}
	for _, c := range p.cursors {
		a.Bytes, a.Rows = a.Bytes+c.read, a.Rows+c.taken
	}
	return a
}

// Table is a column.Source once Adopt has given it a schema. A scan fails with
// ErrWrongGuess, or with any error of this package, unless the schema is exact.
type Table struct {
	Input   Input
	Dialect Dialect
	Layout  Layout
	Numbers Numbers
	Columns []Column
	// Window is the size of the longest record.
	Window mem.Bytes
	// AppendMixed encodes a value that is not missing, in a Mixed or BoolOrMissing column.
	// An Int64 that has a Text is the integer which that spells, of any size.
	AppendMixed func(to []byte, value column.Scalar) []byte

	schema *Schema

	mu      sync.Mutex
	proven  []bool
	account *Account // of a whole pass
}

// Adopt sets the kinds that scans deliver.
func (t *Table) Adopt(s *Schema) {
	t.schema, t.proven, t.account = s, make([]bool, len(t.Columns)), nil
	for i, c := range t.Columns {
		t.proven[i] = s.Exact && t.unsupported(i) == nil || c.Declared == Text
	}
	if s.Exact {
		t.account = &s.Account
	}
}

// Account returns the account of a whole pass, or nil if there has been none.
func (t *Table) Account() *Account {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.account
}

// Type implements column.Source.
func (t *Table) Type(i int) column.Type { return t.schema.Kinds[i].Type() }

// Proven implements column.Source.
func (t *Table) Proven(columns []int) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, i := range columns {
		if !t.proven[i] {
			return false
		}
	}
	return t.account != nil
}

func (t *Table) unsupported(i int) error {
	if t.schema.Kinds[i] != Unsupported {
		return nil
	}
	name := t.Columns[i].Name
	return &UnsupportedError{Cause: "column " + name + " has integers that do not fit int64, among other values", Hint: "read it as text, with dtype={" + name + ": str}"}
}

// pieceSize aims for pieces that one index and one batch hold, going by the rows seen so far.
// A table that one piece is likely to hold is alone, and has no use for a second thread.
func (t *Table) pieceSize(maxRows int) (piece int, alone bool) {
	sizes, seen := buffersFor(t.Window), t.schema.Account
	rows := min(maxRows, sizes.ends/t.Layout.Width)
	rowSize := float64(seen.Bytes) / float64(max(seen.Rows, 1))
	size, whole := min(rowSize*float64(rows)*0.9, float64(sizes.piece)), rowSize*float64(t.Layout.Limit)*1.05+2*page
	return max(int(min(size, whole))&^(page-1), page), whole <= size
}
