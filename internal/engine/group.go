package engine

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/job"
)

// Grouping is a set of rows divided by keys. Missing values are equal to each
// other and form a group; filter them out first to drop it.
type Grouping struct {
	input *Rows
	by    []*Expr
	// groups are in whatever order they were folded, and so are never handed out.
	groups *Rows
	// asSeen is set if that is the order in which they first appear.
	asSeen bool
	rows   *Rows
	// columns are the keys, the first position and the size.
	columns []*Expr
	keys    []*Expr
	// named lists the aggregates that have been asked for and not yet computed.
	named exprSet
	// folding is set during a pass.
	folding bool
	// sorted is the input in the order of the keys and the column last ranked.
	sorted map[*Expr]*Rows
	// ranks has what searches found of the column last ranked.
	ranks map[*Expr]map[groupRank]column.Scalar
}

// GroupBy groups r by one or more keys.
func (r *Rows) GroupBy(keys ...*Expr) *Grouping { return r.group(keys, keys) }

// Occurrences is GroupBy for a caller that never needs the keys, which are then not stored.
// Its Rows are in the order in which the groups first appear.
func (r *Rows) Occurrences(keys ...*Expr) *Grouping { return r.group(keys, nil) }

func (r *Rows) group(by, stored []*Expr) *Grouping {
	r.mustHave(by...)
	s := r.session
	return s.rows.get(identify("group").number(r.id).exprs(by).exprs(stored), func() *Rows {
		g := &Grouping{input: r, by: slices.Clone(by)}
		g.groups = s.newRows(Rows{producer: g, count: unknownCount})
		for _, typ := range append(typesOf(stored), column.Int64, column.Int64) {
			g.columns = append(g.columns, &Expr{session: s, id: s.nextID(), kind: producedExpr, home: g.groups, typ: typ})
		}
		g.keys = g.columns[:len(stored)]
		g.rows = g.groups.Sort(ascending(g.columns[:max(len(stored), 1)]...)...)
		return g.groups
	}).producer.(*Grouping)
}

// Rows has one row for each group, in ascending order of keys, missing ones last.
func (g *Grouping) Rows() *Rows { return g.rows }

// ByAppearance is Rows in the order in which the groups first appear in the input.
func (g *Grouping) ByAppearance() *Rows { return g.rows.Sort(SortKey{Expr: g.FirstPosition()}) }

// Key is the i-th key of each group.
func (g *Grouping) Key(i int) *Expr { return g.keys[i] }

// FirstPosition is the position in the input of each group's first row.
func (g *Grouping) FirstPosition() *Expr { return g.columns[len(g.keys)] }

// Size is the number of rows in each group.
func (g *Grouping) Size() *Expr { return g.columns[len(g.keys)+1] }

func (g *Grouping) session() *Session { return g.input.session }

// Aggregate is a column of Rows. All that have been asked for by the time one
// is needed are computed in the same pass.
func (g *Grouping) Aggregate(aggregate *Aggregate) *Expr {
	if string(aggregate.key) == string(Size().key) {
		return g.Size()
	}
	g.input.mustHave(aggregate.args...)
	key := identify("aggregate").number(g.rows.id).text(string(aggregate.key))
	e := g.session().intern(key, Expr{kind: producedExpr, home: g.groups, typ: aggregate.typ, aggregate: aggregate})
	if g.groups.kept[e] == nil {
		g.named.add(e)
	}
	return e
}

func (g *Grouping) produce(groups *Rows, wanted []*Expr) error {
	// An aggregate may take the broadcast of another, which then gets a pass of its own first.
	nested, columns := g.folding, slices.Concat(g.columns, g.named.list)
	if nested {
		columns = slices.Concat(g.columns, slices.DeleteFunc(slices.Clone(wanted), func(e *Expr) bool { return e.aggregate == nil }))
	}
	g.folding = true
	folded, asSeen, err := g.fold(columns)
	if g.folding = nested; err != nil {
		return err
	}
	if groups.kept == nil {
		g.asSeen = asSeen
	} else {
		// These columns must line up with those of an earlier pass, which may have spilled otherwise.
		if err := errors.Join(g.orderAsSeen(groups, g.asSeen), g.orderAsSeen(folded, asSeen)); err != nil {
			return err
		}
		g.asSeen = true
	}
	for e, values := range folded.kept {
		groups.keep(e, values)
	}
	if !nested {
		g.named = exprSet{}
	}
	return nil
}

// orderAsSeen sorts the kept columns of groups by first appearance, unless they are already.
func (g *Grouping) orderAsSeen(groups *Rows, already bool) error {
	if already {
		return nil
	}
	sorted := g.session().Range(groups.count)
	columns := keptColumns(groups)
	input := g.session().Range(groups.count)
	input.parent, input.depth, input.kept = g.groups, g.groups.depth+1, groups.kept
	if err := sortInto(sorted, input, ascending(g.FirstPosition()), columns, bounds{0, End}); err != nil {
		return err
	}
	groups.kept = sorted.kept
	return nil
}

func keptColumns(r *Rows) []*Expr {
	return slices.SortedFunc(maps.Keys(r.kept), func(a, b *Expr) int { return cmp.Compare(a.id, b.id) })
}

// fold makes one pass over the input, and returns rows that keep the given columns.
func (g *Grouping) fold(columns []*Expr) (folded *Rows, asSeen bool, err error) {
	var aggregates []*Aggregate
	for _, e := range columns[len(g.columns):] {
		aggregates = append(aggregates, e.aggregate)
	}
	s := g.session()
	h := newHashAggregation(g.by, typesOf(g.keys), aggregates, s.newTableBuilder(typesOf(columns)))
	defer h.out.discard()
	if tallied := g.tallied(); tallied != nil && len(aggregates) == 0 {
		h.takeTallies(tallied)
	} else if err := h.foldRows(g.input); err != nil {
		return nil, false, err
	}
	s.witnessGroups(job.GroupWitness{Rows: g.input.count, Groups: h.groups, SizeSum: h.sizeSum})
	folded = s.Range(h.groups)
	return folded, !h.spilled, h.out.keep(folded, columns)
}

// tallied returns the dictionary of the only key, if that has counted all of the input.
func (g *Grouping) tallied() *dictionary {
	values := g.input.keptAs(g.by[0])
	if len(g.keys) != 1 || values == nil || values.words == nil || slices.ContainsFunc(values.chunks, func(c chunk) bool { return c.packing.width == 0 }) {
		return nil
	}
	return values.words
}

// CountDistinct is the number of distinct values of e in each group. Missing
// values count as one if countMissing is set, and otherwise as none.
func (g *Grouping) CountDistinct(e *Expr, countMissing bool) *Expr {
	g.input.mustHave(e)
	return g.rows.Deferred(string(identify("distinct").flag(countMissing)), column.Int64, func(b *Builder) error {
		pairs := g.input.GroupBy(append(slices.Clone(g.by), e)...)
		groups := pairs.groups.GroupBy(pairs.keys[:len(g.by)]...) // counting needs the pairs in no order
		count := groups.Size()
		if !countMissing {
			count = groups.Aggregate(Count(pairs.keys[len(g.by)]))
		}
		return groups.rows.copyTo(b, count)
	}, e)
}
