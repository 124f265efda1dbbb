package hdf5

import (
	"github.com/skilleffect/skilleffect/internal/relations"
)

// Describe implements relations.Describer.
func (relation) Describe(sample relations.Sample) []relations.Description {
	if !sample.Starts("\x89HDF\r\n\x1a\n") {
		return nil
	}
	return []relations.Description{
		{Format: "HDF5", Evidence: relations.BySignature, Program: describeNodes + "walk(root, True)"},
		{Format: "HDF5", Evidence: relations.BySignature, Program: describeNodes + "walk(root, False)"},
		{Format: "HDF5", Evidence: relations.BySignature, Program: describeNodes + describeTop},
	}
}

const describeTop = `part("/", f"h5py.File({path!r}, 'r')", f"a group of {len(root.keys())}", [(key, "") for key in root.keys()])`

const describeNodes = `import h5py
root = h5py.File(path, "r")

def walk(node, with_items):
    read_with = f"h5py.File({path!r}, 'r')[{node.name!r}]"
    if isinstance(node, h5py.Group):
        keys = list(node.keys())
        part(node.name, read_with, f"a group of {len(keys)}")
        for key in keys[:50]:
            walk(node[key], with_items)
    else:
        rows = [str(node[(0,) * (node.ndim - 1) + (slice(0, 8),)])] if with_items and node.ndim and node.size else []
        part(node.name, read_with, f"{node.dtype} dataset of shape {node.shape}", rows=rows)

`
