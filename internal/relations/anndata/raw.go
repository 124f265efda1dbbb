package anndata

import (
	"github.com/skilleffect/skilleffect/internal/lib/pandas"
	"github.com/skilleffect/skilleffect/internal/relations/stored"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// raw is adata.raw. Its parts are nil in a subset, where they are not supported.
type raw struct {
	x     *lazy[vm.Value]
	table *lazy[*pandas.DataFrame]
}

func (*raw) Type() *vm.Type { return rawType }

func openRaw(t *vm.Thread, e element) vm.Value {
	if e == nil || encodingOf(t, e) == "null" {
		return vm.None
	}
	return &raw{
		later(func() vm.Value { return decode(t, part(t, e, "X")) }),
		later(func() *pandas.DataFrame { return frameOf(t, part(t, e, "var")) }),
	}
}

func (a *annData) rawPart() vm.Value {
	if r := a.raw.get(); r == vm.None || a.backing == nil {
		return r
	}
	return &raw{}
}

func rawClass() vm.Class {
	get := func(name string, returns *vm.Type, read func(t *vm.Thread, r *raw) vm.Value) vm.Member {
		return stored.Property(name, returns, func(t *vm.Thread, r *raw) vm.Value {
			if r.x == nil {
				t.Abstain("raw of AnnData that is backed, a subset or a copy is not supported")
			}
			return read(t, r)
		})
	}
	return vm.Class{Type: rawType, Members: []vm.Member{
		get("X", nil, func(_ *vm.Thread, r *raw) vm.Value { return r.x.get() }),
		get("var", pandas.DataFrameType, func(_ *vm.Thread, r *raw) vm.Value { return r.table.get() }),
		get("var_names", pandas.IndexType, func(_ *vm.Thread, r *raw) vm.Value { return r.table.get().Index }),
		get("n_vars", vm.IntType, func(t *vm.Thread, r *raw) vm.Value { return vm.Int(r.table.get().Len(t)) }),
		get("shape", vm.TupleType, func(t *vm.Thread, r *raw) vm.Value { return vm.Attr(t, r.x.get(), "shape") }),
	}}
}
