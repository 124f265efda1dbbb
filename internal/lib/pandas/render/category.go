package render

import (
	"fmt"
	"slices"
	"strings"
)

// maxCategories is display.max_categories.
const maxCategories = 8

// quoted writes cells for a list, with quotes around strings.
func (o Options) quoted(d Dtype, cells []Cell) []string {
	f := o.plainFormat()
	f.quote = true
	texts := fixWidth(f.column(Column{d, cells}), padLeft, 0, o.MaxColWidth)
	return mapped(texts, func(s string) string { return strings.TrimFunc(s, isSpace) })
}

func (o Options) categoryList(c *Categories) []string {
	d, cells := c.Values.Dtype, c.Values.Cells
	if c.Len <= maxCategories {
		return o.quoted(d, cells)
	}
	const half = maxCategories / 2
	return slices.Concat(o.quoted(d, cells[:half]), []string{"..."}, o.quoted(d, cells[len(cells)-half:]))
}

// CategoricalDtypeRepr returns the repr of a categorical dtype with few categories.
func (o Options) CategoricalDtypeRepr(c *Categories) (string, error) {
	return guarded(func() string {
		if c.Len > maxCategories {
			refuse("a dtype of more than %d categories", maxCategories)
		}
		list := strings.Join(o.literals(c.Values), ", ")
		if width(list) > o.summaryWidth()-len("CategoricalDtype") {
			refuse("a dtype whose categories take several lines")
		}
		return fmt.Sprintf("CategoricalDtype(categories=[%s], ordered=%s, categories_dtype=%s)", list, OfBool(c.Ordered).str(), c.Values.Dtype.Name)
	})
}

func (o Options) categoriesFooter(c *Categories) string {
	header := fmt.Sprintf("Categories (%d, %s): ", c.Len, c.Values.Dtype.Name)
	separator := ", "
	if c.Ordered {
		separator = " < "
	}
	var b strings.Builder
	used := len(header)
	for i, text := range o.categoryList(c) {
		// pandas counts neither separators nor the first value of a line.
		if used+len(separator)+width(text) > o.summaryWidth() {
			used = len(header) + 1
			b.WriteString(trimEnd(separator) + "\n" + spaces(used))
		} else if i > 0 {
			b.WriteString(separator)
			used += width(text)
		}
		b.WriteString(text)
	}
	return header + "[" + strings.ReplaceAll(b.String(), " < ... < ", " ... ") + "]"
}

// CategoricalRepr returns the repr of a Categorical of n values.
func (o Options) CategoricalRepr(n int64, fetch func(Window) Column) (string, error) {
	rows := window(n, 10)
	c := fetch(rows)
	return guarded(func() string {
		list := func(cells []Cell) string { return strings.Join(o.quoted(c.Dtype, cells), ", ") }
		footer := o.categoriesFooter(c.Dtype.Categories)
		switch {
		case n == 0:
			return "[], " + footer
		case rows.Tail == 0:
			return "[" + list(c.Cells) + "]\n" + footer
		}
		return fmt.Sprintf("[%s, ..., %s]\nLength: %d\n%s", list(c.Cells[:rows.Head]), list(c.Cells[rows.Head:]), n, footer)
	})
}
