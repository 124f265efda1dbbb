package engine

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/skilleffect/skilleffect/internal/column"
)

func TestRepeatsReuseOnlyTheirOwnResults(t *testing.T) {
	s, rng := testSession(t.Context(), roomy), rand.New(rand.NewPCG(1, 2))
	defer s.Close()
	for _, distinct := range []int{3, 300, 1500, 1 << 30} {
		var ints, texts []column.Scalar
		for range 20_000 {
			n := rng.IntN(distinct)
			if n%11 == 1 {
				ints, texts = append(ints, column.Null(column.Int64)), append(texts, column.Null(column.String))
			} else {
				ints, texts = append(ints, column.OfInt(int64(n))), append(texts, column.OfText(fmt.Sprint(strings.Repeat("x", n%20), n)))
			}
		}
		rows, columns, err := s.Values([]column.Type{column.Int64, column.String}, ints, texts)
		if err != nil {
			t.Fatal(err)
		}
		for i, want := range [][]column.Scalar{ints, texts} {
			var calls atomic.Int64
			same := MapRepeats("same", columns[i].Type(), columns[i], func(w *column.Writer, v *column.Vector, row int) {
				calls.Add(1)
				w.Copy(v, row)
			})
			var got []column.Scalar
			err := rows.Scan([]*Expr{same}, func(batch *column.Batch) error {
				for row := range batch.Len {
					got = append(got, batch.Columns[0].At(row))
				}
				return nil
			})
			if err != nil || show(got) != show(want) || distinct <= 300 && calls.Load() > int64(len(want)/4) {
				t.Errorf("%d values of %v: they differ, or took %d calls (%v)", distinct, columns[i].Type(), calls.Load(), err)
			}
		}
	}
}
