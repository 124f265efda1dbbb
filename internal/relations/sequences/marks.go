package sequences

import "github.com/skilleffect/skilleffect/internal/relations"

// Marks implements the optional method of relations.MarksOf.
func (Relation) Marks() relations.Marks {
	return relations.Marks{
		Formats: []string{"fasta", "fastq"},
		Parts:   []string{"SeqIO.index("},
	}
}
