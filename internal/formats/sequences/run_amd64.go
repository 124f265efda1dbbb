//go:build !purego

package sequences

import "golang.org/x/sys/cpu"

var useVectors = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT

func run(data []byte, within, counted *Set) (n, count int) {
	if len(data) < 32 || !useVectors {
		return runPortable(data, within, counted)
	}
	return runAVX2(data, within, counted)
}

// runAVX2 needs at least 32 bytes.
//
//go:noescape
func runAVX2(data []byte, within, counted *Set) (n, count int)

func countBases(data []byte, b *Bases) (n int) {
	if whole := len(data) &^ 31; useVectors && whole > 0 {
		if n = countBasesAVX2(data[:whole], b); n < whole {
			return n
		}
	}
	return n + countBasesPortable(data[n:], b)
}

// countBasesAVX2 needs whole blocks of 32 bytes, and at least one.
//
//go:noescape
func countBasesAVX2(data []byte, b *Bases) int
