package parquet

import (
	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// maxCategories bounds, in bytes, a dictionary that is copied to the heap.
const maxCategories = 1 << 20

// Dictionary returns the entries of a Text field's dictionaries, as they first appear, and whether
// all row groups have the same. A writer may also put values in its pages that are not there.
func (t *Table) Dictionary(f *Field, a *arena.Arena) (entries []string, uniform bool, err error) {
	defer arena.Recover(&err)
	l, c := newLoader(t.Input, a), &cursor{field: f}
	defer l.close()
	defer c.release(a)
	seen, size, uniform := map[string]bool{}, 0, true
	for c.group = range f.chunks {
		if c.dictionaryHeader = l.header(c.chunk(), c.chunk().start); c.dictionaryHeader.kind != dictionaryPage {
			unsupported("the categories of column %q are not stored", f.Name)
		}
		c.openDictionary(l)
		uniform = uniform && (c.group == 0 || len(c.entries) == len(entries))
		for i, span := range arena.View[column.Span](arena.Raw(c.entries)) {
			entry := c.entryBytes[span.Start:span.End]
			if uniform = uniform && (c.group == 0 || entries[i] == string(entry)); seen[string(entry)] {
				continue
			}
			if size += len(entry) + 4; size > maxCategories {
				unsupported("the categories of column %q take more than %d bytes", f.Name, maxCategories)
			}
			entries = append(entries, string(entry))
			seen[entries[len(entries)-1]] = true
		}
	}
	return entries, uniform, nil
}
