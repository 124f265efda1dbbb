package numpy

import (
	"math"
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// castBuffer is how many elements numpy converts at a time. Each such run is summed on its own.
const castBuffer = 8192

// reduction holds the arguments that the reductions share.
type reduction struct {
	a    *Array
	axis int
	// dtype is zero for the default.
	dtype   Dtype
	ddof    int
	skipNaN bool
}

// accumulator is the dtype in which sums and products of d are made.
func accumulator(d Dtype) Dtype {
	switch d.Kind() {
	case 'b', 'i':
		return Int64
	case 'u':
		return Uint64
	}
	return d
}

func (r reduction) of(a *Array) reduction {
	r.a = a
	return r
}

// filled replaces NaN, if it is to be skipped, in a new array.
func (r reduction) filled(t *vm.Thread, with int64) *Array {
	if !r.skipNaN || !r.a.Dtype().IsFloat() {
		return r.a
	}
	o := r.a.stored(t)
	return r.a.with(Where(t, Apply(t, "isnan", o), weakInt(with), o))
}

func (r reduction) sum(t *vm.Thread) vm.Value {
	a, d := r.filled(t, 0), r.dtype
	if d == 0 {
		d = accumulator(a.Dtype())
	}
	if total := r.summarisedSum(t, d); total != nil {
		return total
	}
	o := Cast(t, a.stored(t), d)
	requireNumeric(t, "sum", o)
	switch {
	case d == Bool:
		t.Abstain("a sum of dtype bool is not supported")
	case d.IsInteger() && r.axis == allAxes:
		return Box(d, column.OfInt(d.wrap(reduce(t, o, engine.IntSum).Int)))
	case d.IsInteger():
		return intSums(d).fold(t, a, o, r.axis)
	}
	order := engine.SumOrder{Float32: d == Float32}
	if d != a.Dtype() || a.bigEndian() {
		order.Block = castBuffer
	}
	switch {
	case r.axis != allAxes && d == Float32:
		return floatSums[float32](d, a.lanes(r.axis), order.Block).fold(t, a, o, r.axis)
	case r.axis != allAxes:
		return floatSums[float64](d, a.lanes(r.axis), order.Block).fold(t, a, o, r.axis)
	case a.gapped && a.runs != nil:
		order.Block, order.Period = bufferedOrder(a.runs, order.Block != 0)
	case a.gapped && a.Size(t) > castBuffer && (d == Float32 || a.Dtype().Size() > 2):
		t.AbstainHint("sum a .copy()", "the order in which numpy sums this large slice is not supported")
	}
	sum, err := o.Rows.PairwiseSum(o.Expr, order)
	t.Check(err)
	return Box(d, column.OfFloat(sum.Total))
}

// bufferedOrder returns the blocks in which numpy sums a view with gaps. Its iterator
// copies several inner loops to a buffer wherever that at least doubles the length of a block.
func bufferedOrder(runs []int64, casting bool) (block, period int64) {
	buffered, core, size := casting, int64(1), runs[0]
	period = size
	for _, run := range runs[1:] {
		if size >= castBuffer {
			break
		}
		inner := size
		size *= run
		if gain := min(size, castBuffer); gain >= 2*period || buffered && gain >= period {
			buffered, core, period = true, inner, size
		}
	}
	if buffered && period > castBuffer {
		return castBuffer / core * core, period
	}
	return period, period
}

func intSums(d Dtype) folder[int64] {
	return folder[int64]{
		out: d,
		step: func(total *int64, v *column.Vector, from, to int) {
			for _, x := range v.Ints[from:to] {
				*total += x
			}
		},
		across: func(totals []int64, v *column.Vector, from int) {
			for i, x := range v.Ints[from:][:len(totals)] {
				totals[i] += x
			}
		},
		finish: func(total *int64) column.Scalar { return column.OfInt(d.wrap(*total)) },
	}
}

// floatSums adds pairwise along the fastest axis, and one by one along any other.
func floatSums[F float32 | float64](d Dtype, l lanes, block int64) folder[F] {
	if l.stride > 1 {
		return folder[F]{
			out: d,
			across: func(totals []F, v *column.Vector, from int) {
				for i, x := range v.Floats[from:][:len(totals)] {
					totals[i] += F(x)
				}
			},
			rounds: func(totals []F, v *column.Vector, from, count int) {
				addRows(totals, v.Floats[from:][:count*len(totals)])
			},
			finish: func(total *F) column.Scalar { return column.OfFloat(float64(*total)) },
		}
	}
	var sum engine.Pairwise[F]
	var buffer [256]F
	sum.Reset(l.length, block)
	return folder[F]{out: d, step: func(_ *F, v *column.Vector, from, to int) {
		for run := range slices.Chunk(v.Floats[from:to], len(buffer)) {
			for i, x := range run {
				buffer[i] = F(x)
			}
			sum.Add(buffer[:len(run)])
		}
	}, finish: func(*F) column.Scalar {
		defer sum.Reset(l.length, block)
		return column.OfFloat(float64(sum.Total()))
	}}
}

// addRows adds each row of values to totals, in order. Four totals at a time stay in registers.
func addRows[F float32 | float64](totals []F, values []float64) {
	width, k := len(totals), 0
	for ; k+4 <= width; k += 4 {
		a, b, c, d := totals[k], totals[k+1], totals[k+2], totals[k+3]
		for at := k; at < len(values); at += width {
			row := (*[4]float64)(values[at : at+4])
			a, b, c, d = a+F(row[0]), b+F(row[1]), c+F(row[2]), d+F(row[3])
		}
		totals[k], totals[k+1], totals[k+2], totals[k+3] = a, b, c, d
	}
	for ; k < width; k++ {
		total := totals[k]
		for at := k; at < len(values); at += width {
			total += F(values[at])
		}
		totals[k] = total
	}
}

func (r reduction) prod(t *vm.Thread) vm.Value {
	d := accumulator(r.a.Dtype())
	o := Cast(t, r.a.stored(t), d)
	requireNumeric(t, "prod", o)
	// The states start as zero, so they hold no product until the first step.
	type state struct {
		running
		started bool
	}
	return folder[state]{out: d, step: func(s *state, v *column.Vector, from, to int) {
		for i := from; i < to; i++ {
			s.take(v, i, d, vm.Mul, !s.started)
			s.started = true
		}
	}, finish: func(s *state) column.Scalar {
		if !s.started {
			return Cast(t, weakInt(1), d).Const
		}
		return s.value(d)
	}}.fold(t, r.a, o, r.axis)
}

// running is a sum or a product that takes one element at a time.
type running struct {
	whole    int64
	fraction float64
}

func (s *running) take(v *column.Vector, i int, d Dtype, op vm.Op, first bool) {
	switch {
	case first && d.IsFloat():
		s.fraction = v.Floats[i]
	case first:
		s.whole = v.Ints[i]
	case d == Float64:
		s.fraction = operators[op].floats(s.fraction, v.Floats[i])
	case d == Float32:
		s.fraction = float64(float32(operators[op].floats(s.fraction, v.Floats[i])))
	default:
		s.whole = operators[op].ints(s.whole, v.Ints[i])
	}
}

func (s *running) value(d Dtype) column.Scalar {
	if d.IsFloat() {
		return column.OfFloat(s.fraction)
	}
	return column.OfInt(s.whole)
}

// accumulate is cumsum or cumprod of the flattened array.
func accumulate(t *vm.Thread, a *Array, op vm.Op) *Array {
	d := accumulator(a.Dtype())
	o := Cast(t, a.Flat(t), d)
	requireNumeric(t, "a running total", o)
	return fresh(Column(o.Rows, d, o.Rows.Deferred("numpy running "+op.String()+d.String(), d.Physical(), func(b *engine.Builder) error {
		var s running
		return o.Rows.Scan([]*engine.Expr{o.Expr}, func(batch *column.Batch) error {
			for i := range batch.Len {
				s.take(&batch.Columns[0], i, d, op, b.Len() == 0)
				b.Append(s.value(d))
			}
			return nil
		})
	}, o.Expr)), nil)
}

// count is the number of elements in each result, as int64.
func (r reduction) count(t *vm.Thread) vm.Value {
	switch s := r.a.knownSummary(); {
	case r.skipNaN && r.axis == allAxes && s != nil:
		return NewInt64(s.Count)
	case r.skipNaN && r.a.Dtype().IsFloat():
		return reduction{a: r.a.with(Unary(t, vm.Invert, Apply(t, "isnan", r.a.stored(t)))), axis: r.axis}.sum(t)
	case r.axis == allAxes:
		return NewInt64(r.a.Size(t))
	}
	return NewInt64(r.a.shape[r.axis])
}

// inexact gives integers and bools the float64 in which they are averaged.
func (r reduction) inexact(t *vm.Thread) reduction {
	requireNumeric(t, "averaging", r.a.data)
	switch {
	case r.dtype == 0 && r.a.Dtype() == Float32:
		r.dtype = Float32
	case r.dtype == 0:
		r.dtype = Float64
	case !r.dtype.IsFloat():
		t.Abstain("averaging in dtype %s is not supported", r.dtype)
	}
	return r
}

func (r reduction) mean(t *vm.Thread) vm.Value {
	r = r.inexact(t)
	return cast(t, calculate(t, vm.TrueDiv, r.sum(t), r.count(t)), r.dtype)
}

// keepDims gives a result an axis of length one in the place of each that was reduced.
func (r reduction) keepDims(t *vm.Thread, result vm.Value) *Array {
	a, ok := result.(*Array)
	if !ok {
		return AsArray(t, vm.Tuple{result}).reshaped(t, slices.Repeat([]int64{1}, r.a.Ndim()))
	}
	return a.reshaped(t, slices.Insert(slices.Clone(a.Shape(t)), r.axis, 1))
}

func (r reduction) variance(t *vm.Thread) vm.Value {
	r = r.inexact(t)
	mean := r.mean(t)
	if r.axis != allAxes {
		mean = r.keepDims(t, mean)
	}
	deviations := calculate(t, vm.Sub, r.a, mean)
	if r.skipNaN && r.a.Dtype().IsFloat() {
		deviations = elementwise(t, func(o []Operand) Operand {
			return Where(t, Apply(t, "isnan", o[0]), weakInt(0), Cast(t, o[1], o[0].Dtype))
		}, r.a, deviations)
	}
	squares := reduction{a: calculate(t, vm.Mul, deviations, deviations).(*Array), axis: r.axis, dtype: r.dtype}
	return elementwise(t, func(o []Operand) Operand {
		freedom := Maximum(t, Binary(t, vm.Sub, o[1], weakInt(int64(r.ddof))), weakInt(0))
		result := Cast(t, Binary(t, vm.TrueDiv, o[0], freedom), r.dtype)
		if r.skipNaN && r.a.Dtype().IsFloat() {
			return Where(t, freedom, result, weakFloat(math.NaN()))
		}
		return result
	}, squares.sum(t), r.count(t))
}

func (r reduction) deviation(t *vm.Thread) vm.Value { return apply(t, "sqrt", r.variance(t)) }

func (r reduction) countNonzero(t *vm.Thread) vm.Value {
	return r.of(r.a.with(Cast(t, r.a.stored(t), Bool))).sum(t)
}

func (r reduction) any(t *vm.Thread) vm.Value { return cast(t, r.countNonzero(t), Bool) }

func (r reduction) all(t *vm.Thread) vm.Value {
	return calculate(t, vm.Eq, r.countNonzero(t), r.count(t))
}

// comparable returns the elements as integers or floats.
func (r reduction) comparable(t *vm.Thread, o Operand) Operand {
	requireNumeric(t, "finding an extreme", o)
	if o.Dtype == Bool {
		return Cast(t, o, Int8)
	}
	return o
}

func (r reduction) extreme(t *vm.Thread, greatest bool) vm.Value {
	o := r.comparable(t, r.a.stored(t))
	if best := r.summarisedExtreme(t, greatest); best != nil {
		return best
	}
	var empty, signedZeros bool
	result := boundFolder(o.Dtype, greatest, r.skipNaN, func(s *bound) {
		empty, signedZeros = !s.started, signedZeros || s.float() == 0 && s.zeros == 3
	}).fold(t, r.a, o, r.axis)
	switch {
	case empty && r.skipNaN:
		t.RaiseInexact(vm.ValueError, "zero-size array to reduction operation which has no identity")
	case empty:
		t.Raise(vm.ValueError, "zero-size array to reduction operation %simum which has no identity", extremeName(greatest))
	case signedZeros:
		t.AbstainHint("add 0.0 to the array first", "whether this %simum is 0.0 or -0.0 depends on the processor", extremeName(greatest))
	}
	return cast(t, result, r.a.Dtype())
}

func extremeName(greatest bool) string {
	if greatest {
		return "max"
	}
	return "min"
}

func (r reduction) argExtreme(t *vm.Thread, greatest bool) vm.Value {
	// Positions count in C order, and so does the result.
	a := r.a.copyOf(r.a.Flat(t), r.a.shape)
	o := r.comparable(t, a.data)
	var empty, unsure bool
	result := folder[extremum]{out: Int64, step: extremeStep(o.Dtype, greatest, r.skipNaN), finish: func(s *extremum) column.Scalar {
		empty, unsure = s.seen == 0, unsure || r.skipNaN && o.Dtype.IsFloat() && !isFinite(s.float())
		return column.OfInt(s.at)
	}}.fold(t, a, o, r.axis)
	if unsure || empty && r.skipNaN {
		t.Abstain("nanarg%s without a finite result is not supported", extremeName(greatest))
	}
	if empty {
		t.Raise(vm.ValueError, "attempt to get arg%s of an empty sequence", extremeName(greatest))
	}
	return result
}

func (r reduction) min(t *vm.Thread) vm.Value    { return r.extreme(t, false) }
func (r reduction) max(t *vm.Thread) vm.Value    { return r.extreme(t, true) }
func (r reduction) argmin(t *vm.Thread) vm.Value { return r.argExtreme(t, false) }
func (r reduction) argmax(t *vm.Thread) vm.Value { return r.argExtreme(t, true) }

func (r reduction) peakToPeak(t *vm.Thread) vm.Value { return calculate(t, vm.Sub, r.max(t), r.min(t)) }
