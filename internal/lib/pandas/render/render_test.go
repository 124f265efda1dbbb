package render

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// UnmarshalJSON reads a float from Text, since JSON has no NaN.
func (c *Cell) UnmarshalJSON(data []byte) error {
	type fields Cell
	err := json.Unmarshal(data, (*fields)(c))
	if err == nil && c.Kind == FloatCell {
		c.Float, err = strconv.ParseFloat(c.Text, 64)
	}
	return err
}

// oracleCase is a line of testdata/generate.py.
type oracleCase struct {
	Call            string
	Len             int64
	Name            Cell
	Index, Columns  Index
	Data            []Column
	Range           [3]int64
	ASCII           bool
	Options, Layout json.RawMessage
	Want            string
}

// configure overwrites the fields that raw names, and returns its float format.
func configure(t *testing.T, raw json.RawMessage, settings any) func(float64) string {
	var format struct{ Decimals int }
	for _, target := range []any{settings, &format} {
		if err := json.Unmarshal(raw, target); err != nil {
			t.Fatal(err)
		}
	}
	if format.Decimals == 0 {
		return nil
	}
	return func(x float64) string { return formatFloat(x, 'f', format.Decimals) }
}

func (c Column) within(w Window) Column {
	return Column{c.Dtype, slices.Concat(c.Cells[:w.Head], c.Cells[len(c.Cells)-int(w.Tail):])}
}

func (x Index) within(w Window) Index {
	x.Levels = mapped(x.Levels, func(l Level) Level { return Level{l.Name, l.within(w), l.Last} })
	return x
}

func (c oracleCase) print(t *testing.T) (string, error) {
	o, l := Defaults(), DefaultLayout()
	o.FloatFormat = configure(t, c.Options, &o)
	if c.Layout != nil {
		l.FloatFormat = configure(t, c.Layout, &l)
	}
	series := Series{c.Name, c.Len, func(w Window) (Index, Column) { return c.Index.within(w), c.Data[0].within(w) }}
	frame := Frame{c.Len, c.Columns, func(w Window, positions []int) (Index, []Column) {
		return c.Index.within(w), mapped(positions, func(i int) Column { return c.Data[i].within(w) })
	}}
	switch {
	case c.Call == "series" && c.Layout == nil:
		return o.SeriesRepr(series)
	case c.Call == "series":
		return o.SeriesString(series, l)
	case c.Call == "frame" && c.Layout == nil:
		return o.FrameRepr(frame)
	case c.Call == "frame":
		return o.FrameString(frame, l)
	case c.Call == "range":
		return o.RangeRepr(c.Range[0], c.Range[1], c.Range[2], c.Name)
	case c.Call == "index":
		return o.IndexRepr(c.Len, c.Index.within)
	case c.Call == "strings":
		return o.StringArrayRepr(c.Len, c.Data[0].within)
	case c.Call == "categorical":
		return o.CategoricalRepr(c.Len, c.Data[0].within)
	}
	items := mapped(c.Data[0].Cells, func(cell Cell) string {
		if cell.Kind == StrCell {
			return string(AppendJSONString(nil, cell.Text, c.ASCII))
		}
		return string(AppendJSONFloat(nil, cell.Float, o.Precision))
	})
	return "[" + strings.Join(items, ",") + "]", nil
}

// compare requires pandas' text or a refusal for every case, and few refusals.
func compare(t *testing.T, cases []byte) {
	var total, refused, wrong int
	for line := range bytes.Lines(cases) {
		total++
		var c oracleCase
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatalf("case %d: %v", total, err)
		}
		got, err := c.print(t)
		if err != nil {
			refused++
		} else if got != c.Want {
			if wrong++; wrong <= 8 {
				t.Errorf("case %d, %s with %s %s:\n%s|\nwant:\n%s|", total, c.Call, c.Options, c.Layout, got, c.Want)
			}
		}
	}
	t.Logf("%d cases, %d refused, %d wrong", total, refused, wrong)
	if total == 0 || refused*10 > total {
		t.Errorf("%d of %d cases were refused", refused, total)
	}
}

func TestRecordedTables(t *testing.T) {
	cases, err := os.ReadFile("testdata/recorded.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	compare(t, cases)
}

func TestGeneratedTables(t *testing.T) {
	python := os.Getenv("SKILLEFFECT_PYTHON")
	if python == "" {
		t.Skip("set SKILLEFFECT_PYTHON to a Python with pandas")
	}
	cases, err := exec.CommandContext(t.Context(), python, "testdata/generate.py", "2", "5000").Output()
	if err != nil {
		t.Fatal(err)
	}
	compare(t, cases)
}

func TestLargeFrameFetchesOnlyWhatIsShown(t *testing.T) {
	integers := func(n int) Column {
		return Column{Dtype{Kind: Int, Name: "int64"}, slices.Repeat([]Cell{OfInt(7)}, n)}
	}
	axis := func(n int) Index { return Index{Levels: []Level{{Column: integers(n)}}} }
	cells := 0
	text, err := Defaults().FrameRepr(Frame{1e12, axis(5000), func(w Window, positions []int) (Index, []Column) {
		n := int(w.Head + w.Tail)
		cells += n * len(positions)
		return axis(n), slices.Repeat([]Column{integers(n)}, len(positions))
	}})
	if err != nil || !strings.HasSuffix(text, "[1000000000000 rows x 5000 columns]") || cells > 10*120 {
		t.Errorf("fetched %d cells for %q, %v", cells, text, err)
	}
}
