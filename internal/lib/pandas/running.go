package pandas

import (
	"fmt"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// shifted gives each row the value of so many rows before it.
func shifted(t *vm.Thread, rows *engine.Rows, c *Column, periods int64) *Column {
	n := count(t, rows)
	if d := c.Dtype(); periods == 0 || n == 0 || numpyDtype(d) != 0 && d != numpy.Int64 && d != numpy.Int32 && d != numpy.Float64 {
		t.Abstain("shifting dtype %s by %d over %d rows is not supported", d, periods, n)
	}
	c = c.widened(t, withMissing(c.Dtype()))
	periods = max(-n, min(n, periods))
	return NewColumn(c.Dtype(), rows.Deferred(fmt.Sprint("shift ", periods), c.Expr.Type(), func(b *engine.Builder) error {
		pad := func(to int64) {
			for b.Len() < to {
				b.Append(column.Null(c.Expr.Type()))
			}
		}
		pad(periods)
		err := rows.Slice(max(-periods, 0), n-max(periods, 0)).Scan([]*engine.Expr{c.Expr}, func(batch *column.Batch) error {
			b.AppendVector(&batch.Columns[0])
			return nil
		})
		pad(n)
		return err
	}, c.Expr))
}

func (m *members) running() {
	shift := func(c call, x table) table {
		return mapColumns(x, func(values *Column) *Column {
			return shifted(c.t, x.index().Rows, values, int64(c.integer("periods", 1)))
		})
	}
	m.transform("shift", "periods=", func(c call, x table) vm.Value { return shift(c, x) })
	m.transform("diff", "periods=", func(c call, x table) vm.Value {
		for _, values := range x.columns() {
			// pandas subtracts integers before it converts them.
			if values.Dtype() == numpy.Int64 && anyTrue(c.t, x.index().Rows, beyondFloats(values.Expr)) {
				c.t.Abstain("diff is not supported on integers this large")
			}
		}
		return vm.Binary(c.t, vm.Sub, x, shift(c, x))
	})
	m.transform("pct_change", "periods=", func(c call, x table) vm.Value {
		return vm.Binary(c.t, vm.Sub, vm.Binary(c.t, vm.TrueDiv, x, shift(c, x)), vm.Int(1))
	})
}
