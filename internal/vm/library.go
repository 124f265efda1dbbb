package vm

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"
)

// Library indexes vocabularies, each module and class when it is first asked
// for. It is safe for concurrent use. Of two members with one name, the first counts.
type Library struct {
	shelves []Shelf
	// packages holds those that the shelves list.
	packages map[string]bool
	modules  sync.Map // name to *Namespace
	classes  sync.Map // *Type to *Namespace
}

// NewLibrary returns the union of the vocabularies.
func NewLibrary(vocabularies ...Vocabulary) *Library {
	l := &Library{}
	for _, vocabulary := range vocabularies {
		l.shelves = append(l.shelves, Shelf{Load: func() Vocabulary { return vocabulary }})
	}
	return l
}

// Shelf is a vocabulary that is built only when it is needed. Building them all
// takes longer than a small job does.
type Shelf struct {
	// Packages lists the top-level packages of its modules and classes, between
	// spaces. If it is empty, the vocabulary is always needed.
	Packages string
	Load     func() Vocabulary
}

// Covers reports whether s may hold a module, or a class of that module.
func (s Shelf) Covers(module string) bool {
	top, _, _ := strings.Cut(cmp.Or(module, "builtins"), ".")
	for name := range strings.FieldsSeq(s.Packages) {
		if name == top {
			return true
		}
	}
	return s.Packages == ""
}

// NewShelved returns the union of the shelves' vocabularies.
func NewShelved(shelves ...Shelf) *Library {
	l := &Library{packages: map[string]bool{}}
	for _, shelf := range shelves {
		for name := range strings.FieldsSeq(shelf.Packages) {
			l.packages[name] = true
		}
		l.shelves = append(l.shelves, Shelf{shelf.Packages, sync.OnceValue(shelf.Load)})
	}
	return l
}

// Imported lists the packages of the library that sources seem to import.
func (l *Library) Imported(sources ...string) (packages []string) {
	for _, source := range sources {
		for _, keyword := range []string{"import ", "from "} {
			for _, rest, found := strings.Cut(source, keyword); found; _, rest, found = strings.Cut(rest, keyword) {
				name := rest[:len(rest)-len(strings.TrimLeftFunc(rest, isNamePart))]
				if l.packages[name] && !slices.Contains(packages, name) {
					packages = append(packages, name)
				}
			}
		}
	}
	return packages
}

