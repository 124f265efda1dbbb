package checker

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
)

func TestOnlyALoopThatStreamsBorrowsItsHeap(t *testing.T) {
	dir := t.TempDir()
	must(0, os.WriteFile(filepath.Join(dir, "log"), nil, 0o600))
	must(0, os.Truncate(filepath.Join(dir, "log"), int64(100*mem.MiB)))
	for _, use := range []string{
		"+ print(max(lines))", "+ print(sorted(lines)[:3])", "+ lines.sort()\nprint(lines[:3])",
		"+ from collections import Counter\nprint(Counter(lines))",
		"- print(sorted(lines))", "- lines.sort()\nprint(lines[-1])", "- print(len(set(lines)))", "- seen = {}", "- import pandas as pd",
	} {
		use, borrows := use[2:], strings.HasPrefix(use, "+")
		proposal := &job.Proposal{Source: "lines = list(open('log'))\n" + use + "\n"}
		record := must(audited().Check(t.Context(), proposal, must(NewLocal(dir))))
		if config := record.IR.Config; (record.Bound <= modest) != borrows || (config.Loan > 0) != borrows || config.Loan > config.Arena {
			t.Errorf("%s: the bound is %v under %+v", use, record.Bound, config)
		}
	}
}
