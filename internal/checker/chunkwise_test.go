package checker

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
)

func checkOnCube(t *testing.T, dtype, use string, limit mem.Bytes) *job.Record {
	dir := t.TempDir()
	must(0, os.Mkdir(filepath.Join(dir, "cube"), 0o700))
	must(0, os.WriteFile(filepath.Join(dir, "cube/.zarray"), []byte(`{"zarr_format": 2, "shape": [64, 512, 512], "chunks": [8, 128, 64], "dtype": "`+
		dtype+`", "order": "C", "fill_value": 0, "filters": null, "compressor": {"id": "zstd"}}`), 0o600))
	source := "import numpy as np, zarr\nz = zarr.open('cube', mode='r')\n" + use
	return must(audited().Check(t.Context(), &job.Proposal{Source: source, Cap: limit}, must(NewLocal(dir))))
}

func TestOnlyAPlanThatReadsInOrderCachesChunks(t *testing.T) {
	for _, c := range []struct {
		dtype, use string
		cached     bool
	}{
		{"<f4", "z[:].max(), z.shape[0]", false},
		{"<f4", "np.min(z[...], axis=(1, 2)).tolist()", false},
		{"<f4", "np.isnan(z[:]).sum(), (z[10:, :-3] > 1).mean()", false},
		{"<f4", "z[:].sum(dtype='f8')", false},
		{"<f4", "z[:].astype(float).mean()", false},
		{"<f8", "z[:].mean()", false},
		{"<f4", "z[:].mean()", true},
		{"<f8", "z[:].std()", true},
		{"<f8", "z[:].max(axis=0)", true},
		{"<f8", "z[3].max()", true},
		{"<f8", "for i in range(64): z[i:i + 1].max()", true},
	} {
		if record := checkOnCube(t, c.dtype, c.use, 0); record.IR.Config.Uncached == c.cached || (record.Bound > modest) != c.cached {
			t.Errorf("%s of %s has the bound %v under %+v", c.use, c.dtype, record.Bound, record.IR.Config)
		}
	}
}

func TestAShortageBringsBackTheCache(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	for _, limit := range []mem.Bytes{15 * mem.MiB, 18 * mem.MiB, job.DefaultCap} {
		lean := checkOnCube(t, "<f8", "z[:].max()", limit)
		larger := must(audited().Enlarge(lean, job.Shortage{Capacity: job.CapacityState, Needed: 2 * mem.MiB}, limit))
		if want := checkOnCube(t, "<f8", "z[:].std()", limit); larger.IR.Config != want.IR.Config || lean.Bound > limit {
			t.Errorf("under %v, %v grows to %+v, want %+v", limit, lean.Bound, larger.IR.Config, want.IR.Config)
		}
	}
	lean := checkOnCube(t, "<f8", "z[:].max()", 0)
	if config := must(audited().Enlarge(lean, job.Shortage{Capacity: job.CapacityHeap}, job.DefaultCap)).IR.Config; config.Heap <= lean.IR.Config.Heap {
		t.Errorf("the heap stays at %v", config.Heap)
	}
}
