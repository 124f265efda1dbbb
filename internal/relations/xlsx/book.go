package xlsx

import (
	"errors"
	"io"
	"math/big"
	"unsafe"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/formats/xlsx"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/lib/datetime"
	"github.com/skilleffect/skilleffect/internal/lib/files"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// shelf is a run's store, and the workbook that it opened last, which programs often open again.
type shelf struct {
	store xlsx.Store
	path  string
	last  *xlsx.Book
	owed  reading
}

// book is a workbook as one call opened it.
type book struct {
	*xlsx.Book
	path    string
	witness *job.ScanWitness
}

var badZipFile = &vm.Type{Module: "zipfile", Name: "BadZipFile", Base: vm.ExceptionType}

// input returns a file, and raises as open() does.
func input(t *vm.Thread, path string) *io.SectionReader {
	files.MustBeFile(t, path)
	return io.NewSectionReader(files.Input{Inputs: t.Inputs(), Path: files.Clean(t, path)}, 0, int64(files.Size(t, path)))
}

func shelfOf(t *vm.Thread) *shelf {
	return vm.Local(t, (*shelf)(nil), func() *shelf {
		session, config := t.Engine(), t.Program().Config
		s := &shelf{store: xlsx.Store{
			Context: t.Context(), Arena: session.Arena(), Threads: config.Threads, Window: config.Window, Scratch: session, Reserve: t.Reserve,
			Strings:     stringsRoom(t.Program()),
			NewOverflow: func() xlsx.Overflow { return &overflow{session: session, builder: session.NewBuilder(column.String)} },
		}}
		t.Defer(func() { s.settle(t) })
		return s
	})
}

func openBook(t *vm.Thread, call, path string) *book {
	file, clean := input(t, path), files.Clean(t, path)
	b := &book{path: path, witness: t.Witness(t.FindScan(call, clean, nil))}
	if b.witness.Counts == nil {
		b.witness.Counts = map[string]int64{}
	}
	s := shelfOf(t)
	if s.path != clean {
		s.settle(t)
		opened, err := xlsx.Open(&s.store, file, file.Size())
		b.check(t, err)
		s.path, s.last = clean, opened
	}
	b.Book = s.last
	return b
}

func (b *book) check(t *vm.Thread, err error) {
	if err == nil {
		return
	}
	if errors.Is(err, xlsx.ErrNotZip) {
		t.Raise(badZipFile, "File is not a zip file")
	}
	if e, ok := errors.AsType[*xlsx.Error](err); ok {
		t.AbstainHint("check that the file is complete, or save it again from a spreadsheet program", "%s cannot be read: %v", b.path, e)
	}
	t.Check(err)
}

func (b *book) load(t *vm.Thread, tab int, formulas bool, until int) *xlsx.Sheet {
	sheet, err := b.Load(tab, formulas, until)
	b.check(t, err)
	testify(b.witness, sheet)
	return sheet
}

// inlined returns a sheet whose strings any thread can read, in any order.
func (b *book) inlined(t *vm.Thread, sheet *xlsx.Sheet) *xlsx.Sheet {
	inlined, err := sheet.Inlined()
	if b.check(t, err); inlined != sheet {
		testify(b.witness, inlined)
	}
	return inlined
}

// reading is how openpyxl reads every sheet of a workbook as it opens it.
type reading struct {
	formulas bool
	until    int
}

// owe has every sheet read as far as a row before the program ends or opens another workbook,
// because openpyxl fails on damage in a sheet that is never used.
func (b *book) owe(t *vm.Thread, r reading) {
	if s := shelfOf(t); r.until > s.owed.until {
		s.owed = r
	}
}

func (s *shelf) settle(t *vm.Thread) {
	if s.owed.until == 0 {
		return
	}
	b := &book{Book: s.last, path: s.path}
	for i, tab := range b.Tabs {
		if !tab.Chart {
			_, err := b.Load(i, s.owed.formulas, s.owed.until)
			b.check(t, err)
		}
	}
	s.owed = reading{}
}

// value is a cell's, as openpyxl gives it.
func (b *book) value(t *vm.Thread, c *xlsx.Cell) vm.Value {
	switch c.Kind {
	case xlsx.Blank:
		return vm.None
	case xlsx.Int:
		return t.BoxInt(c.Number)
	case xlsx.Float:
		return t.BoxFloat(c.Float())
	case xlsx.Shared:
		text, err := b.Shared(c.Number)
		b.check(t, err)
		return word(t, text)
	case xlsx.Bool:
		return vm.Bool(c.Number != 0)
	case xlsx.DateTime:
		return datetime.NewDateTime(c.Number, false)
	case xlsx.Date:
		return datetime.NewDate(c.Number / xlsx.Day)
	case xlsx.Time:
		return datetime.NewTime(c.Number)
	case xlsx.Duration:
		return datetime.NewDelta(c.Number)
	case xlsx.BigInt:
		n, _ := new(big.Int).SetString(string(c.Text), 10)
		return vm.NewBigInt(n)
	case xlsx.ArrayFormula:
		return arrayFormula(c.Text)
	case xlsx.Refused:
		return t.Abstain("a cell of %s holds %s, which is not supported", b.path, c.Text)
	default:
		return word(t, c.Text)
	}
}

// word copies a text, or finds it among those that were met lately.
func word(t *vm.Thread, text []byte) vm.Value {
	return t.Word(unsafe.String(unsafe.SliceData(text), len(text)))
}

// overflow keeps shared strings as a column of the engine, which looks them up by sorting if they are many.
type overflow struct {
	session *engine.Session
	builder *engine.Builder
	table   engine.Table
}

func (o *overflow) Add(text []byte) {
	o.builder.AppendFrom(&column.Vector{Type: column.String, Bytes: text, Spans: []column.Span{{End: uint32(len(text))}}}, 0)
}

func (o *overflow) attach(b *engine.Builder) engine.Table {
	rows := o.session.Range(b.Len())
	e, err := rows.Attach(b)
	arena.Must(err)
	return engine.Table{Rows: rows, Columns: []*engine.Expr{e}}
}

func (o *overflow) Fetch(ask func(request func(position int))) func() []byte {
	if o.table.Rows == nil {
		o.table = o.attach(o.builder)
	}
	positions := o.session.NewBuilder(column.Int64)
	ask(func(position int) { positions.Append(column.OfInt(int64(position))) })
	asked := o.attach(positions)
	cursor, err := asked.Rows.Open(asked.Rows.Gather(o.table.Rows, o.table.Columns[0], asked.Columns[0]))
	arena.Must(err)
	var text []byte
	return func() []byte {
		if !cursor.Next() {
			arena.Must(errors.Join(io.ErrUnexpectedEOF, cursor.Err()))
		}
		text = append(text[:0], cursor.At(0).Text...)
		return text
	}
}

func property[T vm.Value](name string, returns *vm.Type, get func(t *vm.Thread, self T) vm.Value) vm.Member {
	return vm.Member{Name: name, Returns: returns, Get: func(t *vm.Thread, self vm.Value) vm.Value { return get(t, self.(T)) }}
}

func method[T vm.Value](name, params string, returns *vm.Type, call func(t *vm.Thread, self T, a vm.Args) vm.Value) vm.Member {
	return vm.Member{Name: name, Params: params, Returns: returns, Call: func(t *vm.Thread, a vm.Args) vm.Value { return call(t, a.Self.(T), a) }}
}

// sameAs compares objects that are equal only to themselves. Other libraries' objects may think otherwise.
func sameAs(t *vm.Thread, op vm.Op, self, other vm.Value) vm.Value {
	if vm.IsCore(other) {
		return nil
	}
	if op != vm.Eq && op != vm.Ne || self.Type().Module != other.Type().Module {
		t.Abstain("%s %s %s is not supported", self.Type().Name, op, other.Type().Name)
	}
	return vm.Bool((self == other) == (op == vm.Eq))
}
