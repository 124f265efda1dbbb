package sequences

import (
	"cmp"
	"strings"
	"sync"

	"github.com/skilleffect/skilleffect/internal/asciiset"
	"github.com/skilleffect/skilleffect/internal/lib/pystr"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// asSeq returns a Seq, or a str as one, and nil for any other value.
func asSeq(t *vm.Thread, v vm.Value) *seq {
	if s, ok := v.(*seq); ok {
		return s
	}
	if letters, ok := vm.AsStr(v); ok {
		return newSeq(mustBeASCII(t, letters))
	}
	return nil
}

func mustBeASCII(t *vm.Thread, letters string) string {
	if !pystr.IsASCII(letters) {
		t.Abstain("a sequence with characters that are not ASCII is not supported")
	}
	return letters
}

// lettersOf returns the text of a Seq or a str.
func lettersOf(t *vm.Thread, v vm.Value) string {
	switch v := vm.Plain(v).(type) {
	case vm.Str:
		return mustBeASCII(t, string(v))
	case *seq:
		return v.Str(t)
	}
	t.Abstain("%s in place of a Seq or a str is not supported", v.Type())
	return ""
}

// characters holds each letter as a str, so that a loop over a sequence allocates nothing.
var characters = sync.OnceValue(func() *[128]vm.Value {
	all := new([128]vm.Value)
	for c := range all {
		all[c] = vm.Str(rune(c))
	}
	return all
})

func (*seq) Type() *vm.Type             { return seqType }
func (s *seq) Len(*vm.Thread) int       { return int(s.length) }
func (s *seq) Str(t *vm.Thread) string  { return s.read(t, 0, s.length) }
func (s *seq) Hash(t *vm.Thread) uint64 { return vm.Hash(t, vm.Str(s.Str(t))) }

// BoxedStr implements vm.Textual.
func (s *seq) BoxedStr(t *vm.Thread, loan vm.Loan) vm.Value {
	if s.origin == nil {
		return vm.Str(s.Str(t))
	}
	return loan.Fill(t, int(s.length)+asciiset.Slack, func(room []byte) []byte { return appendLetters(room, s.origin.store, s.span()) })
}

// Searched implements vm.Textual.
func (s *seq) Searched() vm.Value { return searchedText{s} }

// searchedText stands for the str of a sequence.
type searchedText struct{ of *seq }

func (searchedText) Type() *vm.Type { return searchedType }

func (s searchedText) Contains(t *vm.Thread, item vm.Value) bool {
	if part, ok := item.(vm.Str); ok {
		return s.of.has(t, string(part))
	}
	return vm.Contains(t, s.of.BoxedStr(t, vm.Loan{}), item)
}

func (s *seq) Repr(t *vm.Thread) string {
	if s.length > 60 {
		return "Seq('" + s.read(t, 0, 54) + "..." + s.read(t, s.length-3, s.length) + "')"
	}
	return "Seq('" + s.Str(t) + "')"
}

func (s *seq) GetItem(t *vm.Thread, key vm.Value) vm.Value {
	if part, ok := key.(*vm.Slice); ok {
		start, step, count := part.Indices(t, int(s.length))
		return s.slice(t, int64(start), int64(step), int64(count))
	}
	i, ok := vm.AsInt(t, key)
	if !ok {
		t.Abstain("indexing a sequence with %s is not supported", key.Type())
	}
	if i < 0 {
		i += s.length
	}
	if i < 0 || i >= s.length {
		t.Raise(vm.IndexError, "index out of range")
	}
	return characters()[s.read(t, i, i+1)[0]]
}

func (s *seq) Iter(t *vm.Thread) vm.Iterator {
	piece, next, all := "", int64(0), characters()
	return vm.NewIterator(vm.IteratorType, func() vm.Value {
		if piece == "" {
			if next >= s.length {
				return nil
			}
			piece, next = s.read(t, next, min(next+pieceLength, s.length)), next+pieceLength
		}
		c := piece[0]
		piece = piece[1:]
		return all[c]
	})
}

func (s *seq) Reversed(t *vm.Thread) vm.Iterator { return s.changed(t, nil, true).Iter(t) }

func (s *seq) Contains(t *vm.Thread, item vm.Value) bool {
	return s.has(t, lettersOf(t, item))
}

func (s *seq) Compare(t *vm.Thread, op vm.Op, other vm.Value) vm.Value {
	o, equality := asSeq(t, other), op == vm.Eq || op == vm.Ne
	if o == nil && (other != vm.None || !equality) {
		t.Abstain("comparing a Seq with %s is not supported", other.Type())
	}
	if o == nil || equality && s.length != o.length {
		return vm.Bool(op == vm.Ne)
	}
	for at, common := int64(0), min(s.length, o.length); at < common; at += pieceLength {
		end := min(at+pieceLength, common)
		if order := strings.Compare(s.read(t, at, end), o.read(t, at, end)); order != 0 {
			return vm.Bool(op.Holds(order))
		}
	}
	return vm.Bool(op.Holds(cmp.Compare(s.length, o.length)))
}

func (s *seq) Binary(t *vm.Thread, op vm.Op, other vm.Value, reflected bool) vm.Value {
	if times, ok := other.(vm.Int); ok && op == vm.Mul {
		return newSeq(vm.ToStr(t, vm.Binary(t, vm.Mul, vm.Str(s.Str(t)), times)))
	}
	first, second := s, asSeq(t, other)
	if op != vm.Add || second == nil {
		return nil
	}
	if reflected {
		first, second = second, first
	}
	if total := mem.Bytes(first.length + second.length); total <= t.Program().Config.Heap/4 {
		t.Reserve(total)
		return newSeq(first.Str(t) + second.Str(t))
	}
	var out builder
	parts := []*seq{first.prepared(), second.prepared()}
	if out.resume(t, first) {
		parts = parts[1:]
	}
	for _, part := range parts {
		for piece := range part.pieces(t, 0, part.length) {
			out.add(t, piece)
		}
	}
	return out.seq(t)
}
