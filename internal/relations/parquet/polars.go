package parquet

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/formats/parquet"
	"github.com/skilleffect/skilleffect/internal/lib/files"
	"github.com/skilleffect/skilleffect/internal/lib/polars"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/vm"
)

func polarsModule() vm.Module {
	reader := func(name, params string, returns *vm.Type) vm.Member {
		return vm.Member{Name: name, Params: params, Returns: returns, Effect: vm.Reads, Call: readPolars}
	}
	return vm.Module{Name: "polars", Members: []vm.Member{
		reader("read_parquet", "source, *, n_rows=, columns=", polars.DataFrameType),
		reader("scan_parquet", "source, *, n_rows=", polars.LazyFrameType),
	}}
}

func readPolars(t *vm.Thread, args vm.Args) vm.Value {
	path, lazy := files.Arg(t, args, 0), args.Callee().Returns == polars.LazyFrameType
	t.Check(polars.CheckPath(path))
	open := func() *polars.Frame {
		polars.RequireFile(t, path)
		r := Open(t, args.Callee().Qualified(), path)
		r.source.noNaN = true
		columns, names := make([]polars.Column, len(r.Fields)), map[string]bool{}
		for i := range r.Fields {
			columns[i], names[r.Fields[i].Name] = polarsColumn(&r.Fields[i], r.Columns[i]), true
		}
		if len(names) != len(columns) || len(columns) == 0 {
			t.Abstain("%s has no columns, or two of one name", path)
		}
		rows := r.Rows
		if args.Has(1) {
			if args.Int(t, 1, 0) < 0 {
				args.Unsupported(t, 1)
			}
			rows = rows.Slice(0, int64(args.Int(t, 1, 0)))
		}
		return polars.NewFrame(rows, columns, lazy)
	}
	if lazy {
		return polars.Deferring(t, open)
	}
	if !args.Has(2) {
		return open()
	}
	for name := range vm.Iterate(t, args.At[2]) {
		if args.At[2].Type() != vm.ListType || name.Type() != vm.StrType {
			args.Unsupported(t, 2)
		}
	}
	return vm.CallMethod(t, open(), "select", args.At[2])
}

// polarsColumn gives a field the type that polars does.
func polarsColumn(f *parquet.Field, e *engine.Expr) polars.Column {
	d := polars.Unsupported
	switch {
	case f.Categorical && (f.Kind != parquet.Text || f.Ordered):
	case f.Categorical:
		d = polars.Categorical
	case f.Kind == parquet.Text:
		d = polars.String
	case f.Kind == parquet.Bool:
		d = polars.Boolean
	case f.Kind == parquet.Int:
		widths := []polars.Dtype{polars.Int8, polars.Int16, polars.Int32, polars.Int64}
		if f.Unsigned {
			widths = []polars.Dtype{polars.UInt8, polars.UInt16, polars.UInt32, polars.UInt64}
		}
		d = widths[bits.Len(uint(f.Bits/16))]
	case f.Kind == parquet.Float && f.Bits == 32:
		d = polars.Float32
	case f.Kind == parquet.Float && f.Bits == 64:
		d = polars.Float64
	case f.Kind == parquet.Date:
		d, e = polars.Date, microseconds(e, 86_400_000_000, 1)
	case f.Kind == parquet.Timestamp && f.Zone == "" && f.Unit == "us":
		d = polars.Datetime
	case f.Kind == parquet.Timestamp && f.Zone == "" && f.Unit == "ms":
		d, e = polars.Datetime.In(f.Unit), microseconds(e, 1000, 1)
	case f.Kind == parquet.Timestamp && f.Zone == "" && f.Unit == "ns":
		d, e = polars.Datetime.In(f.Unit), microseconds(e, 1, 1000)
	}
	return polars.NewColumn(f.Name, d, e)
}

// microseconds changes the unit of times, and abstains where that would not be exact.
func microseconds(e *engine.Expr, times, over int64) *engine.Expr {
	limit := math.MaxInt64 / times
	return engine.Map(fmt.Sprint("microseconds ", times, "/", over), e, func(n int64) int64 {
		if n > limit || n < -limit || over > 1 && n%over != 0 {
			arena.Must(vm.Abstainf("a time that is not a whole number of microseconds in 64 bits is not supported with polars"))
		}
		return n * times / over
	})
}

// refuseNaN returns an error if a batch has a NaN that is not a null. polars
// tells the two apart, and the engine does not keep the bits that differ.
func refuseNaN(path string, batch *column.Batch) error {
	null := math.Float64bits(math.NaN())
	for i := range batch.Columns {
		for _, x := range batch.Columns[i].Floats {
			if math.IsNaN(x) && math.Float64bits(x) != null {
				return relations.Unsupported("read it with pandas", "%s has a NaN that is not a null, which is not supported with polars", path)
			}
		}
	}
	return nil
}
