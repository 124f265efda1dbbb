package csv

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/mem"
)

func strictRows(text []byte, window mem.Bytes, threads int) ([][]string, error) {
	const width = 3
	t := new(Strict)
	t.Input, t.Window = Input{File: bytes.NewReader(text), Size: int64(len(text))}, window
	t.Dialect, t.Layout = Dialect{Delimiter: ',', Quote: '"', Strict: true}, Layout{Width: width, Limit: Unlimited, ChunkRows: Unlimited}
	for i := range width {
		t.Fields = append(t.Fields, StrictField{At: i, Kind: StrictTextOrTime})
	}
	a := arena.New(t.Input.Bound(window, 1))
	defer a.Close()
	if err := t.Infer(a, 100, never); err != nil {
		return nil, err
	}
	return scanSource(t, width, threads, 64)
}

func TestStrictRowsAreThoseWritten(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	texts := [][2]string{{"word", "word"}, {"", "NA"}, {`""`, ""}, {`"a,""b"""`, `a,"b"`}, {"\"two\nlines\"", "two\nlines"}}
	var text []byte
	var want [][]string
	for range 5000 {
		if random.IntN(1000) == 0 {
			text, want = append(text, '\n'), append(want, []string{"NA", "NA", "NA"})
			continue
		}
		whole, fraction, pair := random.Int64N(1<<random.IntN(62))-5, random.NormFloat64(), texts[random.IntN(len(texts))]
		text = fmt.Appendf(text, "%d,%s,%v\r\n", whole, pair[0], fraction)
		want = append(want, []string{strconv.FormatInt(whole, 10), pair[1], show(column.OfFloat(fraction))})
	}
	for _, threads := range []int{1, 3} {
		got, err := strictRows(text, minimumWindow, threads)
		if err != nil || !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("%d threads read %d rows that are not the %d written: %v", threads, len(got), len(want), err)
		}
	}
	_, err := strictRows(append(text, "1.5,x,1\n"...), minimumWindow, 3)
	if misfit, ok := errors.AsType[*MisfitError](err); !ok || misfit.Text != "1.5" {
		t.Errorf("a fraction in the last row of integers gave %v", err)
	}
}

// FuzzStrict compares the vector code with the portable code, and regular text with the same after a blank line, which the machine reads.
func FuzzStrict(f *testing.F) {
	for _, seed := range []string{"1,2.5,x\n-3,.5,\"\"\n4,5.,\"a\"\"b\"\n,-0,y\n", "\"x\"y,1,2\n", "2020-01-02,true,1e3\r\n1\r\n", "-,.,-.\n1,1,1\n1,1,1\n1,1,1\n"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if bytes.Count(text, []byte("\n")) > 90 {
			t.Skip("the blank line would change the sample")
		}
		got, err := strictRows(text, mem.MiB, 1)
		portably(func() {
			want, wantErr := strictRows(append([]byte("\n"), text...), mem.MiB, 1)
			if (err == nil) != (wantErr == nil) || err == nil && !slices.EqualFunc(got, want[1:], slices.Equal) {
				t.Errorf("got %q, %v; want a blank row and then the same, not %q, %v", got, err, want, wantErr)
			}
		})
	})
}
