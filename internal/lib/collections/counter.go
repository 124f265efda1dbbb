package collections

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/lib/heapq"
	"github.com/skilleffect/skilleffect/internal/lib/operator"
	"github.com/skilleffect/skilleffect/internal/vm"
)

var counterType = &vm.Type{Module: "collections", Name: "Counter", Base: vm.DictType}

type counter struct{ dict vm.Dict }

func counterClass() vm.Class {
	const sources = "iterable=, /, **kwds"
	return vm.Class{Type: counterType, New: constructor(counterType, sources, func(t *vm.Thread, a vm.Args) vm.Value {
		c := new(counter)
		c.count(t, vm.Add, a)
		return c
	}), Members: []vm.Member{
		changing("update", sources, func(t *vm.Thread, c *counter, a vm.Args) { c.count(t, vm.Add, a) }),
		changing("subtract", sources, func(t *vm.Thread, c *counter, a vm.Args) { c.count(t, vm.Sub, a) }),
		method("most_common", "n=", vm.ListType, func(t *vm.Thread, a vm.Args) vm.Value {
			if !a.Has(0) {
				return vm.NewList(a.Self.(*counter).ranked(t)...)
			}
			return vm.NewList(heapq.Top(t, a.Int(t, 0, 0), items(&a.Self.(*counter).dict), operator.ItemGetter{vm.Int(1)}, true)...)
		}),
		method("total", "", nil, func(t *vm.Thread, a vm.Args) vm.Value {
			return builtins.Sum(t, &vm.DictView{Dict: &a.Self.(*counter).dict, Class: vm.DictValuesType}, vm.Int(0))
		}),
		method("copy", "", counterType, func(t *vm.Thread, a vm.Args) vm.Value { return &counter{*a.Self.(*counter).dict.Copy(t)} }),
		method("elements", "", vm.IteratorType, elements),
		{Name: "fromkeys", Params: "iterable, v=", Static: true, Call: func(t *vm.Thread, _ vm.Args) vm.Value {
			return t.Raise(vm.NotImplementedError, "Counter.fromkeys() is undefined.  Use Counter(iterable) instead.")
		}},
	}}
}

func items(d *vm.Dict) vm.Value { return &vm.DictView{Dict: d, Class: vm.DictItemsType} }

func (*counter) Type() *vm.Type    { return counterType }
func (c *counter) Plain() vm.Value { return &c.dict }

func (c *counter) Entries() *vm.Dict { return &c.dict }

func (c *counter) GetItem(t *vm.Thread, key vm.Value) vm.Value {
	if n := c.dict.Get(t, key); n != nil {
		return n
	}
	return vm.Int(0)
}

func (c *counter) DelItem(t *vm.Thread, key vm.Value) { c.dict.Delete(t, key) }

func (c *counter) ranked(t *vm.Thread) []vm.Value {
	return builtins.Sorted(t, items(&c.dict), operator.ItemGetter{vm.Int(1)}, true)
}

func (c *counter) Repr(t *vm.Thread) string {
	if c.dict.Len() == 0 {
		return "Counter()"
	}
	shown := &c.dict
	if raised := t.Try(func() {
		ranked := new(vm.Dict)
		ranked.Update(t, vm.Tuple(c.ranked(t)))
		shown = ranked
	}); raised != nil && !raised.Class.Is(vm.TypeError) {
		panic(raised)
	}
	return "Counter(" + vm.Repr(t, shown) + ")"
}

// count is update for vm.Add and subtract for vm.Sub.
func (c *counter) count(t *vm.Thread, op vm.Op, a vm.Args) {
	if mapping, ok := vm.Plain(a.Or(0, vm.None)).(*vm.Dict); ok {
		c.merge(t, op, mapping)
	} else if a.Has(0) {
		one := func(key vm.Value) { c.dict.Set(t, key, vm.Binary(t, op, c.GetItem(t, key), vm.Int(1))) }
		if op == vm.Add {
			c.dict.CountEach(t, a.At[0], one)
		} else {
			for key := range vm.Iterate(t, a.At[0]) {
				one(key)
			}
		}
	}
	if len(a.Keywords) > 0 {
		named := new(vm.Dict)
		builtins.UpdateDict(t, named, nil, a.Keywords)
		c.merge(t, op, named)
	}
}

func (c *counter) merge(t *vm.Thread, op vm.Op, mapping *vm.Dict) {
	if op == vm.Add && c.dict.Len() == 0 {
		c.dict.Update(t, mapping)
		return
	}
	for key, n := range mapping.All() {
		if op == vm.Add {
			c.dict.Set(t, key, vm.Binary(t, op, n, c.GetItem(t, key)))
		} else {
			c.dict.Set(t, key, vm.Binary(t, op, c.GetItem(t, key), n))
		}
	}
}

func elements(t *vm.Thread, a vm.Args) vm.Value {
	source, left := vm.Iter(t, items(&a.Self.(*counter).dict)), 0
	var pair vm.Value
	return vm.NewIterator(vm.IteratorType, func() vm.Value {
		for left <= 0 {
			if pair = source.Next(t); pair == nil {
				return nil
			}
			left = vm.ToIndex(t, pair.(vm.Tuple)[1])
		}
		left--
		return pair.(vm.Tuple)[0]
	})
}

// keysWith lists c's keys, then those that only other has.
func (c *counter) keysWith(t *vm.Thread, other *counter) []vm.Value {
	return append(vm.Collect(t, c), slices.DeleteFunc(vm.Collect(t, other), func(key vm.Value) bool { return c.dict.Get(t, key) != nil })...)
}

func (c *counter) Binary(t *vm.Thread, op vm.Op, other vm.Value, reflected bool) vm.Value {
	d, ok := other.(*counter)
	if !ok || reflected || !slices.Contains([]vm.Op{vm.Add, vm.Sub, vm.And, vm.Or}, op) {
		return t.Abstain("Counter %s %s is not supported", op, other.Type().Name)
	}
	result := new(counter)
	for _, key := range c.keysWith(t, d) {
		n, m := c.GetItem(t, key), d.GetItem(t, key)
		if op == vm.Add || op == vm.Sub {
			n = vm.Binary(t, op, n, m)
		} else if vm.Less(t, n, m) == (op == vm.Or) {
			n = m
		}
		if vm.Holds(t, vm.Gt, n, vm.Int(0)) {
			result.dict.Set(t, key, n)
		}
	}
	return result
}

func (c *counter) InPlace(t *vm.Thread, op vm.Op, other vm.Value) vm.Value {
	result := c.Binary(t, op, other, false).(*counter)
	for _, key := range vm.Collect(t, c) {
		if result.dict.Get(t, key) == nil {
			c.dict.Delete(t, key)
		}
	}
	c.dict.Update(t, result)
	return c
}

// Compare takes a missing count for zero.
func (c *counter) Compare(t *vm.Thread, op vm.Op, other vm.Value) vm.Value {
	d, ok := other.(*counter)
	if !ok {
		return nil
	}
	all := func(op vm.Op) bool {
		return !slices.ContainsFunc(c.keysWith(t, d), func(key vm.Value) bool { return !vm.Holds(t, op, c.GetItem(t, key), d.GetItem(t, key)) })
	}
	switch op {
	case vm.Ne:
		return vm.Bool(!all(vm.Eq))
	case vm.Lt:
		return vm.Bool(all(vm.Le) && !all(vm.Eq))
	case vm.Gt:
		return vm.Bool(all(vm.Ge) && !all(vm.Eq))
	}
	return vm.Bool(all(op))
}
