package json

import (
	"math"
	"strconv"
	"strings"

	"github.com/skilleffect/skilleffect/internal/vm"
)

const (
	// ujsonDecimals is how many digits after the point pandas' parser reads.
	ujsonDecimals = 15
	// exactPower is the last power of ten that a float64 holds.
	exactPower = 22
	// refill is how many characters of an array are read at a time.
	refill = 64 << 10
	// longestRecord stops a malformed array from being gathered whole.
	longestRecord = 8 << 20
)

// ujsonNumber converts a valid number as pandas' parser does, which does not round to the nearest float.
func ujsonNumber(t *vm.Thread, text string) vm.Value {
	digits, power, scaled := text, "0", false
	if at := strings.IndexAny(text, "eE"); at >= 0 {
		digits, power, scaled = text[:at], text[at+1:], true
	}
	whole, fraction, _ := strings.Cut(digits, ".")
	n, err := strconv.ParseInt(whole, 10, 64)
	exponent, _ := strconv.Atoi(power) // out of range, it is the nearest int
	if err != nil || n == math.MinInt64 || exponent < -exactPower || exponent > exactPower {
		t.Abstain("read_json of the number %.40s is not supported", text)
	}
	if fraction == "" && !scaled {
		return vm.Int(n)
	}
	fraction = fraction[:min(len(fraction), ujsonDecimals)]
	parts, _ := strconv.ParseInt("0"+fraction, 10, 64)
	x := (math.Abs(float64(n)) + float64(float64(parts)*math.Pow10(-len(fraction)))) * math.Pow10(exponent)
	if text[0] == '-' {
		x = -x
	}
	return vm.Float(x)
}

// UjsonArray returns the objects of the array in a text, as pandas reads them, or nil
// if the text holds something else. It holds little more than one of them as text.
func UjsonArray(t *vm.Thread, read func(characters int) string) *vm.List {
	d := decoder{Decoder: DecoderOf(t), small: true, ujson: true}
	grow := func() bool {
		rest := d.text[d.at:]
		if len(rest) > longestRecord {
			t.Abstain("a record of the JSON array is not valid, or is longer than %d MiB", longestRecord>>20)
		}
		more := read(max(refill, len(rest)))
		d.text, d.at = rest+more, 0
		return more != ""
	}
	next := func(c byte) bool {
		for more := true; more && d.peek() == 0 && d.at == len(d.text); {
			more = grow()
		}
		return d.peek() == c
	}
	if !next('[') {
		return nil
	}
	values := vm.NewList()
	for more := true; more; more = next(',') {
		if d.at++; !next('{') {
			return nil
		}
		// An object that is cut short never parses, so a failure asks for more text.
		for {
			attempt := d
			var v vm.Value
			raised := t.Try(func() { v = attempt.value() })
			if raised == nil {
				d.at = attempt.at
				values.Append(t, v)
				break
			}
			if !grow() {
				t.Abstain("record %d of the JSON array is not valid", values.Len()+1)
			}
		}
	}
	if !d.take(']') || !next(0) || d.at < len(d.text) {
		return nil
	}
	return values
}
