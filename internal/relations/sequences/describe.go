package sequences

import (
	"strings"

	"github.com/skilleffect/skilleffect/internal/relations"
)

// Describe implements relations.Describer.
func (Relation) Describe(sample relations.Sample) []relations.Description {
	text, argument := sample.Text()
	var format string
	switch lines := strings.SplitN(text, "\n", 4); {
	case strings.HasPrefix(text, ">"):
		format = "fasta"
	case strings.HasPrefix(text, "@") && (sample.Named(".fastq", ".fq") || len(lines) == 4 && strings.HasPrefix(lines[2], "+")):
		format = "fastq"
	default:
		return nil
	}
	program := sample.Opening(argument) + `from itertools import islice
from Bio import SeqIO
records = islice(SeqIO.parse(file, '` + format + `'), 5)
part(
    read_with=f"SeqIO.parse({opening}, '` + format + `')",
    rows=[f"{r.description[:100]}: {len(r.seq)} letters, {r.seq[:60]}" for r in records],
)
`
	return []relations.Description{{Format: strings.ToUpper(format), Evidence: relations.ByFirstCharacter, Program: program}}
}
