package json

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unsafe"

	"github.com/skilleffect/skilleffect/internal/arena"
)

const (
	// BlockText is the most text in a block, and so the longest record.
	BlockText  = 96 << 10
	blockRows  = 2048
	blockSpans = 8192
	// BlockSize is the memory of one block.
	BlockSize = BlockText + blockRows*16 + blockSpans*8
)

// Row is one record of a block.
type Row struct {
	Start, End uint32
	// Layout is 0 for a record that is not indexed. Otherwise its values are the spans from First on.
	Layout, First uint32
}

// Block is a run of records, checked and indexed.
type Block struct {
	// Text starts at Offset, and the following block at Next.
	Text         string
	Offset, Next int64
	Rows         []Row
	Spans        []Span
	// Blanks counts the lines that were skipped.
	Blanks int
	Last   bool
	// Err is a *Refusal or the reader's error.
	Err error

	buffer []byte
}

// NewBlock returns a block that uses BlockSize bytes of aligned memory.
func NewBlock(memory []byte) *Block {
	const spans = BlockText + blockRows*16
	return &Block{buffer: memory[:BlockText], Rows: arena.View[Row](memory[BlockText:spans])[:0:blockRows], Spans: arena.View[Span](memory[spans:])[:0:blockSpans]}
}

// Bytes is the Text.
func (b *Block) Bytes() []byte { return b.buffer[:len(b.Text)] }

// Ends is the memory of the Spans, for an index of another kind.
func (b *Block) Ends() []uint32 {
	return unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.SliceData(b.Spans))), 2*blockSpans)
}

// Refusal is the error for a record that is not valid, or is one that the scanner leaves to a full decoder.
type Refusal struct{ Offset int64 }

func (r *Refusal) Error() string {
	return fmt.Sprintf("the record at byte %d is not valid JSON, or is longer than %d KiB", r.Offset, BlockText>>10)
}

// Records is a sequence of JSON values in a file: one on each line, or the elements of an array that is not empty.
type Records struct {
	Scanner
	File io.ReaderAt
	// End is the end of the last line, or any place after the array.
	End        int64
	SkipBlanks bool
	// AllBreaks refuses the characters that a JSON string may hold and at which str.splitlines ends a line.
	AllBreaks bool
}

// read fills the block's text from a position, with no records.
func (r *Records) read(b *Block, offset int64) {
	data := b.buffer[:min(BlockText, r.End-offset)]
	*b = Block{buffer: b.buffer, Rows: b.Rows[:0], Spans: b.Spans[:0], Offset: offset, Next: offset}
	n, err := r.File.ReadAt(data, offset)
	if n < len(data) {
		if b.Err = err; errors.Is(err, io.EOF) {
			b.Err = io.ErrUnexpectedEOF
		}
	}
	b.Text = unsafe.String(unsafe.SliceData(data), n)
}

// Fill reads the block that starts at a record. The same offset always gives the same records.
func (r *Records) Fill(b *Block, offset int64) {
	if r.read(b, offset); b.Err != nil {
		return
	}
	text, at := b.Text, 0
	for len(b.Rows) < blockRows && !b.Last {
		start, first := r.Space(text, at), len(b.Spans)
		if next := lineEnd(text, start); r.SkipBlanks && next != refused {
			at, b.Blanks, b.Last = next, b.Blanks+1, offset+int64(next) == r.End
			continue
		}
		end, layout, spans := r.Object(text, start, b.Spans)
		if end == refused {
			break
		}
		next := r.Space(text, end)
		if r.Lines {
			next = lineEnd(text, next)
			b.Last = next != refused && offset+int64(next) == r.End
		} else if b.Last = is(text, next, ']'); b.Last || is(text, next, ',') {
			next++
		} else {
			next = refused
		}
		if next == refused {
			break
		}
		row := Row{Start: uint32(start), End: uint32(end), First: uint32(first)}
		if layout != nil {
			row.Layout = layout.ID
		}
		b.Rows, b.Spans, at = append(b.Rows, row), spans, next
	}
	// A record that was only cut short comes first in the next block.
	if b.Next += int64(at); at == 0 || r.AllBreaks && r.wide && hasRareBreak(text[:at]) {
		b.Err = &Refusal{offset}
	}
}

func hasRareBreak(text string) bool {
	return strings.Contains(text, "\u0085") || strings.Contains(text, "\u2028") || strings.Contains(text, "\u2029")
}

func lineEnd(text string, at int) int {
	switch {
	case is(text, at, '\n'):
		return at + 1
	case strings.HasPrefix(text[at:], "\r\n"):
		return at + 2
	}
	return refused
}
