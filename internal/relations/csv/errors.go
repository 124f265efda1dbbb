package csv

import (
	"errors"
	"fmt"
	"strings"

	"github.com/skilleffect/skilleffect/internal/formats/csv"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/vm"
)

var (
	parserError    = &vm.Type{Module: "pandas.errors", Name: "ParserError", Base: vm.ValueError}
	emptyDataError = &vm.Type{Module: "pandas.errors", Name: "EmptyDataError", Base: vm.ValueError}
)

// absentColumns is names in usecols= that the file lacks.
type absentColumns struct{ wanted []label }

func (e *absentColumns) Error() string { return fmt.Sprint("no columns ", e.wanted) }

// throw raises or stops as pandas would for an error in reading.
func (r *read) throw(t *vm.Thread, err error) {
	if err == nil {
		return
	}
	if e, ok := errors.AsType[*csv.UnsupportedError](err); ok {
		t.AbstainHint(e.Hint, "%s: %s", r.path, e.Cause)
	}
	if e, ok := errors.AsType[*csv.WindowError](err); ok {
		t.Short(job.CapacityWindow, e.Window.Times(4), "%s: %v", r.path, e)
	}
	if e, ok := errors.AsType[*csv.SyntaxError](err); ok {
		t.Throw(r.syntaxError(e))
	}
	if e, ok := errors.AsType[*csv.EncodingError](err); ok {
		t.Throw(r.decodeError(t, e))
	}
	if e, ok := errors.AsType[*csv.MissingIntegerError](err); ok {
		exception := vm.NewException(vm.ValueError, "Integer column has NA values in column %d", e.Field)
		exception.Hint = "read the column as float64"
		t.Throw(exception)
	}
	if e, ok := errors.AsType[*absentColumns](err); ok {
		names := vm.NewList()
		for _, l := range e.wanted {
			names.Append(t, l.value())
		}
		exception := vm.NewException(vm.ValueError, "Usecols do not match columns, columns expected but not found: %s", vm.Repr(t, names))
		// Several come in the order of a set.
		exception.Inexact, exception.Hint = len(e.wanted) > 1, r.separatorHint()
		t.Throw(exception)
	}
	t.Check(err)
}

func (r *read) syntaxError(e *csv.SyntaxError) *vm.Exception {
	const prefix = "Error tokenizing data. C error: "
	if e.Got == 0 {
		return vm.NewException(parserError, prefix+"EOF inside string starting at row %d", e.Line-1)
	}
	exception := vm.NewException(parserError, prefix+"Expected %d fields in line %d, saw %d\n", e.Want, e.Line, e.Got)
	const titleLines = 10
	if exception.Hint = r.separatorHint(); exception.Hint != "" {
		return exception
	}
	if exception.Hint = `pass on_bad_lines="skip" to drop such rows`; e.Line <= titleLines && e.Want*2 <= e.Got {
		exception.Hint = fmt.Sprintf("if the lines above are a title, pass skiprows=%d", e.Line-1)
	}
	return exception
}

// separatorHint names another separator, if the header has more of that one.
func (r *read) separatorHint() string {
	header := strings.Join(r.heading.header, "")
	for _, sep := range []string{";", "\t", "|", ","} {
		if sep != r.options.Sep && strings.Count(header, sep) >= max(len(r.heading.header), 1) {
			return fmt.Sprintf("the file seems to need sep=%q", sep)
		}
	}
	return ""
}

func (r *read) decodeError(t *vm.Thread, e *csv.EncodingError) *vm.Exception {
	o := r.options
	hint := `pass the encoding that the file was saved in, such as encoding="cp1252"`
	if e.Offset == 0 && e.Bytes[0] >= 0xfe {
		hint = `the file seems to need encoding="utf-16"`
	}
	dropsText := o.UseCols != nil || o.Names != nil || o.Header > 0 || o.NoIndex || o.SkipLong ||
		o.Comment != "" || o.SkipFirst > 0 || o.Skip != nil || o.Rows != csv.Unlimited
	if o.Encoding == csv.Bytes && dropsText {
		t.AbstainHint(hint, "%s: %v, and pandas may or may not decode it", r.path, e)
	}
	position, exact := e.Position()
	size, reason := invalidSequence(e.Bytes)
	if reason == cutShort {
		position = 0 // the decoder held these bytes back until the end
	}
	what := fmt.Sprintf("byte 0x%02x in position %d", e.Bytes[0], position)
	if size > 1 {
		what = fmt.Sprintf("bytes in position %d-%d", position, position+int64(size)-1)
	}
	return &vm.Exception{
		Class:   vm.UnicodeDecodeError,
		Message: fmt.Sprintf("'utf-8' codec can't decode %s: %s", what, reason),
		Inexact: !exact || o.Encoding != csv.UTF8 || o.Compression != "",
		Hint:    hint,
	}
}

const cutShort = "unexpected end of data"

// invalidSequence returns how many bytes CPython blames at the start of p, and why.
func invalidSequence(p []byte) (int, string) {
	if p[0] < 0xc2 || p[0] > 0xf4 {
		return 1, "invalid start byte"
	}
	low, high := byte(0x80), byte(0xbf)
	switch p[0] {
	case 0xe0:
		low = 0xa0
	case 0xf0:
		low = 0x90
	case 0xed:
		high = 0x9f
	case 0xf4:
		high = 0x8f
	}
	for i := 1; i < len(p); i++ {
		if p[i] < low || p[i] > high {
			return i, "invalid continuation byte"
		}
		low, high = 0x80, 0xbf
	}
	return len(p), cutShort
}
