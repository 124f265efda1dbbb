package polars

import (
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/vm"
)

var selectorType = class("polars.selectors", "Selector", exprType)

// selector is an expression for the columns that pass a test. Among selectors, operators combine the tests.
type selector struct {
	*expr
	test func(Column) bool
}

func newSelector(test func(Column) bool) *selector {
	return &selector{&expr{selects: true, evaluate: func(s *scope) []Column {
		// A column of an unknown type may pass, and taking it abstains.
		return s.matching(func(x Column) bool { return x.dtype == Unsupported || test(x) })
	}}, test}
}

func (*selector) Type() *vm.Type { return selectorType }

func (s *selector) Unary(t *vm.Thread, op vm.Op) vm.Value {
	if op != vm.Invert {
		return s.expr.Unary(t, op)
	}
	return newSelector(func(x Column) bool { return !s.test(x) })
}

func (s *selector) Binary(t *vm.Thread, op vm.Op, other vm.Value, reflected bool) vm.Value {
	second, ok := other.(*selector)
	switch _, _, isScalar := unbox(other); {
	case ok && op == vm.Or:
		return newSelector(func(x Column) bool { return s.test(x) || second.test(x) })
	case ok && op == vm.And:
		return newSelector(func(x Column) bool { return s.test(x) && second.test(x) })
	case ok && op == vm.Sub:
		return newSelector(func(x Column) bool { return s.test(x) && !second.test(x) })
	case !isScalar || reflected || op >= vm.And:
		t.Abstain("%s is not supported between a selector and this value", op)
	}
	return s.expr.Binary(t, op, other, false)
}

func selectorModule() vm.Module {
	ofTypes := func(name string, test func(d Dtype) bool) vm.Member {
		return function(name, "", selectorType, func(call) vm.Value { return newSelector(func(x Column) bool { return test(x.dtype) }) })
	}
	ofNames := func(name string, has func(name, part string) bool) vm.Member {
		return function(name, "first, /, *more", selectorType, func(c call) vm.Value {
			parts := c.names("first")
			if len(parts) == 0 {
				c.refuse("its names")
			}
			return newSelector(func(x Column) bool {
				return slices.ContainsFunc(parts, func(part string) bool { return has(x.name, part) })
			})
		})
	}
	isFloat := func(d Dtype) bool { return d == Float64 || d == Float32 }
	isInteger := func(d Dtype) bool { return d.isInteger() || d == UInt64 }
	return vm.Module{Name: "polars.selectors", Members: []vm.Member{
		ofTypes("all", func(Dtype) bool { return true }),
		ofTypes("float", isFloat), ofTypes("integer", isInteger),
		ofTypes("numeric", func(d Dtype) bool { return isFloat(d) || isInteger(d) }),
		ofTypes("string", func(d Dtype) bool { return d == String }),
		ofTypes("boolean", func(d Dtype) bool { return d == Boolean }),
		ofTypes("temporal", func(d Dtype) bool { return d.isMoment() || d.name == duration.name && !d.list }),
		ofNames("starts_with", strings.HasPrefix), ofNames("ends_with", strings.HasSuffix), ofNames("contains", strings.Contains),
	}}
}
