package vm

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/syntax"
)

// pattern tests a value. CPython binds no name until a whole pattern has matched, so captures are only noted.
type pattern func(f *frame, v Value, captures *[]capture) bool

type capture struct {
	store assignment
	value Value
}

func (c *compiler) match(n *syntax.Match) statement {
	type arm struct {
		pattern pattern
		guard   condition
		body    statement
	}
	subject, arms := c.expr(n.Subject), make([]arm, len(n.Cases))
	for i, node := range n.Cases {
		arms[i] = arm{pattern: c.pattern(node.Pattern), body: c.block(node.Body)}
		if node.Guard != nil {
			arms[i].guard = c.cond(node.Guard)
		}
	}
	return func(f *frame) flow {
		v := subject(f)
		var captures []capture
		for _, arm := range arms {
			if captures = captures[:0]; !arm.pattern(f, v, &captures) {
				continue
			}
			for _, captured := range captures {
				captured.store(f, captured.value)
			}
			if arm.guard == nil || arm.guard(f) {
				return arm.body(f)
			}
		}
		return flowNext
	}
}

func (c *compiler) patterns(nodes []syntax.Pattern) []pattern {
	compiled := make([]pattern, len(nodes))
	for i, node := range nodes {
		compiled[i] = c.pattern(node)
	}
	return compiled
}

func (c *compiler) pattern(node syntax.Pattern) pattern {
	c.enter(node)
	defer c.leave()
	t := c.t
	switch n := node.(type) {
	case *syntax.MatchValue:
		value := c.expr(n.Value)
		return func(f *frame, v Value, _ *[]capture) bool {
			wanted := value(f)
			t.pos = n.Pos
			return Equal(t, v, wanted)
		}
	case *syntax.MatchSingleton:
		wanted := Literal(&syntax.Constant{Value: n.Value})
		return func(_ *frame, v Value, _ *[]capture) bool { return v == wanted }
	case *syntax.MatchStar:
		return c.capturing(n.Name)
	case *syntax.MatchAs:
		name := c.capturing(n.Name)
		if n.Pattern == nil {
			return name
		}
		inner := c.pattern(n.Pattern)
		return func(f *frame, v Value, captures *[]capture) bool {
			return inner(f, v, captures) && name(f, v, captures)
		}
	case *syntax.MatchOr:
		options := c.patterns(n.Patterns)
		// Every option binds the same names, so a later one overrides what a failed one noted.
		return func(f *frame, v Value, captures *[]capture) bool {
			return slices.ContainsFunc(options, func(option pattern) bool { return option(f, v, captures) })
		}
	case *syntax.MatchSequence:
		return c.sequencePattern(n)
	case *syntax.MatchMapping:
		return c.mappingPattern(n)
	}
	return c.classPattern(node.(*syntax.MatchClass))
}

func (c *compiler) capturing(name *syntax.Name) pattern {
	if name == nil {
		return func(*frame, Value, *[]capture) bool { return true }
	}
	store := c.store(name)
	return func(_ *frame, v Value, captures *[]capture) bool {
		*captures = append(*captures, capture{store, v})
		return true
	}
}

func matchAll(f *frame, patterns []pattern, values []Value, captures *[]capture) bool {
	for i, p := range patterns {
		if !p(f, values[i], captures) {
			return false
		}
	}
	return true
}

// shaped returns v as a core value, and abstains if a library may have registered it as a sequence or a mapping.
func (t *Thread) shaped(v Value, pos syntax.Pos) Value {
	plain := Plain(v)
	if t.pos = pos; !IsCore(plain) && v.Type().user == nil {
		t.Abstain("matching a %s against a sequence or a mapping is not supported", v.Type().Name)
	}
	return plain
}

func (c *compiler) sequencePattern(n *syntax.MatchSequence) pattern {
	t, parts := c.t, c.patterns(n.Patterns)
	star := slices.IndexFunc(n.Patterns, func(node syntax.Pattern) bool {
		_, starred := node.(*syntax.MatchStar)
		return starred
	})
	return func(f *frame, v Value, captures *[]capture) bool {
		switch v = t.shaped(v, n.Pos); v.(type) {
		case Tuple, *List, Range:
			length := Len(t, v)
			return (length == len(parts) || star >= 0 && length >= len(parts)-1) && matchAll(f, parts, t.unpack(v, len(parts), star), captures)
		}
		return false
	}
}

func (c *compiler) mappingPattern(n *syntax.MatchMapping) pattern {
	t, keys, parts, rest := c.t, c.exprs(n.Keys), c.patterns(n.Patterns), c.capturing(n.Rest)
	return func(f *frame, v Value, captures *[]capture) bool {
		d, ok := t.shaped(v, n.Pos).(*Dict)
		if !ok || d.Len() < len(keys) {
			return false
		}
		wanted, values := evaluate(f, keys), make([]Value, len(keys))
		if NewSet(t, Tuple(wanted)).Len() < len(wanted) {
			t.Abstain("a mapping pattern with equal keys is not supported")
		}
		for i, key := range wanted {
			if values[i] = d.Get(t, key); values[i] == nil {
				return false
			}
		}
		if matched := matchAll(f, parts, values, captures); !matched || n.Rest == nil {
			return matched
		}
		others := d.Copy(t)
		for _, key := range wanted {
			others.Delete(t, key)
		}
		return rest(f, others, captures)
	}
}

func (c *compiler) classPattern(n *syntax.MatchClass) pattern {
	t, cls, parts := c.t, c.expr(n.Cls), c.patterns(slices.Concat(n.Patterns, n.KwdPatterns))
	// These match their one positional pattern against the whole value.
	whole := []*Type{BoolType, BytesType, DictType, FloatType, FrozenSetType, IntType, ListType, SetType, StrType, TupleType}
	return func(f *frame, v Value, captures *[]capture) bool {
		class, ok := cls(f).(*Type)
		if t.pos = n.Pos; !ok || len(n.Patterns) > 1 || len(n.Patterns) == 1 && !slices.Contains(whole, class) {
			t.AbstainHint("name the attributes, as in Point(x=0)", "this class pattern is not supported")
		}
		if class.mustBeNamed(t); !IsInstance(v, class) && !ClassOf(v).Is(class) {
			return false
		}
		values := slices.Repeat([]Value{v}, len(n.Patterns))
		for _, name := range n.KwdAttrs {
			var attr Value
			if raised := t.Try(func() { attr = Attr(t, v, name) }); raised != nil {
				if raised.Class.Is(AttributeError) {
					return false
				}
				panic(raised)
			}
			values = append(values, attr)
		}
		return matchAll(f, parts, values, captures)
	}
}
