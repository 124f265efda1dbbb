//go:build !amd64 || purego

package csv

import "github.com/skilleffect/skilleffect/internal/column"

// useVectors is a variable so that tests can compare both ways on one machine.
var useVectors = false

func (*indexer) vector(_ []byte, from, _ int, ends []uint32) (int, []uint32) { return from, ends }

func shortIntegers([]byte, []column.Span, []int64, []uint8) int { return 0 }

func shortFloats([]byte, []column.Span, []float64, []uint8, byte) (int, traits) { return 0, 0 }

func vectorChars([]byte) (int, bool) { return 0, false }

func vectorSpans([]uint32, int, []column.Span) int { return 0 }

func plainText([]byte, []column.Span, *Missing, byte, []bool) (int, bool) { return 0, false }
