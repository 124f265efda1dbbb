//go:build !purego

package pystr

import "golang.org/x/sys/cpu"

var useVectors = cpu.X86.HasAVX2 && cpu.X86.HasBMI1

// candidate returns the first place where four bytes of sub match, its first and last among them, or -1.
// Sub is not empty, and fits in s at probeWidth places or more.
//
//go:noescape
func candidate(s, sub string) int
