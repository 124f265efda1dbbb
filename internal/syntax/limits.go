package syntax

import "fmt"

// Limits bounds the work that a source can ask for.
type Limits struct {
	SourceBytes int
	// Tokens bounds the size of the tree, which has at most a few nodes for each.
	Tokens int
	// Depth bounds the tree's height, which chains of operators, calls and elifs add to.
	Depth int
}

// DefaultLimits are far above what programs use, and keep a program inside one message.
func DefaultLimits() Limits {
	return Limits{SourceBytes: 256 << 10, Tokens: 100_000, Depth: 1000}
}

// CPython's own limits, past which it too refuses a program.
const (
	maxBrackets = 200
	maxIndents  = 100
	maxBlocks   = 20
	maxDigits   = 4300
)

// Error says why a source was refused.
type Error struct {
	Pos
	// Cell counts from 1. It is 0 if the error is not in any one source.
	Cell int
	Msg  string
	// Limit says that the source may be valid Python, but is too large or too deep.
	Limit bool
}

func (e *Error) Error() string { return fmt.Sprintf("%d:%d: %s", e.Line, e.Col, e.Msg) }

// fail unwinds to Parse.
func fail(pos Pos, format string, args ...any) {
	panic(&Error{Pos: pos, Msg: fmt.Sprintf(format, args...)})
}

func failLimit(pos Pos, format string, args ...any) {
	panic(&Error{Pos: pos, Msg: fmt.Sprintf(format, args...), Limit: true})
}
