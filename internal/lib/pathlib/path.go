// Package pathlib is the vocabulary of pathlib.Path on POSIX.
// Reading and writing belong to the relations.
package pathlib

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/lib/files"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// PathType holds the methods, and PosixPathType is the class of every path.
var (
	PathType      = &vm.Type{Module: "pathlib", Name: "Path"}
	PosixPathType = &vm.Type{Module: "pathlib", Name: "PosixPath", Base: PathType}
)

// Path is a path in its normal form, which is also its text.
type Path string

// New is Path(name).
func New(name string) Path {
	return Path(cmp.Or(files.Root(name)+strings.Join(Path(name).names(), "/"), "."))
}

// names are the parts after the root.
func (p Path) names() []string {
	return slices.DeleteFunc(strings.Split(string(p), "/"), func(name string) bool { return name == "" || name == "." })
}

func (p Path) name() string {
	if p == "." {
		return ""
	}
	return string(p[strings.LastIndexByte(string(p), '/')+1:])
}

func (p Path) parent() Path { return New(strings.TrimSuffix(string(p), p.name())) }

func (p Path) suffix() string {
	name := p.name()
	if dot := strings.LastIndexByte(name, '.'); dot > 0 && dot < len(name)-1 {
		return name[dot:]
	}
	return ""
}

func (p Path) stem() string { return strings.TrimSuffix(p.name(), p.suffix()) }

// Type implements vm.Value.
func (Path) Type() *vm.Type { return PosixPathType }

// FSPath implements vm.PathLike.
func (p Path) FSPath() string { return string(p) }

// Str implements vm.Strer.
func (p Path) Str(*vm.Thread) string { return string(p) }

// Repr implements vm.Reprer.
func (p Path) Repr(t *vm.Thread) string { return "PosixPath(" + vm.Repr(t, vm.Str(p)) + ")" }

// Hash implements vm.Hasher.
func (p Path) Hash(t *vm.Thread) uint64 { return vm.Hash(t, vm.Str(p)) }

// Compare implements vm.Comparer. Paths are ordered part by part.
func (p Path) Compare(_ *vm.Thread, op vm.Op, other vm.Value) vm.Value {
	q, ok := other.(Path)
	if !ok {
		return nil
	}
	return vm.Bool(op.Holds(slices.Compare(strings.Split(string(p), "/"), strings.Split(string(q), "/"))))
}

// Binary implements vm.BinaryOperand.
func (p Path) Binary(t *vm.Thread, op vm.Op, other vm.Value, reflected bool) vm.Value {
	if _, ok := vm.AsPath(other); !ok || op != vm.TrueDiv {
		return nil
	}
	parts := []vm.Value{p, other}
	if reflected {
		slices.Reverse(parts)
	}
	return New(files.JoinAll(t, "", parts))
}
