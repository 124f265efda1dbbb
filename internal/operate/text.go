package operate

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/skilleffect/skilleffect/client"
)

const none = "-"

// printable escapes all that a terminal would not simply show, except tabs.
func printable(text string) string {
	var shown strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) || r == '\t' {
			shown.WriteRune(r)
		} else {
			shown.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return shown.String()
}

func table(out io.Writer, headings string, rows [][]any) {
	columns := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, strings.ReplaceAll(headings, " ", "\t"))
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = strings.ReplaceAll(printable(fmt.Sprint(cell)), "\t", " ")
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
		fmt.Fprintf(out, "  %s\n", printable(line))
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
