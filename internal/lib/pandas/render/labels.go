package render

import "slices"

// flatLabels returns the labels of one level as they stand beside or above the data.
func (o Options) flatLabels(c Column, isRange bool) []string {
	f := o.plainFormat()
	switch kind := c.Dtype.Kind; {
	case isRange || kind == Period:
		texts := mapped(c.Cells, Cell.str)
		if isRange {
			return fixWidth(texts, padRight, 0, Unlimited)
		}
		return texts
	case kind == Datetime || kind == Timedelta:
		return f.column(c)
	case kind == Object || kind == Str || kind == Interval || kind == Category:
		return dedent(f.column(c))
	}
	f.leftAligned = true
	return dedent(fixWidth(f.column(c), padRight, 0, o.MaxColWidth))
}

// levelLabels is flatLabels for a level of a MultiIndex.
func (o Options) levelLabels(level Level) []string {
	if level.Last == nil {
		return o.flatLabels(level.Column, false)
	}
	filled := Column{level.Dtype, slices.Clone(level.Cells)}
	for i, c := range level.Cells {
		if c.missing() {
			filled.Cells[i] = *level.Last
		}
	}
	texts := o.flatLabels(filled, false)
	for i, c := range level.Cells {
		if c.missing() {
			texts[i] = absentLabel(level.Dtype)
		}
	}
	return texts
}

func absentLabel(d Dtype) string {
	switch d.Kind {
	case Str, Category, Interval:
		return "nan"
	case Datetime, Timedelta, Period:
		return "NaT"
	case Extension:
		return "<NA>"
	default:
		return "NaN"
	}
}

// labels returns one list of texts for each level, under its name if withNames.
func (o Options) labels(x Index, withNames bool) [][]string {
	var levels [][]string
	if x.multi() {
		levels = mapped(x.Levels, o.levelLabels)
		sparsify(levels)
	} else {
		levels = [][]string{o.flatLabels(x.Levels[0].Column, x.Range && evenlySpaced(x.Levels[0].Cells))}
	}
	if withNames {
		for i, level := range x.Levels {
			levels[i] = slices.Insert(levels[i], 0, o.label(level.Name))
		}
	}
	return levels
}

// evenlySpaced tells whether the shown labels of a RangeIndex are still a range.
func evenlySpaced(cells []Cell) bool {
	for i := 2; i < len(cells); i++ {
		if cells[i].Int-cells[i-1].Int != cells[1].Int-cells[0].Int {
			return false
		}
	}
	return true
}

// sparsify blanks the outer labels that repeat those of the row above.
func sparsify(levels [][]string) {
	for row := len(levels[0]) - 1; row > 0; row-- {
		for _, level := range levels[:len(levels)-1] {
			if level[row] != level[row-1] {
				break
			}
			level[row] = ""
		}
	}
}

// take returns the labels at the given positions.
func (x Index) take(positions []int) Index {
	x.Levels = mapped(x.Levels, func(level Level) Level {
		level.Cells = mapped(positions, func(i int) Cell { return level.Cells[i] })
		return level
	})
	return x
}

// iterated returns the labels of a level as its tuples hold them.
func (l Level) iterated() Column {
	if l.Last != nil && l.Dtype.Kind == Int {
		refuse("a MultiIndex of integers with missing labels") // hidden rows can turn them into floats
	}
	return l.Column
}
