package pandas

import (
	"math"
	"strings"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// maskedDtype is a nullable integer dtype, such as Int64. Only its name, its
// missing values and the usual reductions are audited: asking a column for it abstains.
type maskedDtype struct{ of numpy.Dtype }

var maskedDtypeType = &vm.Type{Module: "pandas", Name: "IntegerDtype", Vague: true}

// MaskedIntegers returns a column of a nullable integer dtype, whose nulls are pd.NA.
func MaskedIntegers(t *vm.Thread, d numpy.Dtype, e *engine.Expr) *Column {
	masked := &maskedDtype{d}
	c := LazyColumn(e, func() Dtype {
		panic(t.AbstainHint(`convert the column with .astype("float64") first`, "this use of a column of dtype %s is not supported", masked.Str(t)))
	})
	c.masked = masked
	return c
}

func (*maskedDtype) Type() *vm.Type             { return maskedDtypeType }
func (d *maskedDtype) Repr(t *vm.Thread) string { return d.Str(t) + "Dtype()" }

func (d *maskedDtype) Str(*vm.Thread) string { return d.String() }
func (*maskedDtype) Physical() column.Type   { return column.Int64 }

func isMasked(d Dtype) bool {
	_, ok := d.(*maskedDtype)
	return ok
}

func (d *maskedDtype) String() string {
	return strings.NewReplacer("uint", "UInt", "int", "Int").Replace(d.of.String())
}

func (d *maskedDtype) Compare(t *vm.Thread, op vm.Op, other vm.Value) vm.Value {
	name, isName := other.(vm.Str)
	if _, isDtype := other.(Dtype); op != vm.Eq && op != vm.Ne || !isName && !isDtype && other.Type() != vm.TypeType {
		t.Abstain("comparing dtype %s with %s is not supported", d.Str(t), other.Type())
	}
	return vm.Bool((string(name) == d.Str(t)) == (op == vm.Eq))
}

// shownDtype is the dtype as a program sees it.
func (c *Column) shownDtype() Dtype {
	if c.masked != nil {
		return c.masked
	}
	return c.Dtype()
}

// unmasked returns the values that are present, as plain integers.
func (s *Series) unmasked() *Series {
	return newSeries(s.Index.filter(engine.Not(s.Values.missing())), NewColumn(s.Values.masked.of, s.Values.Expr), s.Name)
}

// reduceMasked runs a reduction on a nullable column. Where pandas would give pd.NA, it abstains.
func reduceMasked(c call, s *Series, r reducer) vm.Value {
	present := c.reduction(s, r.name)
	present.Series = s.unmasked()
	switch r.name {
	case "count", "sum", "min", "max", "median":
	case "mean":
		// pandas adds in another order, which is the same while every partial sum is exact.
		least, greatest := vm.CallMethod(c.t, present.Series, "min"), vm.CallMethod(c.t, present.Series, "max")
		if max(-vm.ToFloat(c.t, least), vm.ToFloat(c.t, greatest))*float64(count(c.t, s.rows())) >= math.Exp2(53) {
			s.Values.Dtype()
		}
	default:
		s.Values.Dtype()
	}
	if present.empty() && r.name != "count" {
		s.Values.Dtype()
	}
	return r.run(present)
}
