//go:build !amd64

package chunked

var useVectors = false

func vectorReduceSingles(*singleLanes, []float32) int   { return 0 }
func vectorReduceDoubles(*doubleLanes, []float64) int   { return 0 }
func vectorReduceInts(_, _, _ *[8]int64, _ []int64) int { return 0 }
func vectorWidenSingles([]float64, []float32) int       { return 0 }
func vectorWidenInts([]int64, []byte, Item) int         { return 0 }
func vectorInterleave(_, _ []byte, _, _ int) int        { return 0 }
func vectorTransposeBits([]uint64) int                  { return 0 }
