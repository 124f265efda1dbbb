package xlsx

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/flate"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/mem"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// workbook is testdata/odd.xlsx with other rows and strings. Tamper may change the sheet's entry.
func workbook(t testing.TB, rows, words string, tamper func(*zip.FileHeader)) []byte {
	original, err := zip.OpenReader("testdata/odd.xlsx")
	must(t, err)
	defer original.Close()
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, part := range original.File {
		text := map[string]string{
			"xl/Values.xml": `<worksheet xmlns="` + mainSpace + `"><sheetData>` + rows + "</sheetData></worksheet>",
			"xl/words.xml":  `<sst xmlns="` + mainSpace + `">` + words + "</sst>",
		}[part.Name]
		if text == "" {
			must(t, w.Copy(part))
			continue
		}
		var packed bytes.Buffer
		deflater, _ := flate.NewWriter(&packed, 1)
		_, err := io.WriteString(deflater, text)
		must(t, errors.Join(err, deflater.Close()))
		header := &zip.FileHeader{
			Name: part.Name, Method: zip.Deflate, CRC32: crc32.ChecksumIEEE([]byte(text)),
			CompressedSize64: uint64(packed.Len()), UncompressedSize64: uint64(len(text)),
		}
		if tamper != nil && part.Name == "xl/Values.xml" {
			tamper(header)
		}
		raw, err := w.CreateRaw(header)
		must(t, err)
		_, err = packed.WriteTo(raw)
		must(t, err)
	}
	must(t, w.Close())
	return out.Bytes()
}

type scratch struct{ data []byte }

func (s *scratch) Spill(p []byte) (int64, error) {
	s.data = append(s.data, p...)
	return int64(len(s.data) - len(p)), nil
}

func (s *scratch) Unspill(p []byte, offset int64) error {
	copy(p, s.data[offset:])
	return nil
}

type listed struct{ all [][]byte }

func (l *listed) Add(text []byte) { l.all = append(l.all, bytes.Clone(text)) }

func (l *listed) Fetch(ask func(func(int))) func() []byte {
	var found [][]byte
	ask(func(i int) { found = append(found, l.all[i]) })
	return func() (text []byte) {
		text, found = found[0], found[1:]
		return text
	}
}

// open gives the store no more memory than its bound.
func open(t testing.TB, data []byte, window mem.Bytes) (*Book, error) {
	store := &Store{
		Context: context.Background(), Arena: arena.New(Bound(window, 2) + MostStrings(window)), Threads: 2, Window: window, Strings: MostStrings(window),
		Scratch: new(scratch), NewOverflow: func() Overflow { return new(listed) },
	}
	t.Cleanup(store.Arena.Close)
	return Open(store, bytes.NewReader(data), int64(len(data)))
}

func describe(b *Book, c *Cell) string {
	switch {
	case c.Kind == Shared:
		text, err := b.Shared(c.Number)
		if err != nil {
			return err.Error()
		}
		return string(text)
	case c.Kind == Text:
		return string(c.Text)
	case c.Kind > Text:
		return fmt.Sprint(c.Kind, string(c.Text))
	}
	return fmt.Sprint(c.Kind, c.Number)
}

func dump(t testing.TB, data []byte) (cells []string, err error) {
	b, err := open(t, data, mem.KiB)
	if err != nil || len(b.Tabs) == 0 {
		return nil, err
	}
	sheet, err := b.Load(0, true, MaxRow)
	if err == nil {
		sheet, err = sheet.Inlined()
	}
	if err != nil {
		return nil, err
	}
	sheet.Each(func(number int, row Row) bool {
		for c := new(Cell); row.Next(c); {
			cells = append(cells, fmt.Sprint(Name(number, c.Column), " ", c.Style, " ", describe(b, c)))
		}
		return true
	})
	return cells, nil
}

const longRows = 20_000

// long has rows of a number and a shared string. Its first rows use the first strings, and the rest use them in no order.
func long(t testing.TB) (data []byte, word func(row int) int) {
	word = func(row int) int { return row * max(1, row/100*7919) % longRows }
	var rows, words strings.Builder
	for i := 1; i <= longRows; i++ {
		fmt.Fprintf(&rows, `<row r="%d"><c r="A%[1]d"><v>%[1]d</v></c><c r="C%[1]d" t="s"><v>%d</v></c></row>`, i, word(i))
		fmt.Fprintf(&words, "<si><t>word %d</t></si>", i-1)
	}
	return workbook(t, rows.String(), words.String(), nil), word
}

