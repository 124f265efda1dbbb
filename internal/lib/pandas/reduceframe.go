package pandas

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

func (c call) numericOnly(f *DataFrame) *DataFrame {
	if c.flag("numeric_only", false) {
		return f.pickDtypes(c.t, func(d Dtype) bool { return isNumeric(d) || d == calendarDtype{} })
	}
	return f
}

// keep computes columns in one pass, before they are read one after another.
func keep(t *vm.Thread, rows *engine.Rows, columns []*Column) {
	t.Check(rows.Keep(exprsOf(columns)...))
}

// prefetch spares a reduction of many columns a pass for each. Counts need not keep the columns for that.
func prefetch(t *vm.Thread, f *DataFrame, name string) {
	var counts []*engine.Aggregate
	for _, c := range f.Columns {
		if name == "count" {
			counts = append(counts, engine.Count(c.present()))
		} else if c.Dtype() == numpy.Bool && (name == "sum" || name == "mean") {
			counts = append(counts, engine.IntSum(c.Expr))
		} else {
			keep(t, f.Index.Rows, f.Columns)
			return
		}
	}
	_, err := f.Index.Rows.Reduce(counts...)
	t.Check(err)
}

func reduceFrame(c call, f *DataFrame, r reducer) vm.Value {
	t := c.t
	if f = c.numericOnly(f); len(f.Columns) == 0 {
		t.Abstain("%s of a frame without columns is not supported", r.name)
	}
	if c.axis(0) == 1 {
		if !c.flag("skipna", true) || !c.flag("dropna", true) {
			c.unsupported("skipna")
		}
		return newSeries(f.Index, reduceRows(t, f, r.name, c.integer("ddof", 1)), vm.None)
	}
	prefetch(t, f, r.name)
	values := mapped(seriesIn(f), func(s *Series) vm.Value { return r.run(c.reduction(s, r.name)) })
	var d Dtype
	for i, v := range values {
		own := dtypeOf(v)
		switch from := f.Columns[i].Dtype(); r.name {
		case "count", "nunique", "any", "all":
		case "idxmin", "idxmax":
			own = f.Index.level(t).Dtype()
		default:
			if isCategory(from) {
				t.Abstain("%s of a frame is not supported on dtype category", r.name)
			} else if !isNumeric(from) {
				own = from
			} else {
				values[i] = numpy.Box(numpyDtype(own), filledWith(t, own, v))
			}
		}
		if d == nil {
			d = own
		}
		d = commonDtype(d, own)
	}
	return seriesOf(t, f.Labels.Index(t), d, values, vm.None)
}

// reduceRows reduces across the columns of each row.
func reduceRows(t *vm.Thread, f *DataFrame, name string, ddof int) *Column {
	rows := f.Index.Rows
	present := foldColumns(f.Columns, engine.Add, func(c *Column) *engine.Expr { return bools(engine.Not(c.missing())).widened(t, numpy.Int64).Expr })
	d := f.rowDtype()
	switch {
	case name == "count":
		return ints(present)
	case name == "nunique" && !isEmpty(t, f):
		return distinctAcross(t, f)
	case d != numpy.Bool && d != numpy.Int64 && d != numpy.Float64:
	case name == "any":
		return bools(foldColumns(f.Columns, engine.Or, func(c *Column) *engine.Expr { return truths(t, rows, c, false) }))
	case name == "all":
		return bools(foldColumns(f.Columns, engine.And, func(c *Column) *engine.Expr { return truths(t, rows, c, true) }))
	case name == "sum" && d != numpy.Float64:
		return ints(foldColumns(f.Columns, engine.Add, func(c *Column) *engine.Expr { return c.widened(t, numpy.Int64).Expr }))
	case name != "sum" && name != "mean" && isEmpty(t, f):
	case slices.Contains([]string{"min", "max", "idxmin", "idxmax"}, name):
		return extremeAcross(t, f, d, name)
	default:
		if result := floatsAcross(t, f, name, ddof, present); result != nil {
			return result
		}
	}
	panic(t.Abstain("%s(axis=1) is not supported on %d columns of dtype %s", name, len(f.Columns), d))
}

func foldColumns(columns []*Column, f func(a, b *engine.Expr) *engine.Expr, each func(*Column) *engine.Expr) *engine.Expr {
	result := each(columns[0])
	for _, c := range columns[1:] {
		result = f(result, each(c))
	}
	return result
}

func extremeAcross(t *vm.Thread, f *DataFrame, d Dtype, name string) *Column {
	beats := engine.Less
	if name == "max" || name == "idxmax" {
		beats = engine.Greater
	}
	labelDtype := f.Labels.Index(t).level(t).Dtype()
	label := func(i int) *engine.Expr { return literal(t, filledWith(t, labelDtype, f.Labels.Values[i])) }
	best, at := f.Columns[0].widened(t, d).Expr, label(0)
	for i, c := range f.Columns[1:] {
		x := c.widened(t, d).Expr
		better := engine.Or(engine.Compare(beats, x, best), engine.IsMissing(best))
		best, at = engine.IfElse(better, x, best), engine.IfElse(better, label(i+1), at)
	}
	if name == "min" || name == "max" {
		return NewColumn(d, best)
	}
	if anyTrue(t, f.Index.Rows, engine.IsMissing(best)) {
		t.Raise(vm.ValueError, "Encountered all NA values")
	}
	return NewColumn(labelDtype, at)
}
