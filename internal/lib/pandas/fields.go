package pandas

import (
	"unsafe"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// columnsAtOnce is how many builders a pass over records fills, each with a buffer of its own.
const columnsAtOnce = 8

// Fields gathers the fields of records into columns, in the order in which their keys first appear. It implements json.Columns.
type Fields struct {
	t      *vm.Thread
	keys   []vm.Value
	places map[string]int
	// builders are those of the keys from first on. The earlier ones are finished.
	first    int
	builders []*builder
	rows     int64
	buffer   []byte
}

// frameOfFields calls pass as often as it takes to build every column. A field that a record lacks is NaN.
func frameOfFields(t *vm.Thread, pass func(into *Fields)) *DataFrame {
	f, frame := &Fields{t: t, places: map[string]int{}}, new(DataFrame)
	for more := true; more; more = f.first < len(f.keys) {
		if pass(f); frame.Index == nil {
			frame.Index = defaultIndex(t.Engine().Range(f.rows))
		}
		for _, b := range f.builders {
			frame.Columns = append(frame.Columns, b.inferred(frame.Index.Rows))
		}
		f.first, f.builders, f.rows = len(frame.Columns), nil, 0
	}
	frame.Labels = labelsOf(t, asIndex(t, vm.NewList(f.keys...)))
	return frame
}

// Place returns the column of a key, or -1 if it is for another pass.
func (f *Fields) Place(key string) int {
	place, known := f.places[key]
	if !known {
		place = len(f.keys)
		f.keys, f.places[key] = append(f.keys, vm.Str(key)), place
	}
	if place -= f.first; place < 0 || place >= columnsAtOnce {
		return -1
	}
	for len(f.builders) <= place {
		b := newBuilder(f.t)
		for range f.rows {
			b.add(nan)
		}
		f.builders = append(f.builders, b)
	}
	return place
}

// Text adds a str to a column.
func (f *Fields) Text(place int, text string) {
	b := f.builders[place]
	f.buffer = append(append(f.buffer[:0], tagStr), text...)
	b.kinds |= kindStr
	b.values.Append(column.OfText(unsafe.String(&f.buffer[0], len(f.buffer))))
}

// Value adds any value to a column.
func (f *Fields) Value(place int, v vm.Value) { f.builders[place].add(v) }

// EndRow follows the fields of each record.
func (f *Fields) EndRow() {
	f.rows++
	for _, b := range f.builders {
		if b.values.Len() < f.rows {
			b.add(nan)
		}
	}
}
