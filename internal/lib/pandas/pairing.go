package pandas

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// lazily is the column of rows that compute returns when it is first used. The
// columns of a join or a concatenation that a program ignores are thus never parsed.
func lazily(rows *engine.Rows, compute func() *Column) *Column {
	var c *Column
	return LazyColumn(rows.Postponed(func() *engine.Expr {
		c = compute()
		return c.Expr
	}), func() Dtype { return c.Dtype() })
}

func nullLike(t *vm.Thread, e *engine.Expr) *engine.Expr { return literal(t, column.Null(e.Type())) }

// withGaps is a column of e, which holds values of dtype d except in the rows where absent is true.
func withGaps(t *vm.Thread, rows *engine.Rows, d Dtype, e, absent *engine.Expr) *Column {
	if c := NewColumn(d, e); withMissing(d) == d || !anyTrue(t, rows, absent) {
		return c
	}
	return NewColumn(d, e).widened(t, withMissing(d))
}

// side is one input of a join.
type side struct {
	rows *engine.Rows
	keys []*engine.Expr
	// kept says that its rows appear even without a match.
	kept bool
	// take gives one of its columns on the joined rows, where it is null for a row without a match.
	take func(*engine.Expr) *engine.Expr
	// groups holds on to the grouping by the keys, so that the join finds it computed.
	groups *engine.Grouping
}

func (s *side) unique(t *vm.Thread) bool {
	s.groups = s.rows.GroupBy(s.keys...)
	return count(t, s.groups.Rows()) == count(t, s.rows)
}

func (s *side) position() *engine.Expr { return s.take(s.rows.Position()) }

func (s *side) absent(t *vm.Thread) *engine.Expr { return engine.IsMissing(s.position()) }

// pairUp streams a and looks up b, whose rows without a match come last. It sets the take of both.
func pairUp(t *vm.Thread, a, b *side) *engine.Rows {
	join, err := a.rows.Join(a.keys, b.rows, b.keys, a.kept)
	t.Check(err)
	a.take = func(e *engine.Expr) *engine.Expr { return e }
	b.take = func(e *engine.Expr) *engine.Expr {
		if e == b.rows.Position() {
			return join.RightPosition
		}
		return join.Right(e)
	}
	if !b.kept {
		return join.Rows
	}
	lone := b.rows.Filter(engine.IsMissing(b.rows.Find(a.rows.GroupBy(a.keys...), b.keys...)))
	rows, matched := engine.Stack(join.Rows, lone), b.take
	a.take = func(e *engine.Expr) *engine.Expr { return rows.Stacked(e, nullLike(t, e)) }
	b.take = func(e *engine.Expr) *engine.Expr { return rows.Stacked(matched(e), e) }
	return rows
}

// joinedRows pairs two sides in the order of the first, after that of the keys if sorted is set.
func joinedRows(t *vm.Thread, first, second *side, sorted bool) *engine.Rows {
	var order []*engine.Expr
	var rows *engine.Rows
	switch {
	case second.unique(t):
		rows = pairUp(t, first, second)
	case first.unique(t):
		// The side with repeated keys is the long one, so it streams and is then sorted once.
		rows = pairUp(t, second, first)
		order = append(order, first.position())
	default:
		rows = pairUp(t, first, second)
	}
	if !first.kept && !second.kept && !sorted && !second.unique(t) {
		t.Defer(func() { requireOrderlyJoin(t, rows, first, second) })
	}
	if sorted {
		for i := len(first.keys) - 1; i >= 0; i-- {
			order = slices.Insert(order, 0, engine.Coalesce(first.take(first.keys[i]), second.take(second.keys[i])))
		}
	}
	if order == nil {
		return rows
	}
	return rows.Sort(ascending(order...)...)
}

// requireOrderlyJoin abstains where pandas shuffles an inner join: when the rows
// gained by repeated matches happen to be as many as those lost without one.
func requireOrderlyJoin(t *vm.Thread, rows *engine.Rows, left, right *side) {
	if n := count(t, rows); n == count(t, left.rows) && anyTrue(t, left.rows, engine.IsMissing(left.rows.Find(right.rows.GroupBy(right.keys...), left.keys...))) {
		t.AbstainHint("pass sort=True", "the order of this inner join, which has as many rows as its left side by chance, is not supported")
	}
}
