package engine

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/job"
)

// Grouping is a set of rows divided by keys. Missing values are equal to each
// other and form a group; filter them out first to drop it.
type Grouping struct {
	input *Rows
	by    []*Expr
	rows  *Rows
	keys  []*Expr
	// named lists the aggregates that have been asked for and not yet computed.
	named exprSet
}

// GroupBy groups r by one or more keys.
func (r *Rows) GroupBy(keys ...*Expr) *Grouping {
	r.mustHave(keys...)
	s := r.session
	return s.rows.get(identify("group").number(r.id).exprs(keys), func() *Rows {
		g := &Grouping{input: r, by: slices.Clone(keys)}
		g.rows = s.newRows(Rows{producer: g, count: unknownCount})
		for i, key := range keys {
			g.keys = append(g.keys, &Expr{session: s, id: s.nextID(), kind: producedExpr, home: g.rows, typ: key.Type(), index: i})
		}
		return g.rows
	}).producer.(*Grouping)
}

// Rows has one row for each group, in ascending order of keys, missing ones last.
func (g *Grouping) Rows() *Rows { return g.rows }

// ByAppearance is Rows in the order in which the groups first appear in the input.
func (g *Grouping) ByAppearance() *Rows { return g.rows.Sort(SortKey{Expr: g.FirstPosition()}) }

// Key is the i-th key of each group.
func (g *Grouping) Key(i int) *Expr { return g.keys[i] }

// FirstPosition is the position in the input of each group's first row.
func (g *Grouping) FirstPosition() *Expr {
	return g.session().intern(identify("first position").number(g.rows.id), Expr{kind: producedExpr, home: g.rows, typ: column.Int64, index: len(g.keys)})
}

// Size is the number of rows in each group.
func (g *Grouping) Size() *Expr {
	return g.session().intern(identify("group size").number(g.rows.id), Expr{kind: producedExpr, home: g.rows, typ: column.Int64, index: len(g.keys) + 1})
}

func (g *Grouping) session() *Session { return g.input.session }

// Aggregate is a column of Rows. All that have been asked for by the time one
// is needed are computed in the same pass.
func (g *Grouping) Aggregate(aggregate *Aggregate) *Expr {
	g.input.mustHave(aggregate.args...)
	key := identify("aggregate").number(g.rows.id).text(string(aggregate.key))
	e := g.session().intern(key, Expr{kind: producedExpr, home: g.rows, typ: aggregate.typ, aggregate: aggregate})
	if g.rows.kept[e] == nil {
		g.named.add(e)
	}
	return e
}

func (g *Grouping) produce(r *Rows, _ []*Expr) error {
	var aggregates []*Aggregate
	for _, e := range g.named.list {
		aggregates = append(aggregates, e.aggregate)
	}
	kept := slices.Concat(g.keys, []*Expr{g.FirstPosition(), g.Size()}, g.named.list)
	unordered, columns, err := g.hashAggregate(aggregates, typesOf(kept))
	if err != nil {
		return err
	}
	defer unordered.freeKept()
	if err := sortInto(r, unordered, encodeKeys(ascending(columns[:len(g.keys)]...)), columns, kept, bounds{0, End}); err != nil {
		return err
	}
	g.named = exprSet{}
	return nil
}

// hashAggregate returns the groups in no particular order: keys, first position, size and aggregates.
func (g *Grouping) hashAggregate(aggregates []*Aggregate, types []column.Type) (*Rows, []*Expr, error) {
	s := g.session()
	h := &hashAggregation{session: s, keys: len(g.by), folder: newFolder(aggregates), out: s.newTableBuilder(types)}
	defer h.out.discard()
	inputs := slices.Concat([]*Expr{hashKey(g.by)}, g.by, h.folder.inputs)
	h.spilledTypes = append(typesOf(inputs), column.Int64)
	if err := h.run(func(fold foldFunc) error {
		return g.input.Scan(inputs, func(batch *column.Batch) error {
			fold(batch.Columns, nil)
			h.witness.Rows += int64(batch.Len)
			return nil
		})
	}); err != nil {
		return nil, nil, err
	}
	s.witnessGroups(job.GroupWitness{Rows: g.input.count, Groups: h.witness.Groups, SizeSum: h.witness.SizeSum})
	rows := s.Range(h.witness.Groups)
	columns := make([]*Expr, len(types))
	for i, b := range h.out.columns {
		var err error
		if columns[i], err = rows.Attach(b); err != nil {
			return nil, nil, err
		}
	}
	return rows, columns, nil
}

// freeKept returns the memory of temporary rows without waiting for the collector.
func (r *Rows) freeKept() {
	for _, values := range r.kept {
		if values.resident != nil {
			values.resident.free()
		}
	}
	r.kept = nil
}

// CountDistinct is the number of distinct values of e in each group. Missing
// values count as one if countMissing is set, and otherwise as none.
func (g *Grouping) CountDistinct(e *Expr, countMissing bool) *Expr {
	g.input.mustHave(e)
	return g.rows.Deferred(string(identify("distinct").flag(countMissing)), column.Int64, func(b *Builder) error {
		pairs := g.input.GroupBy(append(slices.Clone(g.by), e)...)
		groups := pairs.rows.GroupBy(pairs.keys[:len(g.by)]...)
		count := groups.Size()
		if !countMissing {
			count = groups.Aggregate(Count(pairs.keys[len(g.by)]))
		}
		return groups.rows.copyTo(b, count)
	}, e)
}
