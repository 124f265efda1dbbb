package conformance

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/skilleffect/skilleffect/internal/checker"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/relations/registry"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// notebook runs cells in turn, as a door does. With forgetful set it passes on no trail, so nothing is skipped.
type notebook struct {
	t         *testing.T
	dir       string
	forgetful bool
	cells     []string
	trail     *ir.Trail
	// read and last are of the latest cell.
	read atomic.Int64
	last job.Result
}

func newNotebook(t *testing.T, rows int) *notebook {
	n := &notebook{t: t, dir: t.TempDir()}
	var table strings.Builder
	table.WriteString("g,x,y\n")
	for i := range rows {
		fmt.Fprintf(&table, "g%d,%d,%d.5\n", i%3, i%10, i%7)
	}
	n.write("t.csv", table.String())
	return n
}

func (n *notebook) write(name, text string) {
	must(n.t, os.WriteFile(filepath.Join(n.dir, name), []byte(text), 0o600))
}

// run returns what a cell printed, then "!CLASS" if it raised. A declined cell gives "?DIAGNOSTIC".
func (n *notebook) run(source string) string {
	local, err := checker.NewLocal(n.dir)
	must(n.t, err)
	proposal := &job.Proposal{Source: source, Notebook: true, Cells: n.cells, Trail: n.trail}
	record, err := checker.New(registry.Relations(), registry.Library()).Check(n.t.Context(), proposal, local)
	if decline, ok := errors.AsType[*job.Decline](err); ok {
		return "?" + decline.Diagnostics[0].Format("")
	}
	must(n.t, err)
	program, out := &record.IR, new(staging)
	program.Config.Heap = 256 * mem.MiB // the tests share the heap that is measured
	n.read.Store(0)
	n.last = vm.Run(n.t.Context(), &vm.Env{Program: program, Library: registry.Library(), Inputs: metered{inputs{program.Inputs, local}, &n.read}, Staging: out})
	if n.last.Outcome != job.Published && n.last.Outcome != job.Raised {
		return "?" + n.last.Diagnostics[0].Format("")
	}
	for name, file := range out.files {
		n.write(name, file.String())
	}
	if n.cells = append(n.cells, source); !n.forgetful {
		n.trail = program.Trail(n.last.Completed)
	}
	if n.last.Outcome == job.Raised {
		class, _, _ := strings.Cut(n.last.Diagnostics[0].Cause, ":")
		return out.stdout.String() + "!" + class
	}
	return out.stdout.String()
}

type metered struct {
	inputs
	read *atomic.Int64
}

func (m metered) Open(name string) (fs.File, error) {
	file, err := m.inputs.Open(name)
	if real, ok := file.(*os.File); ok {
		return meteredFile{real, real, m.read}, nil
	}
	return file, err
}

type meteredFile struct {
	fs.File
	at   io.ReaderAt
	read *atomic.Int64
}

func (f meteredFile) Read(p []byte) (int, error) {
	n, err := f.File.Read(p)
	f.read.Add(int64(n))
	return n, err
}

func (f meteredFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.at.ReadAt(p, offset)
	f.read.Add(int64(n))
	return n, err
}

const load = "import pandas as pd\ndf = pd.read_csv('t.csv')\n"

