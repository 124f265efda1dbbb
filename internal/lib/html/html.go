// Package html is the vocabulary of Python's html module.
package html

import (
	"html"
	"strconv"
	"strings"

	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Vocabulary lists the audited names.
func Vocabulary() vm.Vocabulary {
	return vm.Vocabulary{Modules: []vm.Module{{Name: "html", Members: []vm.Member{
		{Name: "escape", Params: "s, quote=", Returns: vm.StrType, Effect: vm.Pure, Call: escape},
		{Name: "unescape", Params: "s", Returns: vm.StrType, Effect: vm.Pure, Call: unescape},
	}}}}
}

func escape(t *vm.Thread, a vm.Args) vm.Value {
	text, pairs := a.Str(t, 0, ""), []string{"&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "'", "&#x27;"}
	if !a.Bool(t, 1, true) {
		pairs = pairs[:6]
	}
	t.Reserve(mem.Bytes(len(text)).Times(6))
	for i := 0; i < len(pairs); i += 2 {
		text = strings.ReplaceAll(text, pairs[i], pairs[i+1])
	}
	return vm.Str(text)
}

func unescape(t *vm.Thread, a vm.Args) vm.Value {
	text := a.Str(t, 0, "")
	t.Reserve(mem.Bytes(len(text)).Times(2))
	_, references, _ := strings.Cut(text, "&")
	for reference := range strings.SplitSeq(references, "&") {
		if !isAgreed(reference) {
			t.Abstain("html.unescape() is not supported on &%.12s", reference)
		}
	}
	return vm.Str(html.UnescapeString(text))
}

// isAgreed reports whether Go reads what follows an ampersand as Python does.
// Go lacks two names, and keeps the control characters that Python drops.
func isAgreed(reference string) bool {
	name, _, closed := strings.Cut(reference, ";")
	digits, numeric := strings.CutPrefix(name, "#")
	if !numeric {
		return name != "nGt" && name != "nLt"
	}
	base := 10
	if strings.HasPrefix(digits, "x") || strings.HasPrefix(digits, "X") {
		digits, base = digits[1:], 16
	}
	code, err := strconv.ParseUint(digits, base, 21)
	dropped := code < ' ' && code != '\t' && code != '\n' && code != '\r' || code == 0x7f || code >= 0xfdd0 && code <= 0xfdef || code&0xfffe == 0xfffe
	return closed && err == nil && !dropped
}
