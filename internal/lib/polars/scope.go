package polars

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// scope is where an expression is evaluated: on a frame's rows, as a whole or in groups.
type scope struct {
	t     *vm.Thread
	frame *Frame
	keys  []*engine.Expr
	// groups is nil for the whole frame.
	groups *engine.Grouping
	// hidden names the keys, which a wildcard leaves out.
	hidden []string
	// computedKeys says that some key is not a column, so a wildcard has no sure meaning.
	computedKeys bool
	// unsure says that polars may not compute every row, so a bad value need not raise.
	unsure bool
	// eager says that a reduction is wanted at once.
	eager bool
}

func (f *Frame) scope(t *vm.Thread) *scope { return &scope{t: t, frame: f, unsure: f.lazy} }

func (s *scope) groupedBy(keys []*engine.Expr) *scope {
	grouped := *s
	grouped.keys, grouped.groups = keys, s.frame.rows.GroupBy(keys...)
	return &grouped
}

// reductions are the aggregates of whole frames that have been named and not yet computed.
type reductions struct {
	one     *engine.Rows
	pending map[*engine.Rows][]*engine.Aggregate
	made    int
}

func (s *scope) reductions() *reductions {
	return vm.Local(s.t, (*reductions)(nil), func() *reductions {
		return &reductions{one: s.t.Engine().Range(1), pending: map[*engine.Rows][]*engine.Aggregate{}}
	})
}

// results has a row for each group.
func (s *scope) results() *engine.Rows {
	if s.groups != nil {
		return s.groups.Rows()
	}
	return s.reductions().one
}

// perGroup is a column of results, which compute gives for a grouping of rows.
// If those are filtered, a group may be absent from them, and is then null.
func (s *scope) perGroup(rows *engine.Rows, compute func(*engine.Grouping) *engine.Expr) *engine.Expr {
	if rows == s.frame.rows {
		return compute(s.groups)
	}
	own, keys := rows.GroupBy(s.keys...), make([]*engine.Expr, len(s.keys))
	for i := range keys {
		keys[i] = s.groups.Key(i)
	}
	return s.results().Gather(own.Rows(), compute(own), s.results().Find(own, keys...))
}

// fold is an aggregate of rows, as a column of results. Those of one frame share a pass.
func (s *scope) fold(rows *engine.Rows, typ column.Type, aggregate *engine.Aggregate) *engine.Expr {
	if s.groups != nil {
		return s.perGroup(rows, func(g *engine.Grouping) *engine.Expr { return g.Aggregate(aggregate) })
	}
	r := s.reductions()
	r.pending[rows] = append(r.pending[rows], aggregate)
	r.made++
	return r.one.Deferred(fmt.Sprint("reduction ", r.made), typ, func(b *engine.Builder) error {
		values, err := rows.Reduce(append(r.pending[rows], aggregate)...)
		if delete(r.pending, rows); err == nil {
			b.Append(values[len(values)-1])
		}
		return err
	})
}

// scalar computes a constant, or a reduction of the whole frame.
func (s *scope) scalar(e *engine.Expr) column.Scalar {
	if value, ok := e.Literal(); ok {
		return value
	}
	return must(s.reductions().one.Collect(e))(s.t)[0][0]
}

// spread puts x on rows: it repeats a constant or a reduction, and pairs other rows by position.
func (s *scope) spread(x Column, rows *engine.Rows) Column {
	switch {
	case x.rows == nil || x.rows == rows:
	case x.reduced && s.groups != nil:
		x = x.moved(s.groups.Broadcast)
	case x.reduced:
		x = x.moved(func(e *engine.Expr) *engine.Expr { return x.literal(s.scalar(e)) })
	case s.groups == nil && count(s.t, x.rows) == count(s.t, rows):
		x = x.moved(func(e *engine.Expr) *engine.Expr { return rows.Gather(x.rows, e, rows.Position()) })
	default:
		s.t.Abstain("polars columns of different lengths or orders cannot be combined here")
	}
	x.rows, x.reduced = rows, false
	return x
}

// align puts columns on the same rows.
func (s *scope) align(columns ...Column) []Column {
	if i := slices.IndexFunc(columns, func(x Column) bool { return x.rows != nil && !x.reduced }); i >= 0 {
		return mapped(columns, func(x Column) Column { return s.spread(x, columns[i].rows) })
	}
	if !slices.ContainsFunc(columns, func(x Column) bool { return x.reduced }) {
		return slices.Clone(columns)
	}
	return mapped(columns, func(x Column) Column {
		x.rows, x.reduced = s.results(), true
		return x
	})
}

