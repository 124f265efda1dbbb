package sequences

import (
	"github.com/skilleffect/skilleffect/internal/lib/pystr"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// toDict is SeqIO.to_dict.
func toDict(t *vm.Thread, a vm.Args) vm.Value {
	return keyed(t, a.At[0], !a.Has(1), func(item vm.Value) vm.Value {
		if a.Has(1) {
			return vm.Call1(t, a.At[1], item)
		} else if r, ok := item.(*record); ok {
			return r.labelStr(t, idLabel)
		}
		return vm.Attr(t, item, "id")
	})
}

func keyed(t *vm.Thread, records vm.Value, byID bool, key func(vm.Value) vm.Value) *vm.Dict {
	return vm.DictOfDistinct(t, records, key, byID, func(id vm.Value) { t.Raise(vm.ValueError, "Duplicate key '%s'", vm.Format(t, id, "")) })
}

// index is what SeqIO.index returns. As there, only the record used last keeps a change.
type index struct {
	places *vm.Dict
	key    vm.Value
	last   *record
	closed bool
}

func newIndex(t *vm.Thread, a vm.Args) vm.Value {
	if _, isPath := vm.AsPath(a.At[0]); !isPath {
		a.Unsupported(t, 0)
	}
	if a.At[1] != vm.Str("fasta") {
		t.AbstainHint("use SeqIO.to_dict", "SeqIO.index is supported only for the format fasta")
	}
	// Biopython indexes bytes, by rules that differ from the parser's on files like these.
	const differs = "SeqIO.index is not supported on a file with text before its first title, bare carriage returns, or an id that is empty or not printable ASCII"
	var p *parser
	if raised := t.Try(func() { p = newParser(t, a, format{}) }); raised != nil && raised.Class.Is(vm.ValueError) {
		t.Abstain(differs)
	} else if raised != nil {
		t.Throw(raised)
	}
	return &index{places: keyed(t, p, true, func(item vm.Value) vm.Value {
		title := item.(*record).glimpseTitle(t)
		id := firstWord(title)
		if id == "" || title[:len(id)] != id || !pystr.IsASCII(id) || len(title) > len(id) && title[len(id)] != ' ' && title[len(id)] != '\t' || p.scanner.BareReturn {
			t.Abstain(differs)
		}
		return t.Word(id)
	})}
}

func (*index) Type() *vm.Type                  { return indexType }
func (x *index) Len(*vm.Thread) int            { return x.places.Len() }
func (x *index) Iter(t *vm.Thread) vm.Iterator { return vm.Iter(t, x.places) }

func (x *index) Contains(t *vm.Thread, key vm.Value) bool { return x.get(t, key) != nil }

func (x *index) GetItem(t *vm.Thread, key vm.Value) vm.Value {
	if r := x.get(t, key); r != nil {
		return r
	}
	return t.RaiseKey(key)
}

func (x *index) get(t *vm.Thread, key vm.Value) vm.Value {
	if _, isText := vm.AsStr(key); !isText || x.closed {
		t.Abstain("looking in a SeqIO index is supported only by a str, and until it is closed")
	}
	if x.key == nil || !vm.Equal(t, key, x.key) {
		place, found := x.places.Get(t, key).(*record)
		if !found {
			return nil
		}
		fresh := *place
		fresh.Stamp = vm.Stamp{}
		x.key, x.last = key, &fresh
	}
	return x.last
}

// indexView is the keys, values or items of an index.
type indexView struct {
	of      *index
	element func(t *vm.Thread, x *index, key vm.Value) vm.Value
}

func (*indexView) Type() *vm.Type         { return indexViewType }
func (v *indexView) Len(t *vm.Thread) int { return v.of.Len(t) }

func (v *indexView) Iter(t *vm.Thread) vm.Iterator {
	keys := v.of.Iter(t)
	return vm.NewIterator(vm.IteratorType, func() vm.Value {
		if key := keys.Next(t); key != nil {
			return v.element(t, v.of, key)
		}
		return nil
	})
}

func indexClass() vm.Class {
	view := func(name string, element func(t *vm.Thread, x *index, key vm.Value) vm.Value) vm.Member {
		return vm.Member{Name: name, Call: func(_ *vm.Thread, a vm.Args) vm.Value { return &indexView{a.Self.(*index), element} }}
	}
	return vm.Class{Type: indexType, Item: recordType, Element: vm.StrType, Members: []vm.Member{
		view("keys", func(_ *vm.Thread, _ *index, key vm.Value) vm.Value { return key }),
		view("values", func(t *vm.Thread, x *index, key vm.Value) vm.Value { return x.GetItem(t, key) }),
		view("items", func(t *vm.Thread, x *index, key vm.Value) vm.Value { return vm.Tuple{key, x.GetItem(t, key)} }),
		{Name: "get", Params: "key, default=", Call: func(t *vm.Thread, a vm.Args) vm.Value {
			if r := a.Self.(*index).get(t, a.At[0]); r != nil {
				return r
			}
			return a.Or(1, vm.None)
		}},
		{Name: "close", Returns: vm.NoneType, Call: func(_ *vm.Thread, a vm.Args) vm.Value {
			a.Self.(*index).closed = true
			return vm.None
		}},
	}}
}
