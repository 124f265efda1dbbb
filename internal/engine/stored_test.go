package engine_test

import (
	"sync/atomic"
	"testing"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/mem"
)

func TestAStoredColumnIsReadOnlyWhereItIsSliced(t *testing.T) {
	s := engine.NewSession(t.Context(), ir.Config{Window: 64 * mem.KiB, Threads: 2, State: mem.MiB, Arena: 8 * mem.MiB}, nil)
	defer s.Close()
	var read atomic.Int64
	first, second := s.Range(1<<40), s.Range(1<<40)
	squares := first.Stored(column.Int64, func(r *arena.Region, start int64, n int) column.Vector {
		read.Add(int64(n))
		v := column.Make(r, column.Int64, n)
		for i := range v.Ints {
			v.Ints[i] = start + int64(i)
		}
		return v
	})
	carried, ok := second.Carry(first, engine.Multiply(squares, squares))
	if !ok {
		t.Fatal("a product of stored columns was not carried")
	}
	got, err := second.Slice(1_000_000, 1_000_002).Collect(carried)
	if err != nil || got[0][1].Int != 1_000_001*1_000_001 || read.Load() != 2 {
		t.Errorf("the slice is %v, %v, after reading %d values", got, err, read.Load())
	}
	if _, ok := second.Carry(first, first.Position()); ok {
		t.Error("a column that is not stored was carried")
	}
}
