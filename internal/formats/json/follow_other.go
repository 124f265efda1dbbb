//go:build !amd64 || purego

package json

var useVectors = false

func follow(_ string, at int, from *step, _ []Span, n int) (end int, to *step, count int) {
	return at, from, n
}
