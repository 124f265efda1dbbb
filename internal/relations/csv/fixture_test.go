package csv

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"testing"

	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/lib/pandas"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/vm"
)

type keywords = map[string]vm.Value

// staging keeps standard output, and counts restarts.
type staging struct {
	stdout   bytes.Buffer
	restarts int
}

func (s *staging) Stdout() io.Writer { return &s.stdout }

func (*staging) Create(string) (io.WriteCloser, error) { return nil, errors.ErrUnsupported }

func (s *staging) Reset() error {
	s.stdout.Reset()
	s.restarts++
	return nil
}

// lower takes a call through the obligations that come before a run.
func lower(inputs fs.FS, path string, args keywords) (relations.Lowered, error) {
	var r Relation
	options, _, err := r.Recognise(relations.Call{Name: readCSV, Path: path, Args: args})
	if err != nil {
		return relations.Lowered{}, err
	}
	claim := relations.Claim{Call: readCSV, Path: path, Options: options}
	facts, err := r.Facts(inputs, claim)
	if err != nil {
		return relations.Lowered{}, err
	}
	return r.Lower(claim, facts)
}

// run reads a scan's file in an arena of just its bound, and passes the frame to use.
func run(tb testing.TB, inputs fs.FS, scan ir.Scan, args keywords, use func(*vm.Thread, *pandas.DataFrame)) (job.Result, *staging) {
	config := ir.Config{Window: 256 * mem.KiB, Threads: 2, Heap: 64 * mem.MiB, State: 64 * mem.MiB}
	config.Arena = mem.Sum(config.State, engine.Windows(config), Relation{}.Bound(scan, config).Windows)
	staged := new(staging)
	env := &vm.Env{
		Program: &ir.Program{Scans: []ir.Scan{scan}, Config: config}, Inputs: inputs, Staging: staged,
		Library: vm.NewLibrary(numpy.Vocabulary(), pandas.Vocabulary(), Relation{}.Vocabulary()),
	}
	return vm.RunFunc(tb.Context(), env, func(t *vm.Thread) {
		var named []vm.Keyword
		for name, value := range args {
			named = append(named, vm.Keyword{Name: name, Value: value})
		}
		read := vm.Attr(t, t.Library().Module("pandas"), "read_csv")
		use(t, vm.CallKeywords(t, read, []vm.Value{vm.Str(scan.Path)}, named).(*pandas.DataFrame))
	}), staged
}
