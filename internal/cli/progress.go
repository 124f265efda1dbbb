package cli

import (
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// quietFor is how long work may take before it is worth a line.
const quietFor = time.Second

// Status is one line on a terminal that is rewritten while long work goes on. A
// nil Status shows nothing.
type Status struct {
	out     io.Writer
	started time.Time
	shown   bool
}

// NewStatus returns nil unless out is a terminal.
func NewStatus(out io.Writer) *Status {
	if file, ok := out.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	return &Status{out: out, started: time.Now()}
}

// Show replaces the line, once the work has proved long.
func (s *Status) Show(text string) {
	if s != nil && time.Since(s.started) >= quietFor {
		fmt.Fprintf(s.out, "\r%s, %v\x1b[K", text, time.Since(s.started).Truncate(time.Second))
		s.shown = true
	}
}

// Progress shows how far a run is.
func (s *Status) Progress(p job.Progress) {
	if p.Done <= 0 || p.Done >= p.Total {
		s.Show("running")
		return
	}
	s.Show(fmt.Sprintf("reading %d%% of %v", p.Done*100/p.Total, mem.Bytes(p.Total)))
}

// Clear erases the line.
func (s *Status) Clear() {
	if s != nil && s.shown {
		fmt.Fprint(s.out, "\r\x1b[K")
		s.shown = false
	}
}
