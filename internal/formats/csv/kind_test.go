package csv

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// columnOf returns a table of one column, with the values quoted.
func columnOf(values []string, chunkRows int64) *Table {
	table := tableOf([]byte(`"`+strings.Join(values, "\"\n\"")+"\"\n"), 1)
	table.Layout.ChunkRows = chunkRows
	return table
}

// The expected values are those of pandas, where a chunk has three rows.
func TestKindsAndValues(t *testing.T) {
	for _, c := range []struct {
		fields string
		kind   Kind
		want   string
	}{
		{" 1 |+2|-0", Int, "1 2 0"},
		{"1||NA", Float, "1f NA NA"},
		{"-0|", Float, "0f NA"},
		{"-0|1.0", Float, "-0f 1f"},
		{"-9223372036854775808|", Float, "NA NA"},
		{"9007199254740993123|", Float, "9.007199254740993e+18f NA"},
		{"9007199254740993123|1.0", Float, "9.007199254740992e+18f 1f"},
		{"0.1234567890123456789|00000000000000000001.5|1e 5", Float, "0.1234567890123456f 0f 100000f"},
		{"1e400|-Infinity|1e-320", Float, "+Inff -Inff 1e-320f"},
		{"1.5|18446744073709551616", Float, "1.5f 1.8446744073709552e+19f"},
		{"9223372036854775808|1", Uint, "-9223372036854775808 1"},
		{"tRue|FALSE", Bool, "true false"},
		{"True|", BoolOrMissing, "bool:true NA"},
		{"True|1", Text, "True 1"},
		{"1e|null| inf", Text, "1e NA  inf"},
		{"|||x", Text, "NA NA NA x"},
		{"1|2|3|x|4||5|", Mixed, "int64:1 int64:2 int64:3 string:x string:4 NA float64:5f NA"},
		{"True|True|True|1", Mixed, "bool:true bool:true bool:true int64:1"},
		{"-0|1|2|-0|1.5", Float, "0f 1f 2f -0f 1.5f"},
		{"18446744073709551616|1.5", Unsupported, ""},
		{"-018446744073709551616||1", Mixed, "int64:-018446744073709551616 NA int64:1"},
		{"9223372036854775808|null|-1|null", Text, "9223372036854775808 null -1 NA"},
	} {
		table := columnOf(strings.Split(c.fields, "|"), 3)
		rows, err := readRows(table, 1, 2)
		var got []string
		for _, row := range rows {
			got = append(got, row[0])
		}
		if kind := table.schema.Kinds[0]; kind != c.kind || strings.Join(got, " ") != c.want || (err != nil) != (kind == Unsupported) {
			t.Errorf("%q gave kind %d, %q, %v; want %d, %q", c.fields, kind, got, err, c.kind, c.want)
		}
	}
}

func TestVectorNumbersEqualPortable(t *testing.T) {
	if !useVectors {
		t.Skip("no vector code on this processor")
	}
	r := rand.New(rand.NewPCG(3, 4))
	missing := NewMissing(DefaultMissing(), nil, Numbers{Decimal: '.'})
	for range 30_000 {
		const alphabet = "0000123456789999--..+ e/:,"
		letters := alphabet[:[]int{16, 17, 19, len(alphabet)}[r.IntN(4)]]
		p := parser{Numbers: Numbers{Decimal: ".,"[r.IntN(8)/7]}, missing: missing, rows: new(fields), left: make([]uint8, 16)}
		spans := make([]column.Span, 4+r.IntN(2))
		for i := range spans {
			spans[i].Start = uint32(len(p.rows.text))
			for range r.IntN(10) {
				p.rows.text = append(p.rows.text, letters[r.IntN(len(letters))])
			}
			spans[i].End = uint32(len(p.rows.text))
		}
		p.rows.text = append(p.rows.text, "-1234567.1234567"[r.IntN(8):]...)
		parse := func() (results string) {
			floats, ints := make([]float64, len(spans)), make([]int64, len(spans))
			if e := p.floats(spans, floats); e.traits&isText == 0 {
				results = fmt.Sprint(e, floats)
			}
			if p.integers(spans, ints) {
				results += fmt.Sprint(ints)
			}
			return results
		}
		got := parse()
		portably(func() {
			if want := parse(); got != want {
				t.Fatalf("%q at %v:\n got %s\nwant %s", p.rows.text, spans, got, want)
			}
		})
	}
}

// A scan under any guess either fails, or gives just what the survey's schema gives.
func TestAGuessIsProvenOnlyIfRight(t *testing.T) {
	sorts := [][]string{{"1", "22"}, {""}, {"1.5"}, {"x"}, {"True", "false"}, {"-0"}, {"-3"}, {"9223372036854775809"}, {"99999999999999999999"}}
	for seed := range uint64(400) {
		r := rand.New(rand.NewPCG(seed, 5))
		var values []string
		few := [][]string{sorts[r.IntN(len(sorts))], sorts[r.IntN(len(sorts))], sorts[r.IntN(2)]}[:1+r.IntN(3)]
		for range 1 + r.IntN(4) {
			sort := few[r.IntN(len(few))]
			for range 1 + r.IntN(1<<r.IntN(12)) {
				values = append(values, sort[r.IntN(len(sort))])
			}
		}
		table := columnOf(values, 1<<r.IntN(12))
		table.Window = 16 * mem.KiB
		want, _ := readRows(table, 1, 4096)
		truth := table.schema
		for _, guess := range []Kind{Int, Uint, Float, Bool, BoolOrMissing, Text} {
			table.Adopt(&Schema{Kinds: []Kind{guess}, chunks: make([][]Kind, 1)})
			got, err := scanRows(table, 1+r.IntN(3), 1+r.IntN(600))
			right := guess == truth.Kinds[0] && truth.chunks[0] == nil
			if right && (err != nil || !reflect.DeepEqual(got, want)) || !right && !errors.Is(err, ErrWrongGuess) || table.Proven([]int{0}) != right {
				t.Fatalf("seed %d: guess %d for kind %d gave %v", seed, guess, truth.Kinds[0], err)
			}
		}
	}
}

func TestASampleOfALargeFileProvesNothing(t *testing.T) {
	table := tableOf([]byte(strings.Repeat("1,,2\n", SmallFile/4)+"1,x,\n"), 3)
	table.Columns[2].Declared = Int
	a := arena.New(mem.GiB)
	defer a.Close()
	schema, err := table.Sample(a, 2, never)
	if err != nil || schema.Exact || !reflect.DeepEqual(schema.Kinds, []Kind{Int, Float, Int}) {
		t.Fatalf("got %+v, %v", schema, err)
	}
	if table.Adopt(schema); table.Proven(nil) {
		t.Error("proven before any scan")
	}
	// The declared column is checked although it is not asked for.
	request := column.ScanRequest{Columns: []int{0}, Threads: 2, MaxRows: 8192, Arena: a}
	if err := drive(table, request, func(int, column.Batch) {}); !errors.Is(err, ErrWrongGuess) {
		t.Errorf("the scan gave %v", err)
	}
	if _, err := survey(table, 2); !reflect.DeepEqual(err, &MissingIntegerError{Field: 2}) {
		t.Errorf("the survey gave %v", err)
	}
	if a.Used() != 0 {
		t.Errorf("%v of the arena is still held", a.Used())
	}
}
