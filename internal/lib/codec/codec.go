// Package codec turns bytes into text and back as CPython's codecs do, down to
// the position named in an error. It guesses no encoding.
package codec

import (
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/skilleffect/skilleffect/internal/lib/pystr"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// The canonical names of the supported encodings.
const (
	UTF8    = "utf-8"
	UTF8Sig = "utf-8-sig"
	UTF16   = "utf-16"
	ASCII   = "ascii"
	Latin1  = "latin-1"
	CP1252  = "cp1252"
)

// Expansion is the most bytes of text that one input byte becomes.
const Expansion = 3

const byteOrderMark = "\ufeff"

// Codec converts one stream, piece by piece.
type Codec struct {
	encoding, errors   string
	started, bigEndian bool
}

// New returns the codec for an encoding and an error handler, as Python spells them.
func New(encoding, errors string) (*Codec, error) {
	if errors != "strict" && errors != "replace" && errors != "ignore" {
		return nil, fmt.Errorf("errors=%q is not supported", errors)
	}
	c := &Codec{errors: errors}
	switch strings.ReplaceAll(strings.ToLower(encoding), "_", "-") {
	case UTF8, "utf8":
		c.encoding = UTF8
	case UTF8Sig:
		c.encoding = UTF8Sig
	case UTF16, "utf16":
		c.encoding = UTF16
	case ASCII, "us-ascii":
		c.encoding = ASCII
	case Latin1, "latin1", "latin", "iso-8859-1", "iso8859-1":
		c.encoding = Latin1
	case CP1252, "windows-1252":
		c.encoding = CP1252
	default:
		return nil, fmt.Errorf("the encoding %q is not supported", encoding)
	}
	return c, nil
}

// Encoding is the canonical name.
func (c *Codec) Encoding() string { return c.encoding }

// Must is New inside the VM, where it abstains.
func Must(t *vm.Thread, encoding, errors string) *Codec {
	c, err := New(encoding, errors)
	if err != nil {
		t.Abstain("%v", err)
	}
	return c
}

// Faithful reports whether each ASCII byte is that character, and no other byte is dropped.
func (c *Codec) Faithful() bool { return c.encoding != UTF16 && c.errors != "ignore" }

// Decode converts data and returns the incomplete character at its end, which
// belongs before the next piece. The text may share data's memory.
func (c *Codec) Decode(t *vm.Thread, data string, final bool) (text, rest string) {
	if c.encoding == UTF16 {
		return c.decodeUTF16(t, data, final)
	}
	if c.encoding == UTF8Sig && !c.started && data != "" {
		if len(data) < len(byteOrderMark) && strings.HasPrefix(byteOrderMark, data) {
			t.Abstain("text that is only part of a byte order mark is not supported")
		}
		data, c.started = strings.TrimPrefix(data, byteOrderMark), true
	}
	wide := c.encoding == UTF8 || c.encoding == UTF8Sig
	if wide && !final {
		data, rest = CutIncomplete(data)
	}
	if wide && utf8.ValidString(data) || pystr.IsASCII(data) {
		return data, rest
	}
	t.Reserve(mem.Bytes(len(data)).Times(2))
	var out strings.Builder
	out.Grow(len(data))
	for at := 0; at < len(data); {
		r, size, reason := c.character(data[at:], rest != "")
		switch {
		case reason == "" || c.errors == "replace":
			out.WriteRune(r)
		case c.errors == "strict":
			c.raise(t, data, at, size, reason)
		}
		at += size
	}
	return out.String(), rest
}

// CutIncomplete splits off a UTF-8 character that has not ended.
func CutIncomplete(data string) (whole, rest string) {
	for at := len(data) - 1; at >= max(len(data)-3, 0); at-- {
		// CPython also holds back the first two bytes of a surrogate.
		if tail := data[at:]; !utf8.FullRuneInString(tail) || len(tail) == 2 && tail[0] == 0xed && tail[1]&0xe0 == 0xa0 {
			return data[:at], tail
		}
	}
	return data, ""
}

// character decodes the start of data, or says why it cannot and how many bytes are bad.
func (c *Codec) character(data string, more bool) (r rune, size int, reason string) {
	switch first := data[0]; {
	case first < utf8.RuneSelf || c.encoding == Latin1:
		return rune(first), 1, ""
	case c.encoding == ASCII:
		return utf8.RuneError, 1, "ordinal not in range(128)"
	case c.encoding == CP1252:
		if r = charmap.Windows1252.DecodeByte(first); r == utf8.RuneError {
			reason = "character maps to <undefined>"
		}
		return r, 1, reason
	case first < 0xc2 || first > 0xf4:
		return utf8.RuneError, 1, "invalid start byte"
	}
	if r, size = utf8.DecodeRuneInString(data); size > 1 {
		return r, size, ""
	}
	for size < len(data) && !utf8.FullRuneInString(data[:size+1]) {
		size++
	}
	if size == len(data) && !more {
		return r, size, "unexpected end of data"
	}
	return r, size, "invalid continuation byte"
}

func (c *Codec) raise(t *vm.Thread, data string, at, size int, reason string) {
	name := strings.NewReplacer(UTF8Sig, UTF8, CP1252, "charmap").Replace(c.encoding)
	where := fmt.Sprintf("byte 0x%02x in position %d", data[at], at)
	if size > 1 {
		where = fmt.Sprintf("bytes in position %d-%d", at, at+size-1)
	}
	t.Throw(&vm.Exception{
		Class:   vm.UnicodeDecodeError,
		Message: fmt.Sprintf("'%s' codec can't decode %s: %s", name, where, reason),
		Attrs:   []vm.Keyword{{Name: "reason", Value: vm.Str(reason)}, {Name: "start", Value: vm.Int(at)}},
		Hint:    "pass the encoding that the file was saved in",
	})
}

func (c *Codec) decodeUTF16(t *vm.Thread, data string, final bool) (text, rest string) {
	const damaged = "UTF-16 that is damaged or has no byte order mark is not supported"
	if !c.started && data != "" {
		if c.bigEndian = strings.HasPrefix(data, "\xfe\xff"); !c.bigEndian && !strings.HasPrefix(data, "\xff\xfe") {
			t.Abstain(damaged)
		}
		data, c.started = data[2:], true
	}
	unit := func(at int) rune {
		if c.bigEndian {
			return rune(data[at])<<8 | rune(data[at+1])
		}
		return rune(data[at+1])<<8 | rune(data[at])
	}
	t.Reserve(mem.Bytes(len(data)).Times(2))
	var out strings.Builder
	for len(data) >= 2 {
		r, size := unit(0), 2
		if utf16.IsSurrogate(r) {
			if size = 4; len(data) < size {
				break
			}
			if r = utf16.DecodeRune(r, unit(2)); r == utf8.RuneError {
				t.Abstain(damaged)
			}
		}
		out.WriteRune(r)
		data = data[size:]
	}
	if final && data != "" {
		t.Abstain(damaged)
	}
	return out.String(), data
}

// Encode converts the next piece of text.
func (c *Codec) Encode(t *vm.Thread, text string) string {
	switch c.encoding {
	case UTF8:
		return text
	case UTF8Sig:
		if !c.started {
			text, c.started = byteOrderMark+text, true
		}
		return text
	case UTF16:
		t.Abstain("writing UTF-16 is not supported")
	}
	t.Reserve(mem.Bytes(len(text)))
	out := make([]byte, 0, len(text))
	for _, r := range text {
		b, ok := byte(r), r < utf8.RuneSelf || c.encoding == Latin1 && r <= 0xff
		if c.encoding == CP1252 && r != utf8.RuneError {
			b, ok = charmap.Windows1252.EncodeRune(r)
		}
		switch {
		case ok:
			out = append(out, b)
		case c.errors == "replace":
			out = append(out, '?')
		case c.errors == "strict":
			t.RaiseInexact(vm.UnicodeEncodeError, "'%s' codec can't encode character %+q", c.encoding, r)
		}
	}
	return string(out)
}
