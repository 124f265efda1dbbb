package engine

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// Cursor reads rows one at a time. It holds no arena memory between calls, so
// the session may be used meanwhile and a cursor may simply be dropped.
type Cursor struct {
	session *Session
	columns []*spool
	count   int64
	fetched int64
	// batch is a copy on the heap, of which row is the current one.
	batch column.Batch
	row   int
	err   error
}

// cursorBytes is roughly how much a cursor copies at a time.
const cursorBytes = 64 << 10

// Open keeps exprs and returns a cursor before their first row.
func (r *Rows) Open(exprs ...*Expr) (*Cursor, error) {
	if err := r.Keep(exprs...); err != nil {
		return nil, err
	}
	c := &Cursor{session: r.session, count: r.count, row: -1}
	for _, e := range exprs {
		c.columns = append(c.columns, r.kept[e])
	}
	c.batch.Columns = make([]column.Vector, len(exprs))
	return c, nil
}

// Next moves to the next row. It reports false at the end, and after an error.
func (c *Cursor) Next() bool {
	if c.row++; c.row < c.batch.Len {
		return true
	}
	if c.err != nil || c.fetched == c.count {
		return false
	}
	c.err = c.fetch()
	return c.err == nil
}

// Err is the error that ended the cursor, if any.
func (c *Cursor) Err() error { return c.err }

// At is the value of the i-th column in the current row.
func (c *Cursor) At(i int) column.Scalar { return c.batch.Columns[i].At(c.row) }

func (c *Cursor) fetch() (err error) {
	defer arena.Recover(&err)
	region := c.session.arena.Region()
	defer region.Release()
	rowBytes := 1
	for _, values := range c.columns {
		rowBytes += values.typ.Width() + values.textPerRow()
	}
	c.row, c.batch.Len = 0, 0
	n := int(min(c.count-c.fetched, int64(max(cursorBytes/rowBytes, 1))))
	for i, values := range c.columns {
		region.Reset()
		v, held := values.read(region, c.fetched, n), &c.batch.Columns[i]
		held.Type, held.Nulls = v.Type, slices.Clone(v.Nulls)
		held.Bools, held.Ints = append(held.Bools[:0], v.Bools...), append(held.Ints[:0], v.Ints...)
		held.Floats, held.Spans = append(held.Floats[:0], v.Floats...), append(held.Spans[:0], v.Spans...)
		held.Bytes = append(held.Bytes[:0], v.Bytes...)
	}
	c.batch.Len = n
	c.fetched += int64(n)
	return c.session.ctx.Err()
}

// Collect copies columns to the heap, one slice for each. It is for rows known to be few.
func (r *Rows) Collect(exprs ...*Expr) ([][]column.Scalar, error) {
	columns := make([][]column.Scalar, len(exprs))
	err := r.Scan(exprs, func(batch *column.Batch) error {
		for i := range columns {
			columns[i] = slices.Grow(columns[i], batch.Len)
			for row := range batch.Len {
				columns[i] = append(columns[i], batch.Columns[i].At(row))
			}
		}
		return nil
	})
	return columns, err
}
