package json

import (
	"slices"
	"strings"
)

const (
	// maxSteps bounds what a scanner remembers, and maxBranches what it tries at one place.
	maxSteps    = 511
	maxBranches = 8
	maxLiteral  = 96
)

// Layout is the keys of an object, in order. A key may repeat.
type Layout struct {
	Keys []string
	// ID is what Scanner.Layout takes. It is not zero.
	ID uint32
	// Note is for the decoder to use.
	Note any
}

// Span is where a value is in the text.
type Span struct {
	Start uint32
	// end has its top bit set for a string with an escape.
	end uint32
}

const escapedBit = 1 << 31

// End is the position after the value.
func (s Span) End() uint32 { return s.end &^ escapedBit }

// Escaped reports whether the value has a backslash.
func (s Span) Escaped() bool { return s.end&escapedBit != 0 }

// step is the text between two values of an object, or that which opens or closes it.
// The steps form a tree, and an object of a known layout is one path from its root.
type step struct {
	// head is the start of literal, and mask has a bit for each of its bytes, up to 33.
	head         [32]byte
	mask         uint64
	literal, key string
	// width is where the last string that followed ended in its 32 bytes, and changes counts how often that differed. Only follow uses them.
	width, changes uint32 //nolint:unused // the assembly does
	parent         *step
	// next is the first step that may follow, and other the next to try in place of this one.
	next, other *step
	// layout is set on a step that closes the object.
	layout *Layout
}

// Layout returns the layout with an ID. Another goroutine may call it for an ID that it has been handed.
func (s *Scanner) Layout(id uint32) *Layout { return s.known[id] }

// Object is Value for text of under 2 GiB, which also appends to spans the values of an object, if they
// fit its capacity. It returns a nil layout, and spans as they were, for a value that it does not index.
func (s *Scanner) Object(text string, start int, spans []Span) (end int, _ *Layout, _ []Span) {
	at, from, n := start, &s.root, len(spans)
	room := spans[:cap(spans)]
	for {
		if useVectors && len(text)-at > 32 {
			if at, from, n = follow(text, at, from, room, n); from.layout != nil {
				return at, from.layout, room[:n]
			}
		}
		to := from.next
		for to != nil && !strings.HasPrefix(text[at:], to.literal) {
			to = to.other
		}
		if to == nil {
			if to = s.learn(text, at, from); to == nil {
				break
			}
		}
		if at += len(to.literal); to.layout != nil {
			return at, to.layout, room[:n]
		}
		if n == len(room) {
			break
		}
		from = to
		at, s.escaped = s.Space(text, at), false
		if end = s.value(text, at, 1); end == refused {
			break
		}
		if room[n] = (Span{uint32(at), uint32(end)}); s.escaped {
			room[n].end |= escapedBit
		}
		n, at = n+1, end
	}
	return s.Value(text, start), nil, spans
}

// learn adds the step at a position, or returns nil if there is none or no room for it.
func (s *Scanner) learn(text string, start int, from *step) *step {
	last, branches := &from.next, 0
	for ; *last != nil; last = &(*last).other {
		branches++
	}
	at, to, opener := s.Space(text, start), &step{parent: from}, byte(',')
	if from == &s.root {
		opener = '{'
	}
	switch {
	case s.steps == maxSteps || branches == maxBranches:
		return nil
	case is(text, at, '}') && from != &s.root:
		at++
		to.layout = new(Layout)
	case is(text, at, opener):
		name := s.Space(text, at+1)
		s.escaped = false
		end, value := s.Key(text, name)
		if end == refused || s.escaped {
			return nil
		}
		to.key, at = strings.Clone(text[name+1:end-1]), value
	default:
		return nil
	}
	if at-start > maxLiteral {
		return nil
	}
	to.literal = strings.Clone(text[start:at])
	copy(to.head[:], to.literal)
	to.mask = 1<<min(len(to.literal), len(to.head)+1) - 1
	if to.layout != nil {
		for before := from; before != &s.root; before = before.parent {
			to.layout.Keys = append(to.layout.Keys, before.key)
		}
		slices.Reverse(to.layout.Keys)
		s.layouts++
		to.layout.ID, s.known[s.layouts] = uint32(s.layouts), to.layout
	}
	*last = to
	s.steps++
	return to
}
