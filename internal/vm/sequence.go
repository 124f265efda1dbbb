package vm

import (
	"math"
	"math/big"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/skilleffect/skilleffect/internal/lib/pystr"
)

// Truth is bool(v).
func Truth(t *Thread, v Value) bool {
	switch v := v.(type) {
	case Bool:
		return bool(v)
	case none:
		return false
	case Int:
		return v != 0
	case Float:
		return v != 0
	case Str:
		return v != ""
	case *List:
		return v.has(0)
	case Bytes, Tuple, *Dict, *DictView, *Set, Range:
		return Len(t, v) > 0
	case Truther:
		return v.Truth(t)
	case Sized:
		return v.Len(t) > 0
	case Subclass:
		return Truth(t, v.Plain())
	}
	return true
}

// Len is len(v).
func Len(t *Thread, v Value) int {
	switch v := v.(type) {
	case Str:
		return t.characters(string(v)).count
	case Bytes:
		return len(v)
	case Tuple:
		return len(v)
	case *List:
		return v.Len()
	case *Dict:
		return v.Len()
	case *DictView:
		return v.Dict.Len()
	case *Set:
		return v.Len()
	case Range:
		return v.Len()
	case *generator:
		t.Raise(TypeError, "object of type 'generator' has no len()")
	case Sized:
		return v.Len(t)
	case Subclass:
		if plain := v.Plain(); IsIterable(plain) {
			return Len(t, plain)
		}
	}
	panic(t.lacks(v, "taking the length of", "object of type '%s' has no len()"))
}

// Len is the number of elements.
func (r Range) Len() int {
	switch {
	case r.Step > 0 && r.Start < r.Stop:
		return int(uint64(r.Stop-r.Start-1)/uint64(r.Step) + 1)
	case r.Step < 0 && r.Start > r.Stop:
		return int(uint64(r.Start-r.Stop-1)/uint64(-r.Step) + 1)
	}
	return 0
}

// Indices resolves s against a length: the elements are start + i*step for i below count.
func (s *Slice) Indices(t *Thread, length int) (start, step, count int) {
	start, stop, step := s.bounds(t, length)
	return start, step, Range{int64(start), int64(stop), int64(step)}.Len()
}

func (s *Slice) bounds(t *Thread, length int) (start, stop, step int) {
	if step = 1; s.Step != None {
		if step = sliceIndex(t, s.Step); step == 0 {
			t.Raise(ValueError, "slice step cannot be zero")
		}
	}
	low, high := 0, length
	if start, stop = low, high; step < 0 {
		low, high = -1, length-1
		start, stop = high, low
	}
	clamp := func(v Value, absent int) int {
		if v == None {
			return absent
		}
		i := sliceIndex(t, v)
		if i < 0 {
			return max(i+length, low)
		}
		return min(i, high)
	}
	return clamp(s.Start, start), clamp(s.Stop, stop), step
}

func sliceIndex(t *Thread, v Value) int {
	switch n := AsIndex(t, v).(type) {
	case Int:
		return int(max(n, -math.MaxInt64))
	case *BigInt:
		return (*big.Int)(n).Sign() * math.MaxInt64
	}
	if IsCore(v) {
		t.Raise(TypeError, "slice indices must be integers or None or have an __index__ method")
	}
	panic(t.Abstain("a %s in a slice is not supported", v.Type().Name))
}

// position resolves an index into a sequence.
func position(t *Thread, sequence, key Value, length int, outOfRange string) int {
	n, ok := key.(Int)
	if !ok {
		switch index := AsIndex(t, key).(type) {
		case Int:
			n = index
		case *BigInt:
			t.RaiseInexact(IndexError, "cannot fit 'int' into an index-sized integer")
		default:
			badIndex(t, sequence, key)
		}
	}
	if n < 0 {
		n += Int(length)
	}
	if n < 0 || n >= Int(length) {
		t.Raise(IndexError, "%s", outOfRange)
	}
	return int(n)
}

func badIndex(t *Thread, sequence, key Value) {
	name := sequence.Type().Name
	switch {
	case !IsCore(key):
		t.Abstain("indexing a %s with a %s is not supported", name, key.Type().Name)
	case sequence.Type() == StrType:
		t.Raise(TypeError, "string indices must be integers, not '%s'", key.Type().Name)
	case sequence.Type() == BytesType:
		name = "byte"
	}
	t.Raise(TypeError, "%s indices must be integers or slices, not %s", name, key.Type().Name)
}

