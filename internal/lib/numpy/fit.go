package numpy

import (
	"errors"
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// maxUnknowns bounds the columns of a least squares problem.
const maxUnknowns = 64

// lstsq gives the solution and the rank. The residual and the singular values abstain when they are used.
func lstsq(t *vm.Thread, a *Array, args vm.Args) vm.Value {
	b := AsArray(t, args.At[1])
	requireNumeric(t, "lstsq", a.data, b.data)
	if a.Ndim() != 2 || b.Ndim() != 1 || a.Len(t) != b.Len(t) || a.shape[1] == 0 || a.shape[1] > maxUnknowns || args.Has(2) ||
		a.Dtype() == Float32 && b.Dtype() == Float32 {
		t.Abstain("lstsq is supported for a matrix of up to %d columns and a vector, in float64 and with rcond=None", maxUnknowns)
	}
	unknowns, next := int(a.shape[1]), cursor(t, Cast(t, b.stored(t), Float64))
	fit, row := newLeastSquares(unknowns), make([]float64, 0, unknowns+1)
	scan(t, Cast(t, a.Flat(t), Float64), func(v *column.Vector) {
		for _, x := range v.Floats {
			if row = append(row, x); len(row) == unknowns {
				target, _ := next()
				fit.add(append(row, target.Float))
				row = row[:0]
			}
		}
	})
	// numpy does not scale the columns, so their sizes count towards the condition.
	solution, ok := fit.solve()
	if squares := fit.squares[:unknowns]; !ok || slices.Min(squares) < 1e-10*slices.Max(squares) {
		t.AbstainHint("drop missing values, or centre and scale the columns", "this fit is too sensitive to rounding for its digits to be numpy's")
	}
	unread := Unread(errors.New("of what lstsq returns, only the solution and the rank are supported"))
	return vm.Tuple{vectorOf(t, solution), unread, Box(Int32, column.OfInt(int64(unknowns))), unread}
}

func polyval(t *vm.Thread, coefficients *Array, args vm.Args) vm.Value {
	coefficients.mustBeFlat(t, "polyval")
	x := args.At[1]
	if isAdvanced(x) {
		x = AsArray(t, x)
	} else {
		x = scalarOperand(t, x).strong(t).Value()
	}
	if coefficients.Dtype() != Float64 || coefficients.Len(t) == 0 {
		args.Unsupported(t, 0)
	}
	y := transform(t, x, func(o Operand) Operand { return Where(t, constant(Bool, true), weakInt(0), o) })
	for c := range vm.Iterate(t, coefficients) {
		y = calculate(t, vm.Add, calculate(t, vm.Mul, y, x), c)
	}
	return y
}
