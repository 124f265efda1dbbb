// Package pyre runs Python's regular expressions in time linear in the text: on
// Go's engine, or by bounded backtracking where that lacks something. Where the result
// could differ from Python's, it returns an error and no match. Positions are byte offsets.
package pyre

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/lib/pystr"
)

// Flags are the flags of module re, with its values.
type Flags int

// The supported flags.
const (
	IgnoreCase Flags = 2
	Multiline  Flags = 8
	DotAll     Flags = 16
	Unicode    Flags = 32
	Verbose    Flags = 64
	ASCII      Flags = 256
)

// Mode says where a match must lie.
type Mode uint8

// The modes, named after the functions of module re.
const (
	Search Mode = iota
	Match
	FullMatch
	longest // as Match, preferring length
	modes
)

// maxSource bounds a pattern, and so the memory of its compiled forms.
const maxSource = 16 << 10

// Pattern is a compiled expression. It is not safe for concurrent use.
type Pattern struct {
	Source string
	Flags  Flags
	// Names has the name of each group from 0, or "" for one that has none.
	Names []string

	translated                          string
	looksBack, dollar, boundary, inside bool
	// backtracks says that Go's engine cannot run the pattern on any text.
	backtracks bool
	slow       *backtracker
	variants   [modes][2][2]*regexp.Regexp
}

// Compile is re.compile. Its error does not tell an invalid pattern from an unsupported one.
func Compile(source string, flags Flags) (p *Pattern, err error) {
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case refusal:
			p, err = nil, fmt.Errorf("the pattern %.60q has %s", source, thrown.what)
		default:
			panic(thrown)
		}
	}()
	if len(source) > maxSource {
		refuse("over %d bytes", maxSource)
	}
	p = &Pattern{Source: source, Flags: flags}
	p.translated, _ = p.translate(false)
	if p.Flags&IgnoreCase != 0 && (!pystr.IsASCII(source) && p.foldsOddly(source) || strings.Contains(source, `\u`) || strings.Contains(source, `\U`)) {
		refuse("letters whose case Go folds differently")
	}
	if p.backtracks {
		p.backtracker()
	} else if _, err := p.variant(Search, false, false); err != nil {
		refuse("counts that are out of order or too large")
	}
	return p, nil
}

// translate returns the pattern in Go's syntax, with the meaning of each group.
func (p *Pattern) translate(forBacktracking bool) (string, []mark) {
	p.Names = []string{""}
	reader := translator{rest: p.Source, flags: p.Flags, pattern: p, marks: make([]mark, 1), empties: map[int]bool{}, forBacktracking: forBacktracking}
	reader.leadingFlags()
	p.Flags = reader.flags
	if p.Flags&^(IgnoreCase|Multiline|DotAll|Unicode|Verbose|ASCII) != 0 || p.Flags&(Unicode|ASCII) == Unicode|ASCII {
		refuse("the flags %d", p.Flags)
	}
	translated, _ := reader.alternatives()
	if reader.rest != "" {
		refuse("an unbalanced parenthesis")
	}
	for i, flag := range []Flags{IgnoreCase, Multiline, DotAll} {
		if p.Flags&flag != 0 {
			translated = "(?" + "ims"[i:i+1] + ")" + translated
		}
	}
	return translated, reader.marks
}

func (p *Pattern) backtracker() *backtracker {
	if p.slow == nil {
		p.slow = newBacktracker(p.translate(true))
	}
	return p.slow
}

// Group is the number of the named group, or -1.
func (p *Pattern) Group(name string) int {
	for i, known := range p.Names {
		if known == name && name != "" {
			return i
		}
	}
	return -1
}

func (p *Pattern) foldsOddly(s string) bool {
	return p.Flags&ASCII != 0 || strings.ContainsAny(s, "\u0130\u0131\u0345\u0390\u03b0\u1fd3\u1fe3\ufb05\ufb06")
}

