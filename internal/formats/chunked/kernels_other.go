//go:build !amd64

package chunked

func reduceLanes(l *lanes, values []float32) { reduceLanesPortably(l, values) }

// WidenSingles converts src into dst, which is as long.
func WidenSingles(dst []float64, src []float32) { convert(dst, src, 0, 0, loop{len(src), 1, 1}) }
