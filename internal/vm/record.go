package vm

import "slices"

// Record is the undecoded form of a dict with string keys, such as a line of JSON
// that is known to be valid. A program that reads a few fields pays for no others.
type Record interface {
	Packable
	// Field returns the value of a key, or nil if it is absent. It reports false if
	// it cannot tell, or if the value could be changed: the dict is then filled.
	Field(key *FieldKey) (v Value, known bool)
	// Glimpse returns the zero Glimpse unless a key is there, with a str or a number that is quick to read.
	Glimpse(key *FieldKey) Glimpse
	// Fill returns the whole dict. It must not raise.
	Fill() *Dict
}

// NestedRecord is a Record that can look into a field that is a dict. Within returns
// nil unless the inner key is there, with a value that cannot be changed.
type NestedRecord interface {
	Within(outer, inner *FieldKey) Value
}

// PassingRecord is a Record whose text lies in a block that will be used again.
type PassingRecord interface {
	// Retain says that the record is soon to be packed, so that it had better copy its text than read it again.
	Retain()
}

// FieldKey is a key that is looked up again and again. A Record may note where it found it.
type FieldKey struct {
	Name   string
	Layout any
	Index  int
}

// Defer makes an empty d stand for a record, until more than a field of it is needed.
func (d *Dict) Defer(r Record) *Dict {
	d.record = r
	return d
}

// whole comes before any use of the entries.
func (d *Dict) whole() *Dict {
	if d.record != nil {
		d.fill()
	}
	return d
}

func (d *Dict) fill() {
	filled := d.record.Fill()
	d.entries, d.slots, d.size, d.record = filled.entries, filled.slots, filled.size, nil
	d.Adopt(d)
}

// field is d.get(key.Name), for a key that is boxed and hashed already.
func (d *Dict) field(t *Thread, key *FieldKey, hash uint64, boxed Value) Value {
	if d.record != nil {
		if v, known := d.record.Field(key); known {
			return v
		}
	}
	if e := d.find(t, hash, boxed); e != nil {
		return e.value
	}
	return nil
}

// Model makes dicts that have the same keys, which it hashes once.
type Model struct {
	dict *Dict
	// places has the entry of each key. A key that repeats keeps its first place and its last value.
	places []int
}

// NewModel returns the model of the keys, and raises if one cannot be hashed.
func NewModel(t *Thread, keys []Value) *Model {
	m := &Model{dict: NewDict(len(keys))}
	for _, key := range keys {
		place, known := m.dict.Get(t, key).(Int)
		if !known {
			place = Int(m.dict.size)
			m.dict.Set(t, key, place)
		}
		m.places = append(m.places, int(place))
	}
	return m
}

// Place returns the last position of a key among those of the model, or -1.
func (m *Model) Place(t *Thread, key string) int {
	if place, ok := m.dict.Get(t, Str(key)).(Int); ok {
		for i, other := range slices.Backward(m.places) {
			if other == int(place) {
				return i
			}
		}
	}
	return -1
}

// Dict returns a dict with value(i) under the i-th key.
func (m *Model) Dict(t *Thread, value func(i int) Value) *Dict {
	d := m.dict.Copy(t)
	for i, place := range m.places {
		d.entries[place].value = value(i)
	}
	return d
}
