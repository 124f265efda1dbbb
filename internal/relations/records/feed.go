package records

import (
	"io"
	"strings"

	format "github.com/skilleffect/skilleffect/internal/formats/json"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/lib/json"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// feedBlocks is one for the program, one being filled and two between them.
const feedBlocks = 4

// Feed reads the lines of one file ahead of the program, on a second thread, and indexes the
// objects among them. The program still gets each line, and json.loads finds its work done.
// For a csv reader it finds the cells instead.
type Feed struct {
	t       *vm.Thread
	decoder *json.Decoder
	blocks  []*format.Block
	lines   format.Lines
	ahead   *readAhead
	from    Stream
	// block holds the lines that are being given, of which taken have been.
	block *format.Block
	taken int
}

// Stream is a file of UTF-8 text, from where its reader has come to.
type Stream struct {
	io.Reader
	// Rest is text that was read and not used. Position is how many bytes were read, and Chunk how many are decoded at a time.
	Rest            string
	Position, Chunk int64
	Cells           Cells
	Witness         *job.ScanWitness
	// Return gives the reader its stream back, with the text that was read and not used, and the new position.
	Return func(rest string, position int64)
}

type feedKey struct{}

// FeedWindows is the arena that the feed holds.
const FeedWindows = mem.Bytes(feedBlocks * format.BlockSize)

// StartFeed takes the thread's feed, from another stream if one has it.
func StartFeed(t *vm.Thread, from Stream) *Feed {
	f := vm.Local(t, feedKey{}, func() *Feed {
		f := &Feed{t: t, decoder: json.DecoderOf(t)}
		for range feedBlocks {
			f.blocks = append(f.blocks, newBlock(t))
		}
		t.Defer(f.Stop)
		t.Finally(f.halt)
		f.decoder.Ahead = f
		return f
	})
	f.Stop()
	f.lines.Stream, f.lines.Rest, f.lines.Position, f.lines.Chunk = from.Reader, from.Rest, from.Position, from.Chunk
	if f.lines.Cut = nil; from.Cells != (Cells{}) {
		f.lines.Cut = from.Cells.cut
	}
	f.from, f.ahead = from, startAhead(f.blocks, f.lines.Fill)
	f.block, f.taken = <-f.ahead.full, 0
	return f
}

// Line returns the next line, which is good until the following call. At one that it cannot give, it stops and returns "".
func (f *Feed) Line() string {
	for f.taken == len(f.block.Rows) {
		if f.block.Last {
			f.Stop()
			return ""
		}
		f.count()
		f.decoder.Release()
		f.ahead.empty <- f.block
		f.block, f.taken = <-f.ahead.full, 0
		f.t.Tick()
	}
	row := &f.block.Rows[f.taken]
	f.taken++
	return f.block.Text[row.Start:row.End]
}

// Indexed implements json.Ahead, for the line that was given last.
func (f *Feed) Indexed(text string) json.Fields {
	if !f.isObject(f.taken - 1) {
		return json.Fields{}
	}
	fields := f.fields(f.taken - 1)
	if text != fields.Text && trimEnd(text) != trimEnd(fields.Text) {
		return json.Fields{}
	}
	return fields
}

// Object is json.loads of the next Line. It takes no line, and returns nil, unless that is an object of this block.
func (f *Feed) Object(loan vm.Loan) vm.Value {
	if !f.isObject(f.taken) {
		return nil
	}
	f.taken++
	return f.decoder.InPlace(f.fields(f.taken-1), loan)
}

func (f *Feed) isObject(i int) bool {
	return uint(i) < uint(len(f.block.Rows)) && f.block.Rows[i].Layout != 0 && f.from.Cells == Cells{}
}

func (f *Feed) fields(i int) json.Fields {
	row := &f.block.Rows[i]
	layout := f.lines.Layout(row.Layout)
	return json.Fields{Text: f.block.Text[row.Start:row.End], Layout: layout, Spans: f.block.Spans[row.First:][:len(layout.Keys)]}
}

func trimEnd(line string) string {
	for line != "" && (line[len(line)-1] == '\n' || line[len(line)-1] == '\r') {
		line = line[:len(line)-1]
	}
	return line
}

// count adds the lines taken from the block to the witness, and returns their size.
func (f *Feed) count() (size int) {
	if f.taken > 0 {
		size = int(f.block.Rows[f.taken-1].End)
	}
	f.from.Witness.Counts[fedCount] += int64(size)
	f.from.Witness.Counts[fedLinesCount] += int64(f.taken)
	return size
}

// Stop returns the stream to its reader.
func (f *Feed) Stop() {
	if f.ahead == nil {
		return
	}
	f.decoder.Release()
	_, full := f.ahead.stop()
	pieces := []string{f.block.Text[f.count():]}
	for _, b := range full {
		pieces = append(pieces, b.Text[b.Offset:])
	}
	from := f.from
	f.ahead, f.from, f.taken = nil, Stream{}, 0
	// The last piece makes Join copy, even if there is only one other.
	from.Return(strings.Join(append(pieces, ""), ""), f.lines.Position)
}

func (f *Feed) halt() {
	if f.ahead != nil {
		f.ahead.stop()
		f.ahead = nil
	}
}
