package polars

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/lib/pystr"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// glimpse prints a line for each column, with its first values.
func glimpse(c call, f *Frame) vm.Value {
	const longestName = 50
	t, first := c.t, f.on(f.rows.Slice(0, c.natural("max_items_per_column", 10)))
	var lines [][3]string
	var nameWidth, typeWidth int
	for _, x := range first.all(t) {
		var shown []string
		for v := range vm.Iterate(t, vm.CallMethod(t, newSeries(x), "to_list")) {
			switch {
			case v == vm.None:
				shown = append(shown, "null")
			case x.dtype == String:
				shown = append(shown, vm.Repr(t, v))
			default:
				shown = append(shown, vm.ToStr(t, v))
			}
		}
		name, label := x.name, "<"+x.dtype.label()+">"
		if utf8.RuneCountInString(name) > longestName {
			name = name[:pystr.Offset(name, longestName-1)] + "…"
		}
		nameWidth, typeWidth = max(nameWidth, utf8.RuneCountInString(name)), max(typeWidth, utf8.RuneCountInString(label))
		lines = append(lines, [3]string{name, label, strings.Join(shown, ", ")})
	}
	t.Print(fmt.Sprintf("Rows: %d\nColumns: %d\n", f.Len(t), len(lines)))
	for _, line := range lines {
		t.Print(fmt.Sprintf("$ %-*s %*s %s\n", nameWidth, line[0], typeWidth, line[1], line[2]))
	}
	t.Print("\n")
	return vm.None
}
