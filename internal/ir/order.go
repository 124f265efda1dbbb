package ir

import "strings"

// ComparePath is the order of Program.Inputs, for a binary search.
func ComparePath(input Input, path string) int { return strings.Compare(input.Path, path) }
