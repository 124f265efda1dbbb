package records

import (
	"strings"

	format "github.com/skilleffect/skilleffect/internal/formats/json"
	"github.com/skilleffect/skilleffect/internal/lib/json"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// source gives the records of one list, a block to a page.
type source struct {
	format.Records
	t       *vm.Thread
	in      *Input
	pool    *pool
	decoder *json.Decoder
	// starts has the offset of each page found so far, and then what follows them.
	starts []int64
	ended  bool
	// atEnd, if set, is told where the records end.
	atEnd func(offset int64)
}

func newSource(t *vm.Thread, in *Input, start int64) *source {
	return &source{Records: format.Records{File: in.File, End: in.Size}, t: t, in: in, pool: poolOf(t), decoder: json.DecoderOf(t), starts: []int64{start}}
}

// Page implements vm.Source.
func (s *source) Page(index int) vm.Page {
	isNew := index == len(s.starts)-1
	if isNew && s.ended {
		return nil
	}
	p := &page{source: s, offset: s.starts[index]}
	b := s.pool.attach(p)
	if p.count = len(b.Rows); isNew {
		counts := s.in.Witness.Counts
		counts[checkedCount] += b.Next - b.Offset
		counts[recordsCount] += int64(len(b.Rows))
		counts[blanksCount] += int64(b.Blanks)
		if s.starts, s.ended = append(s.starts, b.Next), b.Last; s.ended && s.atEnd != nil {
			s.atEnd(b.Next)
		}
	}
	return p
}

// page is an opened block. Its records may outlive the block, and then read their text again.
type page struct {
	*source
	offset int64
	count  int
	block  *format.Block
}

func (p *page) Len() int { return p.count }

func (p *page) Close() { p.pool.detach(p) }

func (p *page) At(i int) vm.Value {
	b := p.block
	if b == nil {
		b = p.pool.attach(p)
	}
	at := &b.Rows[i]
	if at.Layout == 0 {
		return p.decoder.Accepted(b.Text[at.Start:at.End])
	}
	r := &row{page: p, Row: *at}
	return r.dict.Defer(r)
}

// Move implements vm.Lender.
func (p *page) Move(record vm.Record, i int) bool {
	r, ok := record.(*row)
	if ok = ok && p.block != nil && p.block.Rows[i].Layout != 0; ok {
		r.Row, r.retained = p.block.Rows[i], ""
	}
	return ok
}

// row is a dict that is still text in a file.
type row struct {
	dict vm.Dict
	page *page
	format.Row
	retained string
}

// Retain implements vm.PassingRecord.
func (r *row) Retain() {
	if r.retained == "" && r.page.block != nil {
		r.page.t.Reserve(mem.Bytes(r.End - r.Start))
		r.retained = strings.Clone(r.text())
	}
}

// text is valid until another block is read.
func (r *row) text() string {
	p := r.page
	if p.block != nil {
		return p.block.Text[r.Start:r.End]
	} else if r.retained != "" {
		return r.retained
	}
	return string(p.in.read(p.t, make([]byte, r.End-r.Start), p.offset+int64(r.Start)))
}

// own gives the dict a copy of its text.
func (r *row) own() vm.Record { return r.page.decoder.Adopt(&r.dict, strings.Clone(r.text())) }

// Field implements vm.Record.
func (r *row) Field(key *vm.FieldKey) (vm.Value, bool) {
	p := r.page
	if b := p.block; b != nil {
		i := json.Find(p.Layout(r.Layout), key)
		if i < 0 {
			return nil, true
		}
		if v := p.decoder.Scalar(b.Text, b.Spans[int(r.First)+i]); v != nil {
			return v, true
		}
	}
	return r.own().Field(key)
}

// Glimpse implements vm.Record.
func (r *row) Glimpse(key *vm.FieldKey) vm.Glimpse {
	b := r.page.block
	if b == nil || json.Find(r.page.Layout(r.Layout), key) < 0 {
		return vm.Glimpse{}
	}
	return json.Glimpse(b.Text, b.Spans[int(r.First)+key.Index])
}

func (r *row) fields(b *format.Block) json.Fields {
	return json.Fields{Text: b.Text, Layout: r.page.Layout(r.Layout), Spans: b.Spans[r.First:]}
}

// Within implements vm.NestedRecord.
func (r *row) Within(outer, inner *vm.FieldKey) vm.Value {
	if b := r.page.block; b != nil {
		return r.page.decoder.Nested(r.fields(b), outer, inner)
	}
	return nil
}

// Fill implements vm.Record.
func (r *row) Fill() *vm.Dict {
	p := r.page
	if b := p.block; b != nil {
		return p.decoder.Whole(r.fields(b), nil)
	}
	return r.own().Fill()
}

// Weight implements vm.Record.
func (r *row) Weight() int { return json.RecordWeight(int(r.End - r.Start)) }

// Pack implements vm.Record.
func (r *row) Pack(p *vm.Packer) vm.Loader {
	p.Text(r.text())
	return r.page.decoder
}
