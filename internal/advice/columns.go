package advice

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Misread names the way in which a file was read wrongly, judging by the labels
// that came of it and one that a program missed. It returns "" if they look sound.
// The keyword is the one by which the reader takes a separator.
func Misread(wanted string, labels []string, keyword string) string {
	if len(labels) == 0 {
		return ""
	}
	switch first := labels[0]; {
	case strings.HasPrefix(first, "ÿþ"), strings.HasPrefix(first, "þÿ"):
		return `the file seems to need encoding="utf-16"`
	case strings.HasPrefix(first, "\ufeff"), strings.HasPrefix(first, "ï»¿"):
		return `the file starts with a byte order mark, so pass encoding="utf-8-sig"`
	case strings.HasPrefix(first, "sep="):
		return "the first line only names the separator, so skip it and pass that as " + keyword + "="
	}
	for _, separator := range []string{";", "\t", "|", ","} {
		parts := strings.Split(strings.Join(labels, " "), separator)
		if len(parts) > len(labels) && slices.Contains(simplified(parts...), simplified(wanted)[0]) {
			return fmt.Sprintf("the file seems to need %s=%q", keyword, separator)
		}
	}
	return ""
}

// Meant returns the index of the label that differs from wanted only in case,
// spaces, punctuation or a slip, or -1.
func Meant(wanted string, labels []string) int {
	return Nearest(simplified(wanted)[0], simplified(labels...))
}

// Untitled reports whether labels look like a title above the real header: most have no name.
func Untitled(labels []string) bool {
	blank := 0
	for _, label := range labels {
		if label == "" || strings.HasPrefix(label, "Unnamed: ") {
			blank++
		}
	}
	return len(labels) == 1 || blank > 0 && 2*blank >= len(labels)
}

func simplified(labels ...string) (plain []string) {
	for _, label := range labels {
		plain = append(plain, strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				return unicode.ToLower(r)
			}
			return -1
		}, label))
	}
	return plain
}
