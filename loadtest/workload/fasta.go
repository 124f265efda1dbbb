package workload

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
)

func writeReads(path string, random *rand.Rand, scale float64) (answers, error) {
	var bases, strong, longest, withSite int
	var longestID, wanted string
	count := scaled(600_000, scale)
	err := create(path, func(w io.Writer) {
		for i := range count {
			id, sequence := fmt.Sprintf("read%07d", i), make([]byte, 100+random.IntN(301))
			for j := range sequence {
				sequence[j] = "AAATTTGGCC"[random.IntN(10)]
			}
			fmt.Fprintf(w, ">%s lane=%d\n", id, 1+random.IntN(8))
			for line := range slices.Chunk(sequence, 70) {
				fmt.Fprintf(w, "%s\n", line)
			}
			bases += len(sequence)
			strong += bytes.Count(sequence, []byte("G")) + bytes.Count(sequence, []byte("C"))
			if len(sequence) > longest {
				longest, longestID = len(sequence), id
			}
			if bytes.Contains(sequence, []byte("GAATTC")) {
				withSite++
			}
			if id == "read0000123" {
				wanted = string(sequence)
			}
		}
	})
	return answers{
		"gc":      float64(strong) / float64(bases),
		"lengths": map[string]any{"reads": count, "bases": bases, "longest": longestID},
		"motif":   withSite,
		"lookup":  map[string]any{"reads": count, "sequence": wanted},
	}, err
}
