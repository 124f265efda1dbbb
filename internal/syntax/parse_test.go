package syntax

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

var (
	record  = flag.Bool("record", false, "record the verdicts of $SKILLEFFECT_PYTHON")
	library = flag.String("library", "", "compare with $SKILLEFFECT_PYTHON on the files that match this `pattern`, and on mutations of them")
)

func lines(t testing.TB, name string) []string {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSuffix(string(data), "\n"), "\n")
}

// sources has one program on each line, with marks for its newlines and tabs.
func sources(t testing.TB) []string {
	all := lines(t, "sources.txt")
	for i, line := range all {
		all[i] = strings.NewReplacer("⏎", "\n", "⇥", "\t").Replace(line) + "\n"
	}
	return all
}

func verdict(source string) string {
	module, err := Parse(source, Limits{SourceBytes: 1 << 22, Tokens: 1 << 22, Depth: 1000})
	if err != nil {
		return "error"
	}
	return dump(module)
}

func askCPython(t *testing.T, sources []string) []string {
	var in bytes.Buffer
	for _, source := range sources {
		if err := json.NewEncoder(&in).Encode(source); err != nil {
			t.Fatal(err)
		}
	}
	python := exec.CommandContext(t.Context(), os.Getenv("SKILLEFFECT_PYTHON"), "testdata/oracle.py")
	python.Stdin, python.Stderr = &in, os.Stderr
	out, err := python.Output()
	if err != nil {
		t.Fatal(err)
	}
	verdicts, decoder := make([]string, len(sources)), json.NewDecoder(bytes.NewReader(out))
	for i := range verdicts {
		if err := decoder.Decode(&verdicts[i]); err != nil {
			t.Fatal(err)
		}
	}
	return verdicts
}

func compareVerdicts(t *testing.T, sources, want []string) {
	if len(sources) != len(want) {
		t.Fatalf("%d sources and %d verdicts; run with -record", len(sources), len(want))
	}
	for i, source := range sources {
		// Named escapes are not looked up.
		if got := verdict(source); got != want[i] && !strings.Contains(got, "NamedEscapes") {
			same := 0
			for same < min(len(got), len(want[i])) && got[same] == want[i][same] {
				same++
			}
			from := max(same-40, 0)
			t.Errorf("%.400q\n got %.120s\nwant %.120s", source, got[from:], want[i][from:])
		}
	}
}

