// Package csv is the vocabulary of Python's csv module. Its reader takes lines from any
// iterator, as CPython's does, so it streams whatever the lines come from.
package csv

import (
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/vm"
)

var (
	errorType      = &vm.Type{Module: "_csv", Name: "Error", Base: vm.ValueError.Base}
	readerType     = &vm.Type{Module: "_csv", Name: "reader"}
	writerType     = &vm.Type{Module: "_csv", Name: "writer"}
	dictReaderType = &vm.Type{Module: "csv", Name: "DictReader"}
	dictWriterType = &vm.Type{Module: "csv", Name: "DictWriter"}
	excelType      = &vm.Type{Module: "csv", Name: "excel"}
	excelTabType   = &vm.Type{Module: "csv", Name: "excel_tab", Base: excelType}
	unixType       = &vm.Type{Module: "csv", Name: "unix_dialect"}
)

// The ways of quoting.
const (
	quoteMinimal = iota
	quoteAll
	quoteNonNumeric
	quoteNone
)

const formatParams = "dialect=, *, delimiter=, quotechar=, escapechar=, doublequote=, skipinitialspace=, lineterminator=, quoting=, strict="

// Vocabulary lists the audited names.
func Vocabulary() vm.Vocabulary {
	return vm.Vocabulary{
		Modules: []vm.Module{{Name: "csv", Members: []vm.Member{
			{Name: "reader", Params: "csvfile, /, " + formatParams, Returns: readerType, Call: func(t *vm.Thread, a vm.Args) vm.Value { return newReader(t, a, 1) }},
			{Name: "writer", Params: "csvfile, /, " + formatParams, Returns: writerType, Call: func(t *vm.Thread, a vm.Args) vm.Value { return newWriter(t, a, 1) }},
			{Name: "field_size_limit", Params: "new_limit=", Returns: vm.IntType, Call: setLimit},
			{Name: "DictReader", Value: dictReaderType}, {Name: "DictWriter", Value: dictWriterType}, {Name: "Error", Value: errorType},
			{Name: "Sniffer", Value: snifferType},
			{Name: "excel", Value: excelType}, {Name: "excel_tab", Value: excelTabType}, {Name: "unix_dialect", Value: unixType},
			{Name: "QUOTE_MINIMAL", Value: vm.Int(quoteMinimal)}, {Name: "QUOTE_ALL", Value: vm.Int(quoteAll)},
			{Name: "QUOTE_NONNUMERIC", Value: vm.Int(quoteNonNumeric)}, {Name: "QUOTE_NONE", Value: vm.Int(quoteNone)},
		}}},
		Classes: append(append(writerClasses(), snifferClasses()...), builtins.ExceptionClass(errorType), dictReaderClass(), vm.Class{Type: readerType, Element: vm.ListType, Members: []vm.Member{
			{Name: "line_num", Returns: vm.IntType, Get: func(_ *vm.Thread, self vm.Value) vm.Value { return vm.Int(self.(*reader).lines) }},
		}}),
	}
}

type limitKey struct{}

// limitOf is the most characters in a field.
func limitOf(t *vm.Thread) *int {
	return vm.Local(t, limitKey{}, func() *int { return new(128 << 10) })
}

func setLimit(t *vm.Thread, a vm.Args) vm.Value {
	limit := limitOf(t)
	old := *limit
	if a.At[0] != nil {
		n, ok := a.At[0].(vm.Int)
		if !ok || n < 0 {
			a.Unsupported(t, 0)
		}
		*limit = int(n)
	}
	return vm.Int(old)
}

// absent is a quote or an escape character that is None.
const absent rune = -1

type dialect struct {
	delimiter, quote, escape           rune
	doubleQuote, skipSpace, strictness bool
	terminator                         string
	quoting                            int
}

// dialectOf reads formatParams, which start at parameter first. It abstains on what CPython would refuse.
func dialectOf(t *vm.Thread, a vm.Args, first int) dialect {
	d := dialect{delimiter: ',', quote: '"', escape: absent, doubleQuote: true, terminator: "\r\n"}
	switch named := a.At[first]; {
	case named == nil || named == excelType || named == vm.Str("excel"):
	case named.Type() == sniffedType:
		d = named.(*sniffed).dialect
	case named == excelTabType || named == vm.Str("excel-tab"):
		d.delimiter = '\t'
	case named == unixType || named == vm.Str("unix"):
		d.terminator, d.quoting = "\n", quoteAll
	default:
		a.Unsupported(t, first)
	}
	for i, c := range []*rune{&d.delimiter, &d.quote, &d.escape} {
		if at := first + 1 + i; a.At[at] == vm.None && i > 0 {
			*c = absent
		} else if a.At[at] != nil {
			text := a.Str(t, at, "")
			if *c, _ = utf8.DecodeRuneInString(text); utf8.RuneCountInString(text) != 1 || *c == '\r' || *c == '\n' || *c == 0 || *c == ' ' && i > 0 {
				a.Unsupported(t, at)
			}
		}
	}
	d.doubleQuote, d.skipSpace = a.Bool(t, first+4, d.doubleQuote), a.Bool(t, first+5, d.skipSpace)
	d.terminator, d.strictness = a.Str(t, first+6, d.terminator), a.Bool(t, first+8, false)
	if given := a.At[first+7]; given != nil {
		n, ok := given.(vm.Int)
		if d.quoting = int(n); !ok || n < quoteMinimal || n > quoteNone {
			a.Unsupported(t, first+7)
		}
	}
	if d.quote == absent && d.quoting != quoteNone || d.delimiter == d.quote || d.delimiter == d.escape || d.quote == d.escape && d.quote != absent ||
		d.quoting == quoteNonNumeric && d.escape != absent {
		t.Abstain("this combination of delimiter, quotechar, escapechar and quoting is not supported")
	}
	return d
}
