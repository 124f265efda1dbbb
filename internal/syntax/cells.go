package syntax

import (
	"fmt"
	"slices"
	"strings"
)

// Cell is one source of a module. Positions count lines through all the cells.
type Cell struct {
	Body []Stmt
	// Above is the number of lines in the cells before it.
	Above int32
	// Shown is a last statement that is a bare expression with no semicolon after it.
	Shown *ExprStmt
	// FutureAnnotations is set from the cell that imports it onwards.
	FutureAnnotations bool
}

// Cells divides a module.
type Cells []Cell

// Locate turns a line of the module into a cell, counted from 1, and a line of that cell. Line 0 is in no cell.
func (cells Cells) Locate(line int32) (cell, own int) {
	cell, _ = slices.BinarySearchFunc(cells, line, func(c Cell, line int32) int { return int(c.Above - line) })
	if cell == 0 {
		return 0, 0
	}
	return cell, int(line - cells[cell-1].Above)
}

// ParseCells reads sources that run in turn with the same globals. The limits are on all of them together.
// The error is an *Error, with its place in the cell that it names.
func ParseCells(sources []string, limits Limits) (*Module, error) {
	size := len(sources) - 1
	for _, source := range sources {
		size += len(source)
	}
	if size > limits.SourceBytes {
		return nil, &Error{Msg: fmt.Sprintf("the program is larger than %d KiB", limits.SourceBytes>>10), Limit: true}
	}
	module, above, tokens := &Module{}, int32(0), 0
	for i, source := range sources {
		source = normalise(strings.TrimPrefix(source, bom))
		p := &parser{src: source, maxDepth: limits.Depth}
		err := checkText(source)
		if err == nil {
			err = catch(func() { p.tokens = scan(source, limits.Tokens) })
		}
		if tokens += len(p.tokens); tokens > limits.Tokens {
			err = &Error{Msg: fmt.Sprintf("the cells have more than %d tokens", limits.Tokens), Limit: true}
		}
		if err != nil {
			err.Cell = i + 1
			return nil, err
		}
		module.Cells = append(module.Cells, Cell{Above: above})
		if err := catch(func() { p.cell(&module.Cells[i]) }); err != nil {
			return nil, module.Cells.place(err)
		}
		module.Body = append(module.Body, module.Cells[i].Body...)
		above += int32(strings.Count(source, "\n")) + 2 // the end of the text may be placed on a line of its own
	}
	if err := catch(func() { resolve(module, limits.Depth) }); err != nil {
		return nil, module.Cells.place(err)
	}
	return module, nil
}

func (cells Cells) place(err *Error) *Error {
	cell, line := cells.Locate(err.Line)
	err.Cell, err.Line = cell, int32(line)
	return err
}

func (p *parser) cell(cell *Cell) {
	for i := range p.tokens {
		p.tokens[i].pos.Line += cell.Above
	}
	for p.seek(0); p.tok.kind != tEOF; {
		cell.Body = p.statement(cell.Body)
	}
	// A simple last statement is followed by a newline and the end.
	if n := len(cell.Body); n > 0 && !p.tokens[len(p.tokens)-3].is(";") {
		cell.Shown, _ = cell.Body[n-1].(*ExprStmt)
	}
}
