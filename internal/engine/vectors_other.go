//go:build !amd64 || purego

package engine

var useVectors = false

func vectorPackInts(packing, []byte, []int64) int                   { return 0 }
func vectorPackFloats(packing, []byte, []float64) (int, bool)       { return 0, true }
func vectorUnpackInts(packing, []int64, []byte) int                 { return 0 }
func vectorUnpackFloats(packing, []float64, []byte) int             { return 0 }
func vectorSpread(*floatSpread, []float64) int                      { return 0 }
func vectorZeroNaNs(_, _ []float64) (done, nans int)                { return 0, 0 }
func vectorArithmetic(_ operation, _, _, _ []float64) int           { return 0 }
func vectorCompare(_ Comparison, _ bool, _ []bool, _, _ []byte) int { return 0 }
func vectorRoundToSingles([]float64) int                            { return 0 }
