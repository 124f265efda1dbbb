package xlsx

import (
	"bytes"
	"math"

	"github.com/skilleffect/skilleffect/internal/formats/csv"
	"github.com/skilleffect/skilleffect/internal/formats/xlsx"
)

// traits is a set of the sorts of value in a column.
type traits uint32

const (
	isMissing traits = 1 << iota
	isInt
	isFloat
	isBool
	isIntText
	isFloatText
	isBoolText
	isText
	isDateTime
	isDuration
	// isOther is a date or a time of day.
	isOther
	isRefused

	// These come with one of the above.
	isHuge       // a number that overflows
	isZeroOrOne  // an int that equals a bool
	isHidden     // a text whose number overflows, or is a missing value though its spelling is not
	isFractional // a datetime with part of a second

	anyText   = isIntText | isFloatText | isBoolText | isText
	anyNumber = isInt | isFloat | isBool | isIntText | isFloatText
	remarks   = isHuge | isZeroOrOne | isHidden | isFractional
)

// only reports whether every value that is present is of some sorts.
func (t traits) only(sorts traits) bool { return t&^(sorts|isMissing|remarks) == 0 }

// value is a cell as pandas sees it: a float that is whole is an int, and an error is missing.
type value struct {
	traits traits
	// int is also a bool, and the microseconds of a datetime or a duration.
	int   int64
	float float64
	text  []byte
}

// classifier is safe for concurrent use.
type classifier struct {
	book    *xlsx.Book
	missing *csv.Missing
}

func (k classifier) classify(c *xlsx.Cell, v *value) {
	switch v.int, v.text = c.Number, nil; c.Kind {
	case xlsx.Int:
		k.number(v, isInt, float64(c.Number))
	case xlsx.Bool:
		v.int = min(c.Number, 1)
		k.number(v, isBool, float64(v.int))
	case xlsx.Float:
		switch x := c.Float(); {
		case math.Abs(x) >= 1<<63:
			v.traits = isInt | isHuge
		case x == math.Trunc(x):
			v.int = int64(x)
			k.number(v, isInt, float64(v.int))
		default:
			k.number(v, isFloat, x)
		}
	case xlsx.Blank:
		k.word(v, nil)
	case xlsx.Shared, xlsx.Text:
		text, _ := k.book.TextOf(c)
		k.word(v, text)
	case xlsx.Failure:
		v.traits = isMissing
	case xlsx.DateTime:
		if v.traits = isDateTime; c.Number%1e6 != 0 {
			v.traits |= isFractional
		}
	case xlsx.Duration:
		v.traits = isDuration
	case xlsx.Date, xlsx.Time:
		v.traits = isOther
	case xlsx.BigInt:
		v.traits = isInt | isHuge
	default:
		v.traits = isRefused
	}
}

func (k classifier) number(v *value, sort traits, x float64) {
	if v.traits, v.float = sort, x; k.missing.HasNumber(x) {
		v.traits = isMissing
	} else if sort == isInt && uint64(v.int) <= 1 {
		v.traits |= isZeroOrOne
	}
}

func (k classifier) word(v *value, text []byte) {
	if v.text = text; k.missing.HasWord(text) {
		v.traits = isMissing
		return
	}
	if n, ok := csv.ParseNumber(text); ok {
		if v.traits, v.int, v.float = isFloatText, n.Int, n.Float; n.Whole {
			v.traits = isIntText
		}
		if overflows := math.IsInf(n.Float, 0) && bytes.ContainsAny(text, "eE0123456789"); n.Huge || overflows || k.missing.HasNumber(n.Float) {
			v.traits |= isHidden
		}
		return
	}
	switch string(text) {
	case "True", "TRUE", "true":
		v.traits, v.int = isBoolText, 1
	case "False", "FALSE", "false":
		v.traits, v.int = isBoolText, 0
	default:
		v.traits = isText
	}
}

// form is how a column is stored.
type form uint8

const (
	refused form = iota
	asInts
	asFloats
	asBools
	asText
	asDateTimes
	asDurations
	asObjects
	// asBoolObjects is asObjects with the words True and False converted.
	asBoolObjects
)

// infer follows pandas' Python parser, which tries numbers, then bools, and leaves the rest to the frame.
func infer(all, first traits) form {
	switch {
	case all&(isRefused|isHuge) != 0:
		return refused
	case all.only(anyNumber) && all&isHidden != 0:
		return refused
	case all.only(anyNumber) && all&(isMissing|isFloat|isFloatText) != 0:
		return asFloats
	case all == isBool:
		return asBools
	case all.only(anyNumber):
		return asInts
	case all.only(isBool|isBoolText) && first != isBool && all&isMissing != 0:
		return asBoolObjects
	case all.only(isBool|isBoolText) && first != isBool:
		return asBools
	case all.only(anyText):
		return asText
	case all.only(isDateTime):
		return asDateTimes
	case all.only(isDuration):
		return asDurations
	}
	return unconverted(all)
}

// unconverted is the form of values that stay as they are. pandas replaces True by an earlier 1, and the reverse.
func unconverted(all traits) form {
	if all&(isRefused|isHuge) != 0 || all&isBool != 0 && all&isZeroOrOne != 0 {
		return refused
	}
	return asObjects
}
