package local

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/job"
)

func TestAPlanWithoutACacheRunsAgainIfItMustReadInOrder(t *testing.T) {
	inDiskDir(t)
	// Chunk i holds i-40, so the sum cancels. The one of zeros is absent.
	files := map[string][]byte{".zarray": []byte(`{"zarr_format": 2, "shape": [81, 32768], "chunks": [1, 32768], "dtype": "<f8",
		"order": "C", "fill_value": 0, "filters": null, "compressor": null}`)}
	for i := range 81 {
		files[fmt.Sprint(i, ".0")] = arena.Raw(slices.Repeat([]float64{float64(i - 40)}, 32768))
	}
	delete(files, "40.0")
	if err := os.Mkdir("cube", 0o700); err != nil {
		t.Fatal(err)
	}
	for name, data := range files {
		if err := os.WriteFile("cube/"+name, data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		use, want string
		attempts  int
	}{{"a.max(), (a > 0).sum()", "40.0 1310720\n", 1}, {"a.min(), a.sum()", "-40.0 0.0\n", 2}} {
		report, stdout := deliver(t, "import zarr\na = zarr.open('cube', mode='r')[:]\nprint("+c.use+")", func() {}, func(*job.Execution) {})
		if report.Outcome != job.Published || stdout != c.want || len(report.Attempts) != c.attempts {
			t.Errorf("%s is %s after %d attempts, and prints %q", c.use, report.Outcome, len(report.Attempts), stdout)
		}
	}
}
