package zarr

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/skilleffect/skilleffect/internal/formats/chunked/chunkedtest"
)

const (
	plain = `{"zarr_format":3,"node_type":"array","shape":[3],"data_type":"uint8","fill_value":7,"attributes":{"a":NaN,"b":"NaN"},
		"chunk_grid":{"name":"regular","configuration":{"chunk_shape":[2]}},"chunk_key_encoding":{"name":"default"},"codecs":[{"name":"bytes"}]}`
	shards = `[{"name":"sharding_indexed","configuration":{"chunk_shape":[2],"codecs":[{"name":"bytes"}],
		"index_codecs":[{"name":"bytes","configuration":{"endian":"little"}}]}}]`
	older = `{"zarr_format":2,"shape":[2],"chunks":[2],"dtype":"|O","fill_value":"","order":"C","filters":[{"id":"vlen-utf8"}],"compressor":null}`

	words = "\x02\x00\x00\x00\x01\x00\x00\x00a\x02\x00\x00\x00bc"
	zero  = "\x00\x00\x00\x00\x00\x00\x00\x00"
	two   = "\x02\x00\x00\x00\x00\x00\x00\x00"
)

func readStore(t testing.TB, metadata, chunk string) (string, error) {
	name, key := "s/zarr.json", "s/c/0"
	if strings.Contains(metadata, `"zarr_format":2`) {
		name, key = "s/.zarray", "s/0"
	}
	files := fstest.MapFS{name: {Data: []byte(metadata)}, key: {Data: []byte(chunk)}}
	_, surveyed := Survey(files, "s")
	n, err := Open(files, "s", true)
	if err = cmp.Or(surveyed, err); err != nil || n.Array == nil {
		return "", err
	}
	items, err := chunkedtest.Head(t, &n.Array.Data)
	return fmt.Sprint(items, n.Attributes()), err
}

var stores = func() []struct{ metadata, chunk, want string } {
	with := func(old, changed string) string { return strings.Replace(plain, old, changed, 1) }
	sharded := with(`[{"name":"bytes"}]`, shards)
	return []struct{ metadata, chunk, want string }{
		{plain, "\x01\x02", `[1 2 7]{"a":NaN,"b":"NaN"}`},
		{"\ufeff" + plain, "\x01\x02", "[1 2 7]"},
		{sharded, "\x01\x02" + zero + two, "[1 2 7]"},
		{older, words, "[a bc]"},
		{older, words[:len(words)-1], "string 1 is cut short"},
		{plain, "\x01", "decodes to 1 bytes, and declares 2"},
		{plain, strings.Repeat("x", 9000), "stored in 9000 bytes"},
		{sharded, "\x01\x02" + zero + "\xff\xff" + zero[2:], "points past its end"},
		{sharded, "\x01\x02", "shorter than its index"},
		{with("[3]", "[4611686018427387904]"), "", "the limit is"},
		{with("[2]", "[99999999999]"), "", "the limit is"},
		{with("[2]", "[0]"), "", "chunks of [0]"},
		{with("uint8", "complex64"), "", "is not supported"},
		{with(`"shape"`, `"extension":{},"shape"`), "", "unknown field"},
		{plain[:40], "", "not a JSON object"},
	}
}()

func TestStoresReadOrNameTheirFault(t *testing.T) {
	for i, s := range stores {
		got, err := readStore(t, s.metadata, s.chunk)
		if chunkedtest.MustBeClear(t, err); err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, s.want) {
			t.Errorf("store %d gives %q, want %q", i, got, s.want)
		}
	}
}

func FuzzStore(f *testing.F) {
	for _, s := range stores {
		f.Add(s.metadata, s.chunk)
	}
	f.Fuzz(func(t *testing.T, metadata, chunk string) {
		_, err := readStore(t, metadata, chunk)
		chunkedtest.MustBeClear(t, err)
	})
}
