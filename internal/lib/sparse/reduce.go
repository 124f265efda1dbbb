package sparse

import (
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// noAxis is axis=None.
const noAxis = -1

func axisOf(t *vm.Thread, v vm.Value) int {
	if v == nil || v == vm.None {
		return noAxis
	}
	axis, ok := v.(vm.Int)
	if !ok || axis < -2 || axis > 1 {
		t.Abstain("the axis %s of a sparse matrix is not supported", vm.Repr(t, v))
	}
	return int(axis+2) % 2
}

// withinLines reports whether reducing along an axis gives one result for each line.
func (m *Matrix) withinLines(axis int) bool { return (axis == 1) != m.byColumn }

type number interface{ int64 | float32 | float64 }

func scalarOf[N number](x N) column.Scalar {
	if whole, ok := any(x).(int64); ok {
		return column.OfInt(whole)
	}
	return column.OfFloat(float64(x))
}

// appendValues appends values [from, to) of a vector of integers or floats.
func appendValues[N number](dst []N, v *column.Vector, from, to int) []N {
	if v.Type == column.Int64 {
		for _, x := range v.Ints[from:to] {
			dst = append(dst, N(x))
		}
		return dst
	}
	for _, x := range v.Floats[from:to] {
		dst = append(dst, N(x))
	}
	return dst
}

// vector returns the array of what fill appends.
func vector(t *vm.Thread, d numpy.Dtype, fill func(*engine.Builder)) *numpy.Array {
	b := t.Engine().NewBuilder(d.Physical())
	defer b.Discard()
	fill(b)
	n := b.Len()
	rows := t.Engine().Range(n)
	e, err := rows.Attach(b)
	t.Check(err)
	return numpy.NewWritable(numpy.Column(rows, d, e), n)
}

// sumLines reduces the values of each line, if it has any.
func sumLines[N number](t *vm.Thread, m *Matrix, sum func([]N) N) *numpy.Array {
	return vector(t, m.Dtype(), func(b *engine.Builder) {
		var held []N
		finishUpTo := func(line int64) {
			for ; b.Len() < line; held = held[:0] {
				var total N
				if len(held) > 0 {
					total += sum(held)
				}
				b.Append(scalarOf(total))
			}
		}
		scan(t, m.values.Rows, func(v []column.Vector) {
			for from, lines := 0, v[0].Ints; from < len(lines); {
				to := from + 1
				for to < len(lines) && lines[to] == lines[from] {
					to++
				}
				finishUpTo(lines[from])
				held, from = appendValues(held, &v[1], from, to), to
			}
		}, m.line, m.values.Expr)
		finishUpTo(m.lines)
	})
}

// firstPlusRest adds as numpy's reduceat does.
func firstPlusRest[F float32 | float64]() func([]F) F {
	var rest engine.Pairwise[F]
	return func(values []F) F {
		rest.Reset(int64(len(values)-1), 0)
		rest.Add(values[1:])
		return values[0] + rest.Total()
	}
}

func inTurn[N number](values []N) (total N) {
	for _, x := range values {
		total += x
	}
	return total
}

// sumPlaces adds line after line, as scipy's product with a vector of ones does.
func sumPlaces[N number](t *vm.Thread, m *Matrix) *numpy.Array {
	t.Reserve(mem.Bytes(m.Dtype().Size()).Times(m.places))
	totals := make([]N, m.places)
	scan(t, m.values.Rows, func(v []column.Vector) {
		places := v[0].Ints
		for i, x := range v[1].Ints {
			totals[places[i]] += N(x)
		}
		for i, x := range v[1].Floats {
			totals[places[i]] += N(x)
		}
	}, m.place, m.values.Expr)
	return vector(t, m.Dtype(), func(b *engine.Builder) {
		for _, total := range totals {
			b.Append(scalarOf(total))
		}
	})
}

// sumAlong sums values that are already of the result's dtype. A mean adds a line's in turn, and a sum pairwise.
func (m *Matrix) sumAlong(t *vm.Thread, axis int, forMean bool) *numpy.Array {
	switch d, lines := m.Dtype(), m.withinLines(axis); {
	case d == numpy.Float32 && lines && forMean:
		return sumLines(t, m, inTurn[float32])
	case d == numpy.Float64 && lines && forMean:
		return sumLines(t, m, inTurn[float64])
	case d == numpy.Float32 && lines:
		return sumLines(t, m, firstPlusRest[float32]())
	case d == numpy.Float64 && lines:
		return sumLines(t, m, firstPlusRest[float64]())
	case lines:
		return sumLines(t, m, inTurn[int64])
	case d == numpy.Float32:
		return sumPlaces[float32](t, m)
	case d == numpy.Float64:
		return sumPlaces[float64](t, m)
	}
	return sumPlaces[int64](t, m)
}

func (m *Matrix) data() *numpy.Array { return numpy.NewArray(m.values) }

func (m *Matrix) sum(t *vm.Thread, axis int, forMean bool) vm.Value {
	if axis == noAxis {
		m.sortPlaces(t)
		return vm.CallMethod(t, m.data(), "sum")
	}
	wide := m
	switch d := m.Dtype(); {
	case d == numpy.Bool:
		wide = m.astype(t, numpy.Int64)
	case d.Kind() == 'i':
		wide = m.with(numpy.Cast(t, m.values, numpy.Int64))
	case d.Kind() == 'u':
		wide = m.with(numpy.Cast(t, m.values, numpy.Uint64))
	}
	return numpy.NewMatrix(m.keepDims(t, wide.sumAlong(t, axis, forMean), axis))
}

// keepDims makes a row or a column of the results along an axis.
func (m *Matrix) keepDims(t *vm.Thread, results vm.Value, axis int) *numpy.Array {
	if m.lines == 0 || m.places == 0 {
		t.Abstain("reducing an empty sparse matrix along an axis is not supported")
	}
	shape := []vm.Value{vm.Int(-1), vm.Int(-1)}
	shape[axis] = vm.Int(1)
	return vm.CallMethod(t, results, "reshape", shape...).(*numpy.Array)
}

func (m *Matrix) mean(t *vm.Thread, axis int) vm.Value {
	rows, columns := m.Shape()
	count := map[int]int64{noAxis: rows * columns, 0: rows, 1: columns}[axis]
	if count == 0 {
		t.Abstain("the mean of an empty sparse matrix is not supported")
	}
	if !m.Dtype().IsFloat() {
		m = m.astype(t, numpy.Float64)
	} else if axis == noAxis || m.withinLines(axis) || !m.canonical && !m.distinct(t) {
		m = m.sorted(t)
	}
	share, _ := numpy.Constant(vm.Float(1 / float64(count)))
	return m.with(numpy.Binary(t, vm.Mul, m.values, share)).sum(t, axis, true)
}

// extreme is min or max of all elements, the absent ones included.
func (m *Matrix) extreme(t *vm.Thread, name string, axis int) vm.Value {
	if m.lines == 0 || m.places == 0 {
		t.Abstain("%s of an empty sparse matrix is not supported", name)
	} else if axis != noAxis {
		return m.extremeAlong(t, name, axis)
	}
	zero := vm.Call(t, m.Dtype().Class(), vm.Int(0))
	if m.entries(t) == 0 {
		return zero
	}
	m.sortPlaces(t)
	best := vm.CallMethod(t, m.data(), name)
	if m.entries(t) == m.lines*m.places {
		return best
	}
	return vm.CallMethod(t, numpy.AsArray(t, vm.Tuple{zero, best}), name)
}

// extremeAlong is min or max of each row or column.
func (m *Matrix) extremeAlong(t *vm.Thread, name string, axis int) vm.Value {
	if m.withinLines(axis) {
		m.sortPlaces(t)
	} else if !m.canonical && !m.distinct(t) {
		m = m.sorted(t)
	}
	d, number, results, full := m.Dtype(), m.place, m.places, m.lines
	if m.withinLines(axis) {
		number, results, full = m.line, m.lines, m.places
	}
	if d.Size() > 4 && !d.IsFloat() {
		t.Abstain("%s along an axis of a sparse matrix of %s is not supported", name, d)
	}
	t.Reserve(mem.Bytes(12).Times(results))
	best, seen, sign := make([]float64, results), make([]int32, results), map[string]float64{"max": 1, "min": -1}[name]
	scan(t, m.values.Rows, func(v []column.Vector) {
		for i, k := range v[0].Ints {
			if x := sign * v[1].Floats[i]; seen[k] == 0 {
				best[k] = x
			} else {
				best[k] = max(best[k], x)
			}
			seen[k]++
		}
	}, number, numpy.Cast(t, m.values, numpy.Float64).Expr)
	found := vector(t, numpy.Float64, func(b *engine.Builder) {
		for k, x := range best {
			if int64(seen[k]) < full {
				x = max(x, 0)
			}
			b.Append(column.OfFloat(sign*x + 0)) // a zero is not stored, and so has no sign
		}
	})
	return coordinates{m.keepDims(t, vm.CallMethod(t, found, "astype", d), axis)}
}

// counts is getnnz along an axis.
func (m *Matrix) counts(t *vm.Thread, axis int) vm.Value {
	ones := m.with(numpy.Column(m.values.Rows, numpy.Int64, t.Engine().Literal(column.OfInt(1)))).sumAlong(t, axis, false)
	if m.withinLines(axis) {
		m.requireShortIndices(t)
		return vm.CallMethod(t, ones, "astype", numpy.Int32)
	}
	return ones
}

// requireShortIndices abstains where scipy would not narrow its indices to int32.
func (m *Matrix) requireShortIndices(t *vm.Thread) {
	if m.entries(t) > maxLength {
		t.Abstain("the indices of a sparse matrix with more than %d entries are not supported", maxLength)
	}
}

// Reduce implements numpy.Reducer.
func (m *Matrix) Reduce(t *vm.Thread, name string, args vm.Args) vm.Value {
	for i := 2; i < len(args.At); i++ {
		if args.At[i] != nil {
			args.Unsupported(t, i)
		}
	}
	return m.reduce(t, name, axisOf(t, args.At[1]))
}

func (m *Matrix) reduce(t *vm.Thread, name string, axis int) vm.Value {
	switch name {
	case "sum":
		return m.sum(t, axis, false)
	case "mean":
		return m.mean(t, axis)
	case "min", "max":
		return m.extreme(t, name, axis)
	}
	return t.AbstainHint("call it on .toarray()", "%s of a sparse matrix is not supported", name)
}
