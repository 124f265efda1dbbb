package engine

import (
	"bytes"
	"math"

	"github.com/skilleffect/skilleffect/internal/column"
)

// outline is what is learned of a column while it is stored. It answers counts and extremes without a pass.
type outline struct {
	nulls     int64
	low, high int64
	floats    floatSpread
}

func emptyOutline() outline {
	return outline{low: math.MaxInt64, high: math.MinInt64, floats: noFloats()}
}

func (o *outline) missing() int64 { return o.nulls + o.floats.nans }

// addNulls counts the flags that are set, and returns them, or nil if none is.
func (o *outline) addNulls(nulls []byte) []byte {
	n := bytes.Count(nulls, []byte{1})
	if o.nulls += int64(n); n == 0 {
		return nil
	}
	return nulls
}

// addInts returns the intRange of the values.
func (o *outline) addInts(values []int64, nulls []byte) (low, high int64) {
	low, high = intRange(values, nulls)
	o.low, o.high = min(o.low, low), max(o.high, high)
	return low, high
}

func (sp *spool) least() (column.Scalar, bool) {
	return sp.extreme(sp.outline.low, sp.outline.floats.least)
}

func (sp *spool) greatest() (column.Scalar, bool) {
	return sp.extreme(sp.outline.high, sp.outline.floats.greatest)
}

func (sp *spool) extreme(ofInts int64, ofFloats float64) (column.Scalar, bool) {
	switch {
	case sp.outline.missing() == sp.rows:
		return column.Null(sp.typ), true
	case sp.typ == column.Int64:
		return column.OfInt(ofInts), true
	}
	// Of zeros with both signs, the first counts.
	return column.OfFloat(ofFloats), sp.typ == column.Float64 && (ofFloats != 0 || sp.outline.floats.negativeZeros == 0)
}

// knownFrom lets Reduce take a's result from the outline of e, where e is kept.
func (a *Aggregate) knownFrom(e *Expr, result func(values *spool) (column.Scalar, bool)) *Aggregate {
	a.known = func(r *Rows) (column.Scalar, bool) {
		if values := r.keptAs(e); values != nil {
			return result(values)
		}
		return column.Scalar{}, false
	}
	return a
}

// keptAs returns the stored values of e, also when e merely stands for a kept column.
func (r *Rows) keptAs(e *Expr) *spool {
	for r.kept[e] == nil && e.alias {
		e = e.args[0]
	}
	return r.kept[e]
}

func (a *Aggregate) knownOver(r *Rows) (column.Scalar, bool) {
	if a.known == nil {
		return column.Scalar{}, false
	}
	return a.known(r)
}

// LacksNegativeZero reports whether it is certain, without a pass, that no value of e is -0.0.
func (r *Rows) LacksNegativeZero(e *Expr) bool {
	for ; r != nil; r = r.parent {
		if values := r.keptAs(e); values != nil {
			return values.outline.floats.negativeZeros == 0
		}
	}
	return false
}

// testedForGaps returns x if e is IsMissing(x), and otherwise nil.
func (e *Expr) testedForGaps() *Expr {
	if e.kind == kernelExpr && len(e.args) == 1 && e == IsMissing(e.args[0]) {
		return e.args[0]
	}
	return nil
}

// gapsDropped returns x if r is the rows of its parent where x is not missing, and otherwise nil.
func (r *Rows) gapsDropped() *Expr {
	if m := r.mask; m != nil && m.kind == kernelExpr && len(m.args) == 1 && m.args[0].typ == column.Bool && m == Not(m.args[0]) {
		return m.args[0].testedForGaps()
	}
	return nil
}
