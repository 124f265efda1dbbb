package csv

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/formats/csv"
	"github.com/skilleffect/skilleffect/internal/lib/pystr"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// pandas has a second parser, in Python, which skipfooter= and engine="python" choose.
// It is answered for by the first, on text that is plain enough for the two to agree.

// maxPlainLine is the csv module's limit on a field.
const maxPlainLine = 128 << 10

// checkPythonEngine refuses the arguments that the two parsers treat differently.
func checkPythonEngine(o *options, args map[string]vm.Value) error {
	agreed := strings.Fields("sep delimiter header skiprows skipfooter encoding engine usecols")
	for name := range args {
		if !slices.Contains(agreed, name) {
			return relations.Unsupported("leave out one of them", `%s= is not supported with skipfooter= or engine="python"`, name)
		}
	}
	input := csv.Input{Gzip: o.Compression == "gzip", Encoding: o.Encoding}
	if args["engine"] == vm.Str("c") || len(o.Sep) > 1 || o.Sep == " " || o.Header > 0 || o.Skip != nil || input.Sequential() ||
		slices.ContainsFunc(o.UseCols, func(l label) bool { return l.IsNumber }) {
		return relations.Unsupported("read it without them, and drop the footer with .iloc", `skipfooter= and engine="python" are not supported with these arguments`)
	}
	return nil
}

// dropFooter abstains unless the file is plain, and then cuts its footer off.
func (r *read) dropFooter(t *vm.Thread) {
	o, size := r.options, r.file.size
	refuse := func(why string) {
		t.AbstainHint(`leave out skipfooter= and engine=, and drop the footer with .iloc`, "pandas' Python parser is not supported on %s: %s", r.path, why)
	}
	t.Reserve(maxPlainLine)
	eachLine := func(visit func(number int64, line []byte, end int64)) (count int64) {
		lines, end := bufio.NewReaderSize(io.NewSectionReader(r.file, 0, size), maxPlainLine), int64(0)
		for ; end < size; count++ {
			line, err := lines.ReadSlice('\n')
			if errors.Is(err, bufio.ErrBufferFull) {
				refuse("a line is too long")
			} else if t.Tick(); !errors.Is(err, io.EOF) || len(line) == 0 {
				t.Check(err)
			}
			if end += int64(len(line)); count == 0 && o.SkipFirst == 0 {
				line = bytes.TrimPrefix(line, []byte("\ufeff"))
			}
			visit(count, bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r")), end)
		}
		return count
	}
	kept := eachLine(func(int64, []byte, int64) {}) - o.SkipFooter
	width, rows := 0, 0
	eachLine(func(number int64, line []byte, end int64) {
		inTable := number >= o.SkipFirst && number < kept
		switch fields := plainFields(line, o.Sep[0], inTable); {
		case fields < 0 || !inTable && !pystr.IsASCII(string(line)) && (o.Encoding != csv.UTF8 || !utf8.Valid(line)):
			refuse(fmt.Sprintf("line %d has quotes, characters or numbers that it may read differently", number+1))
		case inTable && len(line) > 0:
			if rows++; fields < 2 || width > 0 && fields != width {
				refuse(fmt.Sprintf("line %d has another number of fields than the first", number+1))
			}
			width, r.file.cut = fields, size-end
		}
	})
	// It reads a few rows ahead, and does not count blank lines among those.
	if rows < 4 {
		refuse("it has too few rows")
	}
}

// plainFields counts the fields of a line, or returns -1 if it is not plain.
func plainFields(line []byte, separator byte, inTable bool) (count int) {
	if bytes.ContainsAny(line, "\x00\r\ufeff") || inTable && len(line) > 0 && len(bytes.TrimSpace(line)) == 0 {
		return -1
	}
	for more := true; more; count++ {
		var field []byte
		if len(line) == 0 || line[0] != '"' {
			field, line, more = bytes.Cut(line, []byte{separator})
		} else if field, line = cutQuoted(line); field == nil || len(line) > 0 && line[0] != separator {
			return -1
		} else if more = len(line) > 0; more {
			line = line[1:]
		}
		if inTable && !isPlainValue(string(field)) {
			return -1
		}
	}
	return count
}

// cutQuoted returns the inside of the quoted field that starts a line, or nil if it does not end there.
func cutQuoted(line []byte) (field, rest []byte) {
	for i := 1; i < len(line); i++ {
		if line[i] == '"' {
			if i++; i == len(line) || line[i] != '"' {
				return line[1 : i-1], line[i:]
			}
		}
	}
	return nil, nil
}

// isPlainValue reports whether both parsers take a field for the same value.
func isPlainValue(field string) bool {
	word := strings.TrimLeft(strings.TrimSpace(field), "+-")
	switch strings.ToLower(word) {
	case "true", "false", "nan":
		return slices.Contains([]string{"True", "TRUE", "true", "False", "FALSE", "false", "nan", "NaN"}, field)
	case "inf", "infinity":
		return false
	case "":
		return strings.TrimSpace(field) == field
	}
	if strings.HasPrefix(field, "-") && strings.Trim(word, "0") == "" {
		return false // beside a gap, only one of them keeps the sign of -0
	}
	if strings.Trim(word, "0123456789.eE+- \t") != "" {
		return true
	}
	mantissa, exponent, scaled := strings.Cut(strings.ToLower(word), "e")
	_, err := strconv.ParseFloat(field, 64)
	if err != nil && !scaled && field == strings.TrimSpace(field) && strings.ContainsAny(word, "- ") && word[0] != ' ' {
		return true // such as a date
	}
	return mantissa == "" && strings.Trim(exponent, "e") == "" || err == nil && len(exponent) < 4 && len(mantissa) <= 16+2*strings.Count(mantissa, ".")
}
