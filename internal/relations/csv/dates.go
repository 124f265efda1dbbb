package csv

import (
	"github.com/skilleffect/skilleffect/internal/formats/csv"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// The entries of read.dtypes for columns that are read as text and converted afterwards.
const (
	category = "category"
	dates    = "dates"
)

// planDates marks the fields that parse_dates names.
func (r *read) planDates() error {
	o := r.options
	var fields []int
	if o.DateIndex {
		fields = r.index
	}
	for _, l := range o.Dates {
		i := r.find(l)
		switch {
		case i < 0 && !l.IsNumber && len(o.Dates) == 1 && r.late == nil:
			exception := vm.NewException(vm.ValueError, "Missing column provided to 'parse_dates': '%s'", l.Text)
			exception.Hint = r.separatorHint()
			return exception
		case i < 0 || l.IsNumber && (o.UseCols != nil || o.Names != nil || r.index != nil && r.index[0] != i):
			return relations.Unsupported("name the columns", "parse_dates=%s is not a column, or is not supported with these arguments", l)
		}
		fields = append(fields, i)
	}
	for _, i := range fields {
		if r.dtypes[i] != "" && r.dtypes[i] != dates || r.leading > 0 {
			return relations.Unsupported("call pd.to_datetime after reading", "parse_dates is not supported on a column that has a dtype, or beside an index without a name")
		}
		r.dtypes[i], r.table.Columns[i].Declared = dates, csv.Text
	}
	return nil
}
