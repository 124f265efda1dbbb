package grid

import (
	"math"
)

// sharing is a width being divided among columns. One whose width is 0 is still open.
type sharing struct {
	widths     []int
	left, open int
}

func (s *sharing) settle(i, width int) {
	s.widths[i], s.left, s.open = max(width, 1), max(s.left-width, 0), s.open-1
}

// offer shows each open column an equal share of what is left, and settles
// those that answer with a width. It reports whether any did.
func (s *sharing) offer(answer func(i, share int) (int, bool)) (changed bool) {
	for i, width := range s.widths {
		if width != 0 {
			continue
		}
		if width, ok := answer(i, s.left/s.open); ok {
			s.settle(i, width)
			changed = true
		}
	}
	return changed
}

// arrange chooses the width of each column.
func arrange(columns []Column, total int) []int {
	n := len(columns)
	s := sharing{widths: make([]int, n), left: max(total-(n+1)-n*padding, 0), open: n}
	content := make([]int, n)
	for i, c := range columns {
		if content[i] = max(longest(c.Cells, math.MaxInt, measure), 1); c.Fixed || content[i] <= c.Least {
			s.settle(i, c.Least)
		}
	}
	s.offer(func(i, share int) (int, bool) { return columns[i].Least, share < columns[i].Least+padding })
	fits := func(i, share int) (int, bool) {
		width := min(content[i], columns[i].Most)
		return width, width <= share
	}
	for again := true; again; {
		again = s.offer(fits)
	}
	shrinks := func(i, share int) (int, bool) {
		const worthwhile = 3
		// Here polars counts bytes.
		width := longest(columns[i].Cells, max(share, 1), func(line string) int { return len(line) })
		return width, share-width >= worthwhile
	}
	for again := true; again; {
		again = s.offer(shrinks)
	}
	// Earlier columns get the remainder.
	s.offer(func(int, int) (int, bool) { return (s.left + s.open - 1) / s.open, true })
	return s.widths
}
