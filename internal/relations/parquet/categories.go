package parquet

import (
	"fmt"
	"sync"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/pandas"
)

// categories reads a field whose dictionary lists its categories, when it is first used.
func (f *frame) categories(i int) *pandas.Column {
	field, session := &f.Fields[i], f.t.Engine()
	var names []column.Scalar
	load := sync.OnceValues(func() (map[string]int64, error) {
		entries, uniform, err := f.source.Dictionary(field, session.Arena())
		if err == nil && !uniform && (field.Ordered || f.kept != f.Rows) {
			// Arrow leaves out the categories of a row group that it skips.
			err = f.Refusal(field, "ordered or filtered, with categories that differ between row groups")
		}
		codes := make(map[string]int64, len(entries))
		for code, entry := range entries {
			codes[entry], names = int64(code), append(names, column.OfText(entry))
		}
		return codes, f.source.explain(err)
	})
	e := engine.MapRows(fmt.Sprintf("parquet categories %p", field), column.Int64, func(w *column.Writer, args []column.Vector, row int) {
		codes, err := load()
		arena.Must(err)
		if args[0].Missing(row) {
			w.Null()
		} else if code, listed := codes[string(args[0].Text(row))]; listed {
			w.Int(code)
		} else {
			arena.Must(f.Refusal(field, "categorical with values outside its dictionary"))
		}
	}, f.Columns[i])
	return pandas.LazyColumn(e, func() pandas.Dtype {
		// Only a scan proves that the dictionary is complete.
		present, err := f.kept.Reduce(engine.Count(e))
		if f.t.Check(err); present[0].Int == 0 {
			f.t.Check(f.Refusal(field, "categorical and empty"))
		}
		rows, values, err := session.Values([]column.Type{column.String}, names)
		f.t.Check(err)
		return pandas.Category(f.t, rows, pandas.NewColumn(pandas.Str, values[0]), field.Ordered)
	})
}
