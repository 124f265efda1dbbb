package anndata

import "github.com/skilleffect/skilleffect/internal/relations"

// Marks implements the optional method of relations.MarksOf.
func (relation) Marks() relations.Marks {
	return relations.Marks{
		Formats:  []string{"anndata", "h5ad"},
		Metadata: []string{".n_obs", ".n_vars", ".obs_names", ".var_names"},
		Parts:    []string{"backed="},
	}
}
