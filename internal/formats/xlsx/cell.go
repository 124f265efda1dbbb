package xlsx

import (
	"encoding/binary"
	"math"
	"math/bits"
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

// pack writes the kind and the size of a number in one byte, the column, the style, and then the number.
// For a cell with text, that is the length of the text, which follows.
func (c *Cell) pack(to []byte) []byte {
	number := uint64(c.Number)
	if c.Kind >= Text {
		number = uint64(len(c.Text))
	}
	size := (bits.Len64(number) + 7) / 8
	to = binary.AppendUvarint(binary.AppendUvarint(append(to, byte(c.Kind)|byte(size)<<4), uint64(c.Column)), uint64(c.Style))
	if to = binary.LittleEndian.AppendUint64(to, number)[:len(to)+size]; c.Kind >= Text {
		return append(to, c.Text...)
	}
	return to
}

// Row is packed cells, from left to right. A word can be loaded anywhere in it, since the index of its block follows.
type Row []byte

// Next reads the first cell and drops it from the row. It reports false if there is none.
func (r *Row) Next(c *Cell) bool {
	p := *r
	if len(p) == 0 {
		return false
	}
	size := uint(p[0] >> 4)
	if c.Kind = Kind(p[0] & 15); p[1]|p[2] < 0x80 {
		c.Column, c.Style, p = int(p[1]), int(p[2]), p[3:]
	} else {
		c.Column, p = uvarint(p[1:])
		c.Style, p = uvarint(p)
	}
	number := binary.LittleEndian.Uint64(p[:8]) & (1<<(8*size) - 1)
	if p = p[size:]; c.Kind >= Text {
		c.Text, p = p[:number], p[number:]
	} else {
		c.Number = int64(number)
	}
	*r = p
	return true
}

// Near drops first cells that lie before a column, for as long as they need no decoding.
func (r Row) Near(column int) Row {
	at := 0
	for at < len(r) && int(r[at+1]) < column && r[at+1]|r[at+2] < 0x80 && Kind(r[at]&15) < Text {
		at += 3 + int(r[at]>>4)
	}
	return r[at:]
}

func uvarint(p []byte) (int, []byte) {
	x, n := binary.Uvarint(p)
	return int(x), p[n:]
}
