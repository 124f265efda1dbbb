//go:build !amd64 || purego

package asciiset

func compact([]byte, string, *Set) (read, written int) { return 0, 0 }
