package files

import (
	"cmp"
	"io/fs"
	"path"
	"strings"

	"github.com/skilleffect/skilleffect/internal/vm"
)

// Glob holds what differs between glob.glob and Path.glob.
type Glob struct {
	// Hidden lets a wildcard match a leading dot.
	Hidden bool
	// Recursive lets "**" match any run of directories.
	Recursive bool
}

// Find returns the paths below dir, which may be "", that match the pattern.
func (g Glob) Find(t *vm.Thread, dir, pattern string) []string {
	parts := strings.Split(pattern, "/")
	for i, part := range parts {
		partial := strings.Contains(part, "**") && (part != "**" || i == len(parts)-1 || strings.Count(pattern, "**") > 1)
		if part == "" || part == ".." || g.Recursive && partial || strings.ContainsAny(part, `\^`) {
			t.Abstain("the pattern %q is not supported", pattern)
		}
	}
	var found []string
	g.walk(t, dir, parts, &found)
	return found
}

func (g Glob) walk(t *vm.Thread, dir string, parts []string, found *[]string) {
	t.Descend()
	defer t.Ascend()
	if len(parts) == 0 {
		*found = append(*found, dir)
		return
	}
	if !IsDir(t, cmp.Or(dir, ".")) {
		return
	}
	part, rest := parts[0], parts[1:]
	if !strings.ContainsAny(part, "*?[") {
		if Exists(t, Join(dir, part)) {
			g.walk(t, Join(dir, part), rest, found)
		}
		return
	}
	deep := g.Recursive && part == "**"
	if deep {
		g.walk(t, dir, rest, found)
		rest = parts
	}
	for _, entry := range List(t, cmp.Or(dir, "."), func(name string) bool { return g.matches(t, part, name) }) {
		if deep && entry.Type()&fs.ModeSymlink != 0 {
			t.Abstain(`"**" over the link %q is not supported`, Join(dir, entry.Name()))
		}
		if !deep || entry.IsDir() {
			g.walk(t, Join(dir, entry.Name()), rest, found)
		}
	}
}

// matches is fnmatch. Go rejects the odd brackets that Python reads literally.
func (g Glob) matches(t *vm.Thread, pattern, name string) bool {
	matched, err := path.Match(strings.ReplaceAll(pattern, "[!", "[^"), name)
	if err != nil || strings.Contains(pattern, "[[") {
		t.Abstain("the pattern %q is not supported", pattern)
	}
	return matched && (g.Hidden || name[0] != '.' || pattern[0] == '.')
}
