package pyre

import (
	"errors"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/lib/pystr"
)

// What Go's engine lacks is written as a group of its syntax, and the program
// that Go compiles is then run by backtracking, which gives each group its meaning.

type role uint8

const (
	capturing role = iota
	atomic
	reference
	ahead
	notAhead
	behind
	notBehind
)

// mark is the meaning of one group of the translated pattern.
type mark struct {
	role role
	// group is the number that Python gives it, or that it refers to.
	group int
	// width is how many characters a lookbehind spans.
	width int
}

// The limits on backtracking over one text, which keep its time linear and its memory small.
const (
	baseSteps    = 20_000_000
	stepsPerByte = 200
	maxChoices   = 1 << 16
)

var errBacktracking = errors.New("the pattern backtracks too much on this text")

type backtracker struct {
	*syntax.Prog
	marks []mark
	// ends has, for the instruction that opens a group, the one that closes it.
	ends map[uint32]uint32
}

func newBacktracker(translated string, marks []mark) *backtracker {
	tree, err := syntax.Parse(translated, syntax.Perl)
	if err != nil {
		refuse("counts that are out of order or too large")
	}
	b := &backtracker{marks: marks, ends: map[uint32]uint32{}}
	b.measure(tree)
	b.Prog, _ = syntax.Compile(tree.Simplify()) // it never fails
	// Go lays a group out as its opening, its contents and its closing.
	var open []uint32
	for pc, inst := range b.Inst {
		if inst.Op == syntax.InstCapture && inst.Arg%2 == 0 {
			open = append(open, uint32(pc))
		} else if inst.Op == syntax.InstCapture {
			b.ends[open[len(open)-1]], open = uint32(pc), open[:len(open)-1]
		}
	}
	return b
}

// measure returns how many characters a part matches, or -1 if that varies, and notes it for each lookbehind.
func (b *backtracker) measure(part *syntax.Regexp) int {
	widths, sum := make([]int, len(part.Sub)), 0
	for i, sub := range part.Sub {
		widths[i] = b.measure(sub)
		sum += widths[i]
	}
	if slices.Contains(widths, -1) {
		sum = -1
	}
	switch part.Op {
	case syntax.OpLiteral:
		return len(part.Rune)
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL, syntax.OpNoMatch:
		return 1
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpRepeat:
		if part.Op != syntax.OpRepeat || part.Min != part.Max || sum < 0 {
			return -1
		}
		return sum * part.Min
	case syntax.OpAlternate:
		if slices.Min(widths) != slices.Max(widths) {
			return -1
		}
		return widths[0]
	case syntax.OpCapture:
		switch m := &b.marks[part.Cap]; {
		case m.role == reference:
			return -1
		case m.role >= behind && sum < 0:
			refuse("a lookbehind whose width varies")
		case m.role >= ahead:
			m.width = sum
			return 0
		}
	}
	return sum
}

// choice is a place to resume at, or with a negative pc, a span to put back.
type choice struct{ pc, at int }

// search is the state of matching over one text.
type search struct {
	*backtracker
	text  string
	ascii bool
	steps int
	// spans has three places for each group: its start, its end, and where it was last opened.
	spans   []int
	choices []choice
	// accepts says whether a match may end at a position.
	accepts func(end int) bool
}

func (p *Pattern) newSearch(text string) *search {
	return &search{backtracker: p.backtracker(), text: text, ascii: p.Flags&ASCII != 0, steps: baseSteps + stepsPerByte*len(text), spans: make([]int, 3*len(p.Names))}
}

// find is Pattern.find. With advance, an empty match at from does not count.
func (s *search) find(from int, mode Mode, advance bool) ([]int, error) {
	s.accepts = func(end int) bool { return (mode != FullMatch || end == len(s.text)) && (!advance || end > from) }
	for i := range s.spans {
		s.spans[i] = -1
	}
	for start := from; ; {
		s.choices = s.choices[:0]
		end := s.run(uint32(s.Start), start, 0)
		switch {
		case s.steps < 0:
			return nil, errBacktracking
		case end >= 0:
			spans := []int{start, end}
			for i := 3; i < len(s.spans); i += 3 {
				spans = append(spans, s.spans[i], s.spans[i+1])
			}
			return spans, nil
		case mode != Search || start == len(s.text):
			return nil, nil
		}
		_, size := utf8.DecodeRuneInString(s.text[start:])
		start += size
	}
}

