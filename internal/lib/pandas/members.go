package pandas

import (
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// members gathers the audited names. In its methods, names may list aliases,
// and params is as in vm.Member, or property.
type members struct {
	module, types, numpy          []vm.Member
	series, frame, index, strings []vm.Member
	seriesGroupBy, frameGroupBy   []vm.Member
	// classes are those that one topic defines alone.
	classes []vm.Class
}

// property, in place of a signature, makes a member that is read and not called.
const property = "property"

func add[T vm.Value](list *[]vm.Member, names, params string, returns *vm.Type, f func(call, T) vm.Value) {
	m := vm.Member{Returns: returns}
	if params == property {
		m.Get = func(t *vm.Thread, self vm.Value) vm.Value { return f(call{t: t}, loaded(t, self).(T)) }
	} else {
		m.Params = params
		m.Call = func(t *vm.Thread, args vm.Args) vm.Value {
			self, _ := loaded(t, args.Self).(T)
			return f(call{t, args}, self)
		}
	}
	for m.Name = range strings.FieldsSeq(names) {
		*list = append(*list, m)
	}
}

func (m *members) function(names, params string, returns *vm.Type, f func(call) vm.Value) {
	add(&m.module, names, params, returns, func(c call, _ vm.Value) vm.Value { return f(c) })
}

func (m *members) onSeries(names, params string, returns *vm.Type, f func(call, *Series) vm.Value) {
	add(&m.series, names, params, returns, f)
}

func (m *members) onFrame(names, params string, returns *vm.Type, f func(call, *DataFrame) vm.Value) {
	add(&m.frame, names, params, returns, f)
}

func (m *members) onIndex(names, params string, returns *vm.Type, f func(call, *Index) vm.Value) {
	add(&m.index, names, params, returns, f)
}

// onBoth adds a member to Series and to DataFrame.
func (m *members) onBoth(names, params string, returns *vm.Type, f func(call, table) vm.Value) {
	add(&m.series, names, params, returns, f)
	add(&m.frame, names, params, returns, f)
}

// transform is onBoth for a method that returns the class of its receiver.
func (m *members) transform(names, params string, f func(call, table) vm.Value) {
	add(&m.series, names, params, SeriesType, f)
	add(&m.frame, names, params, DataFrameType, f)
}

// call gives a member its arguments by name. Each accessor abstains on a value
// of another type, and treats a name outside the signature as not passed.
type call struct {
	t *vm.Thread
	vm.Args
}

// raw is an argument, or nil if it was not passed.
func (c call) raw(name string) vm.Value {
	if c.Callee() == nil {
		return nil
	}
	i := c.Callee().Signature().Index(name)
	if i < 0 {
		return nil
	}
	return c.At[i]
}

// arg is raw, with nil for None too.
func (c call) arg(name string) vm.Value {
	if v := c.raw(name); v != vm.None {
		return loaded(c.t, v)
	}
	return nil
}

func (c call) or(name string, fallback vm.Value) vm.Value {
	if v := c.raw(name); v != nil {
		return loaded(c.t, v)
	}
	return fallback
}

func (c call) unsupported(name string) vm.Value {
	return c.Unsupported(c.t, c.Callee().Signature().Index(name))
}

func (c call) flag(name string, fallback bool) bool {
	b, ok := numpy.Item(c.or(name, vm.Bool(fallback))).(vm.Bool)
	if !ok {
		c.unsupported(name)
	}
	return bool(b)
}

func (c call) integer(name string, fallback int) int {
	n, ok := numpy.Item(c.or(name, vm.Int(fallback))).(vm.Int)
	if !ok {
		c.unsupported(name)
	}
	return int(n)
}

func (c call) text(name, fallback string) string {
	s, ok := vm.AsStr(c.or(name, vm.Str(fallback)))
	if !ok {
		c.unsupported(name)
	}
	return s
}

// choice is one of some words, of which the first is the default.
func (c call) choice(name string, words ...string) string {
	word := c.text(name, words[0])
	if !slices.Contains(words, word) {
		c.unsupported(name)
	}
	return word
}

// axis is 0 or 1. A Series has only the first, and None is not audited for a frame.
func (c call) axis(fallback int) int {
	_, isSeries := c.Self.(*Series)
	switch v := c.raw("axis"); {
	case v == nil:
		return fallback
	case v == vm.Int(0) || v == vm.Str("index") || v == vm.None && isSeries:
		return 0
	case (v == vm.Int(1) || v == vm.Str("columns")) && !isSeries:
		return 1
	}
	panic(c.unsupported("axis"))
}

// finish honours ignore_index and inplace, for a method that returns None when it works in place.
func (c call) finish(x, result table) vm.Value {
	if c.flag("ignore_index", false) {
		result = onRows(result, defaultIndex(result.index().Rows))
	}
	if !c.flag("inplace", false) {
		return result
	}
	x.become(result)
	return vm.None
}

// finishSelf is finish for a method that returns its receiver when it works in place.
func (c call) finishSelf(x, result table) vm.Value {
	if c.finish(x, result) == vm.None {
		return x
	}
	return result
}

// isList reports whether v is an ordered collection that pandas takes for a list of labels or values.
func isList(v vm.Value) bool {
	switch v.(type) {
	case *vm.List, vm.Range, *numpy.Array, *Index, *Series, *stringArray, *vm.DictView:
		return true
	}
	return false
}

func isTuple(v vm.Value) bool {
	_, ok := v.(vm.Tuple)
	return ok
}

func isListOrTuple(v vm.Value) bool { return v.Type() == vm.ListType || isTuple(v) }

// listed is the labels in v, or v alone.
func listed(t *vm.Thread, v vm.Value) []vm.Value {
	if isList(v) {
		return vm.Collect(t, v)
	}
	return []vm.Value{v}
}

func all[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}

// dictOf returns the dict in v, which may be an instance of a subclass.
func dictOf(v vm.Value) (*vm.Dict, bool) {
	d, ok := vm.Plain(v).(*vm.Dict)
	return d, ok
}

func itemsOf(d *vm.Dict) (keys, values []vm.Value) {
	for key, value := range d.All() {
		keys, values = append(keys, key), append(values, value)
	}
	return keys, values
}

// class adds a class under its name in the module. The constructor may be nil.
func (m *members) class(class *vm.Type, constructor *vm.Member, members []vm.Member) {
	m.module = append(m.module, vm.Member{Name: class.Name, Value: class})
	m.classes = append(m.classes, vm.Class{Type: class, New: constructor, Members: members})
}
