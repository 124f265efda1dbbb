package checker

import "testing"

func TestEachFurtherPackageAddsToTheReserve(t *testing.T) {
	const usual = "import json\nimport os.path\nfrom Bio import SeqIO\nimport os\nimport nothing_audited\n"
	for cell, further := range map[string]int64{"": 0, "import pandas as pd": 1, "from scipy.stats import norm; import re\r\n": 2} {
		if got, want := audited().RuntimeReserve(usual, cell), platform.Runtime+platform.Package.Times(further); got != want {
			t.Errorf("with %q: got %v, want %v", cell, got, want)
		}
	}
}
