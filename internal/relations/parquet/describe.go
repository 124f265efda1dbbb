package parquet

import (
	"github.com/skilleffect/skilleffect/internal/relations"
)

// Describe implements relations.Describer.
func (Relation) Describe(sample relations.Sample) []relations.Description {
	if !sample.Starts("PAR1") {
		return nil
	}
	return []relations.Description{
		{Format: "Parquet", Evidence: relations.BySignature, Program: describeOpening + "table(df, read_with=read_with, layout=layout)"},
		{Format: "Parquet", Evidence: relations.BySignature, Program: describeOpening + "part(read_with=read_with, layout=layout, columns=[(c, '') for c in df.columns])"},
	}
}

const describeOpening = `import pandas as pd
df = pd.read_parquet(path)
read_with, layout = f"pd.read_parquet({path!r})", f"{len(df.columns)} columns, {len(df)} rows"
`
