package json

import (
	format "github.com/skilleffect/skilleffect/internal/formats/json"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Columns takes records apart. A column gets at most one value in a row.
type Columns interface {
	// Place returns the column of a key, or -1 if it is not wanted.
	Place(key string) int
	// Text adds a str, which must be copied.
	Text(column int, text string)
	Value(column int, v vm.Value)
	EndRow()
}

// UjsonLines gives the fields on each line of a text file that is not blank, as pandas
// reads them. It stops, and reports false, at a value that is not an object.
func UjsonLines(t *vm.Thread, file vm.LineSource, into Columns) bool {
	d, places := decoder{Decoder: DecoderOf(t), small: true, ujson: true}, map[*format.Layout][]int{}
	for d.text = file.NextLine(t); d.text != ""; d.text = file.NextLine(t) {
		t.Tick()
		layout, spans := d.index(d.text)
		if layout != nil && places[layout] == nil {
			places[layout] = placesOf(layout, into)
		}
		if columns := places[layout]; len(columns) > 0 {
			d.ujsonFields(columns, spans, into)
		} else if d.at = 0; d.peek() == 0 && d.at == len(d.text) {
			continue
		} else if !d.ujsonObject(into) {
			return false
		}
		into.EndRow()
	}
	return true
}

// placesOf returns no places for a layout that repeats a key.
func placesOf(layout *format.Layout, into Columns) []int {
	places, seen := make([]int, len(layout.Keys)), map[string]bool{}
	for i, key := range layout.Keys {
		if seen[key] {
			return []int{}
		}
		places[i], seen[key] = into.Place(key), true
	}
	return places
}

func (d *decoder) ujsonFields(columns []int, spans []format.Span, into Columns) {
	for i, span := range spans {
		switch d.at = int(span.Start); {
		case columns[i] < 0:
		case d.text[d.at] == '"' && !span.Escaped():
			into.Text(columns[i], d.text[d.at+1:span.End()-1])
		default:
			into.Value(columns[i], d.value())
		}
	}
}

func (d *decoder) ujsonObject(into Columns) bool {
	dict, ok := d.document().(*vm.Dict)
	if ok {
		AddFields(dict, into)
	}
	return ok
}

// AddFields gives the fields of a decoded object to their columns.
func AddFields(object *vm.Dict, into Columns) {
	for key, v := range object.All() {
		if column := into.Place(string(key.(vm.Str))); column >= 0 {
			into.Value(column, v)
		}
	}
}
