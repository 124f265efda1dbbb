package re

import (
	"fmt"

	"github.com/skilleffect/skilleffect/internal/lib/pyre"
	"github.com/skilleffect/skilleffect/internal/vm"
)

var matchType = &vm.Type{Module: "re", Name: "Match"}

type match struct {
	pattern *pyre.Pattern
	text    string
	spans   []int
}

func matchClass() vm.Class {
	method := func(name, params string, returns *vm.Type, f func(t *vm.Thread, m *match, a vm.Args) vm.Value) vm.Member {
		return vm.Member{Name: name, Params: params, Returns: returns, Effect: vm.Pure, Call: func(t *vm.Thread, a vm.Args) vm.Value {
			return f(t, a.Self.(*match), a)
		}}
	}
	span := func(t *vm.Thread, m *match, a vm.Args) vm.Tuple { return m.span(t, m.index(t, a.Or(0, vm.Int(0)))) }
	return vm.Class{Type: matchType, Members: []vm.Member{
		method("start", "group=, /", vm.IntType, func(t *vm.Thread, m *match, a vm.Args) vm.Value { return span(t, m, a)[0] }),
		method("end", "group=, /", vm.IntType, func(t *vm.Thread, m *match, a vm.Args) vm.Value { return span(t, m, a)[1] }),
		method("span", "group=, /", vm.TupleType, func(t *vm.Thread, m *match, a vm.Args) vm.Value { return span(t, m, a) }),
		method("groups", "default=", vm.TupleType, func(_ *vm.Thread, m *match, a vm.Args) vm.Value { return m.groups(a.Or(0, vm.None)) }),
		method("group", "group=, /, *others", nil, func(t *vm.Thread, m *match, a vm.Args) vm.Value {
			texts := vm.Tuple{m.GetItem(t, a.Or(0, vm.Int(0)))}
			if len(a.Rest) == 0 {
				return texts[0]
			}
			for _, key := range a.Rest {
				texts = append(texts, m.GetItem(t, key))
			}
			return texts
		}),
		method("groupdict", "default=", vm.DictType, func(t *vm.Thread, m *match, a vm.Args) vm.Value {
			named := new(vm.Dict)
			for i, name := range m.pattern.Names {
				if name != "" {
					named.Set(t, vm.Str(name), m.group(i, a.Or(0, vm.None)))
				}
			}
			return named
		}),
	}}
}

func (m *match) index(t *vm.Thread, key vm.Value) int {
	var i int
	if name, ok := vm.AsStr(key); ok {
		i = m.pattern.Group(name)
	} else if n, ok := vm.AsInt(t, key); ok {
		i = int(n)
	} else {
		t.Abstain("a %s as a group is not supported", key.Type().Name)
	}
	if i < 0 || i >= len(m.pattern.Names) {
		t.Raise(vm.IndexError, "no such group")
	}
	return i
}

func (m *match) group(i int, absent vm.Value) vm.Value {
	if m.spans[2*i] < 0 {
		return absent
	}
	return vm.Str(m.text[m.spans[2*i]:m.spans[2*i+1]])
}

func (m *match) groups(absent vm.Value) vm.Tuple {
	texts := make(vm.Tuple, len(m.pattern.Names)-1)
	for i := range texts {
		texts[i] = m.group(i+1, absent)
	}
	return texts
}

// span counts in code points.
func (m *match) span(t *vm.Thread, i int) vm.Tuple {
	start, end := m.spans[2*i], m.spans[2*i+1]
	if start < 0 {
		return vm.Tuple{vm.Int(-1), vm.Int(-1)}
	}
	return vm.Tuple{vm.Int(t.CharOffset(m.text, start)), vm.Int(t.CharOffset(m.text, end))}
}

func (*match) Type() *vm.Type { return matchType }

func (m *match) GetItem(t *vm.Thread, key vm.Value) vm.Value {
	return m.group(m.index(t, key), vm.None)
}

func (m *match) Repr(t *vm.Thread) string {
	return fmt.Sprintf("<re.Match object; span=%s, match=%.50s>", vm.Repr(t, m.span(t, 0)), vm.Repr(t, m.group(0, nil)))
}