// sessions alternate a cell and what it gives, over a table of 30 rows.
var sessions = map[string][]string{
	"shown":             {"x = 'a'\nx", "'a'\n", "None", "", "x;  # quiet", "", "1; 2", "2\n", "if x:\n    x", "", "", "", "print(x)\n[x,\n 1]\n", "a\n['a', 1]\n"},
	"raised part-way":   {"a = 1\nprint(a // 0)\na = 2", "!ZeroDivisionError", "a", "1\n"},
	"raised in a loop":  {"s = []\nfor i in (2, 1, 0, 4):\n    s.append(2 // i)\nz = 1", "!ZeroDivisionError", "s, i", "([1, 2], 0)\n", "z", "!NameError"},
	"failed assignment": {"a = 1", "", "a = int('x')", "!ValueError", "a", "1\n"},
	"exit":              {"import sys\na = 1\nsys.exit(0)\na = 2", "", "a", "1\n"},
	"pop in print":      {"s = [1, 2, 3]\nprint(s.pop())", "3\n", "s.pop()", "2\n", "s", "[1]\n"},
	"alias":             {"a = [[]]\nb = a[0]\nb.append(1)", "", "a", "[[1]]\n"},
	"method as value":   {"a = []\npush = a.append\nlist(map(push, 'xy'))", "[None, None]\n", "a", "['x', 'y']\n"},
	"defaultdict":       {"from collections import defaultdict\nd = {'in': defaultdict(int)}\ne = d['in']\nprint(e['k'])", "0\n", "dict(d['in'])", "{'k': 0}\n"},
	"iterator":          {"it = iter([1, 2, 3])\nprint(next(it))\nif False:\n    it = 0\nprint(next(it))", "1\n2\n", "list(it)", "[3]\n"},
	"repr":              {"class C:\n    n = []\n    def __repr__(self):\n        self.n.append(1)\n        return 'c'\nc = C()\nc", "c\n", "print(c)", "c\n", "c.n", "[1, 1]\n"},
	"global":            {"n = 0\ndef bump():\n    global n\n    n += 1\n    return n\nprint(bump())", "1\n", "bump()", "2\n", "n", "2\n"},
	"late binding":      {"def add():\n    s.append(1)\nf = [add]", "", "s = []\nf[0]()\nadd()", "", "s", "[1, 1]\n"},
	"lazy generator":    {"s = [0]\ng = (s.pop() for _ in 'a')\ns = [1, 2]", "", "print(list(g))", "[2]\n", "s", "[1]\n"},
	"factory":           {"from collections import defaultdict\nd = defaultdict(lambda: s)", "", "s = []\nkept = s\nd[0]\ns = 0\nd[0].append(1)", "", "kept", "[1]\n"},
	"mutable default":   {"def f(s=[]):\n    s.append(1)\n    return len(s)\nprint(f())", "1\n", "f()", "2\n"},
	"walrus":            {"print([w := i for i in range(3)])", "[0, 1, 2]\n", "w", "2\n"},
	"del":               {"a = 1\ndel a", "", "a", "!NameError"},
	"shadowed builtin":  {"s = [1]\ndef len(x):\n    x.clear()\nprint(len(s))", "None\n", "s", "[]\n"},
	"inplace":           {load + "print(df.drop(columns='y', inplace=True))", "None\n", "list(df.columns)", "['g', 'x']\n"},
	"query":             {load + "k = 1\nk = 8", "", "len(df.query('x > @k'))", "3\n"},
	"option":            {load + "print(pd.set_option('display.max_rows', 2))", "None\n", "df.x", "0     0\n     ..\n29    9\nName: x, Length: 30, dtype: int64\n"},
	"written then read": {load + "df.head(2).to_csv('o.csv', index=False)", "", "pd.read_csv('o.csv').x.tolist()", "[0, 1]\n", "len(df)", "30\n"},
	"wrote and raised":  {"with open('o.txt', 'w') as f:\n    f.write('hi')\n1 / 0", "!ZeroDivisionError", "open('o.txt').read()", "'hi'\n"},
	"written again":     {"def save(s):\n    with open('o.txt', 'w') as f:\n        f.write(s)\nsave('a')", "", "save('a')\nsave('b')", "", "open('o.txt').read()", "'b'\n"},
	"listed then wrote": {load + "import os\nsorted(os.listdir('.'))", "['t.csv']\n", "df.to_csv('o.csv')", "", "sorted(os.listdir('.')), len(df)", "(['o.csv', 't.csv'], 30)\n"},
	"path after raise":  {"p = 't.csv'\n1 / 0\np = 'other'", "!ZeroDivisionError", "open(p).readline()", "'g,x,y\\n'\n"},
}

func TestCellsShareASession(t *testing.T) {
	var cells, wanted [][]string
	for name, session := range sessions {
		cells, wanted = append(cells, nil), append(wanted, nil)
		n, last := newNotebook(t, 30), len(cells)-1
		for step := range slices.Chunk(session, 2) {
			cells[last], wanted[last] = append(cells[last], step[0]), append(wanted[last], step[1])
			if got := n.run(step[0]); got != step[1] {
				t.Errorf("%s: the cell %q gave %q, want %q", name, step[0], got, step[1])
			}
		}
	}
	compareWithPython(t, cells, wanted)
}

// compareWithPython runs each session in one namespace of the reference Python, if there is one.
func compareWithPython(t *testing.T, cells, wanted [][]string) {
	python := os.Getenv("SKILLEFFECT_PYTHON")
	if python == "" {
		return
	}
	script, _ := filepath.Abs("testdata/cells.py")
	request, _ := json.Marshal(cells)
	command := exec.CommandContext(t.Context(), python, script)
	command.Dir, command.Stdin, command.Stderr = newNotebook(t, 30).dir, strings.NewReader(string(request)), t.Output()
	answer, err := command.Output()
	must(t, err)
	var got [][]string
	must(t, json.Unmarshal(answer, &got))
	for i := range cells {
		if !slices.Equal(got[i], wanted[i]) {
			t.Errorf("CPython gives %q for the cells %q, and not %q", got[i], cells[i], wanted[i])
		}
	}
}

