package numpy_test

import (
	"testing"

	"github.com/skilleffect/skilleffect/internal/job"
)

// The array has 24 MB, more than the heap and the arena together. The outputs are numpy's.
func TestLargeArraysStayBounded(t *testing.T) {
	const setup = "import numpy as np\na = np.arange(3_000_000) * 7919 % 1009 / 7\n"
	for _, c := range []struct{ source, want string }{
		{"print(a.sum(), a.std(), a.astype(\"f4\").mean(), a.argmax())",
			"216000012.71428573 41.61043509729713 72.00001 765\n"},
		{"print(np.percentile(a[a > 3], [1, 50]).tolist(), a[::-1][:2])",
			"[4.428571428571429, 73.57142857142857] [43.85714286 65.71428571]\n"},
		{"print(a.reshape(-1, 3).mean(axis=0).tolist(), np.diff(a).cumsum()[-1])",
			"[72.00023714285716, 71.99976399999993, 72.0000115714286] 43.85714285688933\n"},
		{"a[a > 100] = 0\nprint(a[[5, -5]], np.unique(a).size)",
			"[34.85714286  0.        ] 701\n"},
	} {
		result, got := run(t, t.TempDir(), setup+c.source+"\n")
		if result.Outcome != job.Published || got != c.want {
			t.Errorf("%s: %s %v\n got %q\nwant %q", c.source, result.Outcome, result.Diagnostics, got, c.want)
		}
	}
}

func BenchmarkScalarArithmetic(b *testing.B) {
	for b.Loop() {
		if result, _ := run(b, b.TempDir(), "import numpy as np\nx = np.float64(1)\nfor i in range(100_000):\n    x = x * 0.5 + i\n"); result.Outcome != job.Published {
			b.Fatal(result.Diagnostics)
		}
	}
}
