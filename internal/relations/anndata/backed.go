package anndata

import (
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/lib/sparse"
	"github.com/skilleffect/skilleffect/internal/relations/stored"
	"github.com/skilleffect/skilleffect/internal/vm"
)

var (
	backedMatrixType = &vm.Type{Module: "anndata._core.sparse_dataset", Name: "_CSRDataset", Vague: true}
	fileManagerType  = &vm.Type{Module: "anndata._core.file_backing", Name: "AnnDataFileManager"}
)

// backedMatrix is a sparse X that is still in its file. It is no scipy matrix, though its slices are.
type backedMatrix struct{ m *sparse.Matrix }

func (backedMatrix) Type() *vm.Type { return backedMatrixType }

func (b backedMatrix) GetItem(t *vm.Thread, key vm.Value) vm.Value {
	keys, ok := key.(vm.Tuple)
	if !ok {
		keys = vm.Tuple{key}
	}
	for _, key := range keys {
		if slice, ok := key.(*vm.Slice); !ok || slice.Step != vm.None {
			t.AbstainHint("take slices, or leave out backed=", "this index of a backed sparse matrix is not supported")
		}
	}
	return b.m.GetItem(t, key)
}

func (a *annData) backedX(t *vm.Thread, x vm.Value) vm.Value {
	m, isSparse := x.(*sparse.Matrix)
	switch {
	case a.viewed != nil:
		t.AbstainHint("call .to_memory() on it first", "X of a view of backed AnnData is not supported")
	case isSparse:
		return backedMatrix{m}
	}
	dataset, err := a.backing.Root.Child("X")
	t.Check(numpy.StoreError(err))
	return a.backing.Wrap(t, dataset)
}

// fileManager is adata.file. Closing it changes nothing that is audited, since anndata opens the file again when it must.
type fileManager struct{}

func (fileManager) Type() *vm.Type { return fileManagerType }

func backedClasses() []vm.Class {
	passed := func(name string, returns *vm.Type) vm.Member {
		return stored.Property(name, returns, func(t *vm.Thread, b backedMatrix) vm.Value { return vm.Attr(t, b.m, name) })
	}
	return []vm.Class{
		{Type: backedMatrixType, Members: []vm.Member{
			passed("shape", vm.TupleType), passed("dtype", numpy.DtypeType), passed("format", vm.StrType),
			stored.Method("to_memory", "", nil, func(_ *vm.Thread, b backedMatrix, _ vm.Args) vm.Value { return b.m.Copy(false) }),
		}},
		{Type: fileManagerType, Members: []vm.Member{
			stored.Method("close", "", nil, func(*vm.Thread, fileManager, vm.Args) vm.Value { return vm.None }),
		}},
	}
}
