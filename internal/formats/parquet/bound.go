package parquet

import (
	"io"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// Needs is the memory that reading the pages of a file takes, as far as a sample of their headers tells.
type Needs struct {
	// All is for a page and a dictionary of every column, and Widest for those of one.
	All    mem.Bytes `json:"all"`
	Widest mem.Bytes `json:"widest"`
	// Stored is the largest compressed page.
	Stored mem.Bytes `json:"stored"`
	// Decoder is the heap that one thread's decompressors take.
	Decoder mem.Bytes `json:"decoder"`
}

const (
	// usualPage is the size at which writers end a page, and a little more.
	usualPage = 1088 << 10
	// hugePage is the most that is set aside for one column, which the program may never use.
	hugePage     = 24 * mem.MiB
	sampledPages = 4
)

// Measure reads the first few page headers in the largest chunk of each column.
func (f *File) Measure(file io.ReaderAt) (n Needs) {
	l := newLoader(file, nil)
	for i := range f.Fields {
		field := &f.Fields[i]
		if field.Kind == Other || len(field.chunks) == 0 {
			continue
		}
		largest := &field.chunks[0]
		for j := range field.chunks {
			c := &field.chunks[j]
			if c.inflated > largest.inflated {
				largest = c
			}
			if c.codec == codecZstd || c.codec == codecGzip {
				n.Decoder = 512 * mem.KiB
			}
		}
		// A damaged header is for the scan to report, if the program reads that far.
		held, stored, _ := l.sample(field, largest)
		held = min(arena.Cost(held+held/16)+2*arena.Cost(1), hugePage)
		n.All, n.Widest, n.Stored = n.All+held, max(n.Widest, held), max(n.Stored, min(arena.Cost(stored+stored/16), hugePage))
	}
	return n
}

func (l *loader) sample(f *Field, c *chunk) (held, stored mem.Bytes, err error) {
	defer arena.Recover(&err)
	var dictionary, index, page int64
	stored = mem.Bytes(min(c.size, usualPage))
	for i, at := 0, c.start; i < sampledPages && at < c.start+c.size; i++ {
		h := l.header(c, at)
		if h.kind != dictionaryPage {
			page = max(page, h.inflated)
		} else if dictionary = h.inflated; f.physical != typeInt64 && f.physical != typeDouble {
			index = 8 * min(h.values, dictionary/4)
		}
		at, stored = h.start+h.size, max(stored, mem.Bytes(h.size))
	}
	return mem.Bytes(dictionary + index + max(page, min(c.inflated-dictionary, usualPage))), stored, nil
}

// resident is how much the columns of a scan keep between batches. Past it they are staged.
func resident(window mem.Bytes) mem.Bytes { return window.Times(16) }

// Bound is the arena memory of one scan.
func (n Needs) Bound(window mem.Bytes, threads int) mem.Bytes {
	pages := min(n.All, mem.Sum(resident(window), n.Widest.Times(int64(threads))))
	// A thread also has the strings of its batch, and a batch on its way to scratch.
	return mem.Sum(pages, mem.Sum(n.Stored, min(n.All, window.Times(2)), 128*mem.KiB).Times(int64(threads)))
}
