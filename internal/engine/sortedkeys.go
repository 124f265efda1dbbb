package engine

import (
	"bytes"
	"sort"
)

// sortedKeys is a few encoded keys in ascending order, among which many others are placed.
type sortedKeys struct {
	keys [][]byte
	// All keys begin with the same shared bytes, and digits has the next eight of each.
	shared int
	digits []uint64
}

// add takes a key that is not below any before it.
func (s *sortedKeys) add(key []byte) {
	s.keys, s.digits = append(s.keys, key), s.digits[:0]
	for s.shared = 0; s.shared < min(len(key), len(s.keys[0])) && key[s.shared] == s.keys[0][s.shared]; {
		s.shared++
	}
	for _, key := range s.keys {
		s.digits = append(s.digits, keyDigits(key, s.shared))
	}
}

func (s *sortedKeys) countNotAbove(key []byte) int {
	if len(s.keys) == 0 {
		return 0
	}
	if order := bytes.Compare(key[:min(s.shared, len(key))], s.keys[0][:s.shared]); order != 0 {
		return len(s.keys) * max(order, 0)
	}
	digits := keyDigits(key, s.shared)
	low := countBelow(s.digits, digits)
	if low == len(s.keys) || s.digits[low] != digits {
		return low
	}
	return low + sort.Search(len(s.keys)-low, func(i int) bool { return bytes.Compare(s.keys[low+i], key) > 0 })
}

// countBelow is how many of some sorted numbers, at least one, are less than x. No branch depends on them.
func countBelow(sorted []uint64, x uint64) (low int) {
	for n := len(sorted); n > 1; n -= n / 2 {
		low += n / 2 & -int(asByte(sorted[low+n/2-1] < x))
	}
	return low + int(asByte(sorted[low] < x))
}
