package pystr

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestSearchesAgreeWithGo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		letters := rapid.SampledFrom([]string{"a", "aaaaaaab", "ACGT", "aé€"}).Draw(t, "letters")
		text := func(most int) string {
			size := rapid.IntRange(0, most).Draw(t, "size")
			return rapid.StringOfN(rapid.SampledFrom([]rune(letters)), size, size, -1).Draw(t, "text")
		}
		sub := text(12)
		whole := text(300) + sub + text(40)
		// Every cut puts the end of the text, and a match that it breaks, at another place of a block.
		for end := range len(whole) + 1 {
			s := whole[:end]
			if Index(s, sub) != strings.Index(s, sub) || Count(s, sub) != strings.Count(s, sub) {
				t.Fatalf("%q in %q: at %d, %d times", sub, s, Index(s, sub), Count(s, sub))
			}
		}
	})
}
