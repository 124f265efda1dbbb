package vm

import (
	"math"
	"unsafe"
)

// Go allocates each number that it puts in an interface. Cutting them from a
// small slab spares seven allocations in eight, and a number that is kept
// holds at most the slab's 64 bytes.
type slab struct {
	words *[8]uint64
	left  uint
}

// The classes of these are what box copies.
var intModel, floatModel Value = Int(0), Float(0)

// box returns a Value of model's Go type, which is eight bytes without pointers, holding bits.
func (s *slab) box(model Value, bits uint64) Value {
	if s.left == 0 {
		s.words, s.left = new([8]uint64), 8
	}
	s.left--
	word := &s.words[s.left%8]
	*word = bits
	(*[2]unsafe.Pointer)(unsafe.Pointer(&model))[1] = unsafe.Pointer(word)
	return model
}

// Int boxes n more cheaply than a conversion does.
func (t *Thread) Int(n int) Value { return t.int(Int(n)) }

func (t *Thread) int(n Int) Value {
	if uint64(n) < uint64(len(t.smallInts)) {
		return boxed(intModel, unsafe.Pointer(&t.smallInts[n]))
	}
	return t.slab.box(intModel, uint64(n))
}

// tabulateInts spares most lengths and counts their allocation.
func (t *Thread) tabulateInts() {
	t.smallInts = make([]uint64, 2048)
	for n := range t.smallInts {
		t.smallInts[n] = uint64(n)
	}
}

func (t *Thread) float(f float64) Value {
	return t.slab.box(floatModel, math.Float64bits(f))
}

// BoxInt makes a Value at less cost than a conversion does.
func (t *Thread) BoxInt(n int64) Value { return t.int(Int(n)) }

// BoxFloat is BoxInt for a float.
func (t *Thread) BoxFloat(f float64) Value { return t.float(f) }

const (
	maxWord = 16
	// wordBits sets how many recent words are kept.
	wordBits = 9
	// headerSize is that of a Go string.
	headerSize = int(unsafe.Sizeof(""))
)

// shortText is a string with its bytes, so that boxing it takes one allocation in place of two.
// Its address is its own, and is hidden from the collector, which then need not look inside.
type shortText struct {
	address uintptr
	length  int
	bytes   [maxWord]byte
}

var strModel, bytesModel Value = Str(""), Bytes("")

// boxed returns a Value of model's Go type, from where its data is.
func boxed(model Value, header unsafe.Pointer) Value {
	(*[2]unsafe.Pointer)(unsafe.Pointer(&model))[1] = header
	return model
}

// digest returns two words that, with its length, tell a text of 1 to 16 bytes from any other.
func digest(text string) (first, last uint64) {
	n, data := len(text), unsafe.Pointer(unsafe.StringData(text))
	switch {
	case n >= 8:
		return *(*uint64)(data), *(*uint64)(unsafe.Add(data, n-8))
	case n >= 4:
		return uint64(*(*uint32)(data)), uint64(*(*uint32)(unsafe.Add(data, n-4)))
	}
	return uint64(text[0]) | uint64(text[n/2])<<8, uint64(text[n-1])
}

// recentWord is a short text that was met lately.
type recentWord struct {
	first, last uint64
	length      int
	word        *shortText
}

// Word returns a copy of text, which may be a view of a buffer, as a Str. Short texts
// that were met lately are shared, since the fields of a file repeat.
func (t *Thread) Word(text string) Value {
	n := len(text)
	if uint(n-1) >= maxWord {
		return t.Fill(StrType, n, func(room []byte) []byte { return append(room, text...) })
	}
	if t.words == nil { // the checker makes many threads that need none
		t.words = new([1 << wordBits]recentWord)
	}
	first, last := digest(text)
	slot := &t.words[(first*0x9E3779B97F4A7C15+last)*0xD6E8FEB86659FD93>>(64-wordBits)]
	if slot.first != first || slot.last != last || slot.length != n {
		word := new(shortText)
		slot.first, slot.last, slot.length, slot.word = first, last, n, word
		word.address, word.length = uintptr(unsafe.Pointer(&word.bytes)), copy(word.bytes[:], text)
	}
	return boxed(strModel, unsafe.Pointer(slot.word))
}

// Encoded is a str as UTF-8 bytes, which share its box.
func Encoded(text Value) Value {
	_ = text.(Str)
	return boxed(bytesModel, (*[2]unsafe.Pointer)(unsafe.Pointer(&text))[1])
}

// Fill returns the str or bytes that fill appends to room for size bytes. Like a shortText, it takes one allocation.
func (t *Thread) Fill(class *Type, size int, fill func(room []byte) []byte) Value {
	model := choose(class == StrType, strModel, bytesModel)
	if size == 0 {
		return model
	}
	t.Reserve(sizeOf(size))
	memory := make([]byte, headerSize+size)
	header, text := (*[2]uintptr)(unsafe.Pointer(&memory[0])), fill(memory[headerSize:headerSize:len(memory)])
	if cap(text) != size {
		panic("vm: a text outgrew its room")
	}
	header[0], header[1] = uintptr(unsafe.Pointer(&memory[headerSize])), uintptr(len(text))
	return boxed(model, unsafe.Pointer(header))
}

var tupleModel Value = Tuple(nil)

// NewPair is the tuple (first, second), in one allocation.
func NewPair(first, second Value) Value {
	pair := &struct {
		tuple Tuple
		items [2]Value
	}{items: [2]Value{first, second}}
	pair.tuple = pair.items[:]
	return boxed(tupleModel, unsafe.Pointer(pair))
}
