package render

import (
	"strconv"
	"strings"

	"github.com/skilleffect/skilleffect/internal/vm/pyfmt"
)

// style says how strings are written inside a cell.
type style struct{ escape, quote bool }

// nestDepth is display.pprint_nest_depth.
const nestDepth = 3

// pretty writes a cell as pandas' pprint_thing does.
func (o Options) pretty(c Cell, s style, depth int) string {
	if c.Kind >= ListCell {
		if depth >= nestDepth {
			refuse("containers nested more than %d deep in a cell", nestDepth)
		}
		return o.container(c, s, depth)
	}
	text := c.str()
	if s.escape && strings.ContainsAny(text, "\t\r\n") {
		text = strings.NewReplacer("\t", `\t`, "\r", `\r`, "\n", `\n`).Replace(text)
	}
	if s.quote && c.Kind == StrCell {
		return "'" + text + "'"
	}
	return text
}

func (o Options) container(c Cell, s style, depth int) string {
	var parts []string
	if c.Kind == DictCell {
		for i := 0; i < len(c.Items); i += 2 {
			inner := style{quote: true}
			parts = append(parts, o.pretty(c.Items[i], inner, depth+1)+": "+o.pretty(c.Items[i+1], inner, depth+1))
		}
	} else {
		parts = mapped(c.Items, func(item Cell) string { return o.pretty(item, s, depth+1) })
	}
	return enclose(c.Kind, parts, o.MaxSeqItems)
}

// enclose writes at most limit parts between the brackets of a container.
func enclose(kind CellKind, parts []string, limit int) string {
	body := strings.Join(parts, ", ")
	if limit > 0 && len(parts) > limit {
		body = strings.Join(parts[:limit], ", ") + ", ..."
	} else if kind == TupleCell && len(parts) == 1 {
		body += ","
	}
	switch kind {
	case ListCell:
		return "[" + body + "]"
	case TupleCell:
		return "(" + body + ")"
	default:
		return "{" + body + "}"
	}
}

// str is Python's str of a cell that is not a container.
func (c Cell) str() string {
	switch c.Kind {
	case NoneCell:
		return "None"
	case NaTCell:
		return "NaT"
	case NACell:
		return "<NA>"
	case BoolCell:
		if c.Int != 0 {
			return "True"
		}
		return "False"
	case IntCell:
		return strconv.FormatInt(c.Int, 10)
	case UintCell:
		return strconv.FormatUint(uint64(c.Int), 10)
	case FloatCell:
		return pyfmt.Float(c.Float)
	case StrCell, OtherCell:
		return c.Text
	default:
		refuse("a container as the name of the columns")
		return ""
	}
}

// label writes the name of a Series or of a level; None is blank.
func (o Options) label(name Cell) string {
	if name.Kind == NoneCell {
		return ""
	}
	return o.pretty(name, style{escape: true}, 0)
}
