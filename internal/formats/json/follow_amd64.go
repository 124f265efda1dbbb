//go:build !purego

package json

import "golang.org/x/sys/cpu"

// useVectors is a variable so that tests can compare both ways on one machine.
var useVectors = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2

// follow takes as many steps as it can over known literals and plain values, and adds a span
// for each. It stops after the step that closes the object, or before one that it cannot take.
//
//go:noescape
func follow(text string, at int, from *step, room []Span, n int) (end int, to *step, count int)
