package sparse

import (
	"fmt"

	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

var (
	baseType    = &vm.Type{Module: "scipy.sparse._matrix", Name: "spmatrix"}
	csrType     = &vm.Type{Module: "scipy.sparse._csr", Name: "csr_matrix", Base: baseType}
	cscType     = &vm.Type{Module: "scipy.sparse._csc", Name: "csc_matrix", Base: baseType}
	csrViewType = &vm.Type{Module: "scipy.sparse._csr", Name: "csr_matrix", Base: csrType, Vague: true}
	cscViewType = &vm.Type{Module: "scipy.sparse._csc", Name: "csc_matrix", Base: cscType, Vague: true}
)

// Type implements vm.Value.
func (m *Matrix) Type() *vm.Type {
	switch {
	case m.byColumn && m.view:
		return cscViewType
	case m.byColumn:
		return cscType
	case m.view:
		return csrViewType
	}
	return csrType
}

// format is "csr" or "csc".
func (m *Matrix) format() string { return m.Type().Name[:3] }

// Repr implements vm.Reprer.
func (m *Matrix) Repr(t *vm.Thread) string {
	rows, columns := m.Shape()
	line := map[bool]string{false: "Row", true: "Column"}[m.byColumn]
	return fmt.Sprintf("<Compressed Sparse %s sparse matrix of dtype '%s'\n\twith %d stored elements and shape (%d, %d)>", line, m.Dtype(), m.entries(t), rows, columns)
}

// Str implements vm.Strer.
func (*Matrix) Str(t *vm.Thread) string {
	panic(t.AbstainHint("print its repr(), or a .toarray() of it", "printing the entries of a sparse matrix is not supported"))
}

// Truth implements vm.Truther.
func (*Matrix) Truth(t *vm.Thread) bool {
	panic(t.Abstain("the truth of a sparse matrix is not supported"))
}

// Compare implements vm.Comparer, for a number with which the absent elements compare false.
func (m *Matrix) Compare(t *vm.Thread, op vm.Op, other vm.Value) vm.Value {
	number, ok := numpy.Constant(other)
	if !ok || vm.Holds(t, op, vm.Int(0), other) || !vm.Holds(t, vm.Eq, other, other) {
		t.AbstainHint("use a comparison that is false of zero, such as > 0", "this %s on a sparse matrix is not supported", op)
	}
	m.sortPlaces(t)
	holds := numpy.Compare(t, op, m.values, number)
	holds.Rows = holds.Rows.Filter(holds.Expr)
	return m.with(holds)
}

// Binary implements vm.BinaryOperand, for scaling by a number.
func (m *Matrix) Binary(t *vm.Thread, op vm.Op, other vm.Value, _ bool) vm.Value {
	factor, ok := numpy.Constant(other)
	if !ok || op != vm.Mul {
		t.AbstainHint("call .toarray() first", "%s between a sparse matrix and %s is not supported", op, other.Type())
	}
	return m.with(numpy.Binary(t, op, m.values, factor))
}

// InPlace implements vm.InPlaceOperand.
func (*Matrix) InPlace(t *vm.Thread, op vm.Op, _ vm.Value) vm.Value {
	return t.Abstain("%s= on a sparse matrix is not supported", op)
}

// GetAttr implements vm.AttrGetter, for what programs probe to tell a matrix from an array.
func (m *Matrix) GetAttr(t *vm.Thread, name string) vm.Value {
	if name == "A" || name == "A1" || name == "flatten" || name == "ravel" || name == "std" || name == "var" {
		t.RaiseInexact(vm.AttributeError, "'%s' object has no attribute '%s'", m.Type().Name, name)
	}
	return nil
}

// coordinates is the coo_matrix that holds the extremes along an axis.
type coordinates struct{ dense *numpy.Array }

var cooType = &vm.Type{Module: "scipy.sparse._coo", Name: "coo_matrix", Vague: true}

func (coordinates) Type() *vm.Type { return cooType }

func cooClass() vm.Class {
	return vm.Class{Type: cooType, Members: []vm.Member{
		{Name: "toarray", Call: func(t *vm.Thread, args vm.Args) vm.Value { return args.Self.(coordinates).dense.Detached(t) }},
		{Name: "todense", Call: func(_ *vm.Thread, args vm.Args) vm.Value { return numpy.NewMatrix(args.Self.(coordinates).dense) }},
	}}
}

func property(name string, returns *vm.Type, get func(t *vm.Thread, m *Matrix) vm.Value) vm.Member {
	return vm.Member{Name: name, Returns: returns, Get: func(t *vm.Thread, self vm.Value) vm.Value { return get(t, self.(*Matrix)) }}
}

func method(name, params string, call func(t *vm.Thread, m *Matrix, args vm.Args) vm.Value) vm.Member {
	return vm.Member{Name: name, Params: params, Call: func(t *vm.Thread, args vm.Args) vm.Value { return call(t, args.Self.(*Matrix), args) }}
}

func properties() []vm.Member {
	stored := func(t *vm.Thread, m *Matrix) vm.Value { return vm.Int(m.entries(t)) }
	return []vm.Member{
		property("nnz", vm.IntType, stored),
		property("size", vm.IntType, stored),
		property("ndim", vm.IntType, func(*vm.Thread, *Matrix) vm.Value { return vm.Int(2) }),
		property("dtype", numpy.DtypeType, func(_ *vm.Thread, m *Matrix) vm.Value { return m.Dtype() }),
		property("format", vm.StrType, func(_ *vm.Thread, m *Matrix) vm.Value { return vm.Str(m.format()) }),
		property("shape", vm.TupleType, func(_ *vm.Thread, m *Matrix) vm.Value {
			rows, columns := m.Shape()
			return vm.Tuple{vm.Int(rows), vm.Int(columns)}
		}),
		property("data", numpy.ArrayType, func(_ *vm.Thread, m *Matrix) vm.Value { return m.data() }),
		property("indices", numpy.ArrayType, func(t *vm.Thread, m *Matrix) vm.Value {
			m.requireShortIndices(t)
			return numpy.NewArray(numpy.Column(m.values.Rows, numpy.Int32, m.place))
		}),
		property("indptr", numpy.ArrayType, func(t *vm.Thread, m *Matrix) vm.Value {
			if m.requireShortIndices(t); m.starts == nil {
				t.AbstainHint("use getnnz(axis=...)", "the indptr of a part of a sparse matrix is not supported")
			}
			starts := m.starts.Flat(t)
			return numpy.NewArray(numpy.Column(starts.Rows, numpy.Int32, starts.Expr))
		}),
		property("T", nil, func(t *vm.Thread, m *Matrix) vm.Value {
			// The two would share their entries, so sorting one would change the order of the other's sums.
			if m.Dtype().IsFloat() && !m.canonical && !m.ascends(t) {
				t.AbstainHint("reduce along the other axis instead", "the transpose of a sparse matrix with unsorted indices is not supported")
			}
			transposed := m.Copy(false)
			transposed.byColumn = !m.byColumn
			return transposed
		}),
	}
}

func methods() []vm.Member {
	members := []vm.Member{
		method("toarray", "", func(t *vm.Thread, m *Matrix, _ vm.Args) vm.Value { return m.Dense(t) }),
		method("todense", "", func(t *vm.Thread, m *Matrix, _ vm.Args) vm.Value { return numpy.NewMatrix(m.Dense(t)) }),
		method("copy", "", func(_ *vm.Thread, m *Matrix, _ vm.Args) vm.Value { return m.Copy(m.view) }),
		method("tocsr", "", func(t *vm.Thread, m *Matrix, _ vm.Args) vm.Value {
			if m.byColumn {
				t.Abstain("converting a csc_matrix to a csr_matrix is not supported")
			}
			return m
		}),
		method("astype", "dtype", func(t *vm.Thread, m *Matrix, args vm.Args) vm.Value {
			d, ok := numpy.ParseDtype(args.At[0])
			if !ok || !d.IsNumeric() {
				args.Unsupported(t, 0)
			}
			return m.astype(t, d).Copy(m.view)
		}),
		method("power", "n", func(t *vm.Thread, m *Matrix, args vm.Args) vm.Value {
			if args.At[0] != vm.Int(2) || m.Dtype() == numpy.Bool {
				args.Unsupported(t, 0)
			}
			m.sortPlaces(t)
			return m.with(numpy.Binary(t, vm.Mul, m.values, m.values))
		}),
		method("getnnz", "axis=", func(t *vm.Thread, m *Matrix, args vm.Args) vm.Value {
			if axis := axisOf(t, args.At[0]); axis != noAxis {
				return m.counts(t, axis)
			}
			return vm.Int(m.entries(t))
		}),
		method("count_nonzero", "", func(t *vm.Thread, m *Matrix, _ vm.Args) vm.Value {
			m.sortPlaces(t)
			return vm.Call(t, vm.Attr(t, t.Library().Module("numpy"), "count_nonzero"), m.data())
		}),
	}
	for _, name := range []string{"sum", "mean", "min", "max"} {
		members = append(members, method(name, "axis=", func(t *vm.Thread, m *Matrix, args vm.Args) vm.Value {
			return m.reduce(t, name, axisOf(t, args.At[0]))
		}))
	}
	return members
}

// Vocabulary lists the audited names.
func Vocabulary() vm.Vocabulary {
	test := func(name string, class *vm.Type) vm.Member {
		return vm.Member{Name: name, Params: "x", Returns: vm.BoolType, Call: func(_ *vm.Thread, args vm.Args) vm.Value {
			return vm.Bool(vm.IsInstance(args.At[0], class) || class == baseType && args.At[0].Type() == cooType)
		}}
	}
	return vm.Vocabulary{
		Modules: []vm.Module{{Name: "scipy.sparse", Members: []vm.Member{
			test("issparse", baseType), test("isspmatrix", baseType), test("isspmatrix_csr", csrType), test("isspmatrix_csc", cscType),
			{Name: "spmatrix", Value: baseType}, {Name: "csr_matrix", Value: csrType}, {Name: "csc_matrix", Value: cscType},
		}}},
		Classes: []vm.Class{{Type: baseType, Members: append(properties(), methods()...)}, cooClass()},
	}
}
