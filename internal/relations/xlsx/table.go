package xlsx

import (
	"sync/atomic"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/formats/xlsx"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/lib/pandas"
)

// table is the rows of a sheet that become a frame, as a column.Source. Each block of the sheet is a piece.
type table struct {
	classifier
	sheet   *xlsx.Sheet
	options *options
	witness *job.ScanWitness
	// The rows are those from first to last that are not skipped, and there are count of them.
	first, last int
	count       int64
	fields      []field
	// objects has the stored form of each value that only the interpreter can make.
	objects map[objectKey][]byte
}

type objectKey struct {
	kind   xlsx.Kind
	number int64
}

// field is a column of the frame.
type field struct {
	// column is its number in the sheet.
	column     int
	all, first traits
	// filled counts its cells that are not empty.
	filled      int64
	form        form
	categorical bool
}

func (tb *table) Type(i int) column.Type {
	switch tb.fields[i].form {
	case asFloats:
		return column.Float64
	case asBools:
		return column.Bool
	case asText, asObjects, asBoolObjects:
		return column.String
	default:
		return column.Int64
	}
}

func (*table) Proven([]int) bool { return true }
func (tb *table) Count() int64   { return tb.count }

type scan struct {
	*table
	request   column.ScanRequest
	readers   []column.Reader
	delivered atomic.Int64
}

func (tb *table) Scan(request column.ScanRequest) (column.Scan, error) {
	s := &scan{table: tb, request: request}
	for range min(request.Threads, tb.sheet.Blocks()/4+1) {
		s.readers = append(s.readers, &reader{scan: s})
	}
	return s, nil
}

func (s *scan) Readers() []column.Reader { return s.readers }

func (s *scan) Close(complete bool) error {
	for _, r := range s.readers {
		r.(*reader).buffer.Free(s.request.Arena)
	}
	if complete {
		s.witness.Counts[frameRows] += s.count
		s.witness.Counts[deliveredRows] += s.delivered.Load()
	}
	return nil
}

type reader struct {
	*scan
	buffer xlsx.Buffer
	block  xlsx.Block
	// next and end are row numbers, and at is the first row of the block that has not been passed.
	next, end, at int
	writers       []column.Writer
	vectors       []column.Vector
}

func (r *reader) Load(n int) (ok bool, err error) {
	defer arena.Recover(&err)
	i := r.sheet.Find(r.first) + n
	if r.next = r.first; n > 0 && i < r.sheet.Blocks() {
		r.next = r.sheet.End(i-1) + 1
	}
	if i >= r.sheet.Blocks() || r.next > r.last {
		return false, nil
	}
	r.block, r.end, r.at = r.sheet.Block(i, &r.buffer), min(r.sheet.End(i), r.last), 0
	return true, nil
}

func (r *reader) Next(region *arena.Region) (column.Batch, bool, error) {
	stop, rows := min(r.end+1, r.next+r.request.MaxRows), 0
	r.writers, r.vectors = r.writers[:0], r.vectors[:0]
	for _, i := range r.request.Columns {
		r.writers = append(r.writers, column.NewWriter(region, r.Type(i), stop-r.next))
	}
	for ; r.next < stop; r.next++ {
		for r.block.Number(r.at) < r.next {
			r.at++
		}
		if r.options.skip(r.next) {
			continue
		}
		var row xlsx.Row
		if rows++; r.block.Number(r.at) == r.next {
			row = r.block.Row(r.at)
		}
		r.writeRow(row)
	}
	for i := range r.writers {
		r.vectors = append(r.vectors, r.writers[i].Vector())
	}
	r.delivered.Add(int64(rows))
	return column.Batch{Len: rows, Columns: r.vectors}, r.next <= r.end, nil
}

func (r *reader) writeRow(row xlsx.Row) {
	var c xlsx.Cell
	for w, i := range r.request.Columns {
		f := &r.fields[i]
		for c.Column < f.column && row.Next(&c) {
			continue
		}
		if c.Column == f.column {
			r.write(&r.writers[w], f.form, &c)
		} else {
			r.write(&r.writers[w], f.form, &xlsx.Cell{})
		}
	}
}

func (tb *table) write(w *column.Writer, as form, c *xlsx.Cell) {
	var v value
	switch tb.classify(c, &v); {
	case v.traits == isMissing:
		w.Null()
	case as == asFloats:
		w.Float(v.float)
	case as == asBools:
		w.Bool(v.int != 0)
	case as == asText:
		w.Text(v.text)
	case as == asObjects, as == asBoolObjects:
		var buffer [64]byte
		w.Text(tb.appendObject(buffer[:0], as, c, &v))
	default:
		w.Int(v.int)
	}
}

func (tb *table) appendObject(to []byte, as form, c *xlsx.Cell, v *value) []byte {
	switch {
	case as == asBoolObjects, v.traits&isBool != 0:
		return pandas.AppendObjectBool(to, v.int != 0)
	case v.traits&anyText != 0:
		return pandas.AppendObjectStr(to, v.text)
	case v.traits&isInt != 0:
		return pandas.AppendObjectInt(to, v.int)
	case v.traits&isFloat != 0:
		return pandas.AppendObjectFloat(to, v.float)
	case v.traits&isDateTime != 0:
		return pandas.AppendObjectDatetime(to, v.int)
	default:
		return tb.objects[objectKey{c.Kind, c.Number}]
	}
}

// isEmpty reports whether pandas trims a cell from the end of its row.
func (k classifier) isEmpty(c *xlsx.Cell) bool {
	text, isText := k.book.TextOf(c)
	return c.Kind == xlsx.Blank || isText && len(text) == 0
}

// measure finds the last row and the last column that are not empty, in the rows up to one.
func (tb *table) measure(until int) (last, width int, err error) {
	defer arena.Recover(&err)
	var c xlsx.Cell
	tb.sheet.Each(func(number int, row xlsx.Row) bool {
		for number <= until && row.Next(&c) {
			if !tb.isEmpty(&c) {
				last, width = number, max(width, c.Column)
			}
		}
		return number < until
	})
	return last, width, nil
}

// cells visits those of the frame's cells that are not empty.
func (tb *table) cells(visit func(f *field, number int, c *xlsx.Cell)) (err error) {
	defer arena.Recover(&err)
	var c xlsx.Cell
	tb.sheet.Each(func(number int, row xlsx.Row) bool {
		if number < tb.first || number > tb.last || tb.options.skip(number) {
			return number < tb.last
		}
		for fields := tb.fields; row.Next(&c); {
			for len(fields) > 1 && fields[0].column < c.Column {
				fields = fields[1:]
			}
			if fields[0].column == c.Column && !tb.isEmpty(&c) {
				visit(&fields[0], number, &c)
			}
		}
		return true
	})
	return nil
}

// survey finds the traits of every field.
func (tb *table) survey() error {
	var v value
	err := tb.cells(func(f *field, number int, c *xlsx.Cell) {
		tb.classify(c, &v)
		if f.all, f.filled = f.all|v.traits, f.filled+1; number == tb.first {
			f.first = v.traits
		}
	})
	tb.classify(&xlsx.Cell{}, &v)
	for i := range tb.fields {
		if f := &tb.fields[i]; f.filled < tb.count {
			f.all |= v.traits
		}
	}
	return err
}
