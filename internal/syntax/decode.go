package syntax

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"
)

const bom = "\xef\xbb\xbf"

// Decode turns a program file into text as CPython does: UTF-8 unless a coding
// line says otherwise, without a BOM, and with every line ending in "\n".
func Decode(raw []byte) (string, error) {
	raw, marked := bytes.CutPrefix(raw, []byte(bom))
	source := normalise(string(raw))
	name, line := codingLine(source)
	refuse := func(format string) (string, error) {
		return "", &Error{Pos: Pos{line, 1}, Msg: fmt.Sprintf(format, name) + "; save the program as UTF-8, without that line"}
	}
	switch {
	case name == "" || name == "utf-8" || strings.HasPrefix(name, "utf-8-"):
	case marked:
		return refuse("the coding line says %s, but the file starts with a UTF-8 BOM")
	case name == "utf8":
	case name == "latin-1" || name == "latin1" || name == "iso-8859-1" || name == "iso8859-1":
		runes := make([]rune, len(source))
		for i := range len(source) {
			runes[i] = rune(source[i])
		}
		source = string(runes)
	case name == "ascii" || name == "us-ascii" || name == "cp1252" || name == "windows-1252":
		if !isASCII(source) {
			return refuse("the coding line says %s, and the file is not plain ASCII")
		}
	default:
		return refuse("the source encoding %s is not supported")
	}
	if err := checkText(source); err != nil {
		return "", err
	}
	return source, nil
}

func normalise(source string) string {
	return strings.ReplaceAll(strings.ReplaceAll(source, "\r\n", "\n"), "\r", "\n")
}

func isASCII(s string) bool {
	return strings.IndexFunc(s, func(r rune) bool { return r >= utf8.RuneSelf }) < 0
}

// codingLine finds a PEP 263 declaration in the comments of the first two lines.
func codingLine(source string) (name string, number int32) {
	for number = 1; number <= 2; number++ {
		var line string
		line, source, _ = strings.Cut(source, "\n")
		line = strings.TrimLeft(line, " \t\f")
		if line != "" && line[0] != '#' {
			break
		}
		for _, after := range strings.Split(line, "coding")[1:] {
			if after == "" || after[0] != ':' && after[0] != '=' {
				continue
			}
			after = strings.TrimLeft(after[1:], " \t")
			end := 0
			for end < len(after) && (isWordByte(after[end]) && after[end] < utf8.RuneSelf || after[end] == '-' || after[end] == '.') {
				end++
			}
			if end > 0 {
				return strings.ReplaceAll(strings.ToLower(after[:end]), "_", "-"), number
			}
		}
	}
	return "", 0
}

func checkText(source string) *Error {
	if utf8.ValidString(source) && strings.IndexByte(source, 0) < 0 {
		return nil
	}
	at := cursor{src: source, pos: Pos{1, 1}}
	for i, r := range source {
		if r == 0 {
			return &Error{Pos: at.moveTo(i), Msg: "source code cannot contain null bytes; save the program as UTF-8"}
		}
		if r == utf8.RuneError && !strings.HasPrefix(source[i:], string(utf8.RuneError)) {
			return &Error{Pos: at.moveTo(i), Msg: fmt.Sprintf("byte 0x%02x is not UTF-8; save the program as UTF-8", source[i])}
		}
	}
	return nil
}

// cursor turns ascending offsets into positions.
type cursor struct {
	src    string
	offset int
	pos    Pos
}

func (c *cursor) moveTo(offset int) Pos {
	for ; c.offset < offset; c.offset++ {
		if b := c.src[c.offset]; b == '\n' {
			c.pos = Pos{c.pos.Line + 1, 1}
		} else if utf8.RuneStart(b) {
			c.pos.Col++
		}
	}
	return c.pos
}
