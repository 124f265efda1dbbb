package checker

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/vm"
)

// value is what an expression may be: one of some constants, or of some kinds,
// or anything. The zero value is nothing, as of a variable not yet assigned.
type value struct {
	constants []vm.Value
	kinds     []*vm.Type
	unknown   bool
	// loose marks a value that a mutation or another caller might widen. It can
	// name files, but never makes a branch dead or an attribute wrong.
	loose bool
	// element is what iterating over the part that is not constant yields, if known.
	element *value
	// items are the parts of a tuple that is not constant.
	items []value
	// from, if set, has the reads whose file, text or lines it may be.
	from *origins
}

var anything = value{unknown: true}

func constant(v vm.Value) value { return value{constants: []vm.Value{v}} }

func ofKind(kind *vm.Type) value {
	if kind == nil {
		return anything
	}
	return value{kinds: []*vm.Type{kind}}
}

func holding(kind *vm.Type, element value) value {
	v := ofKind(kind)
	element.element, element.loose = nil, true // one level is enough, and keeps joins cheap
	v.element = &element
	return v
}

func (v value) varies() bool { return v.unknown || len(v.kinds) > 0 }

func (v value) isNothing() bool { return !v.varies() && len(v.constants) == 0 }

// isData reports whether v is constants only, all of which the VM can work on.
func (v value) isData() bool {
	return !v.varies() && len(v.constants) > 0 && !slices.ContainsFunc(v.constants, isSymbolic)
}

func (v value) loosened() value {
	v.loose = true
	return v
}

// allKinds lists the kinds of the constants too.
func (v value) allKinds() []*vm.Type {
	kinds := slices.Clip(v.kinds)
	for _, c := range v.constants {
		kinds = addKind(kinds, c.Type())
	}
	return kinds
}

func addKind(kinds []*vm.Type, kind *vm.Type) []*vm.Type {
	if slices.Contains(kinds, kind) {
		return kinds
	}
	return append(slices.Clip(kinds), kind)
}

// identify returns a map key under which equal constants meet.
func identify(c vm.Value) any {
	switch c := c.(type) {
	case vm.Tuple:
		if len(c) == 0 {
			return vm.TupleType
		}
		return &c[0]
	case vm.PathLike:
		return [1]string{c.FSPath()}
	}
	return c
}

func join(values ...value) value {
	if len(values) == 1 {
		return values[0]
	}
	var all value
	var elements []value
	seen, shaped := map[any]bool{}, 0
	for _, v := range values {
		all.unknown, all.loose = all.unknown || v.unknown, all.loose || v.loose
		all = all.readFrom(v.from)
		for _, kind := range v.kinds {
			all.kinds = addKind(all.kinds, kind)
		}
		for _, c := range v.constants {
			if key := identify(c); len(all.constants) >= maxValues {
				all.unknown = true
			} else if !seen[key] {
				seen[key], all.constants = true, append(all.constants, c)
			}
		}
		if v.element != nil {
			elements = append(elements, *v.element)
		} else if v.varies() {
			elements = append(elements, anything)
		}
		if v.varies() {
			shaped, all.items = shaped+1, v.items
		}
	}
	if shaped != 1 {
		all.items = nil
	}
	if slices.ContainsFunc(values, func(v value) bool { return v.element != nil }) {
		element := join(elements...)
		all.element = &element
	}
	return all
}

// keep turns a computed result into a value. It holds on to small plain data
// and to names; of a list or an iterator from a library, to the elements only.
func keep(t *vm.Thread, v vm.Value) value {
	if !fits(v, new(maxSize)) {
		return ofKind(v.Type())
	}
	switch v := v.(type) {
	case *vm.BigInt, vm.Bytes, *vm.Set:
		return ofKind(v.Type())
	case vm.Str, vm.Tuple, *vm.List, *vm.Dict, *vm.Slice, vm.Range, vm.Bool, vm.Int, vm.Float, vm.PathLike, *vm.Namespace, *vm.Builtin, *vm.Type:
	default:
		if v == vm.None {
			break
		}
		if _, spent := v.(vm.Iterator); spent || vm.IsUnordered(v) || vm.IsCore(v) && vm.IsIterable(v) {
			return holding(nil, elementsOf(t, v))
		}
		return ofKind(v.Type()).loosened()
	}
	return constant(v)
}

