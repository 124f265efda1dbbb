package zarr

import (
	"github.com/skilleffect/skilleffect/internal/relations"
)

// Describe implements relations.Describer.
func (relation) Describe(sample relations.Sample) []relations.Description {
	if !sample.Holds("zarr.json", ".zarray", ".zgroup") {
		return nil
	}
	return []relations.Description{
		{Format: "Zarr", Evidence: relations.BySignature, Program: describeNodes + "walk(root, '', True)"},
		{Format: "Zarr", Evidence: relations.BySignature, Program: describeNodes + "walk(root, '', False)"},
	}
}

const describeNodes = `import zarr
root = zarr.open(path, mode="r")

def walk(node, name, with_items):
    read_with = f"zarr.open({path!r}, mode='r')" + (f"[{name!r}]" if name else "")
    attributes = f", attributes {sorted(node.attrs.keys())}" if len(node.attrs) else ""
    if isinstance(node, zarr.Group):
        keys = sorted(node.keys())
        part(name, read_with, f"a group of {len(keys)}{attributes}")
        for key in keys[:50]:
            walk(node[key], f"{name}/{key}" if name else key, with_items)
    else:
        rows = [str(node[(0,) * (node.ndim - 1) + (slice(0, 8),)])] if with_items and node.ndim and node.size else []
        part(name, read_with, f"{node.dtype} array of shape {node.shape}, in chunks of {node.chunks}{attributes}", rows=rows)

`
