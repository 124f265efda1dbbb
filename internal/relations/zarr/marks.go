package zarr

import "github.com/skilleffect/skilleffect/internal/relations"

// Marks implements the optional method of relations.MarksOf.
func (relation) Marks() relations.Marks {
	return relations.Marks{
		Formats:  []string{"zarr"},
		Metadata: []string{".attrs", ".chunks", ".shape"},
		Parts:    []string{".oindex", ".vindex"},
	}
}
