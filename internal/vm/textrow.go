package vm

import "unsafe"

// TextRow stands for a list of strs in a variable that is Subscripted. It makes only those that are asked for.
type TextRow struct {
	// Each cell but the last is followed by one byte.
	buffer []byte
	ends   []uint32
}

// Cell is cell i of a text in which each ends at its place in ends, and one byte follows it.
func Cell(text string, ends []uint32, i int) string {
	if i == 0 {
		return text[:ends[0]]
	}
	return text[ends[i-1]+1 : ends[i]]
}

// CellList returns the list of all the cells of a text.
func CellList(t *Thread, text string, ends []uint32) []Value {
	t.Reserve(ValueSize.Times(int64(len(ends))))
	values := make([]Value, len(ends))
	for i := range values {
		values[i] = t.Word(Cell(text, ends, i))
	}
	return values
}

// TextRow returns a copy of the cells of a text as the loan's value.
func (l Loan) TextRow(t *Thread, text string, ends []uint32) Value {
	if l.Use != Subscripted || len(text) > maxLent {
		return NewList(CellList(t, text, ends)...)
	}
	c, ok := (*l.variable).(*TextRow)
	if !ok {
		if c, t.spareRow = t.spareRow, nil; c == nil {
			c = new(TextRow)
		}
	}
	c.buffer = append(c.buffer[:0], text...)
	c.ends = append(c.ends[:0], ends...)
	return c
}

func (c *TextRow) text() string { return unsafe.String(unsafe.SliceData(c.buffer), len(c.buffer)) }

func (c *TextRow) list(t *Thread) *List { return NewList(CellList(t, c.text(), c.ends)...) }

// at returns cell i, counted from the end if it is negative.
func (c *TextRow) at(i Int) (cell string, ok bool) {
	if i < 0 {
		i += Int(len(c.ends))
	}
	if uint64(i) >= uint64(len(c.ends)) {
		return "", false
	}
	return Cell(c.text(), c.ends, int(i)), true
}

// Type implements Value.
func (*TextRow) Type() *Type { return ListType }

// Len implements Sized.
func (c *TextRow) Len(*Thread) int { return len(c.ends) }

// GetItem implements ItemGetter.
func (c *TextRow) GetItem(t *Thread, key Value) Value {
	if i, ok := key.(Int); ok {
		if cell, ok := c.at(i); ok {
			return t.Word(cell)
		}
	}
	return GetItem(t, c.list(t), key)
}

// Contains implements Container.
func (c *TextRow) Contains(t *Thread, item Value) bool { return Contains(t, c.list(t), item) }
