package zarr

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/skilleffect/skilleffect/internal/formats/chunked"
)

// compressor returns the codec of a name in either format.
func (a *Array) compressor(name string) (chunked.Codec, error) {
	switch strings.TrimPrefix(name, "numcodecs.") {
	case "zstd":
		return chunked.Zstd, nil
	case "blosc":
		a.Data.Blosc = true
		return chunked.Blosc, nil
	case "gzip":
		return chunked.Gzip, nil
	case "zlib":
		return chunked.Zlib, nil
	case "lz4":
		return chunked.LZ4, nil
	}
	return nil, fmt.Errorf("the codec %q is not supported", name)
}

type codec2 struct {
	ID          string `json:"id"`
	Dtype       string `json:"dtype"`
	AsType      string `json:"astype"`
	ElementSize int    `json:"elementsize"`
}

func parseArray2(n *Node, text json.RawMessage) (*Array, error) {
	var m struct {
		Shape      []int64         `json:"shape"`
		Chunks     []int64         `json:"chunks"`
		Dtype      json.RawMessage `json:"dtype"`
		Fill       json.RawMessage `json:"fill_value"`
		Order      string          `json:"order"`
		Filters    []codec2        `json:"filters"`
		Separator  string          `json:"dimension_separator"`
		Compressor *codec2         `json:"compressor"`
	}
	if err := json.Unmarshal(text, &m); err != nil {
		return nil, err
	}
	a := &Array{node: n, Shape: m.Shape, Chunks: m.Chunks, Fortran: m.Order == "F", separator: cmp.Or(m.Separator, ".")}
	dtype := strings.Trim(string(m.Dtype), `"`)
	if err := a.setDtype2(dtype); err != nil {
		return nil, err
	}
	if m.Order != "C" && m.Order != "F" || m.Fill == nil {
		return nil, errors.New("its order or its fill value is missing")
	}
	if err := a.start(m.Fill); err != nil {
		return nil, err
	}
	if m.Compressor != nil {
		m.Filters = append(m.Filters, *m.Compressor)
	}
	item, texts := a.Data.Item, 0
	for i, f := range slices.Backward(m.Filters) {
		var codec chunked.Codec
		var err error
		switch {
		case f.ID == "vlen-utf8" && i == 0:
			codec, texts = a.splitText, 1
		case f.ID == "shuffle" && f.ElementSize > 0 && a.Data.ChunkBytes()%f.ElementSize == 0:
			codec = chunked.Unshuffle(f.ElementSize)
		case f.ID == "delta" && f.Dtype == dtype && cmp.Or(f.AsType, dtype) == dtype && !item.BigEndian && (item.Kind == chunked.Int || item.Kind == chunked.Uint):
			codec = chunked.Undelta(item.Size)
		default:
			codec, err = a.compressor(f.ID)
		}
		if err != nil {
			return nil, err
		}
		a.codecs = append(a.codecs, codec)
	}
	if (item.Kind == chunked.Varying) != (texts == 1) {
		return nil, errors.New("objects other than strings are not supported")
	}
	if item.BigEndian {
		a.codecs = append(a.codecs, chunked.Swap(item.Size))
	}
	return a, nil
}

func (a *Array) setDtype2(dtype string) error {
	unsupported := fmt.Errorf("the dtype %.40s is not supported", dtype)
	if dtype == "|O" {
		a.Data.Item = varying
		return nil
	}
	if len(dtype) < 3 || !strings.Contains("<>|", dtype[:1]) {
		return unsupported
	}
	size, err := strconv.ParseUint(dtype[2:], 10, 20)
	if err == nil && dtype[:2] == "<U" {
		a.Data.Item = chunked.Item{Kind: chunked.Text, Size: 4 * int(size)}
		return nil
	}
	a.Data.Item = chunked.Item{Kind: chunked.Kind(dtype[1]), Size: int(size), BigEndian: dtype[0] == '>' && size > 1}
	if err != nil || !a.Data.Item.IsNumber() || dtype[0] == '|' && size > 1 {
		return unsupported
	}
	return nil
}

// named is how format 3 spells a codec, a grid or a data type.
type named struct {
	Name   string `json:"name"`
	Config struct {
		ChunkShape    []int64 `json:"chunk_shape"`
		Separator     string  `json:"separator"`
		Endian        string  `json:"endian"`
		Order         []int   `json:"order"`
		LengthBytes   uint32  `json:"length_bytes"`
		Codecs        []named `json:"codecs"`
		IndexCodecs   []named `json:"index_codecs"`
		IndexLocation string  `json:"index_location"`
	} `json:"configuration"`
}

