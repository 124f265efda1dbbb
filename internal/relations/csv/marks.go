package csv

import "github.com/skilleffect/skilleffect/internal/relations"

// Marks implements the optional method of relations.MarksOf.
func (Relation) Marks() relations.Marks {
	return relations.Marks{
		Formats:  []string{"csv", "tsv"},
		Metadata: []string{"nrows=0", "collect_schema("},
		Parts:    []string{"nrows=", "n_rows=", "usecols="},
	}
}
