package pandas

import (
	"cmp"
	"slices"

	"github.com/skilleffect/skilleffect/internal/vm"
)

// onAxis applies f to the index of x, or to the labels of its columns.
func onAxis(t *vm.Thread, x table, axis int, f func(*Index) *Index) table {
	if axis == 0 {
		return onRows(x, f(x.index()))
	}
	frame := x.(*DataFrame)
	ix := f(frame.Labels.Index(t)).clone()
	ix.labels = nil
	return &DataFrame{frame.Index, labelsOf(t, ix), frame.Columns}
}

func renameAxis(c call, x table) vm.Value {
	t, result := c.t, x
	given := []vm.Value{c.raw("index"), c.raw("columns")}
	if mapper := c.raw("mapper"); mapper != nil {
		if given[0] != nil || given[1] != nil {
			c.unsupported("mapper")
		}
		given[c.axis(0)] = mapper
	}
	for axis, v := range given {
		if v == nil {
			continue
		}
		result = onAxis(t, result, axis, func(ix *Index) *Index {
			names := listed(t, v)
			if len(names) != len(ix.Levels) || !all(names, isScalar) {
				t.Abstain("rename_axis needs one name for each level")
			}
			return ix.named(names)
		})
	}
	return c.finish(x, result)
}

func (c call) dropLevels(ix *Index) *Index {
	dropped := mapped(listed(c.t, c.or("level", vm.Int(0))), func(level vm.Value) int { return ix.levelNumber(c.t, level) })
	rest := positionsWhere(len(ix.Levels), func(i int) bool { return !slices.Contains(dropped, i) })
	if len(rest) == 0 {
		c.unsupported("level")
	}
	return ix.withLevels(rest)
}

func swapLevels(c call, x table) vm.Value {
	return onAxis(c.t, x, c.axis(0), func(ix *Index) *Index {
		if !ix.multi() {
			c.t.Abstain("swaplevel needs a MultiIndex")
		}
		order, i, j := everyLevel(ix), ix.levelNumber(c.t, c.or("i", vm.Int(-2))), ix.levelNumber(c.t, c.or("j", vm.Int(-1)))
		order[i], order[j] = j, i
		return ix.withLevels(order)
	})
}

// crossSection is xs by one level of a MultiIndex.
func crossSection(c call, x table) vm.Value {
	t, key := c.t, c.raw("key")
	section := func(ix *Index) *Index {
		if !ix.multi() || !isScalar(key) || !isScalar(c.raw("level")) || c.arg("level") == nil {
			t.AbstainHint("use .loc", "xs is supported for one label of one level of a MultiIndex")
		}
		found := ix.filter(ix.withLevels([]int{ix.levelNumber(t, c.raw("level"))}).matching(t, key))
		if count(t, found.Rows) == 0 {
			t.RaiseInexact(vm.KeyError, "%s", vm.Repr(t, key))
		}
		return c.dropLevels(found)
	}
	if c.axis(0) == 0 {
		return onRows(x, section(x.index()))
	}
	f := x.(*DataFrame)
	whole := f.Labels.Index(t)
	found := section(whole)
	return &DataFrame{f.Index, labelsOf(t, found), picked(f.Columns, resolvePositions(t, numbered(found.Rows, ints(whole.Rows.Position())), len(f.Columns)))}
}

func reindexFrame(c call, f *DataFrame) vm.Value {
	t, result := c.t, *f
	index, columns := c.targets("labels")
	if index != nil {
		if len(f.Columns) == 0 {
			t.Abstain("reindex is not supported without columns")
		}
		first := c.reindex(f.series(0), index)
		result.Index, result.Columns = first.Index, mapped(seriesIn(f), func(s *Series) *Column { return c.reindex(s, first.Index).Values })
	}
	if columns == nil {
		return &result
	}
	f.Labels.requireFlat(t)
	to, known := asIndex(t, columns), result.Columns
	if _, named := columns.(*Index); !named && columns.Type() != SeriesType {
		to = to.named(f.Labels.Names)
	}
	if d := f.Labels.Index(t).Levels[0].Dtype(); d != Str && numpyDtype(d) == 0 {
		t.Abstain("reindexing columns whose labels have dtype %s is not supported", d)
	}
	result.Labels = labelsOf(t, to)
	result.Columns = mapped(result.Labels.Values, func(label vm.Value) *Column {
		if i := f.Labels.find(t, label); i >= 0 {
			return known[i]
		}
		fill := cmp.Or[vm.Value](c.arg("fill_value"), nan)
		if d := dtypeOf(fill); index != nil || !isPlainNumber(d) {
			c.unsupported("columns")
		}
		return filled(t, fill)
	})
	return &result
}

