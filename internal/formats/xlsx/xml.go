package xlsx

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"iter"
	"strings"

	"github.com/skilleffect/skilleffect/internal/arena"
)

const mainSpace = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"

const (
	window = 64 << 10
	// maxToken is several times the longest cell that Excel allows, however it is escaped.
	maxToken = 1 << 20
	maxDepth = 64
	// maxAttributes bounds those of one tag, and the namespaces in force.
	maxAttributes = 256
)

// scanner reads XML an element at a time. The name and attributes of the
// current element lie in its window, and last until it moves on.
type scanner struct {
	part  string
	in    io.Reader
	store *Store
	pause func()

	memory []byte
	rest   []byte // unread, in memory
	ended  bool
	bytes  int64 // read from in

	name       []byte // without its prefix
	attributes []attribute
	// inMain says that the element is in the spreadsheet's namespace, and hollow that its tag closed itself.
	inMain, hollow bool

	open     []byte // the names of the open elements, joined
	starts   []int  // in open
	bindings []binding
	text     []byte
}

type attribute struct{ name, value []byte }

type binding struct {
	prefix string
	main   bool
	depth  int
}

func (s *scanner) fail(format string, args ...any) {
	fail("in %s, "+format, append([]any{s.part}, args...)...)
}

func (s *scanner) close() { s.store.Arena.Free(s.memory) }

// refill reads more, and reports false at the end of the part.
func (s *scanner) refill() bool {
	if s.ended {
		return false
	}
	arena.Must(s.store.Context.Err())
	if s.pause != nil {
		s.pause()
	}
	old := s.memory
	if len(s.rest) >= maxToken {
		s.fail("a tag or a text is longer than %d bytes", maxToken)
	} else if len(s.rest) == len(old) {
		grown, err := s.store.Arena.Alloc(max(window, 4*len(old)))
		arena.Must(err)
		s.memory = grown
		defer s.store.Arena.Free(old)
	}
	kept := copy(s.memory, s.rest)
	n, err := fill(s.in, s.memory[kept:])
	s.rest, s.bytes, s.ended = s.memory[:kept+n], s.bytes+int64(n), err != nil
	if budget := &s.store.Budget; *budget != 0 {
		if *budget -= int64(n); *budget <= 0 {
			*budget = -1
			s.fail("there is more XML than a sample may hold")
		}
	}
	if errors.Is(err, zip.ErrFormat) {
		s.fail("the data inflates past its declared size")
	} else if err != nil && !errors.Is(err, io.EOF) {
		s.fail("the compressed data is damaged: %v", err)
	}
	return n > 0
}

// find returns where a marker is in the unread text, from an offset on.
func (s *scanner) find(marker string, from int) int {
	for {
		if from <= len(s.rest) {
			if i := bytes.Index(s.rest[from:], []byte(marker)); i >= 0 {
				return from + i
			}
		}
		if !s.refill() {
			s.fail("the XML ends too early")
		}
	}
}

func (s *scanner) startsWith(prefix string) bool {
	for len(s.rest) < len(prefix) && s.refill() {
		continue
	}
	return hasPrefix(s.rest, prefix)
}

func hasPrefix(p []byte, prefix string) bool {
	return len(p) >= len(prefix) && string(p[:len(prefix)]) == prefix
}

// start moves to the root element.
func (s *scanner) start() {
	if s.startsWith("\ufeff") {
		s.rest = s.rest[3:]
	}
	if s.startsWith("<?xml") {
		end := s.find("?>", 0)
		if declaration := strings.ToLower(string(s.rest[:end])); strings.Contains(declaration, "encoding") && !strings.Contains(declaration, "utf-8") {
			s.fail("the encoding is not UTF-8")
		}
	}
	if !s.next() {
		s.fail("there is no root element")
	}
}

// finish reads what follows the root element, which proves the checksum.
func (s *scanner) finish() {
	for more := true; more; more = s.refill() {
		if s.rest = bytes.TrimLeft(s.rest, " \t\r\n"); len(s.rest) > 0 {
			s.fail("something follows the root element")
		}
	}
}

// next moves to the next child of the innermost open element and opens it, or
// closes that element and reports false. Text holds what lay between.
func (s *scanner) next() bool {
	s.text = s.text[:0]
	if s.hollow {
		s.hollow = false
		s.pop()
		return false
	}
	for {
		if len(s.rest) == 0 || s.rest[0] != '<' {
			n := s.find("<", 0)
			s.text, s.rest = s.unescape(s.text, s.rest[:n], inText), s.rest[n:]
		}
		switch {
		case s.startsWith("</"):
			s.endTag()
			return false
		case len(s.rest) < 2 || s.rest[1] != '!' && s.rest[1] != '?':
			for !s.startTag() {
				if !s.refill() {
					s.fail("the XML ends too early")
				}
			}
			return true
		default:
			s.markup()
		}
	}
}

func (s *scanner) markup() {
	var end int
	switch {
	case s.startsWith("<?"):
		end = s.find("?>", 2) + 2
	case s.startsWith("<!--"):
		end = s.find("-->", 4) + 3
	case s.startsWith("<![CDATA["):
		end = s.find("]]>", 9) + 3
		s.text = s.unescape(s.text, s.rest[9:end-3], inData)
	default:
		s.fail("there is a document type, which may define entities")
	}
	s.rest = s.rest[end:]
}

