package sparse

import (
	"fmt"
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// choice is what a key takes along an axis.
type choice struct {
	count int64
	// renumber gives a place its new number, or -1. The name stands for it.
	renumber func(int64) int64
	name     string
	// ordered says that the numbers ascend, and run that they are those of start and the places after it.
	ordered, run bool
	start        int64
}

func choose(t *vm.Thread, key vm.Value, length int64) choice {
	if index := numpy.IndexArray(t, key); index != nil {
		return chooseListed(t, index, length)
	}
	start, step, count := 0, 1, 1
	if slice, ok := key.(*vm.Slice); ok {
		start, step, count = slice.Indices(t, int(length))
	} else if i, ok := vm.AsInt(t, key); !ok || key.Type() == vm.BoolType {
		t.Abstain("indexing a sparse matrix with %s is not supported", key.Type())
	} else if start = int((i + length) % max(length, 1)); i < -length || i >= length {
		t.RaiseInexact(vm.IndexError, "index (%d) out of range", i)
	}
	return choice{
		count: int64(count), name: fmt.Sprint(start, step, count), ordered: step > 0, run: step == 1, start: int64(start),
		renumber: func(place int64) int64 {
			offset := int(place) - start
			if i := offset / step; i*step == offset && 0 <= i && i < count {
				return int64(i)
			}
			return -1
		},
	}
}

type choiceCount struct{}

func chooseListed(t *vm.Thread, index *numpy.Array, length int64) choice {
	if index.Ndim() != 1 {
		t.Abstain("indexing a sparse matrix with an array of several dimensions is not supported")
	}
	rows := t.Engine().Range(length)
	all := numpy.NewWritable(numpy.Column(rows, numpy.Int64, rows.Position()), length)
	picked := all.Along(t, 0, index).Flat(t)
	t.Reserve(mem.Bytes(4).Times(length))
	numbers := slices.Repeat([]int32{-1}, int(length))
	serial := vm.Local(t, choiceCount{}, func() *int { return new(int) })
	*serial++
	c := choice{name: fmt.Sprint("list ", *serial), ordered: true, renumber: func(place int64) int64 { return int64(numbers[place]) }}
	repeated, last := false, int64(-1)
	scan(t, picked.Rows, func(v []column.Vector) {
		for _, place := range v[0].Ints {
			repeated, c.ordered, last = repeated || numbers[place] >= 0, c.ordered && place > last, place
			numbers[place] = int32(c.count)
			c.count++
		}
	}, picked.Expr)
	if repeated {
		t.Abstain("taking a row or a column of a sparse matrix twice is not supported")
	}
	return c
}

// Along indexes one axis by an integer, a slice, or a vector of bools or integers.
func (m *Matrix) Along(t *vm.Thread, axis int, key vm.Value) *Matrix {
	part, lines := *m, !m.withinLines(axis)
	length, number := &part.places, &part.place
	if lines {
		length, number = &part.lines, &part.line
	}
	c := choose(t, key, *length)
	if c.run && c.count == *length {
		return &part
	}
	*length, *number, part.starts = c.count, engine.Map("sparse choice "+c.name, *number, c.renumber), nil
	rows := &part.values.Rows
	if lines && c.run && m.starts != nil && c.count > 0 {
		at := func(line int64) int64 { return int64(vm.ToIndex(t, m.starts.GetItem(t, vm.Int(line)))) }
		*rows = (*rows).Slice(at(c.start), at(c.start+c.count))
		return &part
	}
	*rows = (*rows).Filter(engine.Map("sparse chosen", *number, func(n int64) bool { return n >= 0 }))
	if !c.ordered && lines {
		*rows = (*rows).Sort(engine.SortKey{Expr: part.line})
	} else if !c.ordered {
		part.canonical = false
	}
	return &part
}

// GetItem implements vm.ItemGetter.
func (m *Matrix) GetItem(t *vm.Thread, key vm.Value) vm.Value {
	keys, ok := key.(vm.Tuple)
	if !ok {
		keys = vm.Tuple{key}
	}
	lists, numbers := 0, 0
	for _, key := range keys {
		if numpy.IndexArray(t, key) != nil {
			lists++
		} else if _, slice := key.(*vm.Slice); !slice {
			numbers++
		}
	}
	if len(keys) == 0 || len(keys) > 2 || lists == 2 || lists == 1 && numbers == 1 {
		t.AbstainHint("index one axis at a time", "this index of a sparse matrix is not supported")
	}
	for axis, key := range keys {
		m = m.Along(t, axis, key)
	}
	if numbers == 2 {
		return m.Dense(t).GetItem(t, vm.Tuple{vm.Int(0), vm.Int(0)})
	}
	return m
}
