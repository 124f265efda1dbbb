package csv

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
	"sync"
)

// Numbers is the grammar of numbers, as the C parser of pandas reads them.
type Numbers struct {
	Decimal byte
	// Thousands may follow any digit before the point, unless it is 0.
	Thousands byte
}

func isSpace(c byte) bool { return c == ' ' || c-'\t' < 5 }
func isDigit(c byte) bool { return c-'0' < 10 }

func skipSpace(s []byte, i int) int {
	for i < len(s) && isSpace(s[i]) {
		i++
	}
	return i
}

// skipSign passes the space and the sign at i.
func skipSign(s []byte, i int) (next int, negative bool) {
	if i = skipSpace(s, i); i < len(s) && (s[i] == '-' || s[i] == '+') {
		return i + 1, s[i] == '-'
	}
	return i, false
}

// eightDigits returns the number in s[i:i+8], if that is all digits.
func eightDigits(s []byte, i int) (uint64, bool) {
	if i+8 > len(s) {
		return 0, false
	}
	word := binary.LittleEndian.Uint64(s[i:]) ^ '0'*lowBits
	ok := (word+0x76*lowBits|word)&highBits == 0
	word = (word * (10<<8 + 1) >> 8) & 0x00ff00ff00ff00ff
	word = (word * (100<<16 + 1) >> 16) & 0x0000ffff0000ffff
	return word * (10000<<32 + 1) >> 32, ok
}

// maxIntDigits is the most that Python turns into an int.
const maxIntDigits = 4300

// integer parses s. Its traits are 0 if it is not an integer, and the value
// holds for isInt and, as its bits, for isUint.
func (n Numbers) integer(s []byte) (int64, traits) {
	i, negative := skipSign(s, 0)
	if i == len(s) || !isDigit(s[i]) {
		return 0, 0
	}
	var value, overflow uint64
	if eight, ok := eightDigits(s, i); ok {
		value, i = eight, i+8
	}
	for ; i < len(s); i++ {
		if c := s[i]; isDigit(c) && value < 1e18 {
			value = value*10 + uint64(c-'0')
		} else if isDigit(c) {
			high, low := bits.Mul64(value, 10)
			sum, carry := bits.Add64(low, uint64(c-'0'), 0)
			value, overflow = sum, overflow|high|carry
		} else if c != n.Thousands || c == 0 {
			break
		}
	}
	tooLarge := overflow != 0 || value > math.MaxInt64 && (!negative || value > 1<<63)
	switch {
	case tooLarge && (n.Thousands != 0 || len(s) > maxIntDigits || i < len(s) && skipSpace(s, i) == len(s)):
		return 0, isHuge | isOdd
	case skipSpace(s, i) != len(s):
		return 0, 0
	case tooLarge && negative:
		return 0, isHuge | isNegative
	case tooLarge && overflow != 0:
		return 0, isHuge
	case tooLarge:
		return int64(value), isUint
	case negative:
		return -int64(value), isInt | isNegative
	}
	return int64(value), isInt
}

const (
	// maxDigits are read, leading zeros among them, and the rest only scale the number.
	maxDigits = 17
	// exactDigits always fit a float64.
	exactDigits = 15
	maxPower    = 308
)

var smallPowers = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22}

// largePowers are correctly rounded, which those of math.Pow10 are not.
var largePowers = sync.OnceValue(func() []float64 {
	powers := make([]float64, maxPower+1)
	for i := range powers {
		powers[i], _ = strconv.ParseFloat("1e"+strconv.Itoa(i), 64)
	}
	return powers
})

func power(exponent int) float64 {
	if exponent < len(smallPowers) {
		return smallPowers[exponent]
	}
	return largePowers()[exponent]
}

// float parses s as pandas does: digits accumulate in a float64, which is then
// scaled once. That is not correctly rounded past 15 digits. Whole says that s
// has neither a point nor an exponent.
func (n Numbers) float(s []byte) (value float64, whole, ok bool) {
	i, negative := skipSign(s, 0)
	var exact int64
	digits, exponent, whole := 0, 0, true
	for ; i < len(s); i++ {
		digit := s[i] - '0'
		if digit > 9 {
			if !whole || s[i] != n.Decimal {
				break
			}
			whole = false
			if eight, ok := eightDigits(s, i+1); ok && digits+8 <= exactDigits {
				exact, digits, exponent, i = exact*1e8+int64(eight), digits+8, exponent-8, i+8
			}
			continue
		}
		switch {
		case digits < exactDigits:
			exact = exact*10 + int64(digit)
		case digits == exactDigits:
			value = float64(float64(exact)*10) + float64(digit)
		case digits < maxDigits:
			value = float64(value*10) + float64(digit)
		default:
			exponent++
		}
		digits++
		if !whole {
			exponent--
		} else if n.Thousands != 0 && i+1 < len(s) && s[i+1] == n.Thousands {
			i++
		}
	}
	if digits == 0 {
		value, ok = infinity(s)
		return value, false, ok
	}
	if digits <= exactDigits {
		value = float64(exact)
	}
	if negative {
		value = -value
	}
	if i < len(s) && s[i]|0x20 == 'e' {
		written, next := exponentAt(s, i+1)
		if next < 0 {
			return 0, false, false
		}
		i, exponent, whole = next, exponent+written, false
	}
	return scale(value, exponent), whole, skipSpace(s, i) == len(s)
}

// exponentAt reads an exponent, and returns where it ends, or -1.
func exponentAt(s []byte, i int) (exponent, next int) {
	first, negative := skipSign(s, i)
	for next = first; next < len(s) && isDigit(s[next]); next++ {
		exponent = min(exponent*10+int(s[next]-'0'), 1<<40)
	}
	if next == first {
		return 0, -1
	}
	if negative {
		return -exponent, next
	}
	return exponent, next
}

func scale(value float64, exponent int) float64 {
	switch {
	case exponent <= 0 && exponent >= -maxPower:
		return value / power(-exponent)
	case exponent < -2*maxPower, exponent > maxPower && value == 0:
		return 0
	case exponent < 0:
		return value / power(-maxPower-exponent) / power(maxPower)
	case exponent > maxPower:
		return math.Copysign(math.Inf(1), value)
	}
	return value * power(exponent)
}

func infinity(s []byte) (float64, bool) {
	sign := 1
	if len(s) > 0 && (s[0] == '-' || s[0] == '+') {
		if s[0] == '-' {
			sign = -1
		}
		s = s[1:]
	}
	return math.Inf(sign), isWord(s, "inf") || isWord(s, "infinity")
}

func boolean(s []byte) (value, ok bool) {
	value = isWord(s, "true")
	return value, value || isWord(s, "false")
}

// isWord compares s with a lower-case word, ignoring ASCII case only.
func isWord(s []byte, word string) bool {
	if len(s) != len(word) {
		return false
	}
	for i, c := range s {
		if c|0x20 != word[i] {
			return false
		}
	}
	return true
}
