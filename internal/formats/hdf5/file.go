// Package hdf5 reads the part of HDF5 that h5py writes by default: superblock 0
// or 1, version 1 object headers, symbol-table groups, and datasets of numbers
// or strings. Anything else is an error that names it, never a guess.
package hdf5

import (
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/skilleffect/skilleffect/internal/formats/chunked"
)

const (
	signature = "\x89HDF\r\n\x1a\n"
	// undefined is the address of nothing.
	undefined = -1
	// maxBlock is the largest run of metadata that is read at once.
	maxBlock = 16 << 20
)

// ErrTruncated is the error for a file that is shorter than it says, which HDF5 refuses to open.
var ErrTruncated error = &chunked.Error{Cause: "the file is truncated"}

// File is an open file. It is safe for concurrent use.
type File struct {
	r    io.ReaderAt
	size int64
	Root *Object
}

// fields reads little-endian numbers. Past its end it gives zeros, and remembers that.
type fields struct {
	p     []byte
	short bool
	// at is the address of p.
	at int64
}

func (f *fields) take(n int) []byte {
	if n < 0 || n > len(f.p) {
		f.p, f.short = nil, true
		return nil
	}
	taken := f.p[:n]
	f.p, f.at = f.p[n:], f.at+int64(n)
	return taken
}

// part returns the next n bytes as fields of their own.
func (f *fields) part(n int) *fields {
	at := f.at
	p := f.take(n)
	return &fields{p: p, at: at, short: f.short}
}

func (f *fields) number(size int) int {
	var word [8]byte
	copy(word[:], f.take(size))
	return int(binary.LittleEndian.Uint64(word[:]))
}

func (f *fields) address() int64 { return int64(f.number(8)) }

func (f *fields) err(what string) error {
	if f.short {
		return chunked.Errorf("%s is cut short", what)
	}
	return nil
}

func padded(n int) int { return (n + 7) &^ 7 }

// read returns size bytes at an address, which must start with a signature unless that is empty.
func (f *File) read(address int64, size int, signature string) (*fields, error) {
	if address < 0 || size < len(signature) || size > maxBlock || int64(size) > f.size-address {
		return nil, chunked.Errorf("it refers to %d bytes at %d, in a file of %d", size, address, f.size)
	}
	p := make([]byte, size)
	if err := chunked.ReadAt(f.r, p, address); err != nil {
		return nil, err
	}
	b := &fields{p: p, at: address}
	if string(b.take(len(signature))) != signature {
		return nil, chunked.Errorf("the signature %q is missing at %d", signature, address)
	}
	return b, nil
}

// Open reads the superblock and the root group's header.
func Open(r io.ReaderAt, size int64) (*File, error) {
	f := &File{r: r, size: size}
	b, err := f.read(0, int(min(size, 128)), signature)
	if err != nil {
		return nil, err
	}
	version := b.number(1)
	b.take(4)
	if version > 1 || b.number(1) != 8 || b.number(1) != 8 {
		return nil, chunked.Errorf("its superblock, of version %d, is not the one that h5py writes by default", version)
	}
	b.take(9 + 4*version)
	base, _, end, driver := b.address(), b.address(), b.address(), b.address()
	b.take(8)
	root := b.address()
	switch {
	case b.short || end > size:
		return nil, ErrTruncated
	case base != 0 || driver != undefined:
		return nil, chunked.Errorf("it has a base address or a driver of its own")
	}
	if f.Root, err = f.object(root, "/"); err == nil && f.Root.Dataset != nil {
		err = chunked.Errorf("its root is not a group")
	}
	return f, err
}

// maxObjects bounds a survey.
const maxObjects = 200_000

// Survey returns what reading any of the file's arrays takes. An object that
// cannot be opened takes nothing, since it will not be read.
func (f *File) Survey() (needs chunked.Needs, err error) {
	seen := map[int64]bool{}
	for queue := []*Object{f.Root}; len(queue) > 0; {
		o := queue[len(queue)-1]
		queue = queue[:len(queue)-1]
		for _, a := range o.Attributes {
			a.Value.addTo(&needs)
		}
		if o.Dataset != nil {
			o.Dataset.addTo(&needs)
			continue
		}
		links, err := o.links()
		for _, l := range links {
			if seen[l.address] || failed(err) {
				continue
			}
			if seen[l.address] = true; len(seen) > maxObjects {
				return needs, chunked.Errorf("it has more than %d objects", maxObjects)
			}
			var child *Object
			if child, err = f.object(l.address, ""); err == nil {
				queue = append(queue, child)
			}
		}
		if failed(err) {
			return needs, err
		}
	}
	return needs, nil
}

// failed tells a failure to read from what is wrong with the file.
func failed(err error) bool {
	_, unusable := errors.AsType[*chunked.Error](err)
	return err != nil && !unusable
}

func fitsInt(n int64) bool { return 0 <= n && n <= math.MaxInt32 }
