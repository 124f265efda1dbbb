package registry

import (
	"cmp"
	"slices"
	"strings"
	"testing"
)

func TestShelvesNameTheirPackages(t *testing.T) {
	for i, shelf := range shelves() {
		var packages []string
		add := func(module string) {
			top, _, _ := strings.Cut(cmp.Or(module, "builtins"), ".")
			packages = append(packages, top)
		}
		vocabulary := shelf.Load()
		for _, module := range vocabulary.Modules {
			add(module.Name)
		}
		for _, class := range vocabulary.Classes {
			add(class.Type.Module)
		}
		slices.Sort(packages)
		if want := strings.Join(slices.Compact(packages), " "); shelf.Packages != want {
			t.Errorf("shelf %d names %q and holds %q", i, shelf.Packages, want)
		}
	}
}
