package xlsx

import (
	"slices"
	"strings"

	formats "github.com/skilleffect/skilleffect/internal/formats/csv"
	"github.com/skilleffect/skilleffect/internal/formats/xlsx"
	"github.com/skilleffect/skilleffect/internal/relations/csv"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// options are the arguments of read_excel.
type options struct {
	// header is -1 for None, and so is limit.
	header, limit, footer int
	// The first skipped rows are left out, and so are those in skips, which is sorted and counts from 1.
	skipped int
	skips   []int
	// These hold names or positions. indexList says that index_col is a list, whose gaps pandas fills.
	names, use, index, dates []vm.Value
	indexList                bool
	dtype                    vm.Value
	missing                  *formats.Missing
}

// arguments abstains on any value that is not audited.
type arguments struct {
	vm.Args
	t *vm.Thread
}

// get returns nil for None too.
func (a arguments) get(name string) vm.Value {
	if v := a.Named(name); v != vm.None {
		return v
	}
	return nil
}

func (a arguments) refuse(name string) { a.Unsupported(a.t, a.Callee().Signature().Index(name)) }

func (a arguments) count(name string, v vm.Value, fallback int) int {
	n, ok := v.(vm.Int)
	if v == nil {
		return fallback
	} else if !ok || n < 0 {
		a.refuse(name)
	}
	return int(min(n, 2*xlsx.MaxRow))
}

func (a arguments) flag(name string) bool {
	return a.Bool(a.t, a.Callee().Signature().Index(name), true)
}

// labels reads a list of names, or one of positions.
func (a arguments) labels(name string) []vm.Value {
	v := a.get(name)
	if v == nil {
		return nil
	}
	items, ok := csv.Items(v)
	for _, item := range items {
		n, isInt := item.(vm.Int)
		ok = ok && item.Type() == items[0].Type() && (isInt && n >= 0 || item.Type() == vm.StrType)
	}
	if !ok || len(items) == 0 || v.Type() == vm.SetType && name != "usecols" {
		a.refuse(name)
	}
	return items
}

func parseOptions(t *vm.Thread, args vm.Args) *options {
	a := arguments{args, t}
	o := &options{
		header: a.count("header", a.get("header"), 0), limit: a.count("nrows", a.get("nrows"), -1),
		footer: a.count("skipfooter", a.Named("skipfooter"), 0), names: a.labels("names"), dtype: a.get("dtype"),
	}
	if a.Named("header") == vm.None {
		o.header = -1
	}
	if lines, ok := csv.Items(a.get("skiprows")); ok {
		for _, line := range lines {
			o.skips = append(o.skips, a.count("skiprows", line, 0)+1)
		}
		slices.Sort(o.skips)
		o.skips = slices.Compact(o.skips)
	} else {
		o.skipped = a.count("skiprows", a.get("skiprows"), 0)
	}
	if o.footer > 0 && o.limit >= 0 {
		a.refuse("skipfooter")
	}
	o.readColumns(a)
	var ok bool
	if o.missing, ok = csv.MissingValues(a.get("na_values"), a.flag("keep_default_na")); !ok {
		a.refuse("na_values")
	}
	if !a.flag("na_filter") {
		o.missing, _ = csv.MissingValues(nil, false)
	}
	return o
}

func (o *options) readColumns(a arguments) {
	if letters, ok := a.get("usecols").(vm.Str); ok {
		for part := range strings.SplitSeq(string(letters), ",") {
			first, last, both := strings.Cut(part, ":")
			if !both {
				last = first
			}
			from, to := xlsx.ParseColumn(strings.TrimSpace(first)), xlsx.ParseColumn(strings.TrimSpace(last))
			if from == 0 || to < from || len(o.use) > xlsx.MaxColumn {
				a.refuse("usecols")
			}
			for column := from; column <= to; column++ {
				o.use = append(o.use, vm.Int(column-1))
			}
		}
	} else {
		o.use = a.labels("usecols")
	}
	switch index := a.get("index_col").(type) {
	case nil:
	case vm.Str:
		o.index = []vm.Value{index}
	case vm.Int:
		o.index = []vm.Value{vm.Int(a.count("index_col", index, 0))}
	default:
		if index == vm.False {
			break
		}
		if o.index, o.indexList = a.labels("index_col"), true; o.use != nil || o.index[0].Type() != vm.IntType {
			a.refuse("index_col")
		}
	}
	switch dates := a.Named("parse_dates"); {
	case dates == nil, dates == vm.False:
	case dates == vm.True:
		o.dates = o.index
	case dates.Type() == vm.ListType && (o.use == nil || a.labels("parse_dates")[0].Type() == vm.StrType):
		o.dates = a.labels("parse_dates")
	default:
		a.refuse("parse_dates")
	}
}

// skip reports whether skiprows= names a row.
func (o *options) skip(row int) bool {
	if len(o.skips) == 0 {
		return row <= o.skipped
	}
	_, found := slices.BinarySearch(o.skips, row)
	return found
}

// nth is the number of the n-th row that is not skipped, counting from 1.
func (o *options) nth(n int) int {
	row := o.skipped + n
	for _, skipped := range o.skips {
		if skipped <= row {
			row++
		}
	}
	return row
}
