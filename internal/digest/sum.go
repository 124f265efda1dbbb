package digest

import (
	"crypto/sha256"
	"hash"
)

// Sum names the bytes that are written to it.
type Sum struct{ hash.Hash }

// NewSum returns the Sum of no bytes.
func NewSum() Sum { return Sum{sha256.New()} }

func (s Sum) String() string { return text(s.Hash) }
