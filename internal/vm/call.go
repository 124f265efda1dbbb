package vm

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/syntax"
)

// attrSite remembers the member that a name last resolved to, and for which class or module.
type attrSite struct {
	name   string
	class  *Type
	module *Namespace
	found  *Builtin
	// own is class if found is a member of its own that takes the value as it is.
	own *Type
}

// member returns the audited member v.name and its self, or nil if Attr must look further.
func (s *attrSite) member(t *Thread, v Value) (member *Builtin, self Value) {
	class := v.Type()
	if module, ok := v.(*Namespace); ok {
		if module != s.module {
			s.class, s.own, s.module, s.found = nil, nil, module, module.Member(s.name)
		}
		return s.found, nil
	}
	if class != s.class {
		s.class, s.own, s.module, s.found = class, nil, nil, nil
		if class != TypeType && class.user == nil {
			s.found = t.Library().Class(class).Member(s.name)
		}
		if s.found != nil && s.found.Class == class && !s.found.Static {
			s.own = class
		}
	}
	if s.found == nil || s.own != nil {
		return s.found, v
	}
	return s.found, receiver(v, s.found)
}

// callSite is one call in the source.
type callSite struct {
	t   *Thread
	pos syntax.Pos
	// plain holds the arguments if they are all positional and none is starred.
	plain    []expression
	isPlain  bool
	args     func(*frame) []Value
	keywords func(*frame) []Keyword
	// constant is the value of the only argument, if that is a literal.
	constant Value
	spare    *lentText

	// fitted is the last member whose parameters took plain as it is, and slots is how many it has.
	fitted *Builtin
	slots  int
	// reuses says that it does not keep their slice, and room is one that no call is using.
	reuses bool
	room   []Value
	// class is the last class called, and constructor its New.
	class       *Type
	constructor *Builtin
}

func (c *compiler) call(n *syntax.Call) expression {
	t, site := c.t, &callSite{t: c.t, pos: n.Pos, keywords: c.keywords(n.Keywords)}
	if slices.ContainsFunc(n.Args, isStarred) {
		site.args = c.items(n.Args, Iter)
	} else {
		site.plain, site.isPlain = c.exprs(n.Args), len(n.Keywords) == 0
		site.args = func(f *frame) []Value { return evaluate(f, site.plain) }
	}
	if len(n.Args) == 1 {
		site.constant = c.folded(n.Args[0])
	}
	if t.uses.examined[n] {
		site.spare = new(lentText)
	}
	c.noteSplit(n)
	method, ok := n.Func.(*syntax.Attribute)
	if !ok || c.super(method) != nil {
		callee := c.expr(n.Func)
		return func(f *frame) Value { return site.call(f, callee(f)) }
	}
	object, attr, shortcut := c.operand(method.Value), &attrSite{name: method.Attr}, c.shortcut(n, site)
	site.pos = method.AttrPos
	return c.nested(n, c.exposing(method, func(f *frame) Value {
		v := object.peek(f)
		if v == nil {
			v = object.general(f)
		}
		if shortcut != nil {
			if result := shortcut(f, v); result != nil {
				return result
			}
		}
		if t.pos = site.pos; v.Type() == attr.own && attr.found.Call != nil {
			if member := attr.found; member.Quick != nil && member == site.fitted && len(site.plain) == 1 && t.unorderedDepth == 0 {
				return site.quick(f, member, v)
			}
			return site.invoke(f, attr.found, v)
		}
		if member, self := attr.member(t, v); member != nil && member.Call != nil {
			return site.invoke(f, member, self)
		}
		return site.call(f, Attr(t, v, method.Attr))
	}))
}

func (c *compiler) keywords(nodes []*syntax.Keyword) func(*frame) []Keyword {
	t, values := c.t, make([]expression, len(nodes))
	for i, node := range nodes {
		values[i] = c.expr(node.Value)
	}
	spread := slices.ContainsFunc(nodes, func(node *syntax.Keyword) bool { return node.Arg == "" })
	return func(f *frame) []Keyword {
		if len(nodes) == 0 {
			return nil
		}
		keywords := make([]Keyword, 0, len(nodes))
		for i, node := range nodes {
			v := values[i](f)
			if t.pos = node.Pos; node.Arg != "" {
				keywords = append(keywords, Keyword{node.Arg, v})
				continue
			}
			for key, value := range t.mapping(v).All() {
				name, ok := AsStr(key)
				if !ok {
					t.Abstain("** with a key that is not a str is not supported")
				}
				keywords = append(keywords, Keyword{name, value})
			}
		}
		if spread {
			t.mustBeDistinct(keywords)
		}
		return keywords
	}
}

