// Package pymath computes on floats with the bits that CPython gives on glibc.
package pymath

import "math"

// DivMod is divmod(x, y) for a y that is not zero.
func DivMod(x, y float64) (quotient, remainder float64) {
	remainder = math.Mod(x, y)
	exact := (x - remainder) / y
	if remainder == 0 {
		remainder = math.Copysign(0, y)
	} else if (y < 0) != (remainder < 0) {
		remainder += y
		exact--
	}
	if exact == 0 {
		return math.Copysign(0, x/y), remainder
	}
	if quotient = math.Floor(exact); exact-quotient > 0.5 {
		quotient++
	}
	return quotient, remainder
}
