package checker

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
)

func TestOnlyAPlanThatKeepsALargeTableGetsAmpleState(t *testing.T) {
	dir, text := t.TempDir(), "user,city,price\n"
	for i := range 200 {
		text += fmt.Sprintf("u%d,c%d,%d\n", i/3, i%4, i)
	}
	for _, name := range []string{"small.csv", "large.csv"} {
		must(0, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	must(0, os.Truncate(filepath.Join(dir, "large.csv"), int64(100*mem.MiB)))
	check := func(file, use string, limit mem.Bytes) *job.Record {
		source := fmt.Sprintf("import pandas as pd\ndf = pd.read_csv(%q)\n%s\n", file, use)
		return must(audited().Check(t.Context(), &job.Proposal{Source: source, Cap: limit}, must(NewLocal(dir))))
	}
	for _, use := range []string{
		`+ df.groupby("user")["price"].sum()`, `- df.groupby("city")["price"].sum().sort_values()`,
		`+ df.user.nunique()`, `- df["city"].value_counts()`,
		`+ df.sort_values("city")`, `- df.sort_values("price").head(3)`,
		`+ df["price"].median()`, `- df["price"].mean()`,
		`+ for city, part in df.groupby("city"): pass`,
	} {
		use, ample := use[2:], strings.HasPrefix(use, "+")
		if record := check("large.csv", use, 0); (record.Bound > modest) != ample || record.Bound > ampleBound {
			t.Errorf("%s: the bound is %v", use, record.Bound)
		}
		if record := check("small.csv", use, 0); record.Bound > modest {
			t.Errorf("%s of a small file: the bound is %v", use, record.Bound)
		}
		if record := check("large.csv", use, 18*mem.MiB); record.Bound > 18*mem.MiB {
			t.Errorf("%s: the bound is %v under a cap of 18 MiB", use, record.Bound)
		}
	}
}
