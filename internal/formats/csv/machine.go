package csv

import (
	"bytes"
	"fmt"
)

// outcome is what the machine made of one line.
type outcome uint8

const (
	record    outcome = iota
	ignored           // blank, a comment or skipped
	needText          // the line runs past the text
	needRoom          // its fields do not fit the output
	openQuote         // the input ends inside quotes
	erratic           // see errErratic
)

// errErratic is for an indented line after a lone carriage return, where pandas
// goes back to the last line feed and reads rows again.
func errErratic(line int64) error {
	return &UnsupportedError{
		Cause: fmt.Sprintf("line %d ends in a lone carriage return, and pandas misreads what follows it", line),
		Hint:  "save the file with LF or CRLF line ends",
	}
}

// machine is the exact tokeniser. It copies each field, without its quotes, to
// out and leaves one byte between fields, so that ends is an index like the one
// that the vector code builds.
type machine struct {
	*Dialect
	stops [256]bool // the bytes that end an unquoted field

	text        []byte
	eof, hasNUL bool
	// seam is a position in text at which pandas starts a new read, or -1.
	seam int

	out  []byte
	ends []uint32
	// keep is how many fields of a record are stored, and fields how many the last one had.
	keep, fields int
}

func newMachine(d *Dialect) machine {
	m := machine{Dialect: d, seam: -1}
	m.stops['\n'], m.stops['\r'] = true, true
	m.stops[d.Comment] = d.Comment != 0
	if d.Whitespace {
		m.stops[' '], m.stops['\t'] = true, true
	} else {
		m.stops[d.Delimiter] = true
	}
	return m
}

// reset empties the output. The end before the first field is -1.
func (m *machine) reset() {
	m.out, m.ends = m.out[:0], append(m.ends[:0], ^uint32(0))
}

func isBlank(c byte) bool   { return c == ' ' || c == '\t' }
func isNewline(c byte) bool { return c == '\n' || c == '\r' }

func (d *Dialect) isDelimiter(c byte) bool {
	if d.Whitespace {
		return isBlank(c)
	}
	return c == d.Delimiter
}

func (d *Dialect) isComment(c byte) bool { return c == d.Comment && c != 0 }

// line reads the line with this number, which starts at i, and returns where
// the next one starts. Only a record adds to the output.
func (m *machine) line(i int, number int64) (int, outcome) {
	text := m.text
	if m.Strict {
		return m.strictLine(i)
	}
	if m.skips(number) {
		return m.skipLine(i)
	}
	if m.isComment(text[i]) {
		return m.endLine(m.findNewline(i), ignored)
	}
	first := i
	for first < len(text) && isBlank(text[first]) && (m.Whitespace || text[first] != m.Delimiter) {
		first++
	}
	if first == len(text) || isNewline(text[first]) {
		return m.endLine(first, ignored)
	}
	if m.Whitespace {
		i = first
	} else if i < m.seam && m.seam <= first {
		i = m.seam // pandas cannot go back for the indent in its last read
	}
	used, count := len(m.out), len(m.ends)
	next, result := m.record(i)
	if result == record && m.fields > 0 && next < len(text) && text[next-1] == '\r' && m.isDelimiter(text[next]) && m.skips(number+1) {
		result = erratic // pandas forgets to skip the next line
	}
	if result != record {
		m.out, m.ends = m.out[:used], m.ends[:count]
	}
	return next, result
}

func (m *machine) findNewline(i int) int {
	for i < len(m.text) && !isNewline(m.text[i]) {
		i++
	}
	return i
}

// endLine passes the line end at i, which may be the end of the text.
func (m *machine) endLine(i int, result outcome) (int, outcome) {
	text := m.text
	switch {
	case i < len(text) && text[i] == '\n':
		return i + 1, result
	case i+1 >= len(text) && m.eof:
		return len(text), result
	case i+1 >= len(text):
		return i, needText
	case text[i+1] == '\n':
		return i + 2, result
	case isBlank(text[i+1]) && (m.Whitespace || text[i+1] != m.Delimiter):
		return i, erratic
	case result == ignored && m.isDelimiter(text[i+1]):
		// pandas drops a delimiter that follows a carriage return here.
		if i+2 == len(text) && !m.eof {
			return i, needText
		}
		if i+2 < len(text) && isBlank(text[i+2]) {
			return i, erratic
		}
		return i + 2, result
	}
	return i + 1, result
}

