package numpy

import (
	"math"
	"slices"

	"github.com/skilleffect/skilleffect/internal/vm"
)

// Vocabulary returns the audited names of numpy.
func Vocabulary() vm.Vocabulary {
	functions, methods := reductionMembers()
	members := slices.Concat(arrayProperties(), arrayMethods(), methods)
	return vm.Vocabulary{
		Modules: []vm.Module{
			{Name: "numpy", Members: slices.Concat(constants(), constructors(), ufuncs(), elementFunctions(), arrayFunctions(), neighbourFunctions(), shapeFunctions(), functions)},
			{Name: "numpy.linalg", Members: []vm.Member{{Name: "norm", Params: "x, *, axis=, keepdims=", Call: norm}, routine(lstsq).function("lstsq", "a, b, rcond=")}},
		},
		Classes: append(scalarClasses(), dtypeClass(), vm.Class{Type: ArrayType, Members: members}, guiseClass(),
			wrapperClass(zeroDimType, members), wrapperClass(unreadType, members), wrapperClass(permutedType, members), matrixClass(members), limitsClass()),
	}
}

func constants() []vm.Member {
	members := []vm.Member{
		{Name: "nan", Value: vm.Float(math.NaN())},
		{Name: "inf", Value: vm.Float(math.Inf(1))},
		{Name: "pi", Value: vm.Float(math.Pi)},
		{Name: "e", Value: vm.Float(math.E)},
		{Name: "newaxis", Value: vm.None},
		{Name: "True_", Value: NewBool(true)},
		{Name: "False_", Value: NewBool(false)},
		{Name: "bool_", Value: Bool.Class()},
		{Name: "int_", Value: Int64.Class()},
	}
	classes := []*vm.Type{
		ArrayType, DtypeType, GenericType, NumberType, IntegerType, SignedIntegerType, UnsignedIntegerType, InexactType, FloatingType, limitsType,
	}
	for d := Bool; d <= unicode; d++ {
		classes = append(classes, d.Class())
	}
	for _, c := range classes {
		members = append(members, vm.Member{Name: c.Name, Value: c})
	}
	return members
}
