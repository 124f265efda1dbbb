package json

import (
	"bytes"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

var samples = []string{
	`{"id":"evt-00567434","ts":"2025-01-01T00:00:01Z","ok":true,"no":false,"none":null,"score":-11.05,"n":0}`,
	`{"id": "a \"quoted\" \u00e9 \ud83d\ude00 text that is longer than one vector", "é": "ü€", "n": 1e-5, "n": 120}`,
	`{ "a key that is longer than thirty-two bytes" : [1, {"b": []}, "x"] , "k\n": {} }`,
	`{"digits":1234567890123456789012345678901234567890,"long":0.12345678901234567890123456789012345,"e":1.5E+3}`,
	`[1, 2.5, -0, "x"]`, `{}`, `"text"`, `12`,
}

// rarity matches the text that Python and encoding/json disagree on, or that the scanner leaves to the decoder.
var rarity = regexp.MustCompile(`NaN|Infinity|\\u[dD]|\d{400}|[\[{][^\x00]{200}`)

// agree checks a text against encoding/json, and the vector path against the portable one.
func agree(t *testing.T, s *Scanner, text string) {
	t.Helper()
	// Padding lets the vector path reach the end of the value.
	padded, start := text+strings.Repeat(" ", 70), s.Space(text, 0)
	end, layout, spans := s.Object(padded, start, make([]Span, 0, 16))
	if plain := s.Value(padded, start); plain != end {
		t.Fatalf("%q: Object ends at %d and Value at %d", text, end, plain)
	}
	accepted := end >= 0 && s.Space(padded, end) == len(padded)
	if valid := stdjson.Valid([]byte(text)) && utf8.ValidString(text); accepted != valid && !rarity.MatchString(text) {
		t.Fatalf("%q: accepted is %v", text, accepted)
	}
	var want map[string]stdjson.RawMessage
	if !accepted || layout == nil || stdjson.Unmarshal([]byte(text), &want) != nil {
		return
	}
	got := map[string]string{}
	for i, span := range spans {
		value := text[span.Start:span.End()]
		if got[layout.Keys[i]] = value; value[0] == '"' && span.Escaped() != strings.Contains(value, `\`) {
			t.Fatalf("%q: field %d has the wrong mark of escapes", text, i)
		}
	}
	for key, value := range want {
		if got[key] != string(value) || len(got) != len(want) {
			t.Fatalf("%q: the fields are %q", text, got)
		}
	}
}

func bothWays(t *testing.T, test func(t *testing.T)) {
	t.Run("default", test)
	defer func(was bool) { useVectors = was }(useVectors)
	useVectors = false
	t.Run("portable", test)
}

func TestDamagedText(t *testing.T) {
	bothWays(t, func(t *testing.T) {
		const alphabet = "\"\\{}[],:.-+eE019 \t\ntrufalsn\x00\x1f!#\x7f\x80\xc3/"
		random := rand.New(rand.NewPCG(1, 2))
		for range 1500 {
			var s Scanner
			sample := samples[random.IntN(len(samples))]
			agree(t, &s, sample)
			for range 30 {
				at, c := random.IntN(len(sample)), alphabet[random.IntN(len(alphabet)):][:random.IntN(2)]
				agree(t, &s, sample[:at]+c+sample[at+random.IntN(2):])
			}
		}
	})
}

func TestRarities(t *testing.T) {
	for text, want := range map[string]bool{
		`NaN`: true, `-Infinity`: true, `-NaN`: false, `"\ud83d\ude00"`: true, `"\ud83d"`: false, `"\ude00"`: false, `"\ud83d\u0041"`: false,
		`"\u+123"`: false, strings.Repeat("9", 5000): false, strings.Repeat("[", 300) + strings.Repeat("]", 300): false,
	} {
		if got := new(Scanner).Value(text, 0) == len(text); got != want {
			t.Errorf("%.20q: accepted is %v", text, got)
		}
	}
}

// texts returns every record of data, block by block.
func texts(data string, lines bool) (all []string, err error) {
	r := &Records{Scanner: Scanner{Lines: lines}, File: strings.NewReader(data), End: int64(len(data)), SkipBlanks: lines}
	b := NewBlock(make([]byte, BlockSize))
	for !b.Last && b.Err == nil {
		r.Fill(b, b.Next)
		for _, row := range b.Rows {
			all = append(all, strings.Clone(b.Text[row.Start:row.End]))
		}
	}
	return all, b.Err
}

func TestBlocks(t *testing.T) {
	bothWays(t, func(t *testing.T) {
		var want []string
		for i := range 20000 {
			want = append(want, samples[i*i%len(samples)], fmt.Sprint(i))
		}
		for _, layout := range []struct{ between, end string }{{"\n", "\n"}, {" \r\n\t\n", "\r\n\n"}, {",", "]"}, {"\n ,\n", "\n]"}} {
			data := strings.Join(want, layout.between) + layout.end
			lines := !strings.Contains(layout.between, ",")
			if got, err := texts(data, lines); err != nil || !slices.Equal(got, want) {
				t.Errorf("%q: %d records, %v", layout.between, len(got), err)
			}
			if _, err := texts(data[:len(data)/2]+"\x01"+data[len(data)/2:], lines); !errors.As(err, new(*Refusal)) {
				t.Errorf("%q: a control character gave %v", layout.between, err)
			}
		}
		for _, data := range []string{"1,]", "1,2", "1 2]", `"` + strings.Repeat("x", BlockText) + `"]`} {
			if _, err := texts(data, false); !errors.As(err, new(*Refusal)) {
				t.Errorf("%.20q gave %v", data, err)
			}
		}
	})
}

func FuzzScanner(f *testing.F) {
	for _, sample := range samples {
		f.Add(sample, sample)
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		var s Scanner
		agree(t, &s, first)
		agree(t, &s, second)
		if records, _ := texts(first+"\n"+second+"\n", true); slices.ContainsFunc(records, func(r string) bool { return strings.ContainsAny(r, "\r\n") }) {
			t.Fatalf("a record spans lines: %q", records)
		}
	})
}

func BenchmarkLines(b *testing.B) {
	data := bytes.Repeat([]byte(samples[0]+"\n"), 50000)
	r, block := &Records{Scanner: Scanner{Lines: true}, File: bytes.NewReader(data), End: int64(len(data))}, NewBlock(make([]byte, BlockSize))
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		for r.Fill(block, 0); !block.Last; {
			r.Fill(block, block.Next)
		}
	}
}
