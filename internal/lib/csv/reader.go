package csv

import (
	"unicode/utf8"
	"unsafe"

	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/vm"
)

type state uint8

const (
	startOfRecord state = iota
	startOfField
	inField
	afterEscape
	afterEscapedNewline
	inQuotes
	afterEscapeInQuotes
	afterQuoteInQuotes
	afterRecord
)

// endOfLine follows the characters of each line.
const endOfLine rune = -2

type reader struct {
	dialect
	source vm.Iterator
	// file is source, if its lines can be borrowed.
	file vm.LineSource
	// splitFile is source too, if that can split the lines of a simple dialect.
	splitFile splitFile
	simple    bool
	limit     *int
	lines     int

	// The fields of the record are in text, each followed by one byte, and end at ends. They are good until the next is read.
	text string
	ends []uint32
	// ownEnds is the memory for ends that are not the file's.
	ownEnds []uint32
	// numbers has the value of each field that QUOTE_NONNUMERIC has converted.
	numbers map[int]vm.Value

	state   state
	parsed  []byte
	length  int
	numeric bool
}

func newReader(t *vm.Thread, a vm.Args, first int) *reader {
	source := vm.Iter(t, a.At[0])
	r := &reader{source: source, file: vm.Lines(source), dialect: dialectOf(t, a, first), limit: limitOf(t)}
	if r.simple = r.isSimple(); r.simple {
		r.splitFile, _ = r.file.(splitFile)
	}
	return r
}

func (*reader) Type() *vm.Type { return readerType }

// Next implements vm.Iterator.
func (r *reader) Next(t *vm.Thread) vm.Value { return r.Lend(t, vm.Loan{}) }

// Lend implements vm.Lending.
func (r *reader) Lend(t *vm.Thread, loan vm.Loan) vm.Value {
	switch {
	case !r.advance(t):
		return nil
	case r.numbers == nil:
		return loan.TextRow(t, r.text, r.ends)
	}
	return vm.NewList(r.values(t)...)
}

func (r *reader) values(t *vm.Thread) []vm.Value {
	values := vm.CellList(t, r.text, r.ends)
	for i, number := range r.numbers {
		values[i] = number
	}
	return values
}

// advance reads a record, and reports false at the end.
func (r *reader) advance(t *vm.Thread) bool {
	r.state, r.ends, r.parsed, r.length, r.numeric, r.numbers = startOfRecord, r.ownEnds[:0], r.parsed[:0], 0, false, nil
	for {
		line, ends, more := r.line(t)
		if !more {
			if r.length == 0 && r.state != inQuotes {
				return false
			} else if r.strictness {
				t.Raise(errorType, "unexpected end of data")
			}
			r.endField(t, startOfRecord)
			break
		}
		if r.lines++; r.state == startOfRecord && r.split(line, ends) {
			return true
		}
		if t.Reserve(mem.Bytes(len(line)).Times(5)); len(r.parsed)+len(line) >= 1<<31 {
			t.Abstain("a record of 2 GiB is not supported")
		}
		for at := r.copyPlain(line, 0); at < len(line); at = r.copyPlain(line, at) {
			c, size := utf8.DecodeRuneInString(line[at:])
			r.step(t, c)
			at += size
		}
		if r.step(t, endOfLine); r.state == startOfRecord {
			break
		}
	}
	r.text, r.ownEnds = unsafe.String(unsafe.SliceData(r.parsed), len(r.parsed)), r.ends
	return true
}

func (r *reader) line(t *vm.Thread) (line string, ends []uint32, more bool) {
	if r.splitFile != nil {
		line, ends = r.splitFile.NextCells(t, byte(r.delimiter), r.quoteByte())
		return line, ends, line != ""
	} else if r.file != nil {
		line = r.file.NextLine(t)
		return line, nil, line != ""
	}
	next := r.source.Next(t)
	if next == nil {
		return "", nil, false
	}
	line, ok := vm.AsStr(next)
	if !ok && vm.IsCore(next) {
		t.Raise(errorType, "iterator should return strings, not %s (the file should be opened in text mode)", next.Type().Name)
	} else if !ok {
		t.Abstain("a line of type %s is not supported", next.Type().Name)
	}
	return line, nil, true
}