// skipLine passes a skipped line. Its first byte is special only as a quote or a line feed.
func (m *machine) skipLine(i int) (int, outcome) {
	text := m.text
	if text[i] == '\n' {
		return i + 1, ignored
	}
	quoted, mayOpen := text[i] == m.Quote, false
	for i++; i < len(text) && (quoted || !isNewline(text[i])); i++ {
		if text[i] == m.Quote && (quoted || mayOpen) {
			quoted, mayOpen = !quoted, true
		} else {
			mayOpen = m.isDelimiter(text[i])
		}
	}
	return m.endLine(i, ignored)
}

// record reads the fields of a line that is not blank.
func (m *machine) record(i int) (int, outcome) {
	text := m.text
	m.fields = 0
	for {
		if !m.Whitespace && !m.hasNUL {
			i = m.plainFields(i)
		}
		if m.Whitespace {
			for i < len(text) && isBlank(text[i]) {
				i++
			}
			if i == len(text) || m.stops[text[i]] {
				break
			}
		}
		for m.SkipInitialSpace && i < len(text) && text[i] == ' ' {
			i++
		}
		var result outcome
		if i, result = m.field(i); result != record {
			return i, result
		}
		if i == len(text) || !m.isDelimiter(text[i]) {
			break
		}
		i++
	}
	return m.endLine(m.findNewline(i), record)
}

// plainFields is a quicker field for as long as fields are unquoted, end in a
// delimiter and fit the output. It returns where the first other field starts.
func (m *machine) plainFields(i int) int {
	used, ends, delimiter := len(m.out), m.ends, m.Delimiter
	text := m.text[i:min(len(m.text), i+cap(m.out)-used)]
	out := m.out[used:cap(m.out)][:len(text)]
	most := len(ends) + min(m.keep-m.fields, cap(ends)-len(ends), len(text))
	done := 0
	for at := 0; len(ends) < most && at < len(text) && text[at] != m.Quote && text[at] != ' '; at++ {
		for at < len(text) && !m.stops[text[at]] {
			out[at] = text[at]
			at++
		}
		if at == len(text) || text[at] != delimiter {
			break
		}
		ends, done = append(ends, uint32(used+at)), at+1
	}
	m.fields += len(ends) - len(m.ends)
	m.out, m.ends = m.out[:used+done], ends
	return i + done
}

// field reads one field, and returns the position of the byte that ends it.
func (m *machine) field(i int) (int, outcome) {
	text, start := m.text, len(m.out)
	m.fields++
	from := i
	if i < len(text) && text[i] == m.Quote {
		// After a doubled quote, from is at the second and i has passed it.
		for from, i = i+1, i+1; ; from, i = i, i+1 {
			length := bytes.IndexByte(text[i:], m.Quote)
			if length < 0 && m.eof {
				return len(text), openQuote
			} else if length < 0 {
				return i, needText
			}
			if i += length + 1; !m.put(text[from : i-1]) {
				return i, needRoom
			}
			if i == len(text) || text[i] != m.Quote {
				break
			}
		}
		if from = i; i < len(text) && m.isComment(text[i]) {
			i++ // straight after a quote it is text
		}
	}
	for i < len(text) && !m.stops[text[i]] {
		i++
	}
	if !m.put(text[from:i]) || m.fields <= m.keep && !m.endField(start) {
		return i, needRoom
	}
	return i, record
}

func (m *machine) put(part []byte) bool {
	if m.fields > m.keep {
		return true
	}
	if len(part) > cap(m.out)-len(m.out) {
		return false
	}
	m.out = append(m.out, part...)
	return true
}

// endField closes the field that began at start in the output. As in C, a NUL ends its text.
func (m *machine) endField(start int) bool {
	if len(m.out) == cap(m.out) || len(m.ends) == cap(m.ends) {
		return false
	}
	if m.hasNUL {
		if length := bytes.IndexByte(m.out[start:], 0); length >= 0 {
			m.out = m.out[:start+length]
		}
	}
	m.ends = append(m.ends, uint32(len(m.out)))
	m.out = append(m.out, 0)
	return true
}

// read points the machine at all that a window holds.
func (m *machine) read(w *window) {
	m.text, m.eof = w.buf[:w.n], w.eof
	m.hasNUL = bytes.IndexByte(m.text, 0) >= 0
}

// drop takes back the last record.
func (m *machine) drop(fields int) {
	m.ends = m.ends[:len(m.ends)-fields]
	m.out = m.out[:m.ends[len(m.ends)-1]+1]
}

// pad fills the last record up to keep fields, or takes it back if they do not fit.
func (m *machine) pad() bool {
	for have := m.fields; have < m.keep; have++ {
		if !m.endField(len(m.out)) {
			m.drop(have)
			return false
		}
	}
	return true
}
