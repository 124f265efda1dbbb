package csv

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// Strict reads a table as polars does. A column's kind is settled by its first
// rows, and a later field that does not fit is a *MisfitError. A blank line is
// a row of nulls, and a quoted empty field is text.
type Strict struct {
	// Table has the input, the layout and the account. Its Dialect must be Strict.
	Table
	Fields []StrictField
	// Lenient turns a number or a boolean that does not parse into a null.
	Lenient bool
	// checked marks the fields that each scan parses until one has been complete.
	checked []bool
}

// StrictField is a column of a Strict table.
type StrictField struct {
	Name    string
	At      int
	Kind    StrictKind
	Missing []string
	// Low and High bound a StrictInteger, unless both are 0.
	Low, High int64
}

// MisfitError is a field that is not of its column's kind.
type MisfitError struct{ Column, Text string }

func (e *MisfitError) Error() string {
	return fmt.Sprintf("could not parse `%s` at column '%s'", e.Text, e.Column)
}

// Infer gives a kind to the fields that lack one, from the first rows. It calls interrupted between pieces.
func (t *Strict) Infer(a *arena.Arena, rows int64, interrupted func() error) error {
	layout := t.Layout
	defer func() { t.Layout = layout }()
	t.Layout.Limit, t.Layout.Long = max(rows, 1), CutLongRows
	p, err := t.newPass(a, 1, min(surveyPiece, buffersFor(t.Window).piece))
	if err != nil {
		return err
	}
	defer p.close()
	seen, c := make([]strictKinds, len(t.Fields)), p.cursors[0]
	for n, ok := 0, true; ok && err == nil; n++ {
		ok, err = c.load(n)
		for more := ok; more && err == nil; {
			var part fields
			if part, more, err = c.take(surveyRows); err == nil && rows > 0 {
				t.observe(&part, seen)
			}
		}
		err = cmp.Or(err, interrupted())
	}
	for i := range t.Fields {
		if f := &t.Fields[i]; f.Kind == 0 || f.Kind == StrictTextOrTime {
			if f.Kind = seen[i].kind(); f.Kind == strictUnsure && err == nil {
				err = &UnsupportedError{
					Cause: "the first values of column " + f.Name + " are of a type that is not supported",
					Hint:  "read it as pl.String, with schema_overrides=",
				}
			}
		}
	}
	t.schema, t.proven, t.checked = &Schema{Account: p.account(layout.Start)}, make([]bool, len(t.Fields)), make([]bool, len(t.Fields))
	return err
}

func (t *Strict) observe(rows *fields, seen []strictKinds) {
	var buffer [surveyRows]column.Span
	spans := buffer[:rows.rows()]
	for i, f := range t.Fields {
		if len(spans) == 0 || f.Kind != 0 && f.Kind != StrictTextOrTime || seen[i]&(1<<StrictText) != 0 {
			continue
		}
		rows.spans(f.At, spans)
		for _, span := range spans {
			if text, present := f.text(rows, &span); present {
				seen[i] |= 1 << guessKind(text, f.Kind == StrictTextOrTime)
			}
		}
	}
}

// text removes a field's quotes, and reports whether it is not null.
func (f *StrictField) text(rows *fields, span *column.Span) ([]byte, bool) {
	if span.Start == span.End {
		return nil, false
	}
	if rows.quote != 0 && rows.text[span.Start] == rows.quote {
		*span = rows.unquote(*span)
	}
	text := rows.text[span.Start:span.End]
	for _, word := range f.Missing {
		if word == string(text) {
			return nil, false
		}
	}
	return text, true
}

// Type implements column.Source. From then on, every scan checks the column.
func (t *Strict) Type(i int) column.Type {
	t.checked[i] = true
	return t.Fields[i].Kind.physical()
}

// Proven implements column.Source. The table is well formed once every checked column fits its kind.
func (t *Strict) Proven(columns []int) bool {
	if len(columns) == 0 {
		columns = t.unchecked()
	}
	return t.Table.Proven(slices.DeleteFunc(slices.Clone(columns), t.isText))
}

func (t *Strict) isText(i int) bool { return t.Fields[i].Kind == StrictText }

// unchecked lists the columns that are to be checked, and that no complete scan has parsed.
func (t *Strict) unchecked() (columns []int) {
	for i, checked := range t.checked {
		if checked && !t.proven[i] && !t.isText(i) {
			columns = append(columns, i)
		}
	}
	return columns
}

// Scan implements column.Source.
func (t *Strict) Scan(request column.ScanRequest) (column.Scan, error) {
	s := &strictScan{table: t, columns: slices.Clone(request.Columns), request: request}
	for _, i := range t.unchecked() {
		if _, asked := slices.BinarySearch(request.Columns, i); !asked {
			s.columns = append(s.columns, i)
		}
	}
	var err error
	piece, _ := t.pieceSize(request.MaxRows)
	s.pass, err = t.newPass(request.Arena, request.Threads, piece)
	return s, err
}

type strictScan struct {
	table   *Strict
	request column.ScanRequest
	pass    *pass
	// columns are those asked for, and then those that are only checked.
	columns []int
}

