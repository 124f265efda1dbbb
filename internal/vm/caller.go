package vm

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/syntax"
)

// caller is a running call of a method that looks up its caller's variables by name.
type caller struct {
	pos   syntax.Pos
	scope *syntax.Scope
	frame *frame
}

// exposing makes the variables around a call visible to Variable, if the method
// is one that evaluates text. Other calls pay nothing for this.
func (c *compiler) exposing(method *syntax.Attribute, call expression) expression {
	if method.Attr != "query" && method.Attr != "eval" {
		return call
	}
	t, scope := c.t, c.code.scope
	return func(f *frame) Value {
		outer := t.caller
		t.caller = caller{method.AttrPos, scope, f}
		defer func() { t.caller = outer }()
		return call(f)
	}
}

// Variable is a variable as the code that is calling query or eval sees it. It is nil if it is unbound, or if that is not certain.
func (t *Thread) Variable(name string) Value {
	scope := t.caller.scope
	if scope == nil || t.caller.pos != t.pos {
		return nil
	}
	named := func(symbol *syntax.Symbol) bool { return symbol.Name == name }
	own := slices.Concat(scope.Locals, scope.Frees)
	if i := slices.IndexFunc(own, named); i >= 0 {
		return t.keep(t.slot(t.caller.frame, own[i]))
	}
	for scope.Parent != nil {
		// Whether an enclosing function's variable shows depends on how CPython lays out frames.
		if scope = scope.Parent; scope.Parent != nil && slices.ContainsFunc(scope.Locals, named) {
			return nil
		}
	}
	if i := slices.IndexFunc(scope.Locals, named); i >= 0 {
		return t.keep(&t.globals[scope.Locals[i].Index])
	}
	return nil
}
