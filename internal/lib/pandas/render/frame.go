package render

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// FrameRepr returns repr(f), which is also str(f).
func (o Options) FrameRepr(f Frame) (string, error) {
	l := DefaultLayout()
	l.MaxRows, l.MinRows, l.MaxColumns, l.MaxColWidth = o.MaxRows, o.MinRows, o.MaxColumns, o.MaxColWidth
	l.sizeIfTruncated = true
	if o.ExpandFrameRepr && o.Width > 0 {
		l.LineWidth = o.Width
	}
	return o.FrameString(f, l)
}

// FrameString returns f.to_string(...).
func (o Options) FrameString(f Frame, l Layout) (string, error) {
	o.MaxColWidth = l.MaxColWidth
	return guarded(func() string {
		t := table{Options: o, layout: l, frame: f, total: len(f.Columns.Levels[0].Cells)}
		text := t.text()
		if l.sizeIfTruncated && t.truncated() {
			text += fmt.Sprintf("\n\n[%d rows x %d columns]", f.Len, t.total)
		}
		return text
	})
}

// table lays out one frame.
type table struct {
	Options
	layout Layout
	frame  Frame
	total  int // columns in the frame
	rows   Window
	shown  []int // positions of the shown columns
	index  Index
	data   map[int]Column
	cells  map[int][]string // formatted once, since fitting lays the table out twice
}

func (t *table) truncated() bool { return t.rows.Head < t.frame.Len || len(t.shown) < t.total }

func (t *table) text() string {
	l := t.layout
	if l.MaxRows == 0 || l.MaxColumns == 1 || l.rowLimit(t.frame.Len) == 1 {
		refuse("a frame limited to the terminal's height, to one row or to one column")
	}
	t.rows = window(t.frame.Len, l.rowLimit(t.frame.Len))
	t.shown = make([]int, t.total)
	for i := range t.shown {
		t.shown[i] = i
	}
	if l.MaxColumns == 0 {
		t.narrow(terminalWidth)
	} else {
		t.narrow(l.MaxColumns)
	}
	if t.frame.Len == 0 || t.total == 0 {
		return t.empty()
	}
	t.fetch()
	columns := t.columns()
	switch {
	case l.LineWidth == Unlimited:
		return adjoin(1, columns...)
	case l.MaxColumns != 0:
		return t.wrap(columns)
	}
	t.narrow(t.fitting(columns))
	return adjoin(1, t.columns()...)
}

// narrow keeps the outer columns if there are more than limit.
func (t *table) narrow(limit int) {
	if half := limit / 2; limit > 0 && t.total > limit {
		t.shown = slices.Concat(t.shown[:half], t.shown[len(t.shown)-half:])
		t.frame.Columns.Range = t.frame.Columns.Range && len(t.shown) == 2
	}
}

func (t *table) fetch() {
	// The leading columns are needed even if hidden: see headers.
	wanted := slices.Clone(t.shown)
	for i := range t.shown {
		wanted = append(wanted, i)
	}
	slices.Sort(wanted)
	wanted = slices.Compact(wanted)
	index, columns := t.frame.Fetch(t.rows, wanted)
	t.index, t.data, t.cells = index, map[int]Column{}, map[int][]string{}
	for i, position := range wanted {
		t.data[position] = columns[i]
	}
	for _, position := range t.shown {
		t.cells[position] = t.values(t.data[position], t.layout)
	}
}

func (t *table) empty() string {
	head := t.frame.Len
	if t.MaxSeqItems > 0 {
		head = min(head, int64(t.MaxSeqItems)+1)
	}
	index, _ := t.frame.Fetch(Window{Head: head}, nil)
	return "Empty DataFrame\nColumns: " + t.listed(t.frame.Columns) + "\nIndex: " + t.listed(index)
}

// listed writes an index as a plain list.
func (o Options) listed(x Index) string {
	levels := mapped(x.Levels, func(level Level) []Cell { return boxed(level.iterated()) })
	items := levels[0]
	if x.multi() {
		items = mapped(transpose(levels), func(row []Cell) Cell { return Cell{Kind: TupleCell, Items: row} })
	}
	return o.pretty(Cell{Kind: ListCell, Items: items}, style{}, 0)
}

// boxed returns the cells of a column as iterating over it gives them.
func boxed(c Column) []Cell {
	if c.Dtype.Kind == Category {
		c = decoded(c)
	}
	switch {
	case len(c.Cells) == 0:
	case c.Dtype.Kind == Datetime:
		texts := instantsAt(c, Alone)
		return mapped(texts, func(s string) Cell { return Cell{Kind: OtherCell, Text: s} })
	case c.Dtype.Kind == Timedelta || c.Dtype.Name == "float32":
		refuse("a list of %s labels", c.Dtype.Name)
	}
	return c.Cells
}