func (s *strictScan) Readers() []column.Reader {
	readers := make([]column.Reader, len(s.pass.cursors))
	for i, c := range s.pass.cursors {
		readers[i] = &strictReader{reader: reader{cursor: c, vectors: make([]column.Vector, len(s.request.Columns))}, owner: s}
	}
	return readers
}

func (s *strictScan) Close(complete bool) error {
	if s.pass.close(); complete {
		s.table.prove(s.pass, s.columns)
	}
	return nil
}

type strictReader struct {
	reader
	owner *strictScan
}

func (r *strictReader) Next(region *arena.Region) (column.Batch, bool, error) {
	s := r.owner
	rows, more, err := r.cursor.take(s.request.MaxRows)
	n := rows.rows()
	d := strictDecoder{parser: parser{rows: &rows, left: region.Bytes(n/4 + 8)}, region: region, lenient: s.table.Lenient}
	// The columns that are only checked share their vectors.
	var unused [column.String + 1]column.Vector
	for k := 0; k < len(s.columns) && err == nil; k++ {
		f := &s.table.Fields[s.columns[k]]
		v := &unused[f.Kind.physical()]
		if k < len(r.vectors) {
			v = &r.vectors[k]
		}
		if k < len(r.vectors) || v.Type == 0 {
			*v = column.Make(region, f.Kind.physical(), n)
		}
		err = d.decode(f, v)
	}
	return column.Batch{Len: n, Columns: r.vectors}, more, err
}

// strictDecoder turns the fields of one batch into vectors.
type strictDecoder struct {
	parser
	region  *arena.Region
	lenient bool
}

func (d *strictDecoder) decode(f *StrictField, v *column.Vector) error {
	n := d.rows.rows()
	if n == 0 {
		return nil
	}
	if f.Kind == StrictText {
		d.texts(f, v)
		return nil
	}
	if d.spans == nil {
		d.spans = arena.Make[column.Span](d.region, n)
	}
	d.rows.spans(f.At, d.spans)
	done := 0
	if useVectors && f.High == 0 && !slices.ContainsFunc(f.Missing, func(word string) bool { return strings.ContainsAny(word, "0123456789") }) {
		switch f.Kind {
		case StrictInteger:
			done = shortIntegers(d.rows.text, d.spans, v.Ints, d.left)
		case StrictReal:
			done, _ = shortFloats(d.rows.text, d.spans, v.Floats, d.left, '.')
		default:
		}
	}
	for i := range d.rest(done, n) {
		text, _ := f.text(d.rows, &d.spans[i])
		for f.Kind <= StrictReal && len(text) > 0 && isBlank(text[0]) {
			text = text[1:]
		}
		if len(text) > 0 {
			if f.parse(text, v, i) {
				continue
			}
			if err := f.misfit(text, d.lenient); err != nil {
				return err
			}
		}
		d.null(v, i)
	}
	return nil
}

func (d *strictDecoder) null(v *column.Vector, i int) {
	if v.Type == column.Float64 {
		v.Floats[i] = math.NaN()
		return
	}
	if v.Nulls == nil {
		v.Nulls = arena.Zeroed[bool](d.region, v.Len())
	}
	if v.Nulls[i] = true; v.Type == column.Bool {
		v.Bools[i] = false
	} else if v.Type == column.Int64 {
		v.Ints[i] = 0
	}
}

func (d *strictDecoder) texts(f *StrictField, v *column.Vector) {
	d.rows.spans(f.At, v.Spans)
	v.Bytes = d.rows.text
	text, quote := d.rows.text, d.rows.quote
	for i, span := range v.Spans {
		if span.Start == span.End || text[span.Start] == quote || f.Missing != nil {
			if _, present := f.text(d.rows, &v.Spans[i]); !present {
				d.null(v, i)
			}
		}
	}
}

func (f *StrictField) parse(text []byte, v *column.Vector, i int) (ok bool) {
	switch f.Kind {
	case StrictInteger:
		v.Ints[i], ok = StrictInt(text)
		return ok && (f.High == 0 || f.Low <= v.Ints[i] && v.Ints[i] <= f.High && (f.Low < 0 || text[0] != '-'))
	case StrictReal:
		v.Floats[i], ok = StrictFloat(text)
		return ok && !math.IsNaN(v.Floats[i])
	case StrictBool:
		v.Bools[i], ok = boolean(text)
		return ok
	}
	var kind StrictKind
	v.Ints[i], kind = StrictTime(text)
	return kind == f.Kind
}

// misfit is the error, if any, for a field that did not parse.
func (f *StrictField) misfit(text []byte, lenient bool) error {
	_, nan := StrictFloat(text)
	switch {
	case f.Kind == StrictReal && nan:
		return &UnsupportedError{Cause: fmt.Sprintf("column %s has the value %s, and a NaN is not supported", f.Name, text), Hint: fmt.Sprintf("pass null_values=%q", text)}
	case f.Kind == StrictDate || f.Kind == StrictDatetime:
		return &UnsupportedError{Cause: fmt.Sprintf("column %s has %q among its dates", f.Name, text), Hint: "read it as pl.String, and parse it with a format"}
	case lenient:
		return nil
	}
	return &MisfitError{Column: f.Name, Text: string(text)}
}
