package csv

// Separators appends the places of the delimiters and line feeds of a text, whatever quotes they are in, until ends is full.
// It leaves out the last 8 bytes. It reports false if it meets a NUL or a carriage return on its own.
// Unless ascii is set, the places hold only as far as the text is UTF-8.
func Separators(text []byte, delimiter byte, ends []uint32) (_ []uint32, ascii, ok bool) {
	const noQuote = 0xff // in no UTF-8
	x := indexer{delimiter: uint64(delimiter), quote: noQuote, afterSeparator: 1}
	_, ends = x.index(text, 0, max(len(text)-8, 0), ends)
	return ends, x.nonASCII == 0, x.irregular == 0
}

// IsUTF8 is utf8.Valid, by vector code where there is some.
func IsUTF8(text []byte) bool {
	_, valid := checkUTF8(text)
	return valid
}
