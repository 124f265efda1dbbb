package vm

import "github.com/skilleffect/skilleffect/internal/job"

// The classes of a list, a dict and a dict's view that are in another order
// than CPython's. Whatever would show the order abstains.
var (
	UnorderedListType = &Type{Name: "list"}
	UnorderedDictType = &Type{Name: "dict", Vague: true}
)

// ClassOf is type(v).
func ClassOf(v Value) *Type {
	switch v := v.(type) {
	case *UnorderedList:
		return ListType
	case *UnorderedDict:
		return v.Dict.Type()
	}
	return v.Type()
}

// AbstainOrder abstains because the order of a set or a directory would show.
func (t *Thread) AbstainOrder() Value {
	return t.AbstainCode(job.CodeUnspecifiedOrder, "wrap it in sorted(...)", "the order of a set or a directory could reach the output, and CPython does not fix it")
}

// UnorderedList is a list that was filled from a set or a directory.
type UnorderedList struct {
	List *List
	// Sorted says that its sort method has since fixed the order.
	Sorted bool
}

// Shuffle returns a list whose order must not show.
func Shuffle(list *List) Value {
	if list.Len() < 2 {
		return list
	}
	return &UnorderedList{List: list}
}

func (l *UnorderedList) unordered() bool { return !l.Sorted }

func (l *UnorderedList) ordered(t *Thread) *List {
	if !l.Sorted {
		t.AbstainOrder()
	}
	return l.List
}

// Type implements Value.
func (*UnorderedList) Type() *Type { return UnorderedListType }

// Len implements Sized.
func (l *UnorderedList) Len(*Thread) int { return l.List.Len() }

// Contains implements Container.
func (l *UnorderedList) Contains(t *Thread, v Value) bool { return Contains(t, l.List, v) }

// IterUnordered implements Unordered.
func (l *UnorderedList) IterUnordered(t *Thread) Iterator { return Iter(t, l.List) }

// Iter implements Iterable.
func (l *UnorderedList) Iter(t *Thread) Iterator { return Iter(t, l.ordered(t)) }

// Repr implements Reprer.
func (l *UnorderedList) Repr(t *Thread) string { return Repr(t, l.ordered(t)) }

// GetItem implements ItemGetter.
func (l *UnorderedList) GetItem(t *Thread, key Value) Value { return GetItem(t, l.ordered(t), key) }

// Binary lets two listings be joined on their way to sorted.
func (l *UnorderedList) Binary(t *Thread, op Op, other Value, _ bool) Value {
	if op != Add || ClassOf(other) != ListType || l.Sorted {
		return nil
	}
	joined := ListOf(t, l.List)
	joined.Extend(t, IterUnordered(t, other))
	return Shuffle(joined)
}

// InPlace abstains, since falling back on Binary would not change an alias.
func (l *UnorderedList) InPlace(t *Thread, _ Op, _ Value) Value { return t.AbstainOrder() }

// UnorderedDict is a dict, or an instance of a subclass, that was filled from a set or a directory.
type UnorderedDict struct{ Dict Value }

func shuffleDict(t *Thread, d Value) Value {
	if Len(t, d) < 2 {
		return d
	}
	return &UnorderedDict{d}
}

// Type implements Value.
func (*UnorderedDict) Type() *Type { return UnorderedDictType }

// Len implements Sized.
func (d *UnorderedDict) Len(t *Thread) int { return Len(t, d.Dict) }

// Contains implements Container.
func (d *UnorderedDict) Contains(t *Thread, key Value) bool { return Contains(t, d.Dict, key) }

// GetItem implements ItemGetter.
func (d *UnorderedDict) GetItem(t *Thread, key Value) Value { return GetItem(t, d.Dict, key) }

// SetItem implements ItemSetter.
func (d *UnorderedDict) SetItem(t *Thread, key, v Value) { SetItem(t, d.Dict, key, v) }

// IterUnordered implements Unordered.
func (d *UnorderedDict) IterUnordered(t *Thread) Iterator { return Iter(t, d.Dict) }

// Iter implements Iterable.
func (*UnorderedDict) Iter(t *Thread) Iterator { panic(t.AbstainOrder()) }

// Repr implements Reprer.
func (*UnorderedDict) Repr(t *Thread) string { panic(t.AbstainOrder()) }
