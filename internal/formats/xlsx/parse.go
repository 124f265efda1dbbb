package xlsx

import "bytes"

// maxRanges bounds the merged ranges of a sheet, and its hyperlinks.
const maxRanges = 1 << 20

// parser reads a sheet into blocks.
type parser struct {
	*scanner
	book     *Book
	sheet    *Sheet
	writer   *writer
	formulas bool
	// until is the row past which the rest is not needed.
	until       int
	row, column int

	value, formula []byte
	shared         sharedFormulas
}

func (p *parser) parse() {
	if !p.is("worksheet") {
		p.fail("the root element is not a worksheet")
	}
	sheet, hasRows := p.sheet, false
	for range p.children() {
		switch {
		case p.is("dimension") && !hasRows && sheet.Declared == (Range{}):
			sheet.Declared = p.area()
		case p.is("sheetData"):
			for hasRows = true; p.next(); {
				if p.readRow(); p.row > p.until {
					return
				}
			}
		case p.is("mergeCells"):
			p.areas(&sheet.Merged)
		case p.is("hyperlinks"):
			p.areas(&sheet.Linked)
		}
	}
	p.finish()
	sheet.Complete = true
}

func (p *parser) area() Range {
	r, _ := ParseRange(p.attribute("ref"))
	if !r.Closed() {
		p.fail("<%s> has the unsupported range %.40q", p.name, p.attribute("ref"))
	}
	return r
}

func (p *parser) areas(into *Ranges) {
	into.All = nil
	for range p.children() {
		if len(into.All) == cap(into.All) {
			p.store.growHeap(32 * len(into.All))
		}
		if into.All = append(into.All, p.area()); len(into.All) > maxRanges {
			p.fail("there are more than %d merged ranges or hyperlinks", maxRanges)
		}
	}
	into.index()
}

func (p *parser) readRow() {
	row := p.number("r", p.row+1)
	if !p.is("row") || row <= p.row || row > MaxRow {
		p.fail("row %d is followed by <%.40s> numbered %d", p.row, p.name, row)
	}
	p.row, p.column = row, 0
	p.writer.startRow(row)
	var c Cell
	first, unprefixed := 0, p.isMain(nil) && !p.hollow
	for {
		if !unprefixed || !p.quickCell(&c) {
			if !p.next() {
				break
			}
			p.readCell(&c)
		}
		if c.Column <= p.column || c.Column > MaxColumn {
			p.fail("the cells of row %d are out of order", row)
		}
		if p.column = c.Column; first == 0 {
			first = c.Column
		}
		p.writer.add(&c)
		p.sheet.Account.Cells++
	}
	if first > 0 {
		p.sheet.Used = p.sheet.Used.Union(Range{int32(row), int32(first), int32(row), int32(p.column)})
	}
	p.sheet.LastRow = row
	p.sheet.Account.Rows++
}

func declaredType(name []byte) int {
	for declared, known := range declaredNames() {
		if string(name) == known {
			return declared
		}
	}
	return -1
}

// readCell reads a cell however it is written.
func (p *parser) readCell(c *Cell) {
	*c = Cell{Column: p.column + 1, Style: p.number("s", 0)}
	declared, row := declaredNumber, p.row
	if name := p.raw("t"); name != nil {
		declared = declaredType(name)
	}
	if name := p.raw("r"); name != nil {
		column, n := letters(name)
		number, m := digits(name[n:])
		if c.Column, row = column, number; n+m < len(name) {
			row = 0
		}
	}
	if !p.is("c") || row != p.row || declared < 0 || c.Style >= len(p.book.Styles) {
		p.fail("a cell of row %d has an invalid name, type or style", p.row)
	}
	c.Number, p.value = int64(declared), p.value[:0]
	seen := false
	for range p.children() {
		switch {
		case p.is("f") && p.formulas && c.Kind == Blank:
			p.readFormula(c)
		case seen:
		case p.is("v") && declared != declaredInline:
			p.value, seen = append(p.value, p.content()...), true
		case p.is("is") && declared == declaredInline:
			p.value, seen = p.richText(p.value), true
		}
	}
	switch {
	case c.Kind != Blank:
	case declared == declaredInline && seen:
		c.Kind, c.Text = Text, p.value
	case len(p.value) > 0:
		p.setValue(c, declared, p.value)
	}
}

// quickCell reads a cell that is written as spreadsheet programs write most of
// theirs. On anything else it reads nothing, and reports false.
func (p *parser) quickCell(c *Cell) bool {
	in := p.rest
	if !hasPrefix(in, `<c r="`) {
		return false
	}
	column, n := letters(in[6:])
	row, m := digits(in[6+n:])
	if in = in[6+n+m:]; row != p.row {
		return false
	}
	style, declared := 0, declaredNumber
	if hasPrefix(in, `" s="`) {
		if style, n = digits(in[5:]); n == 0 || style >= len(p.book.Styles) {
			return false
		}
		in = in[5+n:]
	}
	switch {
	case hasPrefix(in, `" t="s"`):
		declared, in = declaredShared, in[6:]
	case hasPrefix(in, `" t="`):
		n = max(bytes.IndexByte(in[5:], '"'), 0)
		if declared, in = declaredType(in[5:5+n]), in[5+n:]; declared < 0 {
			return false
		}
	}
	c.Kind, c.Column, c.Style, c.Number = Blank, column, style, int64(declared)
	switch {
	case hasPrefix(in, `"><v>`) && declared != declaredInline:
		n = literalEnd(in[5:])
		if n == 0 || !hasPrefix(in[5+n:], "</v></c>") {
			return false
		}
		p.setValue(c, declared, in[5:5+n])
		p.rest = in[5+n+8:]
	case hasPrefix(in, `"/>`):
		p.rest = in[3:]
	case hasPrefix(in, `"><is><t>`) && declared == declaredInline:
		n = literalEnd(in[9:])
		if !hasPrefix(in[9+n:], "</t></is></c>") {
			return false
		}
		c.Kind, c.Text, p.rest = Text, in[9:9+n], in[9+n+13:]
	default:
		return false
	}
	return true
}
