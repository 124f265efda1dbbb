package chunked

import "golang.org/x/sys/cpu"

//go:noescape
func reduceLanesAVX2(l *lanes, values *float32, n int)

//go:noescape
func widenAVX2(dst *float64, src *float32, n int)

// reduceLanes takes a positive multiple of eight values.
func reduceLanes(l *lanes, values []float32) {
	if cpu.X86.HasAVX2 {
		reduceLanesAVX2(l, &values[0], len(values))
	} else {
		reduceLanesPortably(l, values)
	}
}

// WidenSingles converts src into dst, which is as long.
func WidenSingles(dst []float64, src []float32) {
	done := 0
	if cpu.X86.HasAVX2 && len(src) >= 8 {
		done = len(src) &^ 7
		widenAVX2(&dst[:done][0], &src[0], done)
	}
	convert(dst, src, done, done, loop{len(src) - done, 1, 1})
}
