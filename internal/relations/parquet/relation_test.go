package parquet

import (
	"os"
	"strings"
	"testing"

	"github.com/skilleffect/skilleffect/internal/formats/parquet"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/relations"
)

func scanOf(t *testing.T, path string) ir.Scan {
	claim := relations.Claim{Call: readParquet, Path: path}
	facts, err := Relation{}.Facts(os.DirFS("../../formats/parquet/testdata"), claim)
	if err != nil {
		t.Fatal(err)
	}
	lowered, err := Relation{}.Lower(claim, facts)
	if err != nil {
		t.Fatal(err)
	}
	return lowered.Scan
}

func TestEachClauseOfThePostconditionCanFail(t *testing.T) {
	for want, forge := range map[string]func(*ir.Scan, *parquet.Account){
		"":                   func(*ir.Scan, *parquet.Account) {},
		"has no footer":      func(s *ir.Scan, _ *parquet.Account) { *s = scanOf(t, "make.py") },
		"delivered 1399":     func(_ *ir.Scan, a *parquet.Account) { a.Rows-- },
		"not whole columns":  func(_ *ir.Scan, a *parquet.Account) { a.Cells-- },
		"held 2099 values":   func(_ *ir.Scan, a *parquet.Account) { a.PageValues-- },
		"901 bytes of pages": func(_ *ir.Scan, a *parquet.Account) { a.PageBytes++ },
		"0 bytes of pages":   func(_ *ir.Scan, a *parquet.Account) { a.PageBytes = 0 },
	} {
		scan, account := scanOf(t, "plain.parquet"), parquet.Account{Passes: 2, Rows: 1400, Cells: 2100, PageValues: 2100, ChunkBytes: 900, PageBytes: 900}
		forge(&scan, &account)
		var witness job.ScanWitness
		testify(&witness, account)
		if err := (Relation{}).Verify(scan, witness, false); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
