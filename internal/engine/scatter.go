package engine

import (
	"bytes"

	"github.com/skilleffect/skilleffect/internal/column"
)

// Scatter is the inverse of Gather: each row of from puts its value of e in the
// row of r at position, and the other rows of r get fill. The positions ascend
// strictly, so from is usually sorted by them.
func (r *Rows) Scatter(from *Rows, e, position *Expr, fill column.Scalar) *Expr {
	from.mustHave(e, position)
	mustBe(column.Int64, position)
	name := identify("scatter").number(from.id).exprs([]*Expr{e, position, r.session.Literal(fill)})
	return r.Deferred(string(name), e.Type(), func(out *Builder) error {
		pad := func(to int64) {
			for n := to - out.Len(); n > 0; n-- {
				out.Append(fill)
			}
		}
		err := from.Scan([]*Expr{position, e}, func(batch *column.Batch) error {
			for row, at := range batch.Columns[0].Ints {
				pad(at)
				out.AppendFrom(&batch.Columns[1], row)
			}
			return out.err
		})
		if err != nil {
			return err
		}
		n, err := r.Count()
		pad(n)
		return err
	})
}

// Starts is true in the first row, and wherever some keys differ from the row before. Missing values are equal.
func (r *Rows) Starts(keys ...*Expr) *Expr {
	r.mustHave(keys...)
	return r.Deferred("starts", column.Bool, func(out *Builder) error {
		var last []byte
		return r.Scan([]*Expr{encodeKeys(ascending(keys...))}, func(batch *column.Batch) error {
			for row := range batch.Len {
				key := batch.Columns[0].Text(row)
				fresh := out.Len() == 0 || !bytes.Equal(key, last)
				if out.Append(column.OfBool(fresh)); fresh {
					last = append(last[:0], key...)
				}
			}
			return out.err
		})
	}, keys...)
}
