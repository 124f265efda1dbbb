package sequences

import (
	"io"
	"io/fs"

	"github.com/skilleffect/skilleffect/internal/asciiset"
	"github.com/skilleffect/skilleffect/internal/formats/sequences"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/lib/files"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/vm"
)

const (
	// windowCount serves two parsers, which take three windows each, and a look elsewhere.
	windowCount = 8
	// leastRead is what a read at a new place fetches. Reads that follow on from it double.
	leastRead = 1 << 10
	// recentCount short sequences keep their letters at hand.
	recentCount = 4
	// maxLayouts bounds what is remembered of long sequences.
	maxLayouts = 512
)

func windowSize(config ir.Config) int64 { return int64(min(config.Window/2, 128*mem.KiB)) }

// shortLength is the most letters that are handled in one piece.
func shortLength(config ir.Config) int64 { return max(windowSize(config)/8, 64) }

// shared is what the sequences of one run have in common.
type shared struct {
	t       *vm.Thread
	short   int64
	windows [windowCount]window
	clock   int64
	// files holds the store of each scan.
	files   map[int]*store
	scratch *store
	recent  [recentCount]compacted
	next    int
	layouts map[place]*view
	// glimpsed holds the letters at glimpsedAt, until others are glimpsed.
	glimpsed   []byte
	glimpsedAt place
	// ahead is the last to have used aheadRoom.
	ahead     *sequences.Ahead
	aheadRoom []byte
	aheadFile fs.File
}

type place struct {
	store *store
	start int64
}

type compacted struct {
	place
	letters string
}

type window struct {
	place
	data []byte
	used int64
}

func (w *window) end() int64 { return w.start + int64(len(w.data)) }

type sharedKey struct{}

func sharedOf(t *vm.Thread) *shared {
	return vm.Local(t, sharedKey{}, func() *shared {
		return &shared{t: t, short: shortLength(t.Program().Config), files: map[int]*store{}, layouts: map[place]*view{}}
	})
}

// store is a file or the scratch space, read through the shared windows.
type store struct {
	*shared
	io.ReaderAt
	path   string
	size   int64
	latest *window
	account
}

// account is the witness of a file, in a form that is cheap to add to.
type account struct {
	reached, passes, finished, finishedBytes, records, recordBytes, letters int64
}

func (sh *shared) file(scan int) *store {
	if s := sh.files[scan]; s != nil {
		return s
	}
	t := sh.t
	facts, err := relations.SizeOf(t.Program().Scans[scan])
	t.Check(err)
	path := t.Program().Scans[scan].Path
	s := &store{shared: sh, ReaderAt: files.Input{Inputs: t.Inputs(), Path: path}, path: path, size: facts.Size}
	sh.files[scan] = s
	w := t.Witness(scan)
	t.Defer(func() {
		if w.Rows = s.records; s.reached > 0 {
			w.Ranges = [][2]int64{{0, s.reached}}
		}
		w.Counts = map[string]int64{
			passesCount: s.passes, finishedCount: s.finished, finishedBytes: s.finishedBytes, recordBytes: s.recordBytes, letterCount: s.letters,
		}
	})
	return s
}

// spill appends to the scratch store and returns where. Calls with no Python between them are contiguous.
func (sh *shared) spill(data []byte) int64 {
	scratch := sh.t.Env().Scratch
	if scratch == nil {
		sh.t.Abstain("a sequence this long needs scratch space, and there is none")
	}
	if sh.scratch == nil {
		sh.scratch = &store{shared: sh, ReaderAt: scratch}
	}
	offset, err := scratch.Append(data)
	sh.t.Check(err)
	sh.scratch.size = offset + int64(len(data))
	return offset
}

// From implements sequences.Text.
func (s *store) From(offset, want int64) []byte {
	w := s.latest
	if w == nil || w.store != s || uint64(offset-w.start) >= uint64(len(w.data)) {
		if offset >= s.size {
			return nil
		}
		w = s.find(offset, want)
		s.clock++
		s.latest, w.used = w, s.clock
	}
	return w.data[offset-w.start:]
}

// find returns a window that holds offset, reading into the one used longest ago if none does.
func (s *store) find(offset, want int64) *window {
	oldest := &s.windows[0]
	for i := range s.windows {
		w := &s.windows[i]
		if w.store == s && w.start <= offset && offset < w.end() {
			return w
		}
		if w.store == s && w.end() <= offset && offset < w.end()+8*leastRead {
			want = max(want, 2*int64(len(w.data)))
		}
		if w.used < oldest.used {
			oldest = w
		}
	}
	t := s.t
	t.Check(t.Context().Err())
	if oldest.data == nil {
		block, err := t.Engine().Arena().Alloc(int(windowSize(t.Program().Config)))
		t.Check(err)
		oldest.data = block[:0:windowSize(t.Program().Config)]
	}
	oldest.store, oldest.data = nil, oldest.data[:min(max(want, leastRead), int64(cap(oldest.data)), s.size-offset)]
	_, err := s.ReadAt(oldest.data, offset)
	t.Check(err)
	oldest.place = place{s, offset}
	return oldest
}

// lettersIn returns the length letters of a span.
func lettersIn(t *vm.Thread, text sequences.Text, span sequences.Span, length int64) []byte {
	t.Reserve(mem.Bytes(length))
	return appendLetters(make([]byte, 0, length+asciiset.Slack), text, span)
}

func appendLetters(out []byte, text sequences.Text, span sequences.Span) []byte {
	for piece := range span.Pieces(text) {
		out = sequences.AppendLetters(out, piece)
	}
	return out
}
