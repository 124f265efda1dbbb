// Package stored holds what the relations of chunked arrays share: their facts,
// bound, witness and postcondition, and the mappings that they give a program.
package stored

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/skilleffect/skilleffect/internal/formats/chunked"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Facts are what the checker learns of an input, from its metadata alone.
type Facts struct {
	// Tree says that the input is a directory.
	Tree  bool          `json:"tree,omitempty"`
	Needs chunked.Needs `json:"needs"`
	// Columns are names that a program may use as attributes.
	Columns []string `json:"columns,omitempty"`
}

// Obligations gives a relation its Lower, Bound and Verify. The value is its name.
type Obligations string

// Name implements relations.Relation.
func (o Obligations) Name() string { return string(o) }

// largeArrays is a size past which any array has enough items to be reduced chunk by chunk.
const largeArrays = 8 * mem.MiB

// Lower implements relations.Relation.
func (o Obligations) Lower(claim relations.Claim, encoded json.RawMessage) (relations.Lowered, error) {
	var f Facts
	err := json.Unmarshal(encoded, &f)
	scan := ir.Scan{Relation: o.Name(), Call: claim.Call, Path: claim.Path, Facts: encoded}
	return relations.Lowered{Scan: scan, Attributes: f.Columns, Tree: f.Tree, Chunked: f.Needs.Decoded > largeArrays, Singles: f.Needs.Singles}, err
}

func needsOf(scan ir.Scan) chunked.Needs {
	var f Facts
	if json.Unmarshal(scan.Facts, &f) != nil {
		return chunked.Needs{Room: mem.Unbounded}
	}
	return f.Needs
}

// Bound implements relations.Relation.
func (Obligations) Bound(scan ir.Scan, config ir.Config) relations.Footprint {
	needs := needsOf(scan)
	if needs.Room == 0 {
		return relations.Footprint{}
	}
	footprint := relations.Footprint{Windows: needs.Workspaces(config.Threads), Heap: needs.Buffers(config.Threads)}
	if !config.Uncached {
		footprint.Windows = mem.Sum(footprint.Windows, needs.Cache(config.Window))
	}
	return footprint
}

// The counts of a witness, whose Rows are the items that chunks and fill values delivered.
const (
	wantedCount = "items_wanted"
	chunkCount  = "chunks"
	absentCount = "absent_chunks"
	bytesCount  = "decoded_bytes"
)

// Verify implements relations.Relation. Reads are lazy, so any part of the input may go unread.
func (Obligations) Verify(scan ir.Scan, w job.ScanWitness, _ bool) error {
	chunks, absent, bytes := w.Counts[chunkCount], w.Counts[absentCount], w.Counts[bytesCount]
	switch {
	case w.Rows != w.Counts[wantedCount]:
		return fmt.Errorf("%d items were delivered of the %d that were read", w.Rows, w.Counts[wantedCount])
	case absent < 0 || absent > chunks:
		return fmt.Errorf("%d of %d chunks were absent", absent, chunks)
	case w.Rows > 0 && chunks == 0:
		return fmt.Errorf("%d items came from no chunk", w.Rows)
	case chunks > 0 && needsOf(scan).Room == 0:
		return errors.New("chunks were read from an input that has no array")
	case bytes < chunks-absent || bytes > 0 && chunks == absent:
		return fmt.Errorf("%d chunks cannot decode to %d bytes", chunks-absent, bytes)
	}
	return nil
}

// Input is a checked scan that the program has opened.
type Input struct {
	pool    *chunked.Pool
	account chunked.Account
}

type inputKey int

// Open starts the scan of a call, or returns the one that an earlier call started.
func (o Obligations) Open(t *vm.Thread, call, path string) *Input {
	scan := t.FindScan(call, path, nil)
	return vm.Local(t, inputKey(scan), func() *Input {
		in, w := &Input{pool: o.pool(t)}, t.Witness(scan)
		t.Defer(func() {
			a := &in.account
			w.Rows = a.Delivered.Load()
			w.Counts = map[string]int64{wantedCount: a.Wanted.Load(), chunkCount: a.Chunks.Load(), absentCount: a.Absent.Load(), bytesCount: a.Bytes.Load()}
		})
		return in
	})
}

// pool returns the one pool of the relation, which is what the bound of its widest scan pays for.
func (o Obligations) pool(t *vm.Thread) *chunked.Pool {
	return vm.Local(t, o, func() *chunked.Pool {
		config := t.Program().Config
		settings := chunked.Settings{Arena: t.Engine().Arena(), Scratch: t.Engine(), Threads: config.Threads, Window: config.Window}
		for _, scan := range t.Program().Scans {
			if scan.Relation == o.Name() {
				settings.Cache = max(settings.Cache, needsOf(scan).Cache(config.Window))
			}
		}
		if config.Uncached { // nothing is dropped to be decoded again: the arena runs out, and the next attempt has a cache
			settings.Cache = mem.Unbounded
		}
		pool := chunked.NewPool(t.Context(), settings)
		t.Defer(pool.Close)
		return pool
	})
}

// View returns all of one of the input's arrays.
func (in *Input) View(a *chunked.Array) *chunked.View { return in.pool.View(a, &in.account) }

// Shape returns lengths as a tuple of ints.
func Shape(lengths []int64) vm.Tuple {
	tuple := make(vm.Tuple, len(lengths))
	for i, length := range lengths {
		tuple[i] = vm.Int(length)
	}
	return tuple
}

// Property returns a member that reads a value of the Go type T.
func Property[T vm.Value](name string, returns *vm.Type, get func(t *vm.Thread, self T) vm.Value) vm.Member {
	return vm.Member{Name: name, Returns: returns, Get: func(t *vm.Thread, self vm.Value) vm.Value { return get(t, self.(T)) }}
}

// Method is Property for a member that is called.
func Method[T vm.Value](name, params string, returns *vm.Type, call func(t *vm.Thread, self T, args vm.Args) vm.Value) vm.Member {
	return vm.Member{Name: name, Params: params, Returns: returns, Call: func(t *vm.Thread, args vm.Args) vm.Value { return call(t, args.Self.(T), args) }}
}
