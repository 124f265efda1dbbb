package mutations

import (
	"embed"
	"os"
	"path/filepath"

	"github.com/skilleffect/skilleffect/loadtest/workload"
)

//go:embed samples/*.parquet samples/*.h5ad samples/*.h5
var samples embed.FS

// A subject is a program, and the directory of its input.
type subject struct{ source, dir string }

// makeSubjects returns the workload's programs, and some for the relations that it leaves out.
func makeSubjects(dir string, seed uint64) (subjects []subject, err error) {
	tasks, err := workload.Make(dir, seed, 0, workload.Families()...)
	if err != nil {
		return nil, err
	}
	for _, task := range tasks {
		subjects = append(subjects, subject{task.Source, task.Dir})
	}
	if err := os.CopyFS(dir, samples); err != nil {
		return nil, err
	}
	dir = filepath.Join(dir, "samples")
	for _, source := range []string{
		"import pandas as pd\nprint(pd.read_parquet('scores.parquet', columns=['score']).sum())\n",
		"import polars as pl\nprint(pl.read_parquet('scores.parquet').height)\n",
		"import anndata\nprint(anndata.read_h5ad('cells.h5ad').shape)\n",
		"import h5py\nprint(h5py.File('grid.h5')['heights'][:].sum())\n",
		"print(sum(len(line) for line in open('notes.txt', encoding='utf-8')))\n",
	} {
		subjects = append(subjects, subject{source, dir})
	}
	return subjects, os.WriteFile(filepath.Join(dir, "notes.txt"), []byte("one\ntwo\n"), 0o644)
}
