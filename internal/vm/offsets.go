package vm

import "unicode/utf8"

// ByteOffset is where a code point of text starts. A walk along one long text takes linear time in all.
func (t *Thread) ByteOffset(text string, char int) int { return t.characters(text).offset(char) }

// CharOffset is the inverse of ByteOffset.
func (t *Thread) CharOffset(text string, at int) int {
	index := t.characters(text)
	switch {
	case index.count == len(text):
		return at
	case at >= index.at:
		index.char += utf8.RuneCountInString(text[index.at:at])
	default:
		index.char -= utf8.RuneCountInString(text[at:index.at])
	}
	index.at = at
	return index.char
}
