package vm

import (
	encoding "encoding/binary"
	"math"
	"math/bits"
	"reflect"
	"slices"
	"unsafe"

	"github.com/skilleffect/skilleffect/internal/mem"
)

// Packable is a library's value that a large list can hold outside the heap. Without
// it a value stays in memory, unless its Go type has no pointers. One that a program
// can change embeds a Stamp. Core values and the program's own objects need nothing.
type Packable interface {
	// Weight is roughly the bytes of heap that the value keeps alive, once it is used.
	Weight() int
	// Pack writes the value and returns what can read it, or writes nothing and
	// returns nil to stay in memory. A record of an input need only write its place.
	Pack(p *Packer) Loader
}

// Loader makes a packed value again, reading all that Pack wrote. It is comparable and
// serves many values, as a pointer to their open file does. It must not raise.
type Loader interface {
	Load(t *Thread, u *Unpacker) Value
}

// The first byte of a packed value.
const (
	packedNone byte = iota
	packedFalse
	packedTrue
	packedInt
	packedFloat
	packedStr
	packedBytes
	packedTuple
	packedList
	packedDict
	packedModel
	packedInstance
	packedLoaded
	packedKept
)

const (
	maxPackDepth = 64
	maxModels    = 64
)

// packTables holds what packed values name by number.
type packTables struct {
	loaders []Loader
	ids     map[Loader]int
	// last is the loader used last.
	last int
	// models are dicts whose keys, all strings, others have too.
	models []*Dict
	plain  map[reflect.Type]Loader
}

// Packer writes values to a page.
type Packer struct {
	t          *Thread
	spool      *spool
	page       int
	data, ends []byte
	// visit stamps the objects, which may bear the stamp of previous.
	visit, previous *visit
	// weight is that of the page, and start what it was before this element.
	weight, start, depth int
}

func (s *spool) startPage(page int, previous *visit) *Packer {
	p := &s.t.views.packer
	*p = Packer{t: s.t, spool: s, page: page, data: p.data[:0], ends: p.ends[:0], previous: previous}
	return p
}

func (p *Packer) release() {
	*p = Packer{data: choose(cap(p.data) > 2*pageWeight, nil, p.data), ends: p.ends}
}

func (p *Packer) count() int { return len(p.ends) / 4 }

func (p *Packer) full() bool { return p.count() >= pageItems || p.weight >= p.t.pageLimit() }

func (p *Packer) element(v Value) {
	if n, ok := v.(Int); ok { // the commonest element, which needs none of the rest
		p.int(n)
		p.copied(nil)
		return
	}
	p.start = p.weight
	p.Value(v)
	if object, ok := v.(stamped); ok && object.stamp().visit == p.visit && p.visit != nil {
		object.stamp().element = int32(p.count() + 1)
	}
	p.copied(nil)
}

// copied ends an element with bytes that are packed already.
func (p *Packer) copied(packed []byte) {
	if packed != nil {
		p.data = append(p.data, packed...)
	}
	if len(p.data) > math.MaxInt32 {
		p.spool.giveUp()
	}
	p.ends = encoding.LittleEndian.AppendUint32(p.ends, uint32(len(p.data)))
}

// Int writes a number.
func (p *Packer) Int(n int64) { p.data = encoding.AppendVarint(p.data, n) }

// Fixed adds n bytes, and returns them to be filled.
func (p *Packer) Fixed(n int) []byte {
	at := len(p.data)
	if at+n > cap(p.data) {
		p.data = slices.Grow(p.data, n)
	}
	p.data = p.data[:at+n]
	return p.data[at:]
}

// Text writes bytes.
func (p *Packer) Text(s string) {
	if p.Int(int64(len(s))); len(s) > pageWeight {
		p.t.Reserve(mem.Bytes(len(s)))
	}
	p.data = append(p.data, s...)
}

func (p *Packer) tag(tag byte, weight int) {
	p.data = append(p.data, tag)
	p.weight += weight
}

