package syntax

import (
	"fmt"
	"maps"
	"math/big"
)

// captures holds the names that a pattern binds.
type captures map[string]bool

func checkCases(cases []*MatchCase) {
	for i, c := range cases {
		captures{}.check(c.Pattern, c.Guard != nil || i == len(cases)-1)
	}
}

func (c captures) bind(pos Pos, name string) {
	if c[name] {
		fail(pos, "multiple assignments to name '%s' in pattern", name)
	}
	c[name] = true
}

// check raises CPython's errors for a pattern. Last says that it may match everything.
func (c captures) check(pattern Pattern, last bool) {
	switch n := pattern.(type) {
	case *MatchOr:
		c.checkChoices(n, last)
		return
	case *MatchAs:
		if n.Pattern == nil && !last {
			fail(n.Pos, "a capture or wildcard makes the remaining patterns unreachable")
		}
	case *MatchSequence:
		last = true
		stars := 0
		for _, item := range n.Patterns {
			if _, star := item.(*MatchStar); star {
				if stars++; stars > 1 {
					fail(n.Pos, "multiple starred names in sequence pattern")
				}
			}
		}
	case *MatchMapping:
		last = true
		seen := map[any]bool{}
		for _, key := range n.Keys {
			if value, literal := literalKey(key); literal && seen[value] {
				fail(key.Position(), "mapping pattern checks a duplicate key")
			} else if literal {
				seen[value] = true
			}
		}
	case *MatchClass:
		last = true
		seen := map[string]bool{"__debug__": true}
		for _, attr := range n.KwdAttrs {
			if seen[attr] {
				fail(n.Pos, "attribute name repeated or not allowed in class pattern: %s", attr)
			}
			seen[attr] = true
		}
	}
	Children(pattern, func(child Node) {
		if inner, ok := child.(Pattern); ok {
			c.check(inner, last)
		} else if name, ok := child.(*Name); ok && name.Ctx == Store {
			c.bind(name.Pos, name.ID)
		}
	})
}

func (c captures) checkChoices(n *MatchOr, last bool) {
	var first captures
	for i, choice := range n.Patterns {
		bound := captures{}
		if bound.check(choice, last && i == len(n.Patterns)-1); i == 0 {
			first = bound
		} else if !maps.Equal(first, bound) {
			fail(choice.Position(), "alternative patterns bind different names")
		}
	}
	for name := range first {
		c.bind(n.Pos, name)
	}
}

// literalKey maps literals that Python holds equal, such as 1, 1.0 and True, to equal values.
func literalKey(key Expr) (value any, literal bool) {
	switch n := key.(type) {
	case *Attribute:
		return nil, false
	case *Constant:
		switch v := n.Value.(type) {
		case nil, string, Bytes, NamedEscapes:
			return v, true
		case Surrogates:
			return [1]string{fmt.Sprint([]rune(v))}, true
		}
	}
	var parts [2]big.Float
	addNumber(&parts, key, false)
	return [2]string{parts[0].Text('p', 0), parts[1].Text('p', 0)}, true
}

// addNumber sets the real and imaginary parts that a signed or complex literal names.
func addNumber(parts *[2]big.Float, e Expr, negative bool) {
	switch n := e.(type) {
	case *UnaryOp:
		addNumber(parts, n.Operand, true)
	case *BinOp:
		addNumber(parts, n.Left, false)
		addNumber(parts, n.Right, n.Op == Sub)
	case *Constant:
		part := &parts[0]
		switch v := n.Value.(type) {
		case bool:
			if v {
				part.SetInt64(1)
			}
		case int64:
			part.SetInt64(v)
		case *big.Int:
			part.SetInt(v)
		case float64:
			part.SetFloat64(v)
		case Imaginary:
			part = parts[1].SetFloat64(float64(v))
		}
		if negative && part.Sign() != 0 {
			part.Neg(part)
		}
	}
}
