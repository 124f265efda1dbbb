package polars

import (
	"fmt"
	"math"
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// over evaluates e in groups, and gives each row its group's result.
func (s *scope) over(c call, e *expr) []Column {
	if s.groups != nil {
		s.t.Abstain("over() is not supported inside a group")
	}
	frame, rows := *s.frame, s.frame.rows
	keys := mapped(s.onFrame(s.outputs(c.inputs("partition_by"), nil)), Column.values)
	if len(keys) == 0 {
		c.refuse("partition_by")
	}
	if order := c.arg("order_by"); order != nil {
		frame.rows = rows.Sort(s.sortKeys(c, rows, []Column{s.input(order)})...)
	}
	inner := *s
	inner.frame = &frame
	grouped := inner.groupedBy(keys)
	return mapped(grouped.expand(e, false), func(x Column) Column {
		x = grouped.spread(x, frame.rows).moved(func(e *engine.Expr) *engine.Expr { return restore(rows, frame.rows, e) })
		x.rows = rows
		return x
	})
}

// restore makes e, a column of a sort of rows, a column of rows.
func restore(rows, sorted *engine.Rows, e *engine.Expr) *engine.Expr {
	if rows.Has(e) {
		return e
	}
	return rows.Deferred("restore", e.Type(), func(b *engine.Builder) error {
		return sorted.Sort(engine.SortKey{Expr: rows.Position()}).Scan([]*engine.Expr{e}, func(batch *column.Batch) error {
			b.AppendVector(&batch.Columns[0])
			return nil
		})
	}, e)
}

// step gives the result for the next value of a group.
type step func(value column.Scalar) column.Scalar

// running walks each group of rows in some order, with a step that start makes afresh.
func (s *scope) running(name string, typ column.Type, rows *engine.Rows, e *engine.Expr, order []engine.SortKey, start func() step) *engine.Expr {
	group, sorted := e.Session().Literal(column.OfInt(0)), rows
	if s.groups != nil {
		group = s.groups.Broadcast(s.groups.FirstPosition())
		order = append([]engine.SortKey{{Expr: group}}, order...)
	}
	if order != nil {
		sorted = rows.Sort(order...)
	}
	return restore(rows, sorted, sorted.Deferred(name, typ, func(b *engine.Builder) error {
		current, next := int64(-1), step(nil)
		return sorted.Scan([]*engine.Expr{group, e}, func(batch *column.Batch) error {
			for row, id := range batch.Columns[0].Ints {
				if id != current {
					current, next = id, start()
				}
				b.Append(next(batch.Columns[1].At(row)))
			}
			return nil
		})
	}, group, e))
}

// ordinal numbers the rows of each group from 0.
func (s *scope) ordinal(rows *engine.Rows) *engine.Expr {
	if s.groups == nil {
		return rows.Position()
	}
	return s.running("ordinal", column.Int64, rows, rows.Position(), nil, func() step {
		n := int64(-1)
		return func(column.Scalar) column.Scalar {
			n++
			return column.OfInt(n)
		}
	})
}

func backwards(rows *engine.Rows, reversed bool) []engine.SortKey {
	if !reversed {
		return nil
	}
	return []engine.SortKey{{Expr: rows.Position(), Descending: true}}
}

// windowOperations give each row a value that depends on other rows of its group.
func windowOperations() []operation {
	operations := []operation{
		{"cum_sum", "", cumulative}, {"cum_min", "", cumulative}, {"cum_max", "", cumulative},
		{"cum_count", "", func(s *scope, c call, x Column) Column {
			return cumulative(s, c, x.with(Boolean, engine.Not(x.isNull())))
		}},
		{"forward_fill", "", func(s *scope, _ call, x Column) Column { return s.carry(x, false) }},
		{"backward_fill", "", func(s *scope, _ call, x Column) Column { return s.carry(x, true) }},
		{"shift", "n=, *, fill_value=", shift},
		{"diff", "n=", func(s *scope, c call, x Column) Column {
			s.require(x.dtype.low < 0 || x.dtype == UInt32 || x.dtype == Float64 || x.dtype.isMoment(), c.Callee(), x)
			if x.dtype == UInt32 {
				x.dtype = Int64
			}
			return s.binary(vm.Sub, x, shift(s, c, x))
		}},
		{"pct_change", "n=", func(s *scope, c call, x Column) Column {
			s.require(x.dtype.isNumeric(), c.Callee(), x)
			x = s.cast(x, Float64, true)
			before := shift(s, c, x)
			return s.binary(vm.TrueDiv, s.binary(vm.Sub, x, before), before)
		}},
		{"rank", "method=, *, descending=", rank},
		{"is_duplicated", "", func(s *scope, _ call, x Column) Column { return x.with(Boolean, s.repeated(x.rows, x.values())) }},
		{"is_unique", "", func(s *scope, _ call, x Column) Column {
			return x.with(Boolean, engine.Not(s.repeated(x.rows, x.values())))
		}},
		{"is_first_distinct", "", func(s *scope, _ call, x Column) Column { return x.with(Boolean, s.firstOf(x.rows, x.values())) }},
	}
	for _, statistic := range []string{"sum", "mean", "min", "max", "std"} {
		operations = append(operations, operation{"rolling_" + statistic, "window_size, *, min_samples=", rolling})
	}
	return mapped(operations, onRows)
}

// onRows makes an operation abstain on a constant or an aggregate.
func onRows(o operation) operation {
	return operation{o.name, o.params, func(s *scope, c call, x Column) Column {
		s.rowwise(c.Callee(), x)
		return o.apply(s, c, x)
	}}
}

// alike groups the rows of each group by further keys.
func (s *scope) alike(rows *engine.Rows, keys ...*engine.Expr) *engine.Grouping {
	return rows.GroupBy(slices.Concat(s.keys, keys)...)
}

func (s *scope) repeated(rows *engine.Rows, keys ...*engine.Expr) *engine.Expr {
	g := s.alike(rows, keys...)
	return engine.Compare(engine.Greater, g.Broadcast(g.Size()), rows.Session().Literal(column.OfInt(1)))
}

func (s *scope) firstOf(rows *engine.Rows, keys ...*engine.Expr) *engine.Expr {
	g := s.alike(rows, keys...)
	return engine.Compare(engine.Equal, g.Broadcast(g.FirstPosition()), rows.Position())
}

func cumulative(s *scope, c call, x Column) Column {
	name, d := c.Callee().Name, x.dtype
	adds := name == "cum_sum" || name == "cum_count"
	switch {
	case adds && d == Boolean:
		d = UInt32
	case adds && d.isInteger() && d.high < math.MaxInt32:
		d = Int64
	}
	s.require(d.isNumeric(), name, x)
	values := s.cast(x, d, true).expr
	if d == Float64 {
		values = s.finite(name, x)
	}
	result := s.running(name, d.physical, x.rows, values, nil, func() step {
		total, started := column.Scalar{Type: d.physical}, false
		return func(value column.Scalar) column.Scalar {
			switch {
			case value.Null:
				return value
			case adds:
				total.Int, total.Float = total.Int+value.Int, total.Float+value.Float
			case !started || (value.Int > total.Int || value.Float > total.Float) == (name == "cum_max"):
				total, started = value, true
			}
			return total
		}
	})
	if d.isInteger() {
		result = wrap(d, result)
	}
	return x.with(d, result)
}

// carry fills each null with the last value before it, or after it.
func (s *scope) carry(x Column, reversed bool) Column {
	s.rowwise("filling", x)
	return x.with(x.dtype, s.running("carry", x.dtype.stored(), x.rows, x.values(), backwards(x.rows, reversed), func() step {
		last := column.Null(x.dtype.stored())
		return func(value column.Scalar) column.Scalar {
			if !value.Null {
				last = value
			}
			return last
		}
	}))
}

// maxWindow bounds the values that a shift or a rolling statistic holds on the heap.
const maxWindow = 10_000

func shift(s *scope, c call, x Column) Column {
	n, typ := c.integer("n", 1), x.dtype.stored()
	if n < -maxWindow || n > maxWindow {
		c.refuse("n")
	}
	fill, distance := column.Null(typ), int(max(n, -n))
	if v := c.arg("fill_value"); v != nil {
		fill = s.scalarsFor(c.Callee(), x, []vm.Value{v})[0]
	}
	return x.with(x.dtype, s.running(fmt.Sprint("shift ", distance, fill), typ, x.rows, x.values(), backwards(x.rows, n < 0), func() step {
		var queue []column.Scalar
		return func(value column.Scalar) column.Scalar {
			if queue = append(queue, value); len(queue) <= distance {
				return fill
			}
			value, queue = queue[0], queue[1:]
			return value
		}
	}))
}

func rank(s *scope, c call, x Column) Column {
	how := c.choice("method", "average", "min", "max", "dense", "ordinal")
	s.require(!x.dtype.list && x.dtype != Categorical, c.Callee(), x)
	order := []engine.SortKey{{Expr: x.values(), Descending: c.flag("descending", false)}}
	least := s.running(fmt.Sprint("rank ", how == "dense", how == "ordinal"), column.Int64, x.rows, x.values(), order, func() step {
		var seen, current int64
		var last column.Scalar
		return func(value column.Scalar) column.Scalar {
			switch seen++; {
			case value.Null:
				return column.Null(column.Int64)
			case how == "dense" && value != last:
				current++
			case how == "ordinal" || value != last:
				current = seen
			}
			last = value
			return column.OfInt(current)
		}
	})
	if how != "average" && how != "max" {
		return x.with(UInt32, least)
	}
	ties := s.alike(x.rows, x.values())
	most := engine.Add(least, engine.Subtract(ties.Broadcast(ties.Size()), x.whole(1)))
	if how == "max" {
		return x.with(UInt32, most)
	}
	return x.with(Float64, engine.Divide(engine.Add(least, most), x.whole(2)))
}

func rolling(s *scope, c call, x Column) Column {
	name, size, d := c.Callee().Name, c.natural("window_size", 0), Float64
	least := c.natural("min_samples", size)
	if least == 0 || least > size || size > maxWindow || name == "rolling_std" && least < 2 {
		c.refuse("window_size or min_samples")
	}
	values := s.finite(name, x)
	if name != "rolling_mean" && name != "rolling_std" && x.dtype != Float64 {
		s.require(x.dtype == Int64 || x.dtype == UInt32, name, x)
		d, values = x.dtype, x.expr
	}
	result := s.running(fmt.Sprint(name, size, " ", least), d.physical, x.rows, values, nil, func() step {
		w := window{size: int(size), name: name}
		return func(value column.Scalar) column.Scalar {
			if w.push(value); w.present < least {
				return column.Null(d.physical)
			}
			return w.result(d.physical)
		}
	})
	if d.isInteger() {
		result = wrap(d, result)
	}
	return x.with(d, result)
}

// window holds the last values of a rolling statistic.
type window struct {
	name    string
	size    int
	values  []column.Scalar
	present int64
	// The sums are kept as values come and go, with Kahan's compensation for each direction.
	whole               int64
	sum, added, removed float64
}

func (w *window) accumulate(value column.Scalar, sign int64, compensation *float64) {
	if !value.Null {
		y := float64(float64(sign)*value.Float) - *compensation
		total := w.sum + y
		*compensation, w.sum = total-w.sum-y, total
		w.whole, w.present = w.whole+sign*value.Int, w.present+sign
	}
}

func (w *window) push(value column.Scalar) {
	if len(w.values) == w.size {
		w.accumulate(w.values[0], -1, &w.removed)
		if w.values = w.values[1:]; w.size == 1 {
			w.sum, w.added, w.removed = 0, 0, 0
		}
	}
	w.values = append(w.values, value)
	w.accumulate(value, 1, &w.added)
}

func (w *window) result(typ column.Type) column.Scalar {
	switch w.name {
	case "rolling_sum":
		return column.Scalar{Type: typ, Int: w.whole, Float: w.sum}
	case "rolling_mean":
		return column.OfFloat(w.sum / float64(w.present))
	case "rolling_std":
		var n, mean, squares float64
		for _, value := range w.values {
			if !value.Null {
				n++
				delta := value.Float - mean
				mean += delta / n
				squares += float64(delta * (value.Float - mean))
			}
		}
		return column.OfFloat(math.Sqrt(squares / (n - 1)))
	}
	best := column.Null(typ)
	for _, value := range w.values {
		if !value.Null && (best.Null || (value.Int > best.Int || value.Float > best.Float) == (w.name == "rolling_max")) {
			best = value
		}
	}
	return best
}
