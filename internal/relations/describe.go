package relations

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// Describer is a relation that can say what is in its files. Only the inspection of a file uses it.
type Describer interface {
	// Describe returns the programs that may describe a sample's file, best first, or none.
	Describe(sample Sample) []Description
}

// Sample is the start of a file, or some of the names in a directory.
type Sample struct {
	Path string
	// Head is decompressed if the file is Gzipped. Whole says that nothing follows it.
	Head           []byte
	Gzipped, Whole bool
	Entries        []string
}

// Description is a program that describes a file, and runs as any other does.
// It has the variable path and the functions part and table: see internal/inspect/prelude.py.
type Description struct {
	Format   string
	Evidence Evidence
	Program  string
}

// Evidence orders descriptions. The strongest is tried first.
type Evidence int

// The strengths of evidence.
const (
	ByDefault Evidence = iota
	ByRegularity
	ByFirstCharacter
	ByName
	BySignature
	ByLayout // a signature, and the parts of a format that is built on another
)

// Starts reports whether the file itself, and not what it decompresses to, starts with a signature.
func (s Sample) Starts(signature string) bool {
	return !s.Gzipped && bytes.HasPrefix(s.Head, []byte(signature))
}

// Named reports whether the path has one of the extensions, in any case and before any ".gz".
func (s Sample) Named(extensions ...string) bool {
	return slices.Contains(extensions, path.Ext(strings.TrimSuffix(strings.ToLower(s.Path), ".gz")))
}

// Holds reports whether the directory has one of the names.
func (s Sample) Holds(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(s.Entries, name) })
}

// Text returns the head without its byte order mark, and the argument that Python
// needs to read it, such as ", encoding='utf-16'". The text is empty for any other file.
func (s Sample) Text() (text, argument string) {
	text = string(s.Head)
	if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		text, _ = unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().String(text) // it replaces what it cannot decode
		return text, ", encoding='utf-16'"
	}
	if strings.Contains(text, "\x00") {
		return "", ""
	}
	if rest, marked := strings.CutPrefix(text, "\ufeff"); marked {
		return rest, ", encoding='utf-8-sig'"
	}
	complete := text
	if !s.Whole { // the sample may end inside a character
		complete = strings.TrimRightFunc(text, func(r rune) bool { return r == utf8.RuneError })
	}
	if utf8.ValidString(complete) {
		return text, ""
	}
	return text, ", encoding='cp1252'"
}

// Opening returns the Python that opens the file as text, given the argument from Text, and sets opening to its source.
func (s Sample) Opening(argument string) string {
	if s.Gzipped {
		return "import gzip\nfile = gzip.open(path, 'rt'" + argument + ")\nopening = f\"gzip.open({path!r}, 'rt'" + argument + ")\"\n"
	}
	return "file = open(path" + argument + ")\nopening = f\"open({path!r}" + argument + ")\"\n"
}
