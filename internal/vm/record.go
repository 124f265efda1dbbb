package vm

// Record is the undecoded form of a dict with string keys, such as a line of JSON
// that is known to be valid. A program that reads a few fields pays for no others.
type Record interface {
	Packable
	// Field returns the value of a key, or nil if it is absent. It reports false if
	// it cannot tell, or if the value could be changed: the dict is then filled.
	Field(key *FieldKey) (v Value, known bool)
	// Fill returns the whole dict. It must not raise.
	Fill() *Dict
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
