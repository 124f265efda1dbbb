package pandas

import (
	"math"
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/lib/pystr"
	"github.com/skilleffect/skilleffect/internal/vm"
)

func (m *members) records() {
	m.function("json_normalize", "data, record_path=, meta=, *, sep=", DataFrameType, normalize)
}

func normalize(c call) vm.Value {
	data := c.raw("data")
	separator, ok := vm.AsStr(c.or("sep", vm.Str(".")))
	if !ok {
		c.unsupported("sep")
	}
	if data.Type() == vm.DictType {
		data = vm.Tuple{data}
	} else if _, isIterator := data.(vm.Iterator); !isIterator && !isListOrTuple(data) {
		c.unsupported("data")
	}
	if c.arg("record_path") != nil {
		return normalizeBelow(c, data, separator)
	} else if c.arg("meta") != nil {
		c.unsupported("meta")
	}
	return flatFrame(c, data, separator)
}

func flatFrame(c call, data vm.Value, separator string) *DataFrame {
	t, rows := c.t, vm.NewList()
	for v := range vm.Iterate(t, data) {
		if v.Type() != vm.DictType {
			c.unsupported("data")
		}
		row := vm.NewDict(0)
		// At the top, and only there, plain fields come before nested ones.
		for _, nested := range []bool{false, true} {
			for key, field := range v.(*vm.Dict).All() {
				if vm.IsInstance(field, vm.DictType) == nested {
					flattenField(t, row, "", key, field, separator)
				}
			}
		}
		rows.Append(t, row)
	}
	return frameOfRows(t, rows, nil)
}

func flattenField(t *vm.Thread, row *vm.Dict, prefix string, key, field vm.Value, separator string) {
	name, ok := key.(vm.Str)
	if !ok || name == "" || field.Type() != vm.DictType && vm.IsInstance(field, vm.DictType) {
		t.Abstain("json_normalize is supported for plain dicts whose keys are strings, and not empty")
	}
	if field.Type() != vm.DictType {
		row.Set(t, vm.Str(prefix)+name, field)
		return
	}
	t.Descend()
	for inner, v := range field.(*vm.Dict).All() {
		flattenField(t, row, prefix+string(name)+separator, inner, v, separator)
	}
	t.Ascend()
}

const plainRecordsHint = "read the records with json, and pass their list to pd.DataFrame"

// FrameOfJSON makes the frame that read_json makes. Each call of pass goes over the records, and reports whether all are objects.
func FrameOfJSON(t *vm.Thread, pass func(into *Fields) bool, dates bool) *DataFrame {
	f := frameOfFields(t, func(into *Fields) {
		if !pass(into) {
			t.AbstainHint(plainRecordsHint, "read_json is supported for records that are objects")
		}
	})
	if !slices.ContainsFunc(f.Labels.Values, func(label vm.Value) bool { return surelyWord(vm.ToStr(t, label)) }) {
		t.AbstainHint(plainRecordsHint, "read_json is not supported without a field whose name is neither a number nor a date")
	}
	for i, label := range f.Labels.Values {
		name, rows := vm.ToStr(t, label), f.Index.Rows
		if dates && namesDate(name) {
			if c := jsonDates(t, name, numbered(rows, f.Columns[i])); c != nil {
				f.Columns[i] = c
				continue
			}
		}
		f.Columns[i] = jsonNumbers(t, name, rows, f.Columns[i])
	}
	return f
}

// surelyWord reports whether a label stops read_json from turning all the labels into numbers or dates.
func surelyWord(label string) bool {
	label = strings.ToLower(label)
	parts := strings.Fields("jan feb mar apr may jun jul aug sep oct nov dec mon tue wed thu fri sat sun nan nat inf now today")
	return strings.ContainsAny(label, "abcdefghijklmnopqrstuvwxyz") && !strings.ContainsFunc(label, func(r rune) bool { return r > '~' || '0' <= r && r <= '9' }) &&
		!slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(label, part) })
}

func namesDate(name string) bool {
	name = strings.ToLower(name)
	return name == "date" || name == "datetime" || name == "modified" ||
		strings.HasPrefix(name, "timestamp") || strings.HasSuffix(name, "_at") || strings.HasSuffix(name, "_time")
}

// jsonDates converts a column that is named like a date, or returns nil if pandas leaves it.
func jsonDates(t *vm.Thread, name string, s *Series) *Column {
	// A number is a date if it is past the first year in seconds, and is in milliseconds if it cannot be in seconds.
	const firstYear, lastSecond = 31536000, math.MaxInt64 / 1_000_000_000
	toDates := t.Library().Module("pandas").Member("to_datetime")
	var converted *Column
	switch d := s.Values.Dtype(); {
	case d == Str && hasWord(t, s.rows(), s.Values):
		// After a failure pandas tries other formats, and we abstain.
		_ = t.Try(func() { converted = vm.Call(t, toDates, s).(*Series).Values })
	case d == numpy.Int64 || d == numpy.Float64:
		least, greatest := vm.ToFloat(t, vm.CallMethod(t, s, "min")), vm.ToFloat(t, vm.CallMethod(t, s, "max"))
		if least <= firstYear {
			return nil
		}
		if d == numpy.Int64 && greatest < 1000*lastSecond {
			unit := vm.Str("s")
			if greatest > lastSecond {
				unit = "ms"
			}
			converted = vm.CallKeywords(t, toDates, []vm.Value{s}, []vm.Keyword{{Name: "unit", Value: unit}}).(*Series).Values
		}
	}
	if converted == nil {
		t.AbstainHint("pass convert_dates=False", "read_json would guess at the dates in %q, which is not supported", name)
	}
	return converted
}

// hasWord reports whether a column holds something that float() refuses.
func hasWord(t *vm.Thread, rows *engine.Rows, c *Column) bool {
	for row := range eachRow(t, rows, c) {
		if text, ok := row[0].(vm.Str); ok {
			if _, number := pystr.ParseFloat(string(text)); !number {
				return true
			}
		} else if class := row[0].Type(); class == vm.DictType || class == vm.ListType {
			return true
		}
	}
	return false
}

// jsonNumbers makes floats of what can be, and then integers of floats that are all whole.
func jsonNumbers(t *vm.Thread, name string, rows *engine.Rows, c *Column) *Column {
	if d := c.Dtype(); (d == Str || d == numpy.Object) && !hasWord(t, rows, c) {
		c = computed(t, rows, func(row []vm.Value) vm.Value {
			if row[0] == vm.None {
				return nan
			}
			if n, whole := row[0].(vm.Int); row[0].Type() == vm.StrType || whole && math.Abs(float64(n)) >= 1<<53 {
				t.AbstainHint(plainRecordsHint, "read_json would turn the values of %q into numbers, which is not supported", name)
			}
			return vm.Call(t, vm.FloatType, row[0])
		}, c).inferred(rows)
	}
	if c.Dtype() != numpy.Float64 {
		return c
	}
	for row := range eachRow(t, rows, c) {
		if x := vm.ToFloat(t, row[0]); x != math.Trunc(x) || x >= 1<<63 || x < -1<<63 {
			return c
		}
	}
	return astype(t, rows, c, numpy.Int64)
}
