package engine

import (
	"math"

	"github.com/skilleffect/skilleffect/internal/column"
)

// Rows is a lazy, ordered set of rows.
type Rows struct {
	session *Session
	id      uint64
	// parent is the rows whose columns are valid here too.
	parent *Rows
	depth  int
	count  int64 // unknownCount until a pass has counted

	// At most one of these says where the rows come from.
	source   *source
	mask     *Expr
	bounds   *bounds
	producer producer

	kept map[*Expr]*spool
	// reduced caches reductions by their identity.
	reduced map[string]any
}

const unknownCount = -1

// End, as the stop of a slice, means all remaining rows.
const End = math.MaxInt64

type bounds struct{ start, stop int64 }

// producer is an operator that must see all its input before it yields a row.
type producer interface {
	// produce counts r and keeps at least the given columns in it. It gives the
	// same rows in the same order every time.
	produce(r *Rows, columns []*Expr) error
}

func (s *Session) newRows(r Rows) *Rows {
	r.session, r.id = s, s.nextID()
	if r.parent != nil {
		r.depth = r.parent.depth + 1
	}
	return &r
}

func (r *Rows) derive(key identity, child Rows) *Rows {
	child.parent = r
	return r.session.rows.get(key.number(r.id), func() *Rows { return r.session.newRows(child) })
}

// Range is n new rows without columns. Give it some with Position or Attach.
func (s *Session) Range(n int64) *Rows { return s.newRows(Rows{count: n}) }

// Session is the session that r belongs to.
func (r *Rows) Session() *Session { return r.session }

// DerivesFrom reports whether r is ancestor, or made from it by Filter, Slice, Sort or Join.
func (r *Rows) DerivesFrom(ancestor *Rows) bool {
	for r.depth > ancestor.depth {
		r = r.parent
	}
	return r == ancestor
}

// Has reports whether e is valid on r.
func (r *Rows) Has(e *Expr) bool { return e.home == nil || r.DerivesFrom(e.home) }

func (r *Rows) mustHave(exprs ...*Expr) {
	for _, e := range exprs {
		if !r.Has(e) {
			panic("engine: a column used on rows that it does not belong to")
		}
		e.Type()
	}
}

// Position numbers the rows of r from 0. On rows derived from r it keeps those numbers.
func (r *Rows) Position() *Expr {
	return r.session.intern(identify("position").number(r.id), Expr{kind: positionExpr, home: r, typ: column.Int64})
}

// Filter is the rows where mask is true and not missing.
func (r *Rows) Filter(mask *Expr) *Rows {
	r.mustHave(mask)
	if mask.Type() != column.Bool {
		panic("engine: filter by a column of " + mask.Type().String())
	}
	return r.derive(identify("filter").number(mask.id), Rows{mask: mask, count: unknownCount})
}

// Slice is the rows at positions [start, stop), neither of which is negative.
// It reads no further than it must, and a short slice of a Sort is a top-k.
func (r *Rows) Slice(start, stop int64) *Rows {
	stop = max(start, stop)
	if start == 0 && stop == End {
		return r
	}
	return r.derive(identify("slice").number(uint64(start)).number(uint64(stop)), Rows{bounds: &bounds{start, stop}, count: unknownCount})
}

// KnownCount returns the number of rows if no data need be read to tell.
func (r *Rows) KnownCount() (n int64, ok bool) {
	if r.count != unknownCount {
		return r.count, true
	}
	if r.bounds != nil {
		if n, ok := r.parent.KnownCount(); ok || r.bounds.start == r.bounds.stop {
			r.count = min(r.bounds.stop, n) - min(r.bounds.start, n)
		}
	} else if _, sorted := r.producer.(*sorting); sorted {
		if n, ok := r.parent.KnownCount(); ok {
			r.count = n
		}
	}
	return max(r.count, 0), r.count != unknownCount
}

// Count is the number of rows.
func (r *Rows) Count() (int64, error) {
	if n, ok := r.KnownCount(); ok {
		return n, nil
	}
	if _, sorted := r.producer.(*sorting); sorted || r.bounds != nil && r.parent.isSorted() {
		_, err := r.parent.Count()
		n, _ := r.KnownCount()
		return n, err
	}
	if e := r.gapsDropped(); e != nil && r.parent.keptAs(e) != nil {
		r.count = r.parent.count - r.parent.keptAs(e).outline.missing()
		return r.count, nil
	}
	if unsorted, order := r.unsorted(nil); len(order) > 0 {
		n, err := unsorted.Count()
		if err == nil {
			r.count = n
		}
		return n, err
	}
	err := r.Scan(nil, func(*column.Batch) error { return nil })
	return r.count, err
}