// variant compiles the form for one mode. A form with context first skips the
// character before the start, which "^" and "\b" need to see.
func (p *Pattern) variant(mode Mode, context, lineEnd bool) (*regexp.Regexp, error) {
	index := func(b bool) int {
		if b {
			return 1
		}
		return 0
	}
	slot := &p.variants[mode][index(context)][index(lineEnd)]
	if *slot != nil {
		return *slot, nil
	}
	var prefix, suffix string
	if mode != Search {
		prefix = `\A`
	}
	if context {
		prefix += `(?s:.)`
	}
	if mode == FullMatch {
		suffix = `\z`
	}
	compiled, err := p.compile(prefix, suffix, lineEnd)
	if err == nil && mode == longest {
		compiled.Longest()
	}
	*slot = compiled
	return compiled, err
}

// admit checks that a text can be matched as Python would, and says if that takes backtracking.
// Python's "$" also matches before a final newline; lineEnd says that the text has one.
func (p *Pattern) admit(text string) (slow *search, lineEnd bool, err error) {
	lineEnd = p.dollar && strings.HasSuffix(text, "\n")
	wide := (p.boundary || p.Flags&IgnoreCase != 0) && !pystr.IsASCII(text)
	switch {
	case p.inside && text == "":
		err = errors.New(`"\B" meets an empty text`)
	case wide && p.Flags&IgnoreCase != 0 && p.foldsOddly(text):
		err = errors.New("re.IGNORECASE meets letters whose case Go folds differently")
	case p.backtracks || wide && p.boundary || lineEnd && strings.Count(text, "\n") > 1:
		slow = p.newSearch(text)
	}
	return slow, lineEnd, err
}

func (p *Pattern) find(text string, from int, mode Mode, lineEnd bool) ([]int, error) {
	context := p.looksBack && from > 0
	if context {
		_, size := utf8.DecodeLastRuneInString(text[:from])
		from -= size
	}
	compiled, err := p.variant(mode, context, lineEnd)
	if err != nil {
		return nil, err
	}
	spans := compiled.FindStringSubmatchIndex(text[from:])
	if spans == nil {
		return nil, nil
	}
	for i, at := range spans {
		if at >= 0 {
			spans[i] += from
		}
	}
	return spans[2:], nil
}

// Find returns the start and end of each group, -1 for one that took no part,
// or nil if there is no match.
func (p *Pattern) Find(text string, mode Mode) ([]int, error) {
	slow, lineEnd, err := p.admit(text)
	if err != nil {
		return nil, err
	} else if slow != nil {
		return slow.find(0, mode, false)
	}
	return p.find(text, 0, mode, lineEnd)
}

// Scan returns a function that gives the next match of re.finditer, as Find does.
func (p *Pattern) Scan(text string) func() ([]int, error) {
	slow, lineEnd, err := p.admit(text)
	from, wasEmpty := 0, false
	return func() ([]int, error) {
		if err != nil {
			return nil, err
		}
		if wasEmpty && slow == nil {
			if from == len(text) {
				return nil, nil
			}
			// Python now takes a longer match at the same place, which Go cannot rank.
			if spans, _ := p.find(text, from, longest, lineEnd); spans == nil || spans[1] > from {
				slow = p.newSearch(text)
			} else {
				_, size := utf8.DecodeRuneInString(text[from:])
				from, wasEmpty = from+size, false
			}
		}
		var spans []int
		if slow != nil {
			spans, err = slow.find(from, Search, wasEmpty)
		} else {
			spans, err = p.find(text, from, Search, lineEnd)
		}
		if spans != nil {
			from, wasEmpty = spans[1], spans[0] == spans[1]
		}
		return spans, err
	}
}

// Replace is re.subn with a function, for at most limit matches unless that is zero.
func (p *Pattern) Replace(text string, limit int, replacement func(spans []int) string) (string, int, error) {
	var out strings.Builder
	next, done, count := p.Scan(text), 0, 0
	for ; limit == 0 || count < limit; count++ {
		spans, err := next()
		if err != nil {
			return "", 0, err
		}
		if spans == nil {
			break
		}
		out.WriteString(text[done:spans[0]])
		out.WriteString(replacement(spans))
		done = spans[1]
	}
	out.WriteString(text[done:])
	return out.String(), count, nil
}