func transpose[T any](lists [][]T) [][]T {
	rows := make([][]T, len(lists[0]))
	for i := range rows {
		rows[i] = mapped(lists, func(list []T) T { return list[i] })
	}
	return rows
}

func (t *table) showsIndexNames() bool { return t.layout.Index && t.index.named() }

// headers returns the lines above each shown column.
func (t *table) headers() [][]string {
	if !t.layout.Header {
		return make([][]string, len(t.shown))
	}
	headers := transpose(t.labels(t.frame.Columns.take(t.shown), false))
	for i := range headers {
		// pandas looks up the dtype by the position among the shown columns.
		if !t.frame.Columns.multi() && numeric(t.data[i].Dtype) {
			headers[i][0] = " " + headers[i][0]
		}
		if t.showsIndexNames() {
			headers[i] = append(headers[i], "")
		}
	}
	return headers
}

func numeric(d Dtype) bool {
	return d.Kind == Bool || d.Kind == Int || d.Kind == Float || d.Kind == Extension
}

// stub returns the leftmost column: the names of the column levels, then the index.
func (t *table) stub() []string {
	levels := mapped(t.labels(t.index, t.showsIndexNames()), func(level []string) []string {
		return fixWidth(level, padRight, 0, t.MaxColWidth)
	})
	var names []string
	if t.layout.Header {
		names = mapped(t.frame.Columns.Levels, func(level Level) string {
			if level.Name.Kind == NoneCell {
				return ""
			}
			return level.Name.str()
		})
	}
	return append(names, lines(adjoin(1, levels...))...)
}

// columns returns every column of text, with dots where rows or columns are left out.
func (t *table) columns() [][]string {
	var columns [][]string
	for i, header := range t.headers() {
		cells := fixWidth(t.cells[t.shown[i]], padLeft, widest(header), t.MaxColWidth)
		n := max(widest(cells), widest(header))
		columns = append(columns, append(mapped(header, func(s string) string { return padLeft(s, n) }), cells...))
	}
	stub := t.stub()
	if len(t.shown) < t.total {
		columns = slices.Insert(columns, len(t.shown)/2, slices.Repeat([]string{" ..."}, len(stub)))
	}
	if t.layout.Index {
		columns = slices.Insert(columns, 0, stub)
	}
	if t.rows.Tail == 0 {
		return columns
	}
	for i, column := range columns {
		n, pad := width(column[t.rows.Head]), padLeft
		if i == 0 && t.layout.Index {
			pad = padRight
		}
		columns[i] = slices.Insert(column, min(len(stub)-int(t.rows.Tail), len(column)), pad(dots(n), n))
	}
	return columns
}

// fitting returns how many columns fit the terminal, dropping them from the middle.
func (t *table) fitting(columns [][]string) int {
	excess := widest(lines(adjoin(1, columns...))) - terminalWidth + 1
	widths := mapped(columns, widest)
	for excess > 0 && len(widths) > 1 {
		middle := int(math.RoundToEven(float64(len(widths)) / 2))
		excess -= widths[middle] + 1
		widths = slices.Delete(widths, middle, middle+1)
	}
	if t.layout.Index {
		return max(len(widths)-1, 2)
	}
	return max(len(widths), 2)
}

// wrap continues the columns that pass the line width in further blocks.
func (t *table) wrap(columns [][]string) string {
	room := t.layout.LineWidth
	var stub [][]string
	if t.layout.Index {
		stub, columns = columns[:1], columns[1:]
		room -= widest(stub[0]) + 1
	}
	var blocks [][][]string
	start, used := 0, 0
	for i, column := range columns {
		n, mark := widest(column)+1, 2
		if i == len(columns)-1 {
			mark = 1
		}
		if used += n; i > 0 && used+mark > room {
			blocks = append(blocks, columns[start:i])
			start, used = i, n
		}
	}
	if len(blocks) == 0 {
		return adjoin(1, slices.Concat(stub, columns)...)
	}
	blocks = append(blocks, columns[start:])
	texts := make([]string, len(blocks))
	for i, block := range blocks {
		edge := slices.Repeat([]string{" "}, len(block[len(block)-1]))
		if i < len(blocks)-1 {
			edge[0] = ` \`
		}
		texts[i] = adjoin(1, slices.Concat(stub, block, [][]string{edge})...)
	}
	return strings.Join(texts, "\n\n")
}
