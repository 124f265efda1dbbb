package pyre

import (
	"fmt"
	"strconv"
	"strings"
)

// Template is a parsed replacement, such as `\2-\g<name>`.
type Template []piece

// piece is literal text, then a group unless that is negative.
type piece struct {
	text  string
	group int
}

// Template parses a replacement. Octal escapes are not supported.
func (p *Pattern) Template(source string) (Template, error) {
	var pieces Template
	for rest := source; ; {
		text, after, escaped := strings.Cut(rest, `\`)
		if !escaped {
			return append(pieces, piece{text, -1}), nil
		}
		next, ok := piece{text, -1}, after != ""
		digits := len(after) - len(strings.TrimLeft(after, "0123456789"))
		switch control := strings.IndexAny(`abfnrtv\`, after[:min(1, len(after))]); {
		case !ok:
		case strings.HasPrefix(after, "g<"):
			var name string
			name, rest, ok = strings.Cut(after[2:], ">")
			if next.group = p.Group(name); name != "" && strings.Trim(name, "0123456789") == "" {
				next.group, _ = strconv.Atoi(name)
			}
			ok = ok && next.group >= 0
		case digits > 0:
			next.group, _ = strconv.Atoi(after[:digits])
			rest, ok = after[digits:], digits <= 2 && after[0] != '0'
		case control >= 0:
			next.text, rest = text+"\a\b\f\n\r\t\v\\"[control:control+1], after[1:]
		default:
			next.text, rest, ok = text+`\`, after, !asciiAlnum(rune(after[0]))
		}
		if !ok || next.group >= len(p.Names) {
			return nil, fmt.Errorf("the replacement %.60q has an unknown escape or group", source)
		}
		pieces = append(pieces, next)
	}
}

// Expand fills the template in from a match of text.
func (t Template) Expand(text string, spans []int) string {
	if len(t) == 1 {
		return t[0].text
	}
	var out strings.Builder
	for _, piece := range t {
		out.WriteString(piece.text)
		if piece.group >= 0 && spans[2*piece.group] >= 0 {
			out.WriteString(text[spans[2*piece.group]:spans[2*piece.group+1]])
		}
	}
	return out.String()
}
