package job

import (
	"fmt"
	"strings"

	"github.com/skilleffect/skilleffect/internal/ir"
)

// Code is the stable name of a kind of diagnostic.
type Code string

// Codes of rejections.
const (
	CodeSyntax         Code = "syntax"
	CodeLimit          Code = "limit"
	CodeAmbiguous      Code = "ambiguous"
	CodeMalformed      Code = "malformed-proposal"
	CodeRecordMismatch Code = "record-mismatch"
)

// Codes of abstentions.
const (
	CodeUnsupported      Code = "unsupported"
	CodeUnboundedPath    Code = "unbounded-path"
	CodeOutsidePath      Code = "outside-path"
	CodeWritesInput      Code = "writes-input"
	CodeUnspecifiedOrder Code = "unspecified-order"
	CodeOverCap          Code = "over-cap"
)

// Codes of failures.
const (
	CodeTimeout        Code = "timeout"
	CodeCapacity       Code = "capacity"
	CodeInputChanged   Code = "input-changed"
	CodeOutputExists   Code = "output-exists"
	CodePostcondition  Code = "postcondition"
	CodeInfrastructure Code = "infrastructure"
	CodeInternal       Code = "internal"
)

// CodeCancelled describes a job that its submitter ended.
const CodeCancelled Code = "cancelled"

// CodeRaised describes the exception of a program that raised.
const CodeRaised Code = "raised"

// Diagnostic gives a place, a cause and a way out. Its reader is usually a
// model about to try again.
type Diagnostic struct {
	Code Code `json:"code"`
	// Cell counts from 1, and is zero unless the program is a notebook's. Lines are then the cell's own.
	Cell int `json:"cell,omitempty"`
	// Line and Column count from 1. Zero means the program as a whole.
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
	Cause  string `json:"cause"`
	Hint   string `json:"hint,omitempty"`
}

// Format renders d as "job.py:4:9: code: cause; hint".
func (d Diagnostic) Format(program string) string {
	var text strings.Builder
	if d.Cell > 0 {
		program = ir.CellName(d.Cell)
	}
	text.WriteString(program)
	for _, number := range []int{d.Line, d.Column} {
		if number > 0 {
			fmt.Fprintf(&text, ":%d", number)
		}
	}
	fmt.Fprintf(&text, ": %s: %s", d.Code, d.Cause)
	if d.Hint != "" {
		text.WriteString("; " + d.Hint)
	}
	return text.String()
}

// Decline is an error that ends a job without a result.
type Decline struct {
	Outcome     Outcome
	Diagnostics []Diagnostic
}

func (d *Decline) Error() string {
	if len(d.Diagnostics) == 0 {
		return string(d.Outcome)
	}
	return d.Diagnostics[0].Format(string(d.Outcome))
}

// Declinef returns a Decline with one diagnostic and no position.
func Declinef(outcome Outcome, code Code, format string, args ...any) *Decline {
	return &Decline{outcome, []Diagnostic{{Code: code, Cause: fmt.Sprintf(format, args...)}}}
}

// WithHint adds a way out to every diagnostic that lacks one.
func (d *Decline) WithHint(hint string) *Decline {
	for i := range d.Diagnostics {
		if d.Diagnostics[i].Hint == "" {
			d.Diagnostics[i].Hint = hint
		}
	}
	return d
}
