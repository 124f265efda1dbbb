package sequences

// Layout finds a letter by arithmetic, in a sequence whose lines are alike.
type Layout struct {
	Start int64
	// Each line but the last has Width letters, and then Gap blanks.
	Width, Gap int64
}

// Span is the bytes that hold the letters [from, to), which are at least one.
func (l Layout) Span(from, to int64) Span { return Span{l.offset(from), l.offset(to-1) + 1} }

func (l Layout) offset(letter int64) int64 { return l.Start + letter + letter/l.Width*l.Gap }

// Measure returns the layout of a span with length letters, at least one, and false if it has none.
func Measure(text Text, span Span, length int64) (Layout, bool) {
	s := NewScanner(bounded{text, span.End}, span.Start)
	s.pass(&Blanks, &Blanks)
	l := Layout{Start: s.at}
	for seen := int64(0); ; {
		width := s.pass(&letters, &letters)
		gap := s.pass(&Blanks, &Blanks)
		if seen == 0 {
			l.Width, l.Gap = width, gap
		}
		if seen += width; seen >= length || width == 0 {
			return l, width <= l.Width && seen == length
		} else if width != l.Width || gap != l.Gap {
			return l, false
		}
	}
}

// bounded is a text that ends early.
type bounded struct {
	Text
	end int64
}

func (b bounded) From(offset, _ int64) []byte {
	if offset >= b.end {
		return nil
	}
	data := b.Text.From(offset, b.end-offset)
	return data[:min(int64(len(data)), b.end-offset)]
}