// onFrame puts columns on the frame's rows.
func (s *scope) onFrame(columns []Column) []Column {
	return mapped(columns, func(x Column) Column { return s.spread(x, s.frame.rows) })
}

// anywhere reports whether a Bool column is true in one of x's rows.
func (s *scope) anywhere(x Column, mask *engine.Expr) bool {
	return must(cmp.Or(x.rows, s.reductions().one).Reduce(engine.IntSum(mask)))(s.t)[0].Int > 0
}

// invalid raises for a value that a strict operation does not take.
func (s *scope) invalid(format string, args ...any) {
	if s.unsure {
		s.t.Abstain(format+", on which polars may raise", args...)
	}
	s.t.RaiseInexact(invalidOperationError, format, args...)
}

// require abstains unless an operation is supported on x.
func (s *scope) require(ok bool, what any, x Column) {
	if !ok {
		s.t.Abstain("%v is not supported on the %s column %q", what, x.dtype, x.name)
	}
}

// rowwise abstains unless x has a value for each of some rows.
func (s *scope) rowwise(what any, x Column) {
	if x.rows == nil || x.reduced {
		s.t.Abstain("%v is not supported on a constant or an aggregate", what)
	}
}

// value evaluates an argument in which a string is itself.
func (s *scope) value(v vm.Value) Column { return s.single(s.expand(v, false)) }

// input evaluates an argument in which a string names a column.
func (s *scope) input(v vm.Value) Column { return s.single(s.expand(v, true)) }

func (s *scope) single(columns []Column) Column {
	if len(columns) != 1 {
		s.t.Abstain("an expression for %d columns is not supported here", len(columns))
	}
	return columns[0]
}

func (s *scope) expand(v vm.Value, stringsAreNames bool) []Column {
	s.t.Descend()
	defer s.t.Ascend()
	switch v := v.(type) {
	case expressive:
		return v.expression().evaluate(s)
	case *series:
		if s.groups != nil {
			s.t.Abstain("a Series is not supported inside a group")
		}
		return []Column{v.Column}
	case vm.Str:
		if stringsAreNames {
			return s.lookup(string(v))
		}
	}
	return []Column{constant(s.t, v)}
}

// outputs evaluates the positional and keyword arguments of select and its like.
func (s *scope) outputs(values []vm.Value, keywords []vm.Keyword) (columns []Column) {
	for _, v := range values {
		columns = append(columns, s.expand(v, true)...)
	}
	for _, keyword := range keywords {
		columns = append(columns, s.input(keyword.Value).named(keyword.Name))
	}
	return columns
}

// predicate is the conjunction of the arguments of filter or when.
func (s *scope) predicate(c call) Column {
	parts := s.outputs(flatten(s.t, c.Rest), nil)
	if len(parts) != len(flatten(s.t, c.Rest)) || len(parts)+len(c.Keywords) == 0 {
		c.refuse("its predicates")
	}
	for _, keyword := range c.Keywords {
		parts = append(parts, s.compare(vm.Eq, s.input(vm.Str(keyword.Name)), s.value(keyword.Value)))
	}
	all := parts[0]
	s.require(all.dtype == Boolean, "a condition", all)
	for _, part := range parts[1:] {
		all = s.logic(vm.And, all, part)
	}
	return all
}

func isPattern(name string) bool {
	return name == "*" || strings.HasPrefix(name, "^") && strings.HasSuffix(name, "$")
}

// lookup finds the columns for a name, a wildcard or a pattern.
func (s *scope) lookup(name string) []Column {
	switch {
	case name == "*":
		return s.matching(func(Column) bool { return true })
	case isPattern(name):
		p := compile(s.t, name)
		return s.matching(func(x Column) bool {
			s.t.Check(p.check(x.name))
			return p.MatchString(x.name)
		})
	}
	return []Column{s.frame.column(s.t, name)}
}

func (s *scope) matching(keep func(Column) bool) (columns []Column) {
	if s.computedKeys {
		s.t.Abstain("choosing several columns at once is not supported in groups by a computed key")
	}
	for _, x := range s.frame.columns {
		if keep(x) && !slices.Contains(s.hidden, x.name) {
			columns = append(columns, s.frame.column(s.t, x.name))
		}
	}
	return columns
}
