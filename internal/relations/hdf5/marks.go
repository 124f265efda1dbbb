package hdf5

import "github.com/skilleffect/skilleffect/internal/relations"

// Marks implements the optional method of relations.MarksOf.
func (relation) Marks() relations.Marks {
	return relations.Marks{
		Formats:  []string{"hdf5", "h5py"},
		Metadata: []string{".attrs", ".shape", ".keys("},
	}
}
