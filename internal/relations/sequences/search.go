package sequences

import (
	"strings"

	"github.com/skilleffect/skilleffect/internal/asciiset"
	"github.com/skilleffect/skilleffect/internal/lib/pystr"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// bounds reads the start and end that follow a search's first argument. Start may lie past the end.
func (s *seq) bounds(t *vm.Thread, a vm.Args) (start, end int64) {
	bound := func(i int, fallback int64) int64 {
		if !a.Has(i) {
			return fallback
		}
		n := int64(a.Int(t, i, 0))
		if n < 0 {
			return max(n+s.length, 0)
		}
		return n
	}
	return bound(1, 0), min(bound(2, s.length), s.length)
}

// matches calls found with each place of sub, which is not empty, in [start, end), until it
// returns false. The search goes on stride letters after the start of a match. Found must not search.
func (s *seq) matches(t *vm.Thread, sub string, start, end, stride int64, found func(at int64) bool) {
	width, reach := int64(len(sub)), s.length
	if s.isLong() {
		reach = 256 // it grows, so that a match nearby costs little
	}
	for ; end-start >= width; reach = min(2*reach, pieceLength) {
		piece, next := s.glimpse(t, start, min(start+max(reach, width)+width, end)), 0
		for next < len(piece) {
			i := pystr.Index(piece[next:], sub)
			if i < 0 {
				break
			}
			if !found(start + int64(next+i)) {
				return
			}
			next += i + int(stride)
		}
		start += int64(max(next, len(piece)-len(sub)+1))
	}
}

func (s *seq) find(t *vm.Thread, sub string, start, end int64) int64 {
	if sub == "" && start <= end {
		return start
	}
	first := int64(-1)
	s.matches(t, sub, start, end, 1, func(at int64) bool {
		first = at
		return false
	})
	return first
}

func (s *seq) has(t *vm.Thread, sub string) bool {
	if s.isLong() {
		return s.find(t, sub, 0, s.length) >= 0
	}
	return pystr.Index(s.glimpse(t, 0, s.length), sub) >= 0
}

func (s *seq) findLast(t *vm.Thread, sub string, start, end int64) int64 {
	width := int64(len(sub))
	for end-start >= width {
		from := max(end-max(pieceLength, width)-width, start)
		if i := strings.LastIndex(s.read(t, from, end), sub); i >= 0 {
			return from + int64(i)
		}
		end = from + width - 1
	}
	return -1
}

func (s *seq) count(t *vm.Thread, a vm.Args, overlapping bool) vm.Value {
	sub := lettersOf(t, a.At[0])
	start, end := s.bounds(t, a)
	switch {
	case start > end:
		return vm.Int(0)
	case sub == "":
		return vm.Int(end - start + 1)
	case len(sub) == 1 && end-start == s.length:
		return vm.Int(s.tally(asciiset.Of(sub)))
	case len(sub) == 1:
		return vm.Int(s.slice(t, start, 1, end-start).tally(asciiset.Of(sub)))
	}
	stride, count := int64(len(sub)), int64(0)
	if overlapping {
		stride = 1
	}
	s.matches(t, sub, start, end, stride, func(int64) bool {
		count++
		return true
	})
	return vm.Int(count)
}

// countBase answers from the composition, if that is known.
func countBase(t *vm.Thread, self, arg vm.Value) vm.Value {
	s := self.(*seq)
	if letter, ok := arg.(vm.Str); ok && len(letter) == 1 && s.bases[0] != 0 {
		return t.Int(int(s.bases.of(letter[0], s.length)))
	}
	return nil
}

// hasEdge is startswith, or endswith if last.
func (s *seq) hasEdge(t *vm.Thread, a vm.Args, last bool) vm.Value {
	options, ok := a.At[0].(vm.Tuple)
	if !ok {
		options = vm.Tuple{a.At[0]}
	}
	start, end := s.bounds(t, a)
	found := false
	for _, option := range options {
		edge, from := lettersOf(t, option), start
		width := int64(len(edge))
		if last {
			from = end - width
		}
		found = found || end-start >= width && s.read(t, from, from+width) == edge
	}
	return vm.Bool(found)
}

func searchMethods() []vm.Member {
	const params = "sub, start=, end="
	finder := func(name string, find func(*seq, *vm.Thread, string, int64, int64) int64) vm.Member {
		raises := strings.HasSuffix(name, "index")
		return seqMethod(name, params, vm.IntType, func(t *vm.Thread, s *seq, a vm.Args) vm.Value {
			start, end := s.bounds(t, a)
			at := find(s, t, lettersOf(t, a.At[0]), start, end)
			if at < 0 && raises {
				t.Raise(vm.ValueError, "subsection not found")
			}
			return vm.Int(at)
		})
	}
	return []vm.Member{
		{
			Name: "count", Params: params, Returns: vm.IntType, Quick: countBase,
			Call: func(t *vm.Thread, a vm.Args) vm.Value { return a.Self.(*seq).count(t, a, false) },
		},
		seqMethod("count_overlap", params, vm.IntType, func(t *vm.Thread, s *seq, a vm.Args) vm.Value { return s.count(t, a, true) }),
		finder("find", (*seq).find), finder("index", (*seq).find), finder("rfind", (*seq).findLast), finder("rindex", (*seq).findLast),
		seqMethod("startswith", "prefix, start=, end=", vm.BoolType, func(t *vm.Thread, s *seq, a vm.Args) vm.Value { return s.hasEdge(t, a, false) }),
		seqMethod("endswith", "suffix, start=, end=", vm.BoolType, func(t *vm.Thread, s *seq, a vm.Args) vm.Value { return s.hasEdge(t, a, true) }),
	}
}
