package generated

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"
)

// A field writes one column's value in a row.
type field func(row int) string

// Table returns CSV text with the columns that the grammar describes. The
// largest tables fill hundreds of 1 KiB windows, and outgrow 256 KiB of state.
func Table(random *rand.Rand) string {
	rows := pick(random, 0, 1, 2, 3, 5, 8, 8, 13, 13, 20, 20, 35, 35, 61, 61, 130, 130, 400, 400, 3000)
	oneOf := func(values ...string) field {
		values = values[:1+random.IntN(len(values))]
		return func(int) string { return pick(random, values...) }
	}
	gaps := func(f field) field {
		share, mark := pick(random, 0, 0, 0, 0.1, 0.1, 0.1, 0.5), pick(random, "", "", "NA")
		return func(row int) string {
			if random.Float64() < share {
				return mark
			}
			return f(row)
		}
	}
	early, late := pick(random, integers(random), floats(random), oneOf("")), pick(random, "2.5", "", "n/a", "unknown", "7")
	changing := func(row int) string {
		if row == rows-1 {
			return late
		}
		return early(row)
	}
	fields := []field{
		func(row int) string { return strconv.Itoa(row + 1) },
		gaps(oneOf("north", "south", "East", "west side", "été")),
		oneOf("3", "1", "2", "10", "-1"),
		oneOf("yes", "no", "maybe"),
		integers(random), gaps(integers(random)), floats(random), gaps(floats(random)),
		gaps(oneOf("Ann Lee", " bob ", "a-1", "x,y", "12", "ÉCOLE b", `say "hi"`, "a-22-c", "3.5", "Ann Lee")),
		oneOf("True", "False"),
		gaps(dates(random)),
		oneOf(""),
		changing,
	}
	records := [][]string{strings.Fields("id k g c i n x f s b d e late")}
	for row := range rows {
		var record []string
		for _, f := range fields {
			record = append(record, f(row))
		}
		if row > 0 && row < rows-1 && random.IntN(12) == 0 {
			copy(record[1:], records[1+random.IntN(row)][1:])
		}
		records = append(records, record)
	}
	var text strings.Builder
	_ = csv.NewWriter(&text).WriteAll(records) // a Builder cannot fail
	return text.String()
}

func integers(random *rand.Rand) field {
	low, span := pick(random, 0, 0, 1, -5), pick(random, 3, 10, 100, 100000, 1<<40)
	return func(int) string { return strconv.Itoa(low + random.IntN(span)) }
}

func floats(random *rand.Rand) field {
	scale, shift, digits := pick(random, 0.001, 1, 1, 3, 100, 100, 1e7), pick(random, 0.0, 0, 3), pick(random, 0, 1, 2, 2, 6)
	return func(int) string { return fmt.Sprintf("%#.*f", digits, (random.NormFloat64()+shift)*scale) }
}

func dates(random *rand.Rand) field {
	layout, days := pick(random, time.DateOnly, time.DateOnly, time.DateTime), pick(random, 3, 40, 800)
	return func(int) string {
		return time.Date(2023, 12, 30, 0, 0, random.IntN(days*24*60*60), 0, time.UTC).Format(layout)
	}
}
