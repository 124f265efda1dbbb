package decimal

import (
	"math/big"
	"strconv"
	"strings"

	"github.com/skilleffect/skilleffect/internal/vm"
)

// maxDigits bounds coefficients and exponents, far inside the context's own limits.
const maxDigits = 2000

// number is a finite Decimal: digits × 10^exponent. It is immutable, and zero has a sign.
type number struct {
	negative bool
	digits   *big.Int
	exponent int
}

func power(n int) *big.Int {
	if n > 18 {
		return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil)
	}
	p := int64(1)
	for range n {
		p *= 10
	}
	return big.NewInt(p)
}

func length(n *big.Int) int {
	if !n.IsUint64() {
		return len(n.String())
	}
	count := 1
	for rest := n.Uint64(); rest >= 10; rest /= 10 {
		count++
	}
	return count
}

func signed(n *big.Int, exponent int) number {
	return number{n.Sign() < 0, new(big.Int).Abs(n), exponent}
}

func (d number) checked(t *vm.Thread) number {
	if d.exponent > maxDigits || d.exponent < -maxDigits || d.digits.BitLen() > 3*maxDigits {
		t.Abstain("a Decimal with more than about %d digits, or such an exponent, is not supported", maxDigits)
	}
	return d
}

// at is d's signed digits at an exponent that is not above its own.
func (d number) at(exponent int) *big.Int {
	n := new(big.Int).Set(d.digits)
	if exponent < d.exponent {
		n.Mul(n, power(d.exponent-exponent))
	}
	if d.negative {
		n.Neg(n)
	}
	return n
}

func (d number) exact() *big.Rat {
	low := min(d.exponent, 0)
	return new(big.Rat).SetFrac(d.at(low), power(-low))
}

// rescaled is d at another exponent, rounded if that drops digits.
func (d number) rescaled(exponent int, rounding string) number {
	if exponent <= d.exponent {
		return number{d.negative, new(big.Int).Mul(d.digits, power(d.exponent-exponent)), exponent}
	}
	unit := power(exponent - d.exponent)
	kept, dropped := new(big.Int).QuoRem(d.digits, unit, new(big.Int))
	inexact, half := dropped.Sign() != 0, dropped.Lsh(dropped, 1).Cmp(unit)
	var up bool
	switch rounding {
	case "ROUND_HALF_EVEN":
		up = half > 0 || half == 0 && kept.Bit(0) == 1
	case "ROUND_HALF_UP":
		up = half >= 0
	case "ROUND_HALF_DOWN":
		up = half > 0
	case "ROUND_UP":
		up = inexact
	case "ROUND_CEILING", "ROUND_FLOOR":
		up = inexact && d.negative == (rounding == "ROUND_FLOOR")
	}
	if up {
		kept.Add(kept, big.NewInt(1))
	}
	return number{d.negative, kept, exponent}
}

// fitted rounds d to the context's precision. A carry adds a digit, which is a zero.
func (c *context) fitted(t *vm.Thread, d number) number {
	for excess := length(d.digits) - c.precision; excess > 0; excess = length(d.digits) - c.precision {
		d = d.rescaled(d.exponent+excess, c.rounding)
	}
	return d.checked(t)
}

// trimmed drops trailing zeros, up to an exponent.
func (d number) trimmed(limit int) number {
	for ten := big.NewInt(10); d.exponent < limit; d.exponent++ {
		shorter, last := new(big.Int).QuoRem(d.digits, ten, new(big.Int))
		if last.Sign() != 0 {
			break
		}
		d.digits = shorter
	}
	return d
}

func (c *context) add(t *vm.Thread, a, b number) number {
	low := min(a.exponent, b.exponent)
	sum := a.at(low)
	sum.Add(sum, b.at(low))
	negative := sum.Sign() < 0 || sum.Sign() == 0 && (a.negative && b.negative || a.negative != b.negative && c.rounding == "ROUND_FLOOR")
	return c.fitted(t, number{negative, sum.Abs(sum), low})
}

func (c *context) divide(t *vm.Thread, a, b number) number {
	if b.digits.Sign() == 0 && a.digits.Sign() == 0 {
		signal(t, invalidOperation, divisionUndefined)
	} else if b.digits.Sign() == 0 {
		signal(t, divisionByZero, divisionByZero)
	}
	// With two digits to spare, one more stands for all that is left over.
	ideal, shift := a.exponent-b.exponent, max(length(b.digits)-length(a.digits)+c.precision+2, 0)
	digits, left := new(big.Int).QuoRem(new(big.Int).Mul(a.digits, power(shift)), b.digits, new(big.Int))
	digits.Mul(digits, big.NewInt(10)).Add(digits, big.NewInt(int64(left.Sign())))
	return c.fitted(t, number{a.negative != b.negative, digits, ideal - shift - 1}.trimmed(ideal))
}

// parse reads what Decimal(text) does, and abstains on what is not a finite number in ASCII.
func parse(t *vm.Thread, text string) number {
	s := strings.ReplaceAll(strings.Trim(text, " \t\n\r\f\v"), "_", "")
	var d number
	if s != "" && (s[0] == '-' || s[0] == '+') {
		d.negative, s = s[0] == '-', s[1:]
	}
	lower := strings.ToLower(s)
	unusual := func(c rune) bool { return c < ' ' || c > '~' }
	if strings.ContainsFunc(s, unusual) || len(s) > maxDigits || strings.Contains(lower, "nan") || strings.HasPrefix(lower, "inf") {
		t.Abstain("Decimal(%.40q) is not supported", text)
	}
	mantissa, exponent, scientific := strings.Cut(lower, "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits, valid := whole+fraction, func(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }
	if unsigned := strings.TrimLeft(exponent, "+-"); !valid(digits) || scientific && (!valid(unsigned) || len(exponent) > len(unsigned)+1) {
		signal(t, invalidOperation, conversionSyntax)
	}
	if n, err := strconv.ParseUint(digits, 10, 64); err == nil {
		d.digits = new(big.Int).SetUint64(n)
	} else {
		d.digits, _ = new(big.Int).SetString(digits, 10)
	}
	if scientific {
		n, _ := strconv.ParseInt(exponent, 10, 32) // it saturates
		d.exponent = int(n)
	}
	d.exponent -= len(fraction)
	return d.checked(t)
}

// plain is the digits before and after the point, without an exponent.
func (d number) plain() (whole, fraction string) {
	text := d.digits.String()
	if d.exponent >= 0 {
		return d.rescaled(0, "").digits.String(), ""
	}
	text = strings.Repeat("0", max(1-d.exponent-len(text), 0)) + text
	return text[:len(text)+d.exponent], "." + text[len(text)+d.exponent:]
}

// parts is plain, or else the scientific form where str() uses that.
func (d number) parts() (whole, rest string) {
	text := d.digits.String()
	adjusted := d.exponent + len(text) - 1
	if d.exponent <= 0 && adjusted >= -6 {
		return d.plain()
	}
	if rest = "E" + strconv.Itoa(adjusted); adjusted >= 0 {
		rest = "E+" + rest[1:]
	}
	if len(text) > 1 {
		rest = "." + text[1:] + rest
	}
	return text[:1], rest
}
