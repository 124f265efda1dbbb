// Package timsort sorts with the very comparisons that CPython 3.12's list.sort
// makes, in the same order. That shows when keys are not totally ordered, as
// with NaN, and in which pair of keys a TypeError names.
package timsort

import (
	"math/bits"
	"slices"
)

// gallopAfter is how many wins in a row make a merge search ahead, at first.
const gallopAfter = 7

type run struct{ start, length, power int }

type sorter[T any] struct {
	items, spare []T
	less         func(a, b T) bool
	runs         []run
	threshold    int
}

// Sort is stable, and needs room for half as many items again.
func Sort[T any](items []T, less func(a, b T) bool) {
	s := sorter[T]{items: items, less: less, threshold: gallopAfter}
	shift := max(bits.Len(uint(len(items)))-6, 0)
	shortest := (len(items) + 1<<shift - 1) >> shift
	for start := 0; start < len(items); {
		rest := items[start:]
		length := s.naturalRun(rest)
		for ; length < min(shortest, len(rest)); length++ {
			s.insert(rest[:length+1])
		}
		s.push(run{start: start, length: length})
		start += length
	}
	for len(s.runs) > 1 {
		i := len(s.runs) - 2
		if i > 0 && s.runs[i-1].length < s.runs[i+1].length {
			i--
		}
		s.merge(i)
	}
}

// naturalRun measures the ordered prefix, and turns it round if it descends.
func (s *sorter[T]) naturalRun(items []T) int {
	if len(items) < 2 {
		return len(items)
	}
	descending, n := s.less(items[1], items[0]), 2
	for n < len(items) && s.less(items[n], items[n-1]) == descending {
		n++
	}
	if descending {
		slices.Reverse(items[:n])
	}
	return n
}

// insert moves the last item to its place among the others.
func (s *sorter[T]) insert(items []T) {
	item, low, high := items[len(items)-1], 0, len(items)-1
	for low < high {
		if middle := (low + high) / 2; s.less(item, items[middle]) {
			high = middle
		} else {
			low = middle + 1
		}
	}
	copy(items[low+1:], items[low:])
	items[low] = item
}

// push adds a run, after the merges that the powersort policy asks for.
func (s *sorter[T]) push(next run) {
	if len(s.runs) > 0 {
		top := s.runs[len(s.runs)-1]
		// The power is the first bit in which the two midpoints, as fractions, differ.
		whole := uint64(2 * len(s.items))
		a, _ := bits.Div64(uint64(2*top.start+top.length), 0, whole)
		b, _ := bits.Div64(uint64(2*next.start+next.length), 0, whole)
		power := bits.LeadingZeros64(a^b) + 1
		for len(s.runs) > 1 && s.runs[len(s.runs)-2].power > power {
			s.merge(len(s.runs) - 2)
		}
		s.runs[len(s.runs)-1].power = power
	}
	s.runs = append(s.runs, next)
}

// gallop counts the items that go before key, searching outwards from hint.
// Equal items do so if keyLast.
func (s *sorter[T]) gallop(key T, items []T, hint int, keyLast bool) int {
	before := func(i int) bool {
		if keyLast {
			return !s.less(key, items[i])
		}
		return s.less(items[i], key)
	}
	var low, high int
	near, far := 0, 1
	if before(hint) {
		for ; hint+far < len(items) && before(hint+far); far += far + 1 {
			near = far
		}
		low, high = hint+near+1, min(hint+far, len(items))
	} else {
		for ; far <= hint && !before(hint-far); far += far + 1 {
			near = far
		}
		low, high = max(hint-far+1, 0), hint-near
	}
	for low < high {
		if middle := (low + high) / 2; before(middle) {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return high
}

// merge joins runs i and i+1, leaving out the ends that are in place already.
func (s *sorter[T]) merge(i int) {
	first, second := s.runs[i], s.runs[i+1]
	s.runs[i].length += second.length
	s.runs = slices.Delete(s.runs, i+1, i+2)
	a, b := s.items[first.start:second.start], s.items[second.start:][:second.length]
	if a = a[s.gallop(b[0], a, 0, true):]; len(a) == 0 {
		return
	}
	if b = b[:s.gallop(a[len(a)-1], b, len(b)-1, false)]; len(b) == 0 {
		return
	}
	out := a[:len(a)+len(b)]
	if len(a) <= len(b) {
		s.spare = append(s.spare[:0], a...)
		s.mergeForwards(out, s.spare, b)
	} else {
		s.spare = append(s.spare[:0], b...)
		s.mergeBackwards(out, a, s.spare)
	}
}

func (s *sorter[T]) mergeForwards(out, a, b []T) {
	move := func(from *[]T, n int) (done bool) {
		copy(out, (*from)[:n])
		out, *from = out[n:], (*from)[n:]
		return len(a) <= 1 || len(b) == 0
	}
	s.alternate(move(&b, 1), &a, &b, move,
		func() bool { return !s.less(b[0], a[0]) },
		func() int { return s.gallop(b[0], a, 0, true) },
		func() int { return s.gallop(a[0], b, 0, false) })
	move(&b, len(b))
	move(&a, len(a))
}

func (s *sorter[T]) mergeBackwards(out, a, b []T) {
	move := func(from *[]T, n int) (done bool) {
		copy(out[len(out)-n:], (*from)[len(*from)-n:])
		out, *from = out[:len(out)-n], (*from)[:len(*from)-n]
		return len(b) <= 1 || len(a) == 0
	}
	s.alternate(move(&a, 1), &a, &b, move,
		func() bool { return s.less(b[len(b)-1], a[len(a)-1]) },
		func() int { return len(a) - s.gallop(b[len(b)-1], a, len(a)-1, true) },
		func() int { return len(b) - s.gallop(a[len(a)-1], b, len(b)-1, false) })
	move(&a, len(a))
	move(&b, len(b))
}

// alternate takes items one by one until a run keeps winning, then in
// stretches while that pays, until move says that the merge is done.
func (s *sorter[T]) alternate(done bool, a, b *[]T, move func(*[]T, int) bool, aWins func() bool, aStretch, bStretch func() int) {
	for !done {
		for fromA, fromB := 0, 0; fromA+fromB < s.threshold; {
			winner := b
			if aWins() {
				winner, fromA, fromB = a, fromA+1, 0
			} else {
				fromA, fromB = 0, fromB+1
			}
			if move(winner, 1) {
				return
			}
		}
		s.threshold++
		for fromA, fromB := gallopAfter, 0; max(fromA, fromB) >= gallopAfter; {
			s.threshold = max(s.threshold-1, 1)
			if fromA = aStretch(); move(a, fromA) || move(b, 1) {
				return
			}
			if fromB = bStretch(); move(b, fromB) || move(a, 1) {
				return
			}
		}
		s.threshold++
	}
}
