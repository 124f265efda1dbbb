package zarr

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/formats/chunked"
	"github.com/skilleffect/skilleffect/internal/formats/zarr"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/relations/stored"
	"github.com/skilleffect/skilleffect/internal/vm"
)

var (
	arrayType   = &vm.Type{Module: "zarr.core.array", Name: "Array"}
	indexerType = &vm.Type{Module: "zarr.core.indexing", Name: "Index", Vague: true}

	boundsCheckError  = &vm.Type{Module: "zarr.errors", Name: "BoundsCheckError", Base: vm.IndexError}
	negativeStepError = &vm.Type{Module: "zarr.errors", Name: "NegativeStepError", Base: vm.IndexError}
)

type array struct {
	node
	// all is never given to the program, so it never changes.
	all *numpy.Array
}

func (*array) Type() *vm.Type { return arrayType }

func (a *array) Repr(t *vm.Thread) string {
	return fmt.Sprintf("<Array %s shape=%s dtype=%s>", a.url(), vm.Repr(t, stored.Shape(a.Array.Shape)), vm.ToStr(t, a.dtype()))
}

func (*array) Len(t *vm.Thread) int {
	panic(t.Raise(vm.TypeError, "object of type 'Array' has no len()"))
}

func (*array) Truth(*vm.Thread) bool { return true }

func dtypeOf(item chunked.Item) (numpy.Dtype, *numpy.Guise) {
	switch {
	case item.Kind == chunked.Varying:
		return numpy.Object, numpy.StringDType()
	case item.Kind == chunked.Text:
		return numpy.Unicode(item.Size / 4), nil
	case item.BigEndian:
		return numpy.StoredDtype(item), numpy.BigEndian(numpy.StoredDtype(item))
	}
	return numpy.StoredDtype(item), nil
}

func (a *array) dtype() vm.Value {
	d, guise := dtypeOf(a.Array.Data.Item)
	return guise.Or(d)
}

// Values returns a new array of all the items of a stored one. One of no dimensions gets the shape (1,).
func Values(t *vm.Thread, in *stored.Input, a *zarr.Array) *numpy.Array {
	d, guise := dtypeOf(a.Data.Item)
	all := numpy.Stored(t, in.View(&a.Data), d, guise)
	if a.Fortran {
		return all.T(t)
	}
	return all
}

func (a *array) values(t *vm.Thread) *numpy.Array {
	if a.all == nil {
		a.all = Values(t, a.store.Input, a.Array)
	}
	return a.all
}

// ToArray implements numpy.ArrayLike.
func (a *array) ToArray(t *vm.Thread) *numpy.Array {
	if len(a.Array.Shape) == 0 {
		t.AbstainHint("read it with z[()]", "converting a Zarr array of no dimensions is not supported")
	}
	return a.values(t).Detached(t)
}

func rules(orthogonal bool) stored.Rules {
	return stored.Rules{
		Orthogonal: orthogonal,
		TooMany: func(t *vm.Thread, rank, given int) {
			t.Raise(vm.IndexError, "too many indices for array; expected %d, got %d", rank, given)
		},
		Backwards: func(t *vm.Thread) { t.Raise(negativeStepError, "only slices with step >= 1 are supported.") },
		OutOfBounds: func(t *vm.Thread, _, length int64) {
			t.Raise(boundsCheckError, "index out of bounds for dimension with length %d", length)
		},
	}
}

func (a *array) GetItem(t *vm.Thread, key vm.Value) vm.Value { return a.selection(t, key, false) }

func (a *array) selection(t *vm.Thread, key vm.Value, orthogonal bool) vm.Value {
	if len(a.Array.Shape) == 0 {
		if !stored.NamesNoAxis(key) || !a.Array.Data.Item.IsNumber() {
			t.AbstainHint("read a number with z[()]", "this use of a Zarr array of no dimensions is not supported")
		}
		return a.values(t).GetItem(t, vm.Int(0))
	}
	result, single := rules(orthogonal).Select(t, a.values(t), key)
	if single && orthogonal {
		t.Abstain("oindex of a single element is not supported")
	} else if single {
		return numpy.ZeroDim(t, result)
	}
	return result
}

func (a *array) Iter(t *vm.Thread) vm.Iterator {
	if len(a.Array.Shape) == 0 {
		t.Abstain("iterating over a Zarr array of no dimensions is not supported")
	}
	i := int64(-1)
	return vm.NewIterator(vm.IteratorType, func() vm.Value {
		if i++; i >= a.Array.Shape[0] {
			return nil
		}
		return a.GetItem(t, vm.Int(i))
	})
}

// indexer is z.oindex or z.blocks.
type indexer struct {
	a      *array
	blocks bool
}

func (indexer) Type() *vm.Type { return indexerType }

func (x indexer) GetItem(t *vm.Thread, key vm.Value) vm.Value {
	if !x.blocks {
		return x.a.selection(t, key, true)
	}
	keys, ok := key.(vm.Tuple)
	if !ok {
		keys = vm.Tuple{key}
	}
	m, spans := x.a.Array, make(vm.Tuple, len(keys))
	for axis, key := range keys {
		i, ok := vm.AsInt(t, key)
		if !ok || m.Shards != nil || axis >= len(m.Shape) || i < 0 || i >= x.a.grid()[axis] {
			t.AbstainHint("slice the array itself", "blocks is supported only for the numbers of chunks, in an array without shards")
		}
		spans[axis] = &vm.Slice{Start: vm.Int(i * m.Chunks[axis]), Stop: vm.Int((i + 1) * m.Chunks[axis]), Step: vm.None}
	}
	return x.a.GetItem(t, spans)
}

