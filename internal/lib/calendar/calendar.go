// Package calendar is the vocabulary of Python's calendar module: the names of days and months, in the C locale.
package calendar

import (
	"slices"
	"time"

	"github.com/skilleffect/skilleffect/internal/vm"
)

var namesType = &vm.Type{Module: "calendar", Name: "names", Vague: true}

// names can be indexed and iterated, but is no list: it prints as an address.
type names struct{ values vm.Tuple }

func (*names) Type() *vm.Type                  { return namesType }
func (n *names) Len(*vm.Thread) int            { return len(n.values) }
func (n *names) Iter(t *vm.Thread) vm.Iterator { return vm.Iter(t, n.values) }

func (n *names) GetItem(t *vm.Thread, key vm.Value) vm.Value {
	return vm.GetItem(t, vm.NewList(slices.Clone(n.values)...), key)
}

// Vocabulary lists the audited names.
func Vocabulary() vm.Vocabulary {
	var days []string
	for i := range time.Weekday(7) {
		days = append(days, ((time.Monday + i) % 7).String())
	}
	months := []string{""}
	for m := time.January; m <= time.December; m++ {
		months = append(months, m.String())
	}
	member := func(name string, texts []string, letters int) vm.Member {
		var values []vm.Value
		for _, text := range texts {
			values = append(values, vm.Str(text[:min(len(text), letters)]))
		}
		return vm.Member{Name: name, Value: &names{values}}
	}
	const short, whole = 3, len("September")
	return vm.Vocabulary{Modules: []vm.Module{{Name: "calendar", Members: []vm.Member{
		member("day_name", days, whole), member("day_abbr", days, short), member("month_name", months, whole), member("month_abbr", months, short),
	}}}}
}