func TestRowsAndStringsSpill(t *testing.T) {
	data, word := long(t)
	random := rand.New(rand.NewPCG(3, 4))
	for _, window := range []mem.Bytes{mem.KiB, 6 * mem.KiB, 16 * mem.KiB, 256 * mem.KiB} {
		b, err := open(t, data, window)
		must(t, err)
		top, err := b.Load(0, false, 20)
		must(t, err)
		if top.Complete || top.Account.Bytes > top.Account.Claimed/10 {
			t.Errorf("the first rows took %d bytes of %d", top.Account.Bytes, top.Account.Claimed)
		}
		whole, err := b.Load(0, false, MaxRow)
		must(t, err)
		if a := whole.Account; a.Bytes != a.Claimed || a.Rows != longRows || a.StoredRows != a.Rows || a.Cells != 2*longRows || a.StoredCells != a.Cells {
			t.Errorf("the account is %+v", a)
		}
		for i := range 2000 {
			// The sheet that was loaded first must outlast a second reading of the strings.
			sheet, number := whole, 1+random.IntN(longRows)
			if i < 20 {
				sheet, number = top, i+1
			}
			if sheet.Thrashing() {
				sheet, err = sheet.Inlined()
				must(t, err)
			}
			row, err := sheet.Row(number)
			must(t, err)
			var n, text Cell
			if !row.Next(&n) || !row.Next(&text) || n.Number != int64(number) || describe(b, &text) != fmt.Sprint("word ", word(number)) {
				t.Fatalf("with a window of %v, row %d has %d and %q", window, number, n.Number, describe(b, &text))
			}
		}
		if thrashing := whole.Thrashing(); thrashing && window == 256*mem.KiB || !thrashing && window == mem.KiB {
			t.Errorf("with a window of %v, reading in no order thrashes: %v", window, thrashing)
		}
	}
}

func TestStringsAreReadWhileASheetInflates(t *testing.T) {
	const count = 3 * firstStrings
	var rows, words strings.Builder
	for i := range count {
		fmt.Fprintf(&rows, `<row><c t="s"><v>%d</v></c></row>%s`, count-1-i, strings.Repeat(" ", 200))
		fmt.Fprintf(&words, "<si><t>word %d</t></si>", count-1-i)
	}
	cells, err := dump(t, workbook(t, rows.String(), words.String(), nil))
	if must(t, err); len(cells) != count {
		t.Fatalf("there are %d cells", len(cells))
	}
	for i, cell := range cells {
		if cell != fmt.Sprintf("A%d 0 word %d", i+1, i) {
			t.Fatalf("cell %d is %q", i, cell)
		}
	}
	for want, data := range map[string][]byte{
		"is not a string": workbook(t, rows.String(), words.String()+"<a/>", nil),
		"closes nothing":  workbook(t, rows.String()+"<row><c></row>", words.String(), nil),
	} {
		if _, err := dump(t, data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error that says %q", err, want)
		}
	}
}

func TestDamageIsNamed(t *testing.T) {
	const row = `<row r="1"><c r="A1"><v>1</v></c></row>`
	padded := row + strings.Repeat(strings.Repeat(" ", 1000)+"<!---->", 1000)
	text := func(s string) string { return `<row><c t="inlineStr"><is><t>` + s + "</t></is></c></row>" }
	for want, data := range map[string][]byte{
		"not a ZIP":                       workbook(t, row, "", nil)[:900],
		"inflates past its declared size": workbook(t, padded, "", func(h *zip.FileHeader) { h.UncompressedSize64 = 900_000 }),
		"damaged: unexpected EOF":         workbook(t, padded, "", func(h *zip.FileHeader) { h.CompressedSize64 /= 2 }),
		"checksum":                        workbook(t, row, "", func(h *zip.FileHeader) { h.CRC32++ }),
		"and the limit is":                workbook(t, row, "", func(h *zip.FileHeader) { h.UncompressedSize64 = 1 << 50 }),
		"closes nothing":                  workbook(t, "<row><c></row>", "", nil),
		"is followed by":                  workbook(t, row+row, "", nil),
		"out of order":                    workbook(t, `<row><c r="B1"/><c r="A1"/></row>`, "", nil),
		"shared string 6 of 1":            workbook(t, `<row><c t="s"><v>5</v></c></row>`, "<si/>", nil),
		"invalid number":                  workbook(t, `<row><c><v>0x1.8p1</v></c></row>`, "", nil),
		"not valid XML":                   workbook(t, text("a&nbsp;b"), "", nil),
		"document type":                   workbook(t, "<!DOCTYPE a>", "", nil),
		"nested more than":                workbook(t, "<row><c>"+strings.Repeat("<a>", 100), "", nil),
		"of working memory":               workbook(t, text(strings.Repeat("a", 2*maxToken)), "", nil),
	} {
		if _, err := dump(t, data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error that says %q", err, want)
		}
	}
}

