//go:build !purego

package asciiset

import "testing"

func TestAppendOthersWithNarrowVectors(t *testing.T) {
	defer func(was bool) { useCompress = was }(useCompress)
	useCompress = false
	TestAppendOthersStaysInsideItsRoom(t)
}
