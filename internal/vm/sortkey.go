package vm

import (
	"bytes"
	encoding "encoding/binary"
	"math"
	"strings"
)

// SortKeyer is a value that sorts as a core value does, though only among its own kind.
type SortKeyer interface {
	// SortKey returns a number below 16 for the values it can be compared with, and a number or a str, or nil.
	SortKey() (kind int, key Value)
}

// The first byte of each part of an encoded key. Parts of different kinds cannot be compared.
const (
	keyEnd byte = iota
	keyNone
	keyNumber
	keyText
	keyTuple
	keyList
	keyLibrary
)

// keyEncoder writes sort keys as bytes that compare as the keys do.
type keyEncoder struct {
	data []byte
	// kinds lists the first bytes of the parts.
	kinds []byte
}

func (e *keyEncoder) kind(kind byte) {
	e.data = append(e.data, kind)
	e.kinds = append(e.kinds, kind)
}

// orderedBits compare as the floats do.
func orderedBits(f float64) uint64 {
	bits := math.Float64bits(f + 0) // -0 + 0 is 0
	return bits ^ (uint64(int64(bits)>>63) | 1<<63)
}

// number writes f, and how far the integer that was rounded to it lies above.
func (e *keyEncoder) number(f float64, excess int64) {
	e.kind(keyNumber)
	e.data = encoding.BigEndian.AppendUint64(e.data, orderedBits(f))
	e.data = encoding.BigEndian.AppendUint16(e.data, uint16(excess+1<<15))
}

func (e *keyEncoder) text(text string) bool {
	e.kind(keyText)
	e.data = append(e.data, text...)
	e.data = append(e.data, 0)
	return strings.IndexByte(text, 0) < 0
}

// glimpsed encodes a key without making its parts, or reports false and leaves nothing.
func (e *keyEncoder) glimpsed(f *frame, key *glimpsedKey) bool {
	if key.isTuple {
		e.kind(keyTuple)
	}
	for _, part := range key.parts {
		if g := part(f); g.isNumber() {
			e.number(g.number, 0)
		} else if g.kind == unseen || !e.text(g.text) {
			e.data, e.kinds = e.data[:0], e.kinds[:0]
			return false
		}
	}
	if key.isTuple {
		e.kind(keyEnd)
	}
	return true
}

// encode reports false for a key that bytes cannot order, such as NaN.
func (e *keyEncoder) encode(v Value, depth int) bool {
	switch x := v.(type) {
	case Float:
		e.number(float64(x), 0)
		return x == x
	case Int:
		if magnitude(x) >= 1<<62 {
			return false
		}
		e.number(float64(x), int64(x)-int64(float64(x)))
	case Bool:
		e.number(float64(x.int()), 0)
	case Str:
		return e.text(string(x))
	case none:
		e.kind(keyNone)
	case Tuple:
		return e.sequence(keyTuple, x, depth)
	case *List:
		return x.far == nil && e.sequence(keyList, x.items, depth)
	case SortKeyer:
		kind, key := x.SortKey()
		e.kind(keyLibrary + byte(kind))
		return key != nil && e.encode(key, depth)
	default:
		return false
	}
	return true
}

func (e *keyEncoder) sequence(kind byte, items []Value, depth int) bool {
	e.kind(kind)
	for _, item := range items {
		if depth > 8 || !e.encode(item, depth+1) {
			return false
		}
	}
	e.kind(keyEnd)
	return true
}

// comparableKeys reports whether "<" between two encoded keys would not raise.
func comparableKeys(a, b []byte) bool {
	if a[0] == keyNone {
		return false
	}
	for len(a) > 0 {
		if a[0] != b[0] {
			return a[0] == keyEnd || b[0] == keyEnd
		}
		size := 1
		switch a[0] {
		case keyNumber:
			size = 11
		case keyText:
			size = bytes.IndexByte(a, 0) + 1
		}
		if !bytes.HasPrefix(b, a[:size]) {
			break
		}
		a, b = a[size:], b[size:]
	}
	return true
}

// encoding returns a function that encodes an element's key, into an empty e. A lambda's tuple is never made.
func (e *keyEncoder) encoding(t *Thread, key Value) func(Value) bool {
	general := e.evaluating(t, key)
	glimpsed, f := t.glimpsedKey(key)
	if glimpsed == nil {
		return general
	}
	return func(v Value) bool {
		f.vars[0] = v
		return e.glimpsed(f, glimpsed) || general(v)
	}
}

// trails reports whether a key has parts of these kinds, and sorts after an encoded bar by its first number alone.
func (k *glimpsedKey) trails(f *frame, kinds, bar []byte, reverse bool) bool {
	if k.isTuple {
		if len(kinds) != len(k.parts)+2 || kinds[0] != keyTuple || bar[0] != keyTuple {
			return false
		}
		kinds, bar = kinds[1:], bar[1:]
	}
	lead := k.parts[0](f)
	if !lead.isNumber() || kinds[0] != keyNumber || bar[0] != keyNumber {
		return false
	}
	if own, other := orderedBits(lead.number), encoding.BigEndian.Uint64(bar[1:]); own == other || own < other != reverse {
		return false
	}
	for i := 1; i < len(k.parts); i++ {
		if g := k.parts[i](f); g.kind == unseen || kinds[i] != choose(g.isNumber(), keyNumber, keyText) {
			return false
		}
	}
	return true
}

func (e *keyEncoder) evaluating(t *Thread, key Value) func(Value) bool {
	if key == nil || key == None {
		return func(v Value) bool { return e.encode(v, 0) }
	}
	fn, ok := key.(*Function)
	if !ok || fn.code.parts == nil || !fn.code.params.takesExactly(1) || len(fn.code.scope.Locals) > 1 || fn.code.cells != nil || fn.code.scope.Generator {
		return func(v Value) bool { return e.encode(Call1(t, key, v), 0) }
	}
	f, values := t.newFrame(fn.code, fn.frees), make([]Value, len(fn.code.parts))
	return func(v Value) bool {
		f.vars[0] = v
		t.push(fn.code)
		for i, part := range fn.code.parts {
			values[i] = part(f)
		}
		t.pop()
		return e.sequence(keyTuple, values, 0)
	}
}
