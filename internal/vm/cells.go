package vm

import (
	"bufio"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/replay"
	"github.com/skilleffect/skilleffect/internal/syntax"
)

// maxSurprises is how many guards may fail before every statement runs, since each may cost a restart.
const maxSurprises = 8

// notebook is the state of a run of cells.
type notebook struct {
	// completed has a count for each cell that has started, so the last is the running one's.
	completed []int
	// past is set while a cell that has a known past is replayed.
	past *ir.Past
	plan replay.Plan
	// muted are the files that were opened for writing meanwhile.
	muted []*mutedOutput
}

// forcedKey is for the positions of the statements whose guards have failed.
type forcedKey struct{}

// runCells replays the earlier cells without output, and then runs the last.
func (t *Thread) runCells(c *compiler) {
	cells := t.module.Cells
	t.stdout = bufio.NewWriterSize(io.Discard, 512)
	if t.notebook.past = t.env.Program.Past(); t.notebook.past != nil {
		t.notebook.plan = t.planReplay()
	}
	for i, cell := range cells[:len(cells)-1] {
		_ = t.uncaught(func() { t.runCell(c, cell) }) // it was reported when the cell first ran
		if past := t.notebook.past; past != nil && t.notebook.completed[i] != past.Completed[i] {
			t.runDeferred() // a type that was guessed from a sample may be the cause, and finding that out restarts the run
			t.Abstain("cell %d did not end as it did when it first ran", i+1)
		}
	}
	t.stdout, t.stderr, t.notebook.past, t.notebook.plan = nil, stderrTail{}, nil, nil
	for _, file := range t.notebook.muted {
		if !file.closed { // how much of it Python would have flushed is unknown
			t.created = append(t.created, file.path)
		}
	}
	t.runCell(c, cells[len(cells)-1])
}

func (t *Thread) runCell(c *compiler, cell syntax.Cell) {
	n := &t.notebook
	index := len(n.completed)
	n.completed, t.module.FutureAnnotations = append(n.completed, 0), cell.FutureAnnotations
	for i, node := range cell.Body {
		t.pos = node.Position()
		t.Tick()
		switch skipped := t.skips(node); {
		case skipped && i == n.past.Completed[index]:
			return // it raised
		case skipped:
		case node == syntax.Stmt(cell.Shown):
			if v := c.expr(cell.Shown.Value)(new(frame)); v != None {
				t.pos = node.Position()
				t.Print(Repr(t, v) + "\n")
			}
		default:
			c.stmt(node)(new(frame))
		}
		if n.completed[index]++; n.past != nil && n.completed[index] > n.past.Completed[index] {
			return
		}
	}
}

func (t *Thread) planReplay() replay.Plan {
	forced, _ := t.Learned(forcedKey{}).([]syntax.Pos)
	if len(forced) > maxSurprises {
		return nil
	}
	return replay.New(t.module, t.notebook.past.Completed, forced)
}

// skips reports whether a statement need not run. If a guard fails, the rest is planned
// again, and the run restarts if that takes a statement which has been skipped.
func (t *Thread) skips(node syntax.Stmt) bool {
	before, budget := t.notebook.plan, maxExamined
	if !before[node].Skip {
		return false
	}
	if !slices.ContainsFunc(before[node].Guards, func(name *syntax.Symbol) bool { return !isInert(t.keep(&t.globals[name.Index]), &budget, 0) }) {
		return true
	}
	forced, _ := t.Learned(forcedKey{}).([]syntax.Pos)
	t.Learn(forcedKey{}, append(forced, node.Position()))
	t.notebook.plan = t.planReplay()
	for _, earlier := range t.module.Body[:slices.Index(t.module.Body, node)] {
		if before[earlier].Skip && !t.notebook.plan[earlier].Skip {
			t.Restart()
		}
	}
	return false
}

// Limits on looking into a value. A larger one is not inert.
const (
	maxExamined      = 1 << 20
	maxExaminedDepth = 32
)

