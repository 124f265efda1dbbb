//go:build !purego

package asciiset

import "golang.org/x/sys/cpu"

var useVectors = cpu.X86.HasAVX2 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT

// compact copies bytes that are not dropped, for as long as there is room for eight, unless text is shorter than that.
func compact(room []byte, text string, dropped *Set) (read, written int) {
	if !useVectors {
		return 0, 0
	}
	return compactAVX2(room, text, dropped)
}

//go:noescape
func compactAVX2(room []byte, text string, dropped *Set) (read, written int)
