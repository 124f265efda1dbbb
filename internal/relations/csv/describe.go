package csv

import (
	encoding "encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/skilleffect/skilleffect/internal/relations"
)

// maxTitleRows is the most that may stand above a header.
const maxTitleRows = 40

// Describe implements relations.Describer. The arguments that it suggests are a guess, and no program is read by them.
func (Relation) Describe(sample relations.Sample) []relations.Description {
	text, arguments := sample.Text()
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	best := shape{separator: ','}
	for _, separator := range "\t;|," { // a tie goes to the rarer, since a comma may be a decimal point
		if s := shapeOf(text, separator, sample.Whole); s.width > 1 && (s.regular > best.regular || s.regular == best.regular && s.width > best.width && separator != ',') {
			best = s
		}
	}
	evidence := relations.ByName
	if !sample.Named(".csv", ".tsv", ".tab") {
		evidence = relations.ByRegularity
	}
	if text == "" || evidence == relations.ByRegularity && (best.regular < 3 || best.regular*10 < len(best.rows)*9 || sample.Named(".md")) {
		return nil
	}
	if arguments = best.arguments() + arguments; sample.Gzipped && !strings.HasSuffix(sample.Path, ".gz") {
		arguments += ", compression='gzip'"
	}
	return []relations.Description{
		{Format: "CSV", Evidence: evidence, Program: describing(arguments)},
		{Format: "CSV", Evidence: evidence, Program: describing(arguments + ", on_bad_lines='skip'")},
	}
}

func describing(arguments string) string {
	return fmt.Sprintf(`import pandas as pd
df = pd.read_csv(path%s, nrows=1000)
layout = f"{len(df.columns)} columns, " + (f"{len(df)} rows" if len(df) < 1000 else "typed from the first 1000 rows")
table(df, read_with=f"pd.read_csv({path!r}" + %q, layout=layout)
`, arguments, arguments+")")
}

// shape is how a sample splits at one separator.
type shape struct {
	separator rune
	// rows start with the header, and skipped counts the lines above it.
	rows    [][]string
	skipped int
	// width is the commonest number of fields, and regular how many rows have it.
	width, regular int
}

func shapeOf(text string, separator rune, whole bool) shape {
	reader := encoding.NewReader(strings.NewReader(text))
	reader.Comma, reader.LazyQuotes, reader.FieldsPerRecord = separator, true, -1
	s, counts := shape{separator: separator}, map[int]int{}
	var lines []int
	for row, err := reader.Read(); err == nil; row, err = reader.Read() {
		line, _ := reader.FieldPos(0)
		s.rows, lines = append(s.rows, row), append(lines, line)
	}
	if !whole && len(s.rows) > 1 {
		s.rows = s.rows[:len(s.rows)-1]
	}
	for _, row := range s.rows {
		// Rows of one field are titles and notes, unless there is hardly anything else.
		if counts[len(row)]++; len(row) > 1 && counts[len(row)] >= s.regular {
			s.width, s.regular = len(row), counts[len(row)]
		}
	}
	if counts[1] > maxTitleRows+s.regular || s.regular == 1 && len(s.rows) > 1 && len(s.rows[0]) == 1 {
		return shape{}
	}
	if header := slices.IndexFunc(s.rows, s.mayBeHeader); header > 0 && header <= maxTitleRows {
		s.rows, s.skipped = s.rows[header:], lines[header]-1
	}
	return s
}

// mayBeHeader is false for a title or a comment, also one that a spreadsheet has padded with separators.
func (s shape) mayBeHeader(row []string) bool {
	filled := len(slices.DeleteFunc(slices.Clone(row), func(field string) bool { return strings.TrimSpace(field) == "" }))
	if row[0] == "" && filled > 0 && filled == s.width-1 { // an index has no name
		return true
	}
	return 2*filled > s.width && (len(row) == s.width || !strings.HasPrefix(row[0], "#"))
}

func (s shape) arguments() string {
	var text string
	if s.separator != ',' {
		text = ", sep=" + strconv.QuoteRune(s.separator)
	}
	if s.skipped > 0 {
		text += fmt.Sprint(", skiprows=", s.skipped)
	}
	if len(s.rows) > 1 && !slices.ContainsFunc(s.rows[0], func(field string) bool { return !isNumber(field) }) {
		text += ", header=None"
	}
	if len(s.rows) > 1 && len(s.rows[0]) == s.width-1 && !slices.ContainsFunc(s.rows[1:], func(row []string) bool { return row[len(row)-1] != "" }) {
		text += ", index_col=False" // or a separator at the end of each row makes the first column the index
	}
	commas, points, grouped := false, false, false
	for _, field := range slices.Concat(s.rows...) {
		whole, fraction, found := strings.Cut(field, ",")
		if found && isNumber(strings.ReplaceAll(whole, ".", "")+"."+fraction) {
			commas, grouped = commas || len(fraction) != 3, grouped || strings.Contains(whole, ".")
		} else if _, fraction, found := strings.Cut(field, "."); found && isNumber(field) {
			points = points || len(fraction) != 3
		}
	}
	if commas && !points && s.separator != ',' {
		if text += ", decimal=','"; grouped {
			text += ", thousands='.'"
		}
	}
	return text
}

func isNumber(field string) bool {
	_, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
	return err == nil
}
