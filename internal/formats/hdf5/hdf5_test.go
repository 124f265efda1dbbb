package hdf5

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/skilleffect/skilleffect/internal/formats/chunked/chunkedtest"
)

// fixture is the plain.h5 that internal/conformance/testdata/arrays/fixtures.py writes with h5py.
func fixture(t testing.TB) []byte {
	packed, err := os.ReadFile("testdata/plain.h5.gz")
	if err != nil {
		t.Fatal(err)
	}
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	data, err := io.ReadAll(r)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// dump reads the start of everything in a file. Each error must be a clear one.
func dump(t testing.TB, data []byte) string {
	f, err := Open(bytes.NewReader(data), int64(len(data)))
	if err == nil {
		_, err = f.Survey()
	}
	if chunkedtest.MustBeClear(t, err); err != nil {
		return err.Error()
	}
	var out strings.Builder
	values := func(name string, d *Dataset) {
		var items []any
		err := d.Err
		if err == nil {
			items, err = chunkedtest.Head(t, &d.Data)
		}
		chunkedtest.MustBeClear(t, err)
		fmt.Fprintln(&out, name, items, err)
	}
	for queue, visits := []*Object{f.Root}, 0; len(queue) > 0 && visits < 50; queue, visits = queue[1:], visits+1 {
		o := queue[0]
		for _, a := range o.Attributes {
			values(a.Name, a.Value)
			_, err := a.Value.Strings()
			chunkedtest.MustBeClear(t, err)
		}
		if o.Dataset != nil {
			values(o.Name, o.Dataset)
			continue
		}
		names, err := o.Names()
		chunkedtest.MustBeClear(t, err)
		for _, name := range names {
			child, err := o.Child(name)
			if chunkedtest.MustBeClear(t, err); err == nil {
				queue = append(queue, child)
			}
		}
	}
	return out.String()
}

func TestReadsWhatH5pyWrote(t *testing.T) {
	got := dump(t, fixture(t))
	for _, want := range []string{"title [café] <nil>", "ok [true]", "/run/words [a  Zoë] <nil>", "157 158 159] <nil>", "98 99 99 99", "/gaps [-1 -1"} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in\n%s", want, got)
		}
	}
}

func TestATruncatedFileDoesNotOpen(t *testing.T) {
	data := fixture(t)
	for _, size := range []int{20, 96, 2000, len(data) - 1} {
		if _, err := Open(bytes.NewReader(data[:size]), int64(size)); !errors.Is(err, ErrTruncated) {
			t.Errorf("the first %d bytes give %v", size, err)
		}
	}
}

func TestDamageGivesClearErrors(t *testing.T) {
	whole, random := fixture(t), rand.New(rand.NewPCG(5, 6))
	intact, noticed := dump(t, whole), 0
	for range 300 {
		data := bytes.Clone(whole)
		for changed := 0; changed < 4; {
			if at := 1 + random.IntN(len(data)-1); data[at] != 0 || data[at-1] != 0 {
				data[at], changed = []byte{0, 1, 0x7f, 0xff, byte(random.Uint32())}[random.IntN(5)], changed+1
			}
		}
		if dump(t, data) != intact {
			noticed++
		}
	}
	if noticed < 100 {
		t.Errorf("only %d of 300 changes reached the reader", noticed)
	}
}

func FuzzFile(f *testing.F) {
	f.Add(fixture(f))
	f.Fuzz(func(t *testing.T, data []byte) { dump(t, data) })
}
