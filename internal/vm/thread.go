package vm

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/fileio"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/syntax"
)

// Env is all that a run can see and change.
type Env struct {
	Program *ir.Program
	Library *Library
	// Inputs holds Program.Inputs. Its files implement io.ReaderAt.
	Inputs  fs.FS
	Staging Staging
	// Scratch takes what the engine spills. It may be nil, and then nothing spills.
	Scratch *fileio.Scratch
	// ExtraThreads, if set, is for engine.Session.
	ExtraThreads func(n int)
	// ArenaGrowing, if set, is for the session's arena.
	ArenaGrowing func(held mem.Bytes)
	// HeapInUse is what the process had allocated before the run, if it has not collected yet. It is not the program's.
	HeapInUse mem.Bytes
	// ListWeight, if set, is the heap past which a list becomes a view, in place of a share of the capacity.
	ListWeight mem.Bytes
	// Progress, if set, hears how many bytes of a scan are done. It may be called from any goroutine.
	Progress func(done, total int64)
}

// Staging holds a run's output until it is published. Its owner, not Run,
// fills in the artifacts of the result.
type Staging interface {
	Stdout() io.Writer
	// Create starts an output, or starts it again. Run closes what the program left open.
	Create(path string) (io.WriteCloser, error)
	// Reset discards everything, for a restart.
	Reset() error
}

// Thread is one run of a program, from its first line. Only one goroutine may use it at a time.
type Thread struct {
	env *Env
	ctx context.Context

	place
	callers []place
	caller  caller
	// base is the state that the running generator was resumed in.
	base     depths
	nesting  int
	trying   int
	handling *Exception
	// unorderedDepth is positive while code runs for each element of a set.
	unorderedDepth int
	turns          turns
	// publishing says that the program has ended, and not by an exception.
	publishing bool

	ticks          int
	heap           heapGauge
	recursionLimit int
	wroteDeep      bool
	stackChecked   int

	module     *syntax.Module
	notebook   notebook
	uses       uses
	slab       slab
	globals    []Value
	frames     []*frame
	coroutines coroutines
	texts      [4]characterIndex
	nextText   int
	growing    strings.Builder
	spare      []Value
	words      *[1 << wordBits]recentWord
	views      views
	// These stood for values whose loans have ended.
	spareLine *Line
	// lent holds the texts that were lent last.
	lent     [4]*lentText
	nextLent int
	// smallInts, once a loop has run for a while, has each number at its own index.
	smallInts []uint64
	spareRow  *TextRow

	stdout   *bufio.Writer
	stderr   stderrTail
	outputs  []*output
	created  []string
	learned  map[any]any
	locals   map[any]any
	deferred []func()
	finals   []func()
	scans    map[int]*job.ScanWitness
	engine   *engine.Session
}

// place is a position in a running function.
type place struct {
	pos  syntax.Pos
	code *code
	// stack estimates, in nested nodes, the Go stack of this call and its callers.
	stack int
}

type depths struct{ callers, nesting int }

func newThread(ctx context.Context, env *Env, learned map[any]any) *Thread {
	return &Thread{env: env, ctx: ctx, learned: learned, locals: map[any]any{}, recursionLimit: 1000, ticks: ticksPerPoll}
}

// Env is the run's environment.
func (t *Thread) Env() *Env { return t.env }

// Context ends at the time limit.
func (t *Thread) Context() context.Context { return t.ctx }

// Program is the checked program.
func (t *Thread) Program() *ir.Program { return t.env.Program }

// Library holds the audited names.
func (t *Thread) Library() *Library { return t.env.Library }

// Inputs holds the files that the program may read.
func (t *Thread) Inputs() fs.FS {
	if past := t.notebook.past; past != nil && len(past.Changed) > 0 {
		return watchedInputs{t.env.Inputs, t}
	}
	return t.env.Inputs
}

// Position is where the expression being evaluated starts.
func (t *Thread) Position() syntax.Pos { return t.pos }