func (s *scanner) endTag() {
	end := s.find(">", 2)
	name := s.rest[2:end]
	for len(name) > 0 && name[len(name)-1] <= ' ' {
		name = name[:len(name)-1]
	}
	if len(s.starts) == 0 || !bytes.Equal(name, s.open[s.starts[len(s.starts)-1]:]) {
		s.fail("the tag </%.40s> closes nothing", name)
	}
	s.rest = s.rest[end+1:]
	s.pop()
}

func (s *scanner) pop() {
	depth := len(s.starts) - 1
	s.open, s.starts = s.open[:s.starts[depth]], s.starts[:depth]
	for len(s.bindings) > 0 && s.bindings[len(s.bindings)-1].depth >= depth {
		s.bindings = s.bindings[:len(s.bindings)-1]
	}
}

func nameEnd(p []byte, i int) int {
	for i < len(p) && p[i] > ' ' && p[i] != '>' && p[i] != '/' && p[i] != '=' {
		i++
	}
	return i
}

func spaceEnd(p []byte, i int) int {
	for i < len(p) && p[i] <= ' ' {
		i++
	}
	return i
}

// startTag reports false if the window ends inside the tag.
func (s *scanner) startTag() bool {
	p := s.rest
	i := nameEnd(p, 1)
	name := p[1:i]
	s.attributes = s.attributes[:0]
	for i = spaceEnd(p, i); i < len(p) && p[i] != '>' && p[i] != '/'; {
		end := nameEnd(p, i)
		equals := spaceEnd(p, end)
		quote := spaceEnd(p, equals+1)
		if quote >= len(p) {
			return false
		}
		if p[equals] != '=' || p[quote] != '"' && p[quote] != '\'' || len(s.attributes) == maxAttributes {
			s.fail("the attributes of <%.40s> are malformed", name)
		}
		n := bytes.IndexByte(p[quote+1:], p[quote])
		if n < 0 {
			return false
		}
		s.attributes = append(s.attributes, attribute{p[i:end], p[quote+1:][:n]})
		i = spaceEnd(p, quote+n+2)
	}
	hollow := i < len(p) && p[i] == '/'
	if hollow {
		i++
	}
	if i >= len(p) {
		return false
	}
	if p[i] != '>' || len(name) == 0 || len(name) > maxAttributes || len(s.starts) == maxDepth {
		s.fail("the tag <%.40s> is malformed, or nested more than %d deep", name, maxDepth)
	}
	s.rest, s.hollow = p[i+1:], hollow
	s.push(name)
	return true
}

func (s *scanner) push(name []byte) {
	for _, a := range s.attributes {
		if hasPrefix(a.name, "xmlns") {
			if len(s.bindings) == maxAttributes || len(a.name) > maxAttributes {
				s.fail("there are too many namespaces")
			}
			s.bindings = append(s.bindings, binding{strings.TrimPrefix(string(a.name[5:]), ":"), string(a.value) == mainSpace, len(s.starts)})
		}
	}
	s.starts, s.open = append(s.starts, len(s.open)), append(s.open, name...)
	colon := bytes.IndexByte(name, ':')
	s.name, s.inMain = name[colon+1:], s.isMain(name[:max(colon, 0)])
}

func (s *scanner) isMain(prefix []byte) bool {
	for i := len(s.bindings) - 1; i >= 0; i-- {
		if s.bindings[i].prefix == string(prefix) {
			return s.bindings[i].main
		}
	}
	return false
}

// is reports whether the current element has a name in the spreadsheet's namespace.
func (s *scanner) is(name string) bool { return s.inMain && string(s.name) == name }

// children visits the children of the current element, and skips what the loop leaves of each.
func (s *scanner) children() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for depth := len(s.starts); s.next(); {
			if !yield(s.name) {
				return
			}
			for len(s.starts) > depth {
				s.next()
			}
		}
	}
}

// content returns the text of an element that has no children, and closes it.
func (s *scanner) content() []byte {
	if s.next() {
		s.fail("<%.40s> lies where only text can", s.name)
	}
	return s.text
}

// raw is an attribute as it is written, or nil.
func (s *scanner) raw(name string) []byte {
	for _, a := range s.attributes {
		if string(a.name) == name {
			return a.value
		}
	}
	return nil
}

// attribute is the value of an attribute, or "".
func (s *scanner) attribute(name string) string {
	const longest = 8 << 10
	raw := s.raw(name)
	if len(raw) > longest {
		s.fail("an attribute is longer than %d bytes", longest)
	}
	return string(s.unescape(nil, raw, inAttribute))
}

// number is an attribute that counts something.
func (s *scanner) number(name string, absent int) int {
	raw := s.raw(name)
	if raw == nil {
		return absent
	}
	n, length := digits(raw)
	if length != len(raw) || length == 0 {
		s.fail("%s=%.40q is not a count", name, raw)
	}
	return n
}

// digits reads up to nine of them.
func digits(p []byte) (n, length int) {
	for length < len(p) && length < 9 && p[length]-'0' <= 9 {
		n, length = 10*n+int(p[length]-'0'), length+1
	}
	return n, length
}
