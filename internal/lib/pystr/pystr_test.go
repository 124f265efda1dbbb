package pystr

import (
	"crypto/sha256"
	"encoding/hex"
	"math"
	"strconv"
	"testing"
	"unicode/utf8"
)

func predicate(test func(string) bool) func(string) string {
	return func(s string) string { return strconv.FormatBool(test(s)) }
}

func inWords(change func(string) string) func(string) string {
	return func(s string) string { return change(s + "Σ a" + s + "Σ" + s) }
}

// The digests are CPython 3.12's over the first two planes. They fail on a Go
// release whose Unicode tables have moved on.
func TestUnicodeMatchesCPython(t *testing.T) {
	for _, method := range []struct {
		name   string
		apply  func(string) string
		digest string
	}{
		{"lower", inWords(Lower), "d7b53791f1580bfc"},
		{"upper", inWords(Upper), "8daf0badb412694c"},
		{"title", inWords(Title), "b197d389ba3a2022"},
		{"capitalize", inWords(Capitalize), "7c76c6edce10b466"},
		{"swapcase", inWords(Swapcase), "1e3fe2a762616620"},
		{"casefold", inWords(Casefold), "9ff77895a060a9d1"},
		{"isspace", predicate(IsSpace), "13e038b30daf1f5c"},
		{"isalpha", predicate(IsAlpha), "174ca48b927e5108"},
		{"isalnum", predicate(IsAlnum), "a8559d4263641672"},
		{"isdecimal", predicate(IsDecimal), "d63f45e011fcdb41"},
		{"isdigit", predicate(IsDigit), "822cdf248a1ca531"},
		{"isnumeric", predicate(IsNumeric), "a9af8d5ca997c373"},
		{"isprintable", predicate(IsPrintable), "bcf3f5a644e2357b"},
		{"islower", predicate(IsLower), "a1c441612fc17549"},
		{"isupper", predicate(IsUpper), "49629728aa3d5c53"},
		{"istitle", predicate(IsTitle), "c793a60b039e53a4"},
	} {
		hash := sha256.New()
		for r := range rune(0x20000) {
			if utf8.ValidRune(r) {
				hash.Write([]byte(method.apply(string(r))))
			}
		}
		if got := hex.EncodeToString(hash.Sum(nil))[:16]; got != method.digest {
			t.Errorf("%s: digest %s, want %s", method.name, got, method.digest)
		}
	}
}

func FuzzNumbers(f *testing.F) {
	for _, seed := range []string{"1.5", "-0", "1_0", "0x1p3", " ٣ ", ".5e-3", "99999999999999999999"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		if _, short, _, ok := ShortNumber(s); ok {
			if want, err := strconv.ParseFloat(s, 64); err != nil || math.Float64bits(want) != math.Float64bits(short) {
				t.Errorf("ShortNumber(%q) = %v, want %v, %v", s, short, want, err)
			}
		}
		if n, large, err := ParseInt(s, 10); err == nil && large == nil {
			if got, ok := ParseFloat(s); !ok || got != float64(n) {
				t.Errorf("%q is the int %d but the float %v, %v", s, n, got, ok)
			}
		}
	})
}
