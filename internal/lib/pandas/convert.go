package pandas

import (
	"math"
	"slices"
	"strconv"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
	"github.com/skilleffect/skilleffect/internal/vm/pyfmt"
)

var intCastingNaNError = &vm.Type{Module: "pandas.errors", Name: "IntCastingNaNError", Base: vm.ValueError}

// astype converts a column, raising at once for a value that cannot be converted.
func astype(t *vm.Thread, rows *engine.Rows, c *Column, to Dtype) *Column {
	if c.masked != nil && to == numpy.Float64 && c.masked.of != numpy.Uint64 {
		return floats(engine.Cast(c.Expr, column.Float64))
	}
	from := c.Dtype()
	switch {
	case from == to:
		return c
	case from == calendarDtype{} && (isNumber(to) || to == Str):
		return astype(t, rows, ints(c.Expr), to)
	case isCategory(from) || isCategory(to):
		return convertCategories(t, rows, c, to)
	case to == numpy.Object:
		return toObjects(t, c)
	case isTemporal(from) || isTemporal(to):
		return convertTimes(t, rows, c, to)
	case isNumeric(from) && isNumeric(to):
		if isFloat(from) && isInteger(to) {
			requireCastable(t, rows, c.Expr, numpyDtype(to))
		}
		return fromOperand(t, numpy.Cast(t, c.operand(rows), numpyDtype(to)))
	case to == Str && (numpyDtype(from).Kind() == 'i' || from == numpy.Float64 || from == numpy.Bool):
		return NewColumn(Str, engine.MapRows("as str", column.String, writeText, c.Expr))
	case from == Str && to == numpy.Bool:
		return bools(engine.Compare(engine.NotEqual, c.Expr, literal(t, column.OfText(""))))
	case from != Str && from != numpy.Object && to != Str || from == numpy.Float32 || numpyDtype(from) == 0 && from != Str:
	case to == Str || to == numpy.Bool || to == numpy.Int64 || to == numpy.Float64:
		return convertEach(t, rows, c, to)
	}
	panic(t.Abstain("converting dtype %s to %s is not supported", from, to))
}

func requireCastable(t *vm.Thread, rows *engine.Rows, e *engine.Expr, to numpy.Dtype) {
	if anyTrue(t, rows, engine.Map("not finite", e, func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) })) {
		err := vm.NewException(intCastingNaNError, "Cannot convert non-finite values (NA or inf) to integer."+
			"Replace or remove non-finite values or cast to an integer typethat supports these values (e.g. 'Int64')")
		err.Hint = "call dropna() or fillna() first"
		t.Throw(err)
	}
	if to.Kind() == 'u' {
		t.Abstain("converting floats to %s is not supported", to)
	}
}

// writeText is str() of a bool, an int64 or a float64 that is not missing.
func writeText(w *column.Writer, args []column.Vector, row int) {
	var buffer [32]byte
	switch v := &args[0]; {
	case v.Missing(row):
		w.Null()
	case v.Type == column.Int64:
		w.Text(strconv.AppendInt(buffer[:0], v.Ints[row], 10))
	case v.Type == column.Float64:
		w.Text(pyfmt.AppendFloat(buffer[:0], v.Floats[row], 64))
	case v.Bools[row]:
		w.Text(append(buffer[:0], "True"...))
	default:
		w.Text(append(buffer[:0], "False"...))
	}
}

// convertEach calls Python's str, bool, int or float on each value.
func convertEach(t *vm.Thread, rows *engine.Rows, c *Column, to Dtype) *Column {
	class := map[Dtype]*vm.Type{Str: vm.StrType, numpy.Bool: vm.BoolType, numpy.Int64: vm.IntType, numpy.Float64: vm.FloatType}[to]
	if c.Dtype() == Str && to == numpy.Int64 && anyTrue(t, rows, c.missing()) {
		t.Raise(vm.ValueError, "cannot convert float NaN to integer")
	}
	if c.Dtype() == Str && isNumber(to) {
		if parsed := parsedQuickly(t, rows, c, to); parsed != nil {
			return parsed
		}
	}
	results := computed(t, rows, func(row []vm.Value) vm.Value {
		if isMissing(row[0]) && withMissing(to) == to {
			return nan
		}
		return vm.Call(t, class, row[0])
	}, c)
	if results.kinds&kindBig != 0 {
		t.Abstain("converting integers beyond 64 bits is not supported")
	}
	return fromObjects(results.objects(rows), to)
}

func dtypeIn(t *vm.Thread, v vm.Value) Dtype {
	if v == vm.Str("category") {
		return &category{}
	}
	d, ok := ParseDtype(v)
	if !ok {
		t.Abstain("the dtype %s is not supported", vm.Repr(t, v))
	}
	return d
}

// dtypeFamily returns the test that select_dtypes applies for one of its arguments.
func dtypeFamily(t *vm.Thread, v vm.Value) func(Dtype) bool {
	name, _ := vm.AsStr(v)
	if class, ok := v.(*vm.Type); ok && (class.Module == "" || class.Module == "numpy") {
		name = class.Name
	}
	switch name {
	case "number":
		return func(d Dtype) bool { return isNumber(d) || d == calendarDtype{} || inFamily(d, timedeltas) }
	case "integer":
		return func(d Dtype) bool { return isInteger(d) || d == calendarDtype{} || inFamily(d, timedeltas) }
	case "float", "floating":
		return isFloat
	case "int":
		return func(d Dtype) bool { return d == numpy.Int64 || d == numpy.Int32 }
	case "object", "O", "object_":
		return func(d Dtype) bool { return d == numpy.Object || d == Str }
	case "str", "string":
		return func(d Dtype) bool { return d == Str }
	case "category":
		return isCategory
	case "datetime", "datetime64", "datetime64[ns]":
		return func(d Dtype) bool { return inFamily(d, datetimes) }
	case "datetimetz":
		return func(d Dtype) bool { return inFamily(d, utcDatetimes) }
	case "timedelta", "timedelta64", "timedelta64[ns]":
		return func(d Dtype) bool { return inFamily(d, timedeltas) }
	}
	wanted := dtypeIn(t, v)
	if numpyDtype(wanted) == 0 && wanted != Str {
		t.Abstain("selecting dtype %s is not supported", wanted)
	}
	return func(d Dtype) bool { return d == wanted }
}

