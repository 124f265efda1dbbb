package csv

import (
	"errors"
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/formats/csv"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// read is one call of read_csv, resolved against its file.
type read struct {
	path    string
	file    *file
	options *options
	known   *lesson
	heading heading
	arrangement
	// dtypes has the dtype= of each field, or "".
	dtypes []string
	// index holds positions in fields.
	index []int
	// late is an exception that pandas raises only once it has read the rows.
	late error

	table   *csv.Table
	schema  *csv.Schema
	scanned *scanned
}

// lesson is what the runs of a program have found out about a read. It outlives restarts.
type lesson struct {
	// doubted says that a sample misled, so the whole file must be surveyed.
	doubted bool
	schema  *csv.Schema
	// failure is what a scan met, for a read by polars to raise.
	failure error
}

// maxDoubts is how often samples may mislead before every read surveys its
// file, so that a program over many files is not restarted for each.
const maxDoubts = 2

type doubtsKey struct{}

func doubts(t *vm.Thread) int {
	count, _ := t.Learned(doubtsKey{}).(int)
	return count
}

// doubt starts the program again, and this read then surveys its file.
func (r *read) doubt(t *vm.Thread) {
	r.known.doubted = true
	t.Learn(doubtsKey{}, doubts(t)+1)
	t.Restart()
}

// open reads the heading and finds the types. The errors that pandas would raise are returned.
func (r *read) open(t *vm.Thread) (err error) {
	known := r.known
	config, a, input := t.Program().Config, t.Engine().Arena(), r.file.input(r.options)
	if r.heading, err = readHeading(a, &input, r.options, config.Window, csv.Unlimited); err == nil {
		err = r.plan(input)
	}
	if err != nil {
		return r.firstError(a, &input, err)
	}
	r.table.Window = config.Window
	switch r.schema = known.schema; {
	case r.schema != nil:
	case known.doubted || doubts(t) >= maxDoubts || r.late != nil:
		r.schema, err = r.table.Survey(a, config.Threads, t.Context().Err)
	default:
		r.schema, err = r.table.Sample(a, config.Threads, t.Context().Err)
	}
	if err != nil {
		return err
	}
	if r.table.Adopt(r.schema); r.schema.Exact {
		known.schema = r.schema
	}
	return r.late
}

// firstError puts an error in the heading after one in the text that pandas has decoded by then.
func (r *read) firstError(a *arena.Arena, input *csv.Input, err error) error {
	_, undecodable := errors.AsType[*csv.EncodingError](err)
	_, tooLong := errors.AsType[*csv.WindowError](err)
	if !undecodable && !tooLong {
		if ahead := input.CheckAhead(a, r.heading.until); ahead != nil {
			return ahead
		}
	}
	return err
}

// plan builds the table from the heading and the options.
func (r *read) plan(input csv.Input) (err error) {
	o := r.options
	if r.arrangement, err = arrange(o, &r.heading); err != nil {
		return err
	}
	if err := r.findIndex(); err != nil {
		return err
	}
	layout := csv.Layout{
		Start: r.heading.start, Width: r.width, Limit: o.Rows, ChunkRows: csv.ChunkRows(r.width),
		Unanchored: o.Header == noHeader && (o.Names == nil || o.UseCols != nil),
	}
	if o.Whole {
		layout.ChunkRows = csv.Unlimited
	}
	if o.UseCols != nil {
		layout.Long = csv.CutLongRows
	} else if o.SkipLong {
		layout.Long = csv.SkipLongRows
	}
	r.table = &csv.Table{Input: input, Dialect: o.dialect(), Layout: layout, Numbers: o.numbers(), AppendMixed: appendMixed}
	dtypes, sentinels, common := toMap(o.Dtypes), toMap(o.MissingIn), o.missing(o.Missing)
	for _, f := range r.fields {
		c := csv.Column{Name: f.String(), Field: f.at, Missing: common}
		if own, ok := lookup(sentinels, f.label, f.at); ok {
			c.Missing = o.missing(own)
		}
		// A repeated name has the dtype of the first, unless it has its own.
		dtype, ok := dtypes[f.label]
		if !ok {
			if dtype, ok = lookup(dtypes, f.original, f.at); !ok {
				dtype = o.Dtype
			} else if dtype == "object" {
				dtype = "str" // the frame infers it again, unless it finds the column by name
			}
		}
		c.Declared = declaredKind(dtype)
		r.dtypes, r.table.Columns = append(r.dtypes, dtype), append(r.table.Columns, c)
	}
	return r.planDates()
}

// find returns the position among the fields of a name or a number, or -1.
func (r *read) find(l label) int {
	if !l.IsNumber {
		return slices.IndexFunc(r.fields, func(f field) bool { return f.label == l })
	}
	if l.Number < int64(len(r.fields)) {
		return int(l.Number)
	}
	return -1
}

func (r *read) findIndex() error {
	o := r.options
	if r.leading > 0 {
		plain := o.Dtype == "" && o.Dtypes == nil && o.MissingIn == nil
		for i := range r.leading {
			r.index = append(r.index, i)
			plain = plain && (o.IndexCol == nil || len(o.IndexCol) == r.leading && o.IndexCol[i] == numbered(i))
		}
		if !plain {
			return relations.Unsupported("pass index_col=False if the rows end in a separator",
				"the first row has more fields than the header, which is not supported with these arguments")
		}
		return nil
	}
	for _, l := range o.IndexCol {
		switch i := r.find(l); {
		case i < 0 && !l.IsNumber && len(o.IndexCol) == 1 && r.heading.first != nil && o.Rows > 0:
			exception := vm.NewException(vm.ValueError, "Index %s invalid", l.Text)
			exception.Hint, r.late = r.separatorHint(), exception
		case i < 0 || slices.Contains(r.index, i):
			return relations.Unsupported("name each column once", "index_col=%s is not a column, or is repeated", l)
		default:
			r.index = append(r.index, i)
		}
	}
	return nil
}

// likely lists the columns that the program seems to name.
func (r *read) likely(source string) []int {
	var columns []int
	for i, f := range r.fields[:min(len(r.fields), affordable/(len(source)+1))] {
		if r.schema.Kinds[i] != csv.Unsupported && !r.schema.Baseless[i] && mentions(source, f.Text) {
			columns = append(columns, i)
		}
	}
	return columns
}

// affordable bounds the bytes of source that are searched for the names of one file.
const affordable = 16 << 20

func mentions(source, name string) bool {
	spellings := []string{`"` + name + `"`, "'" + name + "'", "." + name}
	return name != "" && slices.ContainsFunc(spellings, func(spelling string) bool { return strings.Contains(source, spelling) })
}
