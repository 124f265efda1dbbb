package engine

import "github.com/skilleffect/skilleffect/internal/column"

// maxPieces is the most passes that are still cheaper than sorting both sides of a lookup.
const maxPieces = 16

// pieces cuts a kept column of r into runs that each fit the operator's budget, at
// so many bytes a row besides its text, which counts twice. It is nil if there would be too many.
func (r *Rows) pieces(e *Expr, rowBytes int) (cuts []int64, err error) {
	budget := r.session.operatorBudget() / 4 * 3
	if values := r.kept[e]; values.rows*int64(rowBytes)+2*values.text > maxPieces*int64(budget) {
		return nil, nil
	}
	var at int64
	used := budget
	err = r.Scan([]*Expr{e}, func(batch *column.Batch) error {
		for row := range batch.Len {
			size := rowBytes
			if e.typ == column.String {
				size += 2 * len(batch.Columns[0].Text(row))
			}
			if used += size; used > budget {
				cuts, used = append(cuts, at), size
			}
			at++
		}
		return nil
	})
	return append(cuts, at), err
}

// byPieces looks arg up in one piece after another, each in a pass over r, and takes the first result that is not missing.
func (r *Rows) byPieces(arg *Expr, typ column.Type, cuts []int64, prepare func(p *pipeline, start int64, rows int) Eval) *Expr {
	return r.Deferred(string(identify("by pieces").number(r.session.nextID())), typ, func(out *Builder) error {
		if err := r.Keep(arg); err != nil {
			return err
		}
		found := r.session.Literal(column.Null(typ))
		for i, start := range cuts[:len(cuts)-1] {
			before := found
			found = Coalesce(before, r.prepared(typ, arg, func(p *pipeline) Eval { return prepare(p, start, int(cuts[i+1]-start)) }))
			if i == len(cuts)-2 {
				break
			}
			b := r.session.NewBuilder(typ)
			err := r.copyTo(b, found)
			if err == nil {
				found, err = r.Attach(b)
			}
			if b.Discard(); err != nil {
				return err
			}
			delete(r.kept, before)
			defer delete(r.kept, found)
		}
		return r.copyTo(out, found)
	})
}
