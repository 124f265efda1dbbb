package csv

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/lib/pyre"
	"github.com/skilleffect/skilleffect/internal/vm"
)

var (
	snifferType = &vm.Type{Module: "csv", Name: "Sniffer"}
	sniffedType = &vm.Type{Module: "csv", Name: "dialect", Vague: true}
)

type sniffer struct{}

func (sniffer) Type() *vm.Type { return snifferType }

// sniffed is the class that Sniffer.sniff returns.
type sniffed struct{ dialect }

func (*sniffed) Type() *vm.Type { return sniffedType }

func snifferClasses() []vm.Class {
	field := func(name string, get func(d dialect) vm.Value) vm.Member {
		return vm.Member{Name: name, Get: func(_ *vm.Thread, self vm.Value) vm.Value { return get(self.(*sniffed).dialect) }}
	}
	return []vm.Class{{
		Type: snifferType,
		New:  &vm.Member{Name: "Sniffer", Returns: snifferType, Call: func(*vm.Thread, vm.Args) vm.Value { return sniffer{} }},
		Members: []vm.Member{{Name: "sniff", Params: "sample, delimiters=", Returns: sniffedType, Call: func(t *vm.Thread, a vm.Args) vm.Value {
			return sniff(t, a.Str(t, 0, ""), func(c rune) bool { return !a.Has(1) || vm.Contains(t, a.At[1], vm.Str(c)) })
		}}},
	}, {Type: sniffedType, Members: []vm.Member{
		field("delimiter", func(d dialect) vm.Value { return vm.Str(d.delimiter) }),
		field("quotechar", func(d dialect) vm.Value { return vm.Str(d.quote) }),
		field("doublequote", func(d dialect) vm.Value { return vm.Bool(d.doubleQuote) }),
		field("skipinitialspace", func(d dialect) vm.Value { return vm.Bool(d.skipSpace) }),
		field("lineterminator", func(d dialect) vm.Value { return vm.Str(d.terminator) }),
	}}}
}

func sniff(t *vm.Thread, sample string, allowed func(rune) bool) *sniffed {
	sample = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(sample)
	d := dialect{delimiter: absent, quote: '"', escape: absent, terminator: "\r\n"}
	if d.guessFromQuotes(t, sample, allowed); d.delimiter == absent {
		d.guessFromCounts(t, strings.FieldsFunc(sample, func(c rune) bool { return c == '\n' }), allowed)
	}
	if d.delimiter == 0 {
		t.Abstain("a NUL as the delimiter is not supported")
	}
	return &sniffed{d}
}

// votes counts things, and knows which came first.
type votes[T comparable] struct {
	order  []T
	counts map[T]int
}

func (v *votes[T]) add(thing T) {
	if v.counts == nil {
		v.counts = map[T]int{}
	}
	if v.counts[thing]++; v.counts[thing] == 1 {
		v.order = append(v.order, thing)
	}
}

// winner is the first of the commonest.
func (v *votes[T]) winner() T {
	return slices.MaxFunc(v.order, func(a, b T) int { return v.counts[a] - v.counts[b] })
}

// eachMatch calls found with a function that gives the text of a named group, or "".
func eachMatch(t *vm.Thread, source, text string, found func(group func(name string) string)) {
	pattern, err := pyre.Compile(source, pyre.DotAll|pyre.Multiline)
	t.Check(err)
	for next := pattern.Scan(text); ; t.Tick() {
		spans, err := next()
		if err != nil {
			t.AbstainHint("pass a shorter sample", "sniffing this sample is not supported: %v", err)
		} else if spans == nil {
			return
		}
		found(func(name string) string {
			if i := pattern.Group(name); i >= 0 {
				return text[spans[2*i]:spans[2*i+1]]
			}
			return ""
		})
	}
}

// guessFromQuotes looks at what stands beside quoted fields.
func (d *dialect) guessFromQuotes(t *vm.Thread, sample string, allowed func(rune) bool) {
	const (
		separator = `(?P<delimiter>[^\w\n"'])(?P<space> ?)`
		quoted    = `(?P<quote>["'])(?:(?P=quote){2}|(?!(?P=quote)).)*+(?P=quote)`
		start     = `(?:^|\n)`
		end       = `(?:$|\n)`
	)
	var quotes, delimiters votes[rune]
	spaces := 0
	for _, source := range []string{separator + quoted + `(?P=delimiter)`, start + quoted + separator, separator + quoted + end, start + quoted + end} {
		eachMatch(t, source, sample, func(group func(string) string) {
			quotes.add(rune(group("quote")[0]))
			if c, size := utf8.DecodeRuneInString(group("delimiter")); size > 0 && allowed(c) {
				delimiters.add(c)
			}
			spaces += len(group("space"))
		})
		if quotes.order != nil {
			d.quote = quotes.winner()
			break
		}
	}
	if delimiters.order == nil {
		return
	}
	d.delimiter = delimiters.winner()
	d.skipSpace = delimiters.counts[d.delimiter] == spaces
	delimiter, padding := fmt.Sprintf(`\U%08x`, d.delimiter), " *+"
	if d.delimiter == ' ' {
		padding = ""
	}
	field := strings.ReplaceAll(`Q(?P<text>(?:QQ|[^Q]++)*+)Q`, "Q", string(d.quote))
	eachMatch(t, `(?:(?<=`+delimiter+`)|^)`+padding+field+`(?:`+delimiter+`|$)`, sample, func(group func(string) string) {
		d.doubleQuote = d.doubleQuote || strings.Contains(group("text"), string([]rune{d.quote, d.quote}))
	})
}

// candidate is a character that most lines have equally often.
type candidate struct {
	c rune
	// margin is how many lines have it that often, less those that do not.
	often, margin int
}

// guessFromCounts takes lines ten at a time, until some character is as frequent in nearly all of them.
func (d *dialect) guessFromCounts(t *vm.Thread, lines []string, allowed func(rune) bool) {
	var frequencies [127]votes[int]
	var found []candidate
	for seen := 0; seen < len(lines) && found == nil; t.Tick() {
		for _, line := range lines[seen:min(seen+10, len(lines))] {
			for c := range frequencies {
				frequencies[c].add(strings.Count(line, string(rune(c))))
			}
			seen++
		}
		for consistency := 1.0; found == nil && consistency >= 0.9; consistency -= 0.01 {
			for c := range frequencies {
				often := frequencies[c].winner()
				margin := 2*frequencies[c].counts[often] - seen
				if often > 0 && float64(margin)/float64(seen) >= consistency && allowed(rune(c)) {
					found = append(found, candidate{rune(c), often, margin})
				}
			}
		}
	}
	if found == nil {
		t.Raise(errorType, "Could not determine delimiter")
	}
	preference := func(c rune) int { return strings.IndexRune(": ;\t,", c) }
	d.delimiter = slices.MaxFunc(found, func(a, b candidate) int {
		return cmp.Or(preference(a.c)-preference(b.c), a.often-b.often, a.margin-b.margin, int(a.c-b.c))
	}).c
	d.skipSpace = strings.Count(lines[0], string(d.delimiter)) == strings.Count(lines[0], string(d.delimiter)+" ")
}
