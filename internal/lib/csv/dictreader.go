package csv

import (
	"slices"
	"unsafe"

	"github.com/skilleffect/skilleffect/internal/vm"
)

type dictReader struct {
	*reader
	// names is nil until the header has been read.
	names, restKey, restValue vm.Value
	// exposed says that the program has names, and may change them.
	exposed bool
	header  *header
	// lineNumber is not the reader's after blank lines at the end.
	lineNumber int
}

// header is the names as they were when some rows were read.
type header struct {
	t     *vm.Thread
	names []vm.Value
	model *vm.Model
}

func dictReaderClass() vm.Class {
	return vm.Class{Type: dictReaderType, Element: vm.DictType, New: &vm.Member{
		Name: "DictReader", Params: "f, fieldnames=, restkey=, restval=, " + formatParams, Returns: dictReaderType,
		Call: func(t *vm.Thread, a vm.Args) vm.Value {
			names := listed(t, a.Or(1, vm.None))
			d := &dictReader{reader: newReader(t, a, 4), restKey: a.Or(2, vm.None), restValue: a.Or(3, vm.None)}
			d.SetAttr(t, "fieldnames", names)
			return d
		},
	}, Members: []vm.Member{
		{Name: "fieldnames", Get: func(t *vm.Thread, self vm.Value) vm.Value {
			d := self.(*dictReader)
			if d.readNames(t); d.names == nil {
				return vm.None
			}
			d.exposed = true
			return d.names
		}},
		{Name: "line_num", Returns: vm.IntType, Get: func(_ *vm.Thread, self vm.Value) vm.Value { return vm.Int(self.(*dictReader).lineNumber) }},
	}}
}

// listed keeps the names that an iterator gives.
func listed(t *vm.Thread, names vm.Value) vm.Value {
	if _, once := names.(vm.Iterator); once {
		return vm.ListOf(t, names)
	}
	return names
}

func (*dictReader) Type() *vm.Type { return dictReaderType }

// SetAttr implements vm.AttrSetter.
func (d *dictReader) SetAttr(t *vm.Thread, name string, value vm.Value) bool {
	if name != "fieldnames" {
		return false
	}
	if d.names, d.header, d.exposed = value, nil, true; value == vm.None {
		d.names = nil
	} else if value.Type() != vm.ListType && value.Type() != vm.TupleType {
		t.Abstain("fieldnames of type %s are not supported", value.Type().Name)
	}
	return true
}

func (d *dictReader) readNames(t *vm.Thread) {
	if d.names == nil {
		d.names, d.exposed = d.reader.Next(t), false
	}
	d.lineNumber = d.lines
}

// Next implements vm.Iterator.
func (d *dictReader) Next(t *vm.Thread) vm.Value { return d.Lend(t, vm.Loan{}) }

// Lend implements vm.Lending.
func (d *dictReader) Lend(t *vm.Thread, loan vm.Loan) vm.Value {
	if d.lineNumber == 0 || d.names == nil {
		d.readNames(t)
	}
	if !d.advance(t) {
		return nil
	}
	for d.lineNumber = d.lines; len(d.ends) == 0; t.Tick() {
		if !d.advance(t) {
			return nil
		}
	}
	if d.lineNumber = d.lines; d.names == nil {
		t.Abstain("lines that follow the end of the input are not supported")
	}
	if d.header == nil || d.exposed && !slices.EqualFunc(d.header.names, vm.Items(t, d.names), sameName) {
		names := vm.Collect(t, d.names)
		d.header = &header{t, names, vm.NewModel(t, names)}
	}
	if len(d.ends) == len(d.header.names) && d.numbers == nil {
		r, _ := loan.Spare().(*row)
		if r == nil || r.header != d.header {
			r = d.header.row("")
		}
		r.buffer = append(r.buffer[:0], d.text...)
		r.text = unsafe.String(unsafe.SliceData(r.buffer), len(r.buffer))
		copy(r.ends, d.ends)
		return loan.Give(r.dict.Defer(r))
	}
	return d.ragged(t)
}

func sameName(a, b vm.Value) bool {
	name, ok := a.(vm.Str)
	return ok && b == name
}

func (d *dictReader) ragged(t *vm.Thread) vm.Value {
	values, names := d.values(t), d.header.names
	dict := d.header.model.Dict(t, func(i int) vm.Value {
		if i < len(values) {
			return values[i]
		}
		return d.restValue
	})
	if len(values) > len(names) {
		dict.Set(t, d.restKey, vm.NewList(values[len(names):]...))
	}
	return dict
}

// row is a dict whose fields are still one text.
type row struct {
	dict vm.Dict
	*header
	text string
	ends []uint32
	// buffer holds text if that came straight from a reader.
	buffer []byte
}

// narrowRow spares a second allocation.
type narrowRow struct {
	row
	room [14]uint32
}

func (h *header) row(text string) (r *row) {
	if n := len(h.names); n <= len(narrowRow{}.room) {
		narrow := new(narrowRow)
		r, narrow.ends = &narrow.row, narrow.room[:n]
	} else {
		r = &row{ends: make([]uint32, n)}
	}
	r.header, r.text = h, text
	return r
}

// Field implements vm.Record.
func (r *row) Field(key *vm.FieldKey) (vm.Value, bool) { return r.Glimpse(key).Value(r.t), true }

// Glimpse implements vm.Record.
func (r *row) Glimpse(key *vm.FieldKey) vm.Glimpse {
	if known, _ := key.Layout.(*header); known != r.header {
		key.Layout, key.Index = r.header, r.model.Place(r.t, key.Name)
	}
	if key.Index < 0 {
		return vm.Glimpse{}
	}
	return vm.GlimpseText(vm.Cell(r.text, r.ends, key.Index))
}

func (r *row) value(i int) vm.Value { return r.t.Word(vm.Cell(r.text, r.ends, i)) }

// Fill implements vm.Record.
func (r *row) Fill() *vm.Dict {
	d := r.model.Dict(r.t, r.value)
	r.text, r.buffer = "", nil // the dict outlives the row that it is part of
	return d
}

// Weight implements vm.Record.
func (r *row) Weight() int { return 256 + len(r.text) + 16*len(r.ends) }

// Pack implements vm.Record.
func (r *row) Pack(p *vm.Packer) vm.Loader {
	p.Text(r.text)
	var previous uint32
	for _, end := range r.ends {
		p.Int(int64(end - previous))
		previous = end
	}
	return r.header
}

// Load implements vm.Loader.
func (h *header) Load(_ *vm.Thread, u *vm.Unpacker) vm.Value {
	r, end := h.row(u.Text()), uint32(0)
	for i := range r.ends {
		end += uint32(u.Int())
		r.ends[i] = end
	}
	return r.dict.Defer(r)
}