func (t *Thread) mustBeDistinct(keywords []Keyword) {
	seen := make(map[string]bool, len(keywords))
	for _, keyword := range keywords {
		if seen[keyword.Name] {
			t.RaiseInexact(TypeError, "got multiple values for keyword argument '%s'", keyword.Name)
		}
		seen[keyword.Name] = true
	}
}

func (s *callSite) call(f *frame, callee Value) Value {
	t := s.t
	switch callee := callee.(type) {
	case *Function:
		if c := callee.code; s.isPlain && c.params.takesExactly(len(s.plain)) {
			inner := t.newFrame(c, callee.frees)
			for i, arg := range s.plain {
				inner.vars[i] = arg(f)
			}
			t.pos = s.pos
			return callee.run(t, inner)
		}
	case *Builtin:
		if callee.Class == nil {
			return s.invoke(f, callee, nil)
		}
	case *BoundMethod:
		return s.invoke(f, callee.Method, callee.Self)
	case *Type:
		if callee != s.class {
			s.class, s.constructor = callee, t.constructor(callee)
		}
		if s.constructor != nil {
			return s.invoke(f, s.constructor, callee)
		}
	}
	return s.general(f, callee)
}

func (s *callSite) general(f *frame, callee Value) Value {
	args, keywords := s.args(f), s.keywords(f)
	s.t.pos = s.pos
	return CallKeywords(s.t, callee, args, keywords)
}

func (s *callSite) invoke(f *frame, member *Builtin, self Value) Value {
	t := s.t
	if member.Pair != nil && s.isPlain && len(s.plain) == 2 && t.unorderedDepth == 0 {
		x, y := s.plain[0](f), s.plain[1](f)
		t.pos = s.pos
		return member.Pair(t, x, y)
	}
	if member != s.fitted && !s.fit(member) || t.unorderedDepth > 0 {
		return s.bindAndInvoke(f, member, self)
	}
	if member.Quick != nil && len(s.plain) == 1 {
		return s.quick(f, member, self)
	}
	if member.Bare != nil && len(s.plain) == 0 {
		t.pos = s.pos
		return member.Bare(t, self)
	}
	return s.positional(f, member, self, nil)
}

// quick calls a member that fits and has a Quick, with one argument.
func (s *callSite) quick(f *frame, member *Builtin, self Value) Value {
	only := s.constant
	if only == nil {
		only = s.plain[0](f)
	}
	s.t.pos = s.pos
	if result := member.Quick(s.t, self, only); result != nil {
		return result
	}
	if member != s.fitted { // the argument has come through this call with another receiver
		s.fit(member)
	}
	return s.positional(f, member, self, only)
}

// positional calls the member that fits. Only, if set, is its one argument, which has been evaluated.
func (s *callSite) positional(f *frame, member *Builtin, self, only Value) Value {
	t := s.t
	at, reused := s.room, s.reuses
	if s.room = nil; at == nil && reused {
		at = make([]Value, s.slots)
	} else if at == nil {
		at = t.slots(s.slots)
	}
	for i, arg := range s.plain {
		if at[i] = only; only == nil {
			at[i] = arg(f)
		}
	}
	t.pos = s.pos
	result := member.Call(t, Args{Self: self, At: at, callee: member, spare: s.spare})
	if reused && s.fitted == member {
		for i := range s.plain {
			at[i] = nil
		}
		s.room = at
	}
	return result
}

func (s *callSite) bindAndInvoke(f *frame, member *Builtin, self Value) Value {
	args, keywords := s.args(f), s.keywords(f)
	s.t.pos = s.pos
	return member.Invoke(s.t, self, args, keywords)
}

func (s *callSite) fit(member *Builtin) bool {
	signature := member.Signature()
	required := func(p Param) bool { return !p.Optional }
	if !s.isPlain || len(s.plain) > signature.Positional || slices.ContainsFunc(signature.Params[len(s.plain):], required) {
		return false
	}
	s.fitted, s.slots, s.reuses, s.room = member, len(signature.Params), member.dropsArguments(), nil
	return true
}

// dropsArguments reports whether a member is known neither to keep nor to change Args.At.
func (b *Builtin) dropsArguments() bool {
	return b.Class == StrType || b.Class == BytesType || b.Class == IntType || b.Class == FloatType || b.Module == "math" || b.Module == "json" && b.Name == "loads" ||
		b.Module == "builtins" && hasWord("len abs round isinstance", b.Name)
}

// slots returns n empty values. They are cut from a larger allocation and never
// used again, so a call seldom allocates and its callee may still keep them.
func (t *Thread) slots(n int) []Value {
	if n > len(t.spare) {
		t.spare = make([]Value, max(n, 32))
	}
	slots := t.spare[:n:n]
	t.spare = t.spare[n:]
	return slots
}
