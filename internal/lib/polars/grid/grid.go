// Package grid draws a table as polars prints one: it shares a width among the
// columns, and wraps the cells that do not fit. It knows no Python.
package grid

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// Column is a header and the cells below it. Widths leave out the space on each side.
type Column struct {
	Cells       []string
	Least, Most int
	// Fixed gives the column its Least, whatever the others need.
	Fixed bool
}

const padding = 2

// runeWidth is 1 or 2, or 0 for a character whose width may depend on its neighbours.
func runeWidth(r rune) int {
	switch {
	case r >= ' ' && r < 0x7f:
		return 1
	case !unicode.In(r, unicode.L, unicode.N, unicode.P, unicode.S, unicode.Zs), r >= 0x1f1e6 && r <= 0x1f1ff, r >= 0x1f3fb && r <= 0x1f3ff:
		return 0
	case unicode.IsLetter(r) && r > 0x52f && !unicode.In(r, unicode.Latin, unicode.Greek, unicode.Han, unicode.Hiragana, unicode.Katakana) && (r < 0xac00 || r > 0xd7a3) && r != 'ー':
		return 0
	case r >= 0x2630 && r <= 0x268f, r >= 0x1780 && r <= 0x17ff, r >= 0x4dc0 && r <= 0x4dff, r >= 0x1d300 && r <= 0x1d37f:
		return 0 // these changed between versions of Unicode, or have rules of their own
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

func measure(line string) (n int) {
	for _, r := range line {
		n += runeWidth(r)
	}
	return n
}

// lines wraps a cell to a width.
func lines(cell string, room int) (out []string) {
	for line := range strings.SplitSeq(cell, "\n") {
		if measure(line) > room {
			out = append(out, wrap(line, room)...)
		} else {
			out = append(out, line)
		}
	}
	return out
}

// longest is the greatest size of a line, once cells are wrapped.
func longest(cells []string, room int, size func(string) int) (n int) {
	for _, cell := range cells {
		for _, line := range lines(cell, room) {
			n = max(n, size(line))
		}
	}
	return n
}

// wrap breaks at spaces, and inside a word only if that is longer than a line.
// A line with fewer than two cells to spare takes no further word.
func wrap(line string, room int) (out []string) {
	const spare = 2
	words, current := strings.Split(line, " "), ""
	flush := func() { out, current = append(out, current), "" }
	for len(words) > 0 {
		start := current
		if current != "" {
			start += " "
		}
		switch word, left := words[0], room-measure(start); {
		case measure(word) <= left:
			if current, words = start+word, words[1:]; measure(current) > max(room-spare, 0) {
				flush()
			}
		case current != "" && (left <= spare || measure(word) <= room):
			flush()
		default:
			head := prefix(word, left)
			current, words[0] = start+head, word[len(head):]
			flush()
		}
	}
	if current != "" {
		flush()
	}
	return out
}

// prefix is the longest start of word that fits, and at least one character.
func prefix(word string, room int) string {
	for i, r := range word {
		if room -= runeWidth(r); room < 0 && i > 0 {
			return word[:i]
		}
	}
	return word
}

// Render draws columns of equal length in at most total cells across, if their limits allow.
func Render(columns []Column, total int) (string, error) {
	for _, c := range columns {
		for _, r := range strings.Join(c.Cells, "") {
			if r != '\n' && runeWidth(r) == 0 {
				return "", fmt.Errorf("the width of %q is not known", r)
			}
		}
	}
	widths := arrange(columns, total)
	var out strings.Builder
	rule := func(left, line, cross, right string) {
		parts := make([]string, len(widths))
		for i, w := range widths {
			parts[i] = strings.Repeat(line, w+padding)
		}
		out.WriteString(left + strings.Join(parts, cross) + right)
	}
	rule("┌", "─", "┬", "┐\n")
	for row := range columns[0].Cells {
		cells, height := make([][]string, len(columns)), 0
		for i, c := range columns {
			cells[i] = lines(c.Cells[row], widths[i])
			height = max(height, len(cells[i]))
		}
		for k := range height {
			parts := make([]string, len(cells))
			for i, cell := range cells {
				if k < len(cell) {
					parts[i] = cell[k]
				}
				parts[i] += strings.Repeat(" ", max(widths[i]-measure(parts[i]), 0))
			}
			out.WriteString("│ " + strings.Join(parts, " ┆ ") + " │\n")
		}
		if row == 0 {
			rule("╞", "═", "╪", "╡\n")
		}
	}
	rule("└", "─", "┴", "┘")
	return out.String(), nil
}
