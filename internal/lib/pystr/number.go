package pystr

import (
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode"
)

// MaxDigits is the longest decimal text that CPython converts to or from an int.
const MaxDigits = 4300

// Errors of ParseInt.
var (
	ErrSyntax  = errors.New("invalid literal")
	ErrTooLong = errors.New("too many digits")
)

// numeral trims s and turns the decimal digits of every script into ASCII.
func numeral(s string) string {
	if !IsASCII(s) {
		s = strings.Map(func(r rune) rune {
			switch {
			case r <= unicode.MaxASCII:
				return r
			case Space(r):
				return ' '
			case unicode.IsDigit(r):
				// Digits come in runs of ten that start at zero.
				zero := r
				for unicode.IsDigit(zero - 1) {
					zero--
				}
				return '0' + (r-zero)%10
			}
			return '?'
		}, s)
	}
	return strings.TrimSpace(s)
}

func cutSign(s string) (rest string, negative bool) {
	if s != "" && (s[0] == '-' || s[0] == '+') {
		return s[1:], s[0] == '-'
	}
	return s, false
}

func digit(b byte) bool { return '0' <= b && b <= '9' }

// ParseFloat is float(s).
func ParseFloat(s string) (float64, bool) {
	if _, f, _, ok := ShortNumber(s); ok {
		return f, true
	}
	s = numeral(s)
	for i := range len(s) {
		// Go reads hexadecimal floats, and Python wants a digit on each side of an underscore.
		if s[i]|0x20 == 'x' || s[i] == '_' && (i == 0 || i == len(s)-1 || !digit(s[i-1]) || !digit(s[i+1])) {
			return 0, false
		}
	}
	if rest, _ := cutSign(s); strings.EqualFold(rest, "nan") {
		return math.NaN(), true
	}
	f, err := strconv.ParseFloat(strings.ReplaceAll(s, "_", ""), 64)
	return f, err == nil || errors.Is(err, strconv.ErrRange)
}

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// ShortNumber reads up to 15 digits, for which one division rounds correctly. N is the number if it has no point, and so is whole.
func ShortNumber(s string) (n int64, f float64, whole, ok bool) {
	s, negative := cutSign(s)
	if s == "" || s == "." || len(s) > 15 {
		return 0, 0, false, false
	}
	point := -1
	for i := range len(s) {
		switch {
		case digit(s[i]):
			n = n*10 + int64(s[i]-'0')
		case s[i] == '.' && point < 0:
			point = i
		default:
			return 0, 0, false, false
		}
	}
	if f = float64(n); point >= 0 {
		f /= powersOfTen[len(s)-point-1]
	}
	if negative {
		n, f = -n, -f
	}
	return n, f, point < 0, true
}

// ParseInt is int(s, base) for a base of 0 or 2 to 36. The big result is nil if
// the number fits the small one.
func ParseInt(s string, base int) (int64, *big.Int, error) {
	if base == 10 && len(s) <= 18 {
		if n, err := strconv.ParseInt(s, 10, 64); err == nil {
			return n, nil, nil
		}
	}
	s, negative := cutSign(numeral(s))
	if named := prefixBase(s); named != 0 && (base == 0 || base == named) {
		base, s = named, strings.TrimPrefix(s[2:], "_")
	} else if base == 0 {
		if base = 10; strings.HasPrefix(s, "0") && strings.Trim(s, "0_") != "" {
			return 0, nil, ErrSyntax
		}
	}
	if s == "" || strings.ContainsAny(s[:1], "+-_") || strings.HasSuffix(s, "_") || strings.Contains(s, "__") {
		return 0, nil, ErrSyntax
	}
	s = strings.ReplaceAll(s, "_", "")
	if len(s) > MaxDigits {
		return 0, nil, ErrTooLong
	}
	n, ok := new(big.Int).SetString(s, base)
	if !ok {
		return 0, nil, ErrSyntax
	}
	if negative {
		n.Neg(n)
	}
	if n.IsInt64() {
		return n.Int64(), nil, nil
	}
	return 0, n, nil
}

func prefixBase(s string) int {
	if len(s) >= 2 && s[0] == '0' {
		switch s[1] {
		case 'x', 'X':
			return 16
		case 'o', 'O':
			return 8
		case 'b', 'B':
			return 2
		}
	}
	return 0
}

// Round is round(x, digits): the exact value of x, rounded half to even in
// decimal. It is infinite where CPython raises OverflowError.
func Round(x float64, digits int) float64 {
	switch {
	case math.IsNaN(x) || math.IsInf(x, 0) || digits > 323:
		return x
	case digits < -308:
		return math.Copysign(0, x)
	case digits >= 0:
		var buffer [32]byte
		rounded, _ := strconv.ParseFloat(string(strconv.AppendFloat(buffer[:0], x, 'f', digits, 64)), 64)
		return rounded
	}
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(-digits)), nil)
	exact := new(big.Rat).SetFloat64(x)
	units := DivideToEven(exact.Num(), new(big.Int).Mul(exact.Denom(), unit))
	rounded, _ := new(big.Rat).SetInt(units.Mul(units, unit)).Float64()
	return math.Copysign(rounded, x)
}

// DivideToEven is n/d rounded half to even, for a positive d.
func DivideToEven(n, d *big.Int) *big.Int {
	quotient, rest := new(big.Int).DivMod(n, d, new(big.Int))
	if half := rest.Lsh(rest, 1).Cmp(d); half > 0 || half == 0 && quotient.Bit(0) == 1 {
		quotient.Add(quotient, big.NewInt(1))
	}
	return quotient
}