func TestVerdictsAreCPythons(t *testing.T) {
	if *record {
		if err := os.WriteFile("testdata/verdicts.txt", []byte(strings.Join(askCPython(t, sources(t)), "\n")+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	compareVerdicts(t, sources(t), lines(t, "verdicts.txt"))
}

func TestLibraryAndMutations(t *testing.T) {
	if *library == "" {
		t.Skip("needs -library and a Python")
	}
	names, err := filepath.Glob(*library)
	if err != nil {
		t.Fatal(err)
	}
	var all []string
	seeds := sources(t)
	for _, name := range names {
		raw, err := os.ReadFile(name)
		if source, undecodable := Decode(raw); err == nil && undecodable == nil {
			all = append(all, source)
			for block := range strings.SplitSeq(source, "\n\n\n") {
				if len(block) < 400 && block != "" {
					seeds = append(seeds, block+"\n")
				}
			}
		}
	}
	pieces := strings.Split("(|)|[|]|{|}|,|:|=|*|**|.|'|\"|f|\\|\n| |\t|!|:=| if | for | in | not | as |lambda |yield |await |async |1|_|#|;|-|/|x", "|")
	random := rand.New(rand.NewPCG(1, 2))
	for range 40_000 {
		seed := []rune(seeds[random.IntN(len(seeds))])
		at := random.IntN(len(seed))
		piece := pieces[random.IntN(len(pieces))]
		if random.IntN(3) == 0 {
			piece = ""
		}
		all = append(all, string(seed[:at])+piece+string(seed[min(at+random.IntN(3), len(seed)-1):]))
	}
	t.Logf("%d files, %d sources", len(names), len(all))
	compareVerdicts(t, all, askCPython(t, all))
}

func TestLimits(t *testing.T) {
	var indented, blocks string
	for i := range 101 {
		indented += strings.Repeat(" ", i) + "if x:\n"
	}
	for i := range 22 {
		blocks += strings.Repeat(" ", i) + "while x:\n"
	}
	for name, source := range map[string]string{
		"size":      strings.Repeat("#", 1<<20),
		"tokens":    strings.Repeat("1,", 60_000),
		"brackets":  strings.Repeat("(", 10_000),
		"f-strings": strings.Repeat("f'{", 10_000),
		"indents":   indented,
		"blocks":    blocks + strings.Repeat(" ", 22) + "pass",
		"sum":       "1" + strings.Repeat("+1", 40_000),
		"calls":     "f" + strings.Repeat("()", 40_000),
		"signs":     strings.Repeat("-", 90_000) + "1",
		"powers":    "1" + strings.Repeat("**1", 40_000),
		"nots":      strings.Repeat("not ", 40_000) + "1",
		"lambdas":   strings.Repeat("lambda:", 30_000) + "1",
		"elifs":     "if x: 1\n" + strings.Repeat("elif x: 1\n", 10_000),
		"clauses":   "[1" + strings.Repeat(" for x in y", 10_000) + "]",
		"filters":   "[1 for x in y" + strings.Repeat(" if x", 10_000) + "]",
		"digits":    strings.Repeat("9", 5000),
	} {
		_, err := Parse(source, DefaultLimits())
		if refusal, ok := errors.AsType[*Error](err); !ok || !refusal.Limit {
			t.Errorf("%s: got %v, want a limit", name, err)
		}
	}
}

func TestErrorsSayWhereAndWhy(t *testing.T) {
	for source, want := range map[string]string{
		"x = 1\nif é == 1\n  pass": "2:10: invalid syntax: expected ':', found the end of the line",
		"x = f(1,\n\ny = 2":        "1:6: '(' was never closed",
		"x = 1\n  y = 2":           "2:3: unexpected indent",
		"x = 'a\x00'":              "1:7: source code cannot contain null bytes; save the program as UTF-8",
	} {
		if _, err := Parse(source, DefaultLimits()); err == nil || err.Error() != want {
			t.Errorf("%q: got %v, want %s", source, err, want)
		}
	}
}

func TestDecode(t *testing.T) {
	for raw, want := range map[string]string{
		bom + "a\r\nb\rc\n":                     "a\nb\nc\n",
		"#!py\n# -*- coding: Latin_1 -*-\n\xe9": "#!py\n# -*- coding: Latin_1 -*-\né",
		"x\n# coding: latin-1\né":               "x\n# coding: latin-1\né",
		"'\xe9'":                                "",
		bom + "# coding=latin-1\n":              "",
		"# coding: ascii\né":                    "",
	} {
		if got, err := Decode([]byte(raw)); got != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v; want %q", raw, got, err, want)
		}
	}
}

func TestSlots(t *testing.T) {
	module, err := Parse("def f(a, *c, b):\n  global g\n  g = len\n  return lambda: [(d := a) for e in c]\n", DefaultLimits())
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	Walk(module.Body[0], func(node Node) bool {
		if name, ok := node.(*Name); ok {
			owner := name.Sym.Owner()
			got = append(got, name.ID+" "+[...]string{"global", "local", "cell", "free"}[name.Sym.Storage]+" "+owner.Scope.Name+string(rune('0'+owner.Index)))
		}
		return true
	})
	const want = "f global <module>2, len global <module>1, g global <module>0, c free f2, e local <listcomp>0, a free f0, d free <lambda>0"
	if strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

func FuzzParse(f *testing.F) {
	for _, source := range sources(f) {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		got := verdict(source)
		if strings.Contains(got, " unresolved)") {
			t.Errorf("a name has no symbol: %s", got)
		}
		if windows := verdict(strings.ReplaceAll(normalise(source), "\n", "\r\n")); windows != got {
			t.Errorf("CRLF gives %s, and LF %s", windows, got)
		}
	})
}
