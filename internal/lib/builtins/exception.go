package builtins

import "github.com/skilleffect/skilleffect/internal/vm"

// ExceptionClass lists the attributes that a class of exceptions carries, so that the checker knows them.
func ExceptionClass(class *vm.Type, attributes ...string) vm.Class {
	listed := vm.Class{Type: class}
	for _, name := range attributes {
		listed.Members = append(listed.Members, vm.Member{Name: name, Get: func(t *vm.Thread, self vm.Value) vm.Value {
			if e, ok := self.(vm.AttrGetter); ok {
				if v := e.GetAttr(t, name); v != nil {
					return v
				}
			}
			return t.Abstain("%s is not supported on this %s", name, self.Type().Name)
		}})
	}
	return listed
}
