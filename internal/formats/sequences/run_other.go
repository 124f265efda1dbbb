//go:build !amd64 || purego

package sequences

func run(data []byte, within, counted *Set) (n, count int) { return runPortable(data, within, counted) }

func countBases(data []byte, b *Bases) int { return countBasesPortable(data, b) }
