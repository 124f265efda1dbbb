// Package stringmod is the vocabulary of Python's string module: its constants.
package stringmod

import "github.com/skilleffect/skilleffect/internal/vm"

// Vocabulary lists the audited names.
func Vocabulary() vm.Vocabulary {
	const lower, upper, digits = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"
	const punctuation, whitespace = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", " \t\n\r\v\f"
	constant := func(name string, text vm.Str) vm.Member {
		return vm.Member{Name: name, Returns: vm.StrType, Value: text}
	}
	return vm.Vocabulary{Modules: []vm.Module{{Name: "string", Members: []vm.Member{
		constant("ascii_lowercase", lower), constant("ascii_uppercase", upper), constant("ascii_letters", lower+upper),
		constant("digits", digits), constant("hexdigits", digits+"abcdefABCDEF"), constant("punctuation", punctuation),
		constant("whitespace", whitespace), constant("printable", digits+lower+upper+punctuation+whitespace),
	}}}}
}
