package engine

import (
	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// ReadStrided is a Read of the values at start, start+step and so on. Step may be negative.
type ReadStrided func(r *arena.Region, start, step int64, n int) column.Vector

func (e *Expr) readBy(read ReadStrided) {
	e.strided, e.read = read, func(r *arena.Region, start int64, n int) column.Vector { return read(r, start, 1, n) }
}

// MaxSpacing is how far apart strided values may lie for a batch of them to span at most one window.
const MaxSpacing = 2048

// StoredStrided is Stored for an input that can skip values, which take up to width bytes in it.
func (r *Rows) StoredStrided(typ column.Type, width int, read ReadStrided) *Expr {
	e := r.Stored(typ, nil)
	e.readBy(read)
	e.spacing = width
	return e
}

// Stride returns the count values of e at first, first+step and so on, and computes no others.
// It reports false unless e is computed from strided columns alone. Strides of one count
// share their rows, as the columns of a matrix do.
func (r *Rows) Stride(e *Expr, first, step, count int64) (*Rows, *Expr, bool) {
	if e.home != r {
		return nil, nil, false
	}
	rows := r.session.rows.get(identify("stride").number(r.id).number(uint64(count)), func() *Rows { return r.session.Range(count) })
	e, ok := rows.carry(r, e, identify("stride").number(uint64(first)).number(uint64(step)), func(twin *Expr) bool {
		whole := twin.strided
		twin.spacing = min(twin.spacing*int(min(max(step, -step), MaxSpacing)), MaxSpacing)
		twin.readBy(func(region *arena.Region, start, inner int64, n int) column.Vector {
			return whole(region, first+start*step, inner*step, n)
		})
		return whole != nil
	})
	return rows, e, ok
}
