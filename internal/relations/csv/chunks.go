package csv

import (
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/formats/csv"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/lib/pandas"
	"github.com/skilleffect/skilleffect/internal/vm"
)

var chunksType = &vm.Type{Module: "pandas.io.parsers.readers", Name: "TextFileReader"}

// chunks is what read_csv returns for chunksize=. Each frame is a table of its own, since pandas types it by itself.
// In a large file the types are guessed, and the program's own scan of a frame proves them and finds its end.
// A fault anywhere in the file abstains, since pandas would raise it after some frames were used.
type chunks struct {
	whole *read
	// guess is nil if each frame is surveyed.
	guess *csv.Schema
	// latest is the frame whose end is not yet in passed, if any.
	latest *read
	passed csv.Account
	closed bool
}

const (
	// surveyedTail is the rest of a file that is not guessed at, since it may be only blank lines.
	surveyedTail = 64 << 10
	// maxKept is the text whose columns may go to scratch to spare reading it again.
	maxKept = 1 << 30
)

func (r *read) inChunks(t *vm.Thread, witness *job.ScanWitness) vm.Value {
	o, config, a, input := r.options, t.Program().Config, t.Engine().Arena(), r.file.input(r.options)
	var err error
	if r.heading, err = readHeading(a, &input, o, config.Window, csv.Unlimited); err == nil {
		err = r.plan(input)
	}
	if input.Sequential() || o.Rows != csv.Unlimited || o.IndexCol != nil || r.index != nil {
		t.AbstainHint("leave chunksize= out: the whole file is read in bounded memory", "chunksize= is not supported with an index, nrows=, compression or this encoding")
	}
	r.mustNotRaise(t, err)
	r.table.Window = config.Window
	start := r.table.Layout.Start
	c := &chunks{whole: r, passed: csv.Account{Start: start, End: start}}
	if input.Size > csv.SmallFile && !r.known.doubted && doubts(t) < maxDoubts {
		c.guess = r.table.Guess(a, t.Context().Err)
	}
	t.Defer(func() {
		t.Check(t.Engine().Prove())
		c.passLatest(t)
		rest := c.table(csv.Unlimited)
		rest.Columns, rest.Layout.ChunkRows = nil, o.ChunkSize
		c.pass(t, &r.survey(t, rest).Account)
		testify(witness, r.table, &c.passed)
	})
	return c
}

func (r *read) mustNotRaise(t *vm.Thread, err error) {
	if raised := t.Try(func() { r.throw(t, err) }); raised != nil {
		t.AbstainHint("leave chunksize= out", "chunksize= is not supported on %s, which raises %s", r.path, raised.Class.Name)
	}
}

// survey reads a part of the file.
func (r *read) survey(t *vm.Thread, part *csv.Table) *csv.Schema {
	t.Check(r.file.acquire())
	defer r.file.release()
	schema, err := part.SurveyPart(t.Engine().Arena(), t.Program().Config.Threads, t.Context().Err)
	r.mustNotRaise(t, err)
	return schema
}

// table holds up to so many of the rows that have not been passed.
func (c *chunks) table(rows int64) *csv.Table { return c.whole.table.Part(c.passed.End, rows) }

// pass moves past the rows of a table.
func (c *chunks) pass(t *vm.Thread, a *csv.Account) {
	before := c.passed.End.Rows
	c.passed.End, c.passed.Bytes, c.passed.Rows = a.End, c.passed.Bytes+a.Bytes, c.passed.Rows+a.Rows
	if c.passed.End.Rows += before; c.passed.Rows == 0 {
		t.Abstain("chunksize= is not supported on a file without rows")
	}
}

// passLatest scans the latest frame for its end, unless the program has. What the
// program has built on the frame is then still to be computed, so the scan keeps the columns for it.
func (c *chunks) passLatest(t *vm.Thread) {
	if c.latest == nil {
		return
	}
	table := c.latest.table
	if table.Account() == nil {
		var kept []*engine.Expr
		if c.passed.Bytes < maxKept {
			kept = c.latest.scanned.inUse()
		}
		t.Check(c.latest.scanned.rows.Keep(kept...))
	}
	account := table.Account()
	if account.Rows == 0 {
		c.whole.doubt(t)
	}
	c.latest = nil
	c.pass(t, account)
}

func (*chunks) Type() *vm.Type { return chunksType }

// Next implements vm.Iterator.
func (c *chunks) Next(t *vm.Thread) vm.Value {
	if t.Effect(); c.closed {
		t.Abstain("reading chunks after the with statement is not supported")
	}
	c.passLatest(t)
	part := *c.whole
	part.table, part.schema = c.table(part.options.ChunkSize), c.guess
	if c.guess == nil || part.table.Input.Size-c.passed.End.Offset <= surveyedTail {
		if part.schema = part.survey(t, part.table); part.schema.Account.Rows == 0 {
			c.pass(t, &part.schema.Account)
			return nil
		}
	}
	part.table.Adopt(part.schema)
	c.latest = &part
	frame := part.frame(t).(*pandas.DataFrame)
	frame.Index = pandas.NumberedFrom(frame.Index.Rows, c.passed.Rows)
	return frame
}

// Enter implements vm.ContextManager.
func (c *chunks) Enter(*vm.Thread) vm.Value { return c }

// Exit implements vm.ContextManager.
func (c *chunks) Exit(*vm.Thread, *vm.Exception) bool {
	c.closed = true
	return false
}
