package pandas

import (
	"fmt"
	"math"
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/vm"
)

var windowType = &vm.Type{Module: "pandas.api.typing", Name: "Rolling", Vague: true}

// window is what rolling and expanding return.
type window struct {
	of table
	// groups is nil unless the window starts again in each group.
	groups *groupBy
	// size is 0 for a window that only grows. Ahead is how many of its rows follow the current one.
	size, ahead, least int
}

func (*window) Type() *vm.Type { return windowType }

func (w *window) GetItem(t *vm.Thread, key vm.Value) vm.Value {
	if !isFrame(w.of) || !isScalar(key) && key.Type() != vm.ListType {
		t.Abstain("this selection from a window is not supported")
	}
	selected := *w
	selected.of = vm.GetItem(t, w.of, key).(table)
	return &selected
}

func (c call) window(x table, g *groupBy) *window {
	w := &window{of: onRows(x, x.index()), groups: g, size: c.integer("window", 0)}
	if w.least = max(w.size, 1); c.arg("min_periods") != nil {
		w.least = c.integer("min_periods", 0)
	}
	switch rolling := c.raw("window") != nil; {
	case rolling && w.size < 1:
		c.unsupported("window")
	case w.least < 0 || rolling && w.least > w.size:
		c.unsupported("min_periods")
	case c.flag("center", false):
		w.ahead = (w.size - 1) / 2
	}
	return w
}

// slide runs a statistic along each group. Only the values in the window are on the heap.
func (w *window) slide(out *engine.Builder, fresh func() statistic) runner {
	var stat statistic
	var held []float64
	var seen, written, present int
	add := func(x float64, by int, update func(float64)) {
		if !math.IsNaN(x) {
			present += by
			update(x)
		}
	}
	drop := func() {
		add(held[0], -1, stat.remove)
		held = held[1:]
	}
	write := func() {
		if s, ok := stat.(*movingVariance); ok && s.unstable && w.size > 0 {
			s.restart(held)
		}
		x, enough := stat.value(present), present >= w.least
		if _, counts := stat.(movingCount); counts {
			enough = seen >= w.least && (w.size == 0 || len(held) >= w.least)
		}
		if written++; !enough {
			x = math.NaN()
		}
		out.Append(column.OfFloat(x))
	}
	return runner{step: func(v *column.Vector, row int) {
		if w.size == 1 {
			stat, held, present = fresh(), held[:0], 0
		} else if w.size > 0 && len(held) == w.size {
			drop()
		}
		if w.size > 0 {
			held = append(held, v.Floats[row])
		}
		add(v.Floats[row], 1, stat.add)
		if seen++; seen > w.ahead {
			write()
		}
	}, end: func() {
		for written < seen {
			if written+w.ahead+1-w.size > seen-len(held) {
				drop()
			}
			write()
		}
		stat, held, seen, written, present = fresh(), nil, 0, 0, 0
	}}
}

// windowed is a column as a window sees it: floats, of which infinite ones are missing.
func windowed(t *vm.Thread, c *Column) *engine.Expr {
	if d := c.Dtype(); !isNumeric(d) {
		t.AbstainHint("select the numeric columns first", "a window is not supported on dtype %s", d)
	}
	e := c.asFloats(t)
	return engine.IfElse(infinite(e), nullLike(t, e), e)
}

func (w *window) compute(t *vm.Thread, name string, ddof int) vm.Value {
	x, p := w.of, undivided(w.of.index().Rows)
	ix := x.index()
	if w.size == 0 && name == "median" {
		t.Abstain("the median of an expanding window is not supported")
	}
	if w.groups != nil {
		p = w.groups.partition(t, slices.Concat(x.columns(), ix.Levels))
		ix = w.groups.underKeys(t, p.rows)
	}
	t.Reserve(mem.Bytes(w.size) * 48)
	return x.with(ix, mapped(x.columns(), func(c *Column) *Column {
		e := windowed(t, c)
		if name == "count" {
			e = c.asFloats(t)
		}
		return floats(p.run(fmt.Sprint(name, w.size, w.ahead, w.least, ddof), column.Float64, e, func(out *engine.Builder) runner {
			return w.slide(out, func() statistic { return newStatistic(name, ddof, w.size == 0) })
		}))
	}))
}

func (m *members) windows() {
	var list []vm.Member
	for _, name := range []string{"sum", "mean", "median", "min", "max", "count", "var", "std"} {
		params := ""
		if name == "var" || name == "std" {
			params = "ddof="
		}
		add(&list, name, params, nil, func(c call, w *window) vm.Value { return w.compute(c.t, name, c.integer("ddof", 1)) })
	}
	m.classes = append(m.classes, vm.Class{Type: windowType, Members: list})
	for _, kind := range [][2]string{{"rolling", "window, min_periods=, center="}, {"expanding", "min_periods="}} {
		m.onBoth(kind[0], kind[1], windowType, func(c call, x table) vm.Value { return c.window(x, nil) })
		m.onGroupBy(kind[0], kind[1], func(c call, g *groupBy) vm.Value { return c.window(g.values(c.t), g) })
	}
}
