package engine

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// Join pairs rows whose keys are equal. Missing keys match each other.
type Join struct {
	// Rows derives from the left side. It has each left row in order, once for
	// each of its matches, in their order.
	Rows *Rows
	// RightPosition is the position of the match in the right side, or missing.
	RightPosition *Expr
	right         *Rows
}

// Right is a column of the right side on the joined rows. It is missing where there is no match.
func (j *Join) Right(e *Expr) *Expr { return j.Rows.Gather(j.right, e, j.RightPosition) }

// Join matches r with right on keys of equal types. A row of r without a match
// appears once if keepUnmatched is set, and otherwise not at all. Join reads
// the right side's keys at once. If those are few and distinct, r streams.
func (r *Rows) Join(keys []*Expr, right *Rows, rightKeys []*Expr, keepUnmatched bool) (*Join, error) {
	groups := right.GroupBy(rightKeys...)
	largest, err := groups.groups.Reduce(Max(groups.Size()))
	if err != nil {
		return nil, err
	}
	group := r.Find(groups, keys...)
	j := &Join{Rows: r, right: right}
	if largest[0].Int <= 1 {
		j.RightPosition = r.Gather(groups.rows, groups.FirstPosition(), group)
		if !keepUnmatched {
			j.Rows = r.Filter(Not(IsMissing(group)))
		}
		return j, nil
	}
	unmatchedCopies := r.session.Literal(column.OfInt(int64(asByte(keepUnmatched))))
	rows, ordinal := r.Repeat(Coalesce(r.Gather(groups.rows, groups.Size(), group), unmatchedCopies))
	place := Add(r.Gather(groups.rows, groups.rows.sumBefore(groups.Size()), group), ordinal)
	j.Rows, j.RightPosition = rows, rows.Gather(right.Sort(ascending(rightKeys...)...), right.Position(), place)
	return j, nil
}

// sumBefore is the sum of an Int64 column over all earlier rows.
func (r *Rows) sumBefore(e *Expr) *Expr {
	return r.Deferred("sum before", column.Int64, func(out *Builder) error {
		var sum int64
		return r.Scan([]*Expr{e}, func(batch *column.Batch) error {
			for _, x := range batch.Columns[0].Ints {
				out.appendWord(uint64(sum), false)
				sum += x
			}
			return out.err
		})
	}, e)
}

// repetition is the producer of repeated rows.
type repetition struct{ times, ordinal *Expr }

// Repeat has each row of r as many times as an Int64 column says; none if that
// is missing or negative. Ordinal numbers the copies of a row from 0.
func (r *Rows) Repeat(times *Expr) (rows *Rows, ordinal *Expr) {
	r.mustHave(times)
	mustBe(column.Int64, times)
	rows = r.derive(identify("repeat").number(times.id), Rows{producer: &repetition{times: times}, count: unknownCount})
	rep := rows.producer.(*repetition)
	if rep.ordinal == nil {
		rep.ordinal = &Expr{session: r.session, id: r.session.nextID(), kind: producedExpr, home: rows, typ: column.Int64}
	}
	return rows, rep.ordinal
}

func (rep *repetition) produce(r *Rows, columns []*Expr) error {
	carried := slices.DeleteFunc(slices.Clone(columns), func(e *Expr) bool { return e == rep.ordinal })
	kept := append(slices.Clone(carried), rep.ordinal)
	table := r.session.newTableBuilder(typesOf(kept))
	defer table.discard()
	ordinals := table.columns[len(carried)]
	err := r.parent.Scan(append(carried, rep.times), func(batch *column.Batch) error {
		times := &batch.Columns[len(carried)]
		for row, n := range times.Ints {
			for ordinal := int64(0); ordinal < n && !times.Missing(row); ordinal++ {
				for i := range carried {
					table.columns[i].AppendFrom(&batch.Columns[i], row)
				}
				if ordinals.appendWord(uint64(ordinal), false); ordinals.rows == 1 {
					arena.Must(r.session.ctx.Err()) // once a chunk: one batch can repeat for hours
				}
			}
			arena.Must(ordinals.err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return table.keep(r, kept)
}
