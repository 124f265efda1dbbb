package conformance

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/skilleffect/skilleffect/internal/checker"
	"github.com/skilleffect/skilleffect/internal/inspect"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/relations/registry"
	"github.com/skilleffect/skilleffect/internal/vm"
)

func inspectIn(t *testing.T, dir, name string) *inspect.Report {
	local, err := checker.NewLocal(dir)
	must(t, err)
	report, err := inspect.File(t.Context(), func(ctx context.Context, proposal *job.Proposal) (*job.Verdict, error) {
		var result job.Result
		verdict, out := new(job.Verdict), new(staging)
		if record, err := checker.New(registry.Relations(), registry.Library()).Check(ctx, proposal, local); err != nil {
			result.Outcome, result.Diagnostics = job.AsDecline(err).Outcome, job.AsDecline(err).Diagnostics
		} else {
			record.IR.Config.Heap = 256 * mem.MiB // the tests share the heap that is measured
			result = vm.Run(ctx, &vm.Env{Program: &record.IR, Library: registry.Library(), Inputs: inputs{record.IR.Inputs, local}, Staging: out})
		}
		if out.stdout.Len() > job.MaxInlineStdout {
			t.Errorf("%d bytes of description would not travel inside a verdict", out.stdout.Len())
		}
		verdict.Report.Outcome, verdict.Report.Diagnostics, verdict.Stdout = result.Outcome, result.Diagnostics, []byte(out.stdout.String())
		return verdict, nil
	}, registry.Relations(), name)
	must(t, err)
	return report
}

func TestInspectSaysHowToReadText(t *testing.T) {
	for _, c := range []struct{ name, content, want string }{
		{"a.csv", "a,b\n1,x\n", "2 columns, 1 rows\nread with: pd.read_csv('a.csv')\n  \"a\" int64\n  \"b\" str\n"},
		{"a.csv", ",v\n0,1\n1,2\n", "pd.read_csv('a.csv')"},
		{"a.csv", "name\nAda, Countess\nGrace\nEdsger\n", "pd.read_csv('a.csv')"},
		{"a.csv", "\ufeffa;b\r\n1,5;1.200,25\r\n2,5;3,5\r\n", "pd.read_csv('a.csv', sep=';', decimal=',', thousands='.', encoding='utf-8-sig')\n  \"a\" float64\n  \"b\" float64"},
		{"a.csv", "sep=;\na;b;c\n1;2;3\n4;5;6\n", "sep=';', skiprows=1)\n  \"a\" int64"},
		{"a.csv", "Sales, by region\n\nregion,q1,q2,q3,q4\nN,1,2,3,4\nS,1,2,3,4\n", "skiprows=2)\n  \"region\" str"},
		{"a.csv", "Title,,\n,,\na,b,c\n1,2,3\n", "skiprows=2)\n  \"a\" int64"},
		{"a.csv", "1,2\n3,4\n", "header=None)"},
		{"a.csv", "a,b,c\n1,2,3,\n4,5,6,\n", "index_col=False)"},
		{"a.csv", "a,b\n1,2\n3,4,5\n6,7\n", "Expected 2 fields in line 3, saw 3\n2 columns, 2 rows\nread with: pd.read_csv('a.csv', on_bad_lines='skip')"},
		{"a.csv", "city,n\nM\xe1laga,1\n", "Málaga"},
		{"a.txt", "\xff\xfea\x00\t\x00b\x00\n\x001\x00\t\x002\x00\n\x003\x00\t\x004\x00\n\x00", "sep='\\t', encoding='utf-16')\n  \"a\" int64"},
		{"it's \"a\".tsv", "a\tb\n1\t2\n", `pd.read_csv('it\'s "a".tsv', sep='\t')`},
		{"wide.csv", strings.Repeat("column,", 3000) + "z\n" + strings.Repeat("1,", 3000) + "1\n", "and 2801 more"},
		{"a.log", "{\"a\": 1}\n\n{\"a\": null, \"b\": []}\n", "JSON Lines, 31 B\nfields of the first 2 records\nread with: [json.loads(line) for line in open('a.log') if line.strip()]"},
		{"a.jsonl", "{}\n{,}\n", "1 lines among them are not JSON"},
		{"a.jsonl", "[\r\n{\"a\": 1}\r\n]\r\n", "read with: json.load(open('a.jsonl'))"},
		{"\x1b[1m.log", "\x1b[2Jone\ntwo\n", "\\x1b[1m.log: text, 12 B\nread with: open('\\x1b[1m.log')\nfirst rows:\n\\x1b[2Jone\ntwo\n"},
		{"a.json", "{\n\"rows\": [{\"a\": 1.5}]}", "read with: json.load(open('a.json'))['rows']\n  \"a\" float"},
		{"a.log", "[info] started\n[info] stopped\n", "a.log: text"},
		{"a.txt", ">r one\nAC\nGT\n", "r one: 4 letters, ACGT"},
		{"a.fq", "@r\nAC\n+\nII\n", "FASTQ"},
		{"a.bin", "\x00\x01", "unknown, 2 B\nstarts with \"\\x00\\x01\""},
		{"a.csv", "", "empty, 0 B"},
	} {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, c.name), []byte(c.content), 0o600))
		if got := inspectIn(t, dir, c.name).String(); !strings.Contains(got, c.want) {
			t.Errorf("the description of %.60q lacks %q:\n%.600s", c.content, c.want, got)
		}
	}
}

func TestInspectKnowsEveryRelation(t *testing.T) {
	for _, relation := range registry.Relations() {
		if _, ok := relation.(relations.Describer); !ok {
			t.Errorf("the relation %s describes no file", relation.Name())
		}
	}
	missing := map[string]string{".h5ad": "AnnData", ".parquet": "Parquet", ".xlsx": "XLSX", ".fcs": "FCS", ".zarr": "Zarr"}
	paths, _ := filepath.Glob("testdata/*/*.txtar")
	for _, path := range paths {
		parsed, err := txtar.ParseFile(path)
		must(t, err)
		wanted := func(file txtar.File) (found bool) {
			for extension := range missing {
				found = found || strings.Contains(file.Name, extension)
			}
			return found
		}
		if !slices.ContainsFunc(parsed.Files, wanted) {
			continue
		}
		dir := archive{parsed, path}.extract(t)
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if format := missing[filepath.Ext(entry.Name())]; format != "" {
				// Some of the files are damaged on purpose.
				if r := inspectIn(t, dir, entry.Name()); r.Format == format && len(r.Notes) == 0 && strings.Contains(r.String(), "first rows:") {
					delete(missing, filepath.Ext(entry.Name()))
					if format == "AnnData" {
						must(t, os.Rename(filepath.Join(dir, entry.Name()), filepath.Join(dir, "plain.h5")))
						if got := inspectIn(t, dir, "plain.h5").String(); !strings.Contains(got, "HDF5, ") || !strings.Contains(got, "a group of") {
							t.Errorf("under another name it is:\n%s", got)
						}
					}
				}
			}
		}
	}
	if len(missing) > 0 {
		t.Errorf("no file was described as %v", missing)
	}
}
