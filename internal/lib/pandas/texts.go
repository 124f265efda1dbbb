package pandas

import (
	"encoding/binary"
	"iter"

	"github.com/skilleffect/skilleffect/internal/vm"
)

// appendText adds a str to a list that an object column stores, which starts as tagTexts alone.
func appendText(list []byte, text string) []byte {
	return append(binary.AppendUvarint(list, uint64(len(text))), text...)
}

// textsIn yields the items of a stored list.
func textsIn(p []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := p[1:]; len(rest) > 0; {
			size, n := binary.Uvarint(rest)
			if !yield(rest[n:][:size]) {
				return
			}
			rest = rest[n:][size:]
		}
	}
}

func decodeTexts(p []byte) vm.Value {
	var items []vm.Value
	for text := range textsIn(p) {
		items = append(items, vm.Str(text))
	}
	return vm.NewList(items...)
}
