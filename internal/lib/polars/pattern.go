package polars

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/vm"
)

// pattern is a regular expression that means the same to Rust's engine and Go's.
type pattern struct {
	*regexp.Regexp
	// classes has the letters of the escapes that are Unicode in Rust and ASCII in Go.
	classes string
}

// compile abstains on syntax that the two engines could read differently.
func compile(t *vm.Thread, source string) pattern {
	var p pattern
	same, inClass := true, false
	for i := 0; i < len(source) && same; i++ {
		switch c, rest := source[i], source[i+1:]; {
		case c == '\\' && rest != "":
			if i++; strings.Contains("dDwWsSbB", rest[:1]) {
				p.classes += strings.ToLower(rest[:1])
			} else {
				same = strings.Contains(`ntr\.+*?()|[]{}^$#&-~/,:;'"%@!= `, rest[:1])
			}
			same = same && (!inClass || !strings.Contains("dDwWsS", rest[:1]) || !strings.HasPrefix(rest[1:], "-") || strings.HasPrefix(rest[1:], "-]"))
		case inClass:
			same = c != '[' && (!strings.ContainsRune("&-~", rune(c)) || !strings.HasPrefix(rest, string(c)))
			inClass = c != ']'
		case c == '[':
			inClass, same = true, !strings.HasPrefix(strings.TrimPrefix(rest, "^"), "]")
		case c == '{':
			bounds, _, closed := strings.Cut(rest, "}")
			low, high, _ := strings.Cut(bounds, ",")
			same = closed && isCount(low) && (high == "" || isCount(high))
		case c == '(' && strings.HasPrefix(rest, "?"):
			same = strings.HasPrefix(rest, "?:") || strings.HasPrefix(rest, "?i)")
		}
	}
	var err error
	if p.Regexp, err = regexp.Compile(source); err != nil || !same {
		t.Abstain("the regular expression %q is not supported", source)
	}
	return p
}

func isCount(text string) bool {
	n, err := strconv.Atoi(text)
	return err == nil && n >= 0 && strconv.Itoa(n) == text
}

// check returns an error if text has a character that the two engines class differently.
func (p pattern) check(text string) error {
	if p.classes == "" {
		return nil
	}
	for _, r := range text {
		if r < utf8.RuneSelf && r != '\v' {
			continue
		}
		word := !unicode.In(r, unicode.Pd, unicode.Po, unicode.Pi, unicode.Pf, unicode.Sc, unicode.Sm, unicode.Zs)
		if word && strings.ContainsAny(p.classes, "wb") || unicode.IsDigit(r) && strings.Contains(p.classes, "d") || unicode.IsSpace(r) && strings.Contains(p.classes, "s") {
			return vm.Abstainf("the regular expression %q is not supported on text with %q", p.String(), r)
		}
	}
	return nil
}
