package libm

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
)

func unary(f func(float64) float64) func(x, y float64) float64 {
	return func(x, _ float64) float64 { return f(x) }
}

// Each line of the fixture holds a function, its arguments and CPython's result
// on glibc 2.36, which is itself misrounded at times.
func TestAgreesWithGlibc(t *testing.T) {
	functions := map[string]func(x, y float64) float64{
		"exp": unary(Exp), "log": unary(Log), "log2": unary(Log2), "log10": unary(Log10), "log1p": unary(Log1p),
		"expm1": unary(Expm1), "tanh": unary(Tanh), "sin": unary(Sin), "cos": unary(Cos), "tan": unary(Tan),
		"atan": unary(Atan), "asin": unary(Asin), "acos": unary(Acos), "atan2": Atan2, "pow": Pow,
		"hypot": func(x, y float64) float64 { return Hypot(x, y) },
	}
	fixture, err := os.ReadFile("testdata/glibc.txt")
	if err != nil {
		t.Fatal(err)
	}
	cases, misses := map[string]int{}, map[string]int{}
	for line := range strings.Lines(string(fixture)) {
		var name string
		var x, y, want float64
		if _, err := fmt.Sscan(line, &name, &x, &y, &want); err != nil {
			t.Fatal(err)
		}
		cases[name]++
		if got := functions[name](x, y); got != want {
			misses[name]++
			if !(math.Abs(got-want) <= math.Abs(want)*0x1p-51) {
				t.Errorf("%s(%v, %v) = %v, want %v", name, x, y, got, want)
			}
		}
	}
	for name := range functions {
		allowed := cases[name] / 100
		if name == "log1p" || name == "expm1" || name == "tanh" {
			allowed = cases[name] / 5 // glibc is up to 0.8 units off in these
		}
		if name == "pow" || name == "exp" {
			allowed = 0
		}
		t.Logf("%s: %d of %d differ", name, misses[name], cases[name])
		if cases[name] == 0 || misses[name] > allowed {
			t.Errorf("%s differs too often", name)
		}
	}
}

func TestExactCases(t *testing.T) {
	for n := range 23 {
		if got := Pow(10, float64(n)); got != math.Pow10(n) || Log10(got) != float64(n) {
			t.Errorf("10**%d = %v, whose logarithm is %v", n, got, Log10(got))
		}
	}
	for n := -1074; n < 1024; n++ {
		if got := Pow(2, float64(n)); got != math.Ldexp(1, n) || Log2(got) != float64(n) {
			t.Errorf("2**%d = %v, whose logarithm is %v", n, got, Log2(got))
		}
	}
}