func (p *Packer) int(n Int) {
	w := uint64(n<<1 ^ n>>63)
	if p.tag(packedInt, 24); w >= 1<<28 {
		p.Int(int64(n))
		return
	}
	// The same bytes as Int writes, with no branch on how many they are.
	size := uint(bits.Len64(w|1)+6) / 7
	w = w&0x7f | w<<1&(0x7f<<8) | w<<2&(0x7f<<16) | w<<3&(0x7f<<24) | 0x808080>>(32-8*size)
	p.data = encoding.LittleEndian.AppendUint32(p.data, uint32(w))[:len(p.data)+int(size)]
}

// Value writes any value.
func (p *Packer) Value(v Value) {
	switch x := v.(type) {
	case none:
		p.tag(packedNone, 16)
	case Bool:
		p.tag(choose(bool(x), packedTrue, packedFalse), 16)
	case Int:
		p.int(x)
	case Float:
		p.tag(packedFloat, 24)
		p.data = encoding.LittleEndian.AppendUint64(p.data, math.Float64bits(float64(x)))
	case Str:
		p.tag(packedStr, 32+len(x))
		p.Text(string(x))
	case Bytes:
		p.tag(packedBytes, 32+len(x))
		p.Text(string(x))
	default:
		// Only an element that holds itself, or one part many times over, gets this far.
		if p.depth++; p.depth > maxPackDepth || mem.Bytes(p.weight-p.start) > p.t.heap.capacity.Times(2) {
			p.spool.giveUp()
		}
		if !p.container(v) {
			p.tag(packedKept, 16)
			p.keep(v)
		} else if object, ok := v.(stamped); ok {
			p.mark(object.stamp())
		}
		p.depth--
	}
}

func (p *Packer) keep(v Value) {
	kept := p.spool.kept
	for i := max(len(kept)-4, 0); i < len(kept); i++ {
		if reflect.TypeOf(v).Kind() == reflect.Pointer && kept[i] == v {
			p.Int(int64(i))
			return
		}
	}
	if len(kept) == cap(kept) {
		p.t.Reserve(ValueSize.Times(int64(len(kept))))
	}
	p.Int(int64(len(kept)))
	p.spool.kept = append(kept, v)
}

func (p *Packer) mark(s *Stamp) {
	if p.visit == nil {
		p.visit = p.spool.newVisit(p.page, nil)
	}
	if s.visit == nil || s.visit == p.previous {
		*s = Stamp{visit: p.visit}
		return
	}
	s.visit.share()
	p.visit.share()
}

func (p *Packer) sequence(tag byte, items []Value) {
	p.tag(tag, 80)
	p.Int(int64(len(items)))
	for _, item := range items {
		p.Value(item)
	}
}

func (p *Packer) container(v Value) bool {
	switch x := v.(type) {
	case *Dict:
		if x.shelved() != nil {
			return false
		}
		if x.record != nil && p.loaded(x.record) {
			return true
		}
		p.dict(x.whole())
	case Tuple:
		p.sequence(packedTuple, x)
	case *List:
		// One that is stamped is packed elsewhere, and must be known to be shared.
		if x.visit == nil && (x.far != nil || len(x.items) > pageItems) {
			return false
		}
		p.sequence(packedList, x.items)
	case *instance:
		p.tag(packedInstance, 80+16*len(x.attrs))
		p.keep(x.class)
		p.Int(int64(len(x.attrs)))
		for _, attr := range x.attrs {
			p.Text(attr.Name)
			p.Value(attr.Value)
		}
	case Packable:
		return p.loaded(x)
	default:
		return p.t.views.tables.plainLoader(v) != nil && p.loaded(plainData{v})
	}
	return true
}

func (p *Packer) loaded(v Packable) bool {
	tables, at := &p.t.views.tables, len(p.data)
	p.data = append(p.data, packedLoaded, 0, 0, 0, 0)
	weight := p.weight + v.Weight()
	loader := v.Pack(p)
	if loader == nil {
		p.data = p.data[:at]
		return false
	}
	if len(tables.loaders) == 0 || tables.loaders[tables.last] != loader {
		id, known := tables.ids[loader]
		if !known {
			if tables.ids == nil {
				tables.ids = map[Loader]int{}
			}
			id, tables.loaders = len(tables.loaders), append(tables.loaders, loader)
			tables.ids[loader] = id
		}
		tables.last = id
	}
	encoding.LittleEndian.PutUint32(p.data[at+1:], uint32(tables.last))
	p.weight = max(p.weight, weight)
	return true
}

