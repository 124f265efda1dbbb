// Package files answers what pathlib, os and glob ask about names and sizes,
// from the inputs that were checked. It abstains on anything else, and on what
// the program's own outputs would change.
package files

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Arg returns parameter i, which is a str or a path.
func Arg(t *vm.Thread, a vm.Args, i int) string {
	name, ok := vm.AsPath(a.At[i])
	if !ok {
		a.Unsupported(t, i)
	}
	return name
}

// Clean returns the name by which the inputs and outputs know a path.
func Clean(t *vm.Thread, name string) string {
	// Through a link or a missing directory, "a/../b" is not "b".
	if strings.ContainsRune(name, 0) || slices.Contains(strings.Split(strings.TrimLeft(name, "./"), "/"), "..") {
		t.AbstainCode(job.CodeOutsidePath, "name the file directly", "the path %q is not supported", name)
	}
	return path.Clean(name)
}

func check(t *vm.Thread, name string, err error) {
	if _, declined := errors.AsType[*job.Decline](err); err != nil && !declined {
		t.AbstainCode(job.CodeUnboundedPath, "use a constant path in the working directory", "%q cannot be looked at: %v", name, err)
	}
	t.Check(err)
}

// Stat describes what is at a path, or returns nil if nothing is.
func Stat(t *vm.Thread, name string) fs.FileInfo {
	if name == "" {
		return nil
	}
	clean := Clean(t, name)
	if slices.Contains(t.Created(), clean) {
		t.Abstain("looking at %q after the program wrote it is not supported", name)
	}
	if changesOf(t).made[clean] {
		return ir.Input{Path: clean, Kind: ir.Unlisted}.Info()
	}
	info, err := fs.Stat(t.Inputs(), clean)
	if errors.Is(err, fs.ErrNotExist) {
		mustNotBeMade(t, clean)
		return nil
	}
	check(t, name, err)
	if !info.IsDir() && (strings.HasSuffix(name, "/") || strings.HasSuffix(name, "/.")) {
		t.Abstain("the path %q is not supported: it names a file as a directory", name)
	}
	return info
}

// MustStat is Stat where CPython raises FileNotFoundError.
func MustStat(t *vm.Thread, name string) fs.FileInfo {
	info := Stat(t, name)
	if info == nil {
		t.Throw(vm.NewOSError(t, vm.FileNotFoundError, 2, "No such file or directory", name))
	}
	return info
}

// Exists reports whether anything is at a path.
func Exists(t *vm.Thread, name string) bool { return isWritten(t, name) || Stat(t, name) != nil }

// IsDir reports whether a path names a directory.
func IsDir(t *vm.Thread, name string) bool {
	info := Stat(t, name)
	return info != nil && info.IsDir()
}

// IsFile reports whether a path names a regular file.
func IsFile(t *vm.Thread, name string) bool {
	if isWritten(t, name) {
		return true
	}
	info := Stat(t, name)
	return info != nil && info.Mode().IsRegular()
}

// Size is the size of a file. That of a directory depends on the file system.
func Size(t *vm.Thread, name string) vm.Int {
	info := MustStat(t, name)
	if info.IsDir() {
		t.Abstain("the size of the directory %q is not supported", name)
	}
	return vm.Int(info.Size())
}

// List returns the entries of a directory whose names pass keep, in an order that must not show.
func List(t *vm.Thread, dir string, keep func(name string) bool) []fs.DirEntry {
	if !MustStat(t, dir).IsDir() {
		t.Throw(vm.NewOSError(t, vm.NotADirectoryError, 20, "Not a directory", dir))
	}
	clean := Clean(t, dir)
	for _, output := range slices.Concat(t.Created(), slices.Sorted(maps.Keys(changesOf(t).made))) {
		if output == clean || place(t, path.Dir(output)) == place(t, clean) && keep(path.Base(output)) {
			t.Abstain("listing %q after the program wrote %q is not supported", dir, output)
		}
	}
	entries, err := fs.ReadDir(t.Inputs(), clean)
	check(t, dir, err)
	t.Reserve(vm.ValueSize.Times(8 * int64(len(entries))))
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		if !utf8.ValidString(entry.Name()) {
			t.Abstain("the directory %q has a name that is not UTF-8", dir)
		}
		return !keep(entry.Name())
	})
}

// Join is os.path.join.
func Join(dir, name string) string {
	switch {
	case dir == "" || strings.HasPrefix(name, "/"):
		return name
	case strings.HasSuffix(dir, "/"):
		return dir + name
	}
	return dir + "/" + name
}

// JoinAll joins each str or path to dir.
func JoinAll(t *vm.Thread, dir string, parts []vm.Value) string {
	for _, part := range parts {
		name, ok := vm.AsPath(part)
		if !ok {
			t.Abstain("a value of type %s as part of a path is not supported", part.Type().Name)
		}
		t.Reserve(mem.Bytes(len(dir) + len(name)))
		dir = Join(dir, name)
	}
	return dir
}

// Root is "", "/", or the "//" that POSIX keeps apart.
func Root(name string) string {
	if slashes := len(name) - len(strings.TrimLeft(name, "/")); slashes <= 2 {
		return name[:slashes]
	}
	return "/"
}
