//go:build !amd64 || purego

package pystr

import "strings"

const useVectors = false

func candidate(s, sub string) int { return strings.Index(s, sub) }
