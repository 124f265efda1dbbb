package engine

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/skilleffect/skilleffect/internal/column"
)

func show(values []column.Scalar) string {
	var words []string
	for _, v := range values {
		word := fmt.Sprint([]any{nil, v.Bool, v.Int, v.Float, v.Text}[v.Type])
		if v.Null {
			word = "-"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func TestKernelsAndAggregatesOnMissingValues(t *testing.T) {
	s := testSession(t.Context(), roomy)
	defer s.Close()
	rows, columns, err := s.Values(modelTypes,
		[]column.Scalar{column.OfInt(2), column.Null(column.Int64), column.OfInt(math.MaxInt64), column.OfInt(0)},
		[]column.Scalar{column.OfFloat(-1.5), column.OfFloat(0), column.Null(column.Float64), column.OfFloat(4.5)},
		[]column.Scalar{column.OfText("a"), column.OfText("more than sixteen bytes"), column.OfText("ab"), column.Null(column.String)},
		[]column.Scalar{column.OfBool(true), column.OfBool(false), column.OfBool(true), column.Null(column.Bool)})
	if err != nil {
		t.Fatal(err)
	}
	ints, floats, texts, bools := columns[0], columns[1], columns[2], columns[3]
	positive := Compare(Greater, floats, s.Literal(column.OfFloat(0)))
	for e, want := range map[*Expr]string{
		Multiply(ints, s.Literal(column.OfInt(2))): "4 - -2 0",
		Subtract(floats, Add(floats, floats)):      "1.5 0 - -4.5",
		Divide(bools, floats):                      "-0.6666666666666666 - - -",
		And(bools, Not(positive)):                  "true false true -",
		Or(IsMissing(ints), positive):              "false true false true",
		Xor(bools, IsMissing(floats)):              "true false false -",
		Cast(floats, column.Int64):                 "-1 0 - 4",
		Cast(floats, column.Bool):                  "true false - true",
		Cast(ints, column.Bool):                    "true - true false",

		Coalesce(texts, s.Literal(column.OfText("?"))):                                  "a more than sixteen bytes ab ?",
		IfElse(bools, ints, s.Literal(column.OfInt(7))):                                 "2 7 9223372036854775807 7",
		Compare(NotEqual, texts, s.Literal(column.OfText("a"))):                         "false true true true",
		IsIn(texts, []column.Scalar{column.OfText("ab"), column.Null(0)}):               "false false true true",
		IsIn(floats, []column.Scalar{column.OfFloat(math.Copysign(0, -1))}):             "false true false false",
		Map2("min", ints, rows.Position(), func(a, b int64) int64 { return min(a, b) }): "0 - 2 0",
	} {
		if got, err := rows.Collect(e); err != nil || show(got[0]) != want {
			t.Errorf("got %q, %v; want %q", show(got[0]), err, want)
		}
	}
	got, err := rows.Reduce(Size(), IntSum(bools), KahanMean(floats), Variance(floats, 1), Variance(floats, 3), AtMin(floats, texts), AtMax(floats, texts))
	if want := "4 2 1 9.75 - a -"; err != nil || show(got) != want {
		t.Errorf("got %q, %v; want %q", show(got), err, want)
	}
}

func TestEqualityAmongWordsThatOverlap(t *testing.T) {
	words := []string{"done", "not done", "", "on", "aaa", "aa", "new"}
	anyConfiguration(t, func(w *world) {
		values := make([]column.Scalar, 500)
		for i, some := 0, w.rng.Perm(len(words))[:3]; i < len(values); i++ {
			if values[i] = column.OfText(words[some[w.rng.IntN(len(some))]]); w.rng.IntN(9) == 0 {
				values[i] = column.Null(column.String)
			}
		}
		rows, stored, err := w.session.Values([]column.Type{column.String}, values)
		w.must(err)
		for _, word := range words {
			w.expect(word, rows, Compare(Equal, stored[0], w.session.Literal(column.OfText(word))), len(values), func(i int) column.Scalar {
				return column.OfBool(!values[i].Null && values[i].Text == word)
			})
		}
	})
}
