package json

import (
	"io"
	"strings"
	"unicode/utf8"
	"unsafe"
)

// wideRecord is the most fields that a block makes room for before it starts a line.
const wideRecord = 256

// Lines cuts a stream of any text into lines, and indexes those that start with an object. A row
// is a line from its Start to its End, with its "\n" or "\r\n", and its spans count from its Start.
//
// It ends before a line that is too long, has no end or has a carriage return inside. No line
// is given unless the text is UTF-8 up to the end of the line's Chunk.
type Lines struct {
	Scanner
	Stream io.Reader
	// Position is how many bytes have been read from the stream, and Chunk divides the sizes that it reaches.
	Position, Chunk int64
	// Rest is text that has been read and is in no row.
	Rest string
	// Cut, if set, adds the rows of a text that is not JSON. If it adds none, the lines are given without an index.
	Cut func(*Block)
}

// Fill reads the next block. Its Text starts with what was the Rest, up to Offset.
// An error of the stream ends the lines, and is left for its next reader to meet.
func (l *Lines) Fill(b *Block) {
	carried := copy(b.buffer, l.Rest)
	room := int64(BlockText - carried)
	n, err := io.ReadFull(l.Stream, b.buffer[carried:][:max(room-(l.Position+room)%l.Chunk, 0)])
	l.Position += int64(n)
	*b = Block{buffer: b.buffer, Rows: b.Rows[:0], Spans: b.Spans[:0], Offset: int64(carried), Text: unsafe.String(&b.buffer[0], carried+n)}
	l.Lines, l.Rest = true, b.Text
	if l.Cut != nil {
		l.Cut(b)
	}
	if cut := len(b.Rows); cut > 0 {
		l.Rest = b.Text[b.Rows[cut-1].End:]
	} else {
		for len(b.Rows) < blockRows && len(b.Spans) <= blockSpans-wideRecord && l.line(b) {
		}
	}
	if !startsAsUTF8(l.Rest) {
		b.Rows = b.Rows[:0]
	}
	b.Last = err != nil || len(b.Rows) == 0
}

// line adds the first line of the Rest, and reports false if it is not one to give.
func (l *Lines) line(b *Block) bool {
	text, row, size := l.Rest, Row{Start: uint32(len(b.Text) - len(l.Rest)), First: uint32(len(b.Spans))}, refused
	if l.Cut == nil && is(text, 0, '{') {
		if end, layout, spans := l.Object(text, 0, b.Spans); layout != nil {
			if size = lineEnd(text, end); size != refused {
				row.Layout, b.Spans = layout.ID, spans
			}
		}
	}
	if size == refused {
		size = strings.IndexByte(text, '\n') + 1
		if size == 0 || strings.IndexByte(text[:max(size-2, 0)], '\r') >= 0 || !utf8.ValidString(text[:size]) {
			return false
		}
	}
	row.End = row.Start + uint32(size)
	b.Rows, l.Rest = append(b.Rows, row), text[size:]
	return true
}

// startsAsUTF8 reports whether text is valid, but for a last character that may be cut short.
func startsAsUTF8(text string) bool {
	for at := len(text) - 1; at >= max(len(text)-utf8.UTFMax+1, 0); at-- {
		if !utf8.FullRuneInString(text[at:]) {
			return utf8.ValidString(text[:at])
		}
	}
	return utf8.ValidString(text)
}
