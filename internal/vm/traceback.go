package vm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
)

const (
	maxChained   = 8
	maxFrames    = 60
	maxLineShown = 2000
)

// ending is the result of a program that ran to its end, or to an exception that nothing caught.
func (t *Thread) ending(raised *Exception) job.Result {
	if raised == nil {
		return job.Result{Outcome: job.Published}
	}
	t.pos = raised.trace[len(raised.trace)-1].pos
	d := t.locate(job.Diagnostic{Code: job.CodeRaised, Hint: raised.hint(t)})
	if !raised.Class.Is(SystemExit) {
		if raised.Class.Is(KeyboardInterrupt) {
			t.Abstain("ending with KeyboardInterrupt is not supported")
		}
		d.Cause = strings.TrimSpace(t.lastLine(raised))
		return job.Result{Outcome: job.Raised, Diagnostics: []job.Diagnostic{d}, Traceback: t.traceback(raised, nil)}
	}
	var status Value = raised.Args
	if len(raised.Args) < 2 {
		status = append(slices.Clone(raised.Args), None)[0]
	}
	d.Cause = "SystemExit: " + shorten(ToStr(t, status))
	result := job.Result{Outcome: job.Raised, Diagnostics: []job.Diagnostic{d}}
	switch code := AsIndex(t, status); {
	case status == None, IsCore(status) && code == Int(0):
		return job.Result{Outcome: job.Published}
	case code == nil:
		result.Traceback = shorten(ToStr(t, status)) + "\n"
	case code != Int(1):
		t.AbstainHint("exit with 0 or 1", "the exit status %s is not supported", Repr(t, code))
	}
	return result
}

func shorten(text string) string {
	if len(text) <= maxLineShown {
		return text
	}
	return strings.ToValidUTF8(text[:maxLineShown], "") + "..."
}

func (t *Thread) lastLine(e *Exception) string {
	name := strings.TrimPrefix(e.Class.String(), mainModule+".")
	if text := e.text(t); text != "" {
		return name + ": " + shorten(text)
	}
	return name
}

// HandledTraceback is the traceback of the exception that is being handled, for standard error.
func (t *Thread) HandledTraceback() string {
	if t.handling == nil {
		return "NoneType: None\n"
	}
	return t.traceback(t.handling, nil)
}

// traceback is CPython's, without the frames of libraries and the carets.
func (t *Thread) traceback(e *Exception, later []*Exception) string {
	var text strings.Builder
	earlier, link := e.cause, "The above exception was the direct cause of the following exception:"
	if earlier == nil && !e.hideContext {
		earlier, link = e.context, "During handling of the above exception, another exception occurred:"
	}
	if later = append(later, e); earlier != nil && len(later) < maxChained && !slices.Contains(later, earlier) {
		fmt.Fprintf(&text, "%s\n%s\n\n", t.traceback(earlier, later), link)
	}
	if len(e.trace) > 0 {
		text.WriteString("Traceback (most recent call last):\n")
		t.writeFrames(&text, e.trace)
	}
	return text.String() + t.lastLine(e) + "\n"
}

func (t *Thread) writeFrames(text *strings.Builder, trace []place) {
	sources, split := t.env.Program.Sources(), map[int][]string{}
	var shown []string
	for len(trace) > 0 {
		first, run := trace[0], 1
		for run < len(trace) && trace[run].code == first.code && trace[run].pos.Line == first.pos.Line {
			run++
		}
		trace = trace[run:]
		name := t.env.Program.Name
		cell, line := t.placeOf(first.pos.Line)
		if cell > 0 {
			name = ir.CellName(cell)
		}
		if split[cell] == nil {
			split[cell] = strings.Split(sources[max(cell-1, 0)], "\n")
		}
		lines := split[cell]
		if first.code == nil || line < 1 || line > len(lines) {
			continue
		}
		frame := fmt.Sprintf("  File \"%s\", line %d, in %s\n    %s\n", name, line, first.code.name, shorten(strings.TrimSpace(lines[line-1])))
		frame = strings.Repeat(frame, min(run, 3))
		if run > 3 {
			frame += fmt.Sprintf("  [Previous line repeated %d more %s]\n", run-3, plural(run-3, "time"))
		}
		shown = append(shown, frame)
	}
	if extra := len(shown) - maxFrames; extra > 0 {
		shown = slices.Replace(shown, maxFrames/2, maxFrames/2+extra, fmt.Sprintf("  [%d more %s]\n", extra, plural(extra, "call")))
	}
	text.WriteString(strings.Join(shown, ""))
}

func plural(n int, noun string) string {
	if n == 1 {
		return noun
	}
	return noun + "s"
}
