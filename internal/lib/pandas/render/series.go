package render

import (
	"fmt"
	"slices"
	"strings"
)

// SeriesRepr returns repr(s), which is also str(s).
func (o Options) SeriesRepr(s Series) (string, error) {
	l := DefaultLayout()
	l.Name, l.Dtype, l.sizeIfTruncated = true, true, true
	l.MaxRows, l.MinRows = o.MaxRows, o.MinRows
	if o.MaxRows == 0 {
		l.MaxRows, l.MinRows = terminalHeight, terminalHeight
	}
	return o.SeriesString(s, l)
}

// SeriesString returns s.to_string(...).
func (o Options) SeriesString(s Series, l Layout) (string, error) {
	rows := window(s.Len, l.rowLimit(s.Len))
	truncated := rows.Head < s.Len
	index, column := s.Fetch(rows)
	l.Length = l.Length || l.sizeIfTruncated && truncated
	return guarded(func() string {
		footer := o.seriesFooter(s, index, column.Dtype, l)
		if s.Len == 0 {
			return "Series([], " + footer + ")"
		}
		levels := o.labels(index, true)
		labels := levels[0]
		if index.multi() {
			labels = lines(adjoin(2, levels...))
		}
		header, labels := labels[0], labels[1:]
		values := o.values(column, l)
		if at := int(rows.Head); truncated {
			n := width(values[at-1])
			values = slices.Insert(values, at, center(dots(n), n))
			labels = slices.Insert(labels, at, "")
		}
		text := adjoin(3, values)
		if l.Index {
			text = adjoin(3, labels, values)
		}
		if l.Header && index.named() {
			text = header + "\n" + text
		}
		if footer != "" {
			text += "\n" + footer
		}
		return text
	})
}

// rowLimit returns how many of n rows may be shown; none if it is not positive.
func (l Layout) rowLimit(n int64) int {
	if l.MaxRows > 0 && n > int64(l.MaxRows) && l.MinRows > 0 {
		return min(l.MinRows, l.MaxRows)
	}
	return l.MaxRows
}

// dots marks left-out rows in a column of width n.
func dots(n int) string {
	if n > 3 {
		return "..."
	}
	return ".."
}

func (o Options) seriesFooter(s Series, index Index, d Dtype, l Layout) string {
	var parts []string
	if index.Freq != "" {
		parts = append(parts, "Freq: "+index.Freq)
	}
	if l.Name && s.Name.Kind != NoneCell {
		parts = append(parts, "Name: "+o.label(s.Name))
	}
	if l.Length {
		parts = append(parts, fmt.Sprint("Length: ", s.Len))
	}
	if l.Dtype {
		parts = append(parts, "dtype: "+d.Name)
	}
	footer := strings.Join(parts, ", ")
	if d.Kind != Category {
		return footer
	}
	if footer != "" {
		footer += "\n"
	}
	return footer + o.categoriesFooter(d.Categories)
}
