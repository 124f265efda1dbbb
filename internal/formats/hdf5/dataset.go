package hdf5

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/formats/chunked"
)

// Dataset is an array, or the value of an attribute.
type Dataset struct {
	// Err says why the values cannot be read. If it is set, nothing else is valid.
	Err error
	// Shape is empty for a scalar, and Chunks is nil unless the values are stored in chunks.
	Shape, Chunks []int64
	Class         Class
	// UTF8 says that strings are declared to be UTF-8, and not ASCII.
	UTF8 bool
	// Compression is "gzip", "lzf" or "".
	Compression string
	Data        chunked.Array

	file *File
	// address is that of the values, or of the B-tree of their chunks.
	address int64
	// filters are in the order of writing.
	filters []chunked.Codec
}

func (d *Dataset) fail(err error) {
	if d.Err == nil && err != nil {
		d.Err = chunked.Errorf("%s cannot be read: %v", d.Data.Name, err)
	}
}

func (d *Dataset) addTo(needs *chunked.Needs) {
	if d.Err == nil {
		needs.Add(&d.Data)
	}
}

func (f *File) newDataset(name string, dataspace, datatype *fields) *Dataset {
	d := &Dataset{file: f, Data: chunked.Array{Name: name}}
	var errShape, errType error
	d.Shape, errShape = readDataspace(dataspace)
	d.Class, d.Data.Item, errType = d.readDatatype(datatype)
	if d.Data.Shape = d.Shape; len(d.Shape) == 0 {
		d.Data.Shape = []int64{1}
	}
	d.Data.Chunk = slices.Repeat([]int64{1}, len(d.Data.Shape))
	if d.fail(cmp.Or(errShape, errType, d.Data.Validate())); d.Data.Item.Size > maxItem {
		d.fail(chunked.Errorf("its items have %d bytes, and the limit is %d", d.Data.Item.Size, maxItem))
	}
	if d.Err == nil {
		d.Data.Fill = make([]byte, max(d.Data.Item.Size, 8))
	}
	if d.Class == FixedString || d.Class == VariableString {
		d.Data.Text = func(r *arena.Region) chunked.TextReader { return d.textReader(r.Bytes) }
	}
	return d
}

const maxItem = 1 << 20

func (f *File) dataset(name string, messages map[int]*fields) (*Dataset, error) {
	dataspace, datatype, layout := messages[dataspaceMessage], messages[datatypeMessage], messages[layoutMessage]
	if dataspace == nil || datatype == nil || layout == nil {
		return nil, chunked.Errorf("it is neither a group nor a dataset")
	}
	d := f.newDataset(name, dataspace, datatype)
	if d.Err != nil {
		return d, nil
	}
	switch version, class := layout.number(1), layout.number(1); {
	case version != 3 || class > 2:
		d.fail(chunked.Errorf("its layout, of version %d and class %d, is not supported", version, class))
	case class == 0:
		inline := layout.part(layout.number(2))
		d.contiguous(inline.at, int64(len(inline.p)))
	case class == 1:
		d.contiguous(layout.address(), layout.address())
	default:
		d.inChunks(layout)
	}
	d.fail(layout.err("its layout"))
	if m := messages[filtersMessage]; m != nil {
		d.readFilters(m)
	}
	if m := messages[fillMessage]; m != nil {
		d.readFill(m)
	} else if messages[oldFillMessage] != nil {
		d.fail(chunked.Errorf("its fill value is in a form that is not supported"))
	}
	return d, nil
}

// piece is about how many bytes of a contiguous dataset are read at a time.
const piece = 128 << 10

// contiguous sets up values that are one run of at most size bytes.
func (d *Dataset) contiguous(address, size int64) {
	if d.Err != nil {
		return
	}
	a, itemSize := &d.Data, int64(d.Data.Item.Size)
	if needed := chunked.Product(a.Shape); address != undefined && (address < 0 || needed > size/itemSize || size > d.file.size-address) {
		d.fail(chunked.Errorf("its %d items do not fit in the %d bytes at %d", needed, size, address))
		return
	}
	// A piece is whole along the last axes, partial along one, and one thick along the others.
	cut, room := 0, max(piece/itemSize, 1)
	for axis, length := range slices.Backward(a.Shape) {
		if a.Chunk[axis] = max(min(length, room), 1); length > room {
			cut = axis
			break
		}
		room /= a.Chunk[axis]
	}
	strides := chunked.Strides(a.Shape)
	d.address, a.Contiguous = address, true
	a.Load = func(w *chunked.Workspace, index []int64) ([]byte, error) {
		if address == undefined {
			return nil, nil
		}
		var first int64
		for axis, i := range index {
			first += i * a.Chunk[axis] * strides[axis]
		}
		items := min(a.Chunk[cut], a.Shape[cut]-index[cut]*a.Chunk[cut]) * strides[cut]
		return w.Plain(a, d.file.r, address+first*itemSize, int(items*itemSize))
	}
}

