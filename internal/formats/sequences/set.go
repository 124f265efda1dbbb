// Package sequences finds the records of FASTA and FASTQ text as Biopython does.
// It reports where their parts lie and copies none, so a record or a line may be of any length.
package sequences

import (
	"unsafe"

	"github.com/skilleffect/skilleffect/internal/asciiset"
)

// Set is a set of ASCII characters.
type Set = asciiset.Set

func between(first, last byte) (s Set) {
	for c := first; c <= last; c++ {
		s.Add(c)
	}
	return s
}

var (
	// Blanks lie among the letters of a sequence, and are not part of it.
	Blanks  = asciiset.Of(" \t\r\n")
	ascii   = between(0, 0x7f)
	letters = ascii.Without(Blanks)
)

// Count returns how many bytes of data, which is ASCII, are in a set.
func Count(data []byte, counted *Set) int {
	_, count := run(data, &ascii, counted)
	return count
}

// AppendLetters appends data, which is ASCII, without its blanks.
func AppendLetters(out, data []byte) []byte {
	return Blanks.AppendOthers(out, unsafe.String(unsafe.SliceData(data), len(data)))
}

// runPortable returns the length of the longest prefix that is within a set, and how much of it is in another.
func runPortable(data []byte, within, counted *Set) (n, count int) {
	for i, c := range data {
		if !within.Has(c) {
			return i, count
		}
		count += int(counted[c&15] >> (c >> 4) & 1)
	}
	return len(data), count
}

// Bases counts the letters of plain DNA. Those of All that are not A, C, G or T are N.
type Bases struct{ A, C, G, T, All int64 }

// countBasesPortable adds up the longest prefix that has only bases and line ends, and returns its length.
func countBasesPortable(data []byte, b *Bases) int {
	for i, c := range data {
		switch c {
		case 'A':
			b.A++
		case 'C':
			b.C++
		case 'G':
			b.G++
		case 'T':
			b.T++
		case 'N':
		case '\n', '\r':
			continue
		default:
			return i
		}
		b.All++
	}
	return len(data)
}
