package pandas

import (
	"fmt"
	"math"
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// partition is rows in consecutive groups, along each of which something runs.
type partition struct {
	whole, rows *engine.Rows
	// starts marks the first row of each group. It is nil if the rows are not grouped.
	starts *engine.Expr
}

func undivided(rows *engine.Rows) partition { return partition{whole: rows, rows: rows} }

// keyed is the rows that belong to a group, and their keys.
func (g *groupBy) keyed(t *vm.Thread) (*engine.Rows, []*engine.Expr) {
	rows, keys := g.index.Rows, keysOf(t, g.index.Rows, g.keys)
	for i, key := range keys {
		if g.dropna && withMissing(g.keys[i].Dtype()) == g.keys[i].Dtype() {
			rows = rows.Filter(engine.Not(engine.IsMissing(key)))
		}
	}
	return rows, keys
}

// partition sorts the rows by group, and then by further keys. It keeps the columns that will be used.
func (g *groupBy) partition(t *vm.Thread, used []*Column, then ...engine.SortKey) partition {
	rows, keys := g.keyed(t)
	rows = rows.Sort(append(ascending(keys...), then...)...)
	t.Check(rows.Keep(slices.Concat(keys, exprsOf(used), []*engine.Expr{g.index.Rows.Position()})...))
	return partition{g.index.Rows, rows, rows.Starts(keys...)}
}

// restored puts a column back in the original order, with gaps for the rows of no group.
func (p partition) restored(t *vm.Thread, c *Column) *Column {
	if p.rows == p.whole {
		return c
	}
	if count(t, p.rows) < count(t, p.whole) {
		c = c.widened(t, withMissing(c.Dtype()))
	}
	return NewColumn(c.Dtype(), putBack(p.rows, p.whole, c.Expr))
}

// runner turns the values of one group after another into as many results. It
// may hold some back until end, which is called after each group and starts afresh.
type runner struct {
	step func(v *column.Vector, row int)
	end  func()
}

// run is the column that a runner makes of e. The name stands for the runner.
func (p partition) run(name string, result column.Type, e *engine.Expr, start func(out *engine.Builder) runner) *engine.Expr {
	inputs := []*engine.Expr{e}
	if p.starts != nil {
		inputs = append(inputs, p.starts)
	}
	return p.rows.Deferred(name, result, func(out *engine.Builder) error {
		r := start(out)
		r.end()
		err := p.rows.Scan(inputs, func(batch *column.Batch) error {
			for row := range batch.Len {
				if p.starts != nil && batch.Columns[1].Bools[row] {
					r.end()
				}
				r.step(&batch.Columns[0], row)
			}
			return nil
		})
		r.end()
		return err
	}, inputs...)
}

// ordinal numbers the rows of each group from 0.
func (p partition) ordinal(t *vm.Thread) *engine.Expr {
	return p.run("ordinal", column.Int64, intLiteral(t, 0), func(out *engine.Builder) runner {
		var n int64
		return runner{func(*column.Vector, int) { out.Append(column.OfInt(n)); n++ }, func() { n = 0 }}
	})
}

func accumulate[T int64 | float64](name string, total, x T) T {
	switch {
	case name == "cumsum":
		return total + x
	case name == "cumprod":
		return total * x
	case name == "cummax" && x > total, name == "cummin" && x < total:
		return x
	}
	return total
}

// cumulative is cumsum, cumprod, cummax or cummin, which skip missing values and leave them missing.
func (p partition) cumulative(t *vm.Thread, c *Column, name string) *Column {
	if c.Dtype() == numpy.Bool && name == "cumsum" {
		c = c.widened(t, numpy.Int64)
	}
	// By group, pandas adds floats with Kahan's compensation.
	compensated := name == "cumsum" && p.starts != nil && c.Dtype() == numpy.Float64
	if !isPlainNumber(c.Dtype()) || compensated && anyTrue(t, p.rows, infinite(c.Expr)) {
		t.Abstain("%s is not supported on these values of dtype %s", name, c.Dtype())
	}
	return NewColumn(c.Dtype(), p.run(name, c.Expr.Type(), c.Expr, func(out *engine.Builder) runner {
		var total column.Scalar
		var sum kahan
		var begun bool
		return runner{end: func() { total, sum, begun = column.Scalar{}, kahan{}, false }, step: func(v *column.Vector, row int) {
			switch x := v.At(row); {
			case x.Null:
				if out.Append(x); name == "cumsum" && !begun {
					total, begun = column.OfFloat(0), true
				} else if name == "cumsum" {
					total.Float += 0 // makes -0.0 positive
				}
				return
			case compensated:
				total, begun = column.OfFloat(sum.plus(total.Float, x.Float)), true
			case !begun:
				total, begun = x, true
			default:
				total.Int, total.Float = accumulate(name, total.Int, x.Int), accumulate(name, total.Float, x.Float)
			}
			out.Append(total)
		}}
	}))
}

func infinite(e *engine.Expr) *engine.Expr {
	return engine.Map("infinite", e, func(x float64) bool { return math.IsInf(x, 0) })
}

// kahan is the rounding error that a compensated sum carries.
type kahan struct{ lost float64 }

func (k *kahan) plus(total, x float64) float64 {
	y := x - k.lost
	sum := total + y
	k.lost = sum - total - y
	return sum
}

// bridged fills each run of missing values from the values around it, of which either may be missing.
func (p partition) bridged(c *Column, name string, fill func(before, after column.Scalar, i, gap int64) column.Scalar) *Column {
	if withMissing(c.Dtype()) != c.Dtype() {
		return c
	}
	null := column.Null(c.Expr.Type())
	return NewColumn(c.Dtype(), p.run(name, null.Type, c.Expr, func(out *engine.Builder) runner {
		before, gap := null, int64(0)
		bridge := func(after column.Scalar) {
			for i := range gap {
				out.Append(fill(before, after, i, gap))
			}
			before, gap = after, 0
		}
		return runner{end: func() { bridge(null) }, step: func(v *column.Vector, row int) {
			if v.Missing(row) {
				gap++
				return
			}
			bridge(v.At(row))
			out.Append(before)
		}}
	}))
}

// carried is ffill or bfill.
func (c call) carried(p partition, values *Column, name string) *Column {
	limit := int64(c.limit("limit", math.MaxInt))
	if c.arg("limit") == nil {
		limit = math.MaxInt64
	}
	if values.Dtype() == numpy.Object && kindsIn(c.t, p.rows, values)&kindNone != 0 {
		c.t.Abstain("%s is not supported on a column that holds None", name)
	}
	values = NewColumn(values.Dtype(), values.present())
	return p.bridged(values, fmt.Sprint(name, limit), func(before, after column.Scalar, i, gap int64) column.Scalar {
		switch {
		case name == "ffill" && i < limit:
			return before
		case name == "bfill" && gap-i <= limit:
			return after
		}
		return column.Null(before.Type)
	})
}

func interpolate(c call, x table) vm.Value {
	c.choice("method", "linear")
	both := c.choice("limit_direction", "forward", "both") == "both"
	return c.finishSelf(x, mapColumns(x, func(values *Column) *Column {
		if d := values.Dtype(); !isPlainNumber(d) || d == numpy.Float64 && anyTrue(c.t, x.index().Rows, infinite(values.Expr)) {
			c.t.Abstain("interpolate is not supported on these values of dtype %s", d)
		}
		return undivided(x.index().Rows).bridged(values, fmt.Sprint("interpolate", both), func(before, after column.Scalar, i, gap int64) column.Scalar {
			switch {
			case before.Null && both:
				return after
			case before.Null || after.Null:
				return before
			}
			return column.OfFloat(float64((after.Float-before.Float)/float64(gap+1)*float64(i+1)) + before.Float)
		})
	}))
}

// shifted is shift within each group.
func (p partition) shifted(t *vm.Thread, c *Column, periods int64) *Column {
	moved, ordinal := shifted(t, p.rows, c, periods), ints(p.ordinal(t))
	source := engine.Add(shifted(t, p.rows, ordinal, periods).Expr, floatLiteral(t, float64(periods)))
	return NewColumn(moved.Dtype(), engine.IfElse(engine.Compare(engine.Equal, source, ordinal.asFloats(t)), moved.Expr, nullLike(t, moved.Expr)))
}

// alongGroups applies f to each selected column, and gives the results the original order.
func (g *groupBy) alongGroups(t *vm.Thread, f func(partition, *Column) *Column) table {
	x := g.values(t)
	p := g.partition(t, x.columns())
	return x.with(g.index, mapped(x.columns(), func(c *Column) *Column { return p.restored(t, f(p, c)) }))
}

func (m *members) partitions() {
	for _, name := range []string{"cumsum", "cumprod", "cummax", "cummin"} {
		m.transform(name, "", func(c call, x table) vm.Value {
			return mapColumns(x, func(values *Column) *Column { return undivided(x.index().Rows).cumulative(c.t, values, name) })
		})
		m.onGroupBy(name, "", func(c call, g *groupBy) vm.Value {
			return g.alongGroups(c.t, func(p partition, values *Column) *Column { return p.cumulative(c.t, values, name) })
		})
	}
	for _, name := range []string{"ffill", "bfill"} {
		m.transform(name, "*, inplace=, limit=", func(c call, x table) vm.Value {
			return c.finishSelf(x, mapColumns(x, func(values *Column) *Column { return c.carried(undivided(x.index().Rows), values, name) }))
		})
		m.onGroupBy(name, "limit=", func(c call, g *groupBy) vm.Value {
			return g.alongGroups(c.t, func(p partition, values *Column) *Column { return c.carried(p, values, name) })
		})
	}
	m.transform("interpolate", "method=, *, inplace=, limit_direction=", interpolate)
	shift := func(c call, g *groupBy) vm.Value {
		return g.alongGroups(c.t, func(p partition, values *Column) *Column {
			return p.shifted(c.t, values, int64(c.integer("periods", 1)))
		})
	}
	m.onGroupBy("shift", "periods=", shift)
	m.onGroupBy("diff", "periods=", func(c call, g *groupBy) vm.Value { return vm.Binary(c.t, vm.Sub, g.values(c.t), shift(c, g)) })
	m.onGroupBy("pct_change", "periods=", func(c call, g *groupBy) vm.Value {
		return vm.Binary(c.t, vm.Sub, vm.Binary(c.t, vm.TrueDiv, g.values(c.t), shift(c, g)), vm.Int(1))
	})
}
