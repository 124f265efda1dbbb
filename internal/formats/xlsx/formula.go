package xlsx

import (
	"bytes"
	"cmp"
	"math/big"
	"strconv"
	"strings"
)

// sharedFormula is written out in one cell, and shifted for the others that name it.
type sharedFormula struct {
	text        string
	row, column int
	// last is the last row that it is declared to serve.
	last int
}

// sharedFormulas forgets those whose rows have passed, since Excel starts a new one every 64 rows.
type sharedFormulas struct {
	live    map[int]sharedFormula
	retired big.Int // a set of ids
	// added counts bytes since the last sweep, and kept those that it left.
	added, kept int
}

const maxSharedID = 1 << 23

func (p *parser) share(id int, f sharedFormula) {
	const overhead, slack = 96, 64 << 10
	s := &p.shared
	if s.live == nil {
		s.live = map[int]sharedFormula{}
	}
	s.live[id] = f
	if s.added += len(f.text) + overhead; s.added < s.kept+slack {
		return
	}
	s.added, s.kept = 0, 0
	for id, f := range s.live {
		if f.last < p.row {
			delete(s.live, id)
			s.retired.SetBit(&s.retired, id, 1)
		} else {
			s.kept += len(f.text) + overhead
		}
	}
	p.store.growHeap(s.kept + slack)
}

// readFormula reads the <f> of a cell.
func (p *parser) readFormula(c *Cell) {
	kind, area, id := p.attribute("t"), p.attribute("ref"), p.number("si", -1)
	p.formula = append(append(p.formula[:0], '='), p.content()...)
	c.Kind = Formula
	switch origin, known := p.shared.live[id]; {
	case kind == "array":
		c.Kind, p.formula = ArrayFormula, append([]byte(area+" "), p.formula...)
	case kind == "dataTable":
		c.Kind, p.formula = Refused, append(p.formula[:0], "a data table"...)
	case kind != "shared":
	case id < 0 || id > maxSharedID || p.shared.retired.Bit(id) == 1:
		p.fail("cell %s uses a shared formula outside its range", Name(p.row, c.Column))
	case known:
		var ok bool
		if p.formula, ok = shiftFormula(p.formula[:0], origin.text, p.row-origin.row, c.Column-origin.column); !ok {
			p.fail("the shared formula %.60q cannot be moved to %s", origin.text, Name(p.row, c.Column))
		}
	case len(p.formula) > 1:
		served, _ := ParseRange(area)
		p.share(id, sharedFormula{string(p.formula), p.row, c.Column, cmp.Or(int(served.Bottom), MaxRow)})
	}
	c.Text = p.formula
}

// shiftFormula appends a formula with its relative references moved, and each run of spaces made one.
func shiftFormula(to []byte, formula string, rows, columns int) (_ []byte, ok bool) {
	for formula != "" {
		n := operandLength(formula)
		switch {
		case n < 0:
			return to, false
		case formula[0] == ' ':
			to, formula = append(to, ' '), strings.TrimLeft(formula, " \n")
			continue
		case n == 0:
			to, n = append(to, formula[0]), 1
		case formula[0] == '"', strings.HasPrefix(formula[n:], "("), strings.Contains(formula[:n], "!#"), formula[0] == '#':
			to = append(to, formula[:n]...)
		default:
			if to, ok = shiftReference(to, formula[:n], rows, columns); !ok {
				return to, false
			}
		}
		formula = formula[n:]
	}
	return to, true
}

// operandLength measures the text, number, error, name or reference at the start
// of a formula. It is negative where openpyxl fails, or reorders the formula.
func operandLength(formula string) (n int) {
	for n < len(formula) && strings.IndexByte(",;(){} +-*/^&=><%", formula[n]) < 0 {
		length := 1
		switch c := formula[n]; {
		case c == '\n', c == '"' && n > 0, c == '\'' && n > 0 && formula[n-1] != ':':
			return -1
		case c == '"':
			return quotedLength(formula)
		case c == '\'':
			length = quotedLength(formula[n:])
		case c == '[':
			length = bracketLength(formula[n:])
		case c == '#':
			for _, code := range [...]string{"#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#N/A"} {
				if strings.HasPrefix(formula[n:], code) && (n == 0 || formula[n-1] == '!') {
					return n + len(code)
				}
			}
			return -1
		}
		if n += length; length < 0 {
			return -1
		}
	}
	return n
}

func quotedLength(text string) int {
	for i := 1; i < len(text); i++ {
		if text[i] == text[0] {
			if i++; i == len(text) || text[i] != text[0] {
				return i
			}
		}
	}
	return -1
}

func bracketLength(text string) int {
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case '[':
			depth++
		case ']':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return -1
}

// shiftReference moves an operand if it is a cell, a range of cells, or a range of whole rows or columns.
func shiftReference(to []byte, operand string, rows, columns int) (_ []byte, ok bool) {
	sheet := strings.LastIndexByte(operand, '!') + 1
	corners := strings.Split(operand[sheet:], ":")
	first, last := readReference(corners[0]), readReference(corners[len(corners)-1])
	whole := len(corners) == 2 && (first.row == 0) == (last.row == 0) && (first.column == 0) == (last.column == 0)
	if len(corners) == 1 && (first.row == 0 || first.column == 0) {
		return append(to, operand[sheet:]...), true // a name, which loses its sheet in openpyxl
	}
	to = append(to, operand[:sheet]...)
	for i, corner := range corners {
		if i > 0 {
			to = append(to, ':')
		}
		if r := readReference(corner); r.row > 0 && r.column > 0 || whole && r.row+r.column > 0 {
			if to, ok = r.shift(to, rows, columns); !ok {
				return to, false
			}
		} else {
			to = append(to, corner...)
		}
	}
	return to, true
}

// reference is one corner. A part that is absent is 0, and one that is fixed keeps its spelling.
type reference struct {
	row, column           int
	fixedRow, fixedColumn []byte
}

func readReference(text string) (r reference) {
	p := []byte(text)
	part := func(read func([]byte) (int, int)) (n int, fixed []byte) {
		rest, dollar := bytes.CutPrefix(p, []byte("$"))
		n, length := read(rest)
		if length == 0 || length > 7 || rest[0] == '0' {
			return 0, nil
		}
		if dollar {
			fixed = p[:1+length]
		}
		p = rest[length:]
		return n, fixed
	}
	r.column, r.fixedColumn = part(letters)
	if r.row, r.fixedRow = part(digits); len(p) > 0 {
		return reference{}
	}
	return r
}

func (r reference) shift(to []byte, rows, columns int) (_ []byte, ok bool) {
	ok = true
	if to = append(to, r.fixedColumn...); r.column > 0 && r.fixedColumn == nil {
		to, ok = append(to, Letters(r.column+columns)...), r.column+columns > 0 && r.column+columns <= MaxColumn
	}
	if to = append(to, r.fixedRow...); r.row > 0 && r.fixedRow == nil {
		to, ok = strconv.AppendInt(to, int64(r.row+rows), 10), ok && r.row+rows > 0
	}
	return to, ok
}