// Stdout is the program's standard output. It is buffered.
func (t *Thread) Stdout() *bufio.Writer {
	t.Effect()
	t.wroteDeep = t.wroteDeep || len(t.callers) > t.recursionLimit-100
	if t.stdout == nil {
		t.stdout = bufio.NewWriterSize(t.staging().Stdout(), 16<<10)
	}
	return t.stdout
}

// Print writes to standard output.
func (t *Thread) Print(text string) {
	_, err := t.Stdout().WriteString(text)
	t.Check(err)
}

// Effect abstains if it is reached once for each element of a set, in an order that could then show.
func (t *Thread) Effect() {
	if t.unorderedDepth > 0 {
		t.AbstainOrder()
	}
}

func (t *Thread) staging() Staging {
	if t.env.Staging == nil {
		t.Abstain("nothing can be written here")
	}
	return t.env.Staging
}

type output struct {
	io.WriteCloser
	closed bool
}

func (o *output) Close() error {
	if o.closed {
		return nil
	}
	o.closed = true
	return o.WriteCloser.Close()
}

// Create starts one of the program's outputs, and abstains on any other path.
// The file is not buffered, and closing it twice is harmless.
func (t *Thread) Create(name string) io.WriteCloser {
	t.Effect()
	if name = path.Clean(name); t.notebook.past != nil {
		return t.mute(name)
	}
	if !slices.Contains(t.env.Program.Outputs, name) {
		t.AbstainCode(job.CodeUnboundedPath, "write to a path that is a constant or an argument", "%q is not among the outputs that were checked", name)
	}
	if !slices.Contains(t.created, name) {
		t.created = append(t.created, name)
	}
	file, err := t.staging().Create(name)
	t.Check(err)
	t.outputs = append(slices.DeleteFunc(t.outputs, func(o *output) bool { return o.closed }), &output{WriteCloser: file})
	return t.outputs[len(t.outputs)-1]
}

// Created lists the outputs that the program has started so far.
func (t *Thread) Created() []string { return t.created }

// Learned returns what Learn stored under key, before or after a restart, or nil.
func (t *Thread) Learned(key any) any { return t.learned[key] }

// Learn stores a fact that outlives restarts. Keys are as for context.WithValue.
func (t *Thread) Learn(key, fact any) { t.learned[key] = fact }

// Local returns a library's state under key, made on first use and dropped by a restart.
func Local[T any](t *Thread, key any, create func() T) T {
	state, ok := t.locals[key].(T)
	if !ok {
		state = create()
		t.locals[key] = state
	}
	return state
}

// Defer registers a validation or a flush. They run in order when the program ends,
// normally or by an exception, and may raise, restart or stop. A stop skips them.
func (t *Thread) Defer(f func()) { t.deferred = append(t.deferred, f) }

// Publishing tells a function given to Defer whether the program's files will be published.
func (t *Thread) Publishing() bool { return t.publishing }

// Finally registers what must stop or be closed when the run ends, however it ends, before the engine's memory goes.
func (t *Thread) Finally(f func()) { t.finals = append(t.finals, f) }

// FindScan returns the index in Program.Scans of the checked scan for a read, and abstains if there is none.
func (t *Thread) FindScan(call, name string, options json.RawMessage) int {
	t.mustScanUnchanged(name)
	index := slices.IndexFunc(t.env.Program.Scans, func(scan ir.Scan) bool {
		return scan.Call == call && scan.Path == name && bytes.Equal(scan.Options, options)
	})
	if index < 0 {
		t.AbstainCode(job.CodeUnboundedPath, "pass the path and the options as constants", "this read of %q is not one that was checked", name)
	}
	return index
}

// Witness returns the account of a scan, by its index in Program.Scans, for
// the relation to fill in. Asking for it marks the scan as opened.
func (t *Thread) Witness(scan int) *job.ScanWitness {
	if t.notebook.past != nil {
		t.mustScanUnchanged(t.env.Program.Scans[scan].Path)
	}
	if t.scans == nil {
		t.scans = map[int]*job.ScanWitness{}
	}
	if t.scans[scan] == nil {
		t.scans[scan] = &job.ScanWitness{Scan: scan}
	}
	return t.scans[scan]
}