func TestReplaySkipsScans(t *testing.T) {
	const groupBy = "print(df.groupby('g').x.sum())"
	alone := newNotebook(t, 50_000)
	want := alone.run(load + groupBy)
	onePass := alone.read.Load()

	n := newNotebook(t, 50_000)
	for _, cell := range []string{
		load + "import numpy as np\nprint(df.describe())\nk = 2",
		"total = df.y.sum()\nprint(f'{total:.1f}', df.y.median(), len(df[df.y > k]))\ndf.y.nunique()",
		"big = df[df.y > 3]\nbig.to_csv('big.csv')\nfor c in ['x', 'y']:\n    print(big[c].apply(lambda v: np.sqrt(v)).max())",
		"def spread(s):\n    return s.max() - s.min()\nprint(spread(big.y))\nprint(df.y.max() + df.nothing.sum() if False else df['nothing'])",
		"import json\nsums, n = {}, 0\nfor c in ['x', 'y']:\n    sums[c] = float(df[c].sum())\n    n += df[c].count()\nwith open('sums.json', 'w') as f:\n    json.dump(sums, f)",
		"import csv\nfrom collections import Counter\nc = Counter()\nwith open('t.csv') as f:\n    for row in csv.DictReader(f):\n        c[row['g']] += 1\nprint(c)",
	} {
		if got := n.run(cell); strings.HasPrefix(got, "?") {
			t.Fatal(got)
		}
	}
	if got := n.run(groupBy); got != want || n.read.Load() != onePass || onePass == 0 {
		t.Errorf("the cell read %d bytes and gave %q; alone it reads %d and gives %q", n.read.Load(), got, onePass, want)
	}
	if got := n.run("k + 1"); got != "3\n" || n.read.Load() != 0 || len(n.last.Witness.Scans) != 0 {
		t.Errorf("a cell that needs no input gave %q, read %d bytes and opened %v", got, n.read.Load(), n.last.Witness.Scans)
	}
	if n.run("with open('t.csv') as f:\n    row = f.readline()\nrow"); len(n.last.Witness.Scans) != 1 || n.read.Load() >= onePass {
		t.Errorf("a cell that reuses the names f and row read %d bytes", n.read.Load())
	}
	if got := n.run("total"); !strings.HasPrefix(got, "np.float64(") || n.read.Load() == 0 {
		t.Errorf("a skipped variable that is needed after all gave %q", got)
	}
}

func TestASessionOutlivesAMisleadingSample(t *testing.T) {
	n := newNotebook(t, 0)
	n.write("t.csv", "x,y\n"+strings.Repeat("1,1\n", 200_000)+"bad,bad\n")
	for step := range slices.Chunk([]string{
		"import pandas as pd\ndf = pd.read_csv('t.csv')", "",
		"before = 1\ndf['n'] = df['x'].astype(int)\nafter = 2", "!ValueError",
		"list(df.columns), before", "(['x', 'y'], 1)\n",
		"after", "!NameError",
		"df = pd.read_csv('t.csv', usecols=['y'])\nsize = df.y.str.len()", "",
		"int(size.max())", "3\n",
	}, 2) {
		if got := n.run(step[0]); got != step[1] {
			t.Errorf("the cell %q gave %q, want %q", step[0], got, step[1])
		}
	}
}

func TestCellsDeclineWhatTheyCannotReplay(t *testing.T) {
	expect := func(n *notebook, cell, want string) {
		t.Helper()
		if got := n.run(cell); !strings.HasPrefix(got, want) {
			t.Errorf("the cell %q gave %q, want %q", cell, got, want)
		}
	}
	n := newNotebook(t, 30)
	expect(n, load+"k = 5\nimport os\nnames = sorted(os.listdir('.'))\ndf.y.sum()", "np.float64")
	n.write("t.csv", "g,x,y\na,1,2\n")
	n.write("new.txt", "")
	expect(n, "len(df)", "?<cell 1>:2:9: input-changed: t.csv")
	expect(n, "k", "5\n")
	expect(n, "len(df)", "?<cell 1>:2:9: input-changed: t.csv")
	expect(n, "names", "?<cell 1>:5:19: input-changed")
	expect(n, "df = pd.read_csv('t.csv')", "")
	expect(n, "len(df)", "1\n")
	n.write("t.csv", "other\n")
	expect(n, "k", "?: input-changed: t.csv")

	n = newNotebook(t, 30)
	expect(n, "f = open('o.txt', 'w')\nf.write('a')", "1\n")
	expect(n, "\nf.write('b')", `?<cell 2>:2:3: unsupported: writing to "o.txt"`)
	expect(n, "open('o.txt').read()", "?<cell 2>:1:1: unsupported: looking at")
	expect(n, "f.close()", "")
	expect(n, "open('o.txt').read()", "'a'\n")
	expect(n, "open('o.txt', 'w')", "?<cell 4>:1:1: writes-input")

	n = newNotebook(t, 30)
	expect(n, "with open('o.txt', 'w') as f:\n    f.write('a')", "")
	must(t, os.Remove(filepath.Join(n.dir, "o.txt")))
	expect(n, "open('o.txt').read()", "?<cell 2>:1:1: writes-input")
	n.cells[0] += " "
	expect(n, "1", "?: record-mismatch")
}

