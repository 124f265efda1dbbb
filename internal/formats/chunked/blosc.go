package chunked

import (
	"encoding/binary"
	"errors"
	"io"
)

// The flags of a Blosc 1 header. Its top three bits name the codec.
const (
	bloscByteShuffle = 1
	bloscRaw         = 2
	bloscBitShuffle  = 4
	bloscUnsplit     = 16

	bloscHeader = 16
	// usualBlock is the largest block that Blosc chooses by itself.
	usualBlock = 1 << 20
)

// Blosc decodes a Blosc 1 frame.
func Blosc(w *Workspace, dst, src []byte) (int, error) {
	if len(src) < bloscHeader {
		return 0, damaged("Blosc", io.ErrUnexpectedEOF)
	}
	word := func(at int) int { return int(binary.LittleEndian.Uint32(src[at:])) }
	flags, itemSize, size, blockSize := src[2], int(src[3]), word(4), word(8)
	switch {
	case src[0] != 2:
		return 0, Errorf("version %d of the Blosc format is not supported", src[0])
	case size > len(dst):
		return 0, ErrOverflow
	case word(12) > len(src) || itemSize == 0 || blockSize == 0 || flags&bloscRaw != 0 && len(src) < bloscHeader+size:
		return 0, damaged("Blosc", errors.New("its header does not fit it"))
	case flags&bloscRaw != 0:
		return copy(dst[:size], src[bloscHeader:]), nil
	}
	codec := [8]Codec{0: bloscLZ, 1: lz4Block, 3: Zlib, 4: Zstd}[flags>>5]
	if codec == nil {
		return 0, Errorf("Blosc's codec number %d is not supported", flags>>5)
	}
	for block := 0; block*blockSize < size; block++ {
		at := bloscHeader + 4*block
		if at+4 > len(src) || word(at) > len(src) {
			return 0, damaged("Blosc", io.ErrUnexpectedEOF)
		}
		out := dst[block*blockSize : min((block+1)*blockSize, size)]
		streams := 1
		if flags&bloscUnsplit == 0 && len(out) == blockSize && itemSize <= 16 && blockSize/itemSize >= 128 {
			streams = itemSize
		}
		var restore func(dst, src []byte, size int)
		if flags&bloscByteShuffle != 0 && itemSize > 1 {
			restore = unshuffle
		} else if flags&bloscBitShuffle != 0 {
			restore = unshuffleBits
		}
		into, err := out, error(nil)
		if restore != nil {
			into, err = w.sized(&w.block, len(out))
		}
		if err == nil {
			err = bloscStreams(w, codec, into, src[word(at):], streams)
		}
		if err != nil {
			return 0, err
		}
		if restore != nil {
			restore(out, into, itemSize)
		}
	}
	return size, nil
}

// bloscStreams fills dst from streams of equal decoded length, each after its stored length.
func bloscStreams(w *Workspace, codec Codec, dst, src []byte, streams int) error {
	if len(dst)%streams != 0 {
		return damaged("Blosc", errors.New("a block is not a whole number of items"))
	}
	for each := len(dst) / streams; len(dst) > 0; dst = dst[each:] {
		if len(src) < 4 || int(binary.LittleEndian.Uint32(src)) > len(src)-4 {
			return damaged("Blosc", io.ErrUnexpectedEOF)
		}
		stream := src[4:][:binary.LittleEndian.Uint32(src)]
		if src = src[4+len(stream):]; len(stream) == each {
			copy(dst, stream)
		} else if n, err := codec(w, dst[:each], stream); err != nil && !errors.Is(err, ErrOverflow) {
			return err
		} else if n != each {
			return damaged("Blosc", errors.New("a block is not of its declared size"))
		}
	}
	return nil
}

// bloscLZ decodes Blosc's own variant of FastLZ.
func bloscLZ(_ *Workspace, dst, src []byte) (n int, err error) {
	const nearest = 8191 // a match further back spells its distance in two more bytes
	short := false
	next := func() int {
		if len(src) == 0 {
			short = true
			return 0
		}
		b := src[0]
		src = src[1:]
		return int(b)
	}
	for mask := 31; len(src) > 0; mask = 255 {
		control := next() & mask
		if control < 32 {
			if control >= len(src) || n+control >= len(dst) {
				return 0, ErrOverflow
			}
			n, src = n+copy(dst[n:], src[:control+1]), src[control+1:]
			continue
		}
		length := control>>5 + 2
		for more := control>>5 == 7; more; {
			extra := next()
			length, more = length+extra, extra == 255
		}
		distance := (control&31)<<8 + next()
		if distance == nearest {
			distance += next() << 8
			distance += next()
		}
		if short || distance >= n || n+length > len(dst) {
			return 0, ErrOverflow
		}
		for end := n + length; n < end; n++ {
			dst[n] = dst[n-distance-1]
		}
	}
	return n, nil
}
