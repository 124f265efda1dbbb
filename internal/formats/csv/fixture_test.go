package csv

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/mem"
)

func never() error { return nil }

func show(s column.Scalar) string {
	switch {
	case s.Null:
		return "NA"
	case s.Type == column.Bool:
		return strconv.FormatBool(s.Bool)
	case s.Type == column.Int64 && s.Text == "":
		return strconv.FormatInt(s.Int, 10)
	case s.Type == column.Float64:
		return strconv.FormatFloat(s.Float, 'g', -1, 64) + "f"
	}
	return s.Text
}

// tableOf returns text as a table with no header.
func tableOf(text []byte, width int) *Table {
	t := &Table{
		Input:       Input{File: bytes.NewReader(text), Size: int64(len(text))},
		Dialect:     Dialect{Delimiter: ',', Quote: '"'},
		Layout:      Layout{Width: width, Limit: Unlimited, ChunkRows: Unlimited},
		Numbers:     Numbers{Decimal: '.'},
		Window:      256 * mem.KiB,
		AppendMixed: func(to []byte, s column.Scalar) []byte { return fmt.Appendf(to, "%v:%s", s.Type, show(s)) },
	}
	missing := NewMissing(DefaultMissing(), nil, t.Numbers)
	for i := range width {
		t.Columns = append(t.Columns, Column{Name: strconv.Itoa(i), Field: i, Missing: missing})
	}
	return t
}

// asText makes every field come through as it is.
func asText(t *Table) *Table {
	for i := range t.Columns {
		t.Columns[i].Declared, t.Columns[i].Missing = Text, NewMissing(nil, nil, t.Numbers)
	}
	return t
}

// drive runs a scan as the engine does, and calls visit with each batch on the thread that read it.
func drive(t column.Source, request column.ScanRequest, visit func(piece int, b column.Batch)) error {
	scan, err := t.Scan(request)
	if err != nil {
		return err
	}
	var next atomic.Int64
	var mu sync.Mutex
	var workers sync.WaitGroup
	failed := math.MaxInt
	for _, reader := range scan.Readers() {
		workers.Go(func() {
			region := request.Arena.Region()
			defer region.Release()
			for {
				n := int(next.Add(1) - 1)
				ok, failure := reader.Load(n)
				for more := ok; more && failure == nil; {
					var batch column.Batch
					region.Reset()
					if batch, more, failure = reader.Next(region); failure == nil {
						visit(n, batch)
					}
				}
				if failure != nil {
					mu.Lock()
					if n < failed {
						failed, err = n, failure
					}
					mu.Unlock()
				}
				if !ok || failure != nil {
					return
				}
			}
		})
	}
	workers.Wait()
	if closed := scan.Close(err == nil); err == nil {
		return closed
	}
	return err
}

// scanRows returns every value of a table that has a schema.
func scanRows(t *Table, threads, maxRows int) ([][]string, error) {
	return scanSource(t, len(t.Columns), threads, maxRows)
}

func scanSource(t column.Source, columns, threads, maxRows int) ([][]string, error) {
	a := arena.New(mem.GiB)
	defer a.Close()
	request := column.ScanRequest{Threads: threads, MaxRows: maxRows, Arena: a}
	for i := range columns {
		request.Columns = append(request.Columns, i)
	}
	var mu sync.Mutex
	var pieces [][][]string
	err := drive(t, request, func(piece int, b column.Batch) {
		mu.Lock()
		defer mu.Unlock()
		pieces = append(pieces, make([][][]string, max(piece+1-len(pieces), 0))...)
		for i := range b.Len {
			row := make([]string, len(b.Columns))
			for k := range row {
				row[k] = show(b.Columns[k].At(i))
			}
			pieces[piece] = append(pieces[piece], row)
		}
	})
	var rows [][]string
	for _, piece := range pieces {
		rows = append(rows, piece...)
	}
	return rows, err
}

func survey(t *Table, threads int) (*Schema, error) {
	a := arena.New(t.Input.Bound(t.Window, threads))
	defer a.Close()
	schema, err := t.Survey(a, threads, never)
	if err == nil {
		t.Adopt(schema)
	}
	return schema, err
}

// readRows surveys a table and returns its values.
func readRows(t *Table, threads, maxRows int) ([][]string, error) {
	if _, err := survey(t, threads); err != nil {
		return nil, err
	}
	return scanRows(t, threads, maxRows)
}

// machineRows reads text with the exact machine alone, in one window, and cuts or fills rows to a width.
func machineRows(text []byte, d Dialect, width int) (rows [][]string, last outcome) {
	m := newMachine(&d)
	m.keep, m.out, m.ends = width, make([]byte, 0, len(text)+width+1), make([]uint32, 0, width+2)
	m.read(&window{buf: text, n: len(text), eof: true})
	for i, line := 0, int64(0); i < len(text); line++ {
		m.reset()
		if i, last = m.line(i, line); last > ignored {
			return nil, last
		}
		if last == record && m.pad() {
			row := make([]string, width)
			for k := range row {
				row[k] = string(m.out[m.ends[k]+1 : m.ends[k+1]])
			}
			rows = append(rows, row)
		}
	}
	return rows, record
}

// portably runs f without the vector code.
func portably(f func()) {
	defer func(was bool) { useVectors = was }(useVectors)
	useVectors = false
	f()
}
