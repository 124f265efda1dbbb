package csv

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"

	"github.com/skilleffect/skilleffect/internal/mem"
)

// The expected fields are those of pandas.read_csv(header=None, dtype=str, na_filter=False).
func TestFields(t *testing.T) {
	for text, want := range map[string]string{
		"a,b\nc,d":                   "a|b c|d",
		"a,b\r\nc,d\r\n":             "a|b c|d",
		"a,b\rc,d\r":                 "a|b c|d",
		"a,b\n\n \t\n\r\nc\n":        "a|b c|",
		"\"a,\n\",\"\"\"b\"\"\"\n":   "a,\n|\"b\"",
		"a\"b,\"c\"d\"e\n":           "a\"b|cd\"e",
		"\"a\"b,\"\"\r\n":            "ab|",
		" \"a\",b\n":                 " \"a\"|b",
		"a\x00b,c\n":                 "a|c",
		"a,b\r\r,c\r":                "a|b c|",
		"\"a\r\",\"b\r\"\r\n,\r\n,c": "a\r|b\r | |c",
	} {
		rows, err := readRows(asText(tableOf([]byte(text), 2)), 1, 100)
		var got []string
		for _, row := range rows {
			got = append(got, strings.Join(row, "|"))
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%q gave %q, %v; want %q", text, got, err, want)
		}
	}
}

// agree checks that a scan, however it is cut up, gives the exact machine's fields.
func agree(t *testing.T, text []byte, width, threads, maxRows int, window mem.Bytes, zipped bool) {
	t.Helper()
	table := asText(tableOf(text, width))
	table.Window, table.Layout.Long = window, CutLongRows
	want, last := machineRows(text, table.Dialect, width)
	if zipped {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		if _, err := w.Write(text); errors.Join(err, w.Close()) != nil {
			t.Fatal(err)
		}
		table.Input = Input{File: bytes.NewReader(packed.Bytes()), Size: int64(packed.Len()), Gzip: true}
	}
	got, err := readRows(table, threads, maxRows)
	if tooLong, ok := errors.AsType[*WindowError](err); ok && mem.Bytes(len(text)) > tooLong.Window {
		return
	}
	if fails := last != record || !utf8.Valid(text); fails != (err != nil) {
		t.Fatalf("the machine ended with %d, and the scan with %v", last, err)
	}
	if err == nil && !reflect.DeepEqual(got, want) {
		i := 0
		for i < min(len(got), len(want)) && slices.Equal(got[i], want[i]) {
			i++
		}
		t.Fatalf("%d rows, want %d; from row %d got %q, want %q", len(got), len(want), i, got[i:min(i+2, len(got))], want[i:min(i+2, len(want))])
	}
	if a := table.Account(); err == nil && (a.Bytes != int64(len(text)) || a.Rows != int64(len(want)) || a.End.Chars != int64(utf8.RuneCount(text))) {
		t.Fatalf("%+v does not account for %d bytes and %d rows", a, len(text), len(want))
	}
}

// messyText is mostly regular, so that both ways of splitting meet in one file.
func messyText(r *rand.Rand, width, size int) []byte {
	regular := []string{"", "1", "abc", "é", "12.5", `"a,b"`, `""`, "\"x\ny\"", `"say ""hi"""`, "\"\r\n,\n\"", `"a"b`, strings.Repeat("z", 90), "\"" + strings.Repeat("1,2\n", 400) + "\""}
	irregular := []string{`5"`, " x", "\n", "\n\n", "a,b", "\x00", `"a"b"c`, "\r"}
	regular = regular[:1+r.IntN(len(regular))]
	rarity, end := []int{3, 3000, 1 << 30}[r.IntN(3)], []string{"\n", "\r\n"}[r.IntN(2)]
	var text []byte
	for len(text) < size {
		for k := range width {
			choices := regular
			if r.IntN(rarity) == 0 {
				choices = irregular
			}
			if text = append(text, choices[r.IntN(len(choices))]...); k < width-1 {
				text = append(text, ',')
			}
		}
		text = append(text, end...)
	}
	return text[:len(text)-r.IntN(min(len(text), 2)+1)]
}

func TestAnyCutGivesTheMachinesFields(t *testing.T) {
	for seed := range uint64(250) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 1))
			width := 1 + r.IntN(6)
			text := messyText(r, width, 1+r.IntN(1<<(4+r.IntN(14))))
			check := func() {
				agree(t, text, width, 1+r.IntN(4), 1+r.IntN(1<<r.IntN(14)), 16*mem.KiB<<r.IntN(5), seed%8 == 0)
			}
			if seed%3 == 0 {
				portably(check)
			} else {
				check()
			}
		})
	}
}

func FuzzScan(f *testing.F) {
	f.Add([]byte("a,b\n\"c\n\"\"\",d\r\n"), []byte("x\"y,\r"), uint8(1), uint8(1), uint16(50), uint16(700))
	f.Add([]byte("1\n"), []byte("\xff\n \n"), uint8(0), uint8(2), uint16(1), uint16(4095))
	f.Fuzz(func(t *testing.T, repeated, middle []byte, width, threads uint8, maxRows, times uint16) {
		half := bytes.Repeat(repeated, min(int(times), 20_000/(len(repeated)+1)))
		text := slices.Concat(half, middle[:min(len(middle), 20_000)], half)
		agree(t, text, 1+int(width%5), 1+int(threads%3), 1+int(maxRows), 16*mem.KiB<<(threads/3%3), threads > 240)
	})
}

