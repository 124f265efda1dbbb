package hdf5

import (
	"bytes"
	"encoding/binary"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/formats/chunked"
)

// heapReader holds the last collection of the global heap that it read.
type heapReader struct {
	file     *File
	allocate func(size int) []byte
	address  int64
	buffer   []byte
	// objects has the start and the end of each, by its number.
	objects [][2]uint32
}

func (h *heapReader) load(address int64) error {
	b, err := h.file.read(address, 16, "GCOL")
	if err != nil {
		return err
	}
	b.take(4)
	size := b.address()
	if size < 16 || !fitsInt(size) || size > h.file.size-address {
		return chunked.Errorf("the heap at %d declares %d bytes", address, size)
	}
	if int(size) > len(h.buffer) {
		h.buffer = h.allocate(max(int(size), 2*len(h.buffer)))
	}
	h.address, h.objects = 0, h.objects[:0]
	if err := chunked.ReadAt(h.file.r, h.buffer[:size], address); err != nil {
		return err
	}
	for at := int64(16); at+16 <= size; {
		number, length := int(binary.LittleEndian.Uint16(h.buffer[at:])), binary.LittleEndian.Uint64(h.buffer[at+8:])
		if at += 16; number == 0 { // the free space
			break
		}
		if length > uint64(size-at) {
			return chunked.Errorf("an object runs past the end of the heap at %d", address)
		}
		for len(h.objects) <= number {
			h.objects = append(h.objects, [2]uint32{})
		}
		h.objects[number] = [2]uint32{uint32(at), uint32(at) + uint32(length)}
		at += int64(padded(int(length)))
	}
	h.address = address
	return nil
}

// text reads the item that is a length, the address of a collection, and a number in it.
func (h *heapReader) text(item []byte) ([]byte, error) {
	length, address, number := binary.LittleEndian.Uint32(item), int64(binary.LittleEndian.Uint64(item[4:])), int(binary.LittleEndian.Uint32(item[12:]))
	if address == 0 || length == 0 {
		return nil, nil
	}
	if address != h.address {
		if err := h.load(address); err != nil {
			return nil, err
		}
	}
	if number >= len(h.objects) || h.objects[number][1]-h.objects[number][0] != length {
		return nil, chunked.Errorf("the heap at %d has no string %d of %d bytes", address, number, length)
	}
	return h.buffer[h.objects[number][0]:h.objects[number][1]], nil
}

// textReader reads strings, which must be UTF-8 without NUL, into memory from allocate.
func (d *Dataset) textReader(allocate func(size int) []byte) chunked.TextReader {
	heap, size := &heapReader{file: d.file, allocate: allocate}, d.Data.Item.Size
	return func(chunk []byte, i int) (text []byte, err error) {
		if text = chunk[i*size:][:size]; d.Class == VariableString {
			text, err = heap.text(text)
		} else {
			text = bytes.TrimRight(text, "\x00")
		}
		if err == nil && (!utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0) {
			err = chunked.Errorf("a string is not UTF-8, or holds NUL")
		}
		if err != nil && !failed(err) {
			err = chunked.Errorf("%s cannot be read: %v", d.Data.Name, err)
		}
		return text, err
	}
}

// inline returns the bytes of a small contiguous dataset, such as an attribute.
func (d *Dataset) inline() ([]byte, error) {
	if d.Err != nil {
		return nil, d.Err
	}
	if !d.Data.Contiguous {
		return nil, chunked.Errorf("%s is stored in chunks", d.Data.Name)
	}
	if size := int(chunked.Product(d.Shape)) * d.Data.Item.Size; size > 0 {
		b, err := d.file.read(d.address, size, "")
		if err != nil {
			return nil, err
		}
		return b.p, nil
	}
	return nil, nil
}

// Strings returns the strings of an attribute.
func (d *Dataset) Strings() ([]string, error) {
	items, err := d.inline()
	if err != nil || len(items) == 0 {
		return nil, err
	}
	if d.Data.Text == nil {
		return nil, chunked.Errorf("%s does not hold strings", d.Data.Name)
	}
	read, total := d.textReader(func(size int) []byte { return make([]byte, size) }), 0
	texts := make([]string, len(items)/d.Data.Item.Size)
	for i := range texts {
		text, err := read(items, i)
		if total += len(text); err == nil && total > maxBlock {
			err = chunked.Errorf("%s holds more than %d bytes of text", d.Data.Name, maxBlock)
		}
		if err != nil {
			return nil, err
		}
		texts[i] = string(text)
	}
	return texts, nil
}

// Target returns the object to which an attribute of one reference points.
func (d *Dataset) Target() (*Object, error) {
	item, err := d.inline()
	if err != nil {
		return nil, err
	}
	if d.Class != Reference || len(item) != 8 {
		return nil, chunked.Errorf("%s is not one reference", d.Data.Name)
	}
	return d.file.object(int64(binary.LittleEndian.Uint64(item)), "the target of "+d.Data.Name)
}