func affix(c call, x table, before, after string) vm.Value {
	rename := vm.NewFunction("affix", "label", func(t *vm.Thread, args vm.Args) vm.Value { return vm.Str(before + vm.ToStr(t, args.At[0]) + after) })
	return onAxis(c.t, x, int(positionIn(c.t, vm.Attr(c.t, x, "ndim"))-1), func(ix *Index) *Index { return ix.renamed(c.t, rename) })
}

func (m *members) relabelling() {
	add(&m.series, "rename_axis", "mapper=, *, index=, inplace=", SeriesType, renameAxis)
	add(&m.frame, "rename_axis", "mapper=, *, index=, columns=, axis=, inplace=", DataFrameType, renameAxis)
	m.transform("droplevel", "level, axis=", func(c call, x table) vm.Value { return onAxis(c.t, x, c.axis(0), c.dropLevels) })
	m.onIndex("droplevel", "level=", IndexType, func(c call, ix *Index) vm.Value { return c.dropLevels(ix) })
	add(&m.series, "swaplevel", "i=, j=", SeriesType, swapLevels)
	add(&m.frame, "swaplevel", "i=, j=, axis=", DataFrameType, swapLevels)
	m.onBoth("xs", "key, axis=, *, level", nil, crossSection)
	m.onFrame("reindex", "labels=, *, index=, columns=, axis=, fill_value=", DataFrameType, reindexFrame)
	m.transform("set_axis", "labels, *, axis=", func(c call, x table) vm.Value {
		return onAxis(c.t, x, c.axis(0), func(ix *Index) *Index { return relabelled(c.t, ix, c.raw("labels")) })
	})
	m.transform("add_prefix", "prefix", func(c call, x table) vm.Value { return affix(c, x, c.text("prefix", ""), "") })
	m.transform("add_suffix", "suffix", func(c call, x table) vm.Value { return affix(c, x, "", c.text("suffix", "")) })
	m.onIndex("sort_values", "*, ascending=", IndexType, func(c call, ix *Index) vm.Value {
		if ix.span != nil || ix.freq != nil {
			c.t.AbstainHint("use sorted()", "sorting this index is not supported")
		}
		return c.sorted(newSeries(ix, ix.level(c.t), vm.None), ix.Levels).(*Series).Index
	})
	m.function("unique", "values", nil, func(c call) vm.Value {
		if c.raw("values").Type() != SeriesType {
			c.unsupported("values")
		}
		return vm.CallMethod(c.t, c.raw("values"), "unique")
	})
	m.onIndex("nlevels", property, vm.IntType, func(_ call, ix *Index) vm.Value { return vm.Int(len(ix.Levels)) })
	m.onIndex("to_series", "", SeriesType, func(c call, ix *Index) vm.Value { return newSeries(ix.clone(), ix.level(c.t), ix.Names[0]) })
	m.onIndex("map", "mapper", IndexType, func(c call, ix *Index) vm.Value {
		if !vm.IsCallable(c.raw("mapper")) || ix.typedClass() != nil || count(c.t, ix.Rows) == 0 {
			c.unsupported("mapper")
		}
		if !ix.multi() {
			return ix.renamed(c.t, c.raw("mapper"))
		}
		return asIndex(c.t, vm.NewList(mapped(vm.Collect(c.t, ix), renamer(c.t, c.raw("mapper")))...))
	})
	m.onIndex("intersection", "other", IndexType, func(c call, ix *Index) vm.Value {
		other := asIndex(c.t, c.raw("other"))
		if _, named := c.raw("other").(*Index); !named {
			other = other.named(ix.Names)
		}
		if other.level(c.t).Dtype() != ix.level(c.t).Dtype() || !ix.isUnique(c.t) {
			c.unsupported("other")
		}
		return combinedIndex(c.t, []*Index{ix, other}, true, false)
	})
}
