package csv

import (
	"errors"
	"fmt"

	"github.com/skilleffect/skilleffect/internal/mem"
)

// ErrWrongGuess is a scan's error when the data disproves a column's guessed kind.
var ErrWrongGuess = errors.New("a column is not of the type that its first rows suggest")

// SyntaxError is a row that is too long, or a quote that is never closed.
type SyntaxError struct {
	// Line counts from 1.
	Line int64
	// Want and Got count fields. Both are 0 for an unclosed quote.
	Want, Got int
	// Until is where reading stopped.
	Until Place
}

func (e *SyntaxError) Error() string {
	if e.Got == 0 {
		return fmt.Sprintf("line %d opens a quote that is never closed", e.Line)
	}
	return fmt.Sprintf("line %d has %d fields, not %d", e.Line, e.Got, e.Want)
}

// EncodingError is text that is not UTF-8.
type EncodingError struct {
	Offset int64
	// Bytes are the invalid byte and up to three that follow it.
	Bytes []byte
	// AfterASCII says that only ASCII comes before.
	AfterASCII bool
}

func (e *EncodingError) Error() string {
	return fmt.Sprintf("byte %#02x at offset %d is not UTF-8", e.Bytes[0], e.Offset)
}

// Position is the error's offset in the block that Python was decoding, if that can be told.
func (e *EncodingError) Position() (int64, bool) {
	position := e.Offset % readChars
	return position, (e.AfterASCII || e.Offset < readChars) && position+int64(len(e.Bytes)) < readChars
}

// MissingIntegerError is a missing value in a column declared to be Int.
type MissingIntegerError struct{ Field int }

func (e *MissingIntegerError) Error() string {
	return fmt.Sprintf("field %d is declared an integer and has missing values", e.Field)
}

// UnsupportedError is input on which the library's behaviour is not reproduced.
type UnsupportedError struct{ Cause, Hint string }

func (e *UnsupportedError) Error() string { return e.Cause }

// WindowError is a record that does not fit the window.
type WindowError struct {
	Line   int64
	Window mem.Bytes
}

func (e *WindowError) Error() string {
	return fmt.Sprintf("the record on line %d does not fit a window of %v", e.Line, e.Window)
}
