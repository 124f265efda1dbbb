package text

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/lib/codec"
	"github.com/skilleffect/skilleffect/internal/lib/files"
	"github.com/skilleffect/skilleffect/internal/lib/json"
	"github.com/skilleffect/skilleffect/internal/relations/records"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// maxViewed is how many files may stay open for views. Others are read as the program says.
const maxViewed = 64

type viewedKey struct{}

// forRecords returns the file as records see it and where its text starts, or nil if it is not one for a view.
func (f *File) forRecords(t *vm.Thread) (in *records.Input, start int64) {
	if f.closed || f.writing || f.consumed || f.in != nil && f.in.offset > 0 || inflates(f.call.Name, f.call.Path) {
		return nil, 0
	}
	encoding := f.codec.Encoding()
	if encoding != codec.UTF8 && encoding != codec.UTF8Sig {
		return nil, 0
	}
	r := f.reader(t)
	viewed := vm.Local(t, viewedKey{}, func() map[string]io.ReaderAt { return map[string]io.ReaderAt{} })
	if !r.isJSON || !records.MayView(t, r.path, r.size) || viewed[r.path] == nil && len(viewed) == maxViewed {
		return nil, 0
	}
	if viewed[r.path] == nil {
		file, err := t.Inputs().Open(r.path)
		t.Check(err)
		t.Finally(func() { file.Close() })
		at, ok := file.(io.ReaderAt)
		if !ok {
			t.Check(fmt.Errorf("%s cannot be read by position", r.path))
		}
		viewed[r.path] = at
	}
	in = &records.Input{Path: r.path, File: viewed[r.path], Size: r.size, Witness: r.witness}
	if encoding == codec.UTF8Sig && bytes.HasPrefix(r.peek(t, 0, 3), []byte("\ufeff")) {
		start = 3
	}
	return in, start
}

func (r *reader) peek(t *vm.Thread, offset, size int64) []byte {
	data := make([]byte, min(size, r.size-offset))
	_, err := files.Input{Inputs: r.inputs, Path: r.path}.ReadAt(data, offset)
	t.Check(err)
	return data
}

// skip moves a reader that has read nothing past bytes that a view accounts for.
func (r *reader) skip(t *vm.Thread, offset int64) {
	r.offset, r.offChunk, r.codec = offset, true, *codec.Must(t, codec.UTF8, "strict")
	r.feedAt = math.MaxInt64
	r.delivered(offset)
}

// ParseLines implements vm.LineParser.
func (f *File) ParseLines(t *vm.Thread, parse *vm.Builtin, skipBlanks bool) *vm.List {
	return f.parseLines(t, parse, skipBlanks, false)
}

func (f *File) parseLines(t *vm.Thread, parse *vm.Builtin, skipBlanks, allBreaks bool) *vm.List {
	if !json.IsLoads(parse) {
		return nil
	}
	in, start := f.forRecords(t)
	if in == nil {
		return nil
	}
	from := max(in.Size-window, 0)
	tail := f.in.peek(t, from, window)
	// The last line that the loop is left with must be one that it parses.
	last := bytes.LastIndexByte(tail[:max(bytes.LastIndexAny(tail, `}]"0123456789`), 0)], '\n') + 1
	if last == 0 || !utf8.Valid(tail[last:]) {
		return nil
	}
	f.in.skip(t, from+int64(last))
	return records.Lines(t, in, start, from+int64(last), skipBlanks, allBreaks)
}

// LoadJSON implements json.Document.
func (f *File) LoadJSON(t *vm.Thread) vm.Value {
	in, start := f.forRecords(t)
	if in == nil {
		return nil
	}
	f.in.skip(t, in.Size)
	return records.Document(t, in, start)
}
