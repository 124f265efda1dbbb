// Package csv reads delimited text in bounded memory, on several threads.
//
// A scan cuts the input into pieces. Each thread reads its own piece, guesses
// that a record starts after the first newline, and indexes the separators
// with vector instructions. It then checks the guess against where the piece
// before ended. A piece that is not regular, or was guessed wrongly, goes to an
// exact state machine. Both give the same fields for any window and threads.
//
// Splitting (Dialect, Layout) is apart from what fields mean (Column, Numbers).
// Both follow the C parser of pandas, and where that does something erratic
// the error is an *UnsupportedError. A Strict table follows polars instead.
package csv

import "slices"

// Dialect says how text splits into records and fields.
type Dialect struct {
	// Delimiter is an ASCII byte. With Whitespace, runs of spaces and tabs separate fields instead.
	Delimiter  byte
	Whitespace bool
	Quote      byte
	// Comment starts a comment outside quotes, unless it is 0.
	Comment          byte
	SkipInitialSpace bool
	// Strict splits as polars does: fields keep their quotes, a blank line is a
	// record, and only a whole line is a comment.
	Strict bool
	// SkipFirst lines are skipped, and so are those in Skip, which ascends and counts from 0.
	SkipFirst int64
	Skip      []int64
}

func (d *Dialect) skips(line int64) bool {
	if !d.skipsFrom(line) {
		return false
	}
	_, listed := slices.BinarySearch(d.Skip, line)
	return listed || line < d.SkipFirst
}

// skipsFrom reports whether this line or a later one is skipped.
func (d *Dialect) skipsFrom(line int64) bool {
	return line < d.SkipFirst || len(d.Skip) > 0 && line <= d.Skip[len(d.Skip)-1]
}

// Place is the start of a line, with counts of what comes before it.
type Place struct {
	// Offset counts bytes of decompressed UTF-8.
	Offset int64
	// Chars counts characters, or bytes if the encoding is Bytes.
	Chars int64
	// Lines counts blank and skipped lines too, and a record once whatever it quotes.
	Lines int64
	Rows  int64
}

// LongRows says what becomes of a row with more fields than the table has.
type LongRows uint8

// The fates of a long row.
const (
	FailLongRows LongRows = iota
	SkipLongRows
	CutLongRows
)

// Unlimited is a number of rows that no table reaches.
const Unlimited = 1 << 62

// Layout says how records become rows. A short record is filled with empty fields.
type Layout struct {
	// Start is where the rows begin.
	Start Place
	Width int
	Long  LongRows
	// Limit is the most rows to read.
	Limit int64
	// ChunkRows is how many rows are typed together. pandas does not check the
	// length of a chunk's first row, so a long one there is unsupported.
	ChunkRows int64
	// Unanchored says that a short row at the start of a chunk is unsupported too.
	Unanchored bool
	// Continues says that other rows come before Start, so the first row is unchecked too.
	Continues bool
}

// ChunkRows is the size of the chunks in which pandas types a table of this width.
func ChunkRows(width int) int64 {
	rows := int64(1)
	for rows*2 < int64(1<<20/width) {
		rows *= 2
	}
	return rows
}

// readChars is how many characters pandas decodes and tokenises at a time. It
// shows in which of two errors comes first, and in an indented line that spans two reads.
const readChars = 256 << 10
