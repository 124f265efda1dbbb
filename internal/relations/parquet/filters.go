package parquet

import (
	"math"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/formats/parquet"
	"github.com/skilleffect/skilleffect/internal/lib/datetime"
	"github.com/skilleffect/skilleffect/internal/lib/pandas"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// filter is the mask of filters=: conditions that all hold, or a list of such lists of which one does.
func (f *frame) filter(filters vm.Value) (mask *engine.Expr) {
	alternatives := f.sequence(filters)
	if _, flat := vm.AsStr(f.sequence(alternatives[0])[0]); flat {
		alternatives = []vm.Value{filters}
	}
	for _, alternative := range alternatives {
		var all *engine.Expr
		for _, condition := range f.sequence(alternative) {
			all = combine(engine.And, all, f.condition(f.sequence(condition)))
		}
		mask = combine(engine.Or, mask, all)
	}
	return mask
}

func combine(op func(a, b *engine.Expr) *engine.Expr, so, next *engine.Expr) *engine.Expr {
	if so == nil {
		return next
	}
	return op(so, next)
}

// sequence returns the items of a list or tuple that has some.
func (f *frame) sequence(v vm.Value) []vm.Value {
	if v.Type() != vm.ListType && v.Type() != vm.TupleType || vm.Len(f.t, v) == 0 {
		f.abstain("filters= that are not a list of (column, operator, value)")
	}
	return vm.Collect(f.t, v)
}

func (f *frame) condition(parts []vm.Value) *engine.Expr {
	if len(parts) != 3 {
		f.abstain("a filter that is not (column, operator, value)")
	}
	i := f.find(parts[0])
	field, e := &f.Fields[i], f.Columns[i]
	op, _ := vm.AsStr(parts[1])
	comparison, compares := map[string]engine.Comparison{
		"=": engine.Equal, "==": engine.Equal, "!=": engine.NotEqual,
		"<": engine.Less, "<=": engine.LessEqual, ">": engine.Greater, ">=": engine.GreaterEqual,
	}[op]
	// Arrow tells NaN from null, and may skip a row group without regard to either.
	switch nulls, known := field.Nulls(); {
	case !compares && op != "in" && op != "not in", field.Kind == parquet.Float && (!compares || op == "!="), op == "not in" && (nulls > 0 || !known):
		f.abstain("the operator " + vm.Repr(f.t, parts[1]) + " on " + field.Name)
	case compares:
		holds := engine.Compare(comparison, e, f.t.Engine().Literal(f.operand(field, parts[2])))
		if op == "!=" {
			return engine.And(holds, engine.Not(engine.IsMissing(e)))
		}
		return holds
	}
	members := parts[2]
	if members.Type() == vm.SetType {
		members = vm.ListOf(f.t, vm.IterUnordered(f.t, members))
	}
	var values []column.Scalar
	for _, member := range f.sequence(members) {
		values = append(values, f.operand(field, member))
	}
	if op == "not in" {
		return engine.Not(engine.IsIn(e, values))
	}
	return engine.IsIn(e, values)
}

// operand converts a value that Arrow compares with a field as it stands.
func (f *frame) operand(field *parquet.Field, v vm.Value) column.Scalar {
	switch x := v.(type) {
	case vm.Str:
		if field.Kind == parquet.Text {
			return column.OfText(string(x))
		}
	case vm.Bool:
		if field.Kind == parquet.Bool {
			return column.OfBool(bool(x))
		}
	case vm.Float:
		if field.Kind == parquet.Float && !math.IsNaN(float64(x)) {
			return column.OfFloat(float64(x))
		}
	case vm.Int:
		if field.Kind == parquet.Float && x >= -1<<24 && x <= 1<<24 {
			return column.OfFloat(float64(x))
		}
		fits := field.Bits == 64 && !field.Unsigned || field.Bits > 0 && field.Bits < 64 && (x>>(field.Bits-1) == 0 || x>>(field.Bits-1) == -1 && !field.Unsigned)
		if field.Kind == parquet.Int && fits {
			return column.OfInt(int64(x))
		}
	}
	if micros, utc, ok := datetime.Microseconds(v); ok && v.Type() == datetime.DateType && field.Kind == parquet.Date && !utc {
		return column.OfInt(micros / 86400e6)
	}
	if field.Kind == parquet.Timestamp && field.Zone == "" && v.Type().Is(datetime.DateTimeType) {
		// Arrow reads no nanoseconds from Python.
		_, whole := pandas.Datetime(pandas.Microseconds).Unbox(f.t, v)
		if ticks, fits := pandas.Datetime(unitOf(field)).Unbox(f.t, v); whole && fits && !ticks.Null {
			return ticks
		}
	}
	f.abstain("a filter that compares " + field.Name + " with " + vm.Repr(f.t, v))
	return column.Scalar{}
}
