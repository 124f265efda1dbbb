package pyfmt

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"unicode"
)

// Which characters repr escapes depends on the version.
func TestUnicodeIsCPythons(t *testing.T) {
	if unicode.Version != "15.0.0" {
		t.Errorf("Go's tables are of Unicode %s, and CPython 3.12's of 15.0.0", unicode.Version)
	}
}

func TestFloatReadsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 10_000 {
		f := random.NormFloat64() * math.Pow10(random.IntN(60)-30)
		text := Float(f)
		if back, err := strconv.ParseFloat(text, 64); err != nil || back != f || !strings.ContainsAny(text, ".e") {
			t.Fatalf("%x is written %s", f, text)
		}
	}
}

func TestGroupingWithZeros(t *testing.T) {
	for spec, want := range map[string]string{"05,": "1,234", "06,": "01,234", "08,": "0,001,234", "09,": "0,001,234", "+08,": "+001,234", "0>8,": "0001,234"} {
		s, err := ParseSpec(spec, "int")
		if got, _ := s.Int64(1234, "int"); err != nil || got != want {
			t.Errorf("format(1234, %q) = %q, %v; want %q", spec, got, err, want)
		}
	}
}
