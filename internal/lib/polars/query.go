package polars

import (
	"cmp"
	"math"
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// columnQueries choose, compute and name columns.
func (m *frameMembers) columnQueries() {
	m.query("select", "*exprs, **named_exprs", func(c call, f *Frame) *Frame {
		s := f.scope(c.t)
		return s.selected(s.outputs(flatten(c.t, c.Rest), c.Keywords))
	})
	m.query("with_columns", "*exprs, **named_exprs", func(c call, f *Frame) *Frame {
		s := f.scope(c.t)
		return f.updated(c.t, s.onFrame(s.outputs(flatten(c.t, c.Rest), c.Keywords)))
	})
	m.query("drop", "*columns", func(c call, f *Frame) *Frame {
		dropped := c.names("")
		for _, name := range dropped {
			if f.find(name) < 0 {
				NotFound(c.t, name, f.names())
			}
		}
		return f.holding(c.t, f.rows, f.without(dropped))
	})
	m.query("rename", "mapping", rename)
	m.query("clone", "", func(_ call, f *Frame) *Frame { return f.on(f.rows) })
	m.query("cast", "dtypes, *, strict=", func(c call, f *Frame) *Frame {
		var columns []Column
		for name, v := range typed[*vm.Dict](c, "dtypes", nil).All() {
			d, ok := AsDtype(v)
			if !ok || name.Type() != vm.StrType {
				c.refuse("dtypes")
			}
			columns = append(columns, f.scope(c.t).cast(f.column(c.t, string(name.(vm.Str))), d, c.flag("strict", true)))
		}
		return f.updated(c.t, columns)
	})
	m.query("with_row_index", "name=, offset=", func(c call, f *Frame) *Frame {
		index := engine.Add(f.rows.Position(), c.t.Engine().Literal(column.OfInt(c.natural("offset", 0))))
		return f.holding(c.t, f.rows, append([]Column{NewColumn(c.text("name", "index"), UInt32, index)}, f.columns...))
	})
	m.query("fill_null", "value=, strategy=", fillFrame)
	for _, o := range aggregations() {
		if slices.Contains([]string{"null_count", "count", "min", "max", "sum", "mean", "median", "std"}, o.name) {
			m.query(o.name, o.params, func(c call, f *Frame) *Frame {
				s := f.scope(c.t)
				return s.selected(mapped(f.all(c.t), func(x Column) Column { return o.apply(s, c, x) }))
			})
		}
	}
}

// selected is the frame of some results, which has one row unless one of them has more.
func (s *scope) selected(columns []Column) *Frame {
	columns = s.align(columns...)
	rows := s.results()
	if len(columns) > 0 && columns[0].rows != nil {
		rows = columns[0].rows
	}
	return s.frame.holding(s.t, rows, columns)
}

// updated replaces the columns that have these names, and appends the others.
func (f *Frame) updated(t *vm.Thread, changes []Column) *Frame {
	columns, seen := slices.Clone(f.columns), map[string]bool{}
	for _, x := range changes {
		if seen[x.name] {
			t.Abstain("the name %q is given to more than one new column; rename one with alias", x.name)
		}
		if seen[x.name] = true; f.find(x.name) >= 0 {
			columns[f.find(x.name)] = x
		} else {
			columns = append(columns, x)
		}
	}
	return f.holding(t, f.rows, columns)
}

func (f *Frame) without(names []string) []Column {
	return slices.DeleteFunc(slices.Clone(f.columns), func(x Column) bool { return slices.Contains(names, x.name) })
}

func rename(c call, f *Frame) *Frame {
	columns := slices.Clone(f.columns)
	for from, to := range typed[*vm.Dict](c, "mapping", nil).All() {
		if from.Type() != vm.StrType || to.Type() != vm.StrType {
			c.refuse("mapping")
		}
		i := f.find(string(from.(vm.Str)))
		if i < 0 {
			NotFound(c.t, string(from.(vm.Str)), f.names())
		}
		columns[i].name = string(to.(vm.Str))
	}
	return f.holding(c.t, f.rows, columns)
}

// fillFrame fills the columns whose type suits the value.
func fillFrame(c call, f *Frame) *Frame {
	s := f.scope(c.t)
	var filled []Column
	for _, x := range f.all(c.t) {
		suits := true
		if c.Has(0) {
			value := constant(c.t, c.At[0])
			s.require(x.dtype != nullType && (value.dtype.isNumeric() || value.dtype == String), c.Callee(), x)
			suits = value.dtype.isNumeric() && x.dtype.isNumeric() || value.dtype == String && x.dtype.isText()
		}
		if suits {
			filled = append(filled, fillNull(s, c, x))
		}
	}
	return f.updated(c.t, filled)
}

// rowQueries choose and order rows.
func (m *frameMembers) rowQueries() {
	m.query("filter", "*predicates, **constraints", func(c call, f *Frame) *Frame {
		s := f.scope(c.t)
		return f.on(f.rows.Filter(s.spread(s.predicate(c), f.rows).expr))
	})
	m.query("drop_nulls", "subset=", func(c call, f *Frame) *Frame {
		var gap *engine.Expr
		for _, x := range f.subset(c) {
			gap = engine.Or(cmp.Or(gap, x.isNull()), x.isNull())
		}
		return f.on(f.rows.Filter(engine.Not(gap)))
	})
	m.query("sort", "by, *more_by, descending=, nulls_last=, maintain_order=", func(c call, f *Frame) *Frame {
		s := f.scope(c.t)
		return f.on(f.rows.Sort(s.sortKeys(c, f.rows, s.outputs(c.inputs("by"), nil))...))
	})
	for _, name := range []string{"head", "limit", "tail"} {
		m.query(name, "n=", func(c call, f *Frame) *Frame {
			return f.on(f.scope(c.t).part(f.rows, c.natural("n", 5), name == "tail"))
		})
	}
	m.query("slice", "offset, length=", func(c call, f *Frame) *Frame {
		start, length := c.natural("offset", 0), int64(math.MaxUint32)
		if c.Has(1) {
			length = c.natural("length", 0)
		}
		return f.on(f.rows.Slice(start, start+length))
	})
	m.query("reverse", "", func(_ call, f *Frame) *Frame { return f.on(f.rows.Sort(backwards(f.rows, true)...)) })
	for _, name := range []string{"top_k", "bottom_k"} {
		m.query(name, "k, *, by, reverse=", func(c call, f *Frame) *Frame {
			s := f.scope(c.t)
			keys := s.sortKeys(c, f.rows, s.outputs(c.inputs("by"), nil))
			for i, reversed := range c.flags("reverse", len(keys)) {
				keys[i].Descending, keys[i].MissingFirst = reversed != (name == "top_k"), false
			}
			return f.on(f.rows.Sort(keys...).Slice(0, c.natural("k", 0)))
		})
	}
	m.query("unique", "subset=, *, keep=, maintain_order=", unique)
}

func unique(c call, f *Frame) *Frame {
	s, keys := f.scope(c.t), mapped(f.subset(c), Column.values)
	g := f.rows.GroupBy(keys...)
	switch keep := c.choice("keep", "any", "first", "last", "none"); {
	case keep == "none":
		return f.on(f.rows.Filter(engine.Not(s.repeated(f.rows, keys...))))
	case keep == "last":
		return f.on(f.rows.Filter(engine.Compare(engine.Equal, g.Broadcast(g.Aggregate(engine.Max(f.rows.Position()))), f.rows.Position())))
	case c.arg("subset") == nil && !slices.ContainsFunc(f.columns, func(x Column) bool { return x.dtype == Float64 }):
		// Equal keys are identical unless they are zeros of both signs.
		return f.holding(c.t, g.ByAppearance(), keyColumns(g, f.columns))
	}
	return f.on(f.rows.Filter(s.firstOf(f.rows, keys...)))
}
