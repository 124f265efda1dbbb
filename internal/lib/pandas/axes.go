package pandas

import (
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Len implements vm.Sized.
func (ix *Index) Len(t *vm.Thread) int { return int(count(t, ix.Rows)) }

// Len implements vm.Sized.
func (s *Series) Len(t *vm.Thread) int { return s.load(t).Index.Len(t) }

// Len implements vm.Sized.
func (f *DataFrame) Len(t *vm.Thread) int { return f.Index.Len(t) }

func ambiguous(t *vm.Thread, class string) bool {
	panic(t.Raise(vm.ValueError, "The truth value of a %s is ambiguous. Use a.empty, a.bool(), a.item(), a.any() or a.all().", class))
}

// Truth implements vm.Truther.
func (*Series) Truth(t *vm.Thread) bool { return ambiguous(t, "Series") }

// Truth implements vm.Truther.
func (*DataFrame) Truth(t *vm.Thread) bool { return ambiguous(t, "DataFrame") }

// Truth implements vm.Truther.
func (ix *Index) Truth(t *vm.Thread) bool {
	if _, ok := ix.Range(t); ok {
		return ambiguous(t, "RangeIndex")
	}
	return ambiguous(t, ix.Type().Name)
}

func (*stringArray) Truth(t *vm.Thread) bool {
	panic(t.AbstainHint("test its len()", "the truth of an array of strings is not supported"))
}

// GetItem implements vm.ItemGetter.
func (ix *Index) GetItem(t *vm.Thread, key vm.Value) vm.Value {
	if s, ok := asSeries(t, key); ok {
		key = s.ToArray(t)
	}
	if !isScalar(key) {
		return ix.byPosition(t, key).clone()
	}
	stored := firstRow(t, ix.at(t, positionIn(t, key)), ix.Levels...)
	if stored == nil {
		t.RaiseInexact(vm.IndexError, "index %s is out of bounds for axis 0 with size %d", vm.ToStr(t, key), ix.Len(t))
	}
	return ix.label(t, stored)
}

// Compare implements vm.Comparer.
func (ix *Index) Compare(t *vm.Thread, op vm.Op, other vm.Value) vm.Value {
	if _, labelled := other.(table); labelled {
		t.Abstain("comparing an Index with a %s is not supported", other.Type().Name)
	}
	return sequence(t, ix).Compare(t, op, other).(*Series).ToArray(t)
}

// Binary implements vm.BinaryOperand.
func (ix *Index) Binary(t *vm.Thread, op vm.Op, other vm.Value, reflected bool) vm.Value {
	if _, isInt := numpy.Item(other).(vm.Int); !isScalar(other) || op != vm.Add && (op != vm.Sub || reflected) || ix.span != nil && !isInt {
		return nil
	}
	result := asIndex(t, sequence(t, ix).Binary(t, op, other, reflected))
	if ix.freq != nil {
		result.freq = unknownFrequency
	}
	if ix.span != nil {
		result.span = func(t *vm.Thread) (vm.Range, bool) {
			r, ok := ix.Range(t)
			by := positionIn(t, vm.Binary(t, op, vm.Int(0), other))
			return vm.Range{Start: r.Start + by, Stop: r.Stop + by, Step: r.Step}, ok
		}
	}
	return result
}

// held is the copy of an index that a program gets, which can rename the original while that is still in use.
func held(ix *Index, current func() *Index, replace func(*Index)) *Index {
	c := ix.clone()
	c.rename = func(names []vm.Value) {
		if current() == ix {
			ix = ix.named(names)
			replace(ix)
		}
	}
	return c
}

func isEmpty(t *vm.Thread, x table) bool {
	return len(x.columns()) == 0 || count(t, x.index().Rows.Slice(0, 1)) == 0
}

// viaSeries gives Index a method that is Series' own, applied to the labels.
func (m *members) viaSeries(name, params string, returns *vm.Type, shape func(*vm.Thread, vm.Value) vm.Value) {
	m.onIndex(name, params, returns, func(c call, ix *Index) vm.Value {
		var keywords []vm.Keyword
		for i, p := range c.Callee().Signature().Params {
			if c.At[i] != nil {
				keywords = append(keywords, vm.Keyword{Name: p.Name, Value: c.At[i]})
			}
		}
		return shape(c.t, vm.CallKeywords(c.t, vm.Attr(c.t, sequence(c.t, ix), name), nil, keywords))
	})
}

func (m *members) axes() {
	m.onSeries("index", property, IndexType, func(_ call, s *Series) vm.Value {
		return held(s.Index, s.index, func(ix *Index) { s.Index = ix })
	})
	m.onFrame("index", property, IndexType, func(_ call, f *DataFrame) vm.Value {
		return held(f.Index, f.index, func(ix *Index) { f.Index = ix })
	})
	m.onFrame("columns", property, IndexType, func(c call, f *DataFrame) vm.Value {
		current := func() *Index { return f.Labels.Index(c.t) }
		return held(current(), current, func(ix *Index) { f.Labels = labelsOf(c.t, ix) })
	})
	m.onSeries("keys", "", IndexType, func(_ call, s *Series) vm.Value { return s.Index.clone() })
	m.onFrame("keys", "", IndexType, func(c call, f *DataFrame) vm.Value { return f.Labels.Index(c.t).clone() })
	m.series = append(m.series, vm.Member{Name: "name", Get: func(_ *vm.Thread, self vm.Value) vm.Value { return self.(*Series).Name }})
	m.onSeries("shape", property, vm.TupleType, func(c call, s *Series) vm.Value { return vm.Tuple{vm.Int(s.Len(c.t))} })
	m.onFrame("shape", property, vm.TupleType, func(c call, f *DataFrame) vm.Value {
		return vm.Tuple{vm.Int(f.Len(c.t)), vm.Int(len(f.Columns))}
	})
	m.onBoth("size", property, vm.IntType, func(c call, x table) vm.Value { return vm.Int(x.index().Len(c.t) * len(x.columns())) })
	m.onBoth("empty", property, vm.BoolType, func(c call, x table) vm.Value { return vm.Bool(isEmpty(c.t, x)) })
	m.onSeries("ndim", property, vm.IntType, func(call, *Series) vm.Value { return vm.Int(1) })
	m.onFrame("ndim", property, vm.IntType, func(call, *DataFrame) vm.Value { return vm.Int(2) })
	m.onSeries("hasnans", property, vm.BoolType, func(c call, s *Series) vm.Value { return vm.Bool(anyTrue(c.t, s.rows(), s.Values.missing())) })
	m.indexes()
}

func (m *members) indexes() {
	m.onIndex("name", property, nil, func(_ call, ix *Index) vm.Value {
		if ix.multi() {
			return vm.None
		}
		return ix.Names[0]
	})
	m.onIndex("dtype", property, nil, func(c call, ix *Index) vm.Value { return ix.level(c.t).Dtype() })
	m.onIndex("size", property, vm.IntType, func(c call, ix *Index) vm.Value { return vm.Int(ix.Len(c.t)) })
	m.onIndex("shape", property, vm.TupleType, func(c call, ix *Index) vm.Value { return vm.Tuple{vm.Int(ix.Len(c.t))} })
	m.onIndex("empty", property, vm.BoolType, func(c call, ix *Index) vm.Value { return vm.Bool(ix.Len(c.t) == 0) })
	m.onIndex("is_unique", property, vm.BoolType, func(c call, ix *Index) vm.Value { return vm.Bool(ix.isUnique(c.t)) })
	m.onIndex("values", property, nil, func(c call, ix *Index) vm.Value { return sequence(c.t, ix).array(c.t) })
	m.onIndex("to_numpy", "", numpy.ArrayType, func(c call, ix *Index) vm.Value { return ix.ToArray(c.t) })
	m.onIndex("tolist to_list", "", vm.ListType, func(c call, ix *Index) vm.Value {
		refuseCalendar(c.t, "tolist", ix.Levels[0].Dtype())
		return vm.NewList(vm.Collect(c.t, ix)...)
	})
	m.onIndex("get_level_values", "level", IndexType, func(c call, ix *Index) vm.Value {
		if i := ix.levelNumber(c.t, c.raw("level")); ix.multi() {
			return ix.withLevels([]int{i})
		}
		return ix
	})
	m.onIndex("drop", "labels", IndexType, func(c call, ix *Index) vm.Value {
		return ix.dropped(c.t, c.raw("labels"), false)
	})
	m.onIndex("difference", "other", IndexType, func(c call, ix *Index) vm.Value {
		t, other := c.t, c.raw("other")
		if ix.typedClass() == datetimeIndexType && ix.freq != nil && other.Type() == SeriesType && monotonic(t, ix.Rows, ix.Levels[0], false) &&
			sequence(t, other).Values.Dtype() == ix.Levels[0].Dtype() { // the dates that a column lacks
			return ix.dropped(t, other, true)
		}
		if ix.level(t).Dtype() != Str || !isList(other) || sequence(t, other).Values.Dtype() != Str {
			c.unsupported("other")
		}
		name := ix.Names[0]
		if named, ok := other.(*Index); ok {
			name = commonName(t, name, named.Names[0])
		} else if other.Type() == SeriesType {
			c.unsupported("other")
		}
		rest := ix.dropped(t, other, true)
		return divide(t, rest.Rows, rest.Levels, []vm.Value{name}, false, true).index
	})
	m.onIndex("get_loc", "key", nil, func(c call, ix *Index) vm.Value {
		if !ix.isUnique(c.t) || !isScalar(c.raw("key")) {
			c.unsupported("key")
		}
		ix.level(c.t)
		return numpy.Item(newSeries(ix, ints(ix.Rows.Position()), vm.None).GetItem(c.t, c.raw("key")))
	})
	m.onIndex("unique", "", IndexType, func(c call, ix *Index) vm.Value {
		if ix.isUnique(c.t) {
			return ix.clone()
		}
		return asIndex(c.t, distinct(c.t, sequence(c.t, ix)))
	})
	for _, name := range []string{"min", "max"} {
		m.onIndex(name, "", nil, func(c call, ix *Index) vm.Value {
			v := reductionOf(c.t, sequence(c.t, ix), name).extreme()
			if _, ok := ix.Range(c.t); ok {
				return numpy.Item(v)
			}
			return v
		})
	}
	same := func(_ *vm.Thread, v vm.Value) vm.Value { return v }
	array := func(t *vm.Thread, v vm.Value) vm.Value { return v.(*Series).ToArray(t) }
	m.viaSeries("nunique", "", vm.IntType, same)
	m.viaSeries("isin", "values", numpy.ArrayType, array)
	m.viaSeries("duplicated", "keep=", numpy.ArrayType, array)
}
