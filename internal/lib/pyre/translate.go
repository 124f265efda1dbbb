package pyre

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// endMark stands for "$", whose translation depends on the text.
const endMark = "\x00"

// maxNesting bounds the depth of groups.
const maxNesting = 100

type refusal struct{ what string }

// translator writes a Python pattern in Go's syntax. It refuses, by panicking,
// both what is invalid and what is not supported.
type translator struct {
	rest    string
	flags   Flags
	depth   int
	pattern *Pattern
	// marks has the meaning of each group written so far, and empties says of each closed one of Python's whether it can be empty.
	marks   []mark
	empties map[int]bool
	// negations counts the negative lookarounds that are open.
	negations       int
	forBacktracking bool
}

func refuse(format string, args ...any) { panic(refusal{fmt.Sprintf(format, args...)}) }

func (p *translator) take(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *translator) next() rune {
	r, size := utf8.DecodeRuneInString(p.rest)
	if size == 0 {
		refuse("an unexpected end")
	}
	p.rest = p.rest[size:]
	return r
}

// leadingFlags reads flags such as "(?i)", which may only come first.
func (p *translator) leadingFlags() {
	for strings.HasPrefix(p.rest, "(?") {
		letters, rest, closed := strings.Cut(p.rest[2:], ")")
		if !closed || letters == "" || strings.Trim(letters, "imsxa") != "" {
			return
		}
		for _, letter := range letters {
			p.flags |= [...]Flags{IgnoreCase, Multiline, DotAll, Verbose, ASCII}[strings.IndexRune("imsxa", letter)]
		}
		p.rest = rest
	}
}

// alternatives reads up to a closing parenthesis or the end. Like the other
// rules, it also reports whether what it read can match the empty string.
func (p *translator) alternatives() (string, bool) {
	var out strings.Builder
	anyEmpty, empty := false, true
	for p.skipBlanks(); p.rest != "" && p.rest[0] != ')'; p.skipBlanks() {
		if p.take("|") {
			out.WriteByte('|')
			anyEmpty, empty = anyEmpty || empty, true
			continue
		}
		text, itemEmpty := p.item()
		out.WriteString(text)
		empty = empty && itemEmpty
	}
	return out.String(), anyEmpty || empty
}

func (p *translator) skipBlanks() {
	for p.flags&Verbose != 0 {
		if p.rest = strings.TrimLeft(p.rest, " \t\n\r\v\f"); !p.take("#") {
			return
		}
		_, p.rest, _ = strings.Cut(p.rest, "\n")
	}
}

func (p *translator) item() (string, bool) {
	if quantifier, _ := p.quantifier(); quantifier != "" {
		refuse("a misplaced quantifier")
	}
	firstMark := len(p.marks)
	text, empty := p.atom()
	p.skipBlanks()
	quantifier, optional := p.quantifier()
	if quantifier == "" {
		return text, empty
	}
	if empty {
		// The engines end an empty iteration differently.
		refuse("a quantifier on what can match nothing")
	}
	if p.take("?") {
		quantifier += "?"
	} else if p.take("+") {
		if slices.ContainsFunc(p.marks[firstMark:], func(m mark) bool { return m.role == capturing }) {
			refuse("a group under a possessive quantifier")
		}
		// Python does not go back into any one repetition either.
		p.pattern.backtracks, p.marks = true, slices.Insert(p.marks, firstMark, mark{role: atomic}, mark{role: atomic})
		return "((" + text + ")" + quantifier + ")", optional
	}
	return text + quantifier, optional
}

func (p *translator) quantifier() (text string, optional bool) {
	switch p.rest[:min(1, len(p.rest))] {
	case "*", "?", "+":
		text = string(p.next())
		return text, text != "+"
	case "{":
		after := strings.TrimLeft(p.rest[1:], "0123456789,")
		counts := p.rest[1 : len(p.rest)-len(after)]
		if counts == "" || strings.Count(counts, ",") > 1 || !strings.HasPrefix(after, "}") {
			return "", false
		}
		p.rest = after[1:]
		low, high, ranged := strings.Cut(counts, ",")
		least := count(low)
		switch {
		case !ranged:
			return fmt.Sprintf("{%d}", least), least == 0
		case high == "":
			return fmt.Sprintf("{%d,}", least), least == 0
		}
		return fmt.Sprintf("{%d,%d}", least, count(high)), least == 0
	}
	return "", false
}

func count(digits string) int {
	n, err := strconv.Atoi("0" + digits)
	if err != nil || n > 1000 {
		refuse("a count above 1000")
	}
	return n
}

