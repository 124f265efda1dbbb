package engine

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// Read returns n values, at least one, from a position on. It runs on several
// goroutines at once, and can end the scan with an error by arena.Must.
type Read func(r *arena.Region, start int64, n int) column.Vector

// Stored is a column of r that its input holds typed, and can give from any
// position. A slice reads only its own rows, and no pass copies the column to spare another.
func (r *Rows) Stored(typ column.Type, read Read) *Expr {
	return &Expr{session: r.session, id: r.session.nextID(), kind: storedExpr, home: r, typ: typ, read: read}
}

// assumedStoredText is the room planned for a stored string.
const assumedStoredText = 64

func (p *pipeline) readStored(e *Expr, stage int) (compute func(*frame) column.Vector, ordered bool) {
	if e.typ == column.String {
		p.rowBytes += assumedStoredText
	}
	p.rowBytes = max(p.rowBytes, 2*e.spacing) // a batch has two windows
	return func(f *frame) column.Vector {
		if s := &f.stages[stage]; s.rows > 0 {
			return e.read(f.region, s.position, s.rows)
		}
		return column.Vector{Type: e.typ}
	}, !p.knowsPosition(stage)
}

// Carry pairs a column of from, by position, with r, which has as many rows.
// It copies nothing, and so reports false unless e is computed from stored columns alone.
func (r *Rows) Carry(from *Rows, e *Expr) (*Expr, bool) {
	return r.carry(from, e, identify("carried"), func(*Expr) bool { return true })
}

// carry makes e anew on r. Adapt may change the twin of a stored column, or refuse it, and key stands for adapt.
func (r *Rows) carry(from *Rows, e *Expr, key identity, adapt func(twin *Expr) bool) (*Expr, bool) {
	carried := map[*Expr]*Expr{}
	var carry func(e *Expr) *Expr
	carry = func(e *Expr) *Expr {
		if e.home == nil {
			return e
		}
		if e.home != from || e.kind != storedExpr && e.kind != kernelExpr {
			return nil
		}
		if carried[e] == nil {
			twin := *e
			twin.home, twin.args = r, make([]*Expr, len(e.args))
			for i, arg := range e.args {
				if twin.args[i] = carry(arg); twin.args[i] == nil {
					return nil
				}
			}
			if e.kind == storedExpr && !adapt(&twin) {
				return nil
			}
			carried[e] = r.session.intern(slices.Clone(key).number(r.id).number(e.id), twin)
		}
		return carried[e]
	}
	e = carry(e)
	return e, e != nil
}

// Spill appends p to the session's scratch. It is safe for concurrent use, as is Unspill.
func (s *Session) Spill(p []byte) (offset int64, err error) { return s.spill(p) }

// Unspill fills p from what Spill wrote.
func (s *Session) Unspill(p []byte, offset int64) error { return s.unspill(p, offset) }

// Seekable keeps whatever it takes for slices of r to compute exprs without reading the rows before them.
func (r *Rows) Seekable(exprs ...*Expr) error { return r.keepInputs(exprs...) }
