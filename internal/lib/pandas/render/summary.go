package render

import (
	"fmt"
	"slices"
	"strings"
)

// RangeRepr returns the repr of a RangeIndex.
func (o Options) RangeRepr(start, stop, step int64, name Cell) (string, error) {
	return guarded(func() string {
		text := fmt.Sprintf("RangeIndex(start=%d, stop=%d, step=%d", start, stop, step)
		if name.Kind != NoneCell {
			text += ", name=" + o.literal(name)
		}
		return text + ")"
	})
}

// IndexRepr returns the repr of an Index, CategoricalIndex or MultiIndex of n labels.
func (o Options) IndexRepr(n int64, fetch func(Window) Index) (string, error) {
	return guarded(func() string {
		rows := o.summaryWindow(n)
		x := fetch(rows)
		var text string
		if x.multi() {
			text = o.multiIndex(x, rows)
		} else {
			text = o.flatIndex(x, rows)
		}
		if rows.Tail > 0 {
			if x.multi() && !x.named() {
				return fmt.Sprintf("%slength=%d)", text, n)
			}
			text += fmt.Sprint(", length=", n)
		}
		return text + ")"
	})
}

// StringArrayRepr returns the repr of the array of dtype str that unique() and .values give.
func (o Options) StringArrayRepr(n int64, fetch func(Window) Column) (string, error) {
	return o.ArrayRepr("ArrowStringArray", "str", n, fetch)
}

// ArrayRepr returns the repr of an extension array, whose cells show as quoted text.
func (o Options) ArrayRepr(class, dtype string, n int64, fetch func(Window) Column) (string, error) {
	return guarded(func() string {
		rows := o.summaryWindow(n)
		s := summary{width: o.summaryWidth(), rows: rows, items: mapped(fetch(rows).Cells, o.literal)}
		s.justify()
		return fmt.Sprintf("<%s>\n%s\nLength: %d, dtype: %s", class, strings.TrimRight(s.text(), ", \n"), n, dtype)
	})
}

// TypedIndexRepr returns the repr of a DatetimeIndex or the like, whose labels come as
// the cells that show them. Last holds the attributes that follow the length.
func (o Options) TypedIndexRepr(class, dtype string, name Cell, last string, n int64, fetch func(Window) Column) (string, error) {
	return guarded(func() string {
		rows := o.summaryWindow(n)
		s := summary{width: o.summaryWidth(), indent: len(class) + 1, rows: rows, items: mapped(fetch(rows).Cells, o.literal)}
		s.justify()
		text := class + "(" + s.text() + "dtype='" + dtype + "'"
		if name.Kind != NoneCell {
			text += ", name=" + o.literal(name)
		}
		if rows.Tail > 0 {
			text += fmt.Sprint(", length=", n)
		}
		return text + last + ")"
	})
}

func (o Options) literal(c Cell) string { return o.pretty(c, style{escape: true, quote: true}, 0) }

func (o Options) summaryWidth() int {
	if o.Width > 0 {
		return o.Width
	}
	return terminalWidth
}

func (o Options) summaryWindow(n int64) Window {
	if o.MaxSeqItems <= 0 || n <= int64(o.MaxSeqItems) {
		return Window{Head: n}
	}
	if o.MaxSeqItems == 1 {
		refuse("with display.max_seq_items of 1")
	}
	half := int64(min(o.MaxSeqItems/2, 10))
	return Window{half, half}
}

// literals writes the labels of a level as an index's repr lists them.
func (o Options) literals(c Column) []string {
	if c.Dtype.Kind == Category {
		c = decoded(c)
	}
	if k := c.Dtype.Kind; k == Datetime || k == Timedelta || k == Period || c.Dtype.Name == "float32" {
		refuse("an index of dtype %s", c.Dtype.Name)
	}
	return mapped(c.Cells, o.literal)
}

func (o Options) flatIndex(x Index, rows Window) string {
	level := x.Levels[0]
	class, attributes, d := "Index", "", level.Dtype
	if c := d.Categories; d.Kind == Category {
		class, d = "CategoricalIndex", c.Values.Dtype
		attributes = fmt.Sprintf("categories=[%s], ordered=%s, ", strings.Join(o.categoryList(c), ", "), OfBool(c.Ordered).str())
	}
	s := summary{width: o.summaryWidth(), indent: len(class) + 1, rows: rows, items: o.literals(level.Column)}
	textual := d.Kind == Str
	if d.Kind == Object {
		textual = !slices.ContainsFunc(level.Cells, func(c Cell) bool { return c.Kind != StrCell })
		if textual && rows.Tail > 0 {
			refuse("a long index of dtype object") // its alignment depends on the hidden labels
		}
	}
	if !textual {
		s.justify()
	}
	attributes += "dtype='" + level.Dtype.Name + "'"
	if level.Name.Kind != NoneCell {
		attributes += ", name=" + o.literal(level.Name)
	}
	return class + "(" + s.text() + attributes
}

func (o Options) multiIndex(x Index, rows Window) string {
	const class = "MultiIndex("
	s := summary{width: o.summaryWidth(), indent: len(class), rows: rows, onePerLine: true}
	tuples := transpose(mapped(x.Levels, func(level Level) []string {
		return fixWidth(o.literals(level.iterated()), padLeft, 0, Unlimited)
	}))
	// Inner levels are left out until a tuple fits the line.
	fit := len(x.Levels)
	for len(tuples) > 0 && fit > 1 && width(enclose(TupleCell, tuples[0], fit)) >= s.width-s.indent-2 {
		fit--
	}
	s.items = mapped(tuples, func(tuple []string) string { return enclose(TupleCell, tuple, fit) })
	if !x.named() {
		return class + s.text()
	}
	names := mapped(x.Levels, func(level Level) Cell { return level.Name })
	return class + s.text() + "names=" + o.literal(Cell{Kind: ListCell, Items: names})
}

// summary fills lines with the items of a sequence.
type summary struct {
	width, indent int
	rows          Window
	items         []string
	onePerLine    bool
}

// justify aligns the items unless they all fit one line.
func (s *summary) justify() {
	if s.rows.Tail > 0 || len(s.items) > 2 && width(strings.Join(s.items, ", ")) >= s.width {
		s.items = fixWidth(s.items, padLeft, 0, Unlimited)
	}
}

// text returns the bracketed items, with the comma and the space or new line that follow.
func (s *summary) text() string {
	if len(s.items) == 0 || len(s.items) <= 2 && !s.onePerLine && s.rows.Tail == 0 {
		return "[" + strings.Join(s.items, ", ") + "], "
	}
	newLine := "\n" + spaces(s.indent+1)
	separator := ", "
	if s.onePerLine {
		separator = "," + newLine
	}
	var done strings.Builder
	line := newLine
	for i, item := range s.items {
		if s.rows.Tail > 0 && i == int(s.rows.Head) {
			done.WriteString(trimEnd(line) + newLine + "...")
			line = newLine
		}
		room := s.width - 2
		if i < len(s.items)-1 {
			item, room = item+separator, s.width
		}
		if width(trimEnd(line))+width(trimEnd(item)) >= room {
			done.WriteString(trimEnd(line))
			line = newLine
		}
		line += item
	}
	text := done.String() + line + "],"
	if width(text) > s.width || s.onePerLine {
		text += "\n" + spaces(s.indent)
	} else {
		text += " "
	}
	return "[" + text[len(newLine):]
}
