package vm

import (
	"cmp"
	"iter"
	"sort"
	"strings"
)

// Instruments and archives number their records in order. Keys that ascend are
// distinct without a sort, and a few can be found without a directory.

// itemsPerBisection is how many items a directory takes in, in the time of one bisection.
const itemsPerBisection = 4096

// compareIDs puts "read9" before "read10".
func compareIDs(a, b string) int {
	return cmp.Or(len(a)-len(b), strings.Compare(a, b))
}

// keys yields the place and the key of each item of a page, or of the head for -1. It does not open the page, so no value is copied.
func (s *shelf) keys(page int) iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		if page < 0 {
			for i := 0; i < len(s.head) && yield(i, s.head[i].(Tuple)[0]); i++ {
			}
			return
		}
		var stored openPage
		stored.data, stored.ends = s.fetch(page)
		for i := range s.length(page) {
			const pairHeader = 2
			if u := (Unpacker{t: s.t, data: stored.packed(i)[pairHeader:]}); !yield(s.pages[page].start+i, u.Value()) {
				break
			}
		}
		s.t.views.spareBuffer(stored.data)
	}
}

// bisect returns the item with a key, or -1.
func (s *shelf) bisect(key string) int {
	after := sort.Search(len(s.pages), func(page int) (isAfter bool) {
		for _, first := range s.keys(page) {
			isAfter = compareIDs(string(first.(Str)), key) > 0
			break
		}
		return isAfter
	})
	for i, own := range s.keys(after - 1) {
		if own == Str(key) {
			return i
		}
	}
	return -1
}
