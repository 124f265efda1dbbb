package checker

import (
	"testing"

	"github.com/skilleffect/skilleffect/internal/ir"
)

func TestWhatLiesBelowAnOpaqueEntryIsNotKnownToBeAbsent(t *testing.T) {
	snapshot, err := Proposed([]ir.Input{{Path: "data/link", Kind: ir.Opaque}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]ir.InputKind{"data/link/a/b.csv": ir.Opaque, "data/linked/b.csv": ir.Absent} {
		if got, err := snapshot.Lookup(name); err != nil || got.Kind != want {
			t.Errorf("%s is %s, %v; want %s", name, got.Kind, err, want)
		}
	}
}
