package checker

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/syntax"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// A function is walked at each call, within these limits, which keep the cost linear.
const (
	maxWalks     = 64
	maxCallDepth = 16
)

// symbolic marks the constants that only the checker understands.
type symbolic struct{}

func (symbolic) Type() *vm.Type { return vm.ObjectType }
func (symbolic) isSymbolic()    {}

func isSymbolic(c vm.Value) bool {
	_, ok := c.(interface{ isSymbolic() })
	return ok
}

type (
	// function is a def or a lambda.
	function struct {
		symbolic
		node     syntax.Node
		params   *syntax.Arguments
		scope    *syntax.Scope
		defaults map[*syntax.Arg]value
		walks    int
		active   bool
	}
	// class is one of the program's own.
	class struct {
		symbolic
		init value
	}
	// bound is a function of a class, taken from an instance.
	bound struct {
		symbolic
		*function
	}
	// method is an audited method with its receiver.
	method struct {
		symbolic
		member *vm.Builtin
		self   value
	}
	// guess is an attribute of a receiver whose kind is not known.
	guess struct {
		symbolic
		name       string
		candidates []*vm.Builtin
		self       value
	}
)

// frame gathers what the function being walked gives back.
type frame struct {
	results, yields []value
	depth           int
}

func (a *analysis) function(node syntax.Node, params *syntax.Arguments, scope *syntax.Scope) value {
	f := a.functions[node]
	if f == nil {
		f = &function{node: node, params: params, scope: scope, defaults: map[*syntax.Arg]value{}}
		a.functions[node], a.pending = f, append(a.pending, f)
	}
	positional := slices.Concat(params.PosOnlyArgs, params.Args)
	for i, e := range params.Defaults {
		f.defaults[positional[len(positional)-len(params.Defaults)+i]] = a.eval(e)
	}
	for i, e := range params.KwDefaults {
		if e != nil {
			f.defaults[params.KwOnlyArgs[i]] = a.eval(e)
		}
	}
	return constant(f)
}

// decorate assumes that a decorator passes its arguments on.
func (a *analysis) decorate(decorators []syntax.Expr, f value) value {
	for _, decorator := range decorators {
		if name, ok := decorator.(*syntax.Name); !ok || name.ID != "staticmethod" {
			f.unknown = true
		}
		a.eval(decorator)
	}
	return f
}

func (a *analysis) bindAll(field value) value {
	field.constants = slices.Clone(field.constants)
	for i, c := range field.constants {
		if f, ok := c.(*function); ok && f.scope.Parent.Kind == syntax.ClassScope {
			field.constants[i] = bound{function: f}
		}
	}
	return field
}

// walk follows a call into a function. With nil arguments they may be anything.
func (a *analysis) walk(f *function, args *arguments) value {
	if f.active || f.walks >= maxWalks || a.frame.depth >= maxCallDepth || a.narrowing {
		return anything
	}
	outer := a.frame
	f.active, f.walks, a.frame = true, f.walks+1, &frame{depth: outer.depth + 1}
	defer func() { f.active, a.frame = false, outer }()
	for _, symbol := range f.scope.Locals {
		a.set(symbol, value{})
	}
	positional := len(f.params.PosOnlyArgs) + len(f.params.Args)
	for i, param := range f.params.All() {
		v, known := f.defaults[param]
		switch {
		case args == nil || args.spread:
			v = join(v, anything)
		case param == f.params.Vararg:
			v = holding(vm.TupleType, join(args.positional[min(positional, len(args.positional)):]...))
		case i < min(positional, len(args.positional)):
			v = args.positional[i]
		case slices.Contains(args.names, param.Arg) && param != f.params.Kwarg:
			v = args.keywords[slices.Index(args.names, param.Arg)]
		case !known:
			v = anything
		}
		a.set(param.Sym, v)
	}
	if lambda, ok := f.node.(*syntax.Lambda); ok {
		return a.eval(lambda.Body)
	}
	body := f.node.(*syntax.FunctionDef).Body
	if a.block(body); f.scope.Generator {
		return holding(nil, join(a.frame.yields...))
	}
	if len(a.frame.results) == 0 {
		return anything
	}
	result := join(a.frame.results...)
	result.loose = result.loose || !leaves(body)
	return result
}
