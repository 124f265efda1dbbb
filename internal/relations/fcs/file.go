package fcs

import (
	"encoding/json"
	"path"
	"sync"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/lib/files"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/relations/text"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// file is an input, and keeps its witness.
type file struct {
	files.Input
	loan *text.Loan
	name string
	size int64
	// mu guards every witness of the run, since scans read events on several goroutines.
	mu      *sync.Mutex
	witness *job.ScanWitness
}

type witnessKey struct{}

func openFile(t *vm.Thread, a vm.Args) *file {
	loan := text.Borrow(t, a)
	scan := t.FindScan(loan.Call.Name, loan.Call.Path, json.RawMessage(noOptions))
	facts, err := relations.SizeOf(t.Program().Scans[scan])
	t.Check(err)
	f := &file{Input: files.Input{Inputs: t.Inputs(), Path: loan.Call.Path}, loan: loan, name: loan.Name, size: facts.Size, witness: t.Witness(scan)}
	if loan.Call.Opened == nil {
		f.name = path.Base(f.name)
	} else if !loan.Binary || text.IsGzip(loan.Call) {
		t.AbstainHint(`pass the path, or open it with "rb"`, "reading an FCS file that was opened in this way is not supported")
	}
	f.mu = vm.Local(t, witnessKey{}, func() *sync.Mutex { return new(sync.Mutex) })
	if f.witness.Counts == nil {
		f.witness.Counts = map[string]int64{}
	}
	return f
}

// metadata returns the bytes [start, end), as far as the file goes.
func (f *file) metadata(t *vm.Thread, start, end int64) string {
	size := max(min(end, f.size)-start, 0)
	t.Reserve(mem.Bytes(size).Times(2))
	data := make([]byte, size)
	if size > 0 {
		_, err := f.Input.ReadAt(data, start)
		t.Check(err)
	}
	f.witness.Counts[metadataBytes] += size
	return string(data)
}

// ReadAt reads events.
func (f *file) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.Input.ReadAt(p, offset)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.witness.Counts[dataBytes] += int64(n)
	f.witness.Counts[furthestRead] = max(f.witness.Counts[furthestRead], offset+int64(n))
	return n, err
}

// reused counts bytes that are decoded again without being read again.
func (f *file) reused(bytes int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.witness.Counts[dataBytes] += bytes
}

func (f *file) decoded(values int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.witness.Rows += int64(values)
}

// refuse raises one of FlowIO's own errors, before which it closes the file.
func (f *file) refuse(t *vm.Thread, class *vm.Type, format string, args ...any) {
	f.loan.Close(t)
	t.Raise(class, format, args...)
}

// damaged abstains where FlowIO would fail in some accidental way, or read nonsense.
func (f *file) damaged(t *vm.Thread, cause string) {
	t.Abstain("%s is not a valid FCS file: %s", f.loan.Name, cause)
}

// mustHold raises as array.fromfile does for bytes that are not there.
func (f *file) mustHold(t *vm.Thread, segment string, start, size int64) {
	if start < 0 || size < 0 {
		f.damaged(t, "the offsets of its "+segment+" segment are negative or reversed")
	}
	if size == 0 || start+size <= f.size {
		return
	}
	// CPython allocates before it reads.
	if size > f.size+int64(mem.GiB) {
		f.damaged(t, "its "+segment+" segment is far larger than the file")
	}
	e := vm.NewException(vm.EOFError, "read() didn't return enough bytes")
	e.Hint = "the " + segment + " segment runs past the end of " + f.loan.Name
	t.Throw(e)
}
