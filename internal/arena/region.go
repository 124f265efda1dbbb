package arena

import "unsafe"

// RegionBlock is how much a region takes at a time.
const RegionBlock = 64 << 10

// Region allocates by bumping a pointer, and frees everything at once. It is
// not safe for concurrent use.
//
// So that kernels need no error paths, a region that cannot grow panics. The
// code that owns the region turns that into an error with Recover.
type Region struct {
	arena  *Arena
	blocks [][]byte
	next   int    // the first block not used since Reset
	free   []byte // what is left of the current block
	size   int
}

// Region returns an empty region.
func (a *Arena) Region() *Region { return &Region{arena: a} }

type failure struct{ error }

// Unwrap lets whoever recovers the panic see the cause.
func (f failure) Unwrap() error { return f.error }

// Must panics with err, if there is one, in the way that Recover catches.
func Must(err error) {
	if err != nil {
		panic(failure{err})
	}
}

// Recover, when deferred, stores the error of a failed region or Must in *err.
func Recover(err *error) {
	switch recovered := recover().(type) {
	case nil:
	case failure:
		*err = recovered.error
	default:
		panic(recovered)
	}
}

// Bytes returns n bytes, aligned to 8, with arbitrary contents.
func (r *Region) Bytes(n int) []byte {
	padded := (n + 7) &^ 7
	if padded > len(r.free) {
		block := r.nextBlock(padded)
		if len(block)-padded < len(r.free) {
			return block[:n:n]
		}
		r.free = block
	}
	p := r.free[:n:n]
	r.free = r.free[padded:]
	return p
}

func (r *Region) nextBlock(need int) []byte {
	found := r.next
	for found < len(r.blocks) && len(r.blocks[found]) < need {
		found++
	}
	if found == len(r.blocks) {
		r.releaseFrom(r.next) // all too small
		block, err := r.arena.Alloc((need + RegionBlock - 1) / RegionBlock * RegionBlock)
		Must(err)
		found = len(r.blocks)
		r.blocks = append(r.blocks, block)
	}
	r.blocks[r.next], r.blocks[found] = r.blocks[found], r.blocks[r.next]
	r.next++
	r.size += len(r.blocks[r.next-1])
	return r.blocks[r.next-1]
}

// Size is the memory in the blocks used since Reset.
func (r *Region) Size() int { return r.size }

// Reset invalidates all that was allocated and keeps the memory.
func (r *Region) Reset() { r.next, r.free, r.size = 0, nil, 0 }

// Release invalidates all that was allocated and returns the memory.
func (r *Region) Release() {
	r.Reset()
	r.releaseFrom(0)
}

func (r *Region) releaseFrom(first int) {
	for _, block := range r.blocks[first:] {
		r.arena.Free(block)
	}
	r.blocks = r.blocks[:first]
}

// Make returns n items with arbitrary contents. T must hold no pointers.
func Make[T any](r *Region, n int) []T {
	var item T
	return View[T](r.Bytes(n * int(unsafe.Sizeof(item))))
}

// Zeroed returns n zero items. T must hold no pointers.
func Zeroed[T any](r *Region, n int) []T {
	items := Make[T](r, n)
	clear(items)
	return items
}

// View reads aligned bytes as items. T must hold no pointers.
func View[T any](p []byte) []T {
	var item T
	if len(p) == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&p[0])), len(p)/int(unsafe.Sizeof(item)))
}

// Raw reads items as bytes.
func Raw[T any](items []T) []byte {
	if len(items) == 0 {
		return nil
	}
	return unsafe.Slice((*byte)(unsafe.Pointer(&items[0])), len(items)*int(unsafe.Sizeof(items[0])))
}