// run returns the position at which the program first gets from pc to stop or to its end, or -1.
func (s *search) run(pc uint32, at int, stop uint32) int {
	for base := len(s.choices); s.steps >= 0; s.steps-- {
		if pc == stop && stop != 0 {
			// There is no way back into what has matched, but its groups may have to be put back.
			s.choices = s.choices[:base+len(slices.DeleteFunc(s.choices[base:], func(c choice) bool { return c.pc >= 0 }))]
			return at
		}
		if s.Inst[pc].Op == syntax.InstMatch && s.accepts(at) {
			return at
		}
		for pc, at = s.step(pc, at); at < 0; {
			if len(s.choices) == base {
				return -1
			}
			last := s.choices[len(s.choices)-1]
			if s.choices = s.choices[:len(s.choices)-1]; last.pc < 0 {
				s.spans[-last.pc] = last.at
			} else {
				pc, at = uint32(last.pc), last.at
			}
		}
	}
	return -1
}

func (s *search) push(pc, at int) {
	if s.choices = append(s.choices, choice{pc, at}); len(s.choices) >= maxChoices {
		s.steps = -1
	}
}

func (s *search) note(place, at int) {
	s.push(-place, s.spans[place])
	s.spans[place] = at
}

// step does one instruction, and returns the next with its position, which is -1 on failure.
func (s *search) step(pc uint32, at int) (uint32, int) {
	inst := &s.Inst[pc]
	switch inst.Op {
	case syntax.InstAlt, syntax.InstAltMatch:
		s.push(int(inst.Arg), at)
	case syntax.InstCapture:
		return s.group(pc, at)
	case syntax.InstEmptyWidth:
		if syntax.EmptyOp(inst.Arg)&^s.context(at) != 0 {
			at = -1
		}
	case syntax.InstNop:
	case syntax.InstFail, syntax.InstMatch:
		at = -1
	default:
		r, size := utf8.DecodeRuneInString(s.text[at:])
		if at += size; size == 0 || !inst.MatchRune(r) {
			at = -1
		}
	}
	return inst.Out, at
}

func (s *search) group(pc uint32, at int) (uint32, int) {
	inst := &s.Inst[pc]
	m := s.marks[inst.Arg/2]
	place := 3 * m.group
	if m.role == capturing {
		if inst.Arg%2 == 0 {
			s.note(place+2, at)
		} else {
			s.note(place, s.spans[place+2])
			s.note(place+1, at)
		}
		return inst.Out, at
	}
	end := s.ends[pc]
	next, from := s.Inst[end].Out, at
	switch {
	case m.role == atomic:
		return next, s.run(inst.Out, at, end)
	case m.role == reference:
		if s.spans[place] < 0 {
			return next, -1
		}
		same := s.text[s.spans[place]:s.spans[place+1]]
		if s.steps -= len(same) / 16; !strings.HasPrefix(s.text[at:], same) {
			return next, -1
		}
		return next, at + len(same)
	case m.role >= behind:
		for i := 0; i < m.width && from >= 0; i++ {
			_, size := utf8.DecodeLastRuneInString(s.text[:from])
			from, s.steps = from-max(size, 1), s.steps-1
		}
	}
	if found := from >= 0 && s.run(inst.Out, from, end) >= 0; found != (m.role == ahead || m.role == behind) {
		at = -1
	}
	return next, at
}

// context is what holds between two characters, with Python's idea of a word.
func (s *search) context(at int) syntax.EmptyOp {
	plain := func(r rune, size int) rune {
		switch {
		case size == 0:
			return -1
		case r >= utf8.RuneSelf && !s.ascii && pystr.Alnum(r):
			return 'a'
		}
		return r
	}
	return syntax.EmptyOpContext(plain(utf8.DecodeLastRuneInString(s.text[:at])), plain(utf8.DecodeRuneInString(s.text[at:])))
}
