package pandas

import (
	"strings"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/pandas/timetext"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// dateSpan is the first and last ticks of the year, month or day that a text names, where it labels rows of datetimes.
func dateSpan(t *vm.Thread, d temporal, text string) (first, last tick, named temporal) {
	at, status := timetext.Parse(timetext.Mixed, text, false)
	named, ok := periodSpanning(at)
	if status != timetext.Parsed || !ok || d.family() == timedeltas {
		t.AbstainHint("compare the index with pd.Timestamp", "the label %.60q is not supported in an index of dtype %s", text, d)
	}
	period := tickAt(at).period(named)
	if d.family() == periods {
		if named != d {
			t.Abstain("the label %.60q is not supported in an index of dtype %s", text, d)
		}
		return period, period, named
	}
	startOf := func(p tick) int64 {
		n, fits := scaled(p.start().Unix(), d.unit().perSecond())
		if !fits {
			t.Check(outOfRange())
		}
		return n
	}
	return tick{d, startOf(period)}, tick{d, startOf(tick{named, period.n + 1}) - 1}, named
}

// spanMask marks the rows of a level that lie in the span which a text names. It is nil for a label that must match exactly.
func spanMask(t *vm.Thread, rows *engine.Rows, level *Column, label vm.Value) *engine.Expr {
	text, isText := vm.AsStr(label)
	if !isText || !isTemporal(level.Dtype()) {
		return nil
	}
	d := level.Dtype().(temporal)
	// A text with seconds is as fine as an index that has no fractions of them.
	if at, _ := timetext.Parse(timetext.Mixed, text, false); at.Finest == 'S' && d.isInstant() &&
		!anyTrue(t, rows, mapTicks("fraction", column.Bool, level, func(w *column.Writer, x tick) { w.Bool(x.n%d.unit().perSecond() != 0) })) {
		return nil
	}
	first, last, named := dateSpan(t, d, text)
	if d.family() == periods || named == days && allWholeDays(t, rows, level) {
		return nil
	}
	return engine.And(engine.Compare(engine.GreaterEqual, level.Expr, intLiteral(t, first.n)), engine.Compare(engine.LessEqual, level.Expr, intLiteral(t, last.n)))
}

// bySpan selects the rows of a DatetimeIndex within a year, month or day given as text.
func (ix *Index) bySpan(t *vm.Thread, key vm.Value) (selection, bool) {
	if ix.multi() {
		return selection{}, false
	}
	mask := spanMask(t, ix.Rows, ix.Levels[0], key)
	if mask == nil {
		return selection{}, false
	}
	if !anyTrue(t, ix.Rows, mask) {
		t.Abstain("selecting a span of dates that has no rows is not supported")
	}
	return selection{Index: ix.filter(mask), mask: mask}, true
}

// sliceEnd is what a text stands for at one end of a slice of times. Any other label stays as it is.
func (ix *Index) sliceEnd(t *vm.Thread, label vm.Value, isStop bool) vm.Value {
	text, isText := vm.AsStr(label)
	d, isTime := ix.Levels[0].Dtype().(temporal)
	if !isText || !isTime {
		return label
	}
	if !monotonic(t, ix.Rows, ix.Levels[0], false) {
		t.AbstainHint("call sort_index() first", "slicing dates that are not sorted is not supported")
	}
	first, last, _ := dateSpan(t, d, text)
	if isStop {
		return last
	}
	return first
}

// requireExactLabel abstains where pandas may find a label among others like sample without its being equal to one.
func requireExactLabel(t *vm.Thread, sample, label vm.Value) {
	_, isTime := sample.(tick)
	_, isBin := sample.(interval)
	if text, _ := vm.AsStr(label); isTime && strings.ContainsAny(text, "0123456789") || isBin && isNumber(dtypeOf(label)) {
		t.Abstain("looking for %s among columns labelled by a %s is not supported", vm.Repr(t, label), sample.Type().Name)
	}
}
