package chunked

import (
	"encoding/binary"

	"github.com/skilleffect/skilleffect/internal/arena"
)

// unshuffle undoes the byte shuffle of Blosc and HDF5. Bytes after the last whole item stay as they are.
func unshuffle(dst, src []byte, size int) {
	n := len(src) / size
	copy(dst[n*size:], src[n*size:])
	interleave(dst[:n*size], src, size, n)
}

// interleave fills dst with items of a size, each of whose bytes comes from a row of src. The rows start stride apart.
func interleave(dst, src []byte, size, stride int) {
	n, done := len(dst)/size, 0
	if size == 2 || size == 4 || size == 8 {
		done = vectorInterleave(dst, src, size, stride)
		done += interleaveWords(dst[done*size:], src[done:], size, stride)
	}
	for place := range size {
		for i, b := range src[place*stride+done : place*stride+n] {
			dst[(done+i)*size+place] = b
		}
	}
}

// exchange swaps the masked bits of b with those of a that lie shift above them.
func exchange(a, b uint64, shift int, mask uint64) (uint64, uint64) {
	t := (a>>shift ^ b) & mask
	return a ^ t<<shift, b ^ t
}

// transposeBytes transposes the 8 by 8 matrix whose rows are the bytes of the words.
func transposeBytes(w *[8]uint64) {
	const halves, quarters, eighths = 0x00000000ffffffff, 0x0000ffff0000ffff, 0x00ff00ff00ff00ff
	a, e := exchange(w[0], w[4], 32, halves)
	b, f := exchange(w[1], w[5], 32, halves)
	c, g := exchange(w[2], w[6], 32, halves)
	d, h := exchange(w[3], w[7], 32, halves)
	a, c = exchange(a, c, 16, quarters)
	b, d = exchange(b, d, 16, quarters)
	e, g = exchange(e, g, 16, quarters)
	f, h = exchange(f, h, 16, quarters)
	w[0], w[1] = exchange(a, b, 8, eighths)
	w[2], w[3] = exchange(c, d, 8, eighths)
	w[4], w[5] = exchange(e, f, 8, eighths)
	w[6], w[7] = exchange(g, h, 8, eighths)
}

// interleaveWords restores 64 bytes at a time, and returns how many items it did.
func interleaveWords(dst, src []byte, size, stride int) (done int) {
	var rows [8]int // word k holds byte k%size of eight items, in run k/size
	for k := range rows {
		rows[k] = k%size*stride + k/size*8
	}
	var w [8]uint64
	for step := 64 / size; (done+step)*size <= len(dst); done += step {
		for k, row := range rows {
			w[k] = binary.LittleEndian.Uint64(src[row+done:])
		}
		transposeBytes(&w)
		out := (*[64]byte)(dst[done*size:])
		for i, word := range w {
			switch size {
			case 8:
				binary.LittleEndian.PutUint64(out[i*8:], word)
			case 4:
				binary.LittleEndian.PutUint32(out[i*4:], uint32(word))
				binary.LittleEndian.PutUint32(out[32+i*4:], uint32(word>>32))
			default:
				for run := range 4 {
					binary.LittleEndian.PutUint16(out[run*16+i*2:], uint16(word>>(16*run)))
				}
			}
		}
	}
	return done
}

// unshuffleBits undoes Blosc's bit shuffle, which leaves alone a block whose items are not a multiple of 8.
func unshuffleBits(dst, src []byte, size int) {
	n := len(src) / size
	if n%8 != 0 {
		n = 0
	}
	copy(dst[n*size:], src[n*size:])
	var tile [1024]uint64 // some items, shuffled by bytes
	row, most := n/8, len(tile)/size&^3
	for first := 0; first < row; first += most {
		groups := min(most, row-first)
		for place := range size {
			interleave(arena.Raw(tile[place*groups:][:groups]), src[place*n+first:], 8, row)
		}
		transposeBits(tile[:size*groups])
		unshuffle(dst[first*8*size:], arena.Raw(tile[:size*groups]), size)
	}
}

// transposeBits transposes each word as a matrix of 8 by 8 bits.
func transposeBits(words []uint64) {
	for i := vectorTransposeBits(words); i < len(words); i++ {
		x := words[i]
		t := (x ^ x>>7) & 0x00aa00aa00aa00aa
		x ^= t ^ t<<7
		t = (x ^ x>>14) & 0x0000cccc0000cccc
		x ^= t ^ t<<14
		t = (x ^ x>>28) & 0x00000000f0f0f0f0
		words[i] = x ^ t ^ t<<28
	}
}
