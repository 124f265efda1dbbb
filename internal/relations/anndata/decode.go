package anndata

import (
	"fmt"
	"slices"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/formats/chunked"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/lib/pandas"
	"github.com/skilleffect/skilleffect/internal/lib/sparse"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// decode returns the value that an element stands for.
func decode(t *vm.Thread, e element) vm.Value {
	t.Descend()
	defer t.Ascend()
	switch encoding, group := encodingOf(t, e), e.isGroup(); {
	case encoding == "null":
		return vm.None
	case encoding == "dataframe":
		return frameOf(t, e)
	case encoding == "csr_matrix" || encoding == "csc_matrix":
		return matrixOf(t, e, encoding == "csc_matrix")
	case group && (encoding == "dict" || encoding == ""):
		dict := vm.NewDict(0)
		for _, name := range e.names(t) {
			t.Tick()
			dict.Set(t, vm.Str(name), decode(t, part(t, e, name)))
		}
		return dict
	case group:
	case !e.isScalar() && e.unreadable() != nil:
		return numpy.Unread(e.unreadable())
	case !e.isScalar():
		return e.values(t)
	case encoding == "numeric-scalar" || encoding == "string":
		return numpy.Item(e.values(t).GetItem(t, vm.Int(0)))
	case encoding == "":
		return e.values(t).GetItem(t, vm.Int(0))
	}
	return t.Abstain("%s, of encoding %q, is not supported here", e.name(), encodingOf(t, e))
}

func matrixOf(t *vm.Thread, e element, byColumn bool) *sparse.Matrix {
	var lengths []int64
	if shape, ok := e.attribute(t, "shape").(*vm.List); ok {
		for _, item := range shape.Items(t) {
			length, _ := item.(vm.Int)
			lengths = append(lengths, int64(length))
		}
	}
	if len(lengths) != 2 {
		t.Abstain("the shape of %s is not two integers", e.name())
	}
	vector := func(name string) *chunked.View { return vectorOf(t, part(t, e, name), -1) }
	return sparse.Stored(t, byColumn, lengths[0], lengths[1], vector("data"), vector("indices"), vector("indptr"))
}

// lengthOf returns the length of a column.
func lengthOf(t *vm.Thread, e element) int64 {
	if encodingOf(t, e) == "categorical" {
		e = part(t, e, "codes")
	} else if e.isGroup() {
		e = part(t, e, "values")
	}
	return vectorOf(t, e, -1).Size()
}

func frameOf(t *vm.Thread, e element) *pandas.DataFrame {
	order, listed := e.attribute(t, "column-order").(*vm.List)
	if encodingOf(t, e) != "dataframe" || !listed || slices.ContainsFunc(order.Items(t), func(v vm.Value) bool { return v.Type() != vm.StrType }) {
		t.Abstain("%s is not a table in the layout of anndata 0.7 or later", e.name())
	}
	key := textOf(t, e, "_index")
	index := part(t, e, key)
	rows := t.Engine().Range(lengthOf(t, index))
	level := columnOf(t, rows, index)
	if level.Dtype() != pandas.Str {
		t.Abstain("the index of %s is not text, which is not supported", e.name())
	}
	var name vm.Value = vm.Str(key)
	if key == "_index" {
		name = vm.None
	}
	var columns []*pandas.Column
	for _, label := range order.Items(t) {
		columns = append(columns, columnOf(t, rows, part(t, e, vm.ToStr(t, label))))
	}
	return pandas.NewIndexedFrame(rows, []vm.Value{name}, []*pandas.Column{level}, slices.Clone(order.Items(t)), columns)
}

func columnOf(t *vm.Thread, rows *engine.Rows, e element) *pandas.Column {
	switch encoding := encodingOf(t, e); {
	case encoding == "categorical":
		return categorical(t, rows, part(t, e, "codes"), part(t, e, "categories"), e)
	case encoding == "" && !e.isGroup() && e.categories(t) != nil:
		return categorical(t, rows, e, e.categories(t), e.categories(t))
	case e.isGroup():
		return nullable(t, rows, e, encoding)
	}
	values, item := vectorOn(t, rows, e)
	if item.IsNumber() {
		return pandas.NewColumn(numpy.StoredDtype(item), values)
	}
	if n, _ := rows.KnownCount(); n == 0 {
		return unsupported(t, values, "%s has no strings from which pandas could infer its dtype", e.name())
	}
	return pandas.NewColumn(pandas.Str, values)
}

func vectorOn(t *vm.Thread, rows *engine.Rows, e element) (*engine.Expr, chunked.Item) {
	n, _ := rows.KnownCount()
	view := vectorOf(t, e, n)
	return numpy.StoredColumn(rows, view), view.Array.Item
}

// unsupported returns a column that abstains once anything depends on it.
func unsupported(t *vm.Thread, values *engine.Expr, format string, args ...any) *pandas.Column {
	return pandas.LazyColumn(values, func() pandas.Dtype { panic(t.Abstain(format, args...)) })
}

func nullable(t *vm.Thread, rows *engine.Rows, e element, encoding string) *pandas.Column {
	values, item := vectorOn(t, rows, part(t, e, "values"))
	mask, flags := vectorOn(t, rows, part(t, e, "mask"))
	if flags.Kind != chunked.Bool || item.Kind == chunked.Float {
		t.Abstain("the mask or the values of %s are of the wrong type", e.name())
	}
	values = engine.Apply("masked", values.Type(), func(_ *arena.Region, args []column.Vector) column.Vector {
		v := args[0]
		if slices.Contains(args[1].Bools, true) {
			v.Nulls = args[1].Bools
		}
		return v
	}, values, mask)
	if encoding == "nullable-string-array" && !item.IsNumber() && textOf(t, e, "na-value") == "NaN" {
		return pandas.NewColumn(pandas.Str, values)
	}
	if encoding == "nullable-integer" && numpy.StoredDtype(item).IsInteger() {
		return pandas.MaskedIntegers(t, numpy.StoredDtype(item), values)
	}
	return unsupported(t, values, "%s, of encoding %q, has a dtype with pd.NA, which is not supported", e.name(), encoding)
}

// categorical returns the column of codes. Its categories are read when its dtype is first needed.
func categorical(t *vm.Thread, rows *engine.Rows, codes, categories, described element) *pandas.Column {
	stored, item := vectorOn(t, rows, codes)
	if item.Kind != chunked.Int {
		t.Abstain("%s are not signed integers", codes.name())
	}
	count, name := lengthOf(t, categories), codes.name()
	checked := engine.Apply(fmt.Sprint("codes ", count), column.Int64, func(r *arena.Region, args []column.Vector) column.Vector {
		v := args[0]
		least, greatest := slices.Min(v.Ints), slices.Max(v.Ints)
		if least < -1 || greatest >= count {
			arena.Must(vm.Abstainf("%s run from %d to %d, with %d categories", name, least, greatest, count))
		}
		if least < 0 {
			v.Ints, v.Nulls = arena.Make[int64](r, v.Len()), arena.Make[bool](r, v.Len())
			for i, code := range args[0].Ints {
				v.Ints[i], v.Nulls[i] = max(code, 0), code < 0
			}
		}
		return v
	}, stored)
	return pandas.LazyColumn(checked, func() pandas.Dtype {
		ordered, values := described.attribute(t, "ordered"), t.Engine().Range(count)
		if categories.isGroup() && encodingOf(t, categories) == "categorical" || !categories.isGroup() && categories.categories(t) != nil {
			t.Abstain("the categories of %s have categories themselves", name)
		}
		var dtype pandas.Dtype
		if t.Try(func() {
			dtype = pandas.Category(t, values, columnOf(t, values, categories), ordered != nil && vm.Truth(t, ordered))
		}) != nil {
			t.Abstain("the categories of %s are repeated or missing", name)
		}
		return dtype
	})
}
