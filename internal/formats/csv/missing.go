package csv

import "slices"

// DefaultMissing lists the words that pandas reads as missing.
func DefaultMissing() []string {
	return []string{
		"", "#N/A", "#N/A N/A", "#NA", "-1.#IND", "-1.#QNAN", "-NaN", "-nan", "1.#IND", "1.#QNAN",
		"<NA>", "N/A", "NA", "NULL", "NaN", "None", "n/a", "nan", "null",
	}
}

// Missing is a set of fields that stand for no value.
type Missing struct {
	words []string // sorted
	// floats are missing too, however they are spelt, where a chunk is parsed as floats.
	floats []float64
	// lengths has, for a word's first byte, the bit of its length. It rules out nearly every field.
	lengths [256]uint32
	empty   bool
	// numeric says that a number may be missing, which the vector code would not notice.
	numeric bool
}

// NewMissing returns the set of these words and floats.
func NewMissing(words []string, floats []float64, numbers Numbers) *Missing {
	m := &Missing{words: slices.Sorted(slices.Values(words)), floats: floats, numeric: len(floats) > 0}
	for _, word := range words {
		if word == "" {
			m.empty = true
			continue
		}
		m.lengths[word[0]] |= lengthBit(uint32(len(word)))
		if _, _, ok := numbers.float([]byte(word)); ok {
			m.numeric = true
		}
	}
	return m
}

// lengthBit wraps around, which only lets a long field through to the full comparison.
func lengthBit(length uint32) uint32 { return 1 << (length % 32) }

func (m *Missing) has(field []byte) bool {
	if len(field) == 0 {
		return m.empty
	}
	return m.lengths[field[0]]&lengthBit(uint32(len(field))) != 0 && m.lists(field)
}

func (m *Missing) lists(field []byte) bool {
	low, high := 0, len(m.words)
	for low < high {
		if middle := (low + high) / 2; m.words[middle] < string(field) {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low < len(m.words) && m.words[low] == string(field)
}
