package numpy

import (
	"fmt"
	"math"
	"sort"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// binEdges returns the edges for the arguments a, bins and range, as an array and as floats.
func binEdges(t *vm.Thread, a *Array, args vm.Args) (*Array, []float64) {
	if d := a.Dtype(); !d.IsInteger() && !d.IsFloat() {
		t.Abstain("a histogram of dtype %s is not supported", d)
	}
	var edges *Array
	given := args.Has(1) && isAdvanced(args.At[1])
	if given {
		edges = AsArray(t, args.At[1])
		edges.mustBeFlat(t, "bins")
	} else {
		edges = equalBins(t, a, args)
	}
	t.Reserve(mem.Bytes(16).Times(edges.Size(t)))
	var values []float64
	scan(t, Cast(t, edges.stored(t), Float64), func(v *column.Vector) { values = append(values, v.Floats...) })
	for i, edge := range values {
		switch {
		case len(values) < 2 || math.IsNaN(edge) || edges.Dtype().IsInteger() && math.Abs(edge) >= 1<<53:
			t.Abstain("these bins are not supported")
		case i > 0 && given && edge < values[i-1]:
			t.Raise(vm.ValueError, "`bins` must increase monotonically, when an array")
		case i > 0 && !given && edge <= values[i-1]:
			t.Raise(vm.ValueError, "Too many bins for data range. Cannot create %d finite-sized bins.", len(values)-1)
		}
	}
	return edges, values
}

func equalBins(t *vm.Thread, a *Array, args vm.Args) *Array {
	bins := args.Int(t, 1, 10)
	if bins < 1 {
		t.Raise(vm.ValueError, "`bins` must be positive, when an integer")
	}
	first, last, origin := vm.Value(vm.Int(0)), vm.Value(vm.Int(1)), "supplied"
	if args.Has(2) {
		if !isSequence(args.At[2]) || vm.Len(t, args.At[2]) != 2 {
			args.Unsupported(t, 2)
		}
		bounds := vm.Items(t, args.At[2])
		if first, last = bounds[0], bounds[1]; vm.Less(t, last, first) {
			t.Raise(vm.ValueError, "max must be larger than min in range parameter.")
		}
	} else if all := (reduction{a: a, axis: allAxes}); a.Size(t) > 0 {
		first, last, origin = all.min(t), all.max(t), "autodetected"
	}
	if !isFinite(vm.ToFloat(t, first)) || !isFinite(vm.ToFloat(t, last)) {
		t.Raise(vm.ValueError, "%s range of [%s, %s] is not finite", origin, vm.Format(t, first, ""), vm.Format(t, last, ""))
	}
	if vm.Equal(t, first, last) {
		first, last = vm.Binary(t, vm.Sub, first, vm.Float(0.5)), vm.Binary(t, vm.Add, last, vm.Float(0.5))
	}
	low, high := scalarOperand(t, first), scalarOperand(t, last)
	d := ResultType(high, Operand{Dtype: ResultType(low, a.data)})
	if !d.IsFloat() {
		d = Float64
	}
	return linspace(t, low, high, int64(bins)+1, true).astype(t, d)
}

func histogram(t *vm.Thread, args vm.Args) vm.Value {
	a := AsArray(t, args.At[0])
	edges, bounds := binEdges(t, a, args)
	counts := make([]int64, len(bounds)-1)
	scan(t, Cast(t, a.stored(t), Float64), func(v *column.Vector) {
		for _, x := range v.Floats {
			if x >= bounds[0] && x <= bounds[len(counts)] {
				counts[binOf(bounds, x)]++
			}
		}
	})
	result := countsOf(t, counts)
	if !args.Has(3) || !args.Bool(t, 3, false) {
		return vm.Tuple{result, edges}
	}
	widths := cast(t, diff(t, vm.Args{At: []vm.Value{edges}}), Float64)
	total := reduction{a: result, axis: allAxes}.sum(t)
	return vm.Tuple{calculate(t, vm.TrueDiv, calculate(t, vm.TrueDiv, result, widths), total), edges}
}

// binOf places a value that lies within the edges. The last bin holds its upper edge.
func binOf(edges []float64, x float64) int {
	return sort.Search(len(edges)-1, func(i int) bool { return edges[i] > x }) - 1
}

func histogram2D(t *vm.Thread, args vm.Args) vm.Value {
	x, y, bins := AsArray(t, args.At[0]), AsArray(t, args.At[1]), args.Int(t, 2, 10)
	if x.Ndim()+y.Ndim() > 2 || x.Len(t) != y.Len(t) || !x.Dtype().IsNumeric() || !y.Dtype().IsNumeric() || Promote(x.Dtype(), y.Dtype()) == Float32 {
		t.AbstainHint("convert with .astype(float) first", "histogram2d is supported on two float64 or integer vectors of one length")
	}
	result, coordinates := make(vm.Tuple, 3), []*Array{x.astype(t, Float64), y.astype(t, Float64)}
	var bounds [2][]float64
	for i, a := range coordinates {
		if t.Try(func() { result[i+1], bounds[i] = binEdges(t, a, vm.Args{At: []vm.Value{a, vm.Int(bins), nil}}) }) != nil {
			t.AbstainHint("drop missing values first", "histogram2d is not supported with these values or bins")
		}
	}
	t.Reserve(mem.Bytes(8).Times(int64(bins)).Times(int64(bins)))
	counts, xs := make([]float64, bins*bins), coordinates[0].stored(t)
	t.Check(xs.Rows.Scan([]*engine.Expr{xs.Expr, coordinates[1].On(t, xs.Rows).Expr}, func(batch *column.Batch) error {
		for i, at := range batch.Columns[0].Floats {
			counts[binOf(bounds[0], at)*bins+binOf(bounds[1], batch.Columns[1].Floats[i])]++
		}
		return nil
	}))
	result[0] = vectorOf(t, counts).reshaped(t, []int64{int64(bins), int64(bins)})
	return result
}

func countsOf(t *vm.Thread, counts []int64) *Array {
	return fresh(build(t, Int64, column.Int64, func(b *engine.Builder) {
		b.AppendVector(&column.Vector{Type: column.Int64, Ints: counts})
	}), nil)
}

func bincount(t *vm.Thread, args vm.Args) vm.Value {
	a, length := AsArray(t, args.At[0]), int64(args.Int(t, 1, 0))
	a.mustBeFlat(t, "bincount")
	if Promote(min(a.Dtype(), Float64), Int64) != Int64 || length < 0 {
		t.Abstain("bincount is supported on integers")
	}
	o := Cast(t, a.stored(t), Int64)
	if least := reduce(t, o, engine.Min); !least.Null && least.Int < 0 {
		t.RaiseInexact(vm.ValueError, "'list' argument must have no negative elements")
	} else if !least.Null {
		length = max(length, min(reduce(t, o, engine.Max).Int, maxElements)+1)
	}
	t.Reserve(mem.Bytes(8).Times(length))
	counts := make([]int64, length)
	scan(t, o, func(v *column.Vector) {
		for _, x := range v.Ints {
			counts[x]++
		}
	})
	return countsOf(t, counts)
}

// insertionPoints gives, for each value, how many of the ascending bounds come before it.
func insertionPoints(t *vm.Thread, bounds *Array, values vm.Value, afterEqual bool) vm.Value {
	bounds.mustBeFlat(t, "searching")
	if bounds.Size(t) > maxLanes {
		t.Abstain("searching is supported among at most %d bounds", maxLanes)
	}
	var edges []float64
	for i, s := range collect(t, Cast(t, bounds.stored(t), Float64)) {
		inexact := bounds.Dtype().IsInteger() && math.Abs(s.Float) >= 1<<53
		if inexact || bounds.Dtype() == Float32 || s.Null || i > 0 && s.Float < edges[i-1] {
			t.Abstain("searching is supported among ascending float64 or integer bounds")
		}
		edges = append(edges, s.Float)
	}
	result := transform(t, values, func(o Operand) Operand {
		return each(fmt.Sprint("search", edges, afterEqual), Int64, Cast(t, o, Float64), func(x float64) int64 {
			return int64(sort.Search(len(edges), func(i int) bool { return edges[i] > x || edges[i] == x && !afterEqual }))
		})
	})
	if a, ok := result.(*Array); ok {
		return fresh(a.Flat(t), a.shape)
	}
	return result
}

func digitize(t *vm.Thread, args vm.Args) vm.Value {
	return insertionPoints(t, AsArray(t, args.At[1]), args.At[0], !args.Bool(t, 2, false))
}

func searchsorted(t *vm.Thread, a *Array, args vm.Args) vm.Value {
	side := args.Str(t, 2, "left")
	if side != "left" && side != "right" {
		args.Unsupported(t, 2)
	}
	return insertionPoints(t, a, args.At[1], side == "right")
}
