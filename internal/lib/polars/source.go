package polars

import (
	"strings"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/lib/files"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// CheckPath declines a path that polars would take for a pattern.
func CheckPath(path string) error {
	if strings.ContainsAny(path, "*?[") {
		return job.Declinef(job.Abstained, job.CodeUnsupported, "reading the pattern %q is not supported with polars", path).
			WithHint("read each file by its name, and join them with pl.concat")
	}
	return nil
}

// RequireFile raises as polars' readers do for a file that is not there.
func RequireFile(t *vm.Thread, path string) {
	const longestShown = 88
	switch info := files.Stat(t, path); {
	case info == nil:
		missing := vm.NewException(vm.FileNotFoundError, "No such file or directory (os error 2): %s", path)
		missing.Inexact = len(path) > longestShown || path != files.Clean(t, path)
		t.Throw(missing)
	case info.IsDir():
		t.Abstain("%s is a directory, which is not supported with polars", path)
	}
}