func (n *named) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		return json.Unmarshal(text, &n.Name)
	}
	type fields named
	return json.Unmarshal(text, (*fields)(n))
}

func parseArray3(n *Node, text json.RawMessage) (*Array, error) {
	var m struct {
		Format       int               `json:"zarr_format"`
		Kind         string            `json:"node_type"`
		Attributes   json.RawMessage   `json:"attributes"`
		Shape        []int64           `json:"shape"`
		Type         named             `json:"data_type"`
		Grid         named             `json:"chunk_grid"`
		Keys         named             `json:"chunk_key_encoding"`
		Fill         json.RawMessage   `json:"fill_value"`
		Codecs       []named           `json:"codecs"`
		Dimensions   []*string         `json:"dimension_names"`
		Transformers []json.RawMessage `json:"storage_transformers"`
	}
	if err := decodeAll(text, &m); err != nil {
		return nil, err
	}
	a := &Array{node: n, Shape: m.Shape, Chunks: m.Grid.Config.ChunkShape, Dimensions: m.Dimensions}
	switch m.Keys.Name {
	case "default":
		a.prefixed, a.separator = true, cmp.Or(m.Keys.Config.Separator, "/")
	case "v2":
		a.separator = cmp.Or(m.Keys.Config.Separator, ".")
	}
	if m.Grid.Name != "regular" || len(m.Transformers) > 0 || m.Shape == nil || m.Fill == nil || string(m.Fill) == "null" {
		return nil, errors.New("its grid, its storage transformers or its fill value are not supported")
	}
	if len(m.Codecs) == 1 && m.Codecs[0].Name == "sharding_indexed" {
		shards := m.Codecs[0].Config
		a.Shards, a.Chunks, m.Codecs = a.Chunks, shards.ChunkShape, shards.Codecs
		if err := a.setShards(shards.IndexCodecs, shards.IndexLocation); err != nil {
			return nil, err
		}
	}
	if err := a.setDtype3(m.Type); err != nil {
		return nil, err
	}
	if err := a.start(m.Fill); err != nil {
		return nil, err
	}
	return a, a.setCodecs3(m.Codecs)
}

func (a *Array) setDtype3(dtype named) error {
	item := &a.Data.Item
	family := strings.TrimRight(dtype.Name, "0123456789")
	bits, _ := strconv.Atoi(dtype.Name[len(family):])
	switch {
	case dtype.Name == "bool":
		*item = chunked.Item{Kind: chunked.Bool, Size: 1}
	case dtype.Name == "string":
		*item = varying
		return nil
	case dtype.Name == "fixed_length_utf32" && dtype.Config.LengthBytes%4 == 0 && dtype.Config.LengthBytes < 1<<22:
		*item = chunked.Item{Kind: chunked.Text, Size: int(dtype.Config.LengthBytes)}
		return nil
	case (family == "int" || family == "uint" || family == "float") && bits%8 == 0:
		*item = chunked.Item{Kind: chunked.Kind(family[0]), Size: bits / 8}
	}
	if !item.IsNumber() {
		return fmt.Errorf("the data type %.40q is not supported", dtype.Name)
	}
	return nil
}

// setCodecs3 reads a list of transposes, then one codec that makes bytes, then compressors.
func (a *Array) setCodecs3(codecs []named) error {
	item, serialised := a.Data.Item, false
	for i, c := range codecs {
		var codec chunked.Codec
		var err error
		switch {
		case serialised && c.Name == "crc32c":
			codec = chunked.CRC32C
		case serialised:
			codec, err = a.compressor(c.Name)
		case c.Name == "transpose" && i == 0 && item.Kind != chunked.Varying && isPermutation(c.Config.Order, len(a.Data.Shape)):
			codec = chunked.Untranspose(&a.Data, c.Config.Order)
		case c.Name == "vlen-utf8" && item.Kind == chunked.Varying:
			codec, serialised = a.splitText, true
		case c.Name == "bytes" && item.IsNumber() && c.Config.Endian == "big":
			codec, serialised = chunked.Swap(item.Size), true
		case c.Name == "bytes" && item.Kind != chunked.Varying && (c.Config.Endian == "little" || item.Size == 1):
			serialised = true
		default:
			err = fmt.Errorf("the codec %q is not supported here", c.Name)
		}
		if err != nil {
			return err
		}
		if codec != nil {
			a.codecs = append(a.codecs, codec)
		}
	}
	if !serialised {
		return errors.New("no codec turns it into bytes")
	}
	slices.Reverse(a.codecs)
	return nil
}

func isPermutation(order []int, n int) bool {
	for i, axis := range slices.Sorted(slices.Values(order)) {
		if axis != i {
			return false
		}
	}
	return len(order) == n
}
