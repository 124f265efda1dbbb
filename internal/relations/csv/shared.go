package csv

import (
	"github.com/skilleffect/skilleffect/internal/formats/csv"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// pandas reads a sheet by the same rules as text, so these serve read_excel too.

// HeaderNames names the blank fields of a header and numbers its repeats.
func HeaderNames(fields []string) []string {
	var names []string
	for _, n := range headerNames(fields) {
		names = append(names, n.Text)
	}
	return names
}

// MissingValues is the set that na_values=, which may be nil, and keep_default_na= describe.
func MissingValues(values vm.Value, keepDefault bool) (_ *csv.Missing, ok bool) {
	var extra sentinels
	if ok = true; values != nil {
		extra, ok = toSentinels(values)
	}
	return (&options{NoDefault: !keepDefault, Decimal: "."}).missing(extra), ok
}

// Items returns the elements of a list, tuple, set or short range.
func Items(v vm.Value) ([]vm.Value, bool) { return items(v) }
