package text

import "github.com/skilleffect/skilleffect/internal/relations"

// Marks implements the optional method of relations.MarksOf.
func (Relation) Marks() relations.Marks {
	return relations.Marks{
		Formats: []string{"jsonl", "ndjson", "json lines", "json record", "log file"},
		Calls:   []string{"csv.reader(", "csv.DictReader(", "json.loads(line"},
		Parts:   []string{".readline("},
	}
}