func (a *array) grid() []int64 { return chunked.Grid(a.Array.Shape, a.Array.Chunks) }

func (a *array) fillValue(t *vm.Thread) vm.Value {
	item, fill := a.Array.Data.Item, a.Array.Data.Fill
	bits, spare := binary.LittleEndian.Uint64(fill), 64-8*item.Size
	value := column.OfInt(int64(bits))
	switch {
	case !item.IsNumber():
		t.Abstain("the fill value of an array of strings is not supported")
	case a.Array.NoFill:
		return vm.None
	case item.Kind == chunked.Bool:
		value = column.OfBool(bits != 0)
	case item.Kind == chunked.Int:
		value.Int = value.Int << spare >> spare
	case item.Kind == chunked.Float && item.Size == 4:
		value = column.OfFloat(float64(math.Float32frombits(uint32(bits))))
	case item.Kind == chunked.Float:
		value = column.OfFloat(math.Float64frombits(bits))
	}
	return numpy.Box(numpy.StoredDtype(item), value)
}

func (a *array) onDisk(t *vm.Thread) (files, bytes int64) {
	files, bytes, err := a.Array.Stored()
	t.Check(numpy.StoreError(err))
	return files, bytes
}

func arrayClasses() []vm.Class {
	count := func(name string, get func(t *vm.Thread, a *array) int64) vm.Member {
		return stored.Property(name, vm.IntType, func(t *vm.Thread, a *array) vm.Value { return vm.Int(get(t, a)) })
	}
	shape := func(name string, get func(a *array) []int64) vm.Member {
		return stored.Property(name, vm.TupleType, func(_ *vm.Thread, a *array) vm.Value { return stored.Shape(get(a)) })
	}
	return []vm.Class{{Type: indexerType}, {Type: arrayType, Members: slices.Concat(nodeMembers(), []vm.Member{
		shape("shape", func(a *array) []int64 { return a.Array.Shape }),
		shape("chunks", func(a *array) []int64 { return a.Array.Chunks }),
		shape("cdata_shape", (*array).grid),
		count("ndim", func(_ *vm.Thread, a *array) int64 { return int64(len(a.Array.Shape)) }),
		count("size", func(_ *vm.Thread, a *array) int64 { return chunked.Product(a.Array.Shape) }),
		count("nchunks", func(_ *vm.Thread, a *array) int64 { return chunked.Product(a.grid()) }),
		count("nbytes", func(t *vm.Thread, a *array) int64 {
			if a.Array.Data.Item.Kind == chunked.Varying {
				t.Abstain("nbytes of an array of strings is not supported")
			}
			return chunked.Product(a.Array.Shape) * int64(a.Array.Data.Item.Size)
		}),
		count("nchunks_initialized", func(t *vm.Thread, a *array) int64 {
			files, _ := a.onDisk(t)
			if a.Array.Shards != nil { // zarr counts every chunk of a shard that exists
				files *= chunked.Product(chunked.Grid(a.Array.Shards, a.Array.Chunks))
			}
			return files
		}),
		stored.Method("nbytes_stored", "", vm.IntType, func(t *vm.Thread, a *array, _ vm.Args) vm.Value {
			_, bytes := a.onDisk(t)
			return vm.Int(bytes)
		}),
		stored.Property("shards", nil, func(_ *vm.Thread, a *array) vm.Value {
			if a.Array.Shards == nil {
				return vm.None
			}
			return stored.Shape(a.Array.Shards)
		}),
		stored.Property("order", vm.StrType, func(_ *vm.Thread, a *array) vm.Value {
			if a.Array.Fortran {
				return vm.Str("F")
			}
			return vm.Str("C")
		}),
		stored.Property("dtype", numpy.DtypeType, func(_ *vm.Thread, a *array) vm.Value { return a.dtype() }),
		stored.Property("fill_value", nil, func(t *vm.Thread, a *array) vm.Value { return a.fillValue(t) }),
		stored.Property("oindex", indexerType, func(_ *vm.Thread, a *array) vm.Value { return indexer{a, false} }),
		stored.Property("blocks", indexerType, func(_ *vm.Thread, a *array) vm.Value { return indexer{a, true} }),
	})}}
}

func arrayMetadata() []vm.Member {
	return []vm.Member{stored.Property("dimension_names", nil, func(t *vm.Thread, m metadata) vm.Value {
		if m.Array == nil || m.Format != 3 {
			t.Abstain("only an array of format 3 has dimension_names")
		}
		if m.Array.Dimensions == nil {
			return vm.None
		}
		names := slices.Repeat(vm.Tuple{vm.None}, len(m.Array.Dimensions))
		for i, name := range m.Array.Dimensions {
			if name != nil {
				names[i] = vm.Str(*name)
			}
		}
		return names
	})}
}

// ConvertsPlainly implements numpy.PlainArrayLike.
func (*array) ConvertsPlainly() {}
