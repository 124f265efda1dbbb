package chunked

import "golang.org/x/sys/cpu"

// useVectors is a variable so that tests can compare both ways on one machine.
var useVectors = cpu.X86.HasAVX2

// Each function here works on whole groups of values from the first on, and returns how many values that covers.

// covered rounds n down to a multiple of a power of two, or to none if there are no vectors.
func covered(n, group int) int {
	if !useVectors {
		return 0
	}
	return n &^ (group - 1)
}

func vectorReduceSingles(l *singleLanes, values []float32) int {
	n := covered(len(values), 8)
	if n > 0 {
		reduceSinglesAVX2(l, &values[0], n)
	}
	return n
}

func vectorReduceDoubles(l *doubleLanes, values []float64) int {
	n := covered(len(values), 8)
	if n > 0 {
		reduceDoublesAVX2(l, &values[0], n)
	}
	return n
}

func vectorReduceInts(sums, least, greatest *[8]int64, values []int64) int {
	n := covered(len(values), 8)
	if n > 0 {
		reduceIntsAVX2(sums, least, greatest, &values[0], n)
	}
	return n
}

func vectorWidenSingles(dst []float64, src []float32) int {
	n := covered(len(src), 8)
	if n > 0 {
		widenSinglesAVX2(&dst[:n][0], &src[0], n)
	}
	return n
}

func vectorWidenInts(dst []int64, src []byte, item Item) int {
	n := covered(len(dst), 4)
	if n > 0 {
		widenIntsAVX2(&dst[0], &src[:n*item.Size][0], n, item.Size, item.Kind == Int)
	}
	return n
}

func vectorInterleave(dst, src []byte, size, stride int) int {
	n := covered(len(dst)/size, 16)
	if n > 0 {
		interleaveAVX2(&dst[0], &src[:(size-1)*stride+n][0], n, size, stride)
	}
	return n
}

func vectorTransposeBits(words []uint64) int {
	n := covered(len(words), 4)
	if n > 0 {
		transposeBitsAVX2(&words[0], n)
	}
	return n
}

//go:noescape
func reduceSinglesAVX2(l *singleLanes, values *float32, n int)

//go:noescape
func reduceDoublesAVX2(l *doubleLanes, values *float64, n int)

//go:noescape
func reduceIntsAVX2(sums, least, greatest *[8]int64, values *int64, n int)

//go:noescape
func widenSinglesAVX2(dst *float64, src *float32, n int)

//go:noescape
func widenIntsAVX2(dst *int64, src *byte, n, size int, signed bool)

//go:noescape
func interleaveAVX2(dst, src *byte, n, size, stride int)

//go:noescape
func transposeBitsAVX2(words *uint64, n int)
