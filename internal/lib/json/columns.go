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

// Splitter gives the fields of lines to their columns without making dicts.
type Splitter struct {
	decoder
	into   Columns
	places map[*format.Layout][]int
}

// NewSplitter returns a Splitter that reads values as json.loads does.
func NewSplitter(t *vm.Thread, into Columns) *Splitter {
	return &Splitter{decoder{Decoder: DecoderOf(t), strict: true, small: true}, into, map[*format.Layout][]int{}}
}

// Split gives the fields of an object with distinct keys. For any other line, and for a
// few unusual ones, it gives nothing and reports false.
func (s *Splitter) Split(line string) bool {
	s.text = line
	layout, spans := s.index(line)
	if layout != nil && s.places[layout] == nil {
		s.places[layout] = placesOf(layout, s.into)
	}
	columns := s.places[layout]
	for i, column := range columns {
		switch s.at = int(spans[i].Start); {
		case column < 0:
		case line[s.at] == '"' && !spans[i].Escaped():
			s.into.Text(column, line[s.at+1:spans[i].End()-1])
		default:
			s.into.Value(column, s.value())
		}
	}
	return len(columns) > 0
}

// UjsonLines gives the fields on each line of a text file that is not blank, as pandas
// reads them. It stops, and reports false, at a value that is not an object.
func UjsonLines(t *vm.Thread, file vm.LineSource, into Columns) bool {
	s := NewSplitter(t, into)
	s.strict, s.ujson = false, true
	for line := file.NextLine(t); line != ""; line = file.NextLine(t) {
		if t.Tick(); !s.Split(line) {
			if s.at = 0; s.peek() == 0 && s.at == len(line) {
				continue
			} else if !s.ujsonObject(into) {
				return false
			}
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
