package timetext

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func outcome(format, text string, dayFirst bool) (string, bool) {
	switch at, status := Parse(format, text, dayFirst); status {
	case Unsure:
		return "", false
	case Parsed:
		return fmt.Sprint(at.Seconds, ".", at.Nanos), true
	case Missing:
		return "NaT", true
	}
	return "error", true
}

// The table was written by testdata/record.py.
func TestAgreesWithPandas(t *testing.T) {
	table, err := os.ReadFile("testdata/dates.tsv")
	if err != nil {
		t.Fatal(err)
	}
	var lines, guessed, parsed int
	for line := range strings.Lines(string(table)) {
		f := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		first, dayFirst, format, second := f[0], f[1] == "1", f[2], f[3]
		lines++
		if got, known := Guess(first, dayFirst); known && first != "" {
			if guessed++; got != format {
				t.Errorf("Guess(%q, %t) = %q, want %q", first, dayFirst, got, format)
			}
		}
		for i, format := range []string{format, ISO} {
			if !Supported(format) {
				continue
			}
			if got, sure := outcome(format, second, dayFirst); sure {
				if parsed += 1 - i; got != f[4+i] {
					t.Errorf("Parse(%q, %q, %t) = %s, want %s", format, second, dayFirst, got, f[4+i])
				}
			}
		}
	}
	if 3*guessed < lines || 3*parsed < lines {
		t.Errorf("of %d lines, only %d formats were guessed and %d dates parsed", lines, guessed, parsed)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("%Y-%m-%dT%H:%M:%S.%f%z", "2024-02-29T01:02:03.5+01:00")
	f.Add("%d %b %y %I%p", " 1 Feb 99 12am")
	f.Add(Mixed, "3/4/21 5:06 PM")
	f.Fuzz(func(t *testing.T, format, text string) {
		if Supported(format) {
			if at, status := Parse(format, text, false); status == Parsed && (at.Nanos < 0 || at.Nanos >= 1e9) || at.Rest > len(text) {
				t.Errorf("Parse(%q, %q) = %+v", format, text, at)
			}
		}
		if guess, known := Guess(text, false); known && guess != Mixed {
			if _, status := Parse(guess, text, false); status != Parsed || !Supported(guess) {
				t.Errorf("%q does not parse as its own format %q", text, guess)
			}
		}
	})
}
