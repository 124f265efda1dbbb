package polars

import (
	"cmp"
	"slices"

	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/vm"
)

func seriesConstructor() *vm.Member {
	m := function("Series", "name=, values=, dtype=", seriesType, func(c call) vm.Value {
		name, values := c.arg("name"), c.arg("values")
		if name != nil && name.Type() != vm.StrType && values == nil {
			name, values = nil, name
		}
		text, ok := cmp.Or[vm.Value](name, vm.Str("")).(vm.Str)
		if !ok || values == nil || !isSequence(values) {
			c.refuse("name or values")
		}
		x := columnOf(c.t, nil, string(text), vm.Collect(c.t, values))
		if c.arg("dtype") != nil {
			s, d := (&series{x}).frame().scope(c.t), c.dtype("dtype")
			s.unsure = true
			s.require(x.dtype == d || x.dtype == nullType || x.dtype == Int64 && d.isNumeric(), "dtype="+d.String(), x)
			x = s.cast(x, d, true)
		}
		return newSeries(x)
	})
	return &m
}

func frameConstructor(class *vm.Type) *vm.Member {
	m := function(class.Name, "data", class, func(c call) vm.Value {
		data, ok := c.At[0].(*vm.Dict)
		if !ok {
			data = transposed(c, typed[*vm.List](c, "data", nil).Elements())
		}
		var rows *engine.Rows
		var columns []Column
		for key, values := range data.All() {
			name, ok := key.(vm.Str)
			x, isSeries := values.(*series)
			if ok && !isSeries && isSequence(values) {
				x = &series{columnOf(c.t, nil, "", vm.Collect(c.t, values))}
			}
			if !ok || x == nil {
				c.refuse("data")
			}
			rows = cmp.Or(rows, x.rows)
			columns = append(columns, x.frame().scope(c.t).spread(x.named(string(name)), rows))
		}
		return (&Frame{lazy: class == LazyFrameType}).holding(c.t, rows, columns)
	})
	return &m
}

// inferredRecords is how many records polars takes the types from.
const inferredRecords = 100

// transposed turns records with the same keys into lists.
func transposed(c call, records []vm.Value) *vm.Dict {
	data := vm.NewDict(0)
	for i, v := range records {
		record, ok := v.(*vm.Dict)
		if !ok || i > 0 && record.Len() != data.Len() {
			c.refuse("data")
		}
		for key, value := range record.All() {
			if i == 0 {
				data.Set(c.t, key, vm.NewList())
			}
			list, ok := data.Get(c.t, key).(*vm.List)
			if !ok || i == inferredRecords && !slices.ContainsFunc(list.Elements(), func(v vm.Value) bool { return v != vm.None }) {
				c.refuse("data")
			}
			list.Append(c.t, value)
		}
	}
	return data
}
