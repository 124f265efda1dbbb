package zarr

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/skilleffect/skilleffect/internal/formats/chunked"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// Array is the metadata of an array, and the way to its items.
type Array struct {
	// Chunks is the shape of what is compressed, and Shards, if not nil, that of a file.
	Shape, Chunks, Shards []int64
	// Dimensions names the axes in format 3, if it is not nil.
	Dimensions []*string
	// Fortran says that the first axis varies fastest in a chunk. Data is then the transpose.
	Fortran bool
	// NoFill says that the fill value is null, and absent chunks are zero.
	NoFill bool
	Data   chunked.Array

	node      *Node
	codecs    []chunked.Codec
	prefixed  bool
	separator string
	// oddFill marks strings with a fill value that is none.
	oddFill bool
	index   shardIndex
}

// start checks the shapes, and sets up Data for an item type that is known by now.
func (a *Array) start(fill json.RawMessage) error {
	d := &a.Data
	d.Name, d.Shape, d.Chunk, d.Load = a.node.Dir, slices.Clone(a.Shape), slices.Clone(a.Chunks), a.load
	if len(a.Shape) == 0 && len(a.Chunks) == 0 {
		d.Shape, d.Chunk = []int64{1}, []int64{1}
	}
	d.Expect = a.expect
	if a.Fortran {
		slices.Reverse(d.Shape)
		slices.Reverse(d.Chunk)
	}
	if a.separator != "." && a.separator != "/" {
		return errors.New("the encoding of its keys is not supported")
	}
	if err := d.Validate(); err != nil {
		return err
	}
	d.Fill, a.NoFill = make([]byte, max(d.Item.Size, 8)), string(fill) == "null"
	if !d.Item.IsNumber() {
		a.startText(fill)
		return nil
	}
	if a.NoFill {
		return nil
	}
	bits, err := fillBits(d.Item, strings.Trim(lenient(fill), `"`))
	if err != nil {
		return fmt.Errorf("the fill value %.40s is not supported", fill)
	}
	binary.LittleEndian.PutUint64(d.Fill, bits)
	return nil
}

func fillBits(item chunked.Item, text string) (uint64, error) {
	switch hex, raw := strings.CutPrefix(text, "0x"); {
	case item.Kind == chunked.Bool:
		if set, err := strconv.ParseBool(text); !set {
			return 0, err
		}
		return 1, nil
	case item.Kind == chunked.Int:
		x, err := strconv.ParseInt(text, 10, 8*item.Size)
		return uint64(x), err
	case item.Kind == chunked.Uint:
		return strconv.ParseUint(text, 10, 8*item.Size)
	case raw:
		return strconv.ParseUint(hex, 16, 8*item.Size)
	}
	x, err := strconv.ParseFloat(text, 64)
	if item.Size == 4 {
		return uint64(math.Float32bits(float32(x))), err
	}
	return math.Float64bits(x), err
}

func (a *Array) addTo(needs *chunked.Needs) {
	needs.Add(&a.Data)
	needs.Heap = max(needs.Heap, mem.Bytes(a.index.size))
}

// key is the name of the file at an index of the grid of files.
func (a *Array) key(index []int64) string {
	var parts []string
	for _, i := range index[:len(a.Shape)] {
		parts = append(parts, strconv.FormatInt(i, 10))
	}
	if a.prefixed {
		parts = slices.Insert(parts, 0, "c")
	} else if parts == nil {
		return "0"
	}
	return strings.Join(parts, a.separator)
}

// file is an open chunk or shard.
type file struct {
	io.ReaderAt
	io.Closer
	size int64
}

func (a *Array) path(key string) string {
	if a.node.Dir == "." {
		return key
	}
	return a.node.Dir + "/" + key
}

// expect passes on which files come next, to a file system that opens many at once for less.
func (a *Array) expect(indexes [][]int64) {
	files, ok := a.node.files.(interface{ Expect(names []string) })
	if !ok || a.Shards != nil {
		return
	}
	names := make([]string, len(indexes))
	for i, index := range indexes {
		if a.Fortran {
			slices.Reverse(index)
		}
		names[i] = a.path(a.key(index))
	}
	files.Expect(names)
}

// open returns nil for a file that is absent.
func (a *Array) open(key string) (*file, error) {
	name := a.path(key)
	opened, err := a.node.files.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, chunked.Errorf("%v", err)
	}
	info, err := opened.Stat()
	reader, ok := opened.(io.ReaderAt)
	if err != nil || !ok || info.IsDir() {
		return nil, errors.Join(chunked.Errorf("%s is not a file", name), opened.Close())
	}
	return &file{reader, opened, info.Size()}, nil
}

func (a *Array) load(w *chunked.Workspace, index []int64) (data []byte, err error) {
	if a.Fortran {
		slices.Reverse(index)
		defer slices.Reverse(index)
	}
	if a.Shards != nil {
		data, err = a.loadFromShard(w, index)
	} else if f, failure := a.open(a.key(index)); f != nil {
		defer f.Close()
		data, err = w.Decode(&a.Data, f, 0, f.size, a.codecs)
	} else {
		err = failure
	}
	if data == nil && err == nil && a.oddFill {
		err = chunked.Errorf("it is absent, and the fill value is not a string")
	}
	return data, err
}

// Stored returns how many of the array's chunk or shard files exist, and the size of all its files.
func (a *Array) Stored() (files, bytes int64, err error) {
	grid := chunked.Grid(a.Shape, a.Chunks)
	if a.Shards != nil {
		grid = chunked.Grid(a.Shape, a.Shards)
	}
	err = fs.WalkDir(a.node.files, a.node.Dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		key := strings.TrimPrefix(name, a.node.Dir+"/")
		var index []int64
		for field := range strings.SplitSeq(key, a.separator) {
			if i, err := strconv.ParseInt(field, 10, 64); err == nil && len(index) < len(grid) && 0 <= i && i < grid[len(index)] {
				index = append(index, i)
			}
		}
		if bytes += info.Size(); len(index) == len(grid) && a.key(index) == key {
			files++
		}
		return nil
	})
	return files, bytes, err
}
