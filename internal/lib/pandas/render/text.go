package render

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// width counts code points, as pandas does unless told about East Asian widths.
func width(s string) int { return utf8.RuneCountInString(s) }

func widest(texts []string) int {
	n := 0
	for _, s := range texts {
		n = max(n, width(s))
	}
	return n
}

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

func padRight(s string, n int) string { return s + spaces(n-width(s)) }

func padLeft(s string, n int) string { return spaces(n-width(s)) + s }

// center puts an odd space where str.center does.
func center(s string, n int) string {
	margin := max(n-width(s), 0)
	left := margin/2 + margin&n&1
	return spaces(left) + s + spaces(margin-left)
}

func isSpace(r rune) bool { return unicode.IsSpace(r) || 0x1c <= r && r <= 0x1f }

func trimEnd(s string) string { return strings.TrimRightFunc(s, isSpace) }

func mapped[T, U any](xs []T, f func(T) U) []U {
	out := make([]U, len(xs))
	for i, x := range xs {
		out[i] = f(x)
	}
	return out
}

// fixWidth pads texts to one width of at least least, and cuts those that pass limit.
func fixWidth(texts []string, pad func(string, int) string, least, limit int) []string {
	n := max(widest(texts), least)
	if limit != Unlimited {
		n = min(n, limit)
	}
	return mapped(texts, func(s string) string {
		if limit > 3 && width(s) > n {
			s = string([]rune(s)[:n-3]) + "..."
		}
		return pad(s, n)
	})
}

// dedent removes the leading white space that all texts have.
func dedent(texts []string) []string {
	if len(texts) == 0 {
		return texts
	}
	n := slices.Min(mapped(texts, func(s string) int {
		return width(s) - width(strings.TrimLeftFunc(s, isSpace))
	}))
	return mapped(texts, func(s string) string {
		for range n {
			_, size := utf8.DecodeRuneInString(s)
			s = s[size:]
		}
		return s
	})
}

// adjoin sets columns side by side, gap apart, with their last lines level.
func adjoin(gap int, columns ...[]string) string {
	widths := make([]int, len(columns))
	height := 0
	for i, column := range columns {
		widths[i] = widest(column) + gap
		height = max(height, len(column))
	}
	widths[len(widths)-1] -= gap
	var b strings.Builder
	for row := range height {
		if row > 0 {
			b.WriteByte('\n')
		}
		for i, column := range columns {
			s := ""
			if at := row - (height - len(column)); at >= 0 {
				s = column[at]
			}
			b.WriteString(padRight(s, widths[i]))
		}
	}
	return b.String()
}

func lines(text string) []string { return strings.Split(text, "\n") }
