package csv

import (
	"bytes"
	"fmt"
)

// errIrregular is for a line whose meaning to polars depends on where its chunks fall.
func errIrregular(line int64) error {
	return &UnsupportedError{
		Cause: fmt.Sprintf("line %d has a stray quote, a lone carriage return or a NUL, which is not supported with polars", line),
		Hint:  "read the file with pandas",
	}
}

// strictLine is line for a Strict dialect. It copies fields with their quotes.
func (m *machine) strictLine(i int) (int, outcome) {
	if m.isComment(m.text[i]) {
		end := bytes.IndexByte(m.text[i:], '\n')
		if end < 0 {
			return m.endLine(len(m.text), ignored)
		}
		if bytes.IndexByte(m.text[i:i+end], m.Quote) >= 0 {
			return i, erratic
		}
		return i + end + 1, ignored
	}
	used, count := len(m.out), len(m.ends)
	next, result := m.strictRecord(i)
	if result != record {
		m.out, m.ends = m.out[:used], m.ends[:count]
	}
	return next, result
}

func (m *machine) strictRecord(i int) (int, outcome) {
	text := m.text
	for m.fields = 1; ; m.fields, i = m.fields+1, i+1 {
		from, start := i, len(m.out)
		var result outcome
		if i, result = m.strictField(i); result != record {
			return i, result
		}
		if m.hasNUL && bytes.IndexByte(text[from:i], 0) >= 0 {
			return i, erratic
		}
		if !m.put(text[from:i]) || m.fields <= m.keep && !m.endField(start) {
			return i, needRoom
		}
		switch {
		case i < len(text) && text[i] == m.Delimiter:
		case i+1 < len(text) && text[i] == '\r' && text[i+1] != '\n', i < len(text) && !isNewline(text[i]):
			return i, erratic
		default:
			return m.endLine(i, record)
		}
	}
}

// strictField returns where the field at i ends. Quotes inside an unquoted field must pair up.
func (m *machine) strictField(i int) (int, outcome) {
	text := m.text
	quoted, open := i < len(text) && text[i] == m.Quote, false
	for ; i < len(text); i++ {
		switch c := text[i]; {
		case c == m.Quote:
			open = !open
		case !open && (quoted || c == m.Delimiter || isNewline(c)):
			return i, record
		case (c == m.Delimiter || isNewline(c)) && !quoted:
			return i, erratic
		}
	}
	if open && m.eof {
		return i, erratic
	} else if open {
		return i, needText
	}
	return i, record
}

// closedCleanly reports whether, in regular text, each quote that closes a field is its last byte.
func (d *Dialect) closedCleanly(text []byte) bool {
	for closing := false; ; closing = !closing {
		i := bytes.IndexByte(text, d.Quote)
		if i < 0 {
			return true
		}
		if text = text[i+1:]; closing && len(text) > 0 && text[0] != d.Delimiter && text[0] != d.Quote && !isNewline(text[0]) {
			return false
		}
	}
}
