package text

import (
	"io"
	"strings"

	"github.com/skilleffect/skilleffect/internal/lib/codec"
	"github.com/skilleffect/skilleffect/internal/lib/json"
	"github.com/skilleffect/skilleffect/internal/relations/records"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// feedAfter is how much of a file a loop reads before a second thread reads ahead of it.
const feedAfter = window

// splitFrom is the size from which the bound of plain text allows for the feed, in case it goes to a csv reader.
const splitFrom = 256 << 10

// mayFeed reports whether lines in an encoding can be read ahead.
func mayFeed(t *vm.Thread, c codec.Codec) bool {
	return t.Program().Config.Threads > 1 && (c.Encoding() == codec.UTF8 || c.Encoding() == codec.UTF8Sig)
}

// startFeed hands the rest of the file to the feed, at the start of a line.
func (r *reader) startFeed(t *vm.Thread) {
	rest := r.ready + r.partial
	if r.heldReturn {
		rest = r.ready + "\r" + r.partial
	}
	r.ready, r.partial, r.heldReturn = "", "", false
	r.feed = records.StartFeed(t, records.Stream{
		Reader: r.stream, Rest: rest, Position: r.position, Chunk: chunk, Cells: r.cells, Witness: r.witness, Return: r.resume,
	})
}

// resume reads on alone. Waiting twice as long each time bounds what is lost on a file that the feed keeps giving up.
func (r *reader) resume(rest string, position int64) {
	r.delivered(position - int64(len(rest)) - r.position)
	r.feed, r.stream = nil, io.MultiReader(strings.NewReader(rest), r.stream)
	r.feedGap *= 2
	r.feedAt = position + r.feedGap
}

// stopFeed comes before any other use of the stream.
func (r *reader) stopFeed() {
	if r != nil && r.feed != nil {
		r.feed.Stop()
	}
}

// fedLine is the next line, or "" if the reader must find it.
func (r *reader) fedLine() string {
	line := r.feed.Line()
	if n := len(line); n >= 2 && line[n-2] == '\r' && !r.binary && r.newline == translated {
		r.long = append(append(r.long[:0], line[:n-2]...), '\n')
		return asString(r.long)
	}
	return line
}

// NextCells is NextLine for a csv reader. The first to ask has the feed split the lines in its way.
func (f *File) NextCells(t *vm.Thread, delimiter, quote byte) (line string, ends []uint32) {
	r, cells := f.reader(t), records.Cells{Delimiter: delimiter, Quote: quote}
	if r.cells == (records.Cells{}) && !r.isJSON && r.size >= splitFrom && mayFeed(t, f.codec) {
		r.cells, r.feedAt = cells, feedAfter
	}
	if line = r.line(t); r.feed != nil {
		ends = r.feed.Ends(cells)
	}
	return line, ends
}

// Parses implements vm.ParsedLines.
func (*File) Parses(function *vm.Builtin) bool { return json.IsLoads(function) }

// NextParsed implements vm.ParsedLines.
func (f *File) NextParsed(t *vm.Thread, loan vm.Loan) (v vm.Value) {
	if r := f.reader(t); r.feed != nil {
		if v = r.feed.Object(loan); v != nil {
			r.witness.Rows++
		}
	}
	return v
}
