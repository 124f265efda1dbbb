package anndata

import (
	"github.com/skilleffect/skilleffect/internal/relations"
)

// Describe implements relations.Describer.
func (relation) Describe(sample relations.Sample) []relations.Description {
	reader := "read_h5ad"
	if sample.Holds("obs") && sample.Holds("var") && sample.Holds("zarr.json", ".zgroup") {
		reader = "read_zarr"
	} else if !sample.Starts("\x89HDF") || !sample.Named(".h5ad") {
		return nil
	}
	opening := "import anndata\ndata = anndata." + reader + "(path)\nread_with = f'anndata." + reader + "({path!r})'\n" + describeLayout
	return []relations.Description{
		{Format: "AnnData", Evidence: relations.ByLayout, Program: opening + "    table(frame, name, f'{read_with}.{name}')"},
		{Format: "AnnData", Evidence: relations.ByLayout, Program: opening + "    part(name, f'{read_with}.{name}', columns=[(c, '') for c in frame.columns])"},
	}
}

const describeLayout = `layout = [f"{data.n_obs} observations of {data.n_vars} variables"]
layout.append("no X" if data.X is None else f"X is a {data.X.dtype} {'sparse matrix' if hasattr(data.X, 'nnz') else 'array'}")
for name, held in [("layers", data.layers), ("obsm", data.obsm), ("varm", data.varm), ("obsp", data.obsp), ("uns", data.uns)]:
    keys = sorted(key for key in held.keys() if key is not None)
    layout += [f"{name} {keys}"] if keys else []
part(read_with=read_with, layout="; ".join(layout))
for name, frame in [("obs", data.obs), ("var", data.var)]:
`
