package sequences

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/skilleffect/skilleffect/internal/asciiset"
)

// windowed hands out a text a few bytes at a time.
type windowed struct {
	data []byte
	size int64
}

func (w windowed) From(offset, _ int64) []byte {
	end := int64(len(w.data))
	return w.data[min(offset, end):min(offset+w.size, end)]
}

func textOf(alphabet string, most int) *rapid.Generator[[]byte] {
	return rapid.SliceOfN(rapid.SampledFrom([]byte(alphabet)), 0, most)
}

func TestKernelsAgreeWithThePortableLoops(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data := bytes.Repeat(textOf("ACGTN\r\n", 40).Draw(t, "run"), rapid.IntRange(0, 9).Draw(t, "times"))
		data = append(data, rapid.SliceOfN(rapid.Byte(), 0, 40).Draw(t, "tail")...)
		counted := asciiset.Of(string(textOf("ACGTa \n\x00\x7f", 5).Draw(t, "set")))
		n, count := run(data, &inLetters, &counted)
		if wantN, want := runPortable(data, &inLetters, &counted); n != wantN || count != want {
			t.Fatalf("run gave %d and %d, want %d and %d", n, count, wantN, want)
		}
		var got, want Bases
		if n, wantN := countBases(data, &got), countBasesPortable(data, &want); n != wantN || got != want {
			t.Fatalf("countBases gave %d and %v, want %d and %v", n, got, wantN, want)
		}
	})
}

func scanAll(text Text, fastq bool) (records []Record, err error) {
	s := NewScanner(text, 0)
	more := !s.AtEnd()
	if !fastq {
		more, err = s.StartFASTA()
	}
	for more && err == nil {
		var r Record
		if fastq {
			_, more, err = s.NextFASTQ(&r)
		} else {
			more, err = s.NextFASTA(&r)
		}
		if err == nil {
			records = append(records, r)
		}
	}
	return records, err
}

func TestFASTAIsSplitAtTitleLines(t *testing.T) {
	title := regexp.MustCompile(`(?m)^>.*\n?`)
	rapid.Check(t, func(t *rapid.T) {
		data := append([]byte(">"), textOf("AAACCGGTTNa> \t\r\n\n", 300).Draw(t, "text")...)
		records, err := scanAll(windowed{data, rapid.Int64Range(1, 200).Draw(t, "window")}, false)
		var got, want []string
		for _, r := range records {
			got = append(got, string(AppendLetters(nil, data[r.Letters.Start:r.Letters.End])))
		}
		for _, body := range title.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), -1)[1:] {
			want = append(want, strings.Join(strings.Fields(body), ""))
		}
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %q and %v, want %q", got, err, want)
		}
	})
}

func TestALayoutFindsEveryLetter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		line := append(textOf("ACGT", 5).Draw(t, "line"), "A\r\n"...)
		tail := textOf("AC \n", 9).Draw(t, "tail")
		data := append(bytes.Repeat(line, rapid.IntRange(1, 4).Draw(t, "lines")), tail...)
		all := AppendLetters(nil, data)
		layout, even := Measure(windowed{data, 7}, Span{0, int64(len(data))}, int64(len(all)))
		if !even && len(tail) == 0 {
			t.Fatal("lines that are alike have no layout")
		}
		for i := int64(0); even && i < int64(len(all)); i++ {
			if span := layout.Span(0, i+1); !bytes.Equal(AppendLetters(nil, data[span.Start:span.End]), all[:i+1]) {
				t.Fatalf("%+v misplaces letter %d", layout, i)
			}
		}
	})
}

// FuzzScanner requires records that tile the text, count their letters and do not depend on the window.
func FuzzScanner(f *testing.F) {
	f.Add([]byte(">a b\r\nACGT\nN\n>\n>c\nac gt"), false, uint8(3))
	f.Add([]byte("@a\nAC\nG\n+a\n@I\nI\n\n@b\n\n+\n\n"), true, uint8(1))
	f.Fuzz(func(t *testing.T, data []byte, fastq bool, window uint8) {
		records, err := scanAll(windowed{data, int64(len(data))}, fastq)
		again, otherErr := scanAll(windowed{data, int64(window) + 1}, fastq)
		if !slices.Equal(records, again) || (err == nil) != (otherErr == nil) {
			t.Fatalf("the window changed %v, %v to %v, %v", records, err, again, otherErr)
		}
		var at int64
		for _, r := range records {
			all := AppendLetters(nil, data[r.Letters.Start:r.Letters.End])
			if r.Start != at || r.Length != int64(len(all)) || r.Pure && (r.Bases.G != int64(bytes.Count(all, []byte("G"))) || len(bytes.Trim(all, "ACGTN")) > 0) {
				t.Fatalf("%+v does not describe the record at %d", r, at)
			}
			at = r.Quality.End
		}
		if err == nil && at != int64(len(data)) {
			t.Fatalf("the records end at %d of %d", at, len(data))
		}
	})
}
