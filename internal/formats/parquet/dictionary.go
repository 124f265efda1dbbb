package parquet

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// maxCategories bounds, in bytes, a dictionary that is copied to the heap.
const maxCategories = 1 << 20

// Dictionary returns the entries of a Text field's dictionary, which every row group must repeat.
// A writer may also put values in its pages that are not there.
func (t *Table) Dictionary(f *Field, a *arena.Arena) (entries []string, err error) {
	defer arena.Recover(&err)
	l, c := newLoader(t.Input, a), &cursor{field: f}
	defer l.close()
	defer c.release(a)
	for c.group = range f.chunks {
		if c.dictionaryHeader = l.header(c.chunk(), c.chunk().start); c.dictionaryHeader.kind != dictionaryPage || c.dictionaryHeader.inflated > maxCategories {
			unsupported("the categories of column %q are not stored, or take more than %d bytes", f.Name, maxCategories)
		}
		c.openDictionary(l)
		all, found := string(c.entryBytes), []string{}
		for _, span := range arena.View[column.Span](arena.Raw(c.entries)) {
			found = append(found, all[span.Start:span.End])
		}
		if c.group > 0 && !slices.Equal(found, entries) {
			unsupported("the categories of column %q differ between row groups", f.Name)
		}
		entries = found
	}
	return entries, nil
}
