package json

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzLines(f *testing.F) {
	for _, seed := range []string{`{"a": 1, "b": "é"}` + "\n", "{\"a\": [1]}\r\n\n x\n", "a\rb\n", "\xe2\x82\n", "\n", `{"a": 1}`} {
		f.Add(seed, uint16(9000))
	}
	block := NewBlock(make([]byte, BlockSize))
	f.Fuzz(func(t *testing.T, piece string, times uint16) {
		rest := strings.Repeat(piece, min(int(times), 3*BlockText/(len(piece)+1)))
		stream := strings.NewReader(rest)
		lines := Lines{Stream: stream, Chunk: 8192}
		for more := true; more; more = !block.Last {
			lines.Fill(block)
			if !strings.HasPrefix(rest, block.Text) || len(rest) != len(block.Text)+stream.Len() {
				t.Fatal("a block does not start after the last line")
			}
			for _, row := range block.Rows {
				line := block.Text[row.Start:row.End]
				body := strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
				if !strings.HasPrefix(rest, line) || !strings.HasSuffix(line, "\n") || strings.ContainsAny(body, "\r\n") || !utf8.ValidString(line) {
					t.Fatalf("%q is not the next line", line)
				}
				if rest = rest[len(line):]; row.Layout == 0 || strings.ContainsAny(line, "NI") { // Go has no NaN or Infinity
					continue
				}
				for i := range lines.Layout(row.Layout).Keys {
					if span := block.Spans[int(row.First)+i]; !json.Valid([]byte(line)) || !json.Valid([]byte(line[span.Start:span.End()])) {
						t.Fatalf("field %d of %q is not valid", i, line)
					}
				}
			}
		}
	})
}
