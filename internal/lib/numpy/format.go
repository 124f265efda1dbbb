package numpy

import (
	"math"
	"strconv"
	"strings"

	"github.com/skilleffect/skilleffect/internal/vm"
)

// FloatStr is str() of a scalar of a float dtype.
func FloatStr(t *vm.Thread, d Dtype, x float64) string {
	if d == Float64 || x == 0 || !isFinite(x) {
		return vm.Repr(t, vm.Float(x))
	}
	if size := math.Abs(x); size < 1e-4 || size >= 1e6 {
		return strconv.FormatFloat(x, 'e', -1, 32)
	}
	text := strconv.FormatFloat(x, 'f', -1, 32)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

func isFinite(x float64) bool { return x-x == 0 }

// printOptions are what set_printoptions sets.
type printOptions struct {
	// precision is the most decimals that an array shows.
	precision, width int
	// suppress keeps small numbers out of exponent notation.
	suppress bool
}

type printOptionsKey struct{}

func printOptionsOf(t *vm.Thread) *printOptions {
	return vm.Local(t, printOptionsKey{}, func() *printOptions { return &printOptions{precision: 8, width: 75} })
}

func setPrintOptions(t *vm.Thread, args vm.Args) vm.Value {
	o := printOptionsOf(t)
	*o = printOptions{args.Int(t, 0, o.precision), args.Int(t, 1, o.width), args.Bool(t, 2, o.suppress)}
	if o.precision < 1 || o.precision > 20 || o.width < 20 {
		t.Abstain("set_printoptions is supported with a precision from 1 to 20 and a line of 20 or more")
	}
	return vm.None
}

// digits is a finite number cut at its point and its exponent.
type digits struct{ whole, fraction, exponent string }

func cut(text string) (d digits) {
	text, d.exponent, _ = strings.Cut(text, "e")
	d.whole, d.fraction, _ = strings.Cut(text, ".")
	return d
}

// shortDigits returns the shortest digits that identify x, rounded if they pass the precision.
func shortDigits(x float64, verb byte, d Dtype, precision int) digits {
	short := cut(strconv.FormatFloat(x, verb, -1, 8*d.Size()))
	if len(short.fraction) > precision {
		short = cut(strconv.FormatFloat(x, verb, precision, 64))
		short.fraction = strings.TrimRight(short.fraction, "0")
	}
	return short
}

// needsExponent tells whether the values are too large, small or far apart for plain notation.
func needsExponent(values []float64, d Dtype, suppress bool) bool {
	least, greatest := math.Inf(1), 0.0
	for _, x := range values {
		if size := math.Abs(x); size != 0 && isFinite(x) {
			least, greatest = min(least, size), max(greatest, size)
		}
	}
	if d == Float32 {
		return greatest >= 1e6 || !suppress && (float32(least) < 1e-4 || float32(greatest/least) > 1000)
	}
	return greatest >= 1e8 || !suppress && (least < 1e-4 || greatest/least > 1000)
}

// formatFloats writes the shown elements of an array with their points aligned.
func formatFloats(t *vm.Thread, values []float64, d Dtype) []string {
	verb, options := byte('f'), printOptionsOf(t)
	if needsExponent(values, d, options.suppress) {
		verb = 'e'
	}
	parts := make([]digits, len(values))
	var whole, fraction, exponent, special int
	for i, x := range values {
		if !isFinite(x) {
			special = max(special, len(FloatStr(t, d, x)))
			continue
		}
		p := shortDigits(x, verb, d, options.precision)
		parts[i] = p
		whole, fraction, exponent = max(whole, len(p.whole)), max(fraction, len(p.fraction)), max(exponent, len(p.exponent))
	}
	width := whole + 1 + fraction
	if verb == 'e' {
		width += 1 + exponent
	}
	width = max(width, special)
	texts := make([]string, len(values))
	for i, p := range parts {
		switch {
		case !isFinite(values[i]):
			texts[i] = FloatStr(t, d, values[i])
		case verb == 'f':
			texts[i] = p.whole + "." + p.fraction + spaces(fraction-len(p.fraction))
		default:
			// A short mantissa is filled with its true digits, not with zeros.
			if len(p.fraction) < fraction {
				p = cut(strconv.FormatFloat(values[i], 'e', fraction, 64))
			}
			texts[i] = p.whole + "." + p.fraction + "e" + p.exponent[:1] + strings.Repeat("0", exponent-len(p.exponent)) + p.exponent[1:]
		}
		texts[i] = spaces(width-len(texts[i])) + texts[i]
	}
	return texts
}

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }
