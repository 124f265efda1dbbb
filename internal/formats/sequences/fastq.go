package sequences

import (
	"bytes"
	"fmt"

	"github.com/skilleffect/skilleffect/internal/asciiset"
)

// maxCaption is the most bytes in a title that the "+" line repeats.
const maxCaption = 16 << 10

var (
	printable = between('!', '~')
	spacing   = asciiset.Of(" \t")
	// belowPhred64 are the scores that only Sanger's encoding has.
	belowPhred64 = between('!', '?')
)

// Scores describes the quality lines of a record, which its caller holds against the letters.
type Scores struct {
	Count int64
	// Low says that one of them is below "@".
	Low bool
}

// line moves over a line of letters or scores. Split says that a blank comes before one of them.
func (s *Scanner) line() (length, low int64, split bool, err error) {
	for {
		start := s.at
		low += s.pass(&printable, &belowPhred64)
		if length += s.at - start; s.endLine() {
			return length, low, split, nil
		}
		if s.pass(&spacing, &spacing) == 0 {
			return 0, 0, false, fmt.Errorf("the record at byte %d has a character that is not printable ASCII", s.at)
		}
		split = split || s.peek() != end && printable.Has(byte(s.peek()))
	}
}

// AtEnd reports whether no text is left.
func (s *Scanner) AtEnd() bool {
	s.rest = nil
	return s.peek() == end
}

// NextFASTQ reads the record that is next, and reports whether another follows. The text must not be AtEnd.
func (s *Scanner) NextFASTQ(r *Record) (scores Scores, more bool, err error) {
	s.rest, *r = nil, Record{Start: s.at}
	first := s.peek()
	if err := s.skipTitle(); err != nil {
		return scores, false, err
	} else if first != '@' {
		return scores, false, Malformed("Records in Fastq files should start with '@' character")
	}
	if err := s.readLetters(r); err != nil {
		return scores, false, err
	}
	if r.Quality.Start = s.at; s.peek() == end {
		return scores, false, Malformed("Unexpected end of file")
	}
	for c := s.peek(); c != end && (c != '@' || scores.Count < r.Length); c = s.peek() {
		length, low, split, err := s.line()
		if split {
			err = fmt.Errorf("the quality line before byte %d has a blank inside it", s.at)
		}
		if err != nil {
			return scores, false, err
		}
		scores = Scores{scores.Count + length, scores.Low || low > 0}
	}
	r.Quality.End = s.at
	return scores, s.peek() != end, nil
}

// readLetters moves over the sequence and the "+" line.
func (s *Scanner) readLetters(r *Record) error {
	anySplit := false
	for r.Letters.Start = s.at; s.peek() != '+'; {
		if s.peek() == end && r.Length > 0 {
			return Malformed("End of file without quality information.")
		} else if s.peek() == end {
			return Malformed("Unexpected end of file")
		}
		length, _, split, err := s.line()
		if err != nil {
			return err
		}
		r.Length, anySplit = r.Length+length, anySplit || split
	}
	r.Letters.End = s.at
	if s.skip(1); !s.endLine() {
		if err := s.readCaption(r); err != nil {
			return err
		}
	}
	if anySplit {
		return Malformed("Whitespace is not allowed in the sequence.")
	}
	return nil
}

// readCaption checks the text after "+", which is blank or repeats the title.
func (s *Scanner) readCaption(r *Record) error {
	s.skipLine()
	title, caption := Span{r.Start + 1, r.Letters.Start}, Span{r.Letters.End + 1, s.at}
	if max(title.End-title.Start, caption.End-caption.Start) > maxCaption {
		return fmt.Errorf("the record at byte %d repeats a title of more than %d KiB", r.Start, maxCaption>>10)
	}
	const spaces = " \t\r\n\v\f\x1c\x1d\x1e\x1f"
	s.title = bytes.TrimRight(title.Append(s.title[:0], s.text), spaces)
	s.caption, s.rest = bytes.TrimRight(caption.Append(s.caption[:0], s.text), spaces), nil
	if len(s.caption) == 0 || bytes.Equal(s.title, s.caption) {
		return nil
	}
	if bytes.ContainsFunc(append(s.title, s.caption...), func(c rune) bool { return c >= 0x80 }) {
		return fmt.Errorf("the record at byte %d has two titles that differ and are not ASCII", r.Start)
	}
	return Malformed("Sequence and quality captions differ.")
}
