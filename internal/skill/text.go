package skill

import (
	"fmt"
	"io"
	"strings"

	"github.com/skilleffect/skilleffect/internal/cli"
	"github.com/skilleffect/skilleffect/internal/job"
)

// shownEvidence is how many lines of evidence the text gives for one claim.
const shownEvidence = 3

// Describe writes the contract of the skill in the named file as text.
func (c Contract) Describe(out io.Writer, file string) {
	fmt.Fprintln(out, c.Outcome)
	for _, demand := range c.Relations {
		fmt.Fprintf(out, "\nrelation %s\n", demand.Relation)
		describeEvidence(out, "  ", demand.Evidence)
		for _, access := range demand.Modes {
			fmt.Fprintf(out, "  mode %s\n", access.Mode)
			describeEvidence(out, "    ", access.Evidence)
		}
	}
	if len(c.Relations) == 0 || len(c.Examples) == 0 {
		return
	}
	accepted := 0
	for _, example := range c.Examples {
		if example.Outcome == job.Accepted {
			accepted++
		}
	}
	fmt.Fprintf(out, "\nexamples: %d of %d accepted\n", accepted, len(c.Examples))
	for _, example := range c.Examples {
		fmt.Fprintf(out, "  lines %d-%d: %s", example.Line, example.EndLine, example.Outcome)
		if len(example.Borrowed) > 0 {
			fmt.Fprintf(out, " (with %s)", strings.ReplaceAll(strings.Trim(fmt.Sprint(example.Borrowed), "[]"), " ", ", "))
		}
		fmt.Fprintln(out)
		for _, d := range example.Diagnostics {
			fmt.Fprintf(out, "    %s\n", cli.Printable(d.Format(file)))
		}
	}
}

func describeEvidence(out io.Writer, indent string, all []Evidence) {
	shown := all[:min(len(all), shownEvidence)]
	for _, evidence := range shown {
		fmt.Fprintf(out, "%s%d: %s\n", indent, evidence.Line, evidence.Text)
	}
	if more := len(all) - len(shown); more > 0 {
		fmt.Fprintf(out, "%sand %d more\n", indent, more)
	}
}
