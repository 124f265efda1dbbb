package csv

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/skilleffect/skilleffect/internal/formats/csv"
	"github.com/skilleffect/skilleffect/internal/lib/pandas"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// dtypeName returns the canonical name of a value of dtype=.
func dtypeName(v vm.Value) (string, bool) {
	if v == vm.Str(category) {
		return category, true
	}
	dtype, ok := pandas.ParseDtype(v)
	if !ok {
		return "", false
	}
	return dtype.String(), dtype.String() != category && declaredKind(dtype.String()) != csv.Unknown
}

// declaredKind is what a column is parsed as before it is cast to a dtype.
func declaredKind(dtype string) csv.Kind {
	switch dtype {
	case "int64", "int32", "int16", "int8":
		return csv.Int
	case "float64", "float32":
		return csv.Float
	case "bool":
		return csv.Bool
	case "str", "object", category:
		return csv.Text
	}
	return csv.Unknown
}

func (o *options) dtypesByName() bool {
	return !slices.ContainsFunc(o.Dtypes, func(d keyed[string]) bool { return d.Key.IsNumber })
}

// sentinels is a value of na_values=.
type sentinels struct {
	Words []string `json:"words,omitempty"`
	// Floats match by value.
	Floats []float64 `json:"floats,omitempty"`
}

// toSentinels spells each number in the ways that pandas does.
func toSentinels(v vm.Value) (sentinels, bool) {
	values, isList := items(v)
	if !isList {
		values = []vm.Value{v}
	}
	var s sentinels
	for _, value := range values {
		word, ok := sentinelWord(value)
		if !ok {
			return s, false
		}
		s.Words = append(s.Words, word)
		number, err := strconv.ParseFloat(strings.TrimSpace(strings.ReplaceAll(word, "_", "")), 64)
		switch size := math.Abs(number); {
		case strings.ContainsFunc(word, func(r rune) bool { return r > unicode.MaxASCII && unicode.IsDigit(r) }):
			return s, false
		case err != nil && size == 0, math.IsNaN(number):
			continue
		case size >= 1e15, size < 1e-4 && size != 0, strings.ContainsAny(word, "_xX"):
			return s, false
		case number == math.Trunc(number):
			whole := strconv.FormatInt(int64(number), 10)
			s.Words = append(s.Words, whole, whole+".0")
		default:
			s.Words = append(s.Words, strconv.FormatFloat(number, 'f', -1, 64))
			if _, isFloat := value.(vm.Float); isFloat {
				// pandas also takes int() of it.
				s.Words, s.Floats = append(s.Words, strconv.FormatInt(int64(number), 10)), append(s.Floats, float64(int64(number)))
			}
		}
		s.Floats = append(s.Floats, number)
	}
	slices.Sort(s.Words)
	slices.Sort(s.Floats)
	return sentinels{slices.Compact(s.Words), slices.Compact(s.Floats)}, true
}

func sentinelWord(v vm.Value) (string, bool) {
	switch v := v.(type) {
	case vm.Int:
		return strconv.FormatInt(int64(v), 10), true
	case vm.Float:
		if math.IsNaN(float64(v)) {
			return "nan", true
		}
		return strconv.FormatFloat(float64(v), 'f', -1, 64), v != 0 || !math.Signbit(float64(v))
	}
	return vm.AsStr(v)
}

func (o *options) numbers() csv.Numbers {
	return csv.Numbers{Decimal: o.Decimal[0], Thousands: character(o.Thousands)}
}

func (o *options) missing(extra sentinels) *csv.Missing {
	if o.NoFilter {
		return csv.NewMissing(nil, nil, o.numbers())
	}
	words := extra.Words
	if !o.NoDefault {
		words = append(csv.DefaultMissing(), words...)
	}
	return csv.NewMissing(words, extra.Floats, o.numbers())
}

func character(text string) byte {
	if text == "" {
		return 0
	}
	return text[0]
}

// lookup finds a column's setting by its name, or else by its place in the file.
func lookup[T any](settings map[label]T, name label, field int) (T, bool) {
	if setting, ok := settings[name]; ok {
		return setting, true
	}
	setting, ok := settings[numbered(field)]
	return setting, ok
}

func toMap[T any](settings []keyed[T]) map[label]T {
	byKey := make(map[label]T, len(settings))
	for _, setting := range settings {
		byKey[setting.Key] = setting.Value
	}
	return byKey
}
