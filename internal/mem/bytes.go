// Package mem counts bytes. Its arithmetic saturates, so a bound that
// overflows becomes Unbounded and can never wrap to something that fits.
package mem

import (
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"
)

// Bytes is a size. It is never negative.
type Bytes int64

// Units, and the size of what has no known bound.
const (
	KiB       Bytes = 1 << 10
	MiB       Bytes = 1 << 20
	GiB       Bytes = 1 << 30
	TiB       Bytes = 1 << 40
	Unbounded Bytes = math.MaxInt64
)

// Sum adds sizes. A negative one counts as Unbounded.
func Sum(sizes ...Bytes) Bytes {
	var total Bytes
	for _, size := range sizes {
		if size < 0 || size > Unbounded-total {
			return Unbounded
		}
		total += size
	}
	return total
}

// Times multiplies b by n. A negative factor gives Unbounded.
func (b Bytes) Times(n int64) Bytes {
	high, low := bits.Mul64(uint64(b), uint64(n))
	if b < 0 || n < 0 || high != 0 || low > math.MaxInt64 {
		return Unbounded
	}
	return Bytes(low)
}

var units = []struct {
	name string
	size Bytes
}{{"TiB", TiB}, {"GiB", GiB}, {"MiB", MiB}, {"KiB", KiB}}

func (b Bytes) String() string {
	if b == Unbounded {
		return "unbounded"
	}
	for _, unit := range units {
		if b >= unit.size {
			rounded := math.Round(float64(b)/float64(unit.size)*100) / 100
			return strconv.FormatFloat(rounded, 'f', -1, 64) + " " + unit.name
		}
	}
	return strconv.FormatInt(int64(b), 10) + " B"
}

// Parse reads a size such as "4096", "64M", "64MB" or "1.5 GiB". Every unit is
// a power of 1024, as it is for cgroups and container runtimes.
func Parse(text string) (Bytes, error) {
	upper := strings.ToUpper(strings.TrimSpace(text))
	digits := strings.TrimRight(upper, "KMGTIB ")
	suffix := strings.TrimSpace(upper[len(digits):])
	scale, known := Bytes(1), suffix == "" || suffix == "B"
	for _, unit := range units {
		if rest, ok := strings.CutPrefix(suffix, unit.name[:1]); ok && (rest == "" || rest == "B" || rest == "I" || rest == "IB") {
			scale, known = unit.size, true
		}
	}
	number, err := strconv.ParseFloat(digits, 64)
	size := number * float64(scale)
	if inRange := size >= 0 && size < float64(Unbounded); err != nil || !known || !inRange {
		return 0, fmt.Errorf("%q is not a size; write it like 64MiB or 2GiB", text)
	}
	return Bytes(size), nil
}

// Set makes Bytes usable as a command-line flag.
func (b *Bytes) Set(text string) (err error) {
	*b, err = Parse(text)
	return err
}

// Type names the flag's value in help text.
func (*Bytes) Type() string { return "SIZE" }
