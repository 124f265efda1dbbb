package engine

import (
	"bytes"
	"fmt"
	"math"
	"unsafe"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// The aggregates here all skip missing values.

func writeInt(state *int64, w *column.Writer) { w.Int(*state) }

// Size counts rows.
func Size() *Aggregate {
	return NewAggregate("size", column.Int64, func(states States[int64], _ []column.Vector) {
		for row := range states.Len() {
			*states.At(row)++
		}
	}, writeInt)
}

// Count counts the values of e that are not missing.
func Count(e *Expr) *Aggregate {
	return NewAggregate("count", column.Int64, func(states States[int64], args []column.Vector) {
		for row, missing := range arena.Raw(args[0].Bools) {
			*states.At(row) += int64(missing ^ 1)
		}
	}, writeInt, IsMissing(e)).knownFrom(e, func(values *spool) (column.Scalar, bool) {
		return column.OfInt(values.rows - values.outline.missing()), true
	})
}

// IntSum adds an Int64 or Bool column, wrapping on overflow.
func IntSum(e *Expr) *Aggregate {
	terms := e
	if e.Type() != column.Bool {
		terms = Cast(e, column.Int64)
	}
	sum := NewAggregate("int sum", column.Int64, updateIntSum, writeInt, terms)
	if tested := e.testedForGaps(); tested != nil {
		sum.knownFrom(tested, func(values *spool) (column.Scalar, bool) { return column.OfInt(values.outline.missing()), true })
	}
	return sum
}

func updateIntSum(states States[int64], args []column.Vector) {
	switch v := &args[0]; {
	case v.Type == column.Int64:
		addTerms(states, v.Ints, v.Nulls)
	case states.at.single && v.Nulls == nil:
		*(*int64)(states.at.base) += int64(bytes.Count(arena.Raw(v.Bools), []byte{1}))
	default:
		addTerms(states, arena.Raw(v.Bools), v.Nulls)
	}
}

func addTerms[T int64 | byte](states States[int64], terms []T, nulls []bool) {
	switch {
	case nulls != nil:
		for row, x := range terms {
			if !nulls[row] {
				*states.At(row) += int64(x)
			}
		}
	case states.at.single:
		var total int64
		for _, x := range terms {
			total += int64(x)
		}
		*(*int64)(states.at.base) += total
	default:
		for row, x := range terms {
			*states.At(row) += int64(x)
		}
	}
}

type kahan struct {
	sum, compensation float64
	count             int64
}

func updateKahan(states States[kahan], args []column.Vector) {
	// Listing the values that are not NaN first avoids a branch that scattered gaps make unpredictable.
	var present [256]struct {
		value  float64
		offset uint32
	}
	for first, values := 0, args[0].Floats; first < len(values); first += len(present) {
		block, n := values[first:min(first+len(present), len(values))], 0
		for i, offset := range states.at.offsets[first:][:len(block)] {
			present[uint8(n)].value, present[uint8(n)].offset = block[i], offset
			n += int(asByte(!math.IsNaN(block[i])))
		}
		for _, row := range present[:n] {
			k := (*kahan)(unsafe.Add(states.at.base, row.offset))
			y := row.value - k.compensation
			total := k.sum + y
			lost := total - k.sum - y
			if math.IsNaN(lost) { // after an infinity, which must not turn the sum into NaN
				lost = 0
			}
			k.sum, k.compensation = total, lost
			k.count++
		}
	}
}

// KahanSum adds numbers as floats with Kahan's compensation. It is 0 for no values.
func KahanSum(e *Expr) *Aggregate {
	return NewAggregate("kahan sum", column.Float64, updateKahan, func(k *kahan, w *column.Writer) { w.Float(k.sum) }, Cast(e, column.Float64))
}

// KahanMean is KahanSum over Count, and NaN for no values.
func KahanMean(e *Expr) *Aggregate {
	return NewAggregate("kahan mean", column.Float64, updateKahan, func(k *kahan, w *column.Writer) { w.Float(k.sum / float64(k.count)) }, Cast(e, column.Float64))
}

type welford struct{ count, mean, squares float64 }

// Variance is by Welford's method, and NaN for no more than ddof values.
func Variance(e *Expr, ddof int64) *Aggregate {
	return NewAggregate(fmt.Sprint("variance ", ddof), column.Float64, func(states States[welford], args []column.Vector) {
		for row, x := range args[0].Floats {
			if s := states.At(row); !math.IsNaN(x) {
				before := s.mean
				s.count++
				s.mean += (x - before) / s.count
				s.squares += float64((x - s.mean) * (x - before))
			}
		}
	}, func(s *welford, w *column.Writer) {
		if s.count <= float64(ddof) {
			w.Null()
		} else {
			w.Float(s.squares / (s.count - float64(ddof)))
		}
	}, Cast(e, column.Float64))
}

// held is a value of any type in an aggregate's state.
type held struct {
	text    []byte
	word    uint64
	present bool
}

func hold[S any](h *held, states States[S], v *column.Vector, row int) {
	switch h.present = !v.Missing(row); v.Type {
	case column.String:
		h.text = states.Hold(h.text, v.Text(row))
	case column.Float64:
		h.word = math.Float64bits(v.Floats[row])
	default:
		h.word = wordKey(v, row)
	}
}

func (h *held) write(typ column.Type, w *column.Writer) {
	switch {
	case !h.present:
		w.Null()
	case typ == column.String:
		w.Text(h.text)
	default:
		writeWord(w, typ, h.word)
	}
}

// First is the first value that is not missing, or missing if there is none.
func First(e *Expr) *Aggregate { return pick("first", e, false) }

// Last is the last value that is not missing, or missing if there is none.
func Last(e *Expr) *Aggregate { return pick("last", e, true) }

func pick(name string, e *Expr, last bool) *Aggregate {
	typ := e.Type()
	return NewAggregate(name, typ, func(states States[held], args []column.Vector) {
		for row := range states.Len() {
			if h := states.At(row); (last || !h.present) && !args[0].Missing(row) {
				hold(h, states, &args[0], row)
			}
		}
	}, func(h *held, w *column.Writer) { h.write(typ, w) }, e)
}

// Min is the first of the least values, or missing if there is none.
func Min(e *Expr) *Aggregate { return AtMin(e, e).knownFrom(e, (*spool).least) }

// Max is the first of the greatest values, or missing if there is none.
func Max(e *Expr) *Aggregate { return AtMax(e, e).knownFrom(e, (*spool).greatest) }

// AtMin is the value of take in the first row where by is least, or missing if by always is.
func AtMin(by, take *Expr) *Aggregate { return extreme("at min", by, take, -1) }

// AtMax is the value of take in the first row where by is greatest, or missing if by always is.
func AtMax(by, take *Expr) *Aggregate { return extreme("at max", by, take, 1) }

type extremum struct{ by, take held }

func extreme(name string, by, take *Expr, sign int) *Aggregate {
	typ, flip := take.Type(), uint64(0)
	if sign < 0 {
		flip = math.MaxUint64
	}
	return NewAggregate(name, typ, func(states States[extremum], args []column.Vector) {
		v := &args[0]
		for row := range states.Len() {
			if v.Missing(row) {
				continue
			}
			s := states.At(row)
			if v.Type == column.String {
				if s.by.present && bytes.Compare(v.Text(row), s.by.text) != sign {
					continue
				}
				hold(&s.by, states, v, row)
			} else {
				word := orderedWord(v, row) ^ flip
				if s.by.present && word <= s.by.word {
					continue
				}
				s.by.word, s.by.present = word, true
			}
			hold(&s.take, states, &args[1], row)
		}
	}, func(s *extremum, w *column.Writer) { s.take.write(typ, w) }, by, take)
}
