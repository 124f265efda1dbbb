package fcs

import (
	"strings"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/formats/fcs"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

const (
	// readBuffer is how much of the file one read fetches.
	readBuffer = 64 << 10
	// runLength values are decoded at a time for a loop, and runHeap holds them and their bytes.
	runLength = 2048
	runHeap   = readBuffer + 8*runLength
)

// events is the array.array of a data set's values, or a slice of it.
type events struct {
	file *file
	data *fcs.Data
	// dtype is Int64 for mixed widths, of which the program sees a list.
	dtype              numpy.Dtype
	first, step, count int64
	// run holds the values from runStart on.
	run      []float64
	runStart int64
	array    *numpy.Array
}

func (*events) Type() *vm.Type       { return arrayType }
func (e *events) Len(*vm.Thread) int { return int(e.count) }
func (e *events) mixed() bool        { return e.dtype == numpy.Int64 }

func read[T int64 | float64](e *events, out []T, start int64, buffer []byte) error {
	err := fcs.Read(e.data, out, e.first+start*e.step, e.step, buffer)
	if err == nil {
		e.file.decoded(len(out))
	}
	return err
}

type bufferKey struct{}

func (e *events) at(t *vm.Thread, i int64) vm.Value {
	if end := e.runStart + int64(len(e.run)); i < e.runStart || i >= end {
		// A run grows while the reads stay near it, so that a jump costs little.
		n := int64(8)
		if i > e.runStart-runLength && i < end+runLength {
			n = min(max(2*int64(len(e.run)), n), runLength)
		}
		start := i
		if i < e.runStart {
			start = max(i-n+1, 0)
		}
		if n = min(n, e.count-start); int(n) > cap(e.run) {
			t.Reserve(8 * runLength)
			e.run = make([]float64, n)
		}
		e.run, e.runStart = e.run[:n], start
		t.Check(read(e, e.run, start, vm.Local(t, bufferKey{}, func() []byte { return make([]byte, readBuffer) })))
	}
	if e.dtype.IsFloat() {
		return vm.Float(e.run[i-e.runStart])
	}
	return vm.Int(e.run[i-e.runStart])
}

func (e *events) slice(start, step, count int) *events {
	if count < 2 {
		step = 1
	}
	return &events{file: e.file, data: e.data, dtype: e.dtype, first: e.first + int64(start)*e.step, step: e.step * int64(step), count: int64(count)}
}

func (e *events) GetItem(t *vm.Thread, key vm.Value) vm.Value {
	if s, ok := key.(*vm.Slice); ok {
		start, step, count := s.Indices(t, int(e.count))
		part := e.slice(start, step, count)
		// One event after another is served by this array's run, and not by a read each.
		if step == 1 && count <= runLength/8 {
			part.run = make([]float64, count)
			for i := range part.run {
				part.run[i] = vm.ToFloat(t, e.at(t, int64(start+i)))
			}
		}
		return part
	}
	i, ok := vm.AsInt(t, key)
	if !ok {
		t.Abstain("indexing an array.array with %s is not supported", key.Type())
	}
	if i < 0 {
		i += e.count
	}
	if i < 0 || i >= e.count {
		t.Raise(vm.IndexError, "array index out of range")
	}
	return e.at(t, i)
}

func (e *events) Iter(t *vm.Thread) vm.Iterator {
	own, i := e, int64(-1)
	if int64(len(e.run)) < e.count {
		own = e.slice(0, 1, int(e.count))
	}
	return vm.NewIterator(vm.IteratorType, func() vm.Value {
		if i++; i >= own.count {
			return nil
		}
		return own.at(t, i)
	})
}

func (e *events) Reversed(t *vm.Thread) vm.Iterator {
	return e.slice(int(e.count)-1, -1, int(e.count)).Iter(t)
}

func (e *events) Compare(t *vm.Thread, _ vm.Op, _ vm.Value) vm.Value {
	return t.AbstainHint("compare its list(), or its np.array()", "comparing an array.array is not supported")
}

func (e *events) typecode() string {
	if e.dtype.IsFloat() {
		return [...]string{4: "f", 8: "d"}[e.dtype.Size()]
	}
	return [...]string{1: "B", 2: "H", 4: "I"}[e.dtype.Size()]
}

func (e *events) Repr(t *vm.Thread) string {
	parts := []string{"'" + e.typecode() + "'"}
	if e.count > 0 {
		parts = append(parts, vm.Repr(t, vm.ListOf(t, e)))
	}
	return "array(" + strings.Join(parts, ", ") + ")"
}

// ConvertsPlainly implements numpy.PlainArrayLike.
func (*events) ConvertsPlainly() {}

// ToArray implements numpy.ArrayLike.
func (e *events) ToArray(t *vm.Thread) *numpy.Array {
	if e.array == nil {
		e.array = numpy.NewShaped(e.stored(t, e.dtype, nil), e.count)
	}
	return e.array
}

// stored returns the values as a column. Adjust, if set, changes floats in place.
func (e *events) stored(t *vm.Thread, d numpy.Dtype, adjust func(values []float64, start, step int64)) numpy.Operand {
	rows, shared := t.Engine().Range(e.count), windowsOf(t)
	return numpy.Column(rows, d, rows.StoredStrided(d.Physical(), e.data.Widest(), func(r *arena.Region, start, step int64, n int) column.Vector {
		part, v := e.slice(int(start), int(step), n), column.Make(r, d.Physical(), n)
		if !d.IsFloat() {
			arena.Must(readBatch(shared, r, part, v.Ints))
			return v
		}
		if arena.Must(readBatch(shared, r, part, v.Floats)); adjust != nil {
			adjust(v.Floats, start, step)
		}
		return v
	}))
}
