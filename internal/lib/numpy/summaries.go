package numpy

import (
	"math"
	"slices"
	"unsafe"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/formats/chunked"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// leastSummarised is the size from which a pass in the order of the chunks pays.
const leastSummarised = 1 << 20

func (a *Array) knownSummary() *column.Summary {
	if b := a.backed(); b != nil {
		return b.summary
	}
	return nil
}

// summarised reduces an array that is stored, or is computed element by element from one that is, in one
// pass over the chunks. It returns nil if that pass does not suit, or if result cannot tell from a summary.
func (r reduction) summarised(t *vm.Thread, d Dtype, result func(*column.Summary) (column.Scalar, bool)) vm.Value {
	a, b := r.a, r.a.backing
	o := a.stored(t)
	if b == nil || o.Rows != b.rows || o.Dtype != Bool && !o.Dtype.IsInteger() && !o.Dtype.IsFloat() ||
		!b.view.Array.Item.IsNumber() || b.view.Size() < leastSummarised || !b.view.Dense() {
		return nil
	}
	var formula func() chunked.Formula
	if o.Expr != b.expr || o.Dtype == Bool {
		if formula = o.Rows.Formula(o.Expr, b.expr); formula == nil {
			return nil
		}
	}
	unsure := func(s column.Summary) bool {
		_, sure := result(&s)
		return !sure || s.NaNs > 0 && !o.Dtype.IsFloat()
	}
	if r.axis == allAxes {
		s := b.whole(t, formula)
		if unsure(s) {
			return nil
		}
		value, _ := result(&s)
		return Box(d, value)
	}
	l := a.lanes(r.axis)
	size := b.view.Size() / l.length * int64(unsafe.Sizeof(column.Summary{}))
	if l.stride > 1 || size > int64(t.Program().Config.State)/3 || !b.view.HasLanes(l.length) {
		return nil
	}
	held, err := t.Engine().Arena().Alloc(int(size))
	t.Check(err)
	defer t.Engine().Arena().Free(held)
	lanes := arena.View[column.Summary](held)
	if t.Check(StoreError(b.view.Summarise(lanes, formula))); slices.ContainsFunc(lanes, unsure) {
		return nil
	}
	return a.reducedAlong(t, r.axis, d, func(b *engine.Builder) {
		for i := range lanes {
			value, _ := result(&lanes[i])
			b.Append(value)
		}
	})
}

// whole summarises all the items, or what a formula makes of them. It remembers the first.
func (b *backing) whole(t *vm.Thread, formula func() chunked.Formula) column.Summary {
	if formula == nil && b.summary != nil {
		return *b.summary
	}
	one := make([]column.Summary, 1)
	if t.Check(StoreError(b.view.Summarise(one, formula))); formula == nil {
		b.summary = &one[0]
	}
	return one[0]
}

// summarisedSum returns a sum in d if the order of adding does not matter, or matters only in the last bits of a float64.
func (r reduction) summarisedSum(t *vm.Thread, d Dtype) vm.Value {
	switch from, b := r.a.Dtype(), r.a.backed(); {
	case d.IsInteger() && !from.IsFloat():
		return r.summarised(t, d, func(s *column.Summary) (column.Scalar, bool) { return column.OfInt(d.wrap(s.Ints)), true })
	case d != Float64:
		return nil
	case !from.IsFloat():
		return r.summarised(t, d, func(s *column.Summary) (column.Scalar, bool) {
			reach := max(-float64(s.LeastInt), float64(s.GreatestInt)) * float64(s.Count)
			return column.OfFloat(float64(s.Ints)), reach < 1<<53 && (from != Uint64 || s.LeastInt >= 0)
		})
	case b == nil || r.axis != allAxes || b.view.Array.Contiguous:
		return nil
	}
	return r.summarised(t, d, func(s *column.Summary) (column.Scalar, bool) {
		if s.NaNs > 0 && !r.skipNaN {
			return column.OfFloat(math.NaN()), true
		}
		// The last bits become the first where terms cancel, and in the spread of values that are nearly equal.
		largest := max(-s.Least, s.Greatest)
		cancels := s.Least < 0 && s.Greatest > 0 && math.Abs(s.Floats) < 1e-4*largest*float64(s.Count)
		return column.OfFloat(s.Floats), s.Count > 0 && largest < 1e290 && !cancels && s.Greatest-s.Least > 1e-3*largest
	})
}

func (r reduction) summarisedExtreme(t *vm.Thread, greatest bool) vm.Value {
	d := r.a.Dtype()
	return r.summarised(t, d, func(s *column.Summary) (column.Scalar, bool) {
		whole, best := s.LeastInt, s.Least
		if greatest {
			whole, best = s.GreatestInt, s.Greatest
		}
		switch {
		case d == Bool:
			return column.OfBool(whole != 0), true
		case d.IsInteger():
			return column.OfInt(whole), d != Uint64 || s.LeastInt >= 0
		case s.Count == 0 || s.NaNs > 0 && !r.skipNaN:
			return column.OfFloat(math.NaN()), true
		}
		return column.OfFloat(best), best != 0 || !s.Signed
	})
}
