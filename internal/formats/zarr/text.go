package zarr

import (
	"encoding/binary"
	"encoding/json"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/formats/chunked"
)

// varying items are the start and the end of a string in their chunk, as two uint32.
var varying = chunked.Item{Kind: chunked.Varying, Size: 8}

func (a *Array) startText(fill json.RawMessage) {
	var text string
	a.oddFill = json.Unmarshal(fill, &text) != nil
	d := &a.Data
	if d.Item.Kind == chunked.Varying {
		d.Text = func(*arena.Region) chunked.TextReader { return spanText }
		binary.LittleEndian.PutUint64(d.Fill, uint64(8+len(text))<<32|8)
		d.Fill = append(d.Fill, text...)
		return
	}
	d.Text = func(*arena.Region) chunked.TextReader { return wideText(d.Item.Size) }
	for i, r := range []rune(text) {
		if 4*i < d.Item.Size {
			binary.LittleEndian.PutUint32(d.Fill[4*i:], uint32(r))
		}
	}
}

func spanText(chunk []byte, i int) ([]byte, error) {
	return chunk[binary.LittleEndian.Uint32(chunk[8*i:]):binary.LittleEndian.Uint32(chunk[8*i+4:])], nil
}

// wideText reads UTF-32 that is padded with zeros to a size.
func wideText(size int) chunked.TextReader {
	var text []byte
	return func(chunk []byte, i int) ([]byte, error) {
		end := 0
		text = text[:0]
		for at := i * size; at < (i+1)*size; at += 4 {
			r := rune(binary.LittleEndian.Uint32(chunk[at:]))
			if !utf8.ValidRune(r) {
				return nil, chunked.Errorf("a string holds the code point %#x", uint32(r))
			}
			if text = utf8.AppendRune(text, r); r != 0 {
				end = len(text)
			}
		}
		return text[:end], nil
	}
}

// splitText is the codec vlen-utf8: a count, then each string after its length.
func (a *Array) splitText(_ *chunked.Workspace, dst, src []byte) (int, error) {
	count := int(chunked.Product(a.Data.Chunk))
	if len(src) < 4+4*count || int(binary.LittleEndian.Uint32(src)) != count {
		return 0, chunked.Errorf("it does not hold %d strings", count)
	}
	end := 8 * count
	if end+len(src)-4*count > len(dst) {
		return 0, chunked.ErrOverflow
	}
	src = src[4:]
	for i := range count {
		// Each of the remaining strings has a length of four bytes.
		length := int(binary.LittleEndian.Uint32(src))
		if length > len(src)-4*(count-i) || !utf8.Valid(src[4:4+length]) {
			return 0, chunked.Errorf("string %d is cut short or is not UTF-8", i)
		}
		binary.LittleEndian.PutUint64(dst[8*i:], uint64(end+length)<<32|uint64(end))
		end, src = end+copy(dst[end:], src[4:4+length]), src[4+length:]
	}
	return end, nil
}
