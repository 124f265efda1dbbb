package json

import (
	"slices"
	"strings"
	"unsafe"

	format "github.com/skilleffect/skilleffect/internal/formats/json"
	"github.com/skilleffect/skilleffect/internal/lib/pystr"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Fields is an object that the scanner has accepted and indexed.
type Fields struct {
	Text   string
	Layout *format.Layout
	Spans  []format.Span
}

// Find returns the place of a key among the fields, or -1. Of equal keys the last counts.
func Find(layout *format.Layout, key *vm.FieldKey) int {
	if known, _ := key.Layout.(*format.Layout); known != layout {
		search(layout, key)
	}
	return key.Index
}

func search(layout *format.Layout, key *vm.FieldKey) {
	key.Layout, key.Index = layout, len(layout.Keys)-1
	for key.Index >= 0 && layout.Keys[key.Index] != key.Name {
		key.Index--
	}
}

// Glimpse is vm.Record's, for the value in a span of accepted text.
func Glimpse(text string, span format.Span) vm.Glimpse {
	switch text = text[span.Start:span.End()]; {
	case text[0] == '"' && !span.Escaped():
		return vm.GlimpseText(text[1 : len(text)-1])
	case text[0] == '"' || text[0] > '9':
		return vm.Glimpse{}
	case len(text) > shortNumber && strings.Contains(text, "."):
		f, _ := pystr.ParseFloat(text)
		return vm.GlimpseFloat(f)
	}
	return vm.GlimpseNumeral(text)
}

// shortNumber is the most characters that vm.GlimpseNumeral reads.
const shortNumber = 15

// Scalar decodes the value in a span of accepted text, or returns nil for an array or an object.
func (d *Decoder) Scalar(text string, span format.Span) vm.Value {
	switch first := text[span.Start]; first {
	case '{', '[':
		return nil
	case 'n':
		return vm.None
	case 't', 'f':
		return vm.Bool(first == 't')
	}
	if v := Glimpse(text, span).Value(d.t); v != nil {
		return v
	}
	return d.Accepted(text[span.Start:span.End()])
}

// Accepted decodes a value that the scanner has accepted. The result shares nothing with text.
func (d *Decoder) Accepted(text string) vm.Value {
	return (&decoder{Decoder: d, text: text, strict: true, small: true}).value()
}

// record is a dict whose fields are decoded when they are asked for.
type record struct {
	dict vm.Dict
	*Decoder
	Fields
	// parts holds the arrays and objects that have been handed out, by field.
	parts []vm.Value
	// buffer holds Text if that was borrowed, and spans holds Spans.
	buffer []byte
	spans  []format.Span
}

// narrowRecord spares a second allocation.
type narrowRecord struct {
	record
	room [8]format.Span
}

// Lazy returns the value of a text that it may keep, or nil if the scanner does not accept it.
func (d *Decoder) Lazy(text string) vm.Value { return d.parse(text, false, vm.Loan{}) }

// parse is vm.Member's Parse.
func (d *Decoder) parse(text string, borrowed bool, loan vm.Loan) vm.Value {
	if d.Ahead != nil {
		if fields := d.Ahead.Indexed(text); fields.Layout != nil {
			return d.InPlace(fields, loan)
		}
	}
	layout, spans := d.index(text)
	if layout == nil {
		return nil
	}
	r := d.spare(loan)
	if r == d.inPlace {
		d.inPlace = nil
	}
	r.Fields = Fields{text, layout, spans}
	r.own(borrowed)
	return loan.Give(&r.dict)
}

// spare returns the record that a loan lets be filled again, or a new one.
func (d *Decoder) spare(loan vm.Loan) *record {
	r, _ := loan.Spare().(*record)
	if r == nil {
		narrow := new(narrowRecord)
		r, narrow.Decoder, narrow.spans = &narrow.record, d, narrow.room[:0]
		r.dict.Defer(r)
	}
	r.parts = nil
	return r
}

// own copies the spans, and the text too if that is borrowed.
func (r *record) own(borrowed bool) {
	if borrowed {
		r.t.Reserve(mem.Bytes(max(len(r.Text)-cap(r.buffer), 0)))
		r.buffer = append(r.buffer[:0], r.Text...)
		r.Text = unsafe.String(unsafe.SliceData(r.buffer), len(r.buffer))
	}
	r.spans = append(r.spans[:0], r.Spans...)
	r.Spans = r.spans
}

// InPlace returns the dict of fields that are good until Release. A loop that keeps no row copies none.
func (d *Decoder) InPlace(fields Fields, loan vm.Loan) vm.Value {
	r := d.spare(loan)
	if r != d.inPlace {
		d.Release()
		d.inPlace = r
	}
	r.Fields = fields
	return loan.Give(&r.dict)
}

// Release comes before the memory of the fields that InPlace took is used again.
func (d *Decoder) Release() {
	if r := d.inPlace; r != nil {
		d.inPlace = nil
		r.own(true)
	}
}

// Adopt makes dict, which stood for another form of the same object, stand for text.
func (d *Decoder) Adopt(dict *vm.Dict, text string) vm.Record {
	layout, spans := d.index(text)
	r := &adopted{record{Decoder: d, Fields: Fields{text, layout, slices.Clone(spans)}}, dict}
	dict.Defer(r)
	return r
}

// index returns a nil layout unless text is one object. The spans are good until the next call.
func (d *Decoder) index(text string) (*format.Layout, []format.Span) {
	if len(text) > int(lazyText) {
		return nil, nil
	}
	end, layout, spans := d.scanner.Object(text, d.scanner.Space(text, 0), d.spans[:0])
	if layout == nil || d.scanner.Space(text, end) != len(text) {
		return nil, nil
	}
	return layout, spans
}

// Field implements vm.Record.
func (r *record) Field(key *vm.FieldKey) (vm.Value, bool) { return r.field(&r.dict, key) }

func (r *record) field(owner *vm.Dict, key *vm.FieldKey) (vm.Value, bool) {
	if r.Layout == nil {
		return nil, false
	}
	i := Find(r.Layout, key)
	if i < 0 {
		return nil, true
	}
	if v := r.Scalar(r.Text, r.Spans[i]); v != nil {
		return v, true
	}
	if r.parts == nil {
		r.parts = make([]vm.Value, len(r.Spans))
	}
	if r.parts[i] == nil {
		r.parts[i] = owner.Adopt(r.Accepted(r.Text[r.Spans[i].Start:r.Spans[i].End()]))
	}
	return r.parts[i], true
}

// Glimpse implements vm.Record.
func (r *record) Glimpse(key *vm.FieldKey) vm.Glimpse {
	if r.Layout == nil || Find(r.Layout, key) < 0 {
		return vm.Glimpse{}
	}
	return Glimpse(r.Text, r.Spans[key.Index])
}

// Within implements vm.NestedRecord.
func (r *record) Within(outer, inner *vm.FieldKey) vm.Value {
	if r.Layout == nil || r.parts != nil {
		return nil
	}
	return r.Nested(r.Fields, outer, inner)
}

// Nested is vm.NestedRecord's Within.
func (d *Decoder) Nested(f Fields, outer, inner *vm.FieldKey) vm.Value {
	i := Find(f.Layout, outer)
	if i < 0 {
		return nil
	}
	_, layout, spans := d.inner.Object(f.Text, int(f.Spans[i].Start), d.spans[:0])
	if layout == nil || Find(layout, inner) < 0 {
		return nil
	}
	return d.Scalar(f.Text, spans[inner.Index])
}

// Fill implements vm.Record.
func (r *record) Fill() *vm.Dict {
	if r.Layout == nil {
		return r.Accepted(strings.TrimSpace(r.Text)).(*vm.Dict)
	}
	// The dict outlives the record that it is part of, and must not keep the text.
	defer func() { r.Fields, r.parts, r.buffer = Fields{}, nil, nil }()
	return r.Whole(r.Fields, r.parts)
}

// Whole decodes all the fields, but for those that parts, which may be nil, has already.
func (d *Decoder) Whole(f Fields, parts []vm.Value) *vm.Dict {
	model, _ := f.Layout.Note.(*vm.Model)
	if model == nil {
		keys := make([]vm.Value, len(f.Layout.Keys))
		for i, key := range f.Layout.Keys {
			keys[i] = vm.Str(key)
		}
		model = vm.NewModel(d.t, keys)
		f.Layout.Note = model
	}
	return model.Dict(d.t, func(i int) vm.Value {
		if parts != nil && parts[i] != nil {
			return parts[i]
		} else if v := d.Scalar(f.Text, f.Spans[i]); v != nil {
			return v
		}
		return d.Accepted(f.Text[f.Spans[i].Start:f.Spans[i].End()])
	})
}

// RecordWeight is the heap that a record takes, as text and as what a program is likely to decode of it.
func RecordWeight(size int) int { return 256 + 2*size }

// Weight implements vm.Record.
func (r *record) Weight() int { return RecordWeight(len(r.Text)) }

// Pack implements vm.Record. A part that has been handed out may have been changed.
func (r *record) Pack(p *vm.Packer) vm.Loader {
	if r.parts != nil {
		return nil
	}
	p.Text(r.Text)
	return r.Decoder
}

// Load implements vm.Loader, for the text of an object.
func (d *Decoder) Load(_ *vm.Thread, u *vm.Unpacker) vm.Value {
	text := u.Text()
	if v := d.Lazy(text); v != nil {
		return v
	}
	return d.Accepted(text)
}

// adopted is a record whose dict was made before it.
type adopted struct {
	record
	owner *vm.Dict
}

func (r *adopted) Field(key *vm.FieldKey) (vm.Value, bool) { return r.field(r.owner, key) }

// lazyText is the longest document that json.loads leaves undecoded.
const lazyText = 64 * mem.KiB
