package parquet

import "github.com/skilleffect/skilleffect/internal/relations"

// Marks implements the optional method of relations.MarksOf.
func (Relation) Marks() relations.Marks {
	return relations.Marks{
		Formats:  []string{"parquet"},
		Metadata: []string{"read_parquet_schema(", "collect_schema("},
		Parts:    []string{"n_rows=", "filters="},
	}
}
