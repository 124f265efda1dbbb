package xlsx

import (
	"github.com/skilleffect/skilleffect/internal/formats/xlsx"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// View implements vm.Viewer: a long list of rows is their numbers, and nothing is copied.
func (it *rows) View(t *vm.Thread) *vm.List {
	const perCell, pageCells = 32, 2048
	it.settle(t)
	if it.width() == 0 || !t.MayView(perCell*int64(it.width())*int64(it.area.Bottom-it.area.Top+1)) {
		return nil
	}
	first, count := it.take(t, xlsx.MaxRow)
	return vm.ViewOf(t, &page{t: t, rows: it, first: int(first), count: int(count), step: max(pageCells/it.width(), 8)})
}

// page is a run of rows. As a vm.Source, it cuts itself into runs of step rows.
type page struct {
	t                  *vm.Thread
	rows               *rows
	first, count, step int
}

func (p *page) Page(index int) vm.Page {
	if start := index * p.step; start < p.count {
		return &page{t: p.t, rows: p.rows, first: p.first + start, count: min(p.step, p.count-start)}
	}
	return nil
}

func (p *page) Len() int              { return p.count }
func (p *page) At(i int) vm.Value     { return p.rows.at(p.t, p.first+i) }
func (p *page) Sketch(i int) vm.Value { return sketch{p.rows, p.first + i} }
func (*page) Close()                  {}

// Sketches implements vm.Sketcher.
func (it *rows) Sketches() vm.Iterator { return sketches{it} }

type sketches struct{ *rows }

func (s sketches) Next(t *vm.Thread) vm.Value {
	if s.settle(t); s.width() == 0 {
		return s.rows.Next(t)
	}
	if number, n := s.take(t, 1); n > 0 {
		return sketch{s.rows, int(number)}
	}
	return nil
}

// sketch stands for the tuple of a row, and decodes only the cells that are asked for.
type sketch struct {
	rows   *rows
	number int
}

var sketchType = &vm.Type{Name: "tuple", Vague: true}

func (sketch) Type() *vm.Type { return sketchType }

func (s sketch) GetItem(t *vm.Thread, key vm.Value) vm.Value {
	if i, ok := key.(vm.Int); ok && i >= 0 && int64(i) < int64(s.rows.width()) {
		return s.rows.sheet.item(t, s.number, int(s.rows.area.Left)+int(i), s.rows.values)
	}
	return vm.GetItem(t, s.rows.at(t, s.number), key)
}

func (s sketch) SetItem(t *vm.Thread, key, value vm.Value) { vm.SetItem(t, vm.Tuple{}, key, value) }

func (s sketch) Contains(t *vm.Thread, item vm.Value) bool {
	return vm.Contains(t, s.rows.at(t, s.number), item)
}
