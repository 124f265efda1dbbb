package xlsx

import (
	"sort"
)

// farStrings holds the shared strings that do not fit in memory, in blocks in scratch. Each is a row of its block, with its place as its number.
type farStrings struct {
	*writer
	count int
	// finger is the block that was read last, and jumps counts the moves to any but the next.
	finger, jumps int
	overflow      Overflow
}

func (f *farStrings) append(text []byte) {
	f.startRow(f.count)
	f.buffer.grow(f.store.Arena, f.size+len(text), f.size)
	f.size += copy(f.buffer.memory[f.size:], text)
	f.count++
}

// at returns a string, which lasts until the next call.
func (f *farStrings) at(place int) []byte {
	page := &f.store.page
	if page.block == nil || page.block != &f.blocks[f.finger] || place < int(page.block.first) || place > int(page.block.last) {
		found := sort.Search(len(f.blocks), func(i int) bool { return int(f.blocks[i].last) >= place })
		if found != f.finger+1 {
			f.jumps++
		}
		f.finger, page.block = found, nil
		page.rows = f.store.load(&f.blocks[f.finger], &page.buffer)
		page.block = &f.blocks[f.finger]
	}
	return page.rows.Row(place - int(page.block.first))
}

// thrashing reports whether the strings are read in so little order that fetching them all at once costs less.
func (f *farStrings) thrashing() bool { return f.jumps > len(f.blocks)/2+64 }

// fetch is Overflow's Fetch.
func (f *farStrings) fetch(ask func(request func(place int))) func() []byte {
	if f.overflow == nil {
		f.overflow = f.store.NewOverflow()
		for place := range f.count {
			f.overflow.Add(f.at(place))
		}
	}
	return f.overflow.Fetch(ask)
}