// fits reports whether v, written out in full, is within a budget of parts and
// bytes. Any pure operation on such a value is quick.
func fits(v vm.Value, budget *int) bool {
	var parts []vm.Value
	switch v := v.(type) {
	case vm.Str:
		*budget -= len(v)
	case vm.PathLike:
		*budget -= len(v.FSPath())
	case vm.Range:
		*budget -= min(v.Len(), maxSize)
	case vm.Tuple:
		parts = v
	case *vm.List:
		parts = v.Elements()
	case *vm.Slice:
		parts = []vm.Value{v.Start, v.Stop, v.Step}
	case *vm.Dict:
		for key, item := range v.All() {
			parts = append(parts, key, item)
		}
	}
	*budget -= 4
	return *budget >= 0 && !slices.ContainsFunc(parts, func(part vm.Value) bool { return !fits(part, budget) })
}

func elementsOf(t *vm.Thread, iterable vm.Value) value {
	var elements []value
	for element := range vm.IterateUnordered(t, iterable) {
		if elements = append(elements, keep(t, element)); len(elements) > maxValues {
			return anything
		}
	}
	return join(elements...)
}

// fold applies f to every combination of the operands' constants. A combination
// that raises adds nothing, since the program would not get past it. Fold
// reports false if an operand is not constant, or no combination has a result.
func (a *analysis) fold(operands []value, f func(t *vm.Thread, args []vm.Value) value) (value, bool) {
	count, loose := 1, false
	for _, operand := range operands {
		if count *= len(operand.constants); !operand.isData() || count > maxValues {
			return anything, false
		}
		loose = loose || operand.loose
	}
	if count > maxNumbers && !slices.ContainsFunc(operands, func(v value) bool { return !isNumber(v.constants[0]) }) {
		return anything, false
	}
	var results []value
	if a.steps += count; !a.exhausted() {
		finished := vm.Probe(a.ctx, &a.env, func(t *vm.Thread) vm.Value {
			for i := range count {
				args := make([]vm.Value, len(operands))
				for j, operand := range operands {
					args[j], i = operand.constants[i%len(operand.constants)], i/len(operand.constants)
				}
				if a.folded > maxFolded {
					return nil
				}
				_ = t.Try(func() { results = append(results, a.charge(f(t, args))) })
			}
			return vm.None
		})
		if finished == nil {
			results = nil
		}
	}
	if len(results) == 0 {
		return anything, false
	}
	result := join(results...)
	a.steps += len(result.constants)
	result.loose = result.loose || loose
	return result, true
}

// charge counts the constants that folding made, since the checker runs outside any job's bound.
func (a *analysis) charge(v value) value {
	for _, c := range v.constants {
		if _, lazy := c.(vm.Range); !lazy {
			left := maxSize
			fits(c, &left)
			a.folded += maxSize - max(left, 0)
		}
	}
	return v
}

func isNumber(c vm.Value) bool { return c.Type() == vm.IntType || c.Type() == vm.FloatType }

// compute is fold for an operation that gives a VM value. It falls back on otherwise.
func (a *analysis) compute(otherwise value, operands []value, f func(t *vm.Thread, args []vm.Value) vm.Value) value {
	if result, ok := a.fold(operands, func(t *vm.Thread, args []vm.Value) value { return keep(t, f(t, args)) }); ok {
		return result
	}
	return otherwise
}

// elements is what iterating over v yields. A container that was made empty has
// been filled by now, perhaps under another name.
func (a *analysis) elements(v value) value {
	all := a.contents(v)
	if all.isNothing() && v.loose && len(v.constants) > 0 {
		all = anything
	}
	return all.readFrom(v.from)
}

// contents is what v is known to hold.
func (a *analysis) contents(v value) value {
	var parts []value
	if len(v.constants) > 0 {
		part, _ := a.fold([]value{{constants: v.constants}}, func(t *vm.Thread, args []vm.Value) value {
			if r, ok := args[0].(vm.Range); ok && r.Len() > maxNumbers {
				return ofKind(vm.IntType)
			}
			return elementsOf(t, args[0])
		})
		parts = append(parts, part)
	}
	switch {
	case v.element != nil:
		parts = append(parts, *v.element)
	case v.unknown:
		parts = append(parts, anything)
	default:
		for _, kind := range v.kinds {
			parts = append(parts, ofKind(a.library.Class(kind).Element))
		}
	}
	all := join(parts...)
	all.loose = all.loose || v.loose
	return all
}
