//go:build !amd64 || purego

package sequences

func run(data []byte, within, counted *Set) (n, count int) { return runPortable(data, within, counted) }
