// Package fcs reads the TEXT and DATA segments of a Flow Cytometry Standard
// file as FlowIO does, which is not always as the standard says. It reads any
// run of values by position, in a buffer of the caller's.
package fcs

import (
	"errors"
	"fmt"
	"iter"
	"strings"
	"unicode/utf8"
)

// Pairs yields the keys and values of a TEXT segment. Lower puts a key in lower case.
func Pairs(segment string, lower func(string) string) (iter.Seq2[string, string], error) {
	if segment == "" {
		return nil, errors.New("a TEXT segment is empty")
	}
	// FlowIO builds a pattern from the delimiter, and escapes only three of them.
	delimiter := segment[0]
	if delimiter >= utf8.RuneSelf || strings.IndexByte(".^$+?()[]{}", delimiter) >= 0 {
		first, _ := utf8.DecodeRuneInString(segment)
		return nil, fmt.Errorf("the TEXT delimiter %q is not supported", first)
	}
	// It also undoubles the escaped form, so those three stay doubled.
	single := segment[:1]
	if strings.Contains(`|\*`, single) {
		single = `\` + single
	}
	_, last := utf8.DecodeLastRuneInString(segment[1:])
	body := strings.ReplaceAll(segment[1:len(segment)-last], "$", "")
	return func(yield func(key, value string) bool) {
		key, hasKey, start := "", false, 0
		for i := 0; i <= len(body); i++ {
			if i < len(body) && !standsAlone(body, i, delimiter) {
				continue
			}
			if !hasKey {
				key = strings.ReplaceAll(lower(body[start:i]), single+single, single)
			} else if !yield(key, strings.ReplaceAll(body[start:i], single+single, single)) {
				return
			}
			hasKey, start = !hasKey, i+1
		}
	}, nil
}

func standsAlone(body string, i int, delimiter byte) bool {
	return body[i] == delimiter && i > 0 && body[i-1] != delimiter && (i+1 == len(body) || body[i+1] != delimiter)
}
