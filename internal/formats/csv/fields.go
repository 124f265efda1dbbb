package csv

import (
	"bytes"

	"github.com/skilleffect/skilleffect/internal/column"
)

// fields is an index of whole rows. Field k, counted across rows, lies between
// ends[k] and ends[k+1].
type fields struct {
	text  []byte // slack follows the last field
	ends  []uint32
	width int
	// first is the number of the first row.
	first int64

	// Text that is still as it was read may have these; quote is 0 if it has none.
	quote            byte
	doubled, returns bool
}

func (f *fields) rows() int { return max(len(f.ends)-1, 0) / f.width }

// cut removes the first n rows and returns them.
func (f *fields) cut(n int) fields {
	head := *f
	if n > 0 {
		head.ends = f.ends[:n*f.width+1]
		f.ends, f.first = f.ends[n*f.width:], f.first+int64(n)
	}
	return head
}

// spans finds one field of every row, quotes and all.
func (f *fields) spans(field int, out []column.Span) {
	text, ends, width := f.text, f.ends[field:], f.width
	i := 0
	if useVectors {
		i = vectorSpans(ends, width, out)
	}
	for ; i < len(out); i++ {
		out[i] = column.Span{Start: ends[i*width] + 1, End: ends[i*width+1]}
	}
	if f.returns && field == width-1 {
		for i, span := range out {
			if span.End > span.Start && text[span.End-1] == '\r' {
				out[i].End--
			}
		}
	}
}

// unquoteAll removes quotes in place, so it is called once for a field.
func (f *fields) unquoteAll(spans []column.Span) {
	text, quote := f.text, f.quote
	for i, span := range spans {
		if text[span.Start] == quote {
			spans[i] = f.unquote(span)
		}
	}
}

func (f *fields) unquote(span column.Span) column.Span {
	inner := f.text[span.Start+1 : span.End]
	last := len(inner) - 1
	if inner[last] == f.quote && (!f.doubled || bytes.IndexByte(inner, f.quote) == last) {
		return column.Span{Start: span.Start + 1, End: span.End - 1}
	}
	// In a regular field, a quote that is not doubled closes it and is the last.
	size, quote := 0, f.quote
	for i := 0; i < len(inner); i++ {
		if inner[i] == quote {
			if i++; i == len(inner) {
				break
			}
		}
		inner[size] = inner[i]
		size++
	}
	return column.Span{Start: span.Start + 1, End: span.Start + 1 + uint32(size)}
}