func TestVectorIndexEqualsPortable(t *testing.T) {
	if !useVectors {
		t.Skip("no vector code on this processor")
	}
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		alphabet := "aaaaaaaaaaaaaaaaaaaaaaa,,\n\"\r\xc3\x00"[r.IntN(24) : 26+r.IntN(5)]
		size := r.IntN(400)
		text := make([]byte, size+slack)
		for i := range text {
			text[i] = alphabet[r.IntN(len(alphabet))]
		}
		from := r.IntN(size + 1)
		run := func(index func(*indexer, []byte, int, int, []uint32) (int, []uint32)) string {
			x := indexer{delimiter: ',', quote: '"', afterSeparator: 1}
			end, ends := index(&x, text, from, size, make([]uint32, 0, 1024))
			return fmt.Sprint(end, ends, x.inQuotes, x.lines, x.irregular != 0, x.nonASCII != 0, x.quotes != 0, x.doubled != 0, x.returns != 0)
		}
		if got, want := run((*indexer).index), run((*indexer).portable); got != want {
			t.Fatalf("%q:\n got %s\nwant %s", text[from:size], got, want)
		}
	}
}

func TestErrorsNameTheirPlace(t *testing.T) {
	rows := strings.Repeat("1,\"a\nb\"\n\n", 20_000)
	for text, want := range map[string]string{
		rows + "1,2,3\n" + rows + "1,2,3,4\n":        "line 40001 has 3 fields, not 2",
		rows + "1,\"2\n":                             "line 40001 opens a quote that is never closed",
		rows + "1,\xe9\n":                            "byte 0xe9 at offset 180002 is not UTF-8",
		"1,2\n1,2,3\n" + rows + "\xe9\n":             "byte 0xe9 at offset 180010 is not UTF-8",
		"1,2\n1,2,3\n" + rows + rows + "\xe9\n":      "line 2 has 3 fields, not 2",
		"1,2\r 3,4\r":                                "line 1 ends in a lone carriage return, and pandas misreads what follows it",
		rows + strings.Repeat("x", 600_000) + ",\n":  "the record on line 40001 does not fit a window of 256 KiB",
		rows + "\"" + strings.Repeat("x\n", 300_000): "the record on line 40001 does not fit a window of 256 KiB",
	} {
		for threads := 1; threads <= 3; threads++ {
			if _, err := survey(tableOf([]byte(text), 2), threads); err == nil || err.Error() != want {
				t.Errorf("on %d threads got %v, want %s", threads, err, want)
			}
		}
	}
}

func TestARecordOfTheWindowsSizeFitsAnywhere(t *testing.T) {
	const window = 16 * mem.KiB
	long := "\"" + strings.Repeat("x", int(window)-5) + "\",y\n"
	for before := 0; before < 8000; before += 97 {
		for _, row := range []string{"a,b\n", "a\"\n"} {
			table := asText(tableOf([]byte(strings.Repeat(row, before)+long+row), 2))
			table.Window = window
			if rows, err := readRows(table, 2, 4096); err != nil || len(rows) != before+2 || len(rows[before][0]) != int(window)-5 {
				t.Fatalf("after %d rows: %d rows, %v", before, len(rows), err)
			}
		}
	}
}

func TestAnIndentIsCutWherePandasStartsARead(t *testing.T) {
	text := strings.Repeat("é,2\n", readChars/4-1) + "1,\n  x,2\n  y,2\n"
	rows, err := readRows(asText(tableOf([]byte(text), 2)), 2, 4096)
	if err != nil || rows[len(rows)-2][0] != " x" || rows[len(rows)-1][0] != "  y" {
		t.Fatalf("got %q, %v", rows[max(len(rows)-2, 0):], err)
	}
}

func TestStreams(t *testing.T) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := w.Write(bytes.Repeat([]byte("a,b\n"), 50_000)); errors.Join(err, w.Close()) != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		text  string
		input Input
		want  string
	}{
		{"\xe9,\x80", Input{Encoding: Latin1}, "[[é \u0080]]"},
		{"\xe9,\x80", Input{Encoding: Windows1252}, "[[é €]]"},
		{"\xfe\xff\x00a\x00,\xd8\x3d\xde\x00", Input{Encoding: UTF16}, "[[a 😀]]"},
		{"a,\x81", Input{Encoding: Windows1252}, "does not define"},
		{"\xff\xfea\x00,\x00\x3d\xd8", Input{Encoding: UTF16}, "does not define"},
		{"a\x00,\x00", Input{Encoding: UTF16}, "cannot be decompressed or decoded"},
		{"a,b\nc,d\ne,f\n", Input{Gzip: true}, "cannot be decompressed or decoded"},
		{packed.String()[:packed.Len()-9], Input{Gzip: true}, "cannot be decompressed or decoded"},
	} {
		table := asText(tableOf([]byte(c.text), 2))
		table.Input.Gzip, table.Input.Encoding = c.input.Gzip, c.input.Encoding
		if rows, err := readRows(table, 2, 100); !strings.Contains(fmt.Sprint(rows, err), c.want) {
			t.Errorf("%.20q gave %.3q, %v; want %s", c.text, rows, err, c.want)
		}
	}
}

func TestVectorUTF8EqualsPortable(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 3))
	edges := []byte{0, 0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc0, 0xc1, 0xc2, 0xdf, 0xe0, 0xe1, 0xed, 0xef, 0xf0, 0xf1, 0xf4, 0xf5, 0xff}
	n := len(edges)
	for i := range n * n * n * n {
		text := bytes.Repeat([]byte{'a'}, block*(1+r.IntN(3))+r.IntN(2)*r.IntN(block))
		at := min(max(block*r.IntN(4)-r.IntN(5), 0), len(text)-1)
		copy(text[at:], []byte{edges[i%n], edges[i/n%n], edges[i/n/n%n], edges[i/n/n/n]})
		if chars, valid := checkUTF8(text); valid != utf8.Valid(text) || chars != countChars(text) {
			t.Fatalf("%q gave %d, %v", text, chars, valid)
		}
	}
}
