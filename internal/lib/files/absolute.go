package files

import (
	"cmp"
	"path"
	"path/filepath"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Real is os.path.realpath. The checker notes the answer among the inputs, so it is the same wherever the job runs.
func Real(t *vm.Thread, name string) string {
	clean := Clean(t, cmp.Or(name, "."))
	input, _ := ir.Tree(t.Program().Inputs).Lookup(clean)
	if checking, ok := t.Inputs().(interface{ RealPath(string) (string, error) }); ok {
		var err error
		input.Real, err = checking.RealPath(clean)
		check(t, name, err)
	}
	if input.Real == "" || !utf8.ValidString(input.Real) {
		t.AbstainHint("use a path relative to the working directory", "the absolute path of %q is not known", name)
	}
	return input.Real
}

// Absolute joins a relative path to the working directory.
func Absolute(t *vm.Thread, name string) string {
	if path.IsAbs(name) {
		return name
	}
	return Join(Real(t, "."), name)
}

// IsLink reports whether the last name of a directory's path may be a link. While checking, none is.
func IsLink(t *vm.Thread, dir string) bool {
	clean := Clean(t, dir)
	return place(t, clean) != path.Join(place(t, path.Dir(clean)), path.Base(clean)) || len(t.Program().Inputs) > 0 && !filepath.IsLocal(place(t, clean))
}
