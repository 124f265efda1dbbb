package pandas

import (
	"cmp"
	"encoding/binary"
	"math"
	"strings"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/lib/pandas/render"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// intervalDtype is the dtype of bins. A value is stored as its two ends, in bytes that sort as they do.
type intervalDtype struct{ integer, closedLeft bool }

// interval is an Interval of numbers. Integer ends are within what a float holds exactly.
type interval struct {
	dtype       intervalDtype
	left, right float64
}

var (
	intervalType      = class("Interval", nil)
	intervalDtypeType = class("IntervalDtype", nil)
)

func (d intervalDtype) closed() string {
	if d.closedLeft {
		return "left"
	}
	return "right"
}

func (d intervalDtype) String() string {
	if d.integer {
		return "interval[int64, " + d.closed() + "]"
	}
	return "interval[float64, " + d.closed() + "]"
}

func (intervalDtype) Type() *vm.Type           { return intervalDtypeType }
func (intervalDtype) Physical() column.Type    { return column.String }
func (d intervalDtype) Repr(*vm.Thread) string { return d.String() }

func (d intervalDtype) Display(*vm.Thread) render.Dtype {
	return render.Dtype{Kind: render.Interval, Name: d.String()}
}

// sortable flips the bits of a float so that they are in its order, or else back.
func sortable(bits uint64, negative bool) uint64 {
	if negative {
		return ^bits
	}
	return bits ^ 1<<63
}

func (x interval) stored() column.Scalar {
	var p []byte
	for _, end := range []float64{x.left, x.right} {
		p = binary.BigEndian.AppendUint64(p, sortable(math.Float64bits(end), math.Signbit(end)))
	}
	return column.OfText(string(p))
}

func (d intervalDtype) Box(_ *vm.Thread, s column.Scalar) vm.Value {
	if s.Null {
		return nan
	}
	end := func(at int) float64 {
		bits := binary.BigEndian.Uint64([]byte(s.Text[at:]))
		return math.Float64frombits(sortable(bits, bits>>63 == 0))
	}
	return interval{d, end(0), end(8)}
}

func (d intervalDtype) Unbox(_ *vm.Thread, v vm.Value) (column.Scalar, bool) {
	x, ok := v.(interval)
	return x.stored(), ok && x.dtype.closedLeft == d.closedLeft
}

func (interval) Type() *vm.Type             { return intervalType }
func (x interval) Hash(t *vm.Thread) uint64 { return vm.Hash(t, vm.Float(x.left)) }

// end is an end as a numpy scalar.
func (x interval) end(at float64) vm.Value {
	if x.dtype.integer {
		return numpy.NewInt64(int64(at))
	}
	return numpy.NewFloat64(at)
}

func (x interval) ends(t *vm.Thread) string {
	return vm.ToStr(t, x.end(x.left)) + ", " + vm.ToStr(t, x.end(x.right))
}

func (x interval) Str(t *vm.Thread) string {
	if x.dtype.closedLeft {
		return "[" + x.ends(t) + ")"
	}
	return "(" + x.ends(t) + "]"
}

func (x interval) Repr(t *vm.Thread) string {
	return "Interval(" + x.ends(t) + ", closed='" + x.dtype.closed() + "')"
}

func (x interval) Format(t *vm.Thread, spec string) string { return formatBare(t, x, spec) }

// formatBare is format() for a class that takes no spec.
func formatBare(t *vm.Thread, v vm.Value, spec string) string {
	if spec != "" {
		t.RaiseInexact(vm.TypeError, "unsupported format string passed to %s.__format__", v.Type().Name)
	}
	return vm.ToStr(t, v)
}

func (x interval) Compare(t *vm.Thread, op vm.Op, other vm.Value) vm.Value {
	y, ok := other.(interval)
	if !ok {
		return unanswered(t, x, op, other)
	}
	order := cmp.Or(cmp.Compare(x.left, y.left), cmp.Compare(x.right, y.right), strings.Compare(x.dtype.closed(), y.dtype.closed()))
	return vm.Bool(op.Holds(order))
}

// unanswered leaves a comparison to the other operand, unless that is of a library whose answer is not known.
func unanswered(t *vm.Thread, self vm.Value, op vm.Op, other vm.Value) vm.Value {
	if !vm.IsCore(other) && other != NaT && other.Type().Module != "pandas" && other.Type().Module != "datetime" {
		t.Abstain("%s %s %s is not supported", self.Type().Name, op, other.Type().Name)
	}
	return nil
}

func (x interval) Contains(t *vm.Thread, v vm.Value) bool {
	if !isNumber(dtypeOf(v)) {
		t.Abstain("looking for a %s in an interval is not supported", v.Type())
	}
	at := vm.ToFloat(t, v)
	if x.dtype.closedLeft {
		return x.left <= at && at < x.right
	}
	return x.left < at && at <= x.right
}

// floatBins is the dtype that integer bins take beside NaN, or nil for any other dtype.
func floatBins(t *vm.Thread, d Dtype) *category {
	if c, ok := d.(*category); ok {
		if inner, binned := c.inner.(intervalDtype); binned && inner.integer {
			return newCategory(t, intervalDtype{closedLeft: inner.closedLeft}, c.stored, c.ordered)
		}
	}
	return nil
}

// iterated is c as it is once pandas takes all its values out: integer bins become floats if one is missing.
func (c *Column) iterated(t *vm.Thread, rows *engine.Rows) *Column {
	if d := floatBins(t, c.Dtype()); d != nil && anyTrue(t, rows, c.missing()) {
		return NewColumn(d, c.Expr)
	}
	return c
}

// refitIntervals is iterated for the cells that are shown.
func refitIntervals(t *vm.Thread, d Dtype, cells []render.Cell) {
	if floatBins(t, d) == nil || all(cells, func(c render.Cell) bool { return c.Kind == render.OtherCell }) {
		return
	}
	texts := map[string]string{}
	floating := floatBins(t, d).values(t)
	for i, v := range d.(*category).values(t) {
		texts[vm.ToStr(t, v)] = vm.ToStr(t, floating[i])
	}
	for i := range cells {
		cells[i].Text = texts[cells[i].Text]
	}
}

func (m *members) intervals() {
	var list []vm.Member
	add(&list, "left", property, nil, func(_ call, x interval) vm.Value { return x.end(x.left) })
	add(&list, "right", property, nil, func(_ call, x interval) vm.Value { return x.end(x.right) })
	add(&list, "length", property, nil, func(_ call, x interval) vm.Value { return x.end(x.right - x.left) })
	add(&list, "mid", property, nil, func(_ call, x interval) vm.Value { return numpy.NewFloat64(0.5 * (x.left + x.right)) })
	add(&list, "closed", property, vm.StrType, func(_ call, x interval) vm.Value { return vm.Str(x.dtype.closed()) })
	m.class(intervalType, nil, list)
}
