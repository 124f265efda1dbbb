package checker_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skilleffect/skilleffect/internal/checker"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/relations/registry"
)

func TestAFileBelongsToItsParser(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"a", "b"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("{}\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for source, want := range map[string]string{
		"json.load(open('a'))\nprint(open('b').read())":                                           "json text",
		"with open('a') as f:\n    for i, s in enumerate(f):\n        json.loads(s.strip())":      "json",
		"for s in open('a'):\n    s = s.rstrip()\n    json.loads(s)":                              "json",
		"list(map(json.loads, gzip.open('a', 'rt')))":                                             "json",
		"[json.loads(s) for s in Path('a').read_text().splitlines()[1:]]":                         "json",
		"[json.loads(s) for s in itertools.islice(open('a'), 9)]":                                 "json",
		"def lines(p):\n    yield from open(p)\nfor s in lines('a'):\n    json.loads(s)":          "json",
		"print(len(open('a').readlines()))\njson.load(open('a'))":                                 "json",
		"for p in ['a', 'b']:\n    with Path(p).open() as f:\n        json.loads(f.readline())":   "json json",
		"for row in csv.DictReader(open('a')):\n    json.loads(row['x'])":                         "text",
		"for s in open('a'):\n    print(json.dumps(s), json.loads('1'))":                          "text",
		"names = json.load(open('a'))\nfor s in open('b'):\n    json.loads(names[s.strip()[:3]])": "json text",
	} {
		snapshot, err := checker.NewLocal(dir)
		if err != nil {
			t.Fatal(err)
		}
		proposal := &job.Proposal{Version: 1, Source: "import csv, gzip, itertools, json\nfrom pathlib import Path\n" + source}
		record, err := checker.New(registry.Relations(), registry.Library()).Check(t.Context(), proposal, snapshot)
		if err != nil {
			t.Fatalf("%q: %v", source, err)
		}
		var got []string
		for _, scan := range record.IR.Scans {
			got = append(got, scan.Relation)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q is read as %v, want %s", source, got, want)
		}
	}
}
