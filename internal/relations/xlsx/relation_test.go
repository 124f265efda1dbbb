package xlsx

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/skilleffect/skilleffect/internal/formats/xlsx"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/relations"
)

func lower(t *testing.T, path string) relations.Lowered {
	claim := relations.Claim{Call: readExcel, Path: path}
	facts, err := Relation{}.Facts(os.DirFS("../../formats/xlsx/testdata"), claim)
	if err != nil {
		t.Fatal(err)
	}
	lowered, err := Relation{}.Lower(claim, facts)
	if err != nil {
		t.Fatal(err)
	}
	return lowered
}

func TestFactsComeFromTheFirstRows(t *testing.T) {
	names := lower(t, "shop.xlsx").Attributes
	if !slices.Contains(names, "region") || !slices.Contains(names, "team") || slices.Contains(names, "040") {
		t.Errorf("the names are %q", names)
	}
}

func TestEachClauseOfThePostconditionCanFail(t *testing.T) {
	for _, c := range []struct{ path, count, want string }{
		{"shop.xlsx", "", ""},
		{"make.py", "", "no workbook"},
		{"shop.xlsx", claimedBytes, "48 bytes of 47"},
		{"shop.xlsx", storedRows, "2 with 9 stored"},
		{"shop.xlsx", storedCells, "3 with 8 stored"},
		{"shop.xlsx", partialBytes, "cannot come from 47 bytes"},
		{"shop.xlsx", deliveredRows, "were delivered"},
	} {
		witness := job.ScanWitness{Counts: map[string]int64{}}
		testify(&witness, &xlsx.Sheet{Complete: true, Account: xlsx.Account{Bytes: 48, Claimed: 48, Rows: 3, Cells: 9, StoredRows: 3, StoredCells: 9}})
		witness.Counts[c.count]--
		err := Relation{}.Verify(lower(t, c.path).Scan, witness, false)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