// isInert reports whether looking at a value in any way leaves it as it is and runs none of the program's code.
func isInert(v Value, budget *int, depth int) bool {
	if *budget--; v == nil || *budget < 0 || depth > maxExaminedDepth {
		return false
	}
	all := func(values ...Value) bool {
		return !slices.ContainsFunc(values, func(v Value) bool { return v != nil && !isInert(v, budget, depth+1) })
	}
	class := v.Type()
	switch v := v.(type) {
	case none, Bool, Int, *BigInt, Float, Str, Bytes, Range:
		return true
	case Tuple:
		return all(v...)
	case *List:
		return v.far == nil && all(v.items...)
	case *Dict:
		return v.record != nil && v.shelved() == nil || v.record == nil && !slices.ContainsFunc(v.entries, func(e entry) bool { return !all(e.key, e.value) })
	case *Set:
		return all(&v.table)
	case Iterator, Callable:
		return false
	}
	if class.Module == "collections" {
		return (class.Name == "Counter" || class.Name == "OrderedDict") && Plain(v).Type() == DictType && all(Plain(v))
	}
	top, _, _ := strings.Cut(class.Module, ".")
	return hasWord("anndata datetime decimal h5py numpy pandas pathlib polars scipy zarr", top) && class.Name != "Context"
}

// mutedOutput stands for a file that an earlier cell has already delivered.
type mutedOutput struct {
	path   string
	closed bool
}

func (*mutedOutput) Write(p []byte) (int, error) { return len(p), nil }

func (m *mutedOutput) Close() error {
	m.closed = true
	return nil
}

func (t *Thread) mute(name string) io.WriteCloser {
	n := &t.notebook
	n.muted = append(slices.DeleteFunc(n.muted, func(m *mutedOutput) bool { return m.closed }), &mutedOutput{path: name})
	return n.muted[len(n.muted)-1]
}

// MustBeWritable abstains if what goes to a file from Create would be lost, because an earlier cell opened it.
func (t *Thread) MustBeWritable(output io.Closer) {
	if m, muted := output.(*mutedOutput); muted && t.notebook.past == nil {
		t.AbstainHint("open, write and close a file in one cell", "writing to %q, which an earlier cell left open, is not supported", m.path)
	}
}

// mustBeUnchanged stops a replay that is about to look at a path, or at those
// that within accepts, where the first run may have seen something else.
func (t *Thread) mustBeUnchanged(name string, within func(changed string) bool) {
	past := t.notebook.past
	if past == nil {
		return
	}
	stale := ""
	if past.Changed[name] >= len(t.notebook.completed) {
		stale = name
	} else if within != nil {
		for changed, cells := range past.Changed {
			if cells >= len(t.notebook.completed) && within(changed) {
				stale = max(stale, changed)
			}
		}
	}
	if stale != "" {
		t.stop(job.Failed, job.StaleCell(stale))
	}
}

func (t *Thread) mustScanUnchanged(name string) {
	t.mustBeUnchanged(name, func(changed string) bool { return name == "." || strings.HasPrefix(changed, name+"/") })
}

// watchedInputs is the inputs as a replay sees them. Opening is not watched: it
// may happen on any goroutine, and follows the finding of a scan.
type watchedInputs struct {
	fs.FS
	t *Thread
}

func (w watchedInputs) Stat(name string) (fs.FileInfo, error) {
	w.t.mustBeUnchanged(name, nil)
	return fs.Stat(w.FS, name)
}

func (w watchedInputs) ReadDir(name string) ([]fs.DirEntry, error) {
	w.t.mustBeUnchanged(name, func(changed string) bool { return path.Dir(changed) == name })
	return fs.ReadDir(w.FS, name)
}

// placeOf turns a line of the module into a cell and a line of it. The cell is 0 in a plain program.
func (t *Thread) placeOf(line int32) (cell, own int) {
	if t.module == nil || t.env.Program.Notebook == nil {
		return 0, int(line)
	}
	return t.module.Cells.Locate(line)
}
