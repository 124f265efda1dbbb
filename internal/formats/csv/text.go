package csv

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/bits"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/arena"
)

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// countChars counts the bytes that start a UTF-8 character.
func countChars(text []byte) int {
	count := len(text)
	for ; len(text) >= 8; text = text[8:] {
		word := binary.LittleEndian.Uint64(text)
		count -= bits.OnesCount64(word &^ (word << 1) & highBits)
	}
	for _, c := range text {
		if !utf8.RuneStart(c) {
			count--
		}
	}
	return count
}

// checkUTF8 counts the bytes that start a character, and reports whether text is valid.
func checkUTF8(text []byte) (int, bool) {
	if useVectors && len(text) >= block {
		return vectorChars(text)
	}
	return countChars(text), utf8.Valid(text)
}

// measure is chars, and also reports whether all of text was decoded.
func (e Encoding) measure(text []byte) (int64, bool) {
	chars, valid := checkUTF8(text)
	if e == Bytes {
		chars = len(text)
	}
	return int64(chars), valid && (e <= Latin1 || e.firstInvalid(text) < 0)
}

// chars is how far text advances Place.Chars.
func (e Encoding) chars(text []byte) int64 {
	chars, _ := e.measure(text)
	return chars
}

// firstInvalid returns the position of the first byte that did not decode, or -1.
func (e Encoding) firstInvalid(text []byte) int {
	if e > Latin1 {
		// The transcoders put this in place of what Python refuses.
		return bytes.Index(text, []byte(string(utf8.RuneError)))
	}
	if _, valid := checkUTF8(text); valid {
		return -1
	}
	for i := 0; ; {
		r, size := utf8.DecodeRune(text[i:])
		if r == utf8.RuneError && size == 1 {
			return i
		}
		i += size
	}
}

// checkText checks the encoding of the window from a place up to end.
func (w *window) checkText(at Place, end int) error {
	start := int(at.Offset - w.base)
	bad := w.input.Encoding.firstInvalid(w.buf[start:end])
	if bad < 0 {
		return nil
	}
	if w.input.Encoding > Latin1 {
		return &UnsupportedError{Cause: "the file has bytes that its encoding= does not define", Hint: "pass the encoding that it was saved in"}
	}
	bad += start
	return &EncodingError{
		Offset:     w.base + int64(bad),
		Bytes:      bytes.Clone(w.buf[bad:min(bad+utf8.UTFMax, w.n)]),
		AfterASCII: at.Chars == at.Offset && countChars(w.buf[start:bad]) == bad-start,
	}
}

// CheckAhead returns the error, if any, in the text that pandas has decoded by
// the time that it stops tokenising at a place.
func (in *Input) CheckAhead(a *arena.Arena, at Place) error {
	if in.Encoding == Bytes && !in.Gzip {
		return nil
	}
	buf, err := a.Alloc(minimumWindow + slack)
	if err != nil {
		return err
	}
	defer a.Free(buf)
	w := window{input: in, buf: buf}
	stop := at.Offset
	// A read is sized by the last one's bytes per character, so it may overshoot.
	for reach := stop + 2*utf8.UTFMax*readChars; at.Offset < reach && err == nil; {
		if err = errors.Join(w.seek(at.Offset&^(page-1)), w.extend(minimumWindow)); err != nil {
			return err
		}
		end := w.n
		for back := 0; !w.eof && back < utf8.UTFMax; back++ {
			if end--; utf8.RuneStart(w.buf[end]) {
				break
			}
		}
		if err = w.checkText(at, end); w.eof {
			break
		}
		at.Chars += int64(countChars(w.buf[at.Offset-w.base : end]))
		at.Offset = w.base + int64(end)
	}
	var invalid *EncodingError
	if !errors.As(err, &invalid) {
		return err
	}
	_, placed := invalid.Position()
	switch {
	case in.Encoding == Bytes:
		return nil
	case placed && invalid.Offset/readChars == max(stop-1, 0)/readChars:
		return invalid
	case placed && !in.Gzip && stop%readChars != 0:
		return nil
	}
	return &UnsupportedError{Cause: invalid.Error() + ", just past the rows that are read", Hint: "pass the encoding that the file was saved in"}
}
