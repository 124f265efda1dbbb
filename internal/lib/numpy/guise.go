package numpy

import (
	"strconv"

	"github.com/skilleffect/skilleffect/internal/vm"
)

// Guise is a dtype that a program sees in place of the one we compute in:
// big-endian numbers, or StringDType. The zero value hides the array's class instead.
// Selections keep it, and results lose it.
type Guise struct{ of Dtype }

// BigEndian returns d in the other byte order.
func BigEndian(d Dtype) *Guise { return &Guise{d} }

// StringDType returns the dtype of numpy's strings of any length, which we hold as objects.
func StringDType() *Guise { return &Guise{Object} }

var guiseType = &vm.Type{Module: "numpy", Name: "dtype", Base: DtypeType, Vague: true}

// Or returns g, or d if g is nil.
func (g *Guise) Or(d Dtype) vm.Value {
	if g == nil || g.of == 0 {
		return d
	}
	return g
}

var subclassType = &vm.Type{Module: "numpy", Name: "ndarray", Base: ArrayType, Vague: true}

// AsSubclass returns a as an instance of a library's subclass of ndarray, which cannot be assigned to.
func (a *Array) AsSubclass(t *vm.Thread) *Array {
	b := a.viewOf(a.stored(t), a.shape)
	b.fortran, b.gapped, b.runs, b.frozen = a.fortran, a.gapped, a.runs, true
	if b.guise != nil && b.guise.of != 0 {
		t.Abstain("a view of an array of dtype %s is not supported", b.guise)
	}
	b.guise = &Guise{}
	return b
}

func (a *Array) bigEndian() bool { return a.guise != nil && a.guise.of.IsNumeric() }

// MustBeNative abstains on a big-endian array, whose byte order a library or a function would keep.
func (a *Array) MustBeNative(t *vm.Thread, user string) {
	if a.bigEndian() {
		t.AbstainHint(`convert it with .astype("`+a.Dtype().String()+`") first`, "an array of dtype %s is not supported in %s", a.guise, user)
	}
}

// refuseBigEndian is for the few functions whose result keeps the byte order of v.
func refuseBigEndian(t *vm.Thread, v vm.Value, name string) {
	if _, like := v.(ArrayLike); v.Type() == ArrayType || like && labelledAmong(t, v) == nil {
		AsArray(t, v).MustBeNative(t, name)
	}
}

func (a *Array) undisguised() *Array {
	a.guise = nil
	return a
}

// Type implements vm.Value.
func (*Guise) Type() *vm.Type { return guiseType }

// Str implements vm.Strer.
func (g *Guise) Str(*vm.Thread) string { return g.String() }

func (g *Guise) String() string {
	if g.of == Object {
		return "StringDType()"
	}
	return ">" + string(g.of.Kind()) + strconv.Itoa(g.of.Size())
}

// spelled is how the repr of an array names g.
func (g *Guise) spelled() string {
	if g.of == Object {
		return g.String()
	}
	return "'" + g.String() + "'"
}

// Repr implements vm.Reprer.
func (g *Guise) Repr(*vm.Thread) string {
	if g.of == Object {
		return g.String()
	}
	return "dtype(" + g.spelled() + ")"
}

// Hash implements vm.Hasher.
func (g *Guise) Hash(*vm.Thread) uint64 { return uint64(g.of) }

// Compare implements vm.Comparer.
func (g *Guise) Compare(t *vm.Thread, op vm.Op, other vm.Value) vm.Value {
	twin, disguised := other.(*Guise)
	_, native := ParseDtype(other)
	if op != vm.Eq && op != vm.Ne || !disguised && !native {
		t.Abstain("comparing dtype %s with %s is not supported", g, other.Type())
	}
	return vm.Bool((disguised && *twin == *g) == (op == vm.Eq))
}

func guiseClass() vm.Class {
	c := vm.Class{Type: guiseType}
	for _, m := range dtypeClass().Members {
		get := m.Get
		m.Get = func(t *vm.Thread, self vm.Value) vm.Value {
			if g := self.(*Guise); g.of != Object {
				return get(t, g.of)
			}
			return t.Abstain("the attributes of StringDType are not supported")
		}
		c.Members = append(c.Members, m)
	}
	return c
}