func pick[T any](items []T, start, step, count int) []T {
	picked := make([]T, count)
	for i := range picked {
		picked[i] = items[start+i*step]
	}
	return picked
}

func sliceItems(t *Thread, items []Value, s *Slice) []Value {
	start, step, count := s.Indices(t, len(items))
	t.Reserve(ValueSize.Times(int64(count)))
	return pick(items, start, step, count)
}

// GetItem is v[key].
func GetItem(t *Thread, v, key Value) Value {
	s, sliced := key.(*Slice)
	switch x := v.(type) {
	case *Dict:
		if value := x.Get(t, key); value != nil {
			return value
		}
		return t.Throw(&Exception{Class: KeyError, Args: Tuple{key}, searched: x})
	case *List:
		if sliced {
			start, step, count := s.Indices(t, x.Len())
			return x.slice(t, start, step, count)
		}
		return x.At(t, position(t, v, key, x.Len(), "list index out of range"))
	case Tuple:
		if sliced {
			return Tuple(sliceItems(t, x, s))
		}
		return x[position(t, v, key, len(x), "tuple index out of range")]
	case Str:
		if sliced {
			return sliceStr(t, string(x), s)
		}
		i := position(t, v, key, t.characters(string(x)).count, "string index out of range")
		chars := t.characters(string(x))
		return character(string(x[chars.offset(i):chars.offset(i+1)]))
	case Bytes:
		if sliced {
			start, step, count := s.Indices(t, len(x))
			return Bytes(pick([]byte(x), start, step, count))
		}
		return Int(x[position(t, v, key, len(x), "index out of range")])
	case Range:
		if sliced {
			return sliceRange(t, x, s)
		}
		return Int(x.Start + x.Step*int64(position(t, v, key, x.Len(), "range object index out of range")))
	case *Type:
		return subscriptClass(t, x)
	case ItemGetter:
		if t.unorderedDepth > 0 {
			// A defaultdict would record the order in which its keys were missed.
			if d, ok := Plain(v).(*Dict); ok && d.Get(t, key) == nil {
				t.Effect()
			}
		}
		return x.GetItem(t, key)
	case Subclass:
		if plain := x.Plain(); IsIterable(plain) {
			return GetItem(t, plain, key)
		}
	}
	return t.lacks(v, "indexing", "'%s' object is not subscriptable")
}

func sliceRange(t *Thread, r Range, s *Slice) Value {
	start, stop, step := s.bounds(t, r.Len())
	at := func(base int64, i int) int64 {
		n, ok := Binary(t, Add, Int(base), Binary(t, Mul, Int(r.Step), Int(i))).(Int)
		if !ok || magnitude(Int(i)) == math.MaxInt64 {
			t.Abstain("a range past 64 bits is not supported")
		}
		return int64(n)
	}
	return Range{at(r.Start, start), at(r.Start, stop), at(0, step)}
}

func sliceStr(t *Thread, text string, s *Slice) Value {
	start, step, count := s.Indices(t, t.characters(text).count)
	t.Reserve(sizeOf(count))
	chars := t.characters(text)
	switch {
	case count == 0:
		return Str("")
	case step == 1:
		part := text[chars.offset(start):chars.offset(start+count)]
		// A short part must not keep a long text alive.
		if len(text) > 256 && len(part) < len(text)/4 {
			part = strings.Clone(part)
		}
		return Str(part)
	}
	picked := make([]byte, 0, count)
	for i := range count {
		at := start + i*step
		picked = append(picked, text[chars.offset(at):chars.offset(at+1)]...)
	}
	return Str(picked)
}

// characterIndex finds characters in UTF-8. It remembers the last place, so
// that a loop over the indexes of a long string takes linear time.
type characterIndex struct {
	text            string
	count, char, at int
}

// characters returns an index that lasts until the next call, Tick or Reserve.
func (t *Thread) characters(text string) *characterIndex {
	index := &t.texts[0]
	if len(text) > 64 {
		long := t.texts[1:]
		for i := range long {
			if sameText(long[i].text, text) {
				return &long[i]
			}
		}
		t.nextText = (t.nextText + 1) % len(long)
		index = &long[t.nextText]
	}
	*index = characterIndex{text: text, count: countRunes(text)}
	return index
}

