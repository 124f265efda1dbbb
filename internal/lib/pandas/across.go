package pandas

import (
	"math"
	"slices"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// mapAcross computes a float from the values of each row, which f may reorder. It gets NaN for missing ones.
func mapAcross(name string, values []*engine.Expr, f func(row []float64) float64) *engine.Expr {
	return engine.Apply(name, column.Float64, func(r *arena.Region, args []column.Vector) column.Vector {
		out, row := column.Make(r, column.Float64, args[0].Len()), arena.Make[float64](r, len(args))
		for i := range out.Floats {
			for j := range args {
				row[j] = args[j].Floats[i]
			}
			out.Floats[i] = f(row)
		}
		return out
	}, values...)
}

// maxInOrder is the most floats that numpy adds one after another, whatever their layout.
const maxInOrder = 7

// addAcross adds the terms of each row. numpy adds them pairwise if the row is
// contiguous, as it is in the copy that pandas makes to zero missing values, and
// otherwise in order. Without a copy the layout is not known: columns lie apart
// in what read_csv gives, and if the order would show we abstain.
func addAcross(t *vm.Thread, rows *engine.Rows, terms []*engine.Expr, copied func() bool) *engine.Expr {
	inOrder := terms[0]
	for _, term := range terms[1:] {
		inOrder = engine.Add(inOrder, term)
	}
	if len(terms) <= maxInOrder {
		return inOrder
	}
	pairwise := mapAcross("sum across", terms, func(row []float64) float64 {
		var sum engine.Pairwise[float64]
		sum.Reset(int64(len(row)), 0)
		sum.Add(row)
		return sum.Total()
	})
	if copied() || count(t, rows.Slice(0, 2)) == 1 {
		return pairwise
	}
	return engine.Binary("sum in either order", inOrder, pairwise, func(out, a, b []float64) {
		for i := range out {
			if out[i] = a[i]; math.Abs(a[i]-b[i]) > 1e-10*math.Abs(a[i]) {
				arena.Must(vm.Abstainf("the sum of a row is zero but for rounding, whose digits depend on how pandas laid the frame out"))
			}
		}
	})
}

// presentIn sorts the values that are not missing.
func presentIn(row []float64) []float64 {
	row = slices.DeleteFunc(row, math.IsNaN)
	slices.Sort(row)
	return row
}

// floatsAcross is a reduction of each row that works in floats, or nil if it is not supported.
func floatsAcross(t *vm.Thread, f *DataFrame, name string, ddof int, present *engine.Expr) *Column {
	rows, values := f.Index.Rows, mapped(f.Columns, func(c *Column) *engine.Expr { return c.asFloats(t) })
	sum := func(copied func() bool, term func(x *engine.Expr) *engine.Expr) *engine.Expr {
		return addAcross(t, rows, mapped(values, func(x *engine.Expr) *engine.Expr {
			return engine.IfElse(engine.IsMissing(x), floatLiteral(t, 0), term(x))
		}), copied)
	}
	itself := func(x *engine.Expr) *engine.Expr { return x }
	hasGaps := func() bool {
		return anyTrue(t, rows, engine.Compare(engine.Less, present, intLiteral(t, int64(len(values)))))
	}
	switch name {
	case "sum":
		return floats(sum(hasGaps, itself))
	case "mean":
		return floats(engine.Divide(sum(hasGaps, itself), present))
	case "var", "std":
		copied := func() bool { return f.rowDtype() == numpy.Float64 }
		mean := engine.Divide(sum(copied, itself), present)
		squares := sum(copied, func(x *engine.Expr) *engine.Expr {
			return engine.Multiply(engine.Subtract(mean, x), engine.Subtract(mean, x))
		})
		freedom := engine.Subtract(present, intLiteral(t, int64(ddof)))
		variance := floats(engine.IfElse(engine.Compare(engine.Greater, freedom, intLiteral(t, 0)), engine.Divide(squares, freedom), filled(t, nan).Expr))
		if name == "var" {
			return variance
		}
		return fromOperand(t, numpy.Apply(t, "sqrt", variance.operand(rows)))
	case "median":
		return floats(mapAcross("median across", values, func(row []float64) float64 {
			middle := movingMedian{presentIn(row)}
			return middle.value(len(middle.sorted))
		}))
	}
	return nil
}

// distinctAcross counts the different values in each row, missing ones aside.
func distinctAcross(t *vm.Thread, f *DataFrame) *Column {
	d := f.rowDtype()
	keys := mapped(f.Columns, func(c *Column) *engine.Expr { return c.widened(t, d).key(t, f.Index.Rows) })
	return ints(engine.MapRows("distinct across", column.Int64, func(w *column.Writer, args []column.Vector, row int) {
		seen := make(map[column.Scalar]bool)
		for i := range args {
			if !args[i].Missing(row) {
				seen[args[i].At(row)] = true
			}
		}
		w.Int(int64(len(seen)))
	}, keys...))
}
