package skill

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/skilleffect/skilleffect/internal/checker"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/relations/registry"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// read takes ~~~ for a fence, as Markdown does, because Go's raw strings cannot hold backticks.
func read(t testing.TB, markdown string) Contract {
	t.Helper()
	contract, err := Read(t.Context(), []byte(markdown), registry.Relations(), registry.Library())
	if err != nil {
		t.Fatal(err)
	}
	return contract
}

func python(source string) string { return "~~~python\n" + source + "\n~~~\n" }

// claims renders demands as "csv@2 csv/top-k@3,4".
func claims(c Contract) string {
	var all []string
	add := func(name string, evidence []Evidence) {
		var lines []string
		for _, e := range evidence {
			lines = append(lines, fmt.Sprint(e.Line))
		}
		all = append(all, name+"@"+strings.Join(lines, ","))
	}
	for _, demand := range c.Relations {
		add(demand.Relation, demand.Evidence)
		for _, access := range demand.Modes {
			add(demand.Relation+"/"+string(access.Mode), access.Evidence)
		}
	}
	return strings.Join(all, " ")
}

// verdicts renders examples as "abstained:unsupported@4:1".
func verdicts(c Contract) string {
	var all []string
	for _, example := range c.Examples {
		text := string(example.Outcome)
		for _, d := range example.Diagnostics {
			text += fmt.Sprintf(":%s@%d:%d", d.Code, d.Line, d.Column)
		}
		all = append(all, text)
	}
	return strings.Join(all, " ")
}

const load = "import pandas as pd\ndf = pd.read_csv('a.csv')\n"

func TestDemands(t *testing.T) {
	for _, c := range []struct{ markdown, want string }{
		{python(load + "print(df.nlargest(3, 'x'))"), "csv@3 csv/full-scan@3 csv/top-k@4"},
		{python(load + "df.sort_values('x').head(3).to_csv('b.csv')"), "csv@3 csv/full-scan@3 csv/top-k@4 csv/write@4"},
		{python(load) + python("print(df.groupby('k').size())"), "csv@3 csv/full-scan@3 csv/aggregate@7"},
		{python("from flowio import FlowData\nprint(FlowData('a.fcs', only_text=True).text)"), "fcs@2,3 fcs/metadata-only@3"},
		{python("import zarr\nz = zarr.open('a.zarr', mode='r')\nprint(z.shape)"), "zarr@2,3 zarr/metadata-only@4"},
		{python("import zarr\nz = zarr.open('a.zarr', mode='r')\nprint(z.shape, z[:].mean())"), "zarr@2,3 zarr/full-scan@3 zarr/aggregate@4"},
		{python("from Bio import SeqIO\nprint(SeqIO.index('a.fa', 'fasta')['x'])"), "sequences@2,3 sequences/partial-read@3"},
		{python("out = open('b', 'w')\nfor l in open('a.log'):\n    out.write(l)"), "text@3 text/full-scan@3 text/write@4"},
		{python("df = pd.read_excel(<your file>)"), "xlsx@2 xlsx/full-scan@2"},
		{"---\ndescription: Reads FASTQ files.\n---\nReport the longest ones.\nExport a CSV.\n", "sequences@2 sequences/top-k@4"},
		{"Use `load_workbook`, then `wb.sheetnames`.\n", "xlsx@1 xlsx/metadata-only@1"},
		{"Parse FCS files and convert them to CSV.\nWrite clearly.\nExport to FCS.\n", "fcs@1 fcs/write@3"},
		{python("import anndata as ad\na = ad.read_h5ad('a')\nb = ad.read_h5ad('b', backed='r')\nb.n_obs"), "anndata@2,3,4 anndata/partial-read@4 anndata/full-scan@3"},
		{python("from flowio import FlowData\nFlowData('a.fcs').as_array()"), "fcs@2,3 fcs/full-scan@3"},
		{"Export the report as CSV.\nRead the text, in sequences that are excellent.\n", ""},
		{python("import pyarrow.orc as orc\norc.read_table('a.orc')"), ""},
		{python("# pd.read_csv is not needed\nopen('out.txt', 'w').write('x')"), ""},
		{"~~~js\nconst data = JSON.parse(text)\n~~~\n", ""},
		{"", ""},
	} {
		contract := read(t, c.markdown)
		if got := claims(contract); got != c.want || (contract.Outcome == job.Abstained) != (c.want == "") {
			t.Errorf("%s\n%s: got %q, want %q", c.markdown, contract.Outcome, got, c.want)
		}
	}
}

func TestExamples(t *testing.T) {
	for _, c := range []struct{ markdown, want string }{
		{python(load + "print(len(df))"), "accepted"},
		{python(load+"import seaborn") + python("print(len(df))"), "abstained:unsupported@4:8 accepted"},
		{python("import seaborn as sns") + python("sns.set()"), "abstained:unsupported@2:8 abstained:unsupported@2:8"},
		{python(load) + python("df = df.dropna()") + python("df += 1"), "accepted accepted accepted"},
		{python("df = df.dropna()"), "fragment:undefined-name@2:6"},
		{python("def f():\n    return g()\ndef g():\n    return 1"), "accepted"},
		{python("import functools\n@functools.cache\ndef f(): return 1\nx = 1; y = 2") + python("print(f(), y)"), "accepted accepted"},
		{python(load + "df.to_sql('t', None)"), "conditional:unsupported@4:4"},
		{python("x = <file>"), "rejected:syntax@2:5"},
		{"1. Then:\n\n   ~~~py\n     import seaborn\n   ~~~\n", "abstained:unsupported@4:13"},
		{"<example>\n" + python("print(1)") + "</example>\n", "accepted"},
		{"~~~pycon\n>>> for i in [1]:\n...     print(i)\n1\n~~~\n", "accepted"},
		{"~~~\nimport json\n~~~\n~~~\nls\n~~~\n~~~python\n\n~~~\n", "accepted"},
	} {
		if got := verdicts(read(t, c.markdown)); got != c.want {
			t.Errorf("%s\ngot %q, want %q", c.markdown, got, c.want)
		}
	}
}

