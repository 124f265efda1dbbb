package parquet

import (
	"bufio"
	"encoding/binary"
	"io"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// Limits on a footer, all far above what writers produce.
const (
	maxFields   = 1 << 15
	maxChunks   = 1 << 19
	maxName     = 4 << 10
	maxMetadata = 4 << 20
	// maxRowsPerByte is how far run lengths and a codec together may shrink a column.
	maxRowsPerByte = 1 << 20
)

const magic = "PAR1"

// File is what the footer says.
type File struct {
	// Fields are the columns of the top level.
	Fields []Field
	Rows   int64
	// Pandas is the JSON that pandas stores.
	Pandas string

	groups []int64 // the rows in each row group
	end    int64   // where the footer starts
	text   int     // bytes of names and metadata
}

// chunk is one column of one row group.
type chunk struct {
	start, size, inflated int64
	values                int64
	nulls                 int64 // or -1 if there are no statistics
	codec                 int64
}

// Open reads the footer.
func Open(file io.ReaderAt, size int64) (f *File, err error) {
	defer arena.Recover(&err)
	var tail [8]byte
	if size >= int64(len(tail)) {
		readAt(file, tail[:], size-8)
	}
	if string(tail[4:]) == "PARE" {
		unsupported("it is encrypted")
	}
	if string(tail[4:]) != magic {
		return nil, ErrMagic
	}
	length := int64(binary.LittleEndian.Uint32(tail[:]))
	if length > size-12 {
		damaged("its footer claims %d bytes of a file of %d", length, size)
	}
	f = &File{end: size - 8 - length, Rows: -1}
	t := &thrift{in: bufio.NewReaderSize(nil, 16<<10)}
	t.reset(file, f.end, length)
	f.read(t)
	return f, nil
}

func (f *File) read(t *thrift) {
	var leaves []int
	var arrow string
	for id := range t.fields() {
		switch id {
		case 2:
			f.groups = nil
			leaves = f.readSchema(t)
		case 3:
			f.Rows = t.size()
		case 4:
			for range t.items() {
				f.readGroup(t, leaves)
			}
		case 5:
			for range t.items() {
				f.readPair(t, &arrow)
			}
		case 8:
			unsupported("it is encrypted")
		}
	}
	var rows mem.Bytes
	for _, n := range f.groups {
		rows = mem.Sum(rows, mem.Bytes(n))
	}
	if len(f.Fields) == 0 {
		unsupported("it has no columns")
	}
	if int64(rows) != f.Rows || f.Rows/maxRowsPerByte > f.end {
		damaged("its footer claims %d rows, and its row groups %d, in %d bytes", f.Rows, rows, f.end)
	}
	if arrow != "" {
		f.applyArrow(arrow)
	}
}

func (f *File) readPair(t *thrift, arrow *string) {
	var key string
	for id := range t.fields() {
		switch {
		case id == 1:
			key = t.text(maxName)
		case id != 2:
		case key == "pandas":
			f.Pandas = t.text(maxMetadata)
			f.text += len(f.Pandas)
		case key == "ARROW:schema":
			*arrow = t.text(maxMetadata)
			f.text += len(*arrow)
		}
	}
}

// readGroup reads a row group. Leaves has the field of each column chunk, or -1 for a part of a nested one.
func (f *File) readGroup(t *thrift, leaves []int) {
	if (len(f.groups)+1)*max(len(f.Fields), 1) > maxChunks {
		unsupported("it has more than %d column chunks", maxChunks)
	}
	rows, seen := int64(0), 0
	for id := range t.fields() {
		switch id {
		case 1:
			for range t.items() {
				if seen < len(leaves) && leaves[seen] >= 0 {
					field := &f.Fields[leaves[seen]]
					field.chunks = append(field.chunks, readChunk(t))
				}
				seen++
			}
		case 3:
			rows = t.size()
		}
	}
	if seen != len(leaves) {
		damaged("a row group has %d columns, and the schema %d", seen, len(leaves))
	}
	for _, i := range leaves {
		if i >= 0 {
			f.Fields[i].admit(len(f.groups), rows, f.end)
		}
	}
	f.groups = append(f.groups, rows)
}

// admit checks a chunk against its row group and the file, and counts its nulls.
func (f *Field) admit(group int, rows, end int64) {
	c := &f.chunks[group]
	if c.values != rows || c.nulls > rows || rows > 0 && (c.start < int64(len(magic)) || c.start > end || c.size > end-c.start) {
		damaged("column %q claims %d values in %d bytes at %d, for %d rows", f.Name, c.values, c.size, c.start, rows)
	}
	if !f.optional || rows == 0 {
		c.nulls = 0
	}
	f.uncounted = f.uncounted || c.nulls < 0
	f.nulls += max(c.nulls, 0)
}

func readChunk(t *thrift) chunk {
	c := chunk{nulls: -1}
	for id := range t.fields() {
		switch id {
		case 1:
			if t.text(maxName) != "" {
				unsupported("its columns lie in other files")
			}
		case 3:
			c.read(t)
		}
	}
	return c
}

func (c *chunk) read(t *thrift) {
	var dictionary int64
	for id := range t.fields() {
		switch id {
		case 4:
			c.codec = t.int()
		case 5:
			c.values = t.size()
		case 6:
			c.inflated = t.size()
		case 7:
			c.size = t.size()
		case 9:
			c.start = t.size()
		case 11:
			dictionary = t.int()
		case 12:
			for id := range t.fields() {
				if id == 3 {
					c.nulls = t.int()
				}
			}
		}
	}
	if dictionary > 0 && dictionary < c.start {
		c.start = dictionary
	}
}

// Heap is the memory that Open takes for f, at its height.
func (f *File) Heap() mem.Bytes {
	const perField, perChunk = 512, 2 * 48
	return mem.Bytes(2*f.text + len(f.Fields)*(perField+perChunk*len(f.groups)))
}
