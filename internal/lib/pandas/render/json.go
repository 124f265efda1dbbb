package render

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// JSONPrecision is to_json's default double_precision.
const JSONPrecision = 10

// AppendJSONFloat appends x as to_json writes it with 0 to 15 decimals. The
// fraction is scaled in floating point, so it is not always correctly rounded.
func AppendJSONFloat(dst []byte, x float64, precision int) []byte {
	size := math.Abs(x)
	switch {
	case math.IsNaN(x) || math.IsInf(x, 0):
		return append(dst, "null"...)
	case size > 1e16 || size != 0 && size < 1e-15:
		return strconv.AppendFloat(dst, x, 'g', max(precision, 1), 64)
	case x < 0:
		dst = append(dst, '-')
	}
	scale := math.Pow10(precision)
	whole := uint64(size)
	scaled := float64((size - float64(whole)) * scale)
	fraction := uint64(scaled)
	if rest := scaled - float64(fraction); rest > 0.5 || rest == 0.5 && (fraction == 0 || fraction&1 == 1) {
		fraction++
	}
	if float64(fraction) >= scale {
		whole, fraction = whole+1, 0
	}
	dst = strconv.AppendUint(dst, whole, 10)
	switch {
	case precision == 0:
		return dst
	case fraction == 0:
		return append(dst, ".0"...)
	}
	// Adding the scale keeps the leading zeros, and its 1 becomes the point.
	point := len(dst)
	dst = strconv.AppendUint(dst, fraction+uint64(scale), 10)
	dst[point] = '.'
	for dst[len(dst)-1] == '0' {
		dst = dst[:len(dst)-1]
	}
	return dst
}

// AppendJSONString appends valid UTF-8 as to_json quotes it.
func AppendJSONString(dst []byte, s string, forceASCII bool) []byte {
	const special, escaped = "\"\\/\b\f\n\r\t", `"\/bfnrt`
	dst = append(dst, '"')
	for _, r := range s {
		switch i := strings.IndexRune(special, r); {
		case i >= 0:
			dst = append(dst, '\\', escaped[i])
		case r >= ' ' && (r < utf8.RuneSelf || !forceASCII):
			dst = utf8.AppendRune(dst, r)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				dst = fmt.Appendf(dst, `\u%04x`, unit)
			}
		}
	}
	return append(dst, '"')
}
