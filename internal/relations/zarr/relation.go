// Package zarr is the relation for Zarr directories, and the audited part of
// the zarr module. Indexing an array reads nothing: the result is a numpy view
// that decodes the chunks it needs when its values are used.
package zarr

import (
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/formats/zarr"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/lib/files"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/relations/stored"
	"github.com/skilleffect/skilleffect/internal/vm"
)

const obligations = stored.Obligations("zarr")

type relation struct{ stored.Obligations }

// Relation returns the relation.
func Relation() relations.Relation { return relation{obligations} }

// readingModes open what is there and change nothing by themselves.
var readingModes = []string{"r", "r+", "a"}

func (relation) Recognise(call relations.Call) (json.RawMessage, bool, error) {
	if !strings.HasPrefix(call.Name, "zarr.") {
		return nil, false, nil
	}
	mode, passed := call.Args["mode"]
	if text, _ := mode.(vm.Str); call.Opened != nil || passed && mode != vm.None && !slices.Contains(readingModes, string(text)) {
		return nil, true, job.Declinef(job.Abstained, job.CodeUnsupported, "%s() is supported only for reading a directory", call.Name).
			WithHint(`pass its path, and mode="r"`)
	}
	return nil, true, nil
}

// Facts reads the metadata of every array in the directory, and no chunk.
func (relation) Facts(inputs fs.FS, claim relations.Claim) (json.RawMessage, error) {
	return Facts(inputs, claim.Path)
}

// Facts returns the stored.Facts of a Zarr directory. Its columns are the children of the named groups.
func Facts(inputs fs.FS, dir string, tables ...string) (json.RawMessage, error) {
	var f stored.Facts
	info, err := fs.Stat(inputs, dir)
	if f.Tree = err == nil && info.IsDir(); f.Tree {
		f.Needs, err = zarr.Survey(inputs, dir)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, table := range tables {
		if group, _ := zarr.Open(inputs, path.Join(dir, table), false); group != nil && group.Array == nil {
			names, _ := group.Names()
			f.Columns = append(f.Columns, names...)
		}
	}
	return json.Marshal(f)
}

func (relation) Vocabulary() vm.Vocabulary {
	opener := func(name, params string, returns *vm.Type) vm.Member {
		return vm.Member{Name: name, Params: params, Returns: returns, Effect: vm.Reads, Call: func(t *vm.Thread, args vm.Args) vm.Value {
			return open(t, name, args)
		}}
	}
	return vm.Vocabulary{
		Modules: []vm.Module{{Name: "zarr", Members: []vm.Member{
			opener("open", "store, *, mode=, path=", nil),
			opener("open_array", "store, *, mode=, path=", arrayType),
			opener("open_group", "store, *, mode=, path=, use_consolidated=", groupType),
			opener("open_consolidated", "store, *, mode=, path=", groupType),
			opener("load", "store, path=", numpy.ArrayType),
			{Name: "Array", Value: arrayType},
			{Name: "Group", Value: groupType},
		}}},
		Classes: slices.Concat(arrayClasses(), groupClasses()),
	}
}

// store is one opening of a directory.
type store struct {
	*stored.Input
	// url is how zarr names the directory.
	url      string
	readOnly bool
}

func named(t *vm.Thread, args vm.Args, name string) string {
	if i := args.Callee().Signature().Index(name); i >= 0 && args.Has(i) {
		return args.Str(t, i, "")
	}
	return ""
}

func open(t *vm.Thread, function string, args vm.Args) vm.Value {
	written := files.Arg(t, args, 0)
	dir, inner := files.Clean(t, written), normalise(t, named(t, args, "path"))
	s := &store{Input: obligations.Open(t, "zarr."+function, dir), url: "file://" + dir, readOnly: named(t, args, "mode") == "r"}
	if !files.Exists(t, written) && s.readOnly {
		t.Raise(vm.FileNotFoundError, "%s does not exist", dir)
	}
	consolidated, required := true, function == "open_consolidated"
	if wanted := args.Named("use_consolidated"); wanted != nil && wanted != vm.None {
		consolidated = args.Bool(t, 3, true)
		required = consolidated
	}
	n, err := zarr.Open(t.Inputs(), path.Join(dir, inner), consolidated)
	t.Check(numpy.StoreError(err))
	switch {
	case n == nil:
		t.AbstainHint(`name a directory that holds zarr.json, .zarray or .zgroup, and pass mode="r"`, "there is no Zarr array or group at %q", path.Join(dir, inner))
	case n.Array == nil && (function == "open_array" || function == "load"):
		t.AbstainHint("open it with zarr.open_group", "%q is a group, which zarr.%s does not open", n.Dir, function)
	case n.Array != nil && (function == "open_group" || required):
		t.AbstainHint("open it with zarr.open_array", "%q is an array, which zarr.%s does not open", n.Dir, function)
	case required && !n.Consolidated():
		t.RaiseInexact(vm.ValueError, "consolidated metadata was asked for, and %s has none", n.Dir)
	case function == "load":
		return s.wrap(n, inner).(*array).GetItem(t, vm.Ellipsis)
	}
	return s.wrap(n, inner)
}

// normalise returns a path within a store as zarr spells it.
func normalise(t *vm.Thread, name string) string {
	parts := strings.FieldsFunc(name, func(r rune) bool { return r == '/' })
	if slices.Contains(parts, ".") || slices.Contains(parts, "..") || strings.ContainsAny(name, "\\\x00") {
		t.Abstain("the path %q within a Zarr store is not supported", name)
	}
	return strings.Join(parts, "/")
}

func (s *store) wrap(n *zarr.Node, inner string) vm.Value {
	if n.Array != nil {
		return &array{node: node{Node: n, store: s, path: inner}}
	}
	return &group{node: node{Node: n, store: s, path: inner}}
}
