package xlsx

import (
	"sort"
	"strings"

	"github.com/skilleffect/skilleffect/internal/arena"
)

// Sheet is the rows of a worksheet, or its first ones. It never changes.
type Sheet struct {
	// Complete says that the whole sheet was read. Otherwise LastRow is past the row that was asked for.
	Complete bool
	LastRow  int
	// Declared is what the <dimension> tag claims, and Used what the cells cover. Either may be zero.
	Declared, Used Range
	Merged, Linked Ranges
	Account        Account

	book    *Book
	part    string
	blocks  []block
	strings int // how many shared strings its cells need
	finger  int // the block that was found last
	inlined *Sheet
}

// Account is what reading a sheet came to.
type Account struct {
	// Bytes is the XML that was inflated, and Claimed what the archive says that there is.
	Bytes, Claimed int64
	// Rows and Cells are the parser's counts, and StoredRows and StoredCells those of the blocks.
	Rows, Cells             int64
	StoredRows, StoredCells int64
}

type sheetKey struct {
	tab      int
	formulas bool
}

// Load reads a sheet at least as far as a row. With formulas set, a cell that
// has a formula holds that, and otherwise the value that was saved with it.
func (b *Book) Load(tab int, formulas bool, until int) (sheet *Sheet, err error) {
	defer arena.Recover(&err)
	key := sheetKey{tab, formulas}
	if sheet = b.sheets[key]; sheet != nil {
		if sheet.Reaches(until) {
			return sheet, nil
		}
		// Reading starts again, so it must not happen often.
		until = max(until, 32*sheet.LastRow)
	}
	sheet = &Sheet{book: b, part: b.Tabs[tab].part}
	w := &writer{store: b.store}
	defer w.buffer.Free(b.store.Arena)
	b.read(sheet.part, maxSheet, func(s *scanner) {
		defer b.loadStringsMeanwhile(sheet, s)()
		(&parser{scanner: s, book: b, sheet: sheet, writer: w, formulas: formulas, until: until}).parse()
		sheet.Account.Bytes, sheet.Account.Claimed = s.bytes, int64(b.parts[sheet.part].UncompressedSize64)
	})
	sheet.stored(w)
	b.loadStrings(sheet.strings, nil)
	if sheet.strings > b.strings.count {
		fail("a cell uses shared string %d of %d", sheet.strings, b.strings.count)
	}
	b.sheets[key] = sheet
	return sheet, nil
}

// stored makes the writer's blocks the sheet's.
func (s *Sheet) stored(w *writer) {
	w.flush()
	s.blocks, s.Account.StoredCells, s.Account.StoredRows = w.blocks, w.cells, 0
	for _, block := range s.blocks {
		s.Account.StoredRows += int64(block.count)
	}
}

// Reaches reports whether all is known of the rows up to one, and whether any follows.
func (s *Sheet) Reaches(row int) bool { return s.Complete || s.LastRow > row }

// Commented is the range of the cells that have comments.
func (s *Sheet) Commented() (area Range, err error) {
	defer arena.Recover(&err)
	var parts []string
	s.book.links(s.part, func(_, kind, part string) {
		if strings.HasSuffix(kind, "/2006/relationships/comments") && len(parts) < maxEntries {
			parts = append(parts, s.book.keep(part))
		}
	})
	for _, part := range parts {
		s.book.read(part, maxPart, func(s *scanner) {
			for name := range s.children() {
				if string(name) == "commentList" {
					for range s.children() {
						area = area.Union((&parser{scanner: s}).area())
					}
				}
			}
		})
	}
	return area, nil
}

// Row returns the cells of a row, which last until any sheet of the store is next used.
// They are nil if the file leaves the row out.
func (s *Sheet) Row(number int) (Row, error) {
	last := &s.book.store.last
	if last.sheet == s && last.number == number {
		return last.row, nil
	}
	if rows := last.rows; last.sheet == s && rows.Len() > 0 {
		if i := number - rows.Number(0); uint(i) < uint(rows.Len()) && rows.Number(i) == number {
			last.number, last.row = number, rows.Row(i)
			return last.row, nil
		}
	}
	last.rows = Block{}
	row, err := s.search(number)
	if last.sheet, last.number, last.row = s, number, row; err != nil {
		last.sheet = nil
	}
	return row, err
}

func (s *Sheet) search(number int) (row Row, err error) {
	defer arena.Recover(&err)
	if s.finger >= len(s.blocks) || number < int(s.blocks[s.finger].first) || number > int(s.blocks[s.finger].last) {
		if s.finger = s.Find(number); s.finger == len(s.blocks) {
			return nil, nil
		}
	}
	rows := s.book.store.cached(&s.blocks[s.finger])
	s.book.store.last.rows = rows
	if i := rows.Search(number); rows.Number(i) == number {
		return rows.Row(i), nil
	}
	return nil, nil
}

// Blocks is the number of blocks.
func (s *Sheet) Blocks() int { return len(s.blocks) }

// Find returns the first block with a row whose number is at least the given one, or Blocks.
func (s *Sheet) Find(number int) int {
	return sort.Search(len(s.blocks), func(i int) bool { return int(s.blocks[i].last) >= number })
}

// End is the number of the last row of a block.
func (s *Sheet) End(block int) int { return int(s.blocks[block].last) }

// Block reads a block. It is safe for concurrent use. Like Each, it fails by arena.Must.
func (s *Sheet) Block(i int, into *Buffer) Block { return s.book.store.load(&s.blocks[i], into) }

// Each visits the rows that the file mentions, in order, until visit returns false.
func (s *Sheet) Each(visit func(number int, row Row) bool) {
	var buffer Buffer
	defer buffer.Free(s.book.store.Arena)
	for b := range s.blocks {
		arena.Must(s.book.store.Context.Err())
		rows := s.Block(b, &buffer)
		for i := range rows.Len() {
			if !visit(rows.Number(i), rows.Row(i)) {
				return
			}
		}
	}
}
