package parquet

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/fileio"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/mem"
)

var encodings = []string{"dictionary", "plain", "delta", "split", "raw"}

func fixture(t testing.TB, name string) []byte {
	data, err := os.ReadFile(filepath.Join("testdata", name+".parquet"))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// expected is row i of the table that testdata/make.py writes in every encoding.
func expected(i int64) []column.Scalar {
	or := func(null bool, s column.Scalar) column.Scalar {
		if null {
			return column.Null(s.Type)
		}
		return s
	}
	return []column.Scalar{
		column.OfInt(i * i * i * i * i * i * (1 - i%2*2)),
		or(i%7 == 3, column.OfInt(i%50-25)),
		or(i >= 100 && i < 300, column.OfFloat(float64(i)/4)),
		column.OfFloat(float64(i%9) / 2),
		or(i%11 == 0, column.OfBool(i%3 == 0)),
		or(i%13 == 5, column.OfText(strings.Repeat(fmt.Sprint("é", i/3), int(i%4)))),
	}
}

// readAll scans every field that can be, within the bound that the file's headers give.
func readAll(data []byte, window mem.Bytes, threads int, sink func(*column.Batch) error) (*Table, error) {
	input := bytes.NewReader(data)
	file, err := Open(input, input.Size())
	if err != nil {
		return nil, err
	}
	config := ir.Config{Window: window, Threads: threads, State: 64 * mem.KiB}
	config.Arena = mem.Sum(engine.Windows(config), file.Measure(input).Bound(window, threads))
	session := engine.NewSession(context.Background(), config, func() (engine.Scratch, error) { return fileio.OpenScratch("", mem.GiB), nil })
	defer session.Close()
	table := &Table{File: file, Input: input, Window: window, Scratch: session}
	for i := range file.Fields {
		if file.Fields[i].Kind != Other {
			table.Fields = append(table.Fields, &file.Fields[i])
		}
	}
	rows, columns := session.Source(table, len(table.Fields), nil)
	return table, rows.Scan(columns, sink)
}

func ignore(*column.Batch) error { return nil }

func TestEveryEncodingGivesTheSameRows(t *testing.T) {
	for _, name := range encodings {
		// With the small windows, the pages do not fit together and columns are staged.
		for i, window := range []mem.Bytes{256 * mem.KiB, 2 * mem.KiB, 700, 64} {
			var row int64
			table, err := readAll(fixture(t, name), window, 1+i%3, func(b *column.Batch) error {
				for j := range b.Len {
					for k, want := range expected(row) {
						if got := b.Columns[k].At(j); got != want && (!got.Null || !want.Null) {
							return fmt.Errorf("row %d, column %d is %+v, want %+v", row, k, got, want)
						}
					}
					row++
				}
				return nil
			})
			if err != nil || row != 700 {
				t.Fatalf("%s with a window of %v: %d rows, %v", name, window, row, err)
			}
			if a := table.Account; a.Rows != 700 || a.PageValues != 6*700 || a.Cells != a.PageValues || a.PageBytes != a.ChunkBytes {
				t.Errorf("%s with a window of %v: the account is %+v", name, window, a)
			}
		}
	}
}

func TestLiesAreNamed(t *testing.T) {
	data := fixture(t, "dictionary")
	input := bytes.NewReader(data)
	for want, lie := range map[string]func(*File){
		"that its statistics claim":     func(f *File) { f.Fields[1].chunks[0].nulls-- },
		"in a column chunk of":          func(f *File) { f.Fields[0].chunks[1].inflated = 10 },
		"does not inflate":              func(f *File) { f.Fields[0].chunks[0].codec = codecZstd },
		"ends before its values do":     func(f *File) { f.Fields[2].chunks[0].values++ },
		"Brotli":                        func(f *File) { f.Fields[3].chunks[0].codec = 4 },
		"values where":                  func(f *File) { f.Fields[4].chunks[0].values = 1 },
		"lacks the dictionary that its": func(f *File) { f.Fields[3].chunks[0].skipPage(input) },
	} {
		file, err := Open(input, input.Size())
		if err != nil {
			t.Fatal(err)
		}
		lie(file)
		table := &Table{File: file, Input: input, Window: mem.MiB}
		for i := range file.Fields {
			table.Fields = append(table.Fields, &file.Fields[i])
		}
		session := engine.NewSession(t.Context(), ir.Config{Window: mem.KiB, Threads: 3, Arena: 8 * mem.MiB}, nil)
		rows, columns := session.Source(table, len(table.Fields), nil)
		if err := rows.Scan(columns, ignore); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error that says %q", err, want)
		}
		session.Close()
	}
}

func (c *chunk) skipPage(file *bytes.Reader) {
	h := newLoader(file, nil).header(c, c.start)
	c.start, c.size = h.start+h.size, c.start+c.size-h.start-h.size
}

func TestDamagedFooters(t *testing.T) {
	data := fixture(t, "plain")
	footer := func(body string) []byte { return fmt.Appendf(nil, "PAR1%s%c\x00\x00\x00PAR1", body, len(body)) }
	for want, damaged := range map[string][]byte{
		"magic bytes":             data[:len(data)-1],
		"its footer claims":       slices.Concat(data[:len(data)-8], []byte("\xff\xff\xff\x7fPAR1")),
		"claims 2147483647 items": footer("\x29\xfc\xff\xff\xff\xff\x07"),
		"nested more than":        footer("\xfc" + strings.Repeat("\x1c", 60)),
		"encrypted":               []byte("PARE\x00\x00\x00\x00PARE"),
	} {
		if _, err := readAll(damaged, mem.MiB, 1, ignore); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error that says %q", err, want)
		}
	}
}

// checkDamage requires an error that names a cause, or else every row.
func checkDamage(t *testing.T, data []byte) {
	var rows int64
	table, err := readAll(data, 4*mem.KiB, 2, func(b *column.Batch) error {
		for i := range b.Columns {
			b.Columns[i].At(b.Len - 1)
		}
		if rows += int64(b.Len); rows > 1<<20 {
			return ErrMagic // valid, and too long for a test
		}
		return nil
	})
	_, named := errors.AsType[*Error](err)
	_, large := errors.AsType[*arena.Exhausted](err)
	if err == nil && rows != table.File.Rows || err != nil && !named && !large && !errors.Is(err, ErrMagic) {
		t.Fatalf("%d rows, and the error %v", rows, err)
	}
}

func TestRandomDamage(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range append(encodings, "kinds") {
		data := fixture(t, name)
		for range 150 {
			damaged := bytes.Clone(data)
			for range 1 + random.IntN(3) {
				damaged[random.IntN(len(data))] = byte(random.Uint32())
			}
			checkDamage(t, damaged)
		}
	}
}

func FuzzScan(f *testing.F) {
	for _, name := range append(encodings, "kinds") {
		f.Add(fixture(f, name))
	}
	f.Fuzz(checkDamage)
}
