package vm_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/skilleffect/skilleffect/internal/job"
)

// BenchmarkPrograms times programs that CPython can run as they are, for comparison.
func BenchmarkPrograms(b *testing.B) {
	paths, _ := filepath.Glob("testdata/bench/*.py")
	for _, path := range paths {
		b.Run(filepath.Base(path), func(b *testing.B) {
			source, err := os.ReadFile(path)
			if err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				if result, _ := run(b.Context(), string(source), 0); result.Outcome != job.Published {
					b.Fatal(result)
				}
			}
		})
	}
}