func (d *Dataset) inChunks(layout *fields) {
	rank := layout.number(1) - 1
	d.address = layout.address()
	for range rank {
		d.Chunks = append(d.Chunks, int64(layout.number(4)))
	}
	if d.Data.Chunk, d.Data.Load = d.Chunks, d.loadChunk; layout.number(4) != d.Data.Item.Size || rank != len(d.Shape) {
		d.fail(chunked.Errorf("its chunks do not match its shape and its datatype"))
	}
	d.fail(d.Data.Validate())
}

func (d *Dataset) readFilters(m *fields) {
	const deflate, shuffle, lzf = 1, 2, 32000
	version, count := m.number(1), m.number(1)
	m.take(6)
	if version != 1 || count > 32 || d.Chunks == nil {
		d.fail(chunked.Errorf("its list of filters is not supported"))
		return
	}
	for range count {
		id, nameSize, _, values := m.number(2), m.number(2), m.number(2), m.number(2)
		m.take(padded(nameSize))
		switch settings := m.part(padded(4 * values)); {
		case id == deflate:
			d.filters, d.Compression = append(d.filters, chunked.Zlib), "gzip"
		case id == lzf:
			d.filters, d.Compression = append(d.filters, chunked.LZF), "lzf"
		case id == shuffle && values == 1:
			d.filters = append(d.filters, chunked.Unshuffle(max(settings.number(4), 1)))
		case id == shuffle && d.Class == VariableString: // HDF5 skips it, as each chunk's mask says
			d.filters = append(d.filters, nil)
		default:
			d.fail(chunked.Errorf("its filter number %d is not supported", id))
		}
	}
	d.fail(m.err("its list of filters"))
}

func (d *Dataset) readFill(m *fields) {
	const never = 1
	version, _, when, defined := m.number(1), m.number(1), m.number(1), m.number(1)
	if version != 2 {
		d.fail(chunked.Errorf("its fill value is in a form that is not supported"))
	} else if defined == 0 {
		return
	}
	value := slices.Clone(m.take(m.number(4)))
	switch {
	case m.short || len(value) != 0 && len(value) != d.Data.Item.Size:
		d.fail(chunked.Errorf("its fill value is not of its datatype"))
	case when == never: // h5py then gives the zeros that its buffer starts with
		return
	case d.Data.Item.BigEndian:
		slices.Reverse(value)
	}
	copy(d.Data.Fill, value)
}

// loadChunk finds a chunk in the B-tree, whose keys are a size, a mask of skipped filters, and the first item's place.
func (d *Dataset) loadChunk(w *chunked.Workspace, index []int64) ([]byte, error) {
	keySize := 8 + 8*(len(index)+1)
	order := func(key []byte) int {
		for axis, i := range index {
			if c := cmp.Compare(binary.LittleEndian.Uint64(key[8+8*axis:]), uint64(i*d.Chunks[axis])); c != 0 {
				return c
			}
		}
		return 0
	}
	for address, above := d.address, maxLevel+1; address != undefined; {
		b, level, entries, err := d.file.treeNode(address, 1, keySize, above)
		if err != nil {
			return nil, err
		}
		var found []byte
		for ; entries > 0 && order(b.p) <= 0; entries-- {
			found, address = b.take(keySize), b.address()
		}
		if found == nil || level == 0 && order(found) != 0 {
			break
		}
		if above = level; level == 0 {
			return d.decode(w, address, int64(binary.LittleEndian.Uint32(found)), binary.LittleEndian.Uint32(found[4:]))
		}
	}
	return nil, nil
}

func (d *Dataset) decode(w *chunked.Workspace, address, size int64, skipped uint32) ([]byte, error) {
	var codecs []chunked.Codec
	for i, filter := range slices.Backward(d.filters) {
		if skipped>>i&1 != 0 {
			continue
		}
		if filter == nil {
			return nil, chunked.Errorf("it is shuffled by no item size")
		}
		codecs = append(codecs, filter)
	}
	if item := d.Data.Item; item.BigEndian {
		codecs = append(codecs, chunked.Swap(item.Size))
	}
	return w.Decode(&d.Data, d.file.r, address, size, codecs)
}
