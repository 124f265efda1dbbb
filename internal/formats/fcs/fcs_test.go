package fcs

import (
	"bytes"
	"maps"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestPairsUndoubleOnlySomeDelimiters(t *testing.T) {
	for segment, want := range map[string]map[string]string{
		"/$A/b//c/D/$5/odd/": {"a": "b/c", "d": "5"},
		"|$A|b||c|":          {"a": "b||c"},
		"/":                  {},
	} {
		pairs, err := Pairs(segment, strings.ToLower)
		if err != nil || !maps.Equal(maps.Collect(pairs), want) {
			t.Errorf("%q: want %v, error %v", segment, want, err)
		}
	}
}

func TestAnyStrideReadsTheValuesThatWereWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var fields []Field
		for _, width := range rapid.SliceOfN(rapid.SampledFrom([]int{1, 2, 4}), 1, 5).Draw(t, "widths") {
			fields = append(fields, Field{Width: width, Mask: 1<<(8*width-1) - 1})
		}
		values, big := rapid.SliceOfN(rapid.Uint32(), 1, 60).Draw(t, "values"), rapid.Bool().Draw(t, "big")
		raw := []byte("pad")
		for i, v := range values {
			for at, width := 0, fields[i%len(fields)].Width; at < width; at++ {
				raw = append(raw, byte(v>>(8*map[bool]int{false: at, true: width - 1 - at}[big])))
			}
		}
		d := NewData(bytes.NewReader(raw), 3, fields)
		d.BigEndian = big
		first, step := rapid.IntRange(0, len(values)-1).Draw(t, "first"), rapid.SampledFrom([]int{1, 2, 3, 7, -1, -4}).Draw(t, "step")
		var want []int64
		for i := first; i >= 0 && i < len(values); i += step {
			want = append(want, int64(values[i]&fields[i%len(fields)].Mask))
		}
		got := make([]int64, len(want))
		err := Read(d, got, int64(first), int64(step), make([]byte, rapid.IntRange(4, 99).Draw(t, "buffer")))
		for i := range want {
			if err != nil || got[i] != want[i] {
				t.Fatalf("got %v and %v, want %v", got, err, want)
			}
		}
	})
}
