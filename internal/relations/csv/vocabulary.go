package csv

import (
	"bytes"
	"maps"
	"syscall"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/lib/files"
	"github.com/skilleffect/skilleffect/internal/lib/pandas"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Vocabulary implements relations.Relation.
func (Relation) Vocabulary() vm.Vocabulary {
	reader := func(name, qualified string) vm.Member {
		return pandas.Outdated(vm.Member{
			Name: name, Params: params, Returns: pandas.DataFrameType, Effect: vm.Reads, Copies: true,
			Call: func(t *vm.Thread, args vm.Args) vm.Value { return call(t, qualified, args) },
		}, name, removedKeywords, "leave it out; on_bad_lines='skip' drops malformed rows")
	}
	return vm.Vocabulary{Modules: []vm.Module{
		{Name: "pandas", Members: []vm.Member{reader("read_csv", readCSV), reader("read_table", readTable)}},
		polarsModule(),
		{Name: "pandas.errors", Members: []vm.Member{
			{Name: "ParserError", Value: parserError},
			{Name: "EmptyDataError", Value: emptyDataError},
		}},
	}}
}

// lessonKey identifies a read by its path and its options, with none left open.
type lessonKey struct{ path, options string }

// begin matches a call to its checked scan.
func begin(t *vm.Thread, name string, args vm.Args) (*read, *job.ScanWitness) {
	c, written := relations.Call{Name: name, Args: map[string]vm.Value{}}, "the open file"
	open, isOpen := args.At[0].(handle)
	if isOpen = isOpen && !isPolars(name); !isOpen {
		written = files.Arg(t, args, 0)
		c.Path = files.Clean(t, written)
	}
	for i, param := range args.Callee().Signature().Params {
		if i > 0 && args.At[i] != nil {
			c.Args[param.Name] = args.At[i]
		}
	}
	o, err := parseOptions(name, written, c.Args)
	t.Check(err)
	encoded, _, err := Relation{}.Recognise(c)
	t.Check(err)
	// The witness of an open file is that of the text relation, which reads it.
	witness, source := new(job.ScanWitness), &file{inputs: t.Inputs(), path: c.Path}
	if !isOpen {
		witness = t.Witness(findScan(t, c, encoded))
	} else if source = copied(t, open, c.Args["encoding"] != nil); o.Compression != "" {
		args.Unsupported(t, 0)
	}
	if witness.Counts == nil {
		witness.Counts = map[string]int64{refusedCount: 1}
	}

	key := lessonKey{source.path, string(encoded)}
	known, _ := t.Learned(key).(*lesson)
	if known == nil {
		known = new(lesson)
		t.Learn(key, known)
	}
	return &read{path: written, options: o, known: known, file: source}, witness
}

func call(t *vm.Thread, name string, args vm.Args) vm.Value {
	r, witness := begin(t, name, args)
	if r.file.inputs != nil && files.MustStat(t, r.path).IsDir() {
		t.Throw(vm.NewOSError(t, vm.IsADirectoryError, int(syscall.EISDIR), "Is a directory", r.path))
	}
	t.Check(r.file.acquire())
	defer r.file.release()
	if r.options.ChunkSize > 0 {
		return r.inChunks(t, witness)
	} else if r.options.Python {
		r.dropFooter(t)
	}
	r.throw(t, r.open(t))
	t.Defer(func() {
		t.Check(t.Engine().Prove())
		testify(witness, r.table, r.table.Account())
		if r.file.cut > 0 {
			witness.Ranges[0][1], witness.Counts[footerBytes] = witness.Ranges[0][1]+r.file.cut, r.file.cut
		}
	})
	return r.frame(t)
}

// findScan returns the checked scan that allows a call: one with the same
// options, but for those that the checker left open.
func findScan(t *vm.Thread, c relations.Call, exact []byte) int {
	for i, scan := range t.Program().Scans {
		if scan.Call != c.Name || scan.Path != c.Path {
			continue
		}
		checked, _, err := decodeScan(scan)
		t.Check(err)
		partial := c
		partial.Args = maps.Clone(c.Args)
		for _, name := range checked.Open {
			partial.Args[name] = nil
		}
		if encoded, _, err := (Relation{}).Recognise(partial); err == nil && bytes.Equal(encoded, scan.Options) {
			return i
		}
	}
	return t.FindScan(c.Name, c.Path, exact)
}
