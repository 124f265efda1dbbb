package conformance

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skilleffect/skilleffect/internal/job"
)

func runOn(t *testing.T, name, content, source string) outcome {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	return outcomes(t, dir, &job.Proposal{Version: job.Version, Name: "case.py", Source: source})[0]
}

func TestAnAbstentionListsEveryUse(t *testing.T) {
	got := runOn(t, "t.csv", "id,amount\n1,2\n", `import pandas as pd
import matplotlib.pyplot as plt
import seaborn as sns
from sklearn.linear_model import LinearRegression
import statsmodels.api as sm
df = pd.read_csv("t.csv")
print(df.sample(1))
df["amount"].plot(kind="bar")
df.sort_values("id", acending=False, inplce=True)
plt.show()
`)
	want := []string{
		"matplotlib.pyplot is not supported; charts cannot be drawn", "seaborn is not supported; charts cannot be drawn",
		"sklearn.linear_model is not supported; fit a line with", "statsmodels.api is not supported; fit a line with",
		"sample is not supported; a run has no random numbers", "charts cannot be drawn",
		"the nearest supported keyword is ascending", "the nearest supported keyword is inplace",
	}
	lines := strings.Split(strings.TrimSpace(got.declined), "\n")
	if len(lines) != len(want) {
		t.Fatalf("want %d diagnostics, got:\n%s", len(want), got.declined)
	}
	for i, fragment := range want {
		if !strings.Contains(lines[i], fragment) {
			t.Errorf("%s\nlacks %q", lines[i], fragment)
		}
	}
}

func TestAHintNamesHowAFileDiffers(t *testing.T) {
	const (
		frame = "import pandas as pd\nprint(pd.read_csv('t.csv')['id'].sum())"
		rows  = "import csv\nprint([row['id'] for row in csv.DictReader(open('t.csv'))])"
	)
	for _, c := range []struct{ source, content, class, hint string }{
		{frame, "id;amount\n1;2\n", "KeyError", `sep=";"`},
		{frame, "amount\tID\n1\t2\n", "KeyError", `sep="\t"`},
		{frame, "sep=;\nid;amount\n1;2\n", "KeyError", "only names the separator"},
		{frame, "Sales\nid,amount\n1,2\n", "KeyError", "title above the header"},
		{frame, "Sales,,\nid,amount,tax\n1,2,3\n", "KeyError", "title above the header"},
		{frame, "amount, Id \n1,2\n", "KeyError", "did you mean the column ' Id '?"},
		{frame, "id,town\n1,Orl\xe9ans\n", "UnicodeDecodeError", `encoding="cp1252"`},
		{rows, "id;amount\n1;2\n", "KeyError", `delimiter=";"`},
		{rows, "\ufeffid,amount\n1,2\n", "KeyError", `encoding="utf-8-sig"`},
		{rows, "Sales\nid,amount\n1,2\n", "KeyError", "title above"},
		{rows, "ID,amount\n1,2\n", "KeyError", "did you mean the key 'ID'?"},
	} {
		if got := runOn(t, "t.csv", c.content, c.source); got.class != c.class || !strings.Contains(got.hint, c.hint) {
			t.Errorf("on %q, want %s with %q, got %v", c.content, c.class, c.hint, got)
		}
	}
}
