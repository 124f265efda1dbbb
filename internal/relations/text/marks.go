package text

import "github.com/skilleffect/skilleffect/internal/relations"

// Marks implements the optional method of relations.MarksOf.
func (Relation) Marks() relations.Marks {
	return relations.Marks{Formats: []string{"log file"}, Calls: []string{"csv.reader(", "csv.DictReader("}, Parts: []string{".readline("}}
}

// Marks implements the optional method of relations.MarksOf.
func (JSON) Marks() relations.Marks {
	return relations.Marks{Formats: []string{"jsonl", "ndjson", "json lines", "json record"}, Calls: []string{"json.loads(line"}}
}