// copyPlain adds to a field the ASCII characters from at on that mean nothing in any state, and returns their end.
func (r *reader) copyPlain(line string, at int) int {
	if r.state != inField && r.state != inQuotes {
		return at
	}
	end := at
	for limit := min(len(line), at+min(*r.limit-r.length, len(line))); end < limit; end++ {
		if c := rune(line[end]); c < ' ' || c >= utf8.RuneSelf || c == r.delimiter || c == r.quote || c == r.escape {
			break
		}
	}
	r.parsed, r.length = append(r.parsed, line[at:end]...), r.length+end-at
	return end
}

func (r *reader) add(t *vm.Thread, c rune, next state) {
	if r.length >= *r.limit {
		t.Raise(errorType, "field larger than field limit (%d)", *r.limit)
	}
	r.parsed, r.length, r.state = utf8.AppendRune(r.parsed, c), r.length+1, next
}

func (r *reader) endField(t *vm.Thread, next state) {
	if r.ends = append(r.ends, uint32(len(r.parsed))); r.numeric {
		if r.numbers == nil {
			r.numbers = map[int]vm.Value{}
		}
		text := r.parsed
		if last := len(r.ends) - 1; last > 0 {
			text = text[r.ends[last-1]+1:]
		}
		r.numbers[len(r.ends)-1] = vm.Call(t, vm.FloatType, vm.Str(text))
	}
	r.parsed, r.length, r.numeric, r.state = append(r.parsed, 0), 0, false, next
}

// ending deals with a character that ends a field outside quotes, and otherwise reports false.
func (r *reader) ending(t *vm.Thread, c rune) bool {
	switch c {
	case endOfLine:
		r.endField(t, startOfRecord)
	case '\n', '\r':
		r.endField(t, afterRecord)
	case r.delimiter:
		r.endField(t, startOfField)
	default:
		return false
	}
	return true
}

func (r *reader) step(t *vm.Thread, c rune) {
	quote, newline := c == r.quote && r.quoting != quoteNone, c == '\n' || c == '\r'
	switch r.state {
	case startOfRecord, afterRecord:
		switch {
		case c == endOfLine:
			r.state = startOfRecord
		case newline:
			r.state = afterRecord
		case r.state == afterRecord:
			t.Raise(errorType, "new-line character seen in unquoted field - do you need to open the file with newline=''?")
		default:
			r.state = startOfField
			r.step(t, c)
		}
	case startOfField:
		switch {
		case quote:
			r.state = inQuotes
		case c == r.escape:
			r.state = afterEscape
		case c == ' ' && r.skipSpace:
		case !r.ending(t, c):
			r.numeric = r.quoting == quoteNonNumeric
			r.add(t, c, inField)
		}
	case inField, afterEscapedNewline:
		if c == r.escape {
			r.state = afterEscape
		} else if (c != endOfLine || r.state == inField) && !r.ending(t, c) {
			r.add(t, c, r.state)
		}
	case afterEscape, afterEscapeInQuotes:
		next := inField
		if r.state == afterEscapeInQuotes {
			next = inQuotes
		} else if newline {
			next = afterEscapedNewline
		}
		if c == endOfLine {
			c = '\n'
		}
		r.add(t, c, next)
	default:
		r.quoted(t, c, quote)
	}
}

func (r *reader) quoted(t *vm.Thread, c rune, quote bool) {
	switch {
	case r.state == afterQuoteInQuotes && quote:
		r.add(t, c, inQuotes)
	case r.state == afterQuoteInQuotes:
		if r.ending(t, c) {
			return
		} else if r.strictness {
			t.Raise(errorType, "'%c' expected after '%c'", r.delimiter, r.quote)
		}
		r.add(t, c, inField)
	case c == r.escape:
		r.state = afterEscapeInQuotes
	case quote && r.doubleQuote:
		r.state = afterQuoteInQuotes
	case quote:
		r.state = inField
	case c != endOfLine:
		r.add(t, c, inQuotes)
	}
}
