package pystr

import "strings"

// probeWidth is how many places of a text are tried at once.
const probeWidth = 32

// Index is strings.Index. That one looks for the first byte, and so crawls through text of few letters, such as DNA or digits.
func Index(s, sub string) int {
	at := 0
	// Too many false candidates hand the search over, which keeps it linear.
	for wasted := 0; useVectors && len(sub) > 1 && len(s)-at-len(sub)+1 >= probeWidth && wasted <= at+8*probeWidth; wasted += len(sub) {
		i := candidate(s[at:], sub)
		if i < 0 {
			return -1
		}
		if at += i; s[at:at+len(sub)] == sub {
			return at
		}
		at++
	}
	if i := strings.Index(s[at:], sub); i >= 0 {
		return at + i
	}
	return -1
}

// Count is strings.Count, by way of Index.
func Count(s, sub string) (count int) {
	if len(sub) < 2 {
		return strings.Count(s, sub)
	}
	for at := Index(s, sub); at >= 0; at = Index(s, sub) {
		s, count = s[at+len(sub):], count+1
	}
	return count
}
