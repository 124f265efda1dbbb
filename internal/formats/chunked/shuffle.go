package chunked

import "encoding/binary"

// unshuffle undoes the byte shuffle of Blosc and HDF5. Bytes after the last whole item stay as they are.
func unshuffle(dst, src []byte, size int) {
	n := len(src) / size
	copy(dst[n*size:], src[n*size:])
	done := 0
	if size == 2 || size == 4 || size == 8 {
		done = unshuffleWords(dst, src, size, n)
	}
	for place := range size {
		for i, b := range src[place*n+done : (place+1)*n] {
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

// unshuffleWords restores 64 bytes at a time, and returns how many of the n items it did.
func unshuffleWords(dst, src []byte, size, n int) (done int) {
	var rows [8]int // word k holds byte k%size of eight items, in run k/size
	for k := range rows {
		rows[k] = k%size*n + k/size*8
	}
	var w [8]uint64
	for step := 64 / size; done+step <= n; done += step {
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
	row := n / 8
	for place := range size {
		planes := src[place*n:]
		for group := range row {
			var x uint64
			for bit := range 8 {
				x |= uint64(planes[bit*row+group]) << (8 * bit)
			}
			t := (x ^ x>>7) & 0x00aa00aa00aa00aa
			x ^= t ^ t<<7
			t = (x ^ x>>14) & 0x0000cccc0000cccc
			x ^= t ^ t<<14
			t = (x ^ x>>28) & 0x00000000f0f0f0f0
			x ^= t ^ t<<28
			for i := range 8 {
				dst[(group*8+i)*size+place] = byte(x >> (8 * i))
			}
		}
	}
}
