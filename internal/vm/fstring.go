package vm

import (
	"github.com/skilleffect/skilleffect/internal/syntax"
	"github.com/skilleffect/skilleffect/internal/vm/pyfmt"
)

func (c *compiler) fstring(n *syntax.JoinedStr) expression {
	t, joined := c.t, c.joined(n)
	return func(f *frame) Value {
		t.pos = n.Pos
		return Str(joined(f))
	}
}

func (c *compiler) joined(n *syntax.JoinedStr) func(*frame) string {
	var parts []func(*frame) string
	if n != nil {
		for _, part := range n.Values {
			parts = append(parts, c.field(part))
		}
	}
	switch len(parts) {
	case 0:
		return func(*frame) string { return "" }
	case 1:
		return parts[0]
	}
	t := c.t
	return func(f *frame) string {
		text := make([]byte, 0, 128)
		for _, part := range parts {
			piece := part(f)
			t.Reserve(sizeOf(len(piece)))
			text = append(text, piece...)
		}
		return string(text)
	}
}

func (c *compiler) field(node syntax.Expr) func(*frame) string {
	c.enter(node)
	defer c.leave()
	n, ok := node.(*syntax.FormattedValue)
	if !ok {
		text := node.(*syntax.Constant).Value.(string)
		return func(*frame) string { return text }
	}
	t, value, format := c.t, c.expr(n.Value), c.joined(n.FormatSpec)
	var parsed *pyfmt.Spec
	if n.FormatSpec != nil && len(n.FormatSpec.Values) == 1 {
		if spec, ok := c.folded(n.FormatSpec.Values[0]).(Str); ok && spec != "" {
			if s, err := pyfmt.ParseSpec(string(spec), ""); err == nil {
				parsed = &s
			}
		}
	}
	return func(f *frame) string {
		v, spec := value(f), format(f)
		if t.pos = n.Pos; n.Conversion != 0 {
			v = Convert(t, v, n.Conversion)
		}
		switch v.(type) {
		case Str, Int, Float:
			if parsed != nil {
				return t.formatParsed(v, parsed, v.Type().Name)
			}
		}
		return Format(t, v, spec)
	}
}
