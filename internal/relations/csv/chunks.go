package csv

import (
	"github.com/skilleffect/skilleffect/internal/formats/csv"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/vm"
)

var chunksType = &vm.Type{Module: "pandas.io.parsers.readers", Name: "TextFileReader"}

// chunks is what read_csv returns for chunksize=. Each frame is a table of its own, since pandas types it by itself.
type chunks struct {
	whole *read
	// next is where the rows to come begin, and total counts all rows.
	next   csv.Place
	total  int64
	closed bool
}

// inChunks proves the whole file well formed, so that no frame raises after others were used.
func (r *read) inChunks(t *vm.Thread, witness *job.ScanWitness) vm.Value {
	o, config, a, input := r.options, t.Program().Config, t.Engine().Arena(), r.file.input(r.options)
	var surveyed *csv.Schema
	var err error
	if r.heading, err = readHeading(a, &input, o, config.Window, csv.Unlimited); err == nil {
		err = r.plan(input)
	}
	if input.Sequential() || o.Rows != csv.Unlimited || o.IndexCol != nil || r.index != nil {
		t.AbstainHint("leave chunksize= out: the whole file is read in bounded memory", "chunksize= is not supported with an index, nrows=, compression or this encoding")
	}
	if err == nil {
		structure := csv.Table{Input: input, Dialect: r.table.Dialect, Layout: r.table.Layout, Window: config.Window}
		structure.Layout.ChunkRows = o.ChunkSize
		surveyed, err = structure.Survey(a, config.Threads, t.Context().Err)
	}
	if r.mustNotRaise(t, err); surveyed.Account.Rows == 0 {
		t.Abstain("chunksize= is not supported on a file without rows")
	}
	testify(witness, r.table, &surveyed.Account)
	return &chunks{whole: r, next: r.table.Layout.Start, total: surveyed.Account.Rows}
}

func (r *read) mustNotRaise(t *vm.Thread, err error) {
	if raised := t.Try(func() { r.throw(t, err) }); raised != nil {
		t.AbstainHint("leave chunksize= out", "chunksize= is not supported on %s, which raises %s", r.path, raised.Class.Name)
	}
}

func (*chunks) Type() *vm.Type { return chunksType }

// Next implements vm.Iterator.
func (c *chunks) Next(t *vm.Thread) vm.Value {
	if t.Effect(); c.closed {
		t.Abstain("reading chunks after the with statement is not supported")
	}
	first := c.next.Rows
	if first == c.total {
		return nil
	}
	part, whole, config := *c.whole, c.whole.table, t.Program().Config
	part.table = &csv.Table{
		Input: whole.Input, Dialect: whole.Dialect, Layout: whole.Layout, Numbers: whole.Numbers,
		Columns: whole.Columns, Window: config.Window, AppendMixed: whole.AppendMixed,
	}
	layout := &part.table.Layout
	layout.Start, layout.Limit = c.next, min(part.options.ChunkSize, c.total-first)
	layout.Start.Rows = 0
	t.Check(part.file.acquire())
	defer part.file.release()
	var err error
	part.schema, err = part.table.Survey(t.Engine().Arena(), config.Threads, t.Context().Err)
	part.mustNotRaise(t, err)
	part.table.Adopt(part.schema)
	c.next = part.schema.Account.End
	c.next.Rows += first
	frame := part.frame(t)
	vm.SetAttr(t, frame, "index", vm.Range{Start: first, Stop: c.next.Rows, Step: 1})
	return frame
}

// Enter implements vm.ContextManager.
func (c *chunks) Enter(*vm.Thread) vm.Value { return c }

// Exit implements vm.ContextManager.
func (c *chunks) Exit(*vm.Thread, *vm.Exception) bool {
	c.closed = true
	return false
}
