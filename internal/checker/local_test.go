package checker

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
)

func TestATreeHoldsWhatALookupOfEachPathGives(t *testing.T) {
	dir := workspace(t)
	for link, target := range map[string]string{"data/deep/twin.csv": "../x.csv", "data/again": "deep", "linked": "data"} {
		must(0, os.Symlink(target, filepath.Join(dir, link)))
	}
	local := must(NewLocal(dir))
	for _, tree := range []string{"data", "linked"} {
		inputs := must(audited().Resolve(t.Context(), &job.Proposal{Source: fmt.Sprintf("import zarr\nzarr.open(%q, mode='r')", tree)}, local))
		files := 0
		for _, input := range inputs {
			if want := must(local.Lookup(input.Path)); input != want {
				t.Errorf("the tree has %+v, want %+v", input, want)
			} else if input.Kind == ir.File {
				files++
			}
		}
		if files != 7 {
			t.Errorf("%s has %d files, want 7", tree, files)
		}
	}
}

func TestNoLinkInATreeLeadsOutside(t *testing.T) {
	for _, target := range []string{"../../../other", "../../../other/secret.csv"} {
		dir := workspace(t)
		must(0, os.Symlink(target, filepath.Join(dir, "data/deep/out")))
		proposal := &job.Proposal{Source: "import zarr\nzarr.open('data', mode='r')"}
		if got := summary(audited().Check(t.Context(), proposal, must(NewLocal(dir)))); got != "abstained 2:outside-path" {
			t.Errorf("a link to %s gives %s", target, got)
		}
	}
}

func TestALinkMadeAfterTheCheckIsNotFollowedOutside(t *testing.T) {
	dir := workspace(t)
	local, deep := must(NewLocal(dir)), filepath.Join(dir, "data/deep")
	input := must(local.Lookup("data/deep/z.csv"))
	if !local.Unchanged(input) {
		t.Error("an untouched file has changed")
	}
	must(0, os.RemoveAll(deep))
	must(0, os.Symlink("../../other", deep))
	must(0, os.WriteFile(filepath.Join(deep, "z.csv"), nil, 0o600))
	_, errFile := local.OpenFile(input.Path)
	if _, errDir := local.ReadDir("data/deep"); errFile == nil || errDir == nil || local.Unchanged(input) {
		t.Errorf("opening gives %v, and listing %v", errFile, errDir)
	}
}
