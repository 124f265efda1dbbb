package csv

import (
	"bytes"
	"iter"
	"math"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// decoder turns the fields of one batch into vectors.
type decoder struct {
	parser
	table  *Table
	region *arena.Region
	// guarded says that kinds are guesses, so evidence is wanted.
	guarded bool
	// scratch and values are shared by the columns.
	scratch []column.Span
	values  []float64
}

// chunkRun is the rows [from, to) of a batch that lie in one chunk.
type chunkRun struct {
	number, from, to int
	chunk            int64
}

func (d *decoder) runs() iter.Seq[chunkRun] {
	return func(yield func(chunkRun) bool) {
		layout, n := &d.table.Layout, d.rows.rows()
		for run := (chunkRun{}); run.from < n; run.number, run.from = run.number+1, run.to {
			first := d.rows.first + int64(run.from)
			run.to, run.chunk = run.from+layout.chunkRun(first, n-run.from), first/layout.ChunkRows
			if !yield(run) {
				return
			}
		}
	}
}

// decode returns column i, and notes the evidence from each run of its rows.
func (d *decoder) decode(i int, note func(run int, e evidence)) (column.Vector, error) {
	c, kind, n := &d.table.Columns[i], d.table.schema.Kinds[i], d.rows.rows()
	if n == 0 {
		return column.Vector{Type: kind.Type()}, nil
	}
	if d.left == nil {
		d.left = d.region.Bytes(n/4 + 8)
	}
	v, chunks := column.Make(d.region, kind.Type(), n), d.table.schema.chunks[i]
	spans := v.Spans
	if spans == nil {
		spans = d.scratchSpans()
	}
	d.open(c, spans)
	for run := range d.runs() {
		part := spans[run.from:run.to]
		var e evidence
		switch {
		case kind == Int:
			if e.traits = isInt; !d.integers(part, v.Ints[run.from:]) {
				return v, ErrWrongGuess
			}
		case kind == Float:
			e = d.floatRun(part, v.Floats[run.from:], chunks, run.chunk)
		case d.guarded && c.Declared != Text:
			e = d.inspect(part)
		}
		if d.guarded && e.traits&misfits(kind) != 0 {
			return v, ErrWrongGuess
		}
		note(run.number, e)
	}
	d.finish(kind, chunks, spans, &v)
	return v, nil
}

// misfits are the fields that disprove a kind at once, whatever else their chunk holds.
func misfits(kind Kind) traits {
	const numbers = isInt | isUint | isHuge | isFloat
	switch kind {
	case Uint:
		return isMissing | isNegative | decisive&^isUint
	case Float:
		return isBool | isText
	case Bool:
		return isMissing | numbers | isText
	case BoolOrMissing:
		return numbers | isText
	default:
		return 0
	}
}

func (d *decoder) scratchSpans() []column.Span {
	if d.scratch == nil {
		d.scratch = arena.Make[column.Span](d.region, d.rows.rows())
	}
	return d.scratch
}

// inspect returns the evidence in some fields, and leaves their floats in d.values.
func (d *decoder) inspect(spans []column.Span) evidence {
	if d.values == nil {
		d.values = arena.Make[float64](d.region, d.rows.rows())
	}
	return d.floats(spans, d.values)
}

func (d *decoder) floatRun(spans []column.Span, out []float64, chunks []Kind, chunk int64) evidence {
	if chunks == nil || chunks[chunk] == Float || chunks[chunk] == blank {
		return d.floats(spans, out)
	}
	for i := range spans {
		out[i] = d.integerAsFloat(d.field(&spans[i]), chunks[chunk])
	}
	return evidence{}
}

// finish fills in the kinds that are not parsed while their evidence is gathered.
func (d *decoder) finish(kind Kind, chunks []Kind, spans []column.Span, v *column.Vector) {
	switch kind {
	case Uint:
		for i := range spans {
			v.Ints[i], _ = d.integer(d.field(&spans[i]))
		}
	case Bool:
		for i := range spans {
			v.Bools[i], _ = boolean(d.field(&spans[i]))
		}
	case Text:
		v.Bytes = d.rows.text
		if nulls := arena.Make[bool](d.region, len(spans)); d.nulls(nulls) {
			v.Nulls = nulls
			for run := range d.runs() {
				if chunks != nil && chunks[run.chunk] == verbatim {
					clear(nulls[run.from:run.to])
				}
			}
		}
	case BoolOrMissing, Mixed:
		*v = d.mixed(spans, chunks)
	default:
	}
}

// mixed gives each value the kind of its chunk. Without chunks, all are BoolOrMissing.
func (d *decoder) mixed(spans []column.Span, chunks []Kind) column.Vector {
	w := column.NewWriter(d.region, column.String, len(spans))
	var encoded []byte
	for run := range d.runs() {
		kind := BoolOrMissing
		if chunks != nil {
			kind = chunks[run.chunk]
		}
		for i := run.from; i < run.to; i++ {
			if value := d.scalar(d.field(&spans[i]), kind); value.Null {
				w.Null()
			} else {
				encoded = d.table.AppendMixed(encoded[:0], value)
				w.Text(encoded)
			}
		}
	}
	return w.Vector()
}

func (p *parser) scalar(field []byte, chunk Kind) column.Scalar {
	if chunk != verbatim && p.missing.has(field) {
		return column.OfFloat(math.NaN())
	}
	switch chunk {
	case Int:
		value, _ := p.integer(field)
		return column.OfInt(value)
	case hugeInt:
		return column.Scalar{Type: column.Int64, Text: string(bytes.TrimSpace(field))}
	case intOrMissing:
		return column.OfFloat(p.integerAsFloat(field, chunk))
	case Float:
		value, _ := p.classify(field)
		return column.OfFloat(value)
	case Bool, BoolOrMissing:
		value, _ := boolean(field)
		return column.OfBool(value)
	default:
		return column.OfText(string(field))
	}
}