func isNamePart(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// Preload builds the vocabularies of the packages that sources seem to import,
// so that their memory can be told from the program's own.
func (l *Library) Preload(sources ...string) {
	for _, name := range append(l.Imported(sources...), "builtins") {
		l.about(name)
	}
}

func (l *Library) about(module string) (vocabularies []Vocabulary) {
	for _, shelf := range l.shelves {
		if shelf.Covers(module) {
			vocabularies = append(vocabularies, shelf.Load())
		}
	}
	return vocabularies
}

// Namespace is all that the vocabularies say of one module or one class. A
// module's Namespace is also the module's value.
type Namespace struct {
	// Name is a module's. Class is nil for a module.
	Name  string
	Class *Type
	// New, Item, Element and Dynamic are as in Class. All but New are inherited.
	New           *Builtin
	Item, Element *Type
	Dynamic       bool

	members map[string]*Builtin
}

// Type implements Value.
func (*Namespace) Type() *Type { return ModuleType }

// Member returns the member of that name, which a class may have inherited, or nil.
func (n *Namespace) Member(name string) *Builtin {
	if n == nil {
		return nil
	}
	return n.members[name]
}

// Members lists the members by name, inherited ones too.
func (n *Namespace) Members() []*Builtin {
	return slices.SortedFunc(maps.Values(n.members), func(a, b *Builtin) int { return strings.Compare(a.Name, b.Name) })
}

func (n *Namespace) add(members []Member) {
	entries := make([]Builtin, len(members))
	for i := range members {
		if n.members[members[i].Name] == nil {
			entries[i].Member, entries[i].Module, entries[i].Class = &members[i], n.Name, n.Class
			n.members[members[i].Name] = &entries[i]
		}
	}
}

// Module returns an audited module, or nil. A package exists if a module below it does.
func (l *Library) Module(name string) *Namespace {
	if known, ok := l.modules.Load(name); ok {
		return known.(*Namespace)
	}
	n, found := &Namespace{Name: name, members: map[string]*Builtin{}}, false
	for _, vocabulary := range l.about(name) {
		for _, module := range vocabulary.Modules {
			rest, ok := strings.CutPrefix(module.Name, name)
			found = found || ok && (rest == "" || rest[0] == '.')
			if module.Name == name {
				n.add(module.Members)
			}
		}
	}
	if !found {
		return nil
	}
	known, _ := l.modules.LoadOrStore(name, n)
	return known.(*Namespace)
}

// Class returns what is audited of a class and its bases. It is never nil.
func (l *Library) Class(class *Type) *Namespace {
	if known, ok := l.classes.Load(class); ok {
		return known.(*Namespace)
	}
	n, without := &Namespace{Class: class, members: map[string]*Builtin{}}, ""
	for _, vocabulary := range l.about(class.Module) {
		for _, c := range vocabulary.Classes {
			if c.Type != class {
				continue
			}
			n.add(c.Members)
			without += " " + c.Without
			n.inherit(c.Item, c.Element, c.Dynamic)
			if c.New != nil && n.New == nil {
				n.New = &Builtin{Member: c.New, Class: class, constructor: true}
			}
		}
	}
	if class.Base != nil {
		base := l.Class(class.Base)
		n.inherit(base.Item, base.Element, base.Dynamic)
		for name, member := range base.members {
			if n.members[name] == nil && !hasWord(without, name) {
				n.members[name] = member
			}
		}
	}
	known, _ := l.classes.LoadOrStore(class, n)
	return known.(*Namespace)
}

func (n *Namespace) inherit(item, element *Type, dynamic bool) {
	if n.Item == nil {
		n.Item = item
	}
	if n.Element == nil {
		n.Element = element
	}
	n.Dynamic = n.Dynamic || dynamic
}

// Named returns the members of that name in all classes.
func (l *Library) Named(name string) []*Builtin {
	var found []*Builtin
	for _, shelf := range l.shelves {
		for _, class := range shelf.Load().Classes {
			if slices.ContainsFunc(class.Members, func(m Member) bool { return m.Name == name }) {
				if member := l.Class(class.Type).Member(name); !slices.Contains(found, member) {
					found = append(found, member)
				}
			}
		}
	}
	return found
}

// All yields every module and class once, in the order of the vocabularies.
func (l *Library) All() iter.Seq[*Namespace] {
	var all []*Namespace
	for _, shelf := range l.shelves {
		vocabulary := shelf.Load()
		for _, module := range vocabulary.Modules {
			if n := l.Module(module.Name); !slices.Contains(all, n) {
				all = append(all, n)
			}
		}
		for _, class := range vocabulary.Classes {
			if n := l.Class(class.Type); !slices.Contains(all, n) {
				all = append(all, n)
			}
		}
	}
	return slices.Values(all)
}

// Builtin is a member with its place. As a value it is a module's function,
// or a method taken from its class, such as str.lower.
type Builtin struct {
	*Member
	// Module is set for a module's member, and Class for a class's.
	Module string
	Class  *Type

	constructor bool
	signature   atomic.Pointer[Signature]
}

// Type implements Value.
func (*Builtin) Type() *Type { return BuiltinType }

// Qualified is the full name: "builtins.open", "pathlib.Path.read_text", or "pathlib.Path" for a New.
func (b *Builtin) Qualified() string {
	if b.Class == nil {
		return b.Module + "." + b.Name
	}
	name := b.Class.String()
	if b.Class.Module == "" {
		name = "builtins." + name
	}
	if b.constructor {
		return name
	}
	return name + "." + b.Name
}

// String is the name for a diagnostic: "open", "json.dumps", "Path.read_text".
func (b *Builtin) String() string {
	switch {
	case b.constructor:
		return b.Class.Name
	case b.Class != nil:
		return b.Class.Name + "." + b.Name
	}
	return strings.TrimPrefix(b.Qualified(), "builtins.")
}

// Signature returns the parsed Params.
func (b *Builtin) Signature() *Signature {
	s := b.signature.Load()
	if s == nil {
		s = ParseSignature(b.Params)
		b.signature.Store(s)
	}
	return s
}

// Invoke binds the arguments and calls the member. Self is nil for a module's function.
func (b *Builtin) Invoke(t *Thread, self Value, args []Value, keywords []Keyword) Value {
	bound, err := b.Signature().Bind(args, keywords)
	if err != nil {
		t.AbstainHint("the supported form is "+b.String()+"("+b.Params+")", "%s() %v", b, err)
	}
	if t.unorderedDepth > 0 {
		b.mustBeCalm(t)
	}
	bound.Self, bound.callee = self, b
	return b.Call(t, bound)
}

// BoundMethod is an audited method with its receiver.
type BoundMethod struct {
	Self   Value
	Method *Builtin
}

// Type implements Value.
func (*BoundMethod) Type() *Type { return BuiltinType }

// Call implements Callable.
func (m *BoundMethod) Call(t *Thread, args []Value, keywords []Keyword) Value {
	return m.Method.Invoke(t, m.Self, args, keywords)
}

// NewFunction returns a function that no table lists, such as what operator.itemgetter returns.
func NewFunction(name, params string, call func(t *Thread, args Args) Value) Value {
	return &Builtin{Member: &Member{Name: name, Params: params, Call: call}, Module: "builtins"}
}
