package pyre

import (
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"
)

func allSpans(source string, flags Flags, text string) (all [][]int, err error) {
	p, err := Compile(source, flags)
	if err != nil {
		return nil, err
	}
	for _, mode := range []Mode{Search, Match, FullMatch} {
		spans, err := p.Find(text, mode)
		if err != nil {
			return nil, err
		}
		all = append(all, spans)
	}
	for next := p.Scan(text); ; {
		spans, err := next()
		if spans == nil {
			return all, err
		}
		all = append(all, spans)
	}
}

// A fixture holds random patterns with what CPython's search, match, fullmatch
// and finditer give, or null where it rejects the pattern.
func TestAgreesWithCPythonOrRefuses(t *testing.T) {
	for _, name := range []string{"random", "backtracking"} {
		t.Run(name, func(t *testing.T) { compareWithFixture(t, "testdata/"+name+".jsonl") })
	}
}

func compareWithFixture(t *testing.T, name string) {
	fixture, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	valid, answered := 0, 0
	for line := range strings.Lines(string(fixture)) {
		var want struct {
			Pattern, Text string
			Flags         Flags
			Spans         [][]int
		}
		if err := json.Unmarshal([]byte(line), &want); err != nil {
			t.Fatal(err)
		}
		if want.Spans != nil {
			valid++
		}
		if got, err := allSpans(want.Pattern, want.Flags, want.Text); err == nil {
			if answered++; !reflect.DeepEqual(got, want.Spans) {
				t.Errorf("%sgot %v", line, got)
			}
		}
	}
	if answered <= valid/2 {
		t.Errorf("answered %d of %d valid patterns", answered, valid)
	}
}

func FuzzCompile(f *testing.F) {
	f.Add(`(?i)(?P<n>a+)[^\d-]{1,2}\b$`, `\g<n>\1\n`, "aa b")
	f.Add(`(?<!b)(a|é)\1*+(?=(?>\s)|$)`, `\1`, "baa éé")
	f.Fuzz(func(t *testing.T, source, replacement, text string) {
		p, err := Compile(source, 0)
		if err != nil {
			return
		}
		if got, _, err := p.Replace(text, 0, func(s []int) string { return text[s[0]:s[1]] }); err == nil && got != text {
			t.Errorf("replacing each match by itself gave %q", got)
		}
		if template, err := p.Template(replacement); err == nil {
			_, _, _ = p.Replace(text, 0, func(spans []int) string { return template.Expand(text, spans) })
		}
	})
}
