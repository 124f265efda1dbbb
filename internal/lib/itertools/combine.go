package itertools

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/vm"
)

// odometer yields tuples of a given width in lexical order. after gives the least
// index past previous that can follow the chosen ones, or -1, and never leads to a dead end.
func odometer(t *vm.Thread, width int, pool func(place int) []vm.Value, after func(chosen []int, previous int) int) step {
	t.Reserve(vm.ValueSize.Times(int64(width)))
	chosen, started := make([]int, 0, width), false
	return func() vm.Value {
		for back := started; back || len(chosen) < width; t.Tick() {
			previous := -1
			if back && len(chosen) == 0 {
				return nil
			} else if back {
				previous, chosen = chosen[len(chosen)-1], chosen[:len(chosen)-1]
			}
			next := after(chosen, previous)
			if back = next < 0; !back {
				chosen = append(chosen, next)
			}
		}
		started = true
		row := make(vm.Tuple, width)
		for place, i := range chosen {
			row[place] = pool(place)[i]
		}
		return row
	}
}

func nothing() vm.Value { return nil }

// below is i if that is less than limit, and otherwise -1.
func below(i, limit int) int {
	if i < limit {
		return i
	}
	return -1
}

func product(t *vm.Thread, a vm.Args) step {
	times := a.Int(t, 0, 1)
	if times < 1 || times > 1<<20 {
		a.Unsupported(t, 0)
	}
	var pools [][]vm.Value
	for _, iterable := range a.Rest {
		pools = append(pools, vm.Collect(t, iterable))
	}
	if slices.ContainsFunc(pools, func(pool []vm.Value) bool { return len(pool) == 0 }) {
		return nothing
	}
	pool := func(place int) []vm.Value { return pools[place%len(pools)] }
	return odometer(t, len(pools)*times, pool, func(chosen []int, previous int) int { return below(previous+1, len(pool(len(chosen)))) })
}

func permutations(t *vm.Thread, a vm.Args) step {
	pool := vm.Collect(t, a.At[0])
	width := natural(t, a, 1, len(pool))
	if width > len(pool) {
		return nothing
	}
	return odometer(t, width, func(int) []vm.Value { return pool }, func(chosen []int, previous int) int {
		next := previous + 1
		for slices.Contains(chosen, next) {
			next++
		}
		return below(next, len(pool))
	})
}

// combinations chooses indexes that rise by at least gap.
func combinations(t *vm.Thread, a vm.Args, gap int) step {
	width := a.Int(t, 1, 0)
	pool := vm.Collect(t, a.At[0])
	if width < 0 {
		t.Raise(vm.ValueError, "r must be non-negative")
	}
	return odometer(t, width, func(int) []vm.Value { return pool }, func(chosen []int, previous int) int {
		next := previous + 1
		if len(chosen) > 0 {
			next = max(next, chosen[len(chosen)-1]+gap)
		}
		return below(next, len(pool)-gap*(width-len(chosen)-1))
	})
}
