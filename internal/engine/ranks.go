package engine

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
)

// CountPresent is the number of values of e that are not missing. It keeps e for Ranked.
func (r *Rows) CountPresent(e *Expr) (int64, error) {
	r = r.withGapsOf(e)
	if err := r.keepInputs(e); err != nil {
		return 0, err
	}
	counts, err := r.Reduce(Count(e))
	if err != nil {
		return 0, err
	}
	return counts[0].Int, nil
}

// withGapsOf undoes a filter that only drops the missing values of e, for those who skip them anyway.
func (r *Rows) withGapsOf(e *Expr) *Rows {
	if r.kept[e] == nil && r.gapsDropped() == e {
		return r.parent
	}
	return r
}

// Ranked returns the values that would be at the given positions if the values of an
// Int64 or Float64 column that are not missing were sorted.
func (r *Rows) Ranked(e *Expr, ranks ...int64) ([]column.Scalar, error) {
	r = r.withGapsOf(e)
	n, err := r.CountPresent(e)
	if err != nil {
		return nil, err
	}
	searches := make([]rankSearch, len(ranks))
	for i, rank := range ranks {
		if rank < 0 || rank >= n {
			panic("engine: rank out of range")
		}
		searches[i] = rankSearch{bucket: bucket{size: n}, rank: rank}
	}
	return r.search(e, nil, searches)
}

// Ranked is, for each group, the value of e at a position among its values that
// are not missing, in ascending order. Rank is a column of Rows, which can be
// computed from Count(e). Where it is missing or out of range, so is the result.
func (g *Grouping) Ranked(e, rank *Expr) *Expr {
	g.input.mustHave(e)
	g.rows.mustHave(rank)
	return g.rows.Deferred("ranked", e.Type(), func(out *Builder) error {
		numeric := e.Type() == column.Int64 || e.Type() == column.Float64
		present := g.Aggregate(Count(e))
		groups, err := g.rows.Open(g.Size(), rank, present)
		if err != nil {
			return err
		}
		if numeric && groups.count <= int64(g.session().maxProbes()) {
			return g.rankedBySearch(out, e, groups)
		}
		return g.rankedBySorting(out, e, groups)
	}, e, rank)
}

// soughtRank reads a row of size, rank and count of present values. It is -1 if there is no such value.
func soughtRank(groups *Cursor) int64 {
	if rank := groups.At(1); !rank.Null && rank.Int < groups.At(2).Int {
		return max(rank.Int, -1)
	}
	return -1
}

// groupRank is a position among the sorted values of a group.
type groupRank struct{ group, rank int64 }

func (g *Grouping) rankedBySearch(out *Builder, e *Expr, groups *Cursor) error {
	// A median or quantile asks for two neighbours in turn, which one search finds at no more cost.
	known := g.ranks[e]
	found := map[groupRank]column.Scalar{}
	var sought, searched []groupRank
	var searches []rankSearch
	for group := int64(0); groups.Next(); group++ {
		at, present := groupRank{group, soughtRank(groups)}, groups.At(2).Int
		sought = append(sought, at)
		if value, ok := known[at]; ok {
			found[at] = value
			continue
		}
		for rank := at.rank; rank >= 0 && rank < min(at.rank+2, present); rank++ {
			searched, searches = append(searched, groupRank{group, rank}), append(searches, rankSearch{bucket{group: group, size: present}, rank})
		}
	}
	if err := groups.Err(); err != nil {
		return err
	}
	if len(searches) > 0 {
		group := g.input.Find(g, g.by...)
		if err := g.input.Keep(group, e); err != nil {
			return err
		}
		values, err := g.input.search(e, group, searches)
		if err != nil {
			return err
		}
		for i, at := range searched {
			found[at] = values[i]
		}
		g.ranks = map[*Expr]map[groupRank]column.Scalar{e: found}
	}
	for _, at := range sought {
		if at.rank >= 0 {
			out.Append(found[at])
		} else {
			out.Append(column.Null(out.typ))
		}
	}
	return nil
}

func (g *Grouping) rankedBySorting(out *Builder, e *Expr, groups *Cursor) error {
	if g.sorted[e] == nil {
		// Held, because a median asks twice.
		g.sorted = map[*Expr]*Rows{e: g.input.Sort(ascending(append(slices.Clone(g.by), e)...)...)}
	}
	var position, groupEnd, sought int64
	return g.sorted[e].Scan([]*Expr{e}, func(batch *column.Batch) error {
		for row := range batch.Len {
			if position == groupEnd {
				if !groups.Next() {
					return groups.Err()
				}
				groupEnd, sought = position+groups.At(0).Int, position+soughtRank(groups)
				if sought < position {
					out.Append(column.Null(out.typ))
				}
			}
			if position == sought {
				out.AppendFrom(&batch.Columns[0], row)
			}
			position++
		}
		return nil
	})
}
