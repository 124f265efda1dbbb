package vm_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/vm"
)

type staging struct{ stdout bytes.Buffer }

func (s *staging) Stdout() io.Writer                   { return &s.stdout }
func (*staging) Create(string) (io.WriteCloser, error) { return nil, errors.New("no files here") }
func (s *staging) Reset() error                        { s.stdout.Reset(); return nil }

var library = sync.OnceValue(func() *vm.Library { return vm.NewLibrary(builtins.Vocabulary(), vm.ClassVocabulary()) })

// run runs source with the builtins and any further ones. A heap of 0 is ample.
func run(ctx context.Context, source string, heap mem.Bytes, extra ...vm.Member) (job.Result, string) {
	var staged staging
	env := &vm.Env{Program: &ir.Program{Name: "job.py", Source: source, Config: ir.Config{Heap: heap}}, Library: library(), Staging: &staged}
	if len(extra) > 0 {
		env.Library = vm.NewLibrary(builtins.Vocabulary(), vm.Vocabulary{Modules: []vm.Module{{Name: "builtins", Members: extra}}})
	}
	result := vm.Run(ctx, env)
	return result, staged.stdout.String()
}