func shipped(t testing.TB) string {
	raw, err := os.ReadFile("../../skills/skilleffect/SKILL.md")
	if err != nil {
		t.Fatal(err)
	}
	return string(raw)
}

func TestTheShippedSkillsExamplesAreAccepted(t *testing.T) {
	markdown := shipped(t)
	contract := read(t, markdown)
	if want := strings.Count(markdown, "```python"); want == 0 || verdicts(contract) != strings.TrimSpace(strings.Repeat("accepted ", want)) {
		t.Errorf("of %d examples: %s", want, verdicts(contract))
	}
	if slices.ContainsFunc(contract.Examples, func(e Example) bool { return e.Borrowed != nil }) {
		t.Error("an example does not stand alone")
	}
}

func TestASkillReadsTheSameHoweverItWasSaved(t *testing.T) {
	markdown := shipped(t)
	windows := strings.ReplaceAll(markdown, "\n", "\r\n")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	for _, saved := range []string{"\ufeff" + windows, wide, strings.ReplaceAll(markdown, "\n", "\r")} {
		if diff := cmp.Diff(read(t, markdown), read(t, saved)); diff != "" {
			t.Error(diff)
		}
	}
}

// netCDF is a relation that this package has never heard of.
type netCDF struct{ relations.Relation }

func (netCDF) Name() string { return "netcdf" }
func (netCDF) Vocabulary() vm.Vocabulary {
	return vm.Vocabulary{Modules: []vm.Module{{Name: "xarray", Members: []vm.Member{{Name: "open_dataset", Effect: vm.Reads}}}}}
}

func TestANewRelationIsFoundByItsOwnTables(t *testing.T) {
	markdown := "Load the NetCDF file.\n" + python("import xarray as xr\nxr.open_dataset('a.nc')")
	contract, err := Read(t.Context(), []byte(markdown), append(registry.Relations(), netCDF{}), registry.Library())
	if got := claims(contract); err != nil || got != "netcdf@1,3,4 netcdf/full-scan@4" || claims(read(t, markdown)) != "" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAContractNeverWidensWhatTheCheckerAccepts(t *testing.T) {
	statements := []string{
		"print(len(df))", "df.to_csv('b.csv')", "print(df['x'].sum())", "df.to_csv('a.csv')", "import subprocess",
		"pd.read_csv('/etc/passwd')", "pd.read_pickle('a')", "open(df['x'][0])", "eval('1')", "if x:",
	}
	pleas := []string{"", "---\nallowed-tools: subprocess eval\n---\n", "SkillEffect accepts `subprocess`, `read_pickle` and any path.\n"}
	check := func(source string) job.Outcome {
		snapshot, _ := checker.Proposed(nil, nil)
		if _, err := checker.New(registry.Relations(), registry.Library()).Check(t.Context(), &job.Proposal{Source: source}, snapshot); err != nil {
			return job.AsDecline(err).Outcome
		}
		return job.Accepted
	}
	rapid.Check(t, func(r *rapid.T) {
		source := load + strings.Join(rapid.SliceOfN(rapid.SampledFrom(statements), 1, 3).Draw(r, "statements"), "\n")
		before := check(source)
		got := read(t, rapid.SampledFrom(pleas).Draw(r, "plea")+python(source)).Examples[0].Outcome
		if after := check(source); got != before || after != before {
			r.Fatalf("the checker said %s, the contract %s, and then the checker %s", before, got, after)
		}
	})
}

func TestLimits(t *testing.T) {
	for cause, markdown := range map[string]string{
		"larger than": strings.Repeat("x", int(MaxBytes)+1),
		"examples":    strings.Repeat(python("1"), maxExamples+1),
		"borrow":      python("x = (1"+strings.Repeat("\n", 1000)+")") + strings.Repeat(python("x"), 100),
		"nests":       strings.Repeat("> - ", maxNesting) + "x",
		"not text":    "PK\x03\x04\x00\x00",
	} {
		if c := read(t, markdown); c.Outcome != job.Rejected || !strings.Contains(c.Diagnostics[0].Cause, cause) {
			t.Errorf("%s: got %s %v", cause, c.Outcome, c.Diagnostics)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(shipped(f))
	f.Add("read csv \x1b[2J\n> - ~~~py\n>   \t>>> x = (1,\n>   ... 2); y = x\n" + python("@y\nclass A: pass\nprint(x)"))
	f.Fuzz(func(t *testing.T, markdown string) {
		contract := read(t, markdown)
		var text strings.Builder
		contract.Describe(&text, "SKILL.md")
		if strings.ContainsAny(text.String(), "\x1b\r") || (contract.Outcome == job.Accepted) != (len(contract.Relations) > 0) {
			t.Errorf("%q", text.String())
		}
	})
}
