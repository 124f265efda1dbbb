//go:build !purego

package engine

import "golang.org/x/sys/cpu"

// useVectors is a variable so that tests can compare both ways on one machine.
var useVectors = cpu.X86.HasAVX2

// Each function here works on groups of four values from the first on, and returns how many values that covers.

// codeGroups is how many groups can be loaded or stored, as 16 bytes each, within the codes of n values.
func codeGroups(p packing, n int) int {
	if width := int(p.width); useVectors && n*width >= 16 {
		return (n*width-16)/(4*width) + 1
	}
	return 0
}

func vectorPackInts(p packing, out []byte, values []int64) int {
	groups := codeGroups(p, len(values))
	if groups > 0 {
		packIntsAVX2(&out[0], &values[0], groups, int(p.width), p.base)
	}
	return groups * 4
}

func vectorPackFloats(p packing, out []byte, values []float64) (done int, fits bool) {
	groups := codeGroups(p, len(values))
	if groups == 0 {
		return 0, true
	}
	var discarded [16]byte
	to, stride := &discarded[0], 0
	if out != nil {
		to, stride = &out[0], 4*int(p.width)
	}
	return groups * 4, packFloatsAVX2(to, &values[0], groups, int(p.width), p.base, stride, powersOfTen[p.decimals])
}

func vectorUnpackInts(p packing, out []int64, codes []byte) int {
	groups := codeGroups(p, len(out))
	if groups > 0 {
		unpackIntsAVX2(&out[0], &codes[:len(out)*int(p.width)][0], groups, int(p.width), p.base)
	}
	return groups * 4
}

func vectorUnpackFloats(p packing, out []float64, codes []byte) int {
	groups := codeGroups(p, len(out))
	if groups > 0 {
		unpackFloatsAVX2(&out[0], &codes[:len(out)*int(p.width)][0], groups, int(p.width), p.base, powersOfTen[p.decimals])
	}
	return groups * 4
}

func vectorSpread(s *floatSpread, values []float64) int {
	if !useVectors || len(values) < 4 {
		return 0
	}
	var lanes [2][4]float64
	nans, zeros := spreadAVX2(&values[0], len(values)/4, &lanes)
	for i := range 4 {
		s.least, s.greatest = min(s.least, lanes[0][i]), max(s.greatest, lanes[1][i])
	}
	s.nans, s.negativeZeros = s.nans+nans, s.negativeZeros|zeros
	return len(values) &^ 3
}

func vectorZeroNaNs(out, values []float64) (done, nans int) {
	if !useVectors || len(values) < 4 {
		return 0, 0
	}
	return len(values) &^ 3, zeroNaNsAVX2(&out[:len(values)][0], &values[0], len(values)/4)
}

func vectorArithmetic(op operation, out, a, b []float64) int {
	if !useVectors || len(out) < 4 {
		return 0
	}
	arithmeticAVX2(op, &out[0], &a[:len(out)][0], &b[:len(out)][0], len(out)/4)
	return len(out) &^ 3
}

func vectorRoundToSingles(values []float64) int {
	if !useVectors || len(values) < 4 {
		return 0
	}
	roundToSinglesAVX2(&values[0], len(values)/4)
	return len(values) &^ 3
}

//go:noescape
func roundToSinglesAVX2(values *float64, groups int)

// vectorCompare takes the bytes of integers or floats, and covers groups of eight.
// Op is Equal, Less or LessEqual, or for floats NotEqual.
func vectorCompare(op Comparison, floats bool, out []bool, a, b []byte) int {
	if !useVectors || len(out) < 8 {
		return 0
	}
	compareAVX2(&out[0], &a[:8*len(out)][0], &b[:8*len(out)][0], len(out)/8, op, floats)
	return len(out) &^ 7
}

//go:noescape
func compareAVX2(out *bool, a, b *byte, groups int, op Comparison, floats bool)

//go:noescape
func arithmeticAVX2(op operation, out, a, b *float64, groups int)

//go:noescape
func packIntsAVX2(out *byte, values *int64, groups, width int, base int64)

//go:noescape
func packFloatsAVX2(out *byte, values *float64, groups, width int, base int64, stride int, scale float64) (fits bool)

//go:noescape
func unpackIntsAVX2(out *int64, codes *byte, groups, width int, base int64)

//go:noescape
func unpackFloatsAVX2(out *float64, codes *byte, groups, width int, base int64, scale float64)

// spreadAVX2 leaves the least value of each lane in lanes[0], and the greatest in lanes[1].
//
//go:noescape
func spreadAVX2(values *float64, groups int, lanes *[2][4]float64) (nans, negativeZeros int64)

//go:noescape
func zeroNaNsAVX2(out, values *float64, groups int) (nans int)