// sameText reports whether a and b are the same bytes in memory.
func sameText(a, b string) bool {
	return len(a) == len(b) && unsafe.StringData(a) == unsafe.StringData(b)
}

func (c *characterIndex) offset(char int) int {
	if c.count == len(c.text) {
		return char
	}
	for ; c.char < char; c.char++ {
		_, size := utf8.DecodeRuneInString(c.text[c.at:])
		c.at += size
	}
	for ; c.char > char; c.char-- {
		_, size := utf8.DecodeLastRuneInString(c.text[:c.at])
		c.at -= size
	}
	return c.at
}

// SetItem is v[key] = value.
func SetItem(t *Thread, v, key, value Value) {
	switch x := v.(type) {
	case *Dict:
		x.Set(t, key, value)
	case *List:
		if s, ok := key.(*Slice); ok {
			x.setSlice(t, s, value)
		} else {
			x.set(t, position(t, v, key, x.Len(), "list assignment index out of range"), value)
		}
	case ItemSetter:
		x.SetItem(t, key, value)
	default:
		if plain, ok := mutablePlain(v); ok {
			SetItem(t, plain, key, value)
			return
		}
		t.lacks(v, "assigning to an item of", "'%s' object does not support item assignment")
	}
}

func mutablePlain(v Value) (Value, bool) {
	plain := Plain(v)
	return plain, plain.Type() == DictType || plain.Type() == ListType
}

// DelItem is del v[key].
func DelItem(t *Thread, v, key Value) {
	switch x := v.(type) {
	case *Dict:
		if x.Delete(t, key) == nil {
			t.RaiseKey(key)
		}
	case *List:
		if s, ok := key.(*Slice); ok {
			x.deleteSlice(t, s)
		} else {
			x.Pop(t, position(t, v, key, x.Len(), "list assignment index out of range"))
		}
	case ItemDeleter:
		x.DelItem(t, key)
	default:
		if plain, ok := mutablePlain(v); ok {
			DelItem(t, plain, key)
			return
		}
		if IsCore(v) {
			t.RaiseInexact(TypeError, "'%s' object doesn't support item deletion", v.Type().Name)
		}
		t.Abstain("deleting an item of a %s is not supported", v.Type().Name)
	}
}

// Contains is "item in v".
func Contains(t *Thread, v, item Value) bool {
	switch x := v.(type) {
	case *Dict:
		return x.Get(t, item) != nil
	case *Set:
		return x.Has(t, item)
	case *List, Tuple:
		if items, ok := inMemory(x); ok {
			t.ticks -= len(items) / 16
			return slices.ContainsFunc(items, func(element Value) bool { return SameOrEqual(t, element, item) })
		}
	case Str:
		if part, ok := AsStr(item); ok {
			return pystr.Index(string(x), part) >= 0
		}
		t.lacks(item, "searching a str for", "'in <string>' requires string as left operand, not %s")
	case Bytes:
		if part, ok := item.(Bytes); ok {
			return pystr.Index(string(x), string(part)) >= 0
		}
		t.Abstain("searching a bytes for a %s is not supported", item.Type().Name)
	case *DictView:
		if x.Class == DictKeysType {
			return x.Dict.Get(t, item) != nil
		}
		if pair, ok := Plain(item).(Tuple); x.Class == DictItemsType {
			if !ok || len(pair) != 2 {
				return false
			}
			value := x.Dict.Get(t, pair[0])
			return value != nil && SameOrEqual(t, value, pair[1])
		}
	case Range:
		if n, ok := item.(Int); ok {
			if x.Step > 0 {
				return int64(n) >= x.Start && int64(n) < x.Stop && uint64(int64(n)-x.Start)%uint64(x.Step) == 0
			}
			return int64(n) <= x.Start && int64(n) > x.Stop && uint64(x.Start-int64(n))%uint64(-x.Step) == 0
		}
	case Container:
		return x.Contains(t, item)
	case Subclass:
		if plain := x.Plain(); IsIterable(plain) {
			return Contains(t, plain, item)
		}
	}
	if !IsIterable(v) {
		t.lacks(v, "searching", "argument of type '%s' is not iterable")
	}
	for element := range Iterate(t, v) {
		if SameOrEqual(t, element, item) {
			return true
		}
	}
	return false
}

// countRunes passes over ASCII a word at a time, which the standard library does not.
func countRunes(text string) int {
	n := pystr.ASCIIPrefix(text)
	return n + utf8.RuneCountInString(text[n:])
}
