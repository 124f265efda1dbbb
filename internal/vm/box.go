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

func (t *Thread) int(n Int) Value {
	if uint64(n) < 256 {
		return n // Go has a table of these
	}
	return t.slab.box(intModel, uint64(n))
}

func (t *Thread) float(f float64) Value {
	return t.slab.box(floatModel, math.Float64bits(f))
}
