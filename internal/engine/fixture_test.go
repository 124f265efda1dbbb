package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// model is a table as plain values, column by column.
type model [][]column.Scalar

// The columns of a generated model.
const (
	intColumn = iota
	floatColumn
	textColumn
	boolColumn
)

var modelTypes = []column.Type{column.Int64, column.Float64, column.String, column.Bool}

func generate(rng *rand.Rand, rows, distinct int) model {
	m := make(model, len(modelTypes))
	specials := []float64{0, math.Copysign(0, -1), math.Inf(1), math.Inf(-1)}
	for range rows {
		float := float64(rng.IntN(distinct)-distinct/2) / 7
		if distinct%2 == 0 {
			float = math.Round(float*100) / 100
		}
		if rng.IntN(2000) == 0 {
			float = specials[rng.IntN(len(specials))]
		}
		k := rng.IntN(distinct)
		text := strings.Repeat([]string{"", "a", "\x00", "\x01b", "long text "}[k%5], k%4) + strings.TrimLeft(fmt.Sprint(k/20), "0")
		row := []column.Scalar{column.OfInt(int64(rng.IntN(distinct) - distinct/2)), column.OfFloat(float), column.OfText(text), column.OfBool(rng.IntN(3) > 0)}
		for i, value := range row {
			if rng.IntN(10) == 0 {
				value = column.Null(value.Type)
			}
			m[i] = append(m[i], value)
		}
	}
	return m
}

// modelSource serves a model in pieces of several batches, and notes its passes.
type modelSource struct {
	model
	pieceRows int
	failAt    int // a piece that cannot be loaded, if not 0
	passes    [][]int
	proven    map[int]bool
}

var errBadPiece = errors.New("bad piece")

func (s *modelSource) Type(i int) column.Type { return modelTypes[i] }

func (s *modelSource) Proven(columns []int) bool {
	for _, i := range columns {
		if !s.proven[i] {
			return false
		}
	}
	return s.proven != nil
}

func (s *modelSource) Scan(request column.ScanRequest) (column.Scan, error) {
	s.passes = append(s.passes, request.Columns)
	return &modelScan{s, request}, nil
}

type modelScan struct {
	*modelSource
	request column.ScanRequest
}

func (s *modelScan) Readers() (readers []column.Reader) {
	for range s.request.Threads {
		readers = append(readers, &modelReader{modelScan: s})
	}
	return readers
}

func (s *modelScan) Close(complete bool) error {
	if complete && s.proven == nil {
		s.proven = map[int]bool{}
	}
	for _, i := range s.request.Columns {
		if complete {
			s.proven[i] = true
		}
	}
	return nil
}

type modelReader struct {
	*modelScan
	next, end int
}

func (r *modelReader) Load(n int) (bool, error) {
	if r.failAt > 0 && n >= r.failAt {
		return false, fmt.Errorf("%w %d", errBadPiece, n)
	}
	r.next, r.end = n*r.pieceRows, min((n+1)*r.pieceRows, len(r.model[0]))
	return r.next < r.end, nil
}

func (r *modelReader) Next(region *arena.Region) (column.Batch, bool, error) {
	batch := column.Batch{Len: min(r.end-r.next, r.request.MaxRows)}
	for _, i := range r.request.Columns {
		w := column.NewWriter(region, modelTypes[i], batch.Len)
		for _, value := range r.model[i][r.next:][:batch.Len] {
			one := value.Repeat(region, 1)
			w.Copy(&one, 0)
		}
		batch.Columns = append(batch.Columns, w.Vector())
		if i == textColumn && r.next%2 == 0 {
			shareWords(&batch.Columns[len(batch.Columns)-1])
		}
	}
	r.next += batch.Len
	return batch, r.next < r.end, nil
}

// shareWords gives v the least text, as a dictionary would: a string lies wherever its bytes first occur.
func shareWords(v *column.Vector) {
	var text []byte
	for i := range v.Spans {
		word := v.Text(i)
		at := bytes.Index(text, word)
		if at < 0 {
			at, text = len(text), append(text, word...)
		}
		v.Spans[i] = column.Span{Start: uint32(at), End: uint32(at + len(word))}
	}
	v.Bytes = text
}

type memoryScratch struct {
	lock chan struct{}
	data []byte
}

func (s *memoryScratch) Append(p []byte) (int64, error) {
	s.lock <- struct{}{}
	defer func() { <-s.lock }()
	s.data = append(s.data, p...)
	return int64(len(s.data) - len(p)), nil
}

func (s *memoryScratch) ReadAt(p []byte, offset int64) (int, error) {
	s.lock <- struct{}{}
	defer func() { <-s.lock }()
	return copy(p, s.data[offset:]), nil
}

func (*memoryScratch) Close() error { return nil }

func testSession(ctx context.Context, config ir.Config) *Session {
	if config.Arena == 0 {
		config.Arena = mem.Sum(config.State, Windows(config), 2*mem.MiB)
	}
	return NewSession(ctx, config, func() (Scratch, error) { return &memoryScratch{lock: make(chan struct{}, 1)}, nil })
}

// world is one session with a generated configuration.
type world struct {
	*rapid.T
	session *Session
	rng     *rand.Rand
}

// anyConfiguration checks a property under drawn windows, threads and state
// capacities, and that no operator leaves arena memory behind.
func anyConfiguration(t *testing.T, property func(w *world)) {
	rapid.Check(t, func(t *rapid.T) {
		session := testSession(context.Background(), ir.Config{
			Window:  rapid.SampledFrom([]mem.Bytes{mem.KiB, 64 * mem.KiB}).Draw(t, "window"),
			Threads: rapid.IntRange(1, 3).Draw(t, "threads"),
			State:   rapid.SampledFrom([]mem.Bytes{4 * mem.KiB, 32 * mem.KiB, 2 * mem.MiB}).Draw(t, "state"),
		})
		defer session.Close()
		property(&world{t, session, rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))})
		// Read first: the collector may free a kept column at any time, and uncounts it before freeing it.
		if kept, used := session.resident.Load(), int64(session.arena.Used()); used > kept+int64(session.residentBudget()) {
			t.Fatalf("%d bytes in use, of which %d are kept columns", used, kept)
		}
	})
}

func (w *world) table() (model, *Rows, []*Expr) {
	rows := rapid.SampledFrom([]int{0, 1, 7, 300, 2500}).Draw(w.T, "rows")
	m := generate(w.rng, rows, rapid.SampledFrom([]int{3, 60, 3000}).Draw(w.T, "distinct"))
	source, columns := w.session.Source(&modelSource{model: m, pieceRows: 1 + rows/10 + w.rng.IntN(50)}, len(m), []int{floatColumn})
	return m, source, columns
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func same(a, b column.Scalar) bool { return a == b || (a.Null && b.Null && a.Type == b.Type) }

// expect compares a column with the values that want gives for n rows.
func (w *world) expect(what string, rows *Rows, e *Expr, n int, want func(row int) column.Scalar) {
	w.Helper()
	got, err := rows.Collect(e)
	w.must(err)
	count, err := rows.Count()
	w.must(err)
	if len(got[0]) != n || count != int64(n) {
		w.Fatalf("%s: %d values and a count of %d, want %d", what, len(got[0]), count, n)
	}
	for i, value := range got[0] {
		if !same(value, want(i)) {
			w.Fatalf("%s: row %d is %+v, want %+v", what, i, value, want(i))
		}
	}
}