func TestCellsHaveTheirOwnLines(t *testing.T) {
	n := newNotebook(t, 0)
	n.run("\r\ndef f(x):\r\n    return 1 // x")
	for cell, want := range map[string]string{
		"x = 1\nimport socket": "?<cell 2>:2:8: unsupported",
		"x = (1,\n2]":          "?<cell 2>:2:2: syntax: closing parenthesis ']' does not match opening parenthesis '(' on line 1",
		"if x:":                "?<cell 2>:1:6: syntax",
		"\n\nreturn":           "?<cell 2>:3:1: syntax",
		"    y = 1":            "?<cell 2>:1:5: syntax",
	} {
		if got := n.run(cell); !strings.HasPrefix(got, want) {
			t.Errorf("the cell %q gave %q, want %q", cell, got, want)
		}
	}
	n.run("import sys\nprint('earlier', file=sys.stderr)")
	n.run("f(0)")
	const want = `Traceback (most recent call last):
  File "<cell 3>", line 1, in <module>
    f(0)
  File "<cell 1>", line 3, in f
    return 1 // x
ZeroDivisionError: integer division or modulo by zero
`
	if d := n.last.Diagnostics[0]; n.last.Traceback != want || n.last.Stderr != "" || d.Cell != 1 || d.Line != 3 {
		t.Errorf("got %+v", n.last)
	}
}

// statementForms are the statements of random sessions. Each $ becomes one of a few variables.
var statementForms = []string{
	"$ = []", "$ = [1, [2]]", "$ = 3", "$ = $", "$ = [$, 0]", "$ = {0: $}", "$ = list($)", "$ = $[0]", "$, $ = $, $", "$ += [4]", "$ = $ + $",
	"$ = defaultdict(list)", "$ = iter($)", "$ = (v for v in $)", "$ = map($, [0, 1])", "$ = $.append", "$ = ($.pop() for v in 'ab')",
	"$ = lambda v: $.append(v)", "$ = lambda v: $[v]", "$ = lambda v, s=[]: s.append(v) or len(s)", "def $(v):\n    return len($)",
	"def $(v):\n    $[0] = v", "def $(v):\n    global n\n    n += 1", "$(0)", "see($(1))", "see(list(map($, [0])))", "$.append(5)", "$.append($)",
	"$[0] = $", "$[0].append(6)", "see($[1])", "len($)", "len([$[v] for v in (0, 2)])", "len(list($))", "see(next($))", "see($.pop())", "len($ := [7])",
	"$ += list($)", "$ = 0\nfor v in list($):\n    $ += [v]", "$ = {}\n$[0] = $", "$ = []\n$.extend(list($))", "$[0] += [11]", "$ = [[]]\n$ = $[0]", "$.insert(0, $)",
	"del $", "if len($) > 1:\n    $ = [8]", "for $ in [[9], 0]:\n    len($)", "try:\n    $ = $[1]\nexcept Exception:\n    $ = [10]", "n = 0", "n // len($)",
}

const preamble = `from collections import defaultdict
a, b, c, n = [1], [[2], 3], [], 1
def see(v, depth=3):
    if isinstance(v, dict):
        v = list(v.items())
    if isinstance(v, (list, tuple)):
        return [see(w, depth - 1) for w in v[:9]] if depth else 0
    return v if isinstance(v, int) else -1
`

func TestSkippingChangesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(*seed, 1))
	var cells, answers [][]string
	for range *programs / 3 {
		skipping := newNotebook(t, 0)
		whole := &notebook{t: t, dir: skipping.dir, forgetful: true}
		var gave []string
		for i := range 12 {
			cell := preamble
			if i > 0 {
				cell = ""
				for range 1 + random.IntN(2) {
					cell += statementForms[random.IntN(len(statementForms))] + "\n"
				}
				cell += []string{"", "", "see($)", "n"}[random.IntN(4)]
			}
			for strings.Contains(cell, "$") {
				cell = strings.Replace(cell, "$", string("abc"[random.IntN(3)]), 1)
			}
			want := whole.run(cell)
			if strings.HasPrefix(want, "?") {
				continue
			}
			got := skipping.run(cell)
			if strings.Contains(got, "docs/reference.md") { // with a trail the checker knows more kinds, and so more missing methods
				whole.cells = whole.cells[:len(gave)]
				continue
			}
			if got != want {
				t.Fatalf("skipping gave %q in place of %q, after:\n%s", got, want, strings.Join(whole.cells, "\n#%%\n"))
			}
			gave = append(gave, want)
		}
		cells, answers = append(cells, whole.cells), append(answers, gave)
	}
	compareWithPython(t, cells, answers)
}
