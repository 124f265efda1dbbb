package pandas_test

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/fileio"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/lib/pandas"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/vm"
)

var labels = []string{"id", "region", "status", "amount", "other"}

// source is a table of integers that notes what is read of it. Column c holds the row's number modulo moduli[c].
type source struct {
	rows  int
	scans [][]int
	asked []int
}

var moduli = []int64{1 << 40, 4, 3, 100, 7}

func (*source) Type(int) column.Type { return column.Int64 }
func (*source) Proven([]int) bool    { return true }

func (s *source) Scan(request column.ScanRequest) (column.Scan, error) {
	s.scans = append(s.scans, request.Columns)
	return &scan{ScanRequest: request, rows: s.rows}, nil
}

type scan struct {
	column.ScanRequest
	rows, start int
}

func (s *scan) Readers() []column.Reader { return []column.Reader{s} }
func (*scan) Close(bool) error           { return nil }

func (s *scan) Load(n int) (bool, error) {
	s.start = n * s.MaxRows
	return s.start < s.rows, nil
}

func (s *scan) Next(r *arena.Region) (column.Batch, bool, error) {
	batch := column.Batch{Len: min(s.MaxRows, s.rows-s.start)}
	for _, c := range s.Columns {
		v := column.Make(r, column.Int64, batch.Len)
		for i := range v.Ints {
			v.Ints[i] = int64(s.start+i) % moduli[c]
		}
		batch.Columns = append(batch.Columns, v)
	}
	return batch, false, nil
}

type staging struct{ bytes.Buffer }

func (s *staging) Stdout() io.Writer                   { return s }
func (*staging) Create(string) (io.WriteCloser, error) { return nil, errors.ErrUnsupported }
func (*staging) Reset() error                          { return errors.ErrUnsupported }

// run runs a program in which df is the source.
func run(tb testing.TB, s *source, program string) (job.Result, string) {
	load := vm.Member{Name: "load", Call: func(t *vm.Thread, _ vm.Args) vm.Value {
		rows, exprs := t.Engine().Source(s, len(labels), nil)
		var names []vm.Value
		var columns []*pandas.Column
		for i, e := range exprs {
			names = append(names, vm.Str(labels[i]))
			columns = append(columns, pandas.LazyColumn(e, func() pandas.Dtype {
				s.asked = append(s.asked, i)
				return numpy.Int64
			}))
		}
		return pandas.NewFrame(rows, names, columns)
	}}
	config := ir.Config{Window: 256 * mem.KiB, Threads: 1, Heap: 3 * mem.MiB, State: 4 * mem.MiB}
	config.Arena = mem.Sum(config.State, engine.Windows(config))
	scratch, out := fileio.OpenScratch(tb.TempDir(), 256*mem.MiB), new(staging)
	defer scratch.Close()
	own := vm.Vocabulary{Modules: []vm.Module{{Name: "builtins", Members: []vm.Member{load}}}}
	result := vm.Run(tb.Context(), &vm.Env{
		Program: &ir.Program{Source: "import pandas as pd\ndf = load()\n" + program + "\n", Config: config}, Staging: out, Scratch: scratch,
		Library: vm.NewLibrary(own, builtins.Vocabulary(), numpy.Vocabulary(), pandas.Vocabulary()),
	})
	return result, strings.TrimSpace(out.String())
}

func TestOneScanOfTheColumnsUsed(t *testing.T) {
	for program, want := range map[string][]int{
		`print(df[df.status == 1].groupby("region").agg(n=("id", "max"), total=("amount", "sum")).sort_values("total").round(2).to_string())`: {0, 1, 2, 3},
		`print(df.rename(columns={"id": "key"}).drop(columns="status").copy().dropna(subset=["region"]).amount.mean())`:                       {1, 3},
		`print(df.sort_values("amount").head(3).id.tolist())`:                                                                                 {0, 3},
		`print(df.region.value_counts(normalize=True))`:                                                                                       {1},
		`print(df.merge(pd.DataFrame({"region": [1, 2], "w": [0.5, 2]})).groupby("status").w.sum())`:                                          {1, 2},
		`print(df.pivot_table("amount", "region", "status", "sum"))`:                                                                          {1, 2, 3},
		`print(df.isna().sum())`:            {0, 1, 2, 3, 4},
		`print(df.shape, list(df.columns))`: {},
	} {
		s := &source{rows: 20_000}
		if result, _ := run(t, s, program); len(result.Diagnostics) > 0 {
			t.Fatalf("%s: %v", program, result.Diagnostics)
		}
		if slices.Sort(s.asked); len(s.scans) != 1 || !slices.Equal(s.scans[0], want) || !slices.Equal(s.asked, want) {
			t.Errorf("%s: scanned %v and asked the dtypes of %v, want one scan of %v", program, s.scans, s.asked, want)
		}
	}
}

func TestColumnsStayOffTheHeap(t *testing.T) {
	if result, _ := run(t, &source{rows: 200_000}, `print(len(df.id.tolist()))`); result.Shortage == nil {
		t.Fatal("a whole column fits the heap, so this test shows nothing")
	}
	for program, want := range map[string]string{
		`print(df.id.apply(lambda v: v * 2).max())`:                                                   "399998",
		`print(df.id.isin(df.id * 2).sum())`:                                                          "100000",
		`print(len(df.drop(df[df.region > 0].index)))`:                                                "50000",
		`print((df.id - df[df.region == 1].id).count())`:                                              "50000",
		`print(df.loc[df.groupby(df.id // 2).id.idxmax(), "id"].min())`:                               "1",
		`print(df.merge(df, on="id", how="outer").amount_y.sum())`:                                    "9900000",
		`print(pd.concat([df, df]).id.rank().max())`:                                                  "399999.5",
		`print(df.groupby("region").id.cumsum().max())`:                                               "5000050000",
		`print(df.groupby("region").id.transform(lambda s: s - s.min()).max())`:                       "199996",
		`print(df.id.expanding().min().sum(), df.id.rolling(3).max().count())`:                        "0.0 199998",
		`print(df.assign(row=df.id // 4).pivot(index="row", columns="region", values="id")[3].max())`: "199999",
		`print(sum(1 for row in df[["id"]].itertuples()))`:                                            "200000",
	} {
		if result, got := run(t, &source{rows: 200_000}, program); got != want {
			t.Errorf("%s: got %q %v, want %s", program, got, result.Diagnostics, want)
		}
	}
}

func TestAbsentColumnHint(t *testing.T) {
	for label, want := range map[string]string{
		"Amount ": "did you mean the column 'amount'?",
		"regions": "did you mean the column 'region'?",
		"price":   "the columns are ['id', 'region', 'status', 'amount', 'other']",
	} {
		result, _ := run(t, &source{}, "df['"+label+"']")
		if len(result.Diagnostics) != 1 || result.Diagnostics[0].Hint != want {
			t.Errorf("%q: got %v, want the hint %q", label, result.Diagnostics, want)
		}
	}
}