func TestABudgetEndsTheReading(t *testing.T) {
	data, _ := long(t)
	b, err := open(t, data, mem.KiB)
	must(t, err)
	b.store.Budget = 200_000
	if _, err := b.Load(0, false, MaxRow); err == nil || !strings.Contains(err.Error(), "more XML than") {
		t.Errorf("got %v", err)
	}
}

func TestSharedFormulasRetire(t *testing.T) {
	var rows strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&rows, `<row><c><f t="shared" si="%d" ref="A%d:A%d">B%[2]d</f></c></row><row><c><f t="shared" si="%[1]d"/></c></row>`, i, 2*i+1, 2*i+2)
	}
	cells, err := dump(t, workbook(t, rows.String(), "", nil))
	must(t, err)
	for i, cell := range cells {
		if !strings.HasSuffix(cell, fmt.Sprint("=B", i+1)) || len(cells) != 4000 {
			t.Fatalf("cell %d of %d is %q", i, len(cells), cell)
		}
	}
	if _, err := dump(t, workbook(t, rows.String()+`<row><c><f t="shared" si="0"/></c></row>`, "", nil)); err == nil {
		t.Error("a formula that was forgotten was used")
	}
}

func TestRangesCrossingARow(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	var ranges Ranges
	for i := range int32(300) {
		top := 1 + random.Int32N(200)
		ranges.All = append(ranges.All, Range{top, i, top + random.Int32N(1+i%7*i%50), i})
	}
	ranges.index()
	for row := range int32(260) {
		want := slices.DeleteFunc(slices.Clone(ranges.All), func(r Range) bool { return r.Top > row || r.Bottom < row })
		if got := ranges.Crossing(nil, int(row)); !slices.Equal(got, want) {
			t.Fatalf("row %d: got %v, want %v", row, got, want)
		}
	}
}

func checkNamed(t *testing.T, err error) {
	_, named := errors.AsType[*Error](err)
	if _, large := errors.AsType[*arena.Exhausted](err); err != nil && !named && !large && !errors.Is(err, ErrNotZip) {
		t.Fatal(err)
	}
}

var seedRows = []string{
	`<row r="1"><c r="A1" s="1"><v>45000.25</v></c><c r="B1" t="s"><v>0</v></c><c r="C1" s="2"/><c r="D1" t="b"><v>1</v></c></row>`,
	`<row><c r="A1" t="inlineStr"><is><t>x</t></is></c><c r="B1" t="str"><v>é&lt;</v></c><c r="c1"><v>-1.5E3</v></c></row>`,
	`<row><c r="A1"><f t="shared" si="0">SUM($A2:B$3,'a b'!C1)</f></c><c r="B1"><f t="shared" si="0"/></c><c t="d"><v>2020-01-02</v></c></row>`,
}

// checkRows requires the quick reader of cells to agree with the general one, which a second space forces.
func checkRows(t *testing.T, rows string) {
	quick, err := dump(t, workbook(t, rows, "<si><t>a</t></si>", nil))
	checkNamed(t, err)
	general, other := dump(t, workbook(t, strings.ReplaceAll(rows, "<c r=", "<c  r="), "<si><t>a</t></si>", nil))
	if !strings.Contains(rows, "<![") && ((err == nil) != (other == nil) || !slices.Equal(quick, general)) {
		t.Fatalf("the readers disagree:\n%q, %v\n%q, %v", quick, err, general, other)
	}
}

func TestRandomDamageToRows(t *testing.T) {
	const alphabet = `<>/"'= &;.-019AEcfrstv$:!#[`
	random := rand.New(rand.NewPCG(7, 8))
	for i := range 300 {
		rows := seedRows[i%len(seedRows)]
		at := random.IntN(len(rows))
		checkRows(t, rows[:at]+string(alphabet[random.IntN(len(alphabet))])+rows[at+random.IntN(2):])
	}
}

func FuzzRows(f *testing.F) {
	for _, rows := range seedRows {
		f.Add(rows)
	}
	f.Fuzz(checkRows)
}

func FuzzArchive(f *testing.F) {
	for _, name := range []string{"odd", "shop"} {
		data, err := os.ReadFile("testdata/" + name + ".xlsx")
		must(f, err)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_, err := dump(t, data)
		checkNamed(t, err)
	})
}

func BenchmarkLoad(b *testing.B) {
	data, _ := long(b)
	for b.Loop() {
		book, err := open(b, data, 256*mem.KiB)
		must(b, err)
		sheet, err := book.Load(0, false, MaxRow)
		must(b, err)
		b.SetBytes(sheet.Account.Bytes)
		book.store.Arena.Close()
	}
}
