package zarr

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/skilleffect/skilleffect/internal/formats/chunked"
)

// maxPerShard is the most chunks in one shard.
const maxPerShard = 1 << 20

// shardIndex describes the table of an offset and a length for each chunk in a shard.
type shardIndex struct {
	// grid counts a shard's chunks along each axis.
	grid           []int64
	size           int64
	first, checked bool
}

func (a *Array) setShards(codecs []named, location string) error {
	x := &a.index
	x.first, x.checked = location == "start", len(codecs) == 2 && codecs[1].Name == "crc32c"
	if len(codecs) != 1 && !x.checked || codecs[0].Name != "bytes" || codecs[0].Config.Endian != "little" || !x.first && location != "end" && location != "" {
		return errors.New("the encoding of its shard index is not supported")
	}
	if len(a.Shards) != len(a.Chunks) || len(a.Shards) == 0 {
		return fmt.Errorf("shards of %v cannot hold chunks of %v", a.Shards, a.Chunks)
	}
	chunks := 1.0
	for axis, length := range a.Chunks {
		if length < 1 || a.Shards[axis] < length || a.Shards[axis]%length != 0 {
			return fmt.Errorf("shards of %v cannot hold chunks of %v", a.Shards, a.Chunks)
		}
		x.grid = append(x.grid, a.Shards[axis]/length)
		chunks *= float64(x.grid[axis])
	}
	if chunks > maxPerShard {
		return fmt.Errorf("a shard has %.0f chunks, and the limit is %d", chunks, maxPerShard)
	}
	if x.size = 16 * int64(chunks); x.checked {
		x.size += 4
	}
	return nil
}

// shard is the one that a workspace has open. Its file is nil if it is absent.
type shard struct {
	array *Array
	key   string
	file  *file
	table []byte
}

func (s *shard) Close() error {
	f := s.file
	if s.array, s.file = nil, nil; f == nil {
		return nil
	}
	return f.Close()
}

// openShard makes a shard the workspace's, and reads its index.
func (a *Array) openShard(w *chunked.Workspace, key string) (*shard, error) {
	s, ok := w.Held.(*shard)
	if ok && s.array == a && s.key == key {
		return s, nil
	}
	if !ok {
		s = new(shard)
		w.Held = s
	}
	err := s.Close()
	if err == nil {
		s.file, err = a.open(key)
	}
	if x := a.index; s.file != nil {
		offset := s.file.size - x.size
		if offset < 0 {
			return nil, chunked.Errorf("the shard %s is shorter than its index", key)
		} else if x.first {
			offset = 0
		}
		if int64(cap(s.table)) < x.size {
			s.table = make([]byte, x.size)
		}
		if err = chunked.ReadAt(s.file, s.table[:x.size], offset); err == nil && x.checked {
			_, err = chunked.WithoutCRC32C(s.table[:x.size])
		}
	}
	if err == nil {
		s.array, s.key = a, key
	}
	return s, err
}

func (a *Array) loadFromShard(w *chunked.Workspace, index []int64) ([]byte, error) {
	outer, inner := make([]int64, len(index)), int64(0)
	for axis, count := range a.index.grid {
		outer[axis], inner = index[axis]/count, inner*count+index[axis]%count
	}
	s, err := a.openShard(w, a.key(outer))
	if err != nil || s.file == nil {
		return nil, err
	}
	offset, length := binary.LittleEndian.Uint64(s.table[16*inner:]), binary.LittleEndian.Uint64(s.table[16*inner+8:])
	switch size := uint64(s.file.size); {
	case offset == math.MaxUint64 && length == math.MaxUint64:
		return nil, nil
	case offset > size || length > size-offset:
		return nil, chunked.Errorf("the index of the shard %s points past its end", s.key)
	}
	return w.Decode(&a.Data, s.file, int64(offset), int64(length), a.codecs)
}
