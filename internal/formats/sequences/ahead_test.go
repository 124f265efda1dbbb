package sequences

import (
	"bytes"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestScanningAheadFindsWhatOneScannerDoes(t *testing.T) {
	plain := []string{">a b\n", ">\r\n", "ACGT\n", "acgtacgtacgtacgtacgtacgtacgtacgtacgtacgt\r\n", "\n", "A>C\n"}
	rapid.Check(t, func(rt *rapid.T) {
		lines, odd := plain, rapid.Bool().Draw(rt, "odd")
		if odd {
			lines = append(slices.Repeat(plain, 6), "A\r", ">b\r", ">é\n", "\xff\n", "C")
		}
		data := []byte(">first\n")
		for _, line := range rapid.SliceOfN(rapid.SampledFrom(lines), 40, 200).Draw(rt, "lines") {
			data = append(data, line...)
		}
		text, margin := windowed{data, 64}, rapid.IntRange(0, 20).Draw(rt, "margin")
		want, wantErr := scanAll(text, false)

		s := NewScanner(text, 0)
		ahead := s.RunAhead(t.Context(), Stretch{
			File: bytes.NewReader(data), Size: int64(len(data)), Segment: rapid.Int64Range(1, 200).Draw(rt, "segment"), Margin: margin,
			Windows: make([]byte, Lanes*(margin+rapid.IntRange(1, 80).Draw(rt, "window"))),
			Room:    make([]Record, Lanes*Batches*rapid.IntRange(1, 5).Draw(rt, "batch")),
		})
		var got []Record
		for r := ahead.Next(); r != nil; r = ahead.Next() {
			if got = append(got, *r); slices.Max(data[r.Start:r.Letters.End+1+int64(margin)]) >= 0x80 {
				rt.Fatalf("the record at %d or its margin is not ASCII", r.Start)
			}
		}
		if left := want[min(len(got), len(want)):]; !odd && left[0].Letters.End+int64(margin) < int64(len(data)) {
			rt.Fatalf("it ended early, at %d", s.Offset())
		}
		var err error
		for more := true; more && err == nil; {
			var r Record
			if more, err = s.NextFASTA(&r); err == nil {
				got = append(got, r)
			}
		}
		if !slices.Equal(got, want) || (err == nil) != (wantErr == nil) {
			rt.Fatalf("got %v and %v, want %v and %v", got, err, want, wantErr)
		}
	})
}