// Keep computes columns in one pass and stores them, in the arena or in
// scratch, so that later uses on r do not read its input again.
func (r *Rows) Keep(exprs ...*Expr) error {
	r.mustHave(exprs...)
	p, err := r.plan(exprs)
	if err != nil {
		return err
	}
	var missing exprSet
	for _, e := range exprs {
		if r.kept[e] == nil {
			missing.add(e)
		}
	}
	if len(missing.list) == 0 && r.count != unknownCount {
		return nil
	}
	if r.source != nil {
		p.sunk = missing.list
	}
	table := r.session.newTableBuilder(typesOf(missing.list))
	defer table.discard()
	if err := p.run(missing.list, table.append); err != nil {
		return err
	}
	return table.keep(r, missing.list)
}

// keepInputs makes exprs computable from r alone. It keeps what they are
// computed from, which other expressions are likely to share.
func (r *Rows) keepInputs(exprs ...*Expr) error {
	if err := resolveLate(exprs); err != nil {
		return err
	}
	if _, counted := r.KnownCount(); counted && len(r.lacking(exprs)) == 0 {
		return nil
	}
	return r.Keep(r.lacking(exprs)...)
}

// lacking returns the columns that r needs from its parent or its operator to compute exprs.
func (r *Rows) lacking(exprs []*Expr) []*Expr {
	var lacking []*Expr
	for _, e := range leaves(exprs, r.keptHereOrAbove) {
		if r.kept[e] == nil && (e.kind != positionExpr && e.kind != storedExpr || e.home != r) {
			lacking = append(lacking, e)
		}
	}
	return lacking
}

func (r *Rows) keptHereOrAbove(e *Expr) bool {
	for ; r != nil; r = r.parent {
		if r.kept[e] != nil {
			return true
		}
	}
	return false
}

func (r *Rows) keep(e *Expr, values *spool) {
	if r.kept == nil {
		r.kept = map[*Expr]*spool{}
	}
	r.kept[e] = values
	r.count = values.rows
}

// Attach finishes b, which holds one value for each row, and makes it a column of r.
func (r *Rows) Attach(b *Builder) (*Expr, error) {
	e := &Expr{session: r.session, id: r.session.nextID(), kind: deferredExpr, home: r, typ: b.typ}
	return e, r.attachAs(e, b)
}

func (r *Rows) attachAs(e *Expr, b *Builder) error {
	values, err := b.finish()
	if err != nil {
		return err
	}
	n, err := r.Count()
	if err != nil {
		return err
	}
	if n != values.rows {
		panic("engine: an attached column differs in length from its rows")
	}
	r.keep(e, values)
	return nil
}

// Deferred is a column of r that fill computes when it is first needed, by
// appending one value for each row. This is how to add what is not row by row,
// such as a running sum. The name and inputs stand for fill, as in Apply.
func (r *Rows) Deferred(name string, result column.Type, fill func(*Builder) error, inputs ...*Expr) *Expr {
	key := identify("deferred").text(name).number(r.id).exprs(inputs)
	return r.session.intern(key, Expr{kind: deferredExpr, home: r, typ: result, fill: fill, args: inputs})
}

func (r *Rows) fillDeferred(e *Expr) error {
	b := r.session.NewBuilder(e.typ)
	defer b.Discard()
	if err := e.fill(b); err != nil {
		return err
	}
	return r.attachAs(e, b)
}

// Values is a small table given as columns of equal length. Types has the type of each.
func (s *Session) Values(types []column.Type, columns ...[]column.Scalar) (*Rows, []*Expr, error) {
	rows := s.Range(0)
	exprs := make([]*Expr, len(columns))
	for i, values := range columns {
		if i == 0 {
			rows.count = int64(len(values))
		}
		b := s.NewBuilder(types[i])
		for _, value := range values {
			b.Append(value)
		}
		var err error
		if exprs[i], err = rows.Attach(b); err != nil {
			return nil, nil, err
		}
	}
	return rows, exprs, nil
}

func typesOf(exprs []*Expr) []column.Type {
	types := make([]column.Type, len(exprs))
	for i, e := range exprs {
		types[i] = e.Type()
	}
	return types
}

// maxReduced stops a loop of distinct reductions from filling the heap.
const maxReduced = 512

func (r *Rows) remember(key identity, result any) {
	if r.reduced == nil || len(r.reduced) >= maxReduced {
		r.reduced = map[string]any{}
	}
	r.reduced[string(key)] = result
}
