package xlsx

import (
	"encoding/binary"
	"math"
)

// Kind is what a cell holds.
type Kind uint8

// The kinds. Those from Text on have their value in Text, and the others in Number.
const (
	// Blank is a cell without a value. Its Number is the type that it declares: one of the Declared constants.
	Blank Kind = iota
	Int
	Float
	Bool
	// DateTime and Date count microseconds from 1970, Time from midnight, and Duration from zero.
	DateTime
	Date
	Time
	Duration
	// Shared is the number of a shared string, for Book.String.
	Shared
	Text
	BigInt
	// Failure is a cell such as #N/A.
	Failure
	Formula
	// ArrayFormula is its range, a space, and its formula.
	ArrayFormula
	// Refused holds the reason why the value is not known.
	Refused
)

// The types that a cell can declare.
const (
	declaredNumber = iota
	declaredShared
	declaredBool
	declaredText
	declaredFailure
	declaredDate
	declaredInline
)

func declaredNames() [7]string { return [...]string{"n", "s", "b", "str", "e", "d", "inlineStr"} }

// Cell is one that the file mentions. Its Text is valid as long as the Row that it came from.
type Cell struct {
	Kind          Kind
	Column, Style int
	Number        int64
	Text          []byte
}

// Float is the value of a cell of that kind.
func (c *Cell) Float() float64 { return math.Float64frombits(uint64(c.Number)) }

// Declared is the t attribute of a Blank cell.
func (c *Cell) Declared() string { return declaredNames()[c.Number] }

func (c *Cell) pack(to []byte) []byte {
	to = binary.AppendUvarint(binary.AppendUvarint(append(to, byte(c.Kind)), uint64(c.Column)), uint64(c.Style))
	switch {
	case c.Kind >= Text:
		return append(binary.AppendUvarint(to, uint64(len(c.Text))), c.Text...)
	case c.Kind == Float || c.Kind == DateTime:
		return binary.LittleEndian.AppendUint64(to, uint64(c.Number))
	default:
		return binary.AppendUvarint(to, uint64(c.Number))
	}
}

// Row is packed cells, from left to right.
type Row []byte

// Next reads the first cell and drops it from the row. It reports false if there is none.
func (r *Row) Next(c *Cell) bool {
	p := *r
	if len(p) == 0 {
		return false
	}
	var x uint64
	c.Kind = Kind(p[0])
	if p[1]|p[2] < 0x80 {
		c.Column, c.Style, p = int(p[1]), int(p[2]), p[3:]
	} else {
		x, p = uvarint(p[1:])
		c.Column = int(x)
		x, p = uvarint(p)
		c.Style = int(x)
	}
	switch {
	case c.Kind == Float || c.Kind == DateTime:
		c.Number, p = int64(binary.LittleEndian.Uint64(p)), p[8:]
	case c.Kind >= Text:
		x, p = uvarint(p)
		c.Text, p = p[:x], p[x:]
	default:
		x, p = uvarint(p)
		c.Number = int64(x)
	}
	*r = p
	return true
}

func uvarint(p []byte) (uint64, []byte) {
	x, n := binary.Uvarint(p)
	return x, p[n:]
}
