package engine

import "math"

// packing stores each value of a chunk as a short code, because scratch is far
// slower than arithmetic. The largest code of its width means missing.
//
// An integer is base + code. A float is that over 10^decimals. A string is an
// entry of its spool's dictionary.
type packing struct {
	base     int64
	width    uint8 // up to 4; 0 if the chunk is plain
	decimals uint8
}

var powersOfTen = [...]float64{1, 10, 100, 1e3, 1e4, 1e5, 1e6}

func (p packing) holds(low, high int64) bool {
	return low > high || (low >= p.base && uint64(high)-uint64(p.base) < 1<<(8*p.width)-1)
}

// packingFor returns current if it holds [low, high], or else the narrowest
// packing that does with room to spare on both sides.
func packingFor(current packing, low, high int64, decimals uint8) packing {
	if current.width > 0 && current.decimals == decimals && current.holds(low, high) {
		return current
	}
	if low > high {
		low, high = 0, 0
	}
	for width := uint8(1); width <= 4; width++ {
		room := int64(1) << (8 * width)
		p := packing{low - room/8, width, decimals}
		if low >= 0 {
			p.base = max(p.base, 0)
		}
		if p.holds(low, high) && p.holds(low, high+room/4) {
			return p
		}
	}
	return packing{}
}

// scaled is x * scale to the nearest integer, if that is below 2^51.
func scaled(x, scale float64) int64 {
	const magic = 3 << 51
	return int64(math.Float64bits(float64(x*scale)+magic) - math.Float64bits(magic))
}

// maxScaled keeps every code of a float where scaled is exact.
const maxScaled = 1 << 50

// floatPacking returns current if it holds all values, or else one that does, if any.
func floatPacking(current packing, values []float64) packing {
	if current.width > 0 && current.packFloats(nil, values) {
		return current
	}
	spread := noFloats()
	spread.add(values)
	for decimals := current.decimals; int(decimals) < len(powersOfTen); decimals++ {
		scale := powersOfTen[decimals]
		low, high := int64(0), int64(0)
		if spread.least <= spread.greatest {
			if max(-spread.least, spread.greatest)*scale >= maxScaled {
				break
			}
			low, high = scaled(spread.least, scale), scaled(spread.greatest, scale)
		}
		p := packingFor(packing{}, low, high, decimals)
		if p.width == 0 {
			break
		}
		// Too few decimals show within a few values.
		if p.packFloats(nil, values[:min(len(values), 64)]) && p.packFloats(nil, values) {
			return p
		}
	}
	return packing{}
}