func (p *translator) atom() (string, bool) {
	switch r := p.next(); r {
	case '(':
		return p.group()
	case '[':
		return p.class(), false
	case '.':
		return ".", false
	case '^':
		p.pattern.looksBack = true
		return "^", true
	case '$':
		if p.flags&Multiline != 0 {
			return "$", true
		}
		if p.pattern.dollar = true; p.forBacktracking {
			p.marks = append(p.marks, mark{role: ahead})
			return `(\n?\z)`, true
		}
		return endMark, true
	case '\\':
		switch {
		case p.take("A"):
			p.pattern.looksBack = true
			return `\A`, true
		case p.rest != "" && strings.Contains("123456789", p.rest[:1]) && (len(p.rest) == 1 || p.rest[1]-'0' > 9):
			return p.reference(int(p.next() - '0'))
		case p.take("Z"):
			return `\z`, true
		case strings.HasPrefix(p.rest, "b"), strings.HasPrefix(p.rest, "B"):
			p.pattern.looksBack, p.pattern.boundary = true, true
			p.pattern.inside = p.pattern.inside || p.rest[0] == 'B'
			return `\` + string(p.next()), true
		}
		set, negated, r := p.escape()
		if set != "" {
			return bracket(set, negated), false
		}
		return literal(r), false
	default:
		return literal(r), false
	}
}

func (p *translator) group() (string, bool) {
	if p.take("?P=") {
		name, rest, closed := strings.Cut(p.rest, ")")
		if p.rest = rest; !closed {
			refuse("an unexpected end")
		}
		return p.reference(p.pattern.Group(name))
	}
	open, m := "(?:", mark{role: atomic}
	if !p.take("?:") {
		open, m = "(", p.opening()
		p.marks, p.pattern.backtracks = append(p.marks, m), p.pattern.backtracks || m.role != capturing
	}
	if p.depth++; p.depth > maxNesting {
		refuse("groups nested over %d deep", maxNesting)
	}
	outer := p.negations
	if m.role == notAhead || m.role == notBehind {
		p.negations++
	}
	text, empty := p.alternatives()
	p.depth, p.negations = p.depth-1, outer
	if p.next(); m.role == capturing {
		p.empties[m.group] = empty
	}
	return open + text + ")", empty || m.role >= ahead
}

// opening reads what follows the parenthesis of a group that has a meaning.
func (p *translator) opening() mark {
	for i, prefix := range [...]string{atomic: "?>", ahead: "?=", notAhead: "?!", behind: "?<=", notBehind: "?<!"} {
		if prefix != "" && p.take(prefix) {
			return mark{role: role(i)}
		}
	}
	var name string
	switch {
	case p.negations > 0:
		refuse("a group inside a negative lookaround")
	case p.take("?P<"):
		if name, p.rest, _ = strings.Cut(p.rest, ">"); !identifier(name) || p.pattern.Group(name) >= 0 {
			refuse("the group name %q", name)
		}
	case p.take("?"):
		refuse("a condition, a comment or an inner flag")
	}
	p.pattern.Names = append(p.pattern.Names, name)
	return mark{group: len(p.pattern.Names) - 1}
}

func (p *translator) reference(group int) (string, bool) {
	empty, closed := p.empties[group]
	if !closed || p.flags&IgnoreCase != 0 {
		refuse("a reference to a group that is not closed, or under re.IGNORECASE")
	}
	p.marks, p.pattern.backtracks = append(p.marks, mark{role: reference, group: group}), true
	return "()", empty
}

func identifier(name string) bool {
	return name != "" && (name[0] < '0' || name[0] > '9') &&
		!strings.ContainsFunc(name, func(r rune) bool { return !asciiAlnum(r) && r != '_' })
}

func asciiAlnum(r rune) bool {
	return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

func literal(r rune) string {
	if asciiAlnum(r) {
		return string(r)
	}
	return fmt.Sprintf(`\x{%x}`, r)
}

func bracket(set string, negated bool) string {
	if negated {
		return "[^" + set + "]"
	}
	return "[" + set + "]"
}

// escape reads what follows a backslash: the inside of a set, or else one character.
func (p *translator) escape() (set string, negated bool, r rune) {
	r = p.next()
	if i := strings.IndexRune("dswDSW", r); i >= 0 {
		if p.flags&ASCII != 0 {
			return [...]string{`0-9`, `\t-\r `, `0-9A-Za-z_`}[i%3], i >= 3, 0
		}
		return [...]string{`\p{Nd}`, `\t-\r\x1c-\x1f\x85\p{Z}`, `\pL\pN_`}[i%3], i >= 3, 0
	}
	if i := strings.IndexRune("abfnrtv", r); i >= 0 {
		return "", false, rune("\a\b\f\n\r\t\v"[i])
	}
	if i := strings.IndexRune("xuU", r); i >= 0 && len(p.rest) >= 2<<i {
		if code, err := strconv.ParseUint(p.rest[:2<<i], 16, 31); err == nil && utf8.ValidRune(rune(code)) {
			p.rest = p.rest[2<<i:]
			return "", false, rune(code)
		}
	}
	if asciiAlnum(r) {
		refuse(`the escape \%c`, r)
	}
	return "", false, r
}

func (p *translator) class() string {
	negated := p.take("^")
	var members strings.Builder
	// Go has no complement of a union inside a set, so one of those is kept apart.
	var complement string
	for first := true; first || !p.take("]"); first = false {
		set, outside, low := p.member()
		ranged := !strings.HasPrefix(p.rest, "-]") && p.take("-")
		switch {
		case ranged:
			other, _, high := p.member()
			if set != "" || other != "" || high < low {
				refuse("a bad range")
			}
			members.WriteString(literal(low) + "-" + literal(high))
		case set == "":
			members.WriteString(literal(low))
		case !outside:
			members.WriteString(set)
		case complement == "" && !negated:
			complement = set
		default:
			refuse(`\D, \S or \W in this set`)
		}
	}
	switch {
	case complement == "":
		return bracket(members.String(), negated)
	case members.Len() == 0:
		return bracket(complement, true)
	}
	return "(?:" + bracket(members.String(), false) + "|" + bracket(complement, true) + ")"
}

func (p *translator) member() (set string, negated bool, r rune) {
	if r = p.next(); r == '\\' {
		return p.escape()
	}
	return "", false, r
}

func (p *Pattern) compile(prefix, suffix string, lineEnd bool) (*regexp.Regexp, error) {
	end := `\z`
	if lineEnd {
		end = "(?m:$)"
	}
	return regexp.Compile(prefix + "(" + strings.ReplaceAll(p.translated, endMark, end) + ")" + suffix)
}
