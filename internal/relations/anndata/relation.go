// Package anndata is the relation for AnnData in HDF5 files and Zarr
// directories. A read opens only the root. Each part is opened when the program
// first names it, so questions about obs and var never touch X.
package anndata

import (
	"encoding/json"
	"io/fs"
	"slices"

	"github.com/skilleffect/skilleffect/internal/formats/zarr"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/lib/files"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/relations"
	h5py "github.com/skilleffect/skilleffect/internal/relations/hdf5"
	"github.com/skilleffect/skilleffect/internal/relations/stored"
	zarrpy "github.com/skilleffect/skilleffect/internal/relations/zarr"
	"github.com/skilleffect/skilleffect/internal/vm"
)

const (
	obligations = stored.Obligations("anndata")
	readH5AD    = "anndata.read_h5ad"
	readZarr    = "anndata.read_zarr"
)

type relation struct{ stored.Obligations }

// Relation returns the relation.
func Relation() relations.Relation { return relation{obligations} }

func (relation) Recognise(call relations.Call) (json.RawMessage, bool, error) {
	if call.Name != readH5AD && call.Name != readZarr {
		return nil, false, nil
	}
	backed, passed := call.Args["backed"]
	if call.Opened != nil || passed && backed != vm.None && backed != vm.False && backed != vm.Str("r") {
		return nil, true, job.Declinef(job.Abstained, job.CodeUnsupported, "%s() is supported only for reading a path", call.Name).
			WithHint(`pass the path, and at most backed="r"`)
	}
	return nil, true, nil
}

func (relation) Facts(inputs fs.FS, claim relations.Claim) (json.RawMessage, error) {
	if claim.Call == readZarr {
		return zarrpy.Facts(inputs, claim.Path, "obs", "var")
	}
	return h5py.Facts(inputs, claim.Path, "obs", "var")
}

func (relation) Vocabulary() vm.Vocabulary {
	return vm.Vocabulary{
		Modules: []vm.Module{{Name: "anndata", Members: []vm.Member{
			{Name: "read_h5ad", Params: "filename, backed=", Returns: annDataType, Effect: vm.Reads, Call: openH5AD},
			{Name: "read_zarr", Params: "store", Returns: annDataType, Effect: vm.Reads, Call: openZarr},
			{Name: "AnnData", Value: annDataType},
		}}},
		Classes: classes(),
	}
}

func openH5AD(t *vm.Thread, args vm.Args) vm.Value {
	source := h5py.Open(t, obligations, readH5AD, files.Arg(t, args, 0))
	a := open(t, h5Element{source, source.Root})
	if args.At[1] == vm.Str("r") {
		a.backing = source
		if found := a.entries[layers].get(); slices.Contains(found.keys, vm.None) { // X is then the first layer
			last := len(found.keys) - 1
			found.keys, found.values = slices.Concat(found.keys[last:], found.keys[:last]), slices.Concat(found.values[last:], found.values[:last])
		}
	}
	return a
}

func openZarr(t *vm.Thread, args vm.Args) vm.Value {
	written := files.Arg(t, args, 0)
	dir := files.Clean(t, written)
	in := obligations.Open(t, readZarr, dir)
	if !files.Exists(t, written) {
		t.Raise(vm.FileNotFoundError, "%s does not exist", dir)
	}
	root, err := zarr.Open(t.Inputs(), dir, true)
	if t.Check(numpy.StoreError(err)); root == nil || root.Array != nil {
		t.Abstain("there is no Zarr group at %q", written)
	}
	return open(t, &zarrElement{in: in, node: root})
}
