package vm

import (
	"math"
	"strings"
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
	if uint64(n) < 256 {
		return n // Go has a table of these
	}
	return t.slab.box(intModel, uint64(n))
}

func (t *Thread) float(f float64) Value {
	return t.slab.box(floatModel, math.Float64bits(f))
}

// BoxInt makes a Value at less cost than a conversion does.
func (t *Thread) BoxInt(n int64) Value { return t.int(Int(n)) }

// BoxFloat is BoxInt for a float.
func (t *Thread) BoxFloat(f float64) Value { return t.float(f) }

const maxWord = 16

// shortText is a string with its bytes, so that boxing it takes one allocation in place of two.
type shortText struct {
	text  string
	bytes [maxWord]byte
}

var strModel Value = Str("")

// Word returns a copy of text, which may be a view of a buffer, as a Str. Short texts
// that were met lately are shared, since the fields of a file repeat.
func (t *Thread) Word(text string) Value {
	n := len(text)
	if n > maxWord || n == 0 {
		t.Reserve(sizeOf(n))
		return Str(strings.Clone(text))
	}
	hash := uint(n) + uint(text[0])*7 + uint(text[n/2])*61 + uint(text[n-1])*521 + uint(text[max(n-2, 0)])*1543
	slot := &t.words[hash%uint(len(t.words))]
	word := *slot
	if word == nil || word.text != text {
		word = new(shortText)
		word.text = unsafe.String(&word.bytes[0], copy(word.bytes[:], text))
		*slot = word
	}
	v := strModel
	(*[2]unsafe.Pointer)(unsafe.Pointer(&v))[1] = unsafe.Pointer(word)
	return v
}
