// Package asciiset holds sets of ASCII characters, in the form that vector instructions look up.
package asciiset

// Set is a set of ASCII characters, indexed by the low half of a byte as a vector shuffle wants it.
type Set [16]byte

// Of returns the set of the ASCII characters in text.
func Of(text string) (s Set) {
	for i := range len(text) {
		s.Add(text[i])
	}
	return s
}

// Add inserts c, if it is ASCII.
func (s *Set) Add(c byte) { s[c&15] |= 1 << (c >> 4) }

// Has reports whether c is in s.
func (s *Set) Has(c byte) bool { return s[c&15]>>(c>>4)&1 != 0 }

// Without returns s less the characters of other.
func (s Set) Without(other Set) Set {
	for i := range s {
		s[i] &^= other[i]
	}
	return s
}

// Slack is the spare capacity with which AppendOthers is fastest.
const Slack = 8

// AppendOthers appends the bytes of text that are not in s. It may write anywhere in the capacity of out.
func (s *Set) AppendOthers(out []byte, text string) []byte {
	read, written := compact(out[len(out):cap(out)], text, s)
	out = out[:len(out)+written]
	for i := read; i < len(text); i++ {
		if !s.Has(text[i]) {
			out = append(out, text[i])
		}
	}
	return out
}
