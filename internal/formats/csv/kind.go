package csv

import (
	"sync"

	"github.com/skilleffect/skilleffect/internal/column"
)

// Kind is the type of a column, or of one chunk of it.
type Kind uint8

// The kinds. A column without rows is Unknown.
const (
	Unknown Kind = iota
	Int
	// Uint is held as the bits of an Int64.
	Uint
	Float
	Bool
	// BoolOrMissing has booleans and missing values, and is encoded as Mixed is.
	BoolOrMissing
	Text
	// Mixed has chunks of kinds that no other kind holds together, or integers past 64 bits.
	Mixed
	// Unsupported has integers past int64 among other values, which pandas types by their order.
	Unsupported

	// Only chunks are of these kinds.
	blank
	intOrMissing
	// hugeInt has integers of any size, and perhaps missing values.
	hugeInt
	// verbatim has unsigned integers among negative or missing ones. pandas keeps
	// every field of it as text, and none as missing.
	verbatim
)

// Type is the physical type in which a scan delivers the kind.
func (k Kind) Type() column.Type {
	switch k {
	case Int, Uint:
		return column.Int64
	case Float:
		return column.Float64
	case Bool:
		return column.Bool
	default:
		return column.String
	}
}

// traits says what sorts of field have been seen.
type traits uint16

const (
	isMissing traits = 1 << iota
	isInt
	isNegative
	isUint
	isHuge  // an integer past 64 bits
	isFloat // and not an integer
	isBool
	isText
	// isInexact is an integer whose float differs with whether it is parsed as an integer first.
	isInexact
	// isIntOnly is an integer that does not parse as a float.
	isIntOnly
	// isOdd is a large integer with padding or separators, on which the parsers of pandas disagree.
	isOdd
)

// evidence is what some rows of a chunk say about its kind. Fields after the
// first that is text change nothing, and need not be looked at.
type evidence struct {
	traits traits
	// pandas takes another path if an integer past int64 comes before anything
	// that is no integer. So the first row of the earliest run with either is kept.
	decided    int64
	largeFirst bool
}

const (
	large    = isUint | isHuge
	decisive = large | isFloat | isBool | isText
)

func (e *evidence) add(other evidence) {
	if other.traits&decisive != 0 && (e.traits&decisive == 0 || other.decided < e.decided) {
		e.decided, e.largeFirst = other.decided, other.largeFirst
	}
	e.traits |= other.traits
}

// kind is the first of integer, float, boolean and text that fits the whole chunk.
func (e evidence) kind() Kind {
	has := func(t traits) bool { return e.traits&t != 0 }
	switch {
	case e.largeFirst && has(isHuge) && !has(isFloat|isBool|isText|isOdd) && (!has(isUint) || !has(isNegative)):
		return hugeInt
	case e.largeFirst && has(decisive&^isUint):
		return Unsupported
	case has(isText), has(isBool) && has(isInt|isUint|isHuge|isFloat), has(isFloat) && has(isIntOnly):
		return Text
	case has(isFloat):
		return Float
	case has(isBool) && has(isMissing):
		return BoolOrMissing
	case has(isBool):
		return Bool
	case has(isUint) && has(isMissing|isNegative):
		return verbatim
	case has(isUint):
		return Uint
	case has(isInt) && has(isMissing):
		return intOrMissing
	case has(isInt):
		return Int
	}
	return blank
}

// verdict sums up the chunks of a column.
type verdict struct {
	kinds  uint16 // a bit for each
	traits traits
	// inexact says that a chunk of integers would change if it were parsed as floats.
	inexact bool
	// chunks is kept by a survey only.
	chunks []Kind
}

// kind is that of the chunks once they are joined.
func (v *verdict) kind() Kind {
	only := func(kinds uint16) bool { return v.kinds&^kinds == 0 }
	switch {
	case v.kinds == 0:
		return Unknown
	case only(1 << Int):
		return Int
	case only(1 << Uint):
		return Uint
	case only(1 << Bool):
		return Bool
	case v.kinds&(1<<Uint|1<<Unsupported) != 0:
		return Unsupported
	case only(1<<blank | 1<<Int | 1<<intOrMissing | 1<<Float):
		return Float
	case only(1<<blank | 1<<Bool | 1<<BoolOrMissing):
		return BoolOrMissing
	case only(1<<blank | 1<<Text | 1<<verbatim):
		return Text
	}
	return Mixed
}

// byChunk reports whether decoding the column takes the kind of each chunk.
func (v *verdict) byChunk() bool {
	return v.kind() == Mixed || v.kind() == Float && v.inexact || v.kinds&(1<<verbatim) != 0
}

// tally gathers evidence from all threads. It holds only the chunks being read.
type tally struct {
	mu         sync.Mutex
	chunkRows  int64
	keepChunks bool
	open       map[int64]*openChunk
	verdicts   []verdict
}

type openChunk struct {
	rows     int64
	evidence []evidence
}

func newTally(columns int, chunkRows int64) *tally {
	return &tally{chunkRows: chunkRows, open: map[int64]*openChunk{}, verdicts: make([]verdict, columns)}
}

// add takes each column's evidence from a run of rows within one chunk.
func (t *tally) add(first int64, rows int, found []evidence) {
	t.mu.Lock()
	defer t.mu.Unlock()
	number := first / t.chunkRows
	chunk := t.open[number]
	if chunk == nil {
		chunk = &openChunk{evidence: make([]evidence, len(t.verdicts))}
		t.open[number] = chunk
	}
	for i, e := range found {
		e.decided = first
		chunk.evidence[i].add(e)
	}
	if chunk.rows += int64(rows); chunk.rows == t.chunkRows {
		t.close(number)
	}
}

func (t *tally) close(number int64) {
	for i, e := range t.open[number].evidence {
		v, kind := &t.verdicts[i], e.kind()
		v.kinds |= 1 << kind
		v.traits |= e.traits
		v.inexact = v.inexact || (kind == Int || kind == intOrMissing) && e.traits&isInexact != 0
		if t.keepChunks {
			v.chunks = append(v.chunks, make([]Kind, max(int(number)+1-len(v.chunks), 0))...)
			v.chunks[number] = kind
		}
	}
	delete(t.open, number)
}

// finish closes the last chunk.
func (t *tally) finish() []verdict {
	for number := range t.open {
		t.close(number)
	}
	return t.verdicts
}
