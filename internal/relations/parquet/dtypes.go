package parquet

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/formats/parquet"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/lib/pandas"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// column gives a field the dtype that pyarrow's to_pandas does.
func (f *frame) column(i int) *pandas.Column {
	field, e := &f.Fields[i], f.Columns[i]
	if stored := f.described[field.Name].Numpy; isExtension(stored) || stored == "str" && field.Kind == parquet.Null ||
		strings.Contains(stored, ",") && stored != "datetime64["+field.Unit+", UTC]" {
		return f.refused(field, "of pandas' dtype "+stored)
	}
	switch field.Kind {
	case parquet.Bool:
		if f.hasNulls(i) {
			return objects("bools", e, func(to []byte, v *column.Vector, row int) []byte { return pandas.AppendObjectBool(to, v.Bools[row]) })
		}
		return pandas.NewColumn(numpy.Bool, e)
	case parquet.Int:
		return f.integers(i)
	case parquet.Float:
		return pandas.NewColumn(numeric("float", field.Bits), e)
	case parquet.Text:
		if field.Categorical {
			return f.categories(i)
		}
		return pandas.NewColumn(pandas.Str, e)
	case parquet.Null:
		return objects("nulls", e, nil)
	case parquet.Other:
		return f.refused(field, field.Why)
	case parquet.Date:
		return objects("dates", e, appendDate)
	case parquet.Duration:
		return pandas.NewColumn(pandas.Timedelta(unitOf(field)), notNaT(e))
	case parquet.Timestamp:
		if stored := f.described[field.Name]; field.Zone == "UTC" && cmp.Or(stored.Details.Timezone, "UTC") == "UTC" {
			return pandas.NewColumn(pandas.UTCDatetime(unitOf(field)), notNaT(e))
		} else if field.Zone != "" || stored.Pandas == "datetimetz" {
			return f.refused(field, "in a time zone other than UTC")
		}
		return pandas.NewColumn(pandas.Datetime(unitOf(field)), notNaT(e))
	default:
		return f.refused(field, "of bytes or times of day")
	}
}

func unitOf(field *parquet.Field) pandas.Unit {
	return pandas.Unit(slices.Index([]string{"s", "ms", "us", "ns"}, field.Unit))
}

// notNaT makes a null of the least integer, which numpy reads as NaT.
func notNaT(e *engine.Expr) *engine.Expr {
	constant := e.Session().Literal
	return engine.IfElse(engine.Compare(engine.Equal, e, constant(column.OfInt(math.MinInt64))), constant(column.Null(column.Int64)), e)
}

func appendDate(to []byte, v *column.Vector, row int) []byte {
	const first, last = -719162, 2932896 // Python's calendar, in days from 1970
	if v.Ints[row] < first || v.Ints[row] > last {
		arena.Must(vm.Abstainf("a date in a Parquet file is outside the years 1 to 9999"))
	}
	return pandas.AppendObjectDate(to, v.Ints[row])
}

// isExtension reports whether pandas reads a stored dtype back as one of its own, such as Int64.
func isExtension(stored string) bool {
	plain := []string{"int", "uint", "float", "datetime64[", "timedelta64["}
	for _, prefix := range plain {
		if strings.HasPrefix(stored, prefix) && !strings.Contains(stored, "pyarrow") && !strings.HasPrefix(stored, "interval") {
			return false
		}
	}
	return stored != "" && stored != "bool" && stored != "object" && stored != "str"
}

func (f *frame) refused(field *parquet.Field, why string) *pandas.Column {
	return pandas.RefusedColumn(f.t, f.Rows, f.Refusal(field, why))
}

func numeric(family string, bits int) pandas.Dtype {
	d, _ := numpy.ParseDtype(vm.Str(fmt.Sprint(family, bits)))
	return d
}

func (f *frame) integers(i int) *pandas.Column {
	field, e := &f.Fields[i], f.Columns[i]
	switch nulls := f.hasNulls(i); {
	case nulls && field.Unsigned:
		return pandas.NewColumn(numpy.Float64, engine.Map("unsigned as float", e, func(x int64) float64 { return float64(uint64(x)) }))
	case nulls:
		return pandas.NewColumn(numpy.Float64, engine.Cast(e, column.Float64))
	case field.Unsigned:
		return pandas.NewColumn(numeric("uint", field.Bits), e)
	default:
		return pandas.NewColumn(numeric("int", field.Bits), e)
	}
}

// hasNulls says whether a null is left after the filters. It reads the column only if the statistics do not tell.
func (f *frame) hasNulls(i int) bool {
	if n, known := f.Fields[i].Nulls(); known && (n == 0 || f.kept == f.Rows) {
		return n > 0
	}
	counts, err := f.kept.Reduce(engine.Size(), engine.Count(f.Columns[i]))
	f.t.Check(err)
	return counts[0].Int != counts[1].Int
}

// objects is a column of Python objects, with None for a null.
func objects(name string, e *engine.Expr, appendValue func(to []byte, v *column.Vector, row int) []byte) *pandas.Column {
	return pandas.NewColumn(numpy.Object, engine.MapRows("parquet "+name, column.String, func(w *column.Writer, args []column.Vector, row int) {
		var buffer [16]byte
		if appendValue == nil || args[0].Missing(row) {
			w.Text(pandas.AppendObjectNone(buffer[:0]))
		} else {
			w.Text(appendValue(buffer[:0], &args[0], row))
		}
	}, e))
}
