package hdf5

import (
	"fmt"
	"path"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/formats/chunked"
	"github.com/skilleffect/skilleffect/internal/formats/hdf5"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/relations/stored"
	"github.com/skilleffect/skilleffect/internal/vm"
)

var (
	datasetType = &vm.Type{Module: "h5py._hl.dataset", Name: "Dataset"}
	asStrType   = &vm.Type{Module: "h5py._hl.dataset", Name: "AsStrView", Vague: true}
)

type dataset struct {
	object
	// all is never given to the program, so it never changes.
	all *numpy.Array
}

func (*dataset) Type() *vm.Type { return datasetType }

func (d *dataset) meta(t *vm.Thread) *hdf5.Dataset {
	m := d.base(t).o.Dataset
	t.Check(numpy.StoreError(m.Err))
	return m
}

// values has strings as bytes, which is how h5py gives them.
func (d *dataset) values(t *vm.Thread) *numpy.Array {
	if d.meta(t).Class == hdf5.FixedString {
		t.AbstainHint("read it with .asstr()[:]", "%s holds bytes of a fixed length, which are not supported", d.o.Name)
	}
	if d.all == nil {
		if d.all = d.source.Values(t, d.o.Dataset); d.all.Dtype() == numpy.Object {
			d.all = d.all.Boxed(t, numpy.Objects{Box: func(s column.Scalar) vm.Value { return vm.Bytes(s.Text) }})
		}
	}
	return d.all
}

func (d *dataset) Repr(t *vm.Thread) string {
	item, order := d.meta(t).Data.Item, "<"
	if item.BigEndian {
		order = ">"
	} else if item.Size == 1 {
		order = "|"
	}
	dtype := fmt.Sprintf("%s%c%d", order, item.Kind, item.Size)
	if class := d.meta(t).Class; class == hdf5.FixedString {
		dtype = fmt.Sprint("|S", item.Size)
	} else if class != hdf5.Number {
		dtype = "|O"
	}
	return fmt.Sprintf(`<HDF5 dataset "%s": shape %s, type "%s">`, path.Base(d.o.Name), vm.Repr(t, stored.Shape(d.meta(t).Shape)), dtype)
}

func (d *dataset) Compare(t *vm.Thread, op vm.Op, _ vm.Value) vm.Value {
	return t.AbstainHint("read the values first, as in d[:]", "%s on an HDF5 dataset is not supported", op)
}

// ToArray implements numpy.ArrayLike.
func (d *dataset) ToArray(t *vm.Thread) *numpy.Array {
	if len(d.meta(t).Shape) == 0 {
		t.AbstainHint("read it with d[()]", "this use of a scalar dataset is not supported")
	}
	return d.values(t).Detached(t)
}

// ConvertsPlainly implements numpy.PlainArrayLike.
func (*dataset) ConvertsPlainly() {}

func (d *dataset) Len(t *vm.Thread) int                        { return d.ToArray(t).Len(t) }
func (d *dataset) GetItem(t *vm.Thread, key vm.Value) vm.Value { return d.index(t, d.values(t), key) }

func (d *dataset) Iter(t *vm.Thread) vm.Iterator {
	i, n := -1, d.Len(t)
	return vm.NewIterator(vm.IteratorType, func() vm.Value {
		if i++; i >= n {
			return nil
		}
		return d.GetItem(t, vm.Int(i))
	})
}

func (d *dataset) index(t *vm.Thread, all *numpy.Array, key vm.Value) vm.Value {
	if len(d.meta(t).Shape) == 0 {
		if !stored.NamesNoAxis(key) || key == vm.Ellipsis {
			t.AbstainHint("read it with d[()]", "this index of a scalar dataset is not supported")
		}
		return all.GetItem(t, vm.Int(0))
	}
	result, single := stored.Rules{
		TooMany: func(t *vm.Thread, rank, given int) {
			t.RaiseInexact(vm.ValueError, "%d indexing arguments for %d dimensions", given, rank)
		},
		Backwards: func(t *vm.Thread) { t.RaiseInexact(vm.ValueError, "Step must be >= 1") },
		OutOfBounds: func(t *vm.Thread, index, length int64) {
			t.RaiseInexact(vm.IndexError, "Index (%d) out of range for (0-%d)", index, length-1)
		},
		Index: mustAscend,
	}.Select(t, all, key)
	if single {
		return result.GetItem(t, vm.Int(0))
	}
	return result
}

func mustAscend(t *vm.Thread, index *numpy.Array) {
	last := int64(-1)
	for i := 0; index.Dtype() != numpy.Bool && i < index.Len(t); i++ {
		next, _ := vm.AsInt(t, index.GetItem(t, vm.Int(i)))
		if next <= last {
			t.AbstainHint("sort them", "h5py needs a list of indices to ascend")
		}
		last = next
	}
}

// asStr is d.asstr().
type asStr struct{ d *dataset }

func (asStr) Type() *vm.Type { return asStrType }

func (s asStr) GetItem(t *vm.Thread, key vm.Value) vm.Value {
	return s.d.index(t, s.d.source.Values(t, s.d.meta(t)), key)
}

func datasetClasses() []vm.Class {
	get := func(name string, returns *vm.Type, read func(m *hdf5.Dataset) vm.Value) vm.Member {
		return stored.Property(name, returns, func(t *vm.Thread, d *dataset) vm.Value { return read(d.meta(t)) })
	}
	return []vm.Class{{Type: asStrType}, {Type: datasetType, Members: append(objectMembers(),
		get("shape", vm.TupleType, func(m *hdf5.Dataset) vm.Value { return stored.Shape(m.Shape) }),
		get("ndim", vm.IntType, func(m *hdf5.Dataset) vm.Value { return vm.Int(len(m.Shape)) }),
		get("size", vm.IntType, func(m *hdf5.Dataset) vm.Value { return vm.Int(chunked.Product(m.Shape)) }),
		get("chunks", nil, func(m *hdf5.Dataset) vm.Value {
			if m.Chunks == nil {
				return vm.None
			}
			return stored.Shape(m.Chunks)
		}),
		get("compression", nil, func(m *hdf5.Dataset) vm.Value {
			if m.Compression == "" {
				return vm.None
			}
			return vm.Str(m.Compression)
		}),
		stored.Property("dtype", numpy.DtypeType, func(t *vm.Thread, d *dataset) vm.Value { return vm.Attr(t, d.values(t), "dtype") }),
		stored.Property("nbytes", vm.IntType, func(t *vm.Thread, d *dataset) vm.Value { return vm.Attr(t, d.values(t), "nbytes") }),
		stored.Method("asstr", "", asStrType, func(t *vm.Thread, d *dataset, _ vm.Args) vm.Value {
			if m := d.meta(t); m.Data.Text == nil || !m.UTF8 {
				t.Abstain("asstr() is supported only on a dataset of UTF-8 strings")
			}
			return asStr{d}
		}),
	)}}
}
