package pandas

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/vm"
)

// Outdated gives a member some keywords that pandas has removed, which raise as
// they do there. Function is its name in that message.
func Outdated(m vm.Member, function, keywords, hint string) vm.Member {
	if !strings.Contains(m.Params, "*") {
		m.Params = strings.TrimPrefix(m.Params+", *", ", ")
	}
	names, run := strings.Fields(keywords), m.Call
	m.Params += ", " + strings.Join(names, "=, ") + "="
	m.Call = func(t *vm.Thread, args vm.Args) vm.Value {
		passed := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return args.Named(name) == nil })
		if len(passed) == 0 {
			return run(t, args)
		}
		e := vm.NewException(vm.TypeError, "%s() got an unexpected keyword argument '%s'", function, passed[0])
		e.Inexact, e.Hint = len(passed) > 1, hint // Python names the one that was written first
		return t.Throw(e)
	}
	return m
}

func (m *members) outdated() {
	for _, old := range []struct{ name, class, keywords, hint string }{
		{"fillna", "NDFrame", "method downcast", "use ffill() or bfill()"},
		{"describe", "NDFrame", "datetime_is_numeric", "leave it out"},
		{"to_csv", "NDFrame", "line_terminator", "it is now lineterminator"},
		{"replace", "NDFrame", "method limit", "leave it out"},
		{"groupby", "", "axis squeeze", "leave it out"},
		{"info", "", "null_counts", "it is now show_counts"},
	} {
		for i, list := range [][]vm.Member{m.series, m.frame} {
			at := slices.IndexFunc(list, func(m vm.Member) bool { return m.Name == old.name })
			list[at] = Outdated(list[at], cmp.Or(old.class, []string{"Series", "DataFrame"}[i])+"."+old.name, old.keywords, old.hint)
		}
	}
}
