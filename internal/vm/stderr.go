package vm

import (
	"fmt"
	"strings"
)

// stderrKept is how much of standard error a result carries. The end is kept, since that says why a program stopped.
const stderrKept = 32 << 10

// stderrTail is the end of what a program wrote to standard error.
type stderrTail struct {
	text  []byte
	total int64
}

// PrintError writes to standard error.
func (t *Thread) PrintError(text string) {
	t.Effect()
	s := &t.stderr
	s.total += int64(len(text))
	if len(s.text) > 2*stderrKept {
		s.text = append(s.text[:0], s.text[len(s.text)-stderrKept:]...)
	}
	s.text = append(s.text, text[max(len(text)-stderrKept, 0):]...)
}

func (s *stderrTail) String() string {
	kept := strings.ToValidUTF8(string(s.text[max(len(s.text)-stderrKept, 0):]), "")
	if omitted := s.total - int64(len(kept)); omitted > 0 {
		return fmt.Sprintf("[the first %d bytes of standard error are left out]\n%s", omitted, kept)
	}
	return kept
}
