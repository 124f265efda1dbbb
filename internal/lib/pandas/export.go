package pandas

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Iter implements vm.Iterable.
func (ix *Index) Iter(t *vm.Thread) vm.Iterator {
	if ix.labels != nil {
		return vm.Iter(t, vm.Tuple(ix.labels.Values))
	}
	return iterator(t, ix.Rows, ix.Levels, joinLabel)
}

// Iter implements vm.Iterable.
func (s *Series) Iter(t *vm.Thread) vm.Iterator {
	return iterator(t, s.load(t).rows(), s.columns(), joinLabel)
}

// Iter implements vm.Iterable.
func (f *DataFrame) Iter(t *vm.Thread) vm.Iterator { return vm.Iter(t, vm.Tuple(f.Labels.Values)) }

// labelled iterates over what shape makes of each row's label and values.
func labelled(t *vm.Thread, x table, shape func(label vm.Value, values []vm.Value) vm.Value) vm.Iterator {
	ix := x.index()
	return iterator(t, ix.Rows, slices.Concat(ix.Levels, x.columns()), func(row []vm.Value) vm.Value {
		return shape(joinLabel(row[:len(ix.Levels)]), row[len(ix.Levels):])
	})
}

func listOf(t *vm.Thread, iterable vm.Value) *vm.List { return vm.NewList(vm.Collect(t, iterable)...) }

func zipDict(t *vm.Thread, keys, values []vm.Value) *vm.Dict {
	d := vm.NewDict(len(keys))
	for i, key := range keys {
		d.Set(t, key, values[i])
	}
	return d
}

// dictByLabel maps each row's label to what shape makes of its values.
func dictByLabel(t *vm.Thread, x table, shape func(values []vm.Value) vm.Value) *vm.Dict {
	d := vm.NewDict(0)
	d.Update(t, labelled(t, x, func(label vm.Value, values []vm.Value) vm.Value {
		if slices.ContainsFunc(x.index().parts(label), isMissing) {
			// Whether two NaN are one key depends on their identity.
			if !x.index().isUnique(t) {
				t.Abstain("to_dict is not supported with repeated labels that include NaN")
			}
		}
		return vm.Tuple{label, shape(mapped(values, numpy.Item))}
	}))
	return d
}

func (s *Series) toDict(t *vm.Thread) vm.Value { return dictByLabel(t, s, joinLabel) }

func frameToDict(c call, f *DataFrame) vm.Value {
	t, labels := c.t, f.Labels.Values
	byColumn := func(shape func(*Series) vm.Value) vm.Value {
		keep(t, f.Index.Rows, f.Columns)
		return zipDict(t, labels, mapped(seriesIn(f), shape))
	}
	byRow := func(shape func([]vm.Value) vm.Value) vm.Value {
		return listOf(t, iterator(t, f.Index.Rows, f.Columns, func(row []vm.Value) vm.Value { return shape(mapped(row, numpy.Item)) }))
	}
	record := func(values []vm.Value) vm.Value { return zipDict(t, labels, values) }
	if len(labels) == 0 {
		t.Abstain("to_dict is not supported without columns")
	}
	switch c.choice("orient", "dict", "list", "series", "records", "index", "split") {
	case "dict":
		return byColumn(func(s *Series) vm.Value { return s.toDict(t) })
	case "list":
		return byColumn(func(s *Series) vm.Value { return vm.NewList(mapped(vm.Collect(t, s), numpy.Item)...) })
	case "series":
		return byColumn(func(s *Series) vm.Value { return s })
	case "records":
		return byRow(record)
	case "index":
		if !f.Index.isUnique(t) {
			t.Raise(vm.ValueError, "DataFrame index must be unique for orient='index'.")
		}
		return dictByLabel(t, f, record)
	}
	data := byRow(func(values []vm.Value) vm.Value { return vm.NewList(values...) })
	return zipDict(t, strs("index", "columns", "data"), []vm.Value{listOf(t, f.Index), listOf(t, f), data})
}

// namedRow is what itertuples yields.
type namedRow struct {
	name   string
	fields []string
	values vm.Tuple
}

