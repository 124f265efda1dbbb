package csv

import (
	"errors"
	"math"
	"sync"
	"sync/atomic"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

const (
	// SmallFile is the size up to which Sample reads everything.
	SmallFile = 2 << 20
	// sampleSize is how much of a larger file it reads.
	sampleSize = 256 << 10
	// surveyPiece is small, since nothing is known yet of how dense the fields are.
	surveyPiece = 64 << 10
	surveyRows  = 512
)

// Sample guesses the schema from the first rows. It surveys the table instead
// when that is cheap, or when the first rows are of a sort that no guess covers.
func (t *Table) Sample(a *arena.Arena, threads int, interrupted func() error) (*Schema, error) {
	if t.Input.Size <= SmallFile && !t.Input.Gzip || t.Layout.Limit != Unlimited {
		return t.Survey(a, threads, interrupted)
	}
	if schema, err := t.survey(a, 1, sampleSize, interrupted); err == nil && (schema.Exact || schema.guessable()) {
		return schema, nil
	}
	return t.Survey(a, threads, interrupted)
}

func (s *Schema) guessable() bool {
	for i, kind := range s.Kinds {
		if kind == Unknown || kind == Unsupported || s.ByChunk(i) {
			return false
		}
	}
	return s.Account.Rows > 0
}

// Survey reads the whole table, and returns its exact schema or the error that
// pandas meets first. It calls interrupted between pieces, on any thread.
func (t *Table) Survey(a *arena.Arena, threads int, interrupted func() error) (*Schema, error) {
	schema, err := t.survey(a, threads, math.MaxInt, interrupted)
	var syntax *SyntaxError
	var ahead error
	if errors.As(err, &syntax) {
		ahead = t.Input.CheckAhead(a, syntax.Until)
	} else if err == nil && schema.Account.End.Rows == t.Layout.Limit {
		ahead = t.Input.CheckAhead(a, schema.Account.End)
	}
	if ahead != nil {
		return nil, ahead
	}
	return schema, err
}

// survey reads about size bytes of rows.
func (t *Table) survey(a *arena.Arena, threads, size int, interrupted func() error) (*Schema, error) {
	p, err := t.newPass(a, threads, min(surveyPiece, buffersFor(t.Window).piece))
	if err != nil {
		return nil, err
	}
	defer p.close()
	found := newTally(len(t.Columns), t.Layout.ChunkRows)
	found.keepChunks = true
	var next atomic.Int64
	var failure error // only the piece whose turn it is can fail, and it ends the pass
	var once sync.Once
	work := func(c *cursor) {
		s := newSurveyor(t, found)
		for n := int(next.Add(1) - 1); n < size/p.piece; n = int(next.Add(1) - 1) {
			ok, err := c.load(n)
			for more := ok; more && err == nil; {
				var rows fields
				if rows, more, err = c.take(surveyRows); err == nil {
					s.inspect(&rows)
				}
			}
			if ok && err == nil {
				err = interrupted()
			}
			if err != nil {
				once.Do(func() { failure = err })
				next.Store(Unlimited)
			}
			if !ok || err != nil {
				return
			}
		}
	}
	var workers sync.WaitGroup
	for _, c := range p.cursors[1:] {
		workers.Go(func() { work(c) })
	}
	work(p.cursors[0])
	workers.Wait()
	return t.conclude(p, found.finish(), failure)
}

// conclude turns what a survey found into a schema, or into the error that comes first.
func (t *Table) conclude(p *pass, verdicts []verdict, failure error) (*Schema, error) {
	schema := &Schema{Exact: p.ended, Account: p.account(t.Layout.Start), chunks: make([][]Kind, len(verdicts))}
	faults := []error{failure, p.invalid()}
	for i := range verdicts {
		v, c := &verdicts[i], &t.Columns[i]
		kind := c.Declared
		if kind != Unknown {
			faults = append(faults, c.checkDeclared(v))
		} else if kind = v.kind(); v.byChunk() {
			schema.chunks[i] = v.chunks
		}
		schema.Kinds = append(schema.Kinds, kind)
		schema.Baseless = append(schema.Baseless, !schema.Exact && c.Declared == Unknown && v.traits == isMissing)
	}
	var first error
	for _, fault := range faults {
		var window *WindowError
		if first != nil && fault != nil && !errors.As(first, &window) {
			return nil, &UnsupportedError{Cause: first.Error() + ", and " + fault.Error(), Hint: "mend one of the two"}
		}
		if first == nil {
			first = fault
		}
	}
	if first != nil {
		return nil, first
	}
	return schema, nil
}

// checkDeclared returns why a column cannot be of its declared kind.
func (c *Column) checkDeclared(v *verdict) error {
	allowed := [...]traits{
		Int:   isInt | isNegative | isInexact | isIntOnly,
		Float: isMissing | isInt | isNegative | isInexact | isUint | isHuge | isOdd | isFloat,
		Bool:  isBool,
		Text:  ^traits(0),
	}[c.Declared]
	switch extra := v.traits &^ allowed; {
	case extra == 0:
		return nil
	case extra == isMissing && c.Declared == Int:
		return &MissingIntegerError{Field: c.Field}
	}
	return &UnsupportedError{
		Cause: "column " + c.Name + " has values that are not of the type that dtype= gives it",
		Hint:  "leave it out of dtype=, and convert it after reading",
	}
}

// surveyor looks at every column of the rows that one thread reads.
type surveyor struct {
	table  *Table
	tally  *tally
	found  []evidence
	spans  [surveyRows]column.Span
	values [surveyRows]float64
	left   [surveyRows/4 + 8]uint8
}

func newSurveyor(t *Table, found *tally) *surveyor {
	return &surveyor{table: t, tally: found, found: make([]evidence, len(t.Columns))}
}

func (s *surveyor) inspect(rows *fields) {
	t := s.table
	for rows.rows() > 0 {
		part := rows.cut(t.Layout.chunkRun(rows.first, rows.rows()))
		spans := s.spans[:part.rows()]
		p := parser{Numbers: t.Numbers, rows: &part, left: s.left[:]}
		for i := range t.Columns {
			if c := &t.Columns[i]; c.Declared != Text {
				p.open(c, spans)
				s.found[i] = p.floats(spans, s.values[:])
			}
		}
		s.tally.add(part.first, len(spans), s.found)
	}
}

// chunkRun is how many of n rows, from the one numbered first, are in its chunk.
func (l *Layout) chunkRun(first int64, n int) int {
	return int(min(int64(n), l.ChunkRows-first%l.ChunkRows))
}
