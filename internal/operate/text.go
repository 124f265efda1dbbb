package operate

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/skilleffect/skilleffect/client"
	"github.com/skilleffect/skilleffect/internal/cli"
)

const none = "-"

func table(out io.Writer, headings string, rows [][]any) {
	columns := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, strings.ReplaceAll(headings, " ", "\t"))
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = strings.ReplaceAll(cli.Printable(fmt.Sprint(cell)), "\t", " ")
		}
		fmt.Fprintln(columns, strings.Join(cells, "\t"))
	}
	columns.Flush()
}

// section prints indented lines under a title, or nothing if there are none.
func section(out io.Writer, title string, lines []string) {
	if len(lines) > 0 {
		fmt.Fprintf(out, "\n%s\n", title)
	}
	for _, line := range lines {
		fmt.Fprintf(out, "  %s\n", cli.Printable(line))
	}
}

func lines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

func moment(t time.Time) string {
	if t.IsZero() {
		return none
	}
	return t.Local().Format(time.DateTime)
}

func elapsed(from, to time.Time) string {
	span, unit := max(0, to.Sub(from)), 100*time.Microsecond
	if span >= time.Second {
		unit = 10 * time.Millisecond
	}
	return span.Round(unit).String()
}

func size(b client.Bytes) string {
	if b == 0 {
		return none
	}
	return b.String()
}