// distinctFamilies reports whether include and exclude are known not to name the same thing, for which pandas raises.
func distinctFamilies(c call) bool {
	broad := func(v vm.Value) bool { return v == vm.Str("number") || v == numpy.NumberType }
	return all(listed(c.t, c.arg("include")), broad) && !isTuple(c.arg("exclude")) && !slices.ContainsFunc(listed(c.t, c.arg("exclude")), broad)
}

func selectDtypes(c call, f *DataFrame) *DataFrame {
	matcher := func(name string) func(Dtype) bool {
		v := c.arg(name)
		if v == nil {
			return func(Dtype) bool { return name == "include" }
		}
		if parts, ok := v.(vm.Tuple); ok {
			v = vm.NewList(parts...)
		}
		tests := mapped(listed(c.t, v), func(v vm.Value) func(Dtype) bool { return dtypeFamily(c.t, v) })
		if len(tests) == 0 {
			c.unsupported(name)
		}
		return func(d Dtype) bool {
			return slices.ContainsFunc(tests, func(test func(Dtype) bool) bool { return test(d) })
		}
	}
	if c.arg("include") == nil && c.arg("exclude") == nil || c.arg("include") != nil && c.arg("exclude") != nil && !distinctFamilies(c) {
		c.t.Abstain("selecting dtypes needs either include or exclude")
	}
	included, excluded := matcher("include"), matcher("exclude")
	return f.pickDtypes(c.t, func(d Dtype) bool { return included(d) && !excluded(d) })
}

func (m *members) conversion() {
	m.transform("astype", "dtype", func(c call, x table) vm.Value {
		to := c.or("dtype", nil)
		if d, isDict := dictOf(to); isDict {
			labels, _ := itemsOf(d)
			if x.Type() != DataFrameType || !all(labels, func(label vm.Value) bool { return vm.Contains(c.t, x, label) }) {
				c.unsupported("dtype")
			}
		}
		return perColumn(c.t, x, to, func(values *Column, v vm.Value) *Column { return astype(c.t, x.index().Rows, values, dtypeIn(c.t, v)) })
	})
	m.onIndex("astype", "dtype", IndexType, func(c call, ix *Index) vm.Value {
		values := astype(c.t, ix.Rows, ix.level(c.t), dtypeIn(c.t, c.raw("dtype")))
		if values == ix.Levels[0] {
			return ix.clone()
		}
		result := flatIndex(ix.Rows, values, ix.Names[0])
		if ix.freq != nil && isTemporal(values.Dtype()) {
			result.freq = unknownFrequency
		}
		return result
	})
	m.onSeries("dtype dtypes", property, nil, func(_ call, s *Series) vm.Value { return s.Values.shownDtype() })
	m.onFrame("dtypes", property, SeriesType, func(c call, f *DataFrame) vm.Value {
		return seriesOf(c.t, f.Labels.Index(c.t), numpy.Object, mapped(f.Columns, func(c *Column) vm.Value { return c.shownDtype() }), vm.None)
	})
	m.onFrame("select_dtypes", "include=, exclude=", DataFrameType, func(c call, f *DataFrame) vm.Value { return selectDtypes(c, f) })
	for _, test := range []struct {
		name string
		test func(Dtype) bool
	}{
		{"is_numeric_dtype", isNumeric}, {"is_integer_dtype", isInteger}, {"is_float_dtype", isFloat},
		{"is_bool_dtype", func(d Dtype) bool { return d == numpy.Bool || isCategory(d) && d.(*category).inner == numpy.Bool }},
		{"is_categorical_dtype", isCategory},
		{"is_datetime64_any_dtype", func(d Dtype) bool { return inFamily(d, datetimes) || inFamily(d, utcDatetimes) }},
		{"is_datetime64_dtype", func(d Dtype) bool { return inFamily(d, datetimes) }},
		{"is_timedelta64_dtype", func(d Dtype) bool { return inFamily(d, timedeltas) }},
		{"is_object_dtype", func(d Dtype) bool { return d == numpy.Object }},
		{"is_string_dtype", func(d Dtype) bool { return d == Str || d == numpy.Object }},
	} {
		add(&m.types, test.name, "arr_or_dtype", vm.BoolType, func(c call, _ vm.Value) vm.Value {
			switch v := c.or("arr_or_dtype", nil).(type) {
			case Dtype:
				refuseCalendar(c.t, test.name, v)
				return vm.Bool(test.test(v))
			case *Series:
				refuseCalendar(c.t, test.name, v.Values.Dtype())
				if test.name == "is_string_dtype" && v.Values.Dtype() == numpy.Object {
					return vm.Bool(kindsIn(c.t, v.rows(), v.Values).within(kindStr))
				}
				if d, ok := v.Values.Dtype().(*category); ok && test.name == "is_string_dtype" {
					return vm.Bool(d.inner == Str)
				}
				return vm.Bool(test.test(v.Values.Dtype()))
			}
			return c.unsupported("arr_or_dtype")
		})
	}
}
