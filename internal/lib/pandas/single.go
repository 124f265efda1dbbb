package pandas

import (
	"fmt"
	"math"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// pandas reduces float32 partly in single precision. This file follows it step for step.

func boxSingle(x float32) vm.Value { return numpy.Box(numpy.Float32, column.OfFloat(float64(x))) }

// ofSingles is sum, mean, median, var or std of a float32 column that has values.
func (r reduction) ofSingles() vm.Value {
	e := r.Values.Expr
	if r.present() <= int64(max(r.ddof, 0)) && r.name != "sum" && r.name != "mean" && r.name != "median" || r.present() == 0 || r.name == "sem" {
		r.unsupported()
	}
	switch n := float32(r.present()); r.name {
	case "median":
		return callNumpy(r.t, "nanmedian", r.ToArray(r.t))
	case "sum", "mean":
		sum, err := r.rows().PairwiseSum(e, engine.SumOrder{MissingAsZero: true, Float32: true})
		if r.t.Check(err); r.name == "sum" {
			n = 1
		}
		return boxSingle(float32(sum.Total) / n)
	default:
		d := engine.Subtract(floatLiteral(r.t, r.total(e, castBlock).Total/float64(n)), e)
		variance := float32(r.power(engine.Multiply(d, d), float64(r.present())) / float64(n-float32(r.ddof)))
		if r.name == "std" {
			variance = float32(math.Sqrt(float64(variance)))
		}
		return boxSingle(variance)
	}
}

// singleSum is Kahan's sum, and singleSpread is Welford's.
type (
	singleSum struct {
		total, lost float32
		n           int64
	}
	singleSpread struct {
		mean, squares float32
		n             int64
	}
)

func addSingles(states engine.States[singleSum], args []column.Vector) {
	for row, x := range args[0].Floats {
		if s := states.At(row); !math.IsNaN(x) {
			y := float32(x) - s.lost
			total := s.total + y
			if s.lost = total - s.total - y; math.IsNaN(float64(s.lost)) || math.IsInf(float64(s.lost), 0) {
				s.lost = 0
			}
			s.total, s.n = total, s.n+1
		}
	}
}

func spreadSingles(states engine.States[singleSpread], args []column.Vector) {
	for row, x := range args[0].Floats {
		if s := states.At(row); !math.IsNaN(x) {
			before := float32(x) - s.mean
			s.n++
			s.mean += before / float32(s.n)
			s.squares += float32((float32(x) - s.mean) * before)
		}
	}
}

// ofSingles is sum, mean, var, std or sem of a float32 column, by group.
func (a aggregation) ofSingles() *Column {
	name, ddof := a.name, int64(a.ddof)
	key := fmt.Sprint("float32 ", name, ddof)
	aggregate := engine.NewAggregate(key, column.Float64, addSingles, func(s *singleSum, w *column.Writer) {
		if name == "mean" {
			w.Float(float64(s.total / float32(s.n)))
		} else {
			w.Float(float64(s.total))
		}
	}, a.Values.Expr)
	switch name {
	case "std", "sem":
		return astype(a.t, a.groups.index.Rows, a.widely(aggregation.spread), numpy.Float32)
	case "var":
		aggregate = engine.NewAggregate(key, column.Float64, spreadSingles, func(s *singleSpread, w *column.Writer) {
			if s.n <= ddof {
				w.Null()
			} else {
				w.Float(float64(s.squares / float32(s.n-ddof)))
			}
		}, a.Values.Expr)
	}
	return NewColumn(numpy.Float32, a.Aggregate(aggregate))
}

// widely runs an aggregation of float32 that pandas does in float64.
func (a aggregation) widely(run func(aggregation) *Column) *Column {
	a.Series = a.withValues(floats(a.Values.Expr))
	return run(a)
}

// narrowSum is the sum of small integers, which keeps their dtype if every group's fits in it.
func (a aggregation) narrowSum() *Column {
	d, rows := numpyDtype(a.Values.Dtype()), a.groups.index.Rows
	wide := numpy.Column(rows, sumDtype(d), a.Aggregate(engine.IntSum(a.Values.Expr)))
	if anyTrue(a.t, rows, engine.Compare(engine.NotEqual, wide.Expr, numpy.Cast(a.t, wide, d).Expr)) {
		return NewColumn(wide.Dtype, wide.Expr)
	}
	return NewColumn(d, wide.Expr)
}
