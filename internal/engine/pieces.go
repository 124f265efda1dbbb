package engine

import (
	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// A lookup takes a pass for each of a few pieces. With more, its rows are dealt out to them.
const fewPieces = 3

// maxPieces is the most that have room for a block each. Past it, both sides are sorted.
func (s *Session) maxPieces() int {
	return min(max(s.operatorBudget()/(3*minChunkBytes), 16), maxPartitions)
}

// pieceLookup is a lookup whose side is cut into pieces.
type pieceLookup struct {
	arg *Expr
	typ column.Type
	// Piece i is the positions from cuts[i] to cuts[i+1].
	cuts []int64
	// prepare returns a kernel that gives the result for an arg in some piece, and a missing value for any other.
	prepare func(p *pipeline, start int64, rows int) Eval
	// route returns a column with the only piece that each row's arg can be in.
	route func() (*Expr, error)
}

func (l pieceLookup) on(r *Rows) *Expr {
	return r.Deferred(string(identify("by pieces").number(r.session.nextID())), l.typ, func(out *Builder) error {
		if len(l.cuts)-1 <= fewPieces {
			return l.inTurn(r, out)
		}
		return l.byDealing(r, out)
	})
}

// pieces cuts a kept column of r into runs that each fit the operator's budget, at
// so many bytes a row besides its text, which counts twice. It is nil if there would be too many.
func (r *Rows) pieces(e *Expr, rowBytes int) (cuts []int64, err error) {
	budget := r.session.operatorBudget() / 4 * 3
	if values := r.kept[e]; values.rows*int64(rowBytes)+2*values.text > int64(r.session.maxPieces()*budget) {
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
	if len(cuts) > r.session.maxPieces() {
		return nil, err
	}
	return append(cuts, at), err
}

// inTurn looks in one piece after another, each in a pass over r, and takes the first result that is not missing.
func (l pieceLookup) inTurn(r *Rows, out *Builder) error {
	if err := r.Keep(l.arg); err != nil {
		return err
	}
	found := r.session.Literal(column.Null(l.typ))
	for i, start := range l.cuts[:len(l.cuts)-1] {
		before := found
		found = Coalesce(before, r.prepared(l.typ, l.arg, func(p *pipeline) Eval { return l.prepare(p, start, int(l.cuts[i+1]-start)) }))
		if i == len(l.cuts)-2 {
			break
		}
		b := r.session.NewBuilder(l.typ)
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
}

// routeByPosition is the piece that holds each position, or any if none does.
func routeByPosition(position *Expr, cuts []int64) *Expr {
	starts := make([]uint64, len(cuts)-2)
	for i := range starts {
		starts[i] = uint64(cuts[i+1])
	}
	return Apply(string(identify("route").number(position.session.nextID())), column.Int64, func(r *arena.Region, args []column.Vector) column.Vector {
		out := column.Make(r, column.Int64, args[0].Len())
		for i, at := range args[0].Ints {
			out.Ints[i] = int64(countBelow(starts, uint64(at)+1))
		}
		return out
	}, position)
}

// routeByKey is the piece of a grouping's rows that would hold each key.
func routeByKey(g *Grouping, keys []*Expr, cuts []int64) (*Expr, error) {
	var starts sortedKeys
	for _, cut := range cuts[1 : len(cuts)-1] {
		first, err := g.rows.Slice(cut, cut+1).Collect(encodeKeys(ascending(g.keys...)))
		if err != nil {
			return nil, err
		}
		starts.add([]byte(first[0][0].Text))
	}
	return Apply(string(identify("route").number(g.session().nextID())), column.Int64, func(r *arena.Region, args []column.Vector) column.Vector {
		out := column.Make(r, column.Int64, args[0].Len())
		for i := range out.Ints {
			out.Ints[i] = int64(starts.countNotAbove(args[0].Text(i)))
		}
		return out
	}, encodeKeys(ascending(keys...))), nil
}
