package xlsx

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// The last row of a sheet, and the last column that has a name.
const (
	MaxRow    = 1 << 20
	MaxColumn = 18278
)

// Letters names a column: 1 is A.
func Letters(column int) string {
	if column <= 0 {
		return ""
	}
	return Letters((column-1)/26) + string(rune('A'+(column-1)%26))
}

// Name names a cell: B3.
func Name(row, column int) string { return Letters(column) + strconv.Itoa(row) }

// letters reads up to three of them, in either case.
func letters(p []byte) (column, length int) {
	for length < len(p) && length < 3 && (p[length]|0x20)-'a' < 26 {
		column, length = 26*column+int((p[length]|0x20)-'a')+1, length+1
	}
	return column, length
}

// ParseColumn is the inverse of Letters, and 0 for anything else.
func ParseColumn(name string) int {
	if column, length := letters([]byte(name)); length == len(name) {
		return column
	}
	return 0
}

// Range is a rectangle of cells, with both ends included. A side is 0 if it is open.
type Range struct{ Top, Left, Bottom, Right int32 }

// ParseRange reads B3, B3:D9, B, B:D, 3 or 3:9, with or without dollar signs.
func ParseRange(text string) (r Range, ok bool) {
	first, last, both := strings.Cut(text, ":")
	if !both {
		last = first
	}
	r.Top, r.Left = parseCorner(first)
	r.Bottom, r.Right = parseCorner(last)
	return r, r.Top+r.Left > 0 && (r.Top == 0) == (r.Bottom == 0) && (r.Left == 0) == (r.Right == 0)
}

// parseCorner returns zeros for an invalid one.
func parseCorner(text string) (row, column int32) {
	p := []byte(strings.TrimPrefix(text, "$"))
	c, length := letters(p)
	if p = p[length:]; length > 0 && len(p) > 1 && p[0] == '$' {
		p = p[1:]
	}
	r, length := digits(p)
	if length < len(p) || length > 0 && r == 0 || r > MaxRow {
		return 0, 0
	}
	return int32(r), int32(c)
}

// Closed reports whether r has all four sides, in order.
func (r Range) Closed() bool {
	return r.Top > 0 && r.Left > 0 && r.Top <= r.Bottom && r.Left <= r.Right
}

// Union is the least range that holds both. The zero Range holds nothing.
func (r Range) Union(o Range) Range {
	if r == (Range{}) {
		return o
	} else if o == (Range{}) {
		return r
	}
	return Range{min(r.Top, o.Top), min(r.Left, o.Left), max(r.Bottom, o.Bottom), max(r.Right, o.Right)}
}

// At is the range of one cell.
func At(row, column int) Range { return Range{int32(row), int32(column), int32(row), int32(column)} }

// String always names both corners.
func (r Range) String() string {
	return Name(int(r.Top), int(r.Left)) + ":" + Name(int(r.Bottom), int(r.Right))
}

// Ranges finds those of a set that hold a cell, as a search tree laid out in a sorted slice.
type Ranges struct {
	All []Range
	// reach has, at the middle of each subtree, the last row that any of its ranges covers.
	reach []int32
}

func (rs *Ranges) index() {
	slices.SortFunc(rs.All, func(a, b Range) int {
		return cmp.Or(cmp.Compare(a.Top, b.Top), cmp.Compare(a.Left, b.Left), cmp.Compare(a.Bottom, b.Bottom), cmp.Compare(a.Right, b.Right))
	})
	rs.All = slices.Compact(rs.All)
	rs.reach = make([]int32, len(rs.All))
	rs.measure(0, len(rs.All))
}

func (rs *Ranges) measure(from, to int) int32 {
	if from == to {
		return 0
	}
	middle := (from + to) / 2
	rs.reach[middle] = max(rs.All[middle].Bottom, rs.measure(from, middle), rs.measure(middle+1, to))
	return rs.reach[middle]
}

// Crossing appends the ranges that cover some of a row.
func (rs *Ranges) Crossing(found []Range, row int) []Range {
	return rs.search(found, int32(row), 0, len(rs.All))
}

func (rs *Ranges) search(found []Range, row int32, from, to int) []Range {
	middle := (from + to) / 2
	if from == to || rs.reach[middle] < row {
		return found
	}
	found = rs.search(found, row, from, middle)
	r := rs.All[middle]
	if r.Top > row {
		return found
	}
	if r.Bottom >= row {
		found = append(found, r)
	}
	return rs.search(found, row, middle+1, to)
}
