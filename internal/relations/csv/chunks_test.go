package csv

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skilleffect/skilleffect/internal/formats/csv"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/lib/pandas"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/relations/relationstest"
	"github.com/skilleffect/skilleffect/internal/vm"
)

func inChunks(t *testing.T, size int, program, data string) relationstest.Outcome {
	return relationstest.Job{
		Relation: Relation{}, Call: relations.Call{Name: readCSV, Path: fileName, Args: keywords{"chunksize": vm.Int(size)}},
		Library: vm.NewLibrary(builtins.Vocabulary(), numpy.Vocabulary(), pandas.Vocabulary(), Relation{}.Vocabulary()),
		Source:  fmt.Sprintf("import pandas as pd\nchunks = pd.read_csv(%q, chunksize=%d)\n%s", fileName, size, program),
	}.Run(t, []byte(data))
}

// The engine has let go of the chunk by the time that its type is asked for.
func TestATypeOfAnOldChunkIsProven(t *testing.T) {
	half := strings.Repeat("1,a text of some length\n", 50_000)
	o := inChunks(t, 1000, "parts = list(chunks)\nprint(parts[50].n.dtype, parts[51].n.dtype)", "n,text\n"+half+",x\n"+half)
	if o.Output != "float64 int64\n" {
		t.Errorf("got %s and %q", describe(o.Result), o.Output)
	}
}

func TestChunksOfALargeFile(t *testing.T) {
	const (
		size  = 40_000
		row   = "1,a text of some length\n"
		each  = "for c in chunks:\n    print(c.n.dtype, c.n.sum(), c.index[-1], end='; ')"
		later = "print([int(s.sum()) for s in [c.n * 2 for c in chunks]], end='')"
		first = "print(next(chunks).n.sum(), end='')"
	)
	two, half := "n,text\n"+strings.Repeat(row, 2*size), strings.Repeat(row, size/2)
	if len(two+half) <= csv.SmallFile {
		t.Fatal("the file is too small to be guessed at")
	}
	const front = "int64 40000 39999; int64 40000 79999; "
	for _, c := range []struct{ name, rest, program, want string }{
		{"as guessed", half, each, front + "int64 20000 99999; "},
		{"computed later", half, later, "[80000, 80000, 40000]"},
		{"a late gap", half + ",x\n", each, front + "float64 20000.0 100000; "},
		{"only blank lines are left", strings.Repeat("\n", len(half)), later, "[80000, 80000]"},
		{"left early", half, first, "40000"},
		{"a fault that is never reached", half + "1,2,3\n", first, ""},
		{"a long row starts a chunk", "1,2,3\n" + half, each, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			o := inChunks(t, size, c.program, two+c.rest)
			if abstains := c.want == ""; abstains && o.Outcome != job.Abstained || !abstains && (o.Outcome != job.Published || o.Output != c.want) {
				t.Errorf("got %s and %q, want %q", describe(o.Result), o.Output, c.want)
			}
		})
	}
}
