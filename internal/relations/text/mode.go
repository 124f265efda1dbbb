package text

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/lib/codec"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// translated stands for newline=None.
const translated = "None"

// mode is how a file was opened.
type mode struct {
	writing, appending, binary bool
	newline                    string
	// codec is in its initial state.
	codec codec.Codec
}

// parseMode accounts for every argument. It takes one that is not known for its default.
func parseMode(call relations.Call) (m mode, err error) {
	text := map[string]string{"mode": "r", "encoding": codec.UTF8, "errors": "strict", "newline": translated}
	textual := false
	for _, name := range []string{"mode", "encoding", "errors", "newline"} {
		v := call.Args[name]
		if v == nil || v == vm.None && name != "mode" {
			continue
		}
		s, ok := vm.AsStr(v)
		if !ok || s == translated {
			return m, fmt.Errorf("this value of %s= is not supported", name)
		}
		text[name], textual = s, textual || name != "mode"
	}
	if size, ok := call.Args["buffering"].(vm.Int); call.Args["buffering"] != nil && (!ok || size != -1 && size < chunk) {
		return m, fmt.Errorf("buffering= is supported only as -1 or from %d", chunk)
	}
	letters := text["mode"]
	if !slices.Contains([]string{"r", "rt", "rb", "w", "wt", "wb", "a", "at", "ab"}, letters) {
		return m, fmt.Errorf("the mode %q is not supported", letters)
	}
	m.writing, m.appending, m.newline = letters[0] != 'r', letters[0] == 'a', text["newline"]
	m.binary = call.Name == readBytes || strings.HasSuffix(letters, "b") || call.Name == gzipOpen && len(letters) == 1
	_, known := call.Args["mode"]
	switch {
	case m.binary && textual && (!known || call.Args["mode"] != nil):
		return m, fmt.Errorf("encoding=, errors= and newline= are not supported in binary mode")
	case m.writing && call.Name == gzipOpen:
		return m, fmt.Errorf("writing a gzip file is not supported")
	case m.newline != translated && m.newline != "" && m.newline != "\n" && (!m.writing || m.newline != "\r\n"):
		return m, fmt.Errorf("newline=%q is not supported", m.newline)
	}
	c, err := codec.New(text["encoding"], text["errors"])
	if err == nil && m.appending && (c.Encoding() == codec.UTF8Sig || c.Encoding() == codec.UTF16) {
		return m, fmt.Errorf("appending is not supported in an encoding with a byte order mark")
	} else if err == nil {
		m.codec = *c
	}
	return m, err
}
