package asciiset

import (
	"bytes"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestAppendOthersStaysInsideItsRoom(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		dropped := rapid.SliceOfN(rapid.Byte(), 0, 40).Draw(t, "dropped")
		data := rapid.SliceOfN(rapid.OneOf(rapid.Byte(), rapid.SampledFrom(append(dropped, 'x'))), 0, 200).Draw(t, "data")
		want := slices.DeleteFunc(slices.Clone(data), func(c byte) bool { return c < 0x80 && bytes.IndexByte(dropped, c) >= 0 })
		room := rapid.IntRange(0, len(data)+20).Draw(t, "room")
		memory := bytes.Repeat([]byte("#"), 1+room+16)
		set := Of(string(dropped))
		got := set.AppendOthers(memory[:1:1+room], string(data))
		if got[0] != '#' || !bytes.Equal(got[1:], want) || bytes.Count(memory[1+room:], []byte("#")) != 16 {
			t.Fatalf("got %q, want %q; after the room: %q", got[1:], want, memory[1+room:])
		}
	})
}
