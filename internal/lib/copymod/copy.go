// Package copymod is the vocabulary of Python's copy module, for plain data.
package copymod

import "github.com/skilleffect/skilleffect/internal/vm"

// Vocabulary lists the audited names.
func Vocabulary() vm.Vocabulary {
	return vm.Vocabulary{Modules: []vm.Module{{Name: "copy", Members: []vm.Member{
		{Name: "copy", Params: "x", Call: func(t *vm.Thread, a vm.Args) vm.Value {
			switch a.At[0].(type) {
			case *vm.List, *vm.Dict, *vm.Set:
				return vm.CallMethod(t, a.At[0], "copy")
			case vm.Tuple:
				return a.At[0]
			}
			return unchanging(t, a.At[0])
		}},
		{Name: "deepcopy", Params: "x", Call: func(t *vm.Thread, a vm.Args) vm.Value { return copies{}.of(t, a.At[0]) }},
	}}}}
}

// unchanging returns a value that is as good as its copy, and abstains on any other.
func unchanging(t *vm.Thread, v vm.Value) vm.Value {
	switch v.(type) {
	case vm.Str, vm.Bytes, vm.Int, *vm.BigInt, vm.Float, vm.Bool, vm.Range:
	default:
		if v != vm.None && v.Type().Module != "datetime" {
			t.AbstainHint("use its copy method", "copying a value of type %s is not supported", v.Type().Name)
		}
	}
	return v
}

// copies has the copy of each container, so that what was shared stays shared.
type copies map[vm.Value]vm.Value

func (c copies) of(t *vm.Thread, v vm.Value) vm.Value {
	t.Descend()
	defer t.Ascend()
	switch t.Tick(); v := v.(type) {
	case vm.Tuple:
		t.Reserve(vm.ValueSize.Times(int64(len(v))))
		copied := make(vm.Tuple, len(v))
		for i, item := range v {
			copied[i] = c.of(t, item)
		}
		return copied
	case *vm.List:
		if c[v] == nil {
			copied := vm.NewList()
			c[v] = copied
			copied.Edit(t) // it stays in memory, with its elements' identities
			for _, item := range v.Items(t) {
				copied.Append(t, c.of(t, item))
			}
		}
		return c[v]
	case *vm.Dict:
		if c[v] == nil {
			copied := new(vm.Dict)
			c[v] = copied
			for key, item := range v.All() {
				copied.Set(t, c.of(t, key), c.of(t, item))
			}
		}
		return c[v]
	}
	return unchanging(t, v)
}
