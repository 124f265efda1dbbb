//go:build !purego

package asciiset

import "golang.org/x/sys/cpu"

var useVectors = cpu.X86.HasAVX2 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT

// useCompress says that one instruction can drop any of 64 bytes.
var useCompress = useVectors && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VBMI2

// compact copies bytes that are not dropped. It may leave the last few, and those that do not fit, to its caller.
func compact(room []byte, text string, dropped *Set) (read, written int) {
	if !useVectors {
		return 0, 0
	} else if useCompress {
		return compactAVX512(room, text, dropped)
	}
	return compactAVX2(room, text, dropped)
}

//go:noescape
func compactAVX2(room []byte, text string, dropped *Set) (read, written int)

//go:noescape
func compactAVX512(room []byte, text string, dropped *Set) (read, written int)