func (*namedRow) Type() *vm.Type    { return namedRowType }
func (r *namedRow) Plain() vm.Value { return r.values }

func (r *namedRow) GetAttr(_ *vm.Thread, name string) vm.Value {
	if i := slices.Index(r.fields, name); i >= 0 {
		return r.values[i]
	}
	return nil
}

func (r *namedRow) Repr(t *vm.Thread) string {
	parts := make([]string, len(r.fields))
	for i, field := range r.fields {
		parts[i] = field + "=" + vm.Repr(t, r.values[i])
	}
	return r.name + "(" + strings.Join(parts, ", ") + ")"
}

const pythonKeywords = " False None True and as assert async await break class continue def del elif else except finally for from " +
	"global if import in is lambda nonlocal not or pass raise return try while with yield "

// fieldNames renames by position what cannot be the field of a named tuple.
func fieldNames(t *vm.Thread, labels []vm.Value) []string {
	var fields []string
	for i, label := range labels {
		name := vm.ToStr(t, label)
		if strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII }) || name == "count" || name == "index" {
			t.AbstainHint("pass name=None, or use iterrows", "itertuples is not supported with the column %s", vm.Repr(t, label))
		}
		if name == "" || !unicode.IsLetter(rune(name[0])) || reserved(name, pythonKeywords) || slices.Contains(fields, name) ||
			strings.ContainsFunc(name, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			name = "_" + strconv.Itoa(i)
		}
		fields = append(fields, name)
	}
	return fields
}

func itertuples(c call, f *DataFrame) vm.Value {
	t, labels, withIndex := c.t, f.Labels.Values, c.flag("index", true)
	if withIndex {
		labels = append(strs("Index"), labels...)
	}
	if len(labels) == 0 {
		c.unsupported("index")
	}
	var name string
	var fields []string
	if c.raw("name") != vm.None {
		name, fields = c.choice("name", "Pandas"), fieldNames(t, labels)
	}
	return labelled(t, f, func(label vm.Value, values []vm.Value) vm.Value {
		if withIndex {
			values = append([]vm.Value{label}, values...)
		}
		if fields == nil {
			return vm.Tuple(values)
		}
		return &namedRow{name, fields, values}
	})
}

// rowsAsSeries iterates over what shape makes of each row as a Series.
func (f *DataFrame) rowsAsSeries(t *vm.Thread, shape func(*Series) vm.Value) vm.Iterator {
	snapshot, d := *f, f.rowDtype()
	return labelled(t, &snapshot, func(label vm.Value, values []vm.Value) vm.Value { return shape(snapshot.row(t, d, values, label)) })
}

func (m *members) export() {
	m.onSeries("tolist to_list", "", vm.ListType, func(c call, s *Series) vm.Value {
		refuseCalendar(c.t, "tolist", s.Values.Dtype())
		return listOf(c.t, s)
	})
	m.onSeries("to_dict", "", vm.DictType, func(c call, s *Series) vm.Value { return s.toDict(c.t) })
	m.onFrame("to_dict", "orient=", nil, frameToDict)
	m.onSeries("item", "", nil, func(c call, s *Series) vm.Value {
		values := collect(c.t, s.rows().Slice(0, 2), s.Values)[0]
		if len(values) != 1 {
			c.t.Raise(vm.ValueError, "can only convert an array of size 1 to a Python scalar")
		}
		return boxPlain(c.t, s.Values.Dtype(), values[0])
	})
	m.onSeries("items", "", nil, func(c call, s *Series) vm.Value {
		return labelled(c.t, s, func(label vm.Value, values []vm.Value) vm.Value { return vm.Tuple{label, values[0]} })
	})
	m.onFrame("items", "", nil, func(c call, f *DataFrame) vm.Value {
		return vm.Iter(c.t, vm.Tuple(mapped(seriesIn(f), func(s *Series) vm.Value { return vm.Tuple{s.Name, s} })))
	})
	m.onFrame("iterrows", "", nil, func(c call, f *DataFrame) vm.Value {
		return f.rowsAsSeries(c.t, func(row *Series) vm.Value { return vm.Tuple{row.Name, row} })
	})
	m.onFrame("itertuples", "index=, name=", nil, itertuples)
}
