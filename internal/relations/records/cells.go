package records

import (
	"strings"

	"github.com/skilleffect/skilleffect/internal/formats/csv"
	format "github.com/skilleffect/skilleffect/internal/formats/json"
)

// Cells says how the feed splits the lines of delimited text. The zero value means that they are JSON.
type Cells struct{ Delimiter, Quote byte }

// cut adds the lines of a block as rows, or none if the text needs care. The Layout of a row is
// how many cells it has, and their ends are the block's from First on. A blank line or one with a quote has none.
func (c Cells) cut(b *format.Block) {
	text, data := b.Text, b.Bytes()
	ends, ascii, ok := csv.Separators(data, c.Delimiter, b.Ends()[:0])
	if !ok {
		return
	}
	rows, start, first, quote := b.Rows, uint32(0), 0, c.nextQuote(text, 0)
	for i, end := range ends {
		if ends[i] = end - start; text[end] != '\n' {
			continue
		}
		row := format.Row{Start: start, End: end + 1, First: uint32(first)}
		if end > start && text[end-1] == '\r' {
			ends[i]--
		}
		if quote < end {
			quote = c.nextQuote(text, end)
		} else if ends[i] > 0 {
			row.Layout = uint32(i + 1 - first)
		}
		if rows, start, first = append(rows, row), end+1, i+1; len(rows) == cap(rows) {
			break
		}
	}
	if ascii || csv.IsUTF8(data[:start]) {
		b.Rows = rows
	}
}

func (c Cells) nextQuote(text string, from uint32) uint32 {
	if at := strings.IndexByte(text[from:], c.Quote); at >= 0 {
		return from + uint32(at)
	}
	return uint32(len(text))
}

// Ends returns where the cells of the line that was given last end, or none if it has not been split in this way.
func (f *Feed) Ends(cells Cells) []uint32 {
	if cells != f.from.Cells {
		return nil
	}
	row := &f.block.Rows[f.taken-1]
	return f.block.Ends()[row.First:][:row.Layout]
}
