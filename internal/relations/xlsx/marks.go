package xlsx

import "github.com/skilleffect/skilleffect/internal/relations"

// Marks implements the optional method of relations.MarksOf.
func (Relation) Marks() relations.Marks {
	return relations.Marks{
		Formats:  []string{"xlsx", "xlsm", "excel", "openpyxl"},
		Metadata: []string{".sheetnames", ".sheet_names", "nrows=0"},
		Parts:    []string{"nrows=", "usecols=", "max_row="},
	}
}
