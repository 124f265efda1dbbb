package sequences

import (
	"bytes"
	"errors"
	"fmt"
	"iter"

	"github.com/skilleffect/skilleffect/internal/asciiset"
)

// Text gives bytes by position. It ends a scan by panicking if it cannot.
type Text interface {
	// From returns some bytes from an offset on, and none at the end. They are valid
	// until the next call. Want is how many the caller expects to use.
	From(offset, want int64) []byte
}

// Span is the bytes [Start, End) of a text.
type Span struct{ Start, End int64 }

// Pieces yields the bytes of a span, which must lie in the text.
func (s Span) Pieces(text Text) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for at := s.Start; at < s.End; {
			piece := text.From(at, s.End-at)
			if len(piece) == 0 {
				panic("sequences: a span runs past its text")
			}
			piece = piece[:min(int64(len(piece)), s.End-at)]
			if at += int64(len(piece)); !yield(piece) {
				return
			}
		}
	}
}

// Append appends the bytes of a span.
func (s Span) Append(out []byte, text Text) []byte {
	for piece := range s.Pieces(text) {
		out = append(out, piece...)
	}
	return out
}

// Record is the place of one record. Its title line runs from Start to its letters.
type Record struct {
	Start int64
	// Letters and Quality hold Length characters each, among blanks. FASTA has an empty Quality at its end.
	Letters, Quality Span
	Length           int64
	// Bases is the composition of a FASTA sequence, if Pure says that it has only A, C, G, T and N.
	Bases Bases
	Pure  bool
	// Untidy says that a loose scan met a tab, a semicolon or a control character among the letters.
	Untidy bool
}

// MaxTitle is the most bytes in a title line.
const MaxTitle = 64 << 20

// Malformed is a fault that Biopython reports as a ValueError with the same text.
type Malformed string

func (m Malformed) Error() string { return string(m) }

// ErrLeadingText is a first line of FASTA that is not a title.
var ErrLeadingText = errors.New("this FASTA file has text before its first title")

// Scanner reads records in order. An error ends its use.
type Scanner struct {
	// Loose accepts text before the first FASTA title, and reports what is Untidy.
	Loose bool
	// BareReturn says that a title line was met that a carriage return alone begins or ends.
	BareReturn bool

	text Text
	at   int64
	// rest is the text from at on, and last the byte before.
	rest []byte
	last byte
	// title and caption are buffers for comparing the two.
	title, caption []byte
}

// NewScanner returns a scanner at an offset.
func NewScanner(text Text, offset int64) *Scanner {
	return &Scanner{text: text, at: offset, last: '\n'}
}

// Offset is where the next record starts.
func (s *Scanner) Offset() int64 { return s.at }

const end = -1

// peek returns the next byte, or end.
func (s *Scanner) peek() int {
	if len(s.rest) == 0 {
		if s.rest = s.text.From(s.at, 1); len(s.rest) == 0 {
			return end
		}
	}
	return int(s.rest[0])
}

func (s *Scanner) skip(n int) { s.last, s.rest, s.at = s.rest[n-1], s.rest[n:], s.at+int64(n) }

// pass moves over the bytes within a set, and returns how many of them are in another.
func (s *Scanner) pass(within, counted *Set) (count int64) {
	for s.peek() != end {
		n, found := run(s.rest, within, counted)
		if count += int64(found); n > 0 {
			s.skip(n)
		}
		if len(s.rest) > 0 {
			break
		}
	}
	return count
}

// endLine moves over the end of a line, and reports whether one was there.
func (s *Scanner) endLine() bool {
	c := s.peek()
	if c == '\r' {
		s.skip(1)
	}
	if s.peek() == '\n' {
		s.skip(1)
	}
	return c == '\r' || c == '\n' || c == end
}

var (
	inLine    = ascii.Without(asciiset.Of("\r\n"))
	inLetters = ascii.Without(asciiset.Of(">"))
	inTidy    = inLetters.Without(asciiset.Of(";\t\v\f\x1c\x1d\x1e\x1f"))
)

func (s *Scanner) skipLine() {
	if n, _ := run(s.rest, &inLine, &inLine); n < len(s.rest) && s.rest[n] == '\n' {
		s.skip(n + 1)
		return
	}
	for s.pass(&inLine, &inLine); !s.endLine(); s.pass(&inLine, &inLine) {
		s.skip(1)
	}
}

// SeesNextLine reports whether the line after the last record is known to end in the bytes at hand.
func (s *Scanner) SeesNextLine() bool {
	return bytes.IndexByte(s.rest, '\n') >= 0
}

// SkipLine moves over one line.
func (s *Scanner) SkipLine() {
	s.rest = nil
	s.skipLine()
}

func (s *Scanner) skipTitle() error {
	start, before := s.at, s.last
	if s.skipLine(); s.at-start > MaxTitle {
		return fmt.Errorf("the title at byte %d is longer than %d MiB", start, MaxTitle>>20)
	}
	s.BareReturn = s.BareReturn || before == '\r' || s.last == '\r'
	return nil
}

// StartFASTA moves to the first title, and reports whether there is one.
func (s *Scanner) StartFASTA() (bool, error) {
	for s.peek() != '>' && s.peek() != end {
		if s.skipLine(); !s.Loose {
			return false, ErrLeadingText
		}
	}
	return s.peek() != end, nil
}

// NextFASTA reads the record whose title is next, and reports whether another follows.
func (s *Scanner) NextFASTA(r *Record) (more bool, err error) {
	s.rest, *r = s.text.From(s.at, 1), Record{Start: s.at}
	if err := s.skipTitle(); err != nil {
		return false, err
	}
	within := &inLetters
	if r.Letters.Start = s.at; s.Loose {
		within = &inTidy
	}
	for s.peek() != end {
		if n := countBases(s.rest, &r.Bases); n > 0 {
			s.skip(n)
		}
		if len(s.rest) > 0 {
			break
		}
	}
	for r.Length, r.Pure = r.Bases.All, true; ; r.Pure = false {
		c := s.peek()
		if c == end || c == '>' && (s.last == '\n' || s.last == '\r') {
			r.Letters.End, r.Quality = s.at, Span{s.at, s.at}
			return c != end, nil
		}
		if c >= 0x80 {
			return false, fmt.Errorf("the sequence at byte %d has a character that is not ASCII", s.at)
		}
		if !within.Has(byte(c)) {
			if r.Untidy = r.Untidy || c != '>'; c != '\t' {
				r.Length++
			}
			s.skip(1)
		}
		r.Length += s.pass(within, &letters)
	}
}