func (p *Packer) dict(d *Dict) {
	model := p.t.views.tables.model(p.t, d)
	if model >= 0 {
		p.tag(packedModel, 96+24*d.size)
		p.Int(int64(model))
	} else {
		p.tag(packedDict, 96+24*d.size)
		p.Int(int64(d.size))
	}
	for key, value := range d.All() {
		if model < 0 {
			p.Value(key)
		}
		p.Value(value)
	}
}

// model returns the number of a dict with the keys of d, or -1.
func (tables *packTables) model(t *Thread, d *Dict) int {
	if d.size != len(d.entries) || d.size > 256 {
		return -1
	}
	for i, model := range slices.Backward(tables.models) {
		if slices.EqualFunc(model.entries, d.entries, func(a, b entry) bool {
			key, ok := b.key.(Str)
			return ok && a.hash == b.hash && a.key.(Str) == key
		}) {
			return i
		}
	}
	if len(tables.models) == maxModels || slices.ContainsFunc(d.entries, func(e entry) bool { key, ok := e.key.(Str); return !ok || len(key) > 256 }) {
		return -1
	}
	model := d.Copy(t)
	for i := range model.entries {
		model.entries[i].value = None
	}
	tables.models = append(tables.models, model)
	return len(tables.models) - 1
}

// plainData packs a value whose Go type has no pointers, such as a date, as its bytes.
type plainData struct{ Value }

// plainType is the Loader of plainData.
type plainType struct{ reflect.Type }

func (plainData) Weight() int { return 48 }

func (v plainData) Pack(p *Packer) Loader {
	class := reflect.TypeOf(v.Value)
	data := (*[2]unsafe.Pointer)(unsafe.Pointer(&v.Value))[1]
	p.Text(unsafe.String((*byte)(data), class.Size()))
	return p.t.views.tables.plain[class]
}

func (class plainType) Load(_ *Thread, u *Unpacker) Value {
	v := reflect.New(class.Type)
	copy(unsafe.Slice((*byte)(v.UnsafePointer()), class.Size()), u.Bytes())
	return v.Elem().Interface().(Value)
}

func (tables *packTables) plainLoader(v Value) Loader {
	class := reflect.TypeOf(v)
	loader, known := tables.plain[class]
	if !known {
		if isPlain(class) {
			loader = plainType{class}
		}
		if tables.plain == nil {
			tables.plain = map[reflect.Type]Loader{}
		}
		tables.plain[class] = loader
	}
	return loader
}

func isPlain(class reflect.Type) bool {
	switch class.Kind() {
	case reflect.Struct:
		for i := range class.NumField() {
			if !isPlain(class.Field(i).Type) {
				return false
			}
		}
		return true
	case reflect.Array:
		return isPlain(class.Elem())
	}
	return class.Kind() <= reflect.Complex128
}

// Weigh estimates the heap that packing v would free, from a sample of its parts.
func Weigh(v Value) int { return weigh(v, 0) }

func weigh(v Value, depth int) int {
	sample := func(n int, at func(int) Value) (weight int) {
		if depth > 3 || n == 0 {
			return 0
		}
		step := (n + 15) / 16
		for i := 0; i < n; i += step {
			weight += 16 + weigh(at(i), depth+1)
		}
		return weight * step
	}
	switch x := v.(type) {
	case nil:
		return 0
	case none, Bool, Int, Float:
		return 24
	case Str:
		return 32 + len(x)
	case Bytes:
		return 32 + len(x)
	case Tuple:
		return 40 + sample(len(x), func(i int) Value { return x[i] })
	case *List:
		return 80 + sample(len(x.items), func(i int) Value { return x.items[i] })
	case *Dict:
		if x.record != nil {
			return x.record.Weight()
		}
		return 96 + 24*x.size + sample(len(x.entries), func(i int) Value { return x.entries[i].value })
	case *instance:
		return 80 + 16*len(x.attrs) + sample(len(x.attrs), func(i int) Value { return x.attrs[i].Value })
	case Packable:
		return x.Weight()
	}
	return choose(reflect.TypeOf(v).Kind() == reflect.Pointer, 0, 48)
}
